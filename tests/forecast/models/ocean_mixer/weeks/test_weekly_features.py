"""Each feature of weeks, on synthetic series whose answer is known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.models.ocean_mixer.weeks.refits import refit_steps
from clinecast.forecast.models.ocean_mixer.weeks.week_series import WeekSeries
from clinecast.forecast.panel import Days, Panel

AXIS = WeekAxis(np.datetime64("1990-01-03"))
START = 1560
"""Thirty years in, and some weeks after a refit."""
DAYS = np.arange(7 * (START + 40))
ANGLE = 2 * np.pi * DAYS / 365.2425
LAST_DAY = 7 * START + 6
TARGETS = slice(START + 1, START + 27)


def noise(seed, memory_days=1e-3):
    kept = np.exp(-1 / memory_days)
    kicks = np.random.default_rng(seed).normal(size=len(DAYS))
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], kicks)


def weekly(days):
    return days.reshape(-1, 7, *days.shape[1:]).mean(1)


def features(*places, start=START, daily=True):
    """Those of the first series. Each place is a temperature, or a pair with its salinity."""
    days = np.stack([np.atleast_2d(place).T for place in places], 1, dtype="f4")[:, :, None]
    names = ("temperature", "salinity")[: days.shape[-1]]
    where = np.zeros(1), *np.zeros((2, len(places)))
    panel = Panel(
        weekly(days), AXIS, names, *where, days=Days(days, AXIS.first_day) if daily else None
    )
    series, starts = WeekSeries.of(panel, 26, "cpu"), np.array([start])
    (piece,) = series.for_each_piece(starts, series.region(starts, {}), lambda piece: piece)
    return lambda name: piece.known[name][..., 0, 0]


def test_refits_come_once_a_quarter_by_the_calendar():
    starts = np.arange(60, 2000)
    refits = refit_steps(AXIS, starts)
    assert set(starts - refits) == set(range(14))
    assert set(AXIS.season(refits)) == {0, 13, 26, 39}
    np.testing.assert_array_equal(refit_steps(AXIS.starting_at(30), starts - 30), refits - 30)


@pytest.mark.parametrize("start", [START, 110])
def test_the_cycle_is_found_through_gaps_and_a_drift(start):
    cycle = 5 * np.cos(ANGLE - 1) + np.sin(3 * ANGLE)
    values = np.where(DAYS % 500 < 40, np.nan, 10 + cycle + DAYS / 3650)
    refit = refit_steps(AXIS, np.array([start]))[0]
    normal = features(values, start=start)("normal")
    assert np.ptp(normal - weekly(cycle)[refit : refit + 40]) < 0.03


def test_days_have_the_cycle_of_their_own_date_taken_out():
    found = features(10 * np.sin(ANGLE) + 0.01 * noise(0))
    assert abs(found("daily_window") * found("spread")).max() < 0.04


@pytest.mark.parametrize("half_life", [0.5, 1.5, 2, 7, 20, 60, 200])
def test_fading_means_and_windows_end_at_the_start(half_life):
    found = features(noise(0, 30))
    per_week = 7 if half_life < 2 else 1
    later = 13 - (START - refit_steps(AXIS, np.array([START]))[0])
    assert 0 < later < 13
    past = found("days" if per_week == 7 else "weeks")[: -later * per_week][-1000:]
    weights = 0.5 ** (np.arange(len(past))[::-1] * 7 / per_week / half_life)
    expected = np.average(past, weights=weights)
    assert found(f"fading_mean_{half_life}d") == pytest.approx(expected, abs=0.02)
    np.testing.assert_array_equal(found("daily_window" if per_week == 7 else "window"), past[-36:])


def test_a_jump_on_the_last_day_shows_and_the_next_day_does_not():
    plain, last, after = (
        features(noise(0, 30) + (day == DAYS)) for day in (-1, LAST_DAY, LAST_DAY + 1)
    )
    name = "fading_mean_0.5d"
    assert (last(name) - plain(name)) * plain("spread") == pytest.approx(0.75, abs=0.02)
    assert after(name) == plain(name)


def test_in_a_silence_or_without_days_slower_means_take_over():
    values = noise(0, 30) + 3 * (DAYS > LAST_DAY - 90)
    silent = features(np.where(DAYS > LAST_DAY - 21, np.nan, values))
    assert silent("weekly_seen_20d") == pytest.approx(0.5 ** (21 / 20), abs=1e-3)
    assert silent("window_seen")[-4:].tolist() == [1, 0, 0, 0]
    assert silent("fading_mean_0.5d") == pytest.approx(silent("fading_mean_7d"), abs=0.05)
    no_days = features(values, daily=False)
    assert no_days("fading_mean_0.5d") == pytest.approx(no_days("fading_mean_2d"))
    assert no_days("daily_seen_30d") == no_days("daily_roughness_1d") - 1 == 0


def test_roughness_tells_noise_from_a_smooth_series():
    white, smooth = features(noise(0)), features(np.sin(DAYS / 8))
    growth = [each("daily_roughness_5d") - each("daily_roughness_1d") for each in (white, smooth)]
    np.testing.assert_allclose(growth, [0, np.log(5)], atol=0.2)
    # White noise changes by 2 / sqrt(pi) of its spread.
    assert white("weekly_roughness_200d") - 1 == pytest.approx(np.log(2 / np.pi**0.5), abs=0.2)


def test_the_spread_and_the_years_of_each_season():
    size = np.exp(0.5 * np.cos(ANGLE))
    found = features(size * noise(0))
    expected = weekly(np.log(size / np.sqrt(np.mean(size**2))))[TARGETS]
    for name in ("season_spread", "season_volatility"):
        np.testing.assert_allclose(found(f"target.{name}") / 2, expected, atol=0.15)
    np.testing.assert_allclose(found("target.season_years") + 2, np.log(31), atol=0.05)


def test_detail_that_the_cycle_lacks_and_its_change_of_late():
    detail = np.cos(7 * ANGLE)
    found = features(detail + noise(0))
    blurred = np.exp(-0.5 * (7 * 7 * ANGLE[1]) ** 2) * weekly(detail)[TARGETS]
    np.testing.assert_allclose(found("target.season_detail") * found("spread"), blurred, atol=0.12)
    changed = features(np.cos(ANGLE) * (DAYS > LAST_DAY - 2000))
    for years, share in ((1, 0.55), (6, 0.25)):
        mean = changed(f"target.season_mean_{years}y") * changed("spread")
        np.testing.assert_allclose(mean, share * weekly(np.cos(ANGLE))[TARGETS], atol=0.1)


def test_only_a_weak_harmonic_counts_as_chance():
    found = features(10 * np.cos(ANGLE) + noise(0))
    refit = refit_steps(AXIS, np.array([START]))[0]
    chance = found("normal") - weekly(10 * np.cos(ANGLE))[refit : refit + 40]
    named = (found("slow_cycle_noise") + found("fast_cycle_noise")) * found("spread")
    assert abs(named).max() < 0.1 and np.corrcoef(chance, named)[0, 1] > 0.6
    np.testing.assert_allclose(found("target.cycle"), weekly(np.cos(ANGLE))[TARGETS], atol=0.01)
    assert found("start.cycle_8w_before") == pytest.approx(
        weekly(np.cos(ANGLE))[START - 8], abs=0.01
    )
    assert found("cycle_size") + 1 == pytest.approx(np.log1p(10 * 7**0.5), abs=0.05)


def test_a_trend_is_carried_on():
    found = features(DAYS / 365.2425)
    rise = found("trend_rise") / 4 * found("spread")
    np.testing.assert_allclose(rise, np.arange(1, 27) * 7 / 365.2425, rtol=0.01)
    assert found("start.trend") == pytest.approx(3**0.5, abs=0.03)
    assert 2 * (found("trend_size") - 2.5) == pytest.approx(np.log(3), abs=0.1)


def test_the_fortnightly_beat_is_carried_on_in_its_season():
    beat = np.cos(2 * np.pi * DAYS / 14.765294 + 1)
    steady = features(beat + 0.3 * noise(0))
    found = steady("target.tide") * steady("spread")
    np.testing.assert_allclose(found, weekly(beat)[TARGETS], atol=0.05)
    in_summer = beat * (1 - np.cos(ANGLE)) / 2
    seasonal = features(in_summer + 0.3 * noise(0))
    found = seasonal("target.season_tide") * seasonal("spread")
    np.testing.assert_allclose(found, weekly(in_summer)[TARGETS], atol=0.12)
    on_last_day = steady("start.season_tide_on_last_day") * steady("spread")
    assert on_last_day == pytest.approx(weekly(np.roll(beat, -3))[START], abs=0.1)


def test_red_noise_is_regressed_to_its_damped_persistence():
    kept = 0.7
    weeks = lfilter([1], [1, -kept], np.random.default_rng(0).normal(size=len(DAYS) // 7))
    weeks[START] = 5
    found = features(weeks.repeat(7))
    damping = kept ** np.arange(1, 27)
    np.testing.assert_allclose(found("autocorrelation") / 2, damping, atol=0.08)
    np.testing.assert_allclose(found("explained_by_own") / 3, damping, atol=0.1)
    np.testing.assert_allclose(found("regression_on_own") * found("spread"), 5 * damping, atol=0.7)
    assert not found("regression_on_others").any()


def test_memory_that_belongs_to_the_season():
    at_start = np.cos(weekly(ANGLE) - ANGLE[LAST_DAY]) > 0
    weeks = np.random.default_rng(0).normal(size=len(at_start))
    for week in np.flatnonzero(at_start[1:]) + 1:
        weeks[week] = 0.8 * weeks[week - 1] + 0.6 * weeks[week]
    weeks[START] = 4
    found = features(weeks.repeat(7))
    assert found("autocorrelation")[0] / 2 == pytest.approx(0.4, abs=0.07)
    assert found("season_autocorrelation")[0] / 2 == pytest.approx(0.8, abs=0.1)
    assert 0.7 < found("regression_in_season")[0] < 0.4 * 4 + 0.3


def test_a_neighbour_that_leads_is_followed_and_one_that_mirrors_is_turned():
    upstream = noise(0, 20) + 4 * (abs(DAYS - LAST_DAY) < 7)
    led = features(np.roll(upstream, 7), upstream)
    assert led("explained_by_others")[0] / 3 > 0.8
    total = (led("regression_on_own") + led("regression_on_others"))[0] * led("spread")
    assert total == pytest.approx(weekly(upstream)[START], rel=0.25)
    mirrored = features(upstream, 0.3 * noise(1) - upstream)
    for name in ("close.fading_mean_7d", "broad.fading_mean_7d"):
        assert mirrored(name) == pytest.approx(mirrored("fading_mean_7d"), abs=0.2)


def test_salinity_speaks_as_a_partner_by_its_quick_changes_and_never_as_a_neighbour():
    heave = noise(0, 5) + 5 * (abs(DAYS - LAST_DAY) < 14)
    found = features((15 + heave + noise(1, 2000), 30 - heave))
    assert found("abs.change_correlation") / 2 > 0.97
    assert found("partner.fading_mean_2d") == pytest.approx(
        weekly(heave)[START] / weekly(heave).std(), rel=0.15
    )
    assert found("partner.variogram_8w") > found("variogram_8w")
    assert found("close.fading_mean_2d") == 0


def test_no_harmonic_of_a_summer_logger_passes_for_noise():
    degc = 15 + noise(0, 20)
    whole, summers = (
        features(each) for each in (degc, np.where(np.cos(ANGLE) > 0.5, degc, np.nan))
    )
    for name in ("target.slow_cycle_noise", "target.fast_cycle_noise"):
        assert abs(whole(name)).max() > 0.01
        assert not summers(name).any()
