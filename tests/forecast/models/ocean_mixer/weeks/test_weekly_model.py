"""Ocean-Mixer on weeks, with the shipped weights, on synthetic records."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from clinecast.core.time_axis import MonthAxis, WeekAxis
from clinecast.forecast.models.ocean_mixer import OceanMixer, series
from clinecast.forecast.panel import DAILY_YEARS, Days, Panel

AXIS = WeekAxis(np.datetime64("2001-01-01"))
KEPT = 0.96
"""Of an anomaly, from one day to the next."""


def weather(years, places=1, variables=1):
    shape = (years * 52 * 7, places, 1, variables)
    kicks = np.random.default_rng(0).normal(size=shape)
    return lfilter([np.sqrt(1 - KEPT**2)], [1, -KEPT], kicks, axis=0)


def with_cycle(anomaly):
    return (
        anomaly
        + 10
        - 6 * np.cos(2 * np.pi * np.arange(len(anomaly)) / 365.2425)[:, None, None, None]
    )


def panel_of(days):
    days = days.astype("f4")
    names = ("temperature", "salinity")[: days.shape[-1]]
    where = np.zeros(1), *np.zeros((2, days.shape[1]))
    weeks = days.reshape(-1, 7, *days.shape[1:]).mean(1)
    return Panel(weeks, AXIS, names, *where, days=Days(days, AXIS.first_day))


def forecast(panel, starts=None, leads=26, model=None):
    model = model or OceanMixer()
    starts = np.array([len(panel.values) - 1] if starts is None else starts)
    return np.stack(model.predict(panel, model.summarise(panel, starts), starts, leads))


@pytest.mark.parametrize("daily", [True, False])
def test_red_noise_is_forecast_nearly_as_well_as_can_be_and_intervals_hold(daily):
    anomaly = weather(16, places=8)
    panel, starts = panel_of(with_cycle(anomaly)), np.arange(620, 820)
    mean, lower, upper = forecast(panel if daily else replace(panel, days=None), starts, 8)
    observed = panel.values[AXIS.targets(starts, 8)]
    damping = (KEPT ** np.arange(1, 57)).reshape(8, 7, 1, 1, 1).mean(1)
    later = panel_of(anomaly).values[AXIS.targets(starts, 8)]
    best = ((later - damping * anomaly[7 * starts + 6, None]) ** 2).mean((0, 2, 3, 4))
    over_best = ((mean - observed) ** 2).mean((0, 2, 3, 4)) / best
    assert 1 < over_best[-1] < 1.25
    # Only the last day tells where the week ended.
    assert over_best[0] < 1.15 if daily else 1.3 < over_best[0] < 1.8
    coverage = ((lower < observed) & (observed < upper)).mean((0, 2, 3, 4))
    np.testing.assert_allclose(coverage, 0.8, atol=0.05)


def test_each_start_of_a_hindcast_is_a_forecast_from_its_own_past_and_last_days():
    panel = panel_of(with_cycle(weather(12, places=2, variables=2)))
    starts = np.arange(570, 590)
    hindcast = forecast(panel, starts)
    # The first and the last start of a quarter, and one between.
    for start in (574, 580, 586):
        known = panel.until(start)
        days = known.days.values[-7 * (DAILY_YEARS * 52 + 1) :]
        known = replace(known, days=Days(days, known.days.dates[-len(days)]))
        np.testing.assert_allclose(forecast(known)[:, 0], hindcast[:, start - 570], atol=2e-4)


def test_blocks_pieces_and_the_horizon_change_nothing(monkeypatch):
    panel, starts = panel_of(with_cycle(weather(5, places=4, variables=2))), np.arange(200, 230, 3)
    model, expected = OceanMixer(), forecast(panel, starts)
    monkeypatch.setattr(series, "_PIECE_SERIES", 40)
    block = model.predict(panel.at(np.array([3, 1])), model.summarise(panel, starts), starts, 5)
    np.testing.assert_allclose(np.stack(block), expected[:, :, :5][:, :, :, [3, 1]], atol=2e-4)


def test_many_points_of_two_variables_are_forecast_as_they_are_alone():
    panel, model = panel_of(with_cycle(weather(3, places=40, variables=2))), OceanMixer()
    starts, last_two = np.array([len(panel.values) - 1]), np.array([38, 39])
    summary = model.summarise(panel, starts)
    together = np.stack(model.predict(panel, summary, starts, 4))
    alone = np.stack(model.predict(panel.at(last_two), summary, starts, 4))
    np.testing.assert_allclose(together[:, :, :, last_two], alone, atol=2e-4)


def test_a_silence_is_bridged_with_a_wider_interval():
    anomaly = weather(8)
    anomaly[-60:] = 3
    heard = forecast(panel_of(with_cycle(anomaly)))[:, 0, 0].ravel()
    anomaly[-14:] = np.nan
    silent = forecast(panel_of(with_cycle(anomaly)))[:, 0, 0].ravel()
    assert heard[0] - 2 < silent[0] < heard[0]
    assert np.ptp(silent) > 1.3 * np.ptp(heard)


def test_a_constant_stays_and_ice_is_surer_than_open_water():
    days = np.maximum(with_cycle(weather(8, places=2)) - 10, -1.8)
    days[:, 0] = -1.8
    mean, lower, upper = forecast(panel_of(days))[:, 0, :, :, 0, 0]
    np.testing.assert_allclose([lower[:, 0], upper[:, 0]], -1.8, atol=1e-3)
    np.testing.assert_allclose(mean[:8, 1], -1.8, atol=0.2)
    assert (upper - lower)[4, 1] < (upper - lower)[-1, 1] / 4


def test_a_steady_drift_goes_on():
    days = 4 + np.arange(6 * 52 * 7)[:, None, None, None] / 3640 + 0.002 * weather(6)
    mean = forecast(panel_of(days))[0].ravel()
    np.testing.assert_allclose(mean, 4.6 + np.arange(1, 27) / 520, atol=0.03)


def test_a_season_never_observed_gets_no_forecast():
    days = with_cycle(weather(6, places=2))
    day_of_year = np.arange(len(days)) % 365.2425
    days[(day_of_year > 35) & (day_of_year < 140), 0] = np.nan
    days[:, 1] = np.nan
    found = forecast(panel_of(days))[:, 0, :, :, 0, 0]
    assert np.isfinite(found[:, :6, 0]).all() and np.isfinite(found[:, 21:, 0]).all()
    assert np.isnan(found[:, 10:17, 0]).all() and np.isnan(found[..., 1]).all()


def test_numpy_and_pytorch_agree():
    panel, on_torch = panel_of(with_cycle(weather(4, places=2, variables=2))), OceanMixer()
    on_torch.device = "cpu:0"
    np.testing.assert_allclose(forecast(panel, model=on_torch), forecast(panel), atol=5e-4)


def test_fine_tuning_learns_an_echo_and_leaves_the_other_step_its_shipped_weights():
    kicks = np.random.default_rng(0).normal(size=(12 * 52, 12, 1, 1))
    weeks = lfilter([1], [1, 0.8], kicks, axis=0)
    panel, starts = panel_of(with_cycle(weeks.repeat(7, 0))), np.arange(580, 620)
    tuned = OceanMixer(epochs=1)
    tuned.fit(panel.until(starts[0]), seed=0)
    saved = OceanMixer.from_state(*tuned.state())
    before, after = (
        (forecast(panel, starts, 1, model)[0, :, 0] - panel.values[starts + 1]).var()
        for model in (OceanMixer(), saved)
    )
    assert after < 0.99 * before

    months = replace(panel, values=panel.values[:60], axis=MonthAxis(24000, 1), days=None)
    np.testing.assert_array_equal(forecast(months, leads=3, model=saved), forecast(months, leads=3))
    of_months = OceanMixer.from_state(*OceanMixer().state())
    young = panel.until(110)
    np.testing.assert_array_equal(forecast(young, model=of_months), forecast(young))
