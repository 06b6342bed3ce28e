"""Saved forecasts, ours and another model's, scored against what came."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, convert_input, make_forecast, run_hindcast, verify_forecasts
from clinecast.api import verify
from clinecast.forecast.engine import job
from clinecast.read.forecasts.forecast_arrays import HindcastReader
from clinecast.simulate.sea import synthetic_sea

QUICK = {"model": "damped-persistence", "layers": False}
NAMES = ["007", "=A1", "동해 3-10"]


@pytest.fixture(scope="module")
def sea():
    return synthetic_sea(years=9, shape=(3, 4), levels=3)


@pytest.fixture(scope="module")
def stations(sea):
    return xr.Dataset(
        {"temperature": (("time", "depth", "station"), sea.temperature.values[:, :2, :, 0])},
        {"time": sea.time, "depth": sea.depth[:2], "station": NAMES},
    )


@pytest.fixture(scope="module")
def other(sea):
    """Half a degree too warm, in another centre's dress: lead 0 is the month of the start."""
    init = pd.date_range("2005-01-01", periods=40, freq="MS")
    rows = xr.DataArray(60 + np.arange(40)[:, None] + np.arange(3), dims=("S", "L"))
    truth = sea.temperature.isel(time=rows).drop_vars("time")
    members = truth + 273.15 + xr.DataArray([0.25, 0.5, 0.75], dims="M")
    members = members.assign_coords(S=init, L=("L", [0.5, 1.5, 2.5], {"units": "months"}))
    members = members.assign_coords(lon=members.lon - 360).isel(lat=[2, 1], depth=[0, 1])
    return members.drop_attrs(deep=False).assign_attrs(units="K").to_dataset(name="thetao")


def scores_of(result, name, score="temperature_rmse"):
    return result[score].swap_dims(model="model_name").sel(model_name=name).values


def assert_half_a_degree_off(result):
    np.testing.assert_allclose(result.temperature_rmse_by_lead[0], 0.5, atol=1e-3)


@pytest.mark.parametrize("name", ["past.nc", "past.zarr", "past.csv"])
def test_a_saved_hindcast_has_its_own_scores(sea, name, tmp_path):
    past = run_hindcast(sea, output=tmp_path / name, horizon=3, **QUICK)
    found = verify_forecasts(tmp_path / name, against=sea)
    assert found.model_name[0] == "damped-persistence (saved)"
    for score in ("temperature_skill_by_lead", "salinity_mae_by_depth", "temperature_coverage"):
        np.testing.assert_allclose(found[score][:4], past[score], atol=2e-3)
    assert found.temperature_count == past.temperature_count


@pytest.mark.parametrize("step", [2, 3])
def test_longer_steps_are_scored_against_a_monthly_record(sea, step):
    past = run_hindcast(sea, step=step, horizon=2, **QUICK)
    found = verify_forecasts(past, against=sea)
    np.testing.assert_allclose(found.temperature_rmse_by_lead[:4], past.temperature_rmse_by_lead)


def test_a_folder_that_cron_filled(stations, tmp_path, caplog, cli):
    folder, errors = tmp_path / "runs", []
    for count, ending in {100: "nc", 101: "xlsx", 103: "csv", 107: "zarr", 108: "nc"}.items():
        known = stations.isel(time=slice(count), station=[2, 0, 1])
        forecast = make_forecast(known, output=folder / f"{count}.{ending}", horizon=3, **QUICK)
        errors.append((forecast.temperature - stations.temperature).values.ravel())
    shutil.copy(folder / "100.nc", folder / "100_again.nc")
    (folder / "100.html").write_text("<p>A report</p>")
    (folder / "outlook.csv").write_text("place,time,variable,mean\nA,2008-05-15,temperature,9\n")
    (folder / "half.nc").write_bytes((folder / "100.nc").read_bytes()[:500])
    convert_input(stations, output=tmp_path / "observed.nc")

    errors = np.concatenate(errors)
    found = verify_forecasts(folder, against=stations, output=folder / "scores.nc")
    assert found.temperature_count == len(errors) == 10 * 6
    assert found.temperature_rmse[0] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-4)
    assert "Skipped 100.html, half.nc, outlook.csv" in caplog.text
    assert "1 share the start" in caplog.text and "1 starts of which nothing" in caplog.text

    done = cli("verify", folder, "--against", tmp_path / "observed.nc", "-o", folder / "s.csv")
    assert "Scored 4 starts from 2008-04-15 to 2008-11-15, at 3 places" in done.stdout, done.stderr
    assert pd.read_csv(folder / "s.csv")["rmse"][0] == pytest.approx(found.temperature_rmse[0])
    with pytest.raises(InputError, match="found the input"):
        verify_forecasts(folder, against=stations, output=folder / "103.csv")


