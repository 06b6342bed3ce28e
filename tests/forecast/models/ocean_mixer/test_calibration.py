import numpy as np

from clinecast.forecast.models.ocean_mixer.calibration import width_factors

TRIED = np.arange(60)
PER_YEAR = 6
NORMAL_80 = 1.2816


def log_excess(spread):
    errors = spread * np.random.default_rng(0).normal(size=(len(TRIED), 6, 2000))
    return np.log(abs(errors) / NORMAL_80)


def test_right_widths_are_kept_and_narrow_ones_widened():
    np.testing.assert_allclose(
        width_factors(log_excess(1), TRIED, TRIED[-1:], PER_YEAR), 1, atol=0.02
    )
    widened = width_factors(log_excess(2), TRIED, TRIED[-1:], PER_YEAR)
    assert (widened > 1.5).all() and (widened < 2).all()


def test_the_season_and_the_lead_that_err_most_are_widened_most():
    targets = TRIED[:, None] + np.arange(1, 7)
    by_season = log_excess(np.where(targets % 6 == 2, 2, 1)[..., None])
    assert width_factors(by_season, TRIED, np.array([59]), PER_YEAR).argmax() == 2  # step 62
    by_lead = log_excess(np.array([1, 1, 1, 1, 2, 1])[:, None])
    assert width_factors(by_lead, TRIED, np.array([59]), PER_YEAR).argmax() == 4


def test_errors_not_yet_known_count_for_nothing():
    excess = log_excess(1)
    before = width_factors(excess, TRIED, np.array([0, 40]), PER_YEAR)
    excess[TRIED[:, None] + np.arange(1, 7) > 40] = 5
    np.testing.assert_array_equal(width_factors(excess, TRIED, np.array([0, 40]), PER_YEAR), before)
    assert (before[0] == 1).all()


def test_leads_beyond_a_year_share_their_seasons_factor():
    targets = TRIED[:, None] + np.arange(1, 7)
    excess = log_excess(np.where(targets % 3 == 2, 2, 1)[..., None])
    (factors,) = width_factors(excess, TRIED, np.array([59]), per_year=3)
    assert set(factors.argsort()[-2:]) == {2, 5}  # steps 62 and 65
