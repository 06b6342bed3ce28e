"""Pages of surface records, small moorings, weeks and long horizons."""

import re

import numpy as np
import pytest
import xarray as xr

from clinecast import compute_layers, inspect_input, make_forecast, run_hindcast
from clinecast.report.forecast.forecast_map import _unskilled
from clinecast.report.forecast.score_text import score_text
from clinecast.report.forecast.time_series import interval_sentence
from clinecast.simulate.sea import synthetic_sea

OF_LAYERS = re.compile("thermocline|sea floor|mixed layer|duct|profile", re.IGNORECASE)
BASELINE = {"model": "damped-persistence"}


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=8, shape=(2, 3)).drop_vars("sea_floor_depth")


@pytest.fixture(scope="module")
def daily(sea):
    days = np.arange("2001-01-01", "2007-06-11", dtype="M8[D]").astype("M8[s]")
    column = sea.isel(lat=[0], lon=[0]).interp(time=days)
    weather = xr.DataArray(np.random.default_rng(0).normal(0, 0.3, len(days)), dims="time")
    return column.assign(temperature=column.temperature.copy(data=column.temperature + weather))


def lines_of(section):
    return {mark.label: mark.y for mark in section.chart.plots[0].marks}


@pytest.mark.parametrize("command", [make_forecast, run_hindcast])
@pytest.mark.parametrize("levels", [[0], [3, 5]])
def test_few_levels_get_a_series_each_and_no_word_of_layers(page, sea, command, levels):
    result, sections, text = page(command, sea.isel(depth=levels), **BASELINE)
    assert not OF_LAYERS.search(text)
    for name in "Temperature", "Salinity":
        assert sum(heading.startswith(f"{name} at") for heading in sections) == len(levels)
    assert len(sections["Map"].map["layers"][0]["levels"]) == len(levels)
    if command is run_hindcast:
        assert not OF_LAYERS.search(score_text(result))
        assert ("Skill by depth" in sections) == (len(levels) > 1)


@pytest.mark.parametrize("command", [make_forecast, run_hindcast])
def test_loggers_at_depths_of_their_own_share_a_map(page, sea, command):
    row = sea.isel(lat=[0], depth=slice(6))
    loggers = row.where(xr.DataArray(np.eye(6, 3)[::-1] > 0, dims=("depth", "lon")))
    _result, sections, text = page(command, loggers, **BASELINE)
    layer = sections["Map"].map["layers"][0]
    assert not OF_LAYERS.search(text) and not layer["levels"]
    assert layer["title"] == "Temperature anomaly at each place's own depth"


def test_a_series_shows_the_record_its_normal_and_the_forecast(page, sea):
    place = sea[["temperature"]].isel(depth=[0], lat=[1], lon=[2])
    result, sections, _text = page(make_forecast, place, **BASELINE)
    series, degc = next(iter(sections.values())), place.temperature.values.ravel()
    lines = lines_of(series)
    np.testing.assert_allclose(lines["observed"], [*degc[-24:], *[np.nan] * 12])
    normal = np.tile(degc.reshape(-1, 12).mean(0), 3)
    np.testing.assert_allclose(lines["2000-2007 average"], normal, atol=1e-4)
    np.testing.assert_allclose(lines["forecast"][23:], [degc[-1], *result.temperature.values.flat])
    first = result.isel(time=0).squeeze()
    interval = f"{first.temperature_lower:.2f} to {first.temperature_upper:.2f}"
    assert list(series.table.iloc[0])[:3] == ["Jan 2008", f"{first.temperature:.2f}", interval]


def test_a_hindcasts_normal_is_of_its_training_years(page, sea):
    place = sea[["temperature"]].isel(depth=[0], lat=[1], lon=[2])
    _result, sections, text = page(run_hindcast, place, train_until="2004-12", **BASELINE)
    series, degc = list(sections.values())[-1], place.temperature.values.ravel()
    normal = np.tile(degc[:60].reshape(-1, 12).mean(0), 3)
    np.testing.assert_allclose(lines_of(series)["2000-2004 average"], normal, atol=1e-4)
    assert "2000-2004" in text
    assert list(series.table["Observed"]) == [f"{value:.2f}" for value in degc[-12:]]


