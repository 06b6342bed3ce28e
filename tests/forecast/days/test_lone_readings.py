"""Weekly forecasts from synthetic days, of which the last are far from the rest."""

import numpy as np
import pytest

from clinecast import make_forecast
from clinecast.forecast.days.lone_readings import weeks_without_lone_readings


def mended(days):
    days = np.float32(days)[:, None]
    weeks = np.nanmean(days.reshape(-1, 7, 1), 1)
    return [part[:, 0] for part in weeks_without_lone_readings(weeks, days, np.array([False]))]


def ordinary_days():
    return np.float32(16 + np.random.default_rng(0).normal(0, 0.3, 140).cumsum())


@pytest.mark.parametrize(("days", "least", "most"), [(1, 0, 1), (3, 3, 8)])
def test_a_lasting_change_moves_the_first_week_and_one_day_hardly_does(logger, days, least, most):
    record = logger(places=3).sel(time=slice("2011", "2015-04-05"))
    changed = record.copy(deep=True)
    changed.temperature[-days:] -= 7
    plain, moved = (make_forecast(each, step="week").temperature[0] for each in (record, changed))
    assert least <= (plain - moved).mean() < most


def test_ordinary_days_and_a_step_that_lasts_are_untouched():
    days = ordinary_days()
    days[-9:] -= 6
    weeks, kept = mended(days)
    np.testing.assert_array_equal(kept, days)
    np.testing.assert_allclose(weeks, days.reshape(-1, 7).mean(1), rtol=1e-6)


def test_impossible_days_do_not_bear_each_other_out():
    days = ordinary_days()
    days[-2:] = 50
    weeks, kept = mended(days)
    assert np.isnan(kept[-2:]).all()
    assert weeks[-1] == pytest.approx(days[-7:-2].mean())


def test_a_far_day_after_a_gap_is_judged_by_the_week_before():
    days = ordinary_days()
    days[-3:] = np.nan, np.nan, days[-1] + 15
    assert mended(days)[1][-1] < days[-14:-7].max() + 1


def test_no_day_is_judged_by_a_later_week():
    days = ordinary_days()
    days[-8:] -= 6
    for whole, cut in zip(mended(days), mended(days[:-7]), strict=True):
        np.testing.assert_array_equal(whole[: len(cut)], cut)
