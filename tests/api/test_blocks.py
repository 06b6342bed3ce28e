"""Grids of many blocks, made so by shrinking the limits."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import dask
import numpy as np
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, run_hindcast
from clinecast.forecast.engine.job import Job
from clinecast.simulate.sea import synthetic_sea


@pytest.fixture(scope="module")
def sea():
    sea = synthetic_sea(years=7, shape=(6, 8), levels=4, land_share=0.5)
    sea.temperature[:, :, 0] = sea.salinity[:, :, 0] = np.nan
    sea.temperature[:40, :, 2, 0] = sea.salinity[:40, :, 2, 0] = np.nan
    return sea


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(Job, "places_per_block", 8)
    monkeypatch.setattr("clinecast.forecast.engine.columns.BLOCK_BYTES", 10_000)
    monkeypatch.setattr("clinecast.forecast.engine.run.SAMPLE_SERIES", 80)
    monkeypatch.setattr("clinecast.forecast.engine.plan._SAMPLE_PLACES_AT_LEAST", 1)


@pytest.mark.usefixtures("small_blocks")
def test_chunks_and_threads_change_nothing(sea, tmp_path):
    expected = make_forecast(sea)
    assert expected.temperature.notnull().any()
    for chunks, threads in [
        ({"time": 12}, 1),
        ({"lat": 2, "lon": 3}, 3),
        ({"time": 50, "depth": 3}, 2),
    ]:
        with dask.config.set(num_workers=threads):
            result = make_forecast(sea.chunk(chunks), output=tmp_path / "out.nc")
            xr.testing.assert_equal(result, expected)
    assert [path.name for path in tmp_path.iterdir()] == ["out.nc"]


@pytest.mark.parametrize("places", [5, 16])
def test_blocks_add_up_to_the_whole(sea, places, monkeypatch, tmp_path):
    whole = run_hindcast(sea, horizon=3)
    monkeypatch.setattr(Job, "places_per_block", places)
    seen, run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda *given: seen.append(given[1].places) or run(*given))
    run_hindcast(sea, horizon=3, output=tmp_path / "out.nc")
    written = xr.load_dataset(tmp_path / "out.nc")
    for name in ("temperature", "salinity_upper", "salinity_skill_by_depth", "temperature_gain"):
        np.testing.assert_allclose(written[name], whole[name], atol=1e-4)
    # After one place that shows the result's shape, each wet place once, and no land.
    wet = np.flatnonzero(sea.temperature.notnull().any(["time", "depth"]))
    assert sorted(np.concatenate(seen[1:])) == wet.tolist()


def test_a_result_that_would_not_fit_is_refused(sea, monkeypatch, tmp_path):
    options = {"model": "climatology", "members": 3}
    size = make_forecast(sea, **options).nbytes
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0.98 * size))
    monkeypatch.setattr("clinecast.forecast.engine.delivery.MOST_BYTES_IN_MEMORY", size)
    assert make_forecast(sea, **options).sizes["member"] == 3
    monkeypatch.setattr(Job, "run", lambda *_: pytest.fail("the work began"))
    with pytest.raises(InputError, match="the disk has"):
        make_forecast(sea, output=tmp_path / "out.nc", **options)
    with pytest.raises(InputError, match="Give an output"):
        run_hindcast(sea, model="climatology")


@pytest.fixture
def cluster(tmp_path):
    """`dask scheduler` and two of `dask worker` on loopback: a client, and the workers by name."""
    from distributed import Client

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command += ["--scheduler-file", tmp_path / "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = {n: start("worker", "--no-nanny", "--nthreads", "1", "--name", n) for n in "ab"}
        file = str(tmp_path / "scheduler.json")
        client = stack.enter_context(Client(scheduler_file=file, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


@pytest.mark.usefixtures("small_blocks")
def test_a_cluster_gives_the_same_even_if_a_worker_is_killed(sea, cluster, tmp_path):
    from distributed import WorkerPlugin

    class DiesAtItsFirstBlock(WorkerPlugin):
        def setup(self, worker):
            self.name_of_worker = worker.name

        def transition(self, key, start, finish, **_):
            if self.name_of_worker == "a" and finish == "memory" and key[0][:9] == "forecast-":
                signal.raise_signal(signal.SIGKILL)

    client, workers = cluster
    options = {"model": "damped-persistence", "horizon": 2}
    expected = run_hindcast(sea, **options)
    client.register_plugin(DiesAtItsFirstBlock())
    address = client.scheduler.address
    result = run_hindcast(sea, output=tmp_path / "out.nc", scheduler=address, **options)
    assert workers["a"].poll() == -signal.SIGKILL
    xr.testing.assert_equal(result, expected)

    with client.as_current():
        result = make_forecast(sea, output=tmp_path / "out.zarr", **options)
    xr.testing.assert_equal(result, make_forecast(sea, **options))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_killed_command_leaves_the_earlier_result(sea, tmp_path, how):
    sea.to_netcdf(tmp_path / "sea.nc")
    (tmp_path / "out.nc").write_text("earlier")
    script = """
import pathlib, signal, time
from clinecast.cli.main import main
from clinecast.forecast.engine.job import Job
run, Job.places_per_block = Job.run, 8
def stall(*given):
    if any(pathlib.Path().glob(".clinecast-*/out.nc")):
        pathlib.Path("writing").touch()
        time.sleep(0.5)
    return run(*given)
Job.run = stall
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""
    arguments = ["forecast", "sea.nc", "-o", "out.nc", "--model", "climatology"]
    with subprocess.Popen([sys.executable, "-c", script, *arguments], cwd=tmp_path) as command:
        while not (tmp_path / "writing").exists():
            assert command.poll() is None
            time.sleep(0.01)
        command.send_signal(how)
    assert command.returncode != 0
    assert (tmp_path / "out.nc").read_text() == "earlier"
    assert how == signal.SIGKILL or not list(tmp_path.glob(".clinecast-*"))
