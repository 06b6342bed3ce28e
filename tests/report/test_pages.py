import re
from contextlib import ExitStack

import numpy as np
import xarray as xr
from playwright.sync_api import expect

from clinecast import compute_layers, make_forecast, open_record, run_hindcast
from clinecast.core.track import make_track
from clinecast.forecast.engine.columns import Columns
from clinecast.forecast.engine.regular_steps import on_regular_steps
from clinecast.report.forecast.forecast_page import write_forecast_page
from clinecast.report.forecast.verdict import trust_paragraph, verdicts
from clinecast.report.observed.input_page import write_input_page
from clinecast.simulate.sea import synthetic_sea

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> $\\frac{$'


def test_a_browser_shows_a_stations_html_as_text(browse, tmp_path):
    sea = synthetic_sea(years=8).isel(time=slice(1, None, 3))
    pick = xr.DataArray([2, 5], dims="station")
    sea = sea.isel(lat=pick, lon=pick).assign_coords(station=[HOSTILE, "$\\x$"])
    path = tmp_path / "page.html"
    run_hindcast(sea, model="damped-persistence", report=path, at=HOSTILE)
    tab = browse(path)
    tab.locator("canvas").wait_for()
    for fold in tab.locator("summary").all():
        fold.click()
    assert tab.evaluate("window.ran") is None and tab.locator("script").count() == 2
    assert HOSTILE in tab.inner_text("body") and "Synthetic data" in tab.inner_text("body")
    for width in (1280, 375):
        tab.set_viewport_size({"width": width, "height": 800})
        sizes = [chart.bounding_box() for chart in tab.locator(".chart").all()]
        assert len(sizes) == 11
        assert all(0.7 * width < size["width"] < width and size["height"] > 200 for size in sizes)
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_one_column_of_temperature_from_year_one(tmp_path):
    column = synthetic_sea(years=3)[["temperature"]].isel(lat=3, lon=3, drop=True)
    column["time"] = (np.datetime64("0001-01") + np.arange(36)).astype("M8[s]")
    make_forecast(column, model="persistence", horizon=1, report=tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "Forecast for Jan 0004." in page and "Anomaly at the one column" in page
    assert "Sound speed" not in page and "<script" not in page


def test_a_lazy_forecast_of_a_grid(tmp_path):
    sea = open_record(synthetic_sea(years=3, shape=(4, 5)).isel(time=slice(1, None, 3)))
    forecast = make_forecast(sea, model="climatology", members=2)
    with ExitStack() as exits:
        columns = Columns(sea, on_regular_steps(sea).axis, 11, None, exits)
        path, lazy = tmp_path / "page.html", (forecast.chunk(), sea.chunk())
        write_forecast_page(path, *lazy, columns.history, None)
    page = (tmp_path / "page.html").read_text()
    assert (
        "strongest in Aug 2003" in page
        and '"title": "Thermocline depth"' in page
        and "too short" in page
    )


def test_layers_of_a_grid_and_a_track_as_read(browse, tmp_path):
    sea, path = synthetic_sea(years=2), tmp_path / "page.html"
    compute_layers(sea, report=path, at=(122, 34))
    assert "At 34.00N 122.00E" in path.read_text()
    tab = browse(path)
    expect(tab.locator(".map .title")).to_have_text(re.compile(r"Thermocline depth, 200.* \(m\)"))
    write_input_page(path, sea)
    expect(browse(path).locator(".map .title")).to_have_text("Times with data (%)")
    values = {"temperature": sea.temperature.values[:, :, 0, 0]}
    drift = {"lon_deg": np.linspace(0, 9, 24), "lat_deg": np.linspace(70, 80, 24)}
    track = make_track(time=sea.time.values, pressure_dbar=sea.depth.values, values=values, **drift)
    write_input_page(path, track)
    assert "Temperature along the track" in path.read_text()


def scores(low, low_by_lead):
    variables = {"temperature_best_baseline": 1, "temperature_coverage": 0.79}
    for score in ("temperature_skill", "temperature_gain"):
        variables |= {score: 0.1, f"{score}_low": low, f"{score}_high": low + 0.2}
        variables[f"{score}_low_by_lead"] = ("lead", low_by_lead)
    coords = {
        "model_name": ("model", ["ours", "persistence"]),
        "lead_months": ("lead", [2, 4, 6, 8]),
    }
    return xr.Dataset(variables, coords, {"scored_years": 9, "scored_places": 1})


def verdict(low, low_by_lead):
    return verdicts(scores(low, low_by_lead))[0]


def test_the_opening_makes_the_same_claims_with_no_score():
    won = trust_paragraph(scores(0.01, [0.1, 0.1, -0.1, -0.1]))
    assert "beats the seasonal average up to 4 months ahead." in won and "79%" in won
    assert "skill" not in won and "persistence" not in won and "0.1" not in won
    assert "only up to 2 months" in trust_paragraph(scores(-0.01, [0.1, -0.1, -0.1, -0.1]))
    assert "beats" not in trust_paragraph(scores(-0.01, [-0.1] * 4))
    assert "too few to tell" in trust_paragraph(scores(np.nan, [np.nan] * 4))


def test_a_win_is_claimed_only_where_the_interval_excludes_zero():
    won = verdict(0.01, [0.1, 0.1, -0.01, 0.1])
    assert "ours beats the seasonal average" in won and "up to 4 months ahead and at 8" in won
    assert "average at 4 to 8 months (" in verdict(0.01, [-0.1, 0.1, 0.1, 0.1])
    assert "2 months ahead. Over all leads together, the diff" in verdict(
        -0.01, [0.1, -0.1, -0.1, -0.1]
    )
    unsure = verdict(-0.01, [-0.1] * 4)
    assert "not shown to beat" in unsure and "beats" not in unsure
    assert "worse than" in verdict(-0.3, [-0.1] * 4)
    assert "too few years" in verdict(np.nan, [np.nan] * 4)
