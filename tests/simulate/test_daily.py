import numpy as np

from clinecast.simulate.daily import synthetic_days


def drawn(seed, count):
    return synthetic_days(np.random.default_rng(seed), count, 1100, (1, 1, 2))


def test_a_seed_repeats_and_gaps_only_hide_values():
    (observed, whole), (again, _), (other, _) = drawn(0, 8), drawn(0, 8), drawn(1, 8)
    np.testing.assert_array_equal(observed, again)
    assert not np.allclose(observed, other, equal_nan=True)
    seen = np.isfinite(observed)
    assert np.isfinite(whole).all() and 0.5 < seen.mean() < 1
    np.testing.assert_array_equal(observed[seen], whole[seen])


def test_the_family_runs_from_noisy_to_smooth_and_from_heaving_to_unrelated():
    changes = np.diff(drawn(0, 100)[1][:, :, 0, 0], axis=1)
    smoothness = [np.corrcoef(each[1:, 0], each[:-1, 0])[0, 1] for each in changes]
    together = [np.corrcoef(*each.T)[0, 1] for each in changes]
    assert min(smoothness) < -0.4 and max(smoothness) > 0.8
    assert min(together) < -0.7 and max(together) > 0.7 and np.abs(together).min() < 0.05
