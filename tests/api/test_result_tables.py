"""Forecasts, hindcasts and their scores as CSV and Excel."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, run_hindcast
from clinecast.forecast.engine import job, rows, workflows
from clinecast.simulate.sea import synthetic_sea
from clinecast.write import table as tables

QUICK = {"model": "persistence", "horizon": 2}
NAMES = ["007", "=SUM(A1)", "동해 3-10"]


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=8, shape=(3, 4), levels=5)


@pytest.fixture(scope="module")
def stations(sea):
    values = sea.temperature.values[:, :2, :, 0]
    return xr.Dataset(
        {"temperature": (("time", "depth", "station"), values, {"units": "degC"})},
        {"time": sea.time, "depth": sea.depth[:2], "station": NAMES},
    )


@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_row_for_each_time_place_and_depth_in_water(sea, in_blocks, tmp_path, monkeypatch):
    if in_blocks:
        monkeypatch.setattr(job, "BLOCK_VALUES", 5000)
        monkeypatch.setattr(rows, "_CELLS_AT_ONCE", 1000)
    forecast = make_forecast(sea, output=tmp_path / "a.csv", members=2, **QUICK)
    table = pd.read_csv(tmp_path / "a.csv")
    assert len(table) == forecast.temperature.count() < forecast.temperature.size
    assert table["time"].unique().tolist() == ["2008-01-15T00:00:00Z", "2008-02-15T00:00:00Z"]
    assert not table.duplicated(["time", "lon", "lat", "depth"]).any()
    table["time"] = pd.to_datetime(table["time"]).dt.tz_localize(None)
    where = {name: xr.DataArray(table[name]) for name in ("time", "lon", "lat", "depth")}
    same = forecast.sel(where, method="nearest")
    for name in ("temperature", "salinity_upper", "temperature_anomaly", "mixed_layer_depth"):
        np.testing.assert_allclose(table[name], same[name], rtol=1e-6)
    np.testing.assert_allclose(table["salinity_member_2"], same.salinity_members[1], rtol=1e-6)
    assert (set(table["baseline"]), set(table["data"])) == ({"2000-2007"}, {"synthetic"})


def test_a_hindcast_in_excel_has_names_as_given_and_its_scores(stations, tmp_path):
    past = run_hindcast(stations, output=tmp_path / "a.xlsx", scores=tmp_path / "s.csv", **QUICK)
    sheets = pd.read_excel(tmp_path / "a.xlsx", None, engine="openpyxl", dtype={"station": object})
    assert list(sheets) == ["Hindcast", "Scores", "About"]
    table = sheets["Hindcast"]
    assert list(table)[:5] == ["init", "lead", "time", "station", "depth"]
    assert table["station"].unique().tolist() == NAMES and "data" not in table
    by_station = past.temperature.transpose("init", "lead", "station", "depth")
    np.testing.assert_array_equal(table["temperature"].astype("f4"), by_station.values.ravel())

    for scores in (sheets["Scores"], pd.read_csv(tmp_path / "s.csv")):
        own = scores.query("variable == 'temperature'")
        by_lead = own.query("over == 'lead'").pivot(index="model", columns="lead", values="rmse")
        expected = past.temperature_rmse_by_lead
        np.testing.assert_allclose(by_lead.loc[past.model_name.values], expected, rtol=1e-6)
        pooled = own.query("over == 'all'")
        assert pooled["gain"].dropna().tolist() == [pytest.approx(past.temperature_gain)]
        assert pooled["best_baseline"].iloc[0] == past.model_name[past.temperature_best_baseline]


def test_too_long_a_table_is_refused_before_any_forecast(sea, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MOST_EXCEL_ROWS", 10)
    monkeypatch.setattr(workflows, "run_everywhere", None)
    count = 2 * int(sea.temperature[0].count())
    with pytest.raises(InputError, match=f"all that Excel holds, found {count}"):
        make_forecast(sea, output=tmp_path / "a.xlsx", **QUICK)


def test_scores_replace_neither_the_hindcast_nor_an_input(stations, tmp_path):
    with pytest.raises(InputError, match="a name of its own"):
        run_hindcast(stations, output=tmp_path / "a.csv", scores=tmp_path / "a.csv")
    stations.isel(station=0, drop=True).to_dataframe().to_csv(tmp_path / "in.csv")
    with pytest.raises(InputError, match="found the input"):
        run_hindcast(tmp_path / "in.csv", scores=tmp_path / "in.csv")


def test_tables_left_among_the_inputs_are_not_taken_for_observations(stations, tmp_path):
    stations.isel(station=0, drop=True).to_dataframe().to_csv(tmp_path / "in.csv")
    first = make_forecast(tmp_path, output=tmp_path / "a.csv", **QUICK)
    run_hindcast(tmp_path, output=tmp_path / "b.xlsx", scores=tmp_path / "c.csv", **QUICK)
    again = make_forecast(tmp_path, output=tmp_path / "a.csv", **QUICK)
    xr.testing.assert_equal(again, first)
    assert "Skipped a.csv, b.xlsx, c.csv" in again.notes