def test_a_table_that_a_spreadsheet_saved_again(stations, tmp_path):
    make_forecast(stations.isel(time=slice(100)), output=tmp_path / "a.csv", **QUICK)
    table = pd.read_csv(tmp_path / "a.csv", dtype={"station": str}, parse_dates=["time", "init"])
    text = table[::-1].to_csv(sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    (tmp_path / "b.csv").write_text(f"Our forecast\n\n{text}", "utf-8")
    first, again = (
        verify_forecasts(tmp_path / name, against=stations) for name in ("a.csv", "b.csv")
    )
    xr.testing.assert_equal(first, again)


def test_weeks_that_end_on_different_days(tmp_path):
    days = pd.date_range("2000-01-01", "2004-03-01")
    values = 10 + np.random.default_rng(0).normal(0, 0.1, len(days)).cumsum()
    logger = xr.Dataset({"temperature": ("time", values)}, {"time": days})
    errors = []
    for last, ending in {"2003-12-31": "nc", "2004-01-09": "csv", "2004-02-19": "nc"}.items():
        known, output = logger.sel(time=slice(last)), tmp_path / f"{last}.{ending}"
        forecast = make_forecast(known, step="week", horizon=2, output=output, **QUICK)
        for lead, mean in enumerate(forecast.temperature.values.ravel()):
            week = values[len(known.time) + 7 * lead :][:7]
            errors += [mean - week.mean()] if len(week) == 7 else []
    found = verify_forecasts(tmp_path, against=logger)
    assert found.temperature_count_by_lead.values.tolist() == [3, 2]
    assert found.temperature_mae[0] == pytest.approx(np.mean(np.abs(errors)), rel=1e-3)

    make_forecast(logger.isel(time=slice(-90)), output=tmp_path / "months.nc", **QUICK)
    with pytest.raises(InputError, match="found weeks and 1-month steps"):
        verify_forecasts(tmp_path, against=logger)
    xr.testing.assert_equal(verify_forecasts(tmp_path, against=logger, step="week"), found)


def test_another_model_stands_beside_ours_on_the_same_cases(sea, other, tmp_path):
    other = other.where((other.S[5] != other.S) | (other.L != 1.5))
    other.to_netcdf(tmp_path / "theirs.nc")
    found = verify_forecasts(tmp_path / "theirs.nc", against=sea)
    assert found.model_name.values[:2].tolist() == ["theirs", "ocean-mixer"]
    assert_half_a_degree_off(found)
    assert found.temperature_count == other.thetao[..., 0].count()
    assert "salinity_skill" not in found

    # Their start on 1 January has seen December, and not January.
    past = run_hindcast(sea, train_until="2004-12", horizon=3, layers=False)
    errors = past.temperature - sea.temperature.sel(time=past.valid_time)
    errors = errors.isel(init=slice(40), lead=0, lat=[2, 1], depth=[0, 1])
    expected = abs(errors).weighted(np.cos(np.radians(errors.lat))).mean()
    mae = scores_of(found, "ocean-mixer", "temperature_mae_by_lead")
    assert mae[0] == pytest.approx(float(expected), rel=1e-3)
    both = verify_forecasts([tmp_path / "theirs.nc", past], against=sea)
    np.testing.assert_allclose(both.temperature_rmse, found.temperature_rmse, rtol=1e-4)


def a_month_earlier(other):
    return other.assign_coords(S=other.S.to_index().shift(-1, "MS"))


CONVENTIONS = {
    "climpred": lambda ds: (
        a_month_earlier(ds)
        .assign_coords(L=("L", [1, 2, 3], {"units": "months"}))
        .rename(S="init", L="lead", M="member")
    ),
    "copernicus": lambda ds: ds.assign_coords(L=[1, 2, 3]).rename(
        S="forecast_reference_time", L="forecastMonth", M="number", lat="latitude"
    ),
    "days": lambda ds: ds.assign_coords(L=pd.to_timedelta([15, 45, 75], "D")),
    "valid times": lambda ds: ds.assign_coords(
        L=[7, 8, 9],
        valid_time=(("S", "L"), ds.S.values.astype("M8[M]")[:, None] + np.arange(3)),
    ),
    "360 days": lambda ds: ds.assign_coords(
        S=("S", 540.0 + np.arange(40), {"units": "months since 1960-01-01", "calendar": "360"})
    ),
    "one bare mean": lambda ds: ds.thetao.mean("M").drop_attrs(deep=False).rename("x"),
    "a file a start": lambda ds: [ds.isel(S=start) for start in range(3)],
}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_other_centres_conventions(sea, other, convention):
    dressed = CONVENTIONS[convention](other)
    found = verify_forecasts(dressed, against=sea, model="climatology")
    assert_half_a_degree_off(found)
    assert found.first_start == "2004-12-15"
    assert np.isnan(found.temperature_coverage[0]) == (convention == "one bare mean")


def test_miscounted_leads_are_pointed_out(sea, other, caplog):
    from_one = other.assign_coords(L=[1, 2, 3])
    verify_forecasts(from_one, against=sea, model="climatology")
    assert "from 2005-01-01 for 2005-02" in caplog.text and "fit the step before" in caplog.text
    options = {"against": sea, "model": "climatology"}
    assert_half_a_degree_off(verify_forecasts(from_one, first_lead="same", **options))
    assert_half_a_degree_off(verify_forecasts(a_month_earlier(other), first_lead="next", **options))


def test_unnamed_anomalies_are_pointed_out(sea, other, caplog):
    anomalies = (other.thetao - other.thetao.mean("S")).drop_attrs(deep=False)
    verify_forecasts(anomalies, against=sea, model="climatology")
    assert "Check that they are not anomalies" in caplog.text


def test_another_models_weeks_start_on_its_init():
    days = pd.date_range("2000-01-01", "2003-12-31")
    rising = xr.Dataset({"temperature": ("time", np.arange(len(days)) / 100)}, {"time": days})
    rows = np.array([1200, 1204, 1207])
    means = (rows[:, None] + [3, 10]) / 100
    coords = {"init": days[rows], "lead": ("lead", [0, 1], {"units": "weeks"})}
    weeks = xr.Dataset({"sst": (("init", "lead"), means + 0.5)}, coords)
    found = verify_forecasts(weeks, against=rising, model="climatology")
    assert_half_a_degree_off(found)
    assert (found.temperature_count, found.first_start) == (6, f"{days[1199]:%Y-%m-%d}")


def test_the_baselines_see_nothing_after_a_start(sea, other):
    """Persistence from December misses all of a step in January."""
    stepped = sea.copy(deep=True)
    stepped["temperature"][:] = sea.temperature[:12].values[np.arange(108) % 12]
    stepped["temperature"][60:] += 1
    found = verify_forecasts(other.isel(S=[0]), against=stepped, model="climatology")
    np.testing.assert_allclose(found.temperature_rmse[1:], 1, rtol=1e-4)


def test_blocks_and_scratch_files_change_nothing(sea, other, tmp_path, monkeypatch):
    other.to_netcdf(tmp_path / "theirs.nc")
    run_hindcast(sea, output=tmp_path / "ours.nc", horizon=3, **QUICK)
    at_once = verify_forecasts(tmp_path, against=sea)
    monkeypatch.setattr(job, "BLOCK_VALUES", 20_000)
    monkeypatch.setattr(verify, "HindcastReader", lambda *given: HindcastReader(*given, 0))
    xr.testing.assert_allclose(verify_forecasts(tmp_path, against=sea), at_once, atol=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda ds: ds.assign_coords(lat=ds.lat + 0.1), "Interpolate the forecast to those places"),
        (lambda ds: ds.assign_coords(depth=ds.depth + 3), "found 3, 43 m"),
        (lambda ds: ds.assign_coords(L=("L", [1, 2, 3], {"units": "days"})), "1 days apart"),
        (lambda ds: ds.assign_coords(L=("L", [1, 2, 3], {"units": "years"})), "found 'year'"),
        (lambda ds: ds.assign_coords(S=np.arange(40)), "expected dates in 'S'"),
        (lambda ds: ds.rename(thetao="sst_anomaly"), "found anomalies"),
        (lambda ds: ds.expand_dims(scenario=2), "keep one entry"),
        (lambda ds: ds.assign_coords(S=ds.S.to_index().shift(10, "YS")), "they end on 2008-12"),
        (lambda ds: ds.assign_coords(S=ds.S.to_index().shift(-9, "YS")), "Give the whole record"),
        (lambda ds: ds.isel(L=0, drop=True), "expected saved forecasts"),
    ],
)
def test_what_cannot_be_paired_is_refused(sea, other, change, message):
    with pytest.raises(InputError, match=message):
        verify_forecasts(change(other), against=sea, model="climatology")


def test_namesakes_in_an_archive_s_folders_are_all_scored(stations, tmp_path):
    for count in (100, 101):
        path = tmp_path / "runs" / str(count) / "forecast.nc"
        make_forecast(stations.isel(time=slice(count)), output=path, horizon=3, **QUICK)
    archive = shutil.make_archive(tmp_path / "runs", "zip", tmp_path / "runs")
    unpacked = verify_forecasts(tmp_path / "runs", against=stations)
    zipped = verify_forecasts(archive, against=stations)
    assert zipped.temperature_count.item() == unpacked.temperature_count.item()