def test_the_place_shown_is_neither_under_ice_nor_long_silent(page, sea):
    surface = sea[["temperature"]].isel(depth=[0]).copy(deep=True)
    surface.temperature[:, :, 0] = -1.8
    surface.temperature[-30:, :, 1, 1:] = np.nan
    _result, _sections, text = page(make_forecast, surface, **BASELINE)
    assert f"At {sea.lat[1]:.2f}N {sea.lon[0]:.2f}E" in text and "under ice" in text
    silent = float(sea.lon[2]), float(sea.lat[1])
    _result, _sections, text = page(make_forecast, surface, at=silent, **BASELINE)
    assert "before the forecast is from Jun 2005" in text


def test_no_sentence_says_month_of_a_week(page, daily):
    result, sections, text = page(make_forecast, daily, step="week", horizon=26, **BASELINE)
    assert "month" not in text.lower() and "Forecast for 11 Jun to 9 Dec 2007." in text
    assert "a week." in interval_sentence(result) and interval_sentence(result) in text
    assert "Profiles" not in sections and len(next(iter(sections.values())).table) == 26
    _result, sections, _text = page(run_hindcast, daily, step="week", horizon=26, **BASELINE)
    titles = [plot.title for plot in sections["Profiles"].chart.plots]
    assert len(titles) == 9 and all(re.fullmatch(r"From \d+ \w{3}", title) for title in titles)


def test_the_range_of_single_days_is_drawn_and_tabulated(page, daily):
    result, sections, text = page(make_forecast, daily.isel(depth=[0]), horizon=2, **BASELINE)
    assert "Single days stray further" in text
    for name, series in zip(("temperature", "salinity"), sections.values(), strict=False):
        lower, upper = (result[f"{name}_day_{end}"].values.ravel() for end in ("lower", "upper"))
        assert series.table["80% range of single days"][1] == f"{lower[1]:.2f} to {upper[1]:.2f}"
        outline = lines_of(series)["80% range of single days"]
        assert np.isin([lower, upper], outline).all()


def test_printed_scores_of_many_weeks_fit_a_terminal(page, daily):
    surface = daily.isel(depth=[0])
    options = {"step": "week", "horizon": 26, "train_until": "2005-03-10"}
    result, _sections, text = page(run_hindcast, surface, **options, **BASELINE)
    assert "month" not in text.lower() and "started from 10 Mar 2005" in text
    printed = score_text(result)
    assert "26 wk" in printed and max(map(len, printed.splitlines())) <= 100


@pytest.mark.parametrize("command", [inspect_input, compute_layers])
def test_observed_surface_water_is_drawn_through_time(page, sea, command):
    _result, sections, text = page(command, sea.isel(depth=[0]))
    assert "One level, at the surface." in text and not OF_LAYERS.search(text)
    assert len(lines_of(next(iter(sections.values())))["at the surface"]) == 96
    _result, sections, _text = page(command, sea.isel(depth=[0], time=[0], lat=[0], lon=[0]))
    assert [section.chart for section in sections.values()] == [None]


def test_the_map_is_hatched_at_leads_and_depths_without_skill():
    scores = xr.Dataset(
        {
            "temperature_skill": ("model", [0.2]),
            "temperature_skill_by_lead": (("model", "lead"), [[0.5, 0.1, 0.1]]),
            "temperature_skill_low_by_lead": (("model", "lead"), [[0.3, -0.1, np.nan]]),
            "temperature_skill_by_depth": (("model", "depth"), [[0.3, -0.1]]),
        }
    )
    hatched = _unskilled(scores, "temperature")
    assert hatched.values.tolist() == [[False, True], [True, True], [False, True]]
