import gzip
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server

import netCDF4
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal

from clinecast import InputError, convert_input, open_record
from clinecast.core.netcdf_lock import netcdf_lock
from clinecast.read.grids import netcdf_zarr
from clinecast.read.sources import Source

KINDS = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]


@pytest.fixture(autouse=True)
def nothing_is_small(monkeypatch):
    monkeypatch.setattr(netcdf_zarr, "_READ_AT_ONCE_VALUES", 5)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("unlimited", [[], ["time"]])
def test_a_whole_file_is_read_and_one_cut_short_is_refused(grid, kind, packed, unlimited):
    path = grid(days=range(40))
    sea = xr.load_dataset(path, decode_cf=False).assign(odd=("time", np.ones(40, "i1")))
    sea["last"] = ("time", np.ones(40))
    sea.to_netcdf(path, format=kind, engine="netcdf4", unlimited_dims=unlimited)
    whole = path.read_bytes()
    path, pack = (path.with_suffix(".nc.gz"), gzip.compress) if packed else (path, bytes)
    path.write_bytes(pack(whole))
    assert (open_record(path).temperature == 10).all()
    end = len(whole if kind == "NETCDF4" else whole[: whole.rindex(b"\x3f\xf0") + 8])
    for length in [end - 1, *range(9, end, 97)]:
        path.write_bytes(pack(whole[:length]))
        with pytest.raises(InputError, match="cut short"):
            open_record(path)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts handles as Linux lists them")
def test_no_file_stays_open(grid):
    paths = [grid(f"{month}.nc", days=[30 * month + 14]) for month in range(20)]
    handles = len(os.listdir("/proc/self/fd"))  # noqa: PTH208
    files = [netcdf_zarr.open_netcdf(Source(path.name, path)) for path in paths]
    assert all((file.variables["temp"].values == 10).all() for file in files)
    assert len(os.listdir("/proc/self/fd")) <= handles  # noqa: PTH208


def test_a_worker_can_read_what_was_opened_from_bytes(grid):
    file = netcdf_zarr.open_netcdf(
        Source("a.zip/grid.nc", Path("a.zip"), content=grid().read_bytes())
    )
    assert (pickle.loads(pickle.dumps(file.variables["temp"])).values == 10).all()


def test_the_lock_is_the_one_that_xarray_reads_under(grid):
    with xr.open_dataset(grid()) as dataset, ThreadPoolExecutor(1) as threads:
        with netcdf_lock():
            reading = threads.submit(dataset.temp.load)
            with pytest.raises(TimeoutError):
                reading.result(0.2)
        assert (reading.result() == 10).all()


def test_threads_may_read_and_write_at_once(grid, tmp_path):
    paths = [grid(f"{degc}.nc", degc=degc) for degc in range(1, 25)]

    def convert(path):
        convert_input(path, output=path.with_suffix(".out.nc"))
        return open_record(path.with_suffix(".out.nc")).temperature.mean().item()

    with ThreadPoolExecutor(6) as threads:
        assert_array_equal(list(threads.map(convert, paths)), range(1, 25))


@pytest.mark.filterwarnings("error")
def test_odd_variables_beside_the_water_do_no_harm(grid):
    path = grid(covariance=("lon lon", np.eye(3)))
    with netCDF4.Dataset(path, "a") as file:
        file.createDimension("none", None)
        file.createVariable("empty", "f4", ["none"])
        file.createVariable("remark", str)[...] = "calm"
        file.createVariable("ragged", file.createVLType("i4", "list"), ["lon"])
        pair = file.createCompoundType(np.dtype([("a", "f4"), ("b", "i4")]), "pair")
        file.createVariable("pairs", pair, ["lon"])
        file.createVariable("sky", file.createEnumType("u1", "cloud", {"clear": 0}), ["lon"])
    assert (open_record(path).temperature == 10).all()


@pytest.fixture
def server():
    """An OPeNDAP data set on loopback, and the faults that its answers are to have."""
    from pydap.handlers.lib import BaseHandler
    from pydap.model import BaseType, DatasetType

    served, faults = DatasetType("sea"), set()
    served["temp"] = BaseType("temp", np.arange(4000.0).reshape(40, 100), ("time", "place"))

    def answer(request, respond):
        if "error" in faults:
            respond("500 Internal Server Error", [])
            return []
        body = b"".join(BaseHandler(served)(request, respond))
        return [body[:10_000] if "cut" in faults else body]

    quiet = type("Quiet", (WSGIRequestHandler,), {"log_message": lambda *_: None})
    with make_server("127.0.0.1", 0, answer, handler_class=quiet) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{site.server_port}/sea"
        yield Source(address, Path("sea"), content=b"", address=address), faults
        site.shutdown()


@pytest.mark.filterwarnings("ignore:'cgi' is deprecated")
@pytest.mark.parametrize("fault", ["error", "cut"])
def test_a_server_that_fails_midway_is_refused_and_never_read_as_zeros(server, fault):
    source, faults = server
    temperature = netcdf_zarr.open_netcdf(source).variables["temp"]
    assert_array_equal(temperature[[2, 30], 5].values, [205, 3005])
    faults.add(fault)
    with pytest.raises(InputError, match="the server failed"):
        temperature.load()


def test_a_file_with_text_that_the_caller_has_open_does_not_crash(real_data):
    script = (
        "import os, sys, xarray, clinecast\n"
        "own = xarray.open_dataset(sys.argv[1])\n"
        "own.lon.values\n"
        "clinecast.open_record(sys.argv[1])\n"
        "before = len(os.listdir('/dev/fd'))\n"
        "clinecast.open_record(sys.argv[1])\n"
        "print(own.station.item(), len(os.listdir('/dev/fd')) - before)"
    )
    words = [sys.executable, "-c", script, real_data / "daily/vancouver_shelf.nc"]
    assert subprocess.run(words, capture_output=True, text=True).stdout.split() == ["E01", "0"]
