import numpy as np
from scipy import stats

from clinecast.core.resampling import bootstrap_interval, ratio_interval

VALUES = np.random.default_rng(0).normal(3, 2, 40)


def test_the_interval_of_a_mean_is_students():
    expected = stats.t.interval(0.95, 39, VALUES.mean(), stats.sem(VALUES))
    ends = ratio_interval(VALUES, np.ones(40))
    np.testing.assert_allclose(ends, expected, atol=0.05 * np.ptp(expected))


def test_resamples_with_no_score_are_left_out():
    def means(drawn):
        mean = VALUES @ drawn / 40
        return np.stack([mean, np.where(np.arange(len(mean)) % 2, mean, np.nan), mean * np.nan])

    every, half, none = bootstrap_interval(means, 40).T
    np.testing.assert_allclose(half, every, atol=0.1)
    assert np.isnan(none).all()
