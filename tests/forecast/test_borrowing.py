"""Stale and short-lived series."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import make_forecast, run_hindcast
from clinecast.forecast.engine.job import Job
from clinecast.forecast.models.borrowing.local_trend import next_year
from clinecast.forecast.models.borrowing.remainder import forecast_remainder

YEARS = 24


def line_of_stations(warming_degc_a_year=0.15):
    """Synthetic. Temperature is linear in depth, and all series share most of their anomaly."""
    rng = np.random.default_rng(0)
    month, station, depth_m = np.ix_(np.arange(12 * YEARS), np.arange(6), [1.0, 3, 5, 20])
    shared = np.convolve(rng.normal(0, 0.3, 12 * YEARS), 0.8 ** np.arange(30))[: 12 * YEARS]
    degc = 15 + station - depth_m / 5 + 4 * np.cos(month * np.pi / 6) + shared[month]
    degc = degc + warming_degc_a_year * month / 12 + rng.normal(0, 0.05, degc.shape)
    return xr.Dataset(
        {"temperature": (("time", "station", "depth"), degc, {"units": "degC"})},
        {
            "time": pd.date_range("2000-01", periods=12 * YEARS, freq="MS") + pd.Timedelta(days=14),
            "depth": ("depth", depth_m.ravel(), {"units": "m"}),
            "lat": ("station", 35 + np.arange(6) / 10),
            "lon": ("station", np.full(6, 124.0)),
        },
    )


def coverage(forecast, truth):
    held = (forecast.temperature_lower <= truth) & (truth <= forecast.temperature_upper)
    return held.mean().item()


@pytest.mark.parametrize(
    ("kept", "last"),
    [(slice(24, 48), "2003-12"), (slice(-12, None), "2023-12"), (slice(-4, None), "2023-12")],
)
def test_a_weak_sensor_lies_between_its_live_neighbours(kept, last):
    sea = line_of_stations().isel(station=0)
    observed = sea.temperature[kept, 1].copy()
    sea.temperature[:, 1] = np.nan
    sea.temperature[kept, 1] = observed
    forecast = make_forecast(sea)
    for name in ("temperature", "temperature_anomaly", "temperature_upper"):
        beside = forecast[name].sel(depth=[1, 5]).mean("depth")
        np.testing.assert_allclose(forecast[name].sel(depth=3), beside, atol=0.2)
    months = forecast.temperature_last_observed.dt.strftime("%Y-%m").values.tolist()
    assert months == ["2023-12", last, "2023-12", "2023-12"]


def test_a_dead_station_follows_the_others_whatever_the_blocks(monkeypatch, tmp_path):
    truth = line_of_stations()
    sea = truth.copy(deep=True)
    sea.temperature[96:, 2] = np.nan
    whole = run_hindcast(sea, train_until="2014")
    error = whole.temperature - truth.temperature.sel(time=whole.valid_time)
    # Its own last years were 1.5 degC colder.
    assert (error**2).isel(station=2).mean() < 1.2 * (error**2).isel(station=3).mean()
    dead = truth.temperature.sel(time=whole.valid_time).isel(station=2)
    assert 0.7 < coverage(whole.isel(station=2), dead) < 0.9

    expected = make_forecast(sea, members=40)
    spread = expected.temperature_members.std("member").mean(["time", "depth"])
    assert spread[2] == pytest.approx(spread[3], rel=0.25)
    monkeypatch.setattr(Job, "places_per_block", 1)
    in_blocks = make_forecast(sea, members=40, output=tmp_path / "out.nc")
    xr.testing.assert_allclose(in_blocks.temperature_upper, expected.temperature_upper, atol=1e-3)
    xr.testing.assert_equal(in_blocks.temperature_last_observed, expected.temperature_last_observed)


def test_borrowing_does_not_see_the_future():
    sea = line_of_stations()
    sea.temperature[96:250, 2] = sea.temperature[:170, 4, 1] = np.nan
    changed = sea.copy(deep=True)
    changed.temperature[200:] += 1
    changed.temperature[200:, 3] = np.nan
    clean, other = (
        run_hindcast(each, train_until="2014").sel(init=slice(sea.time[199].values))
        for each in (sea, changed)
    )
    for name in ("temperature", "temperature_upper", "temperature_anomaly", "mixed_layer_depth"):
        xr.testing.assert_allclose(clean[name], other[name], atol=1e-4)


@pytest.mark.parametrize("kept", [slice(24), slice(-12, None)])
def test_no_forecast_is_given_without_an_honest_interval(kept):
    sea = line_of_stations().isel(station=0)
    sea["salinity"] = (sea.temperature / 10 + 33).assign_attrs(units="1").isel(time=kept)
    forecast = make_forecast(sea, members=2)
    assert forecast.temperature_members.notnull().all()
    for name in ("salinity", "salinity_lower", "salinity_members"):
        assert forecast[name].isnull().all()
    assert forecast.salinity_last_observed.notnull().all()


@pytest.mark.parametrize(("walk", "trend"), [(0, 0), (0.5, 0), (2, 0), (0, 0.5)])
def test_the_interval_after_ten_silent_years_holds_its_share(walk, trend):
    rng = np.random.default_rng(0)
    noise, steps = rng.normal(size=(2, 41, 2000))
    means = noise + walk * steps.cumsum(0) + trend * np.arange(41)[:, None]
    known = np.where(np.arange(40)[:, None] < 30, means[:40], np.nan)
    expected, variance = next_year(known, np.ones_like(known), np.ones(2000))
    # The model allows for a trend to change, so one that never does is held more often.
    most = 0.95 if trend else 0.9
    assert 0.7 < (abs(expected - means[40]) < 1.28 * np.sqrt(variance)).mean() < most


def test_the_tao_sensor_that_died_in_1993(real_data):
    forecast = make_forecast(real_data / "formats/tao/t0n140w_dy.cdf").squeeze()
    beside = forecast.temperature.sel(depth=[1, 5]).mean("depth")
    np.testing.assert_allclose(forecast.temperature.sel(depth=3), beside, atol=0.2)
    assert forecast.temperature_last_observed.sel(depth=3).dt.year == 1993
    assert "Silent for over 2 years" in forecast.attrs["notes"]


def test_the_black_sea_s_salinity_after_years_of_silence(real_data):
    record = xr.load_dataset(real_data / "records/black_sea.nc")
    blanked = record.assign(salinity=record.salinity.where(record.time.dt.year < 2000))
    hindcast = run_hindcast(blanked, train_until="2002-01")
    truth = record.salinity.sel(time=hindcast.valid_time)
    held = (hindcast.salinity_lower <= truth) & (truth <= hindcast.salinity_upper)
    assert 0.7 < held.mean() < 0.9


def test_a_dead_sensor_close_to_a_live_one_makes_no_thermocline():
    sea = line_of_stations().isel(station=0)
    sea = sea.assign_coords(depth=sea.depth.copy(data=[1.0, 20, 21, 40]))
    sea.temperature[:] += [5, 0, 0, -1]
    sea.temperature[48:, 2] = np.nan
    assert (make_forecast(sea).thermocline_depth == 10.5).all()


def test_a_new_top_sensor_keeps_its_own_summer():
    sea = line_of_stations(0).isel(station=0)
    sea.temperature[:, 0] += 5 + 5 * np.sin(np.arange(12 * YEARS) * np.pi / 6)
    truth = sea.temperature[-12:, 0].values.copy()
    sea.temperature[:-26, 0] = np.nan
    forecast = make_forecast(sea.isel(time=slice(-12)))
    assert abs(forecast.temperature[:, 0] - truth).mean() < 0.8


def test_a_silent_series_is_less_sure_of_its_second_year_than_of_its_first():
    rng = np.random.default_rng(0)
    cycle = 4 * np.cos(np.arange(12) * np.pi / 6)[:, None]
    walk = rng.normal(size=(30, 1, 50)).cumsum(0)
    values = cycle + walk + rng.normal(0, 0.1, (30, 12, 50))
    one, two = (forecast_remainder(values, years) for years in (1, 2))
    np.testing.assert_array_equal(two.mean[:1], one.mean)
    # A random walk's variance doubles from one step to two.
    assert np.median(two.half_width[1] / two.half_width[0]) == pytest.approx(2**0.5, abs=0.15)
