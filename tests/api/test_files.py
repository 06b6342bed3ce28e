import subprocess
import sys

import pytest
import xarray as xr
from distributed import Client

from clinecast import convert_input, open_record
from clinecast.read.grids import netcdf_zarr
from clinecast.simulate.sea import synthetic_sea


@pytest.fixture(scope="module")
def sea():
    return open_record(synthetic_sea(years=3, shape=(5, 6), levels=4))


@pytest.fixture(scope="module")
def folder(sea, tmp_path_factory):
    folder = tmp_path_factory.mktemp("years")
    for year, part in sea.groupby("time.year"):
        part.to_netcdf(folder / f"{year}.nc")
    return folder


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr("clinecast.read.opening.IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(netcdf_zarr, "_READ_AT_ONCE_VALUES", 50)
    monkeypatch.setattr(netcdf_zarr, "_SLAB_VALUES", 20)


def test_large_input_is_lazy_and_cut_and_averaged_alike(sea, folder, all_is_large):
    options = {"step": 3, "depth": (5, 100), "period": ("2000-07", "2002")}
    lazy = open_record(folder, **options)
    assert lazy.temperature.chunks
    means = sea.temperature.sel(depth=slice(5, 100))[6:].coarsen(time=3).mean()
    xr.testing.assert_allclose(lazy.temperature.variable, means.variable)
    scattered = {"time": [30, 1, 13], "lat": [4, 0], "lon": [0, 2, 5]}
    xr.testing.assert_equal(open_record(folder, chunked=False).isel(scattered), sea.isel(scattered))


def test_lazy_input_is_still_found_from_another_folder(sea, folder, all_is_large, monkeypatch):
    monkeypatch.chdir(folder)
    record = open_record("*.nc")
    monkeypatch.chdir("..")
    xr.testing.assert_equal(record, sea)


def test_a_cluster_writes_netcdf_and_zarr(sea, folder, all_is_large, tmp_path):
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with Client(**options, dashboard_address=None):
        convert_input(folder, output=tmp_path / "out.nc")
        convert_input(folder, output=tmp_path / "out.zarr")
        convert_input(sea.chunk(time=12).persist(), output=tmp_path / "held.nc")
    for name in ("out.nc", "out.zarr", "held.nc"):
        xr.testing.assert_equal(open_record(tmp_path / name), sea)


def test_converting_small_input_imports_nothing_heavy(folder, tmp_path):
    code = (
        "import sys, clinecast; clinecast.convert_input(sys.argv[1], output=sys.argv[2]);"
        "print({'torch', 'zarr', 'matplotlib'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, folder, tmp_path / "out.nc"]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_inspect_tells_what_was_understood_assumed_and_dropped(cli, tmp_path):
    path = tmp_path / "casts.csv"
    path.write_text("Date,Depth,T2\n2020-01-05,0,50\n2020-01-05,,50\n2020-01-05,10,41\n")
    done = cli("inspect", path, "--name", "temperature=T2", "--units", "temperature=F")
    for words in ("2 levels, 0 to 10 m", "5 to 10 degC", "Assumed m", "Dropped 1 of 3 samples"):
        assert words in done.stdout
    refused = cli("convert", path, "-o", tmp_path / "out.nc", "--region", -10, 10, -5, 5)
    assert refused.returncode == 2
    assert refused.stderr.count("\n") == 1 and "--name temperature" in refused.stderr


def test_notes_are_shown_once_and_stay_in_the_result(sea, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    convert_input(sea, output="~/quarters.nc", step=3)
    assert "Averaged" in caplog.text
    caplog.clear()
    assert "Averaged" in open_record(tmp_path / "quarters.nc").notes
    assert not caplog.text
