import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast.eddies.warning.cast_choice import choose_casts

KM_PER_DEGREE = 111.195
HOURLY = np.arange(40 * 24 + 1) / 24


def chosen(days, km_per_day=10, usable=None, lon=0.0):
    """At the last of `days`, for a buoy that drifts north."""
    usable = np.ones(len(days), bool) if usable is None else usable
    lat = 70 + days * km_per_day / KM_PER_DEGREE
    return choose_casts(days[-1:], days, np.full(len(days), lon), lat, usable)


def test_recent_casts_are_the_latest_of_at_least_each_age():
    choice = chosen(HOURLY)
    hours = np.array([[0, 3, 9, 17, 29, 47, 71, 107]])
    assert_allclose(24 * choice.age_days, hours, atol=1e-3)
    assert_allclose(choice.away_km, 10 * hours / 24, rtol=1e-3)
    assert choice.found.all()


def test_a_stub_gives_way_to_the_cast_before_it():
    choice = chosen(HOURLY, usable=HOURLY < 39.8)
    assert_allclose(24 * choice.age_days[0, :3], [5, 5, 9], atol=1e-3)


@pytest.mark.parametrize(("earlier_days", "recent", "past"), [(6, 8, 11), (7, 1, 11), (33, 1, 0)])
def test_old_casts_are_not_read(earlier_days, recent, past):
    found = chosen(np.array([0.0, earlier_days])).found[0]
    assert (found[:8].sum(), found[8:].sum()) == (recent, past)


def test_nothing_is_found_before_the_first_usable_cast():
    assert not chosen(HOURLY, usable=HOURLY < 0).found.any()


@pytest.mark.parametrize(("km_per_day", "days_back"), [(3.3, 8), (9.3, 3.2)])
def test_the_background_lies_about_32_km_back(km_per_day, days_back):
    ages = 40 - HOURLY[chosen(HOURLY, km_per_day).cast[0, 8:]]
    assert len(set(ages)) == 11
    assert np.median(ages) == pytest.approx(days_back, rel=0.08)


@pytest.mark.parametrize("fault", [{"lon": np.nan}, {"km_per_day": -150}])
def test_without_a_believable_position_the_usual_drift_is_assumed(fault):
    choice = chosen(HOURLY, **fault)
    assert_allclose(choice.away_km, 6 * choice.age_days)
