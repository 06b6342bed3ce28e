import json

import dask.array
import numpy as np
import pytest
import xarray as xr
from compliance_checker.runner import CheckSuite, ComplianceChecker

from clinecast import __version__, convert_input, make_forecast, open_record, run_hindcast
from clinecast.simulate.sea import synthetic_sea
from clinecast.write.dataset import write_dataset


@pytest.fixture(scope="module")
def seas():
    grid = synthetic_sea(years=4, shape=(3, 4), levels=4)
    bare = grid.rename(lat="y", lon="x").drop_vars(["y", "x"])
    lat, lon = (xr.Variable(("y", "x"), v) for v in np.meshgrid(grid.lat, grid.lon, indexing="ij"))
    curvilinear = bare.assign_coords(lat=lat, lon=lon)
    stations = curvilinear.isel(y=0).rename(x="station")
    return {
        "grid": grid,
        "curvilinear": curvilinear,
        "indexed": curvilinear.assign_coords(y=range(3), x=range(4)),
        "stations": stations.assign_coords(station=["Å", "b", "c", "long name"]),
    }


def assert_follows_cf(path):
    CheckSuite.load_all_available_checkers()
    report = path.with_suffix(".txt")
    passed, crashed = ComplianceChecker.run_checker(
        str(path), ["cf:1.11"], 0, "normal", output_filename=str(report)
    )
    assert passed and not crashed, report.read_text()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shape", ["grid", "curvilinear", "indexed", "stations"])
def test_results_follow_cf(seas, shape, tmp_path):
    options = {"model": "climatology", "horizon": 2}
    results = [make_forecast(seas[shape], members=2, **options)]
    if shape == "stations":
        results.append(run_hindcast(seas[shape], train_until="2002-12", **options))
    for result in results:
        # The checker's time grows with the square of the variables, so one of each kind will do.
        kinds = {array.dims: name for name, array in reversed([*result.data_vars.items()])}
        write_dataset(result if shape == "grid" else result[[*kinds.values()]], tmp_path / "out.nc")
        assert_follows_cf(tmp_path / "out.nc")


@pytest.mark.parametrize("name", ["out.nc", "out.zarr"])
@pytest.mark.parametrize("shape", ["grid", "stations"])
@pytest.mark.parametrize("chunks", [None, {"time": (5, 40, 3)}])
def test_a_record_survives_a_round_trip(seas, shape, name, chunks, tmp_path):
    record = open_record(seas[shape])
    write_dataset(record.chunk(chunks) if chunks else record, tmp_path / name)
    xr.testing.assert_equal(open_record(tmp_path / name), record)
    with xr.open_dataset(tmp_path / name) as plain:
        xr.testing.assert_equal(plain.transpose(*record.temperature.dims), record)


def test_a_result_says_how_it_was_made(seas, tmp_path):
    write_dataset(seas["grid"], tmp_path / "sea.nc")
    convert_input(tmp_path / "sea.nc", output=tmp_path / "out.nc", depth=(0, 30))
    attrs = xr.load_dataset(tmp_path / "out.nc").attrs
    assert (attrs["clinecast_version"], attrs["input_files"]) == (__version__, "sea.nc")
    assert json.loads(attrs["clinecast_options"]) == {"depth": [0, 30]}
    assert "synthetic" in attrs["title"].lower()


@pytest.mark.parametrize("name", ["out.nc", "out.zarr"])
def test_lazy_variables_share_one_computation_and_a_failure_leaves_nothing(name, tmp_path):
    calls = []

    def work():
        calls.append(1)
        assert len(calls) == 1
        return np.arange(3.0)

    values = dask.array.from_delayed(dask.delayed(work)(), (3,), float)
    result = xr.Dataset({"each": ("x", values), "total": values.sum()})
    write_dataset(result, tmp_path / name)
    with pytest.raises(AssertionError):
        write_dataset(result, tmp_path / name)
    assert xr.load_dataset(tmp_path / name).total == 3
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{"step": "week"}, {"horizon": 24}], ids=str)
@pytest.mark.parametrize("command", [make_forecast, run_hindcast])
def test_weeks_and_a_second_year_follow_cf(command, options, tmp_path):
    days = np.arange("2001-01-01", "2008-01-01", dtype="M8[D]").astype("M8[s]")
    sea = synthetic_sea(years=9, shape=(2, 2))[["temperature"]].isel(depth=[0]).interp(time=days)
    result = command(sea, model="climatology", **options)
    kinds = {array.dims: name for name, array in reversed([*result.data_vars.items()])}
    write_dataset(result[[*kinds.values()]], tmp_path / "out.nc")
    assert_follows_cf(tmp_path / "out.nc")
