"""The split into seasons and anomalies, on series that were put together from known parts."""

import numpy as np
import pytest

from clinecast.forecast.models.ocean_mixer.history import align, split_seasons, steps_back

CYCLE = 15 + 6 * np.sin(np.arange(12) * np.pi / 6)


def split(years, late_years=None):
    """The History of one series, given on (year, season)."""
    past, late = (
        None if x is None else np.float32(x).reshape(-1, 1, 1) for x in (years, late_years)
    )
    return split_seasons(past, years.shape[1], late)


def in_degrees(history):
    return history.anomaly.reshape(-1, history.per_year) * history.spread.ravel()


def test_a_whole_record_splits_into_its_means_and_departures():
    years = CYCLE + np.random.default_rng(0).normal(size=(20, 12))
    history = split(years)
    np.testing.assert_allclose(history.climatology.ravel(), years.mean(0), atol=1e-4)
    np.testing.assert_allclose(in_degrees(history), years - years.mean(0), atol=1e-4)


def test_a_spread_is_drawn_to_its_neighbours_by_four_years():
    years = np.random.default_rng(0).normal(size=(10, 12)) * np.arange(1, 13)
    own = years.var(0, ddof=1)
    nearby = (9 * np.roll(own, 1) + 9 * np.roll(own, -1) + own.mean()) / 19
    expected = np.sqrt((9 * own + 4 * nearby) / 13)
    np.testing.assert_allclose(split(years).spread.ravel(), expected, rtol=1e-5)


def test_a_season_missed_in_the_warm_years_is_not_taken_for_cold():
    years = CYCLE + np.repeat([-1.0, 1.0], 10)[:, None]
    years[10:, 4] = np.nan
    history = split(years)
    # In a cold year 11 seasons read -1 and this one 0, and the mean counts a thirteenth.
    assert history.climatology.ravel()[4] == pytest.approx(CYCLE[4] - 1 + 11 / 13, abs=1e-4)
    np.testing.assert_allclose(in_degrees(history)[:, 4], [-11 / 13] * 10 + [0] * 10, atol=1e-4)


def cycle_measured(late_years):
    return 15 + 6 * np.sin(2 * np.pi * (np.arange(12) / 12 + late_years))


def test_casts_on_scattered_dates_of_an_unchanging_sea_show_no_anomaly():
    late_years = np.random.default_rng(0).uniform(-0.02, 0.02, (30, 12))
    years = cycle_measured(late_years)
    assert in_degrees(split(years)).std() > 0.25
    assert in_degrees(split(years, late_years)).std() < 0.025


@pytest.mark.parametrize(("early_years", "recent_years"), [(0.02, 0.02), (-0.02, 0.02)])
def test_the_next_cast_is_expected_half_as_late_as_recent_ones(early_years, recent_years):
    late_years = np.repeat([early_years, recent_years], 30)[:, None] * np.ones(12)
    weights = 0.5 ** (np.arange(60)[::-1] / 3)
    recent = (weights @ late_years + late_years.mean()) / (weights.sum() + 1)
    history = split(cycle_measured(late_years), late_years)
    np.testing.assert_allclose(history.climatology.ravel(), cycle_measured(recent / 2), atol=0.06)


def test_dates_are_not_corrected_beside_a_season_never_seen():
    late_years = np.random.default_rng(0).uniform(-0.02, 0.02, (30, 12))
    years = cycle_measured(late_years)
    years[:, 6] = late_years[:, 6] = np.nan
    corrected, plain = (in_degrees(split(years, late)) for late in (late_years, None))
    np.testing.assert_allclose(corrected[:, [5, 7]], plain[:, [5, 7]], atol=1e-4)


def test_a_spike_is_clipped_and_a_constant_has_no_anomaly():
    years = np.full((200, 12), 4.0)
    assert not split(years).anomaly.any()
    years[7, 3] = 5
    assert split(years).anomaly.max() == 8


def test_each_start_ends_its_own_past():
    values = np.float32([[0, 10], [1, 11], [2, 12], [3, 13]])
    past = align(values, np.array([1, 3]), steps=3, columns=np.array([[0], [1]]))
    np.testing.assert_array_equal(past[..., 0].T, [[np.nan, 0, 1], [11, 12, 13]])


@pytest.mark.parametrize(("start", "years"), [(3, 5), (119, 11), (120, 12), (2000, 60)])
def test_the_past_is_whole_years_and_begins_with_a_blank_one(start, years):
    assert steps_back(np.array([0, start]), 12) == 12 * years
