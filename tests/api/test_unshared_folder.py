"""A cluster on loopback whose worker has a disk of its own where the output goes."""

import shutil
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

from clinecast import InputError, compute_layers, convert_input
from clinecast.simulate.sea import synthetic_sea
from clinecast.write.dataset import write_dataset

SEA = synthetic_sea(years=2, shape=(2, 3), levels=4).chunk(time=12)
OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
pytestmark = pytest.mark.xdist_group("unshared")


@pytest.fixture(scope="module")
def unshared(tmp_path_factory):
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"]).returncode:
        pytest.skip("needs Linux's mount namespaces")
    folder = tmp_path_factory.mktemp("unshared")
    script = 'mount -t tmpfs none "$0" && exec "$1" -m distributed.cli.dask_worker "$2" "${@:3}"'
    options = ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        command = [*OWN_MOUNTS, "bash", "-c", script, folder, sys.executable, address, *options]
        with subprocess.Popen(command) as worker:
            try:
                cluster.wait_for_workers(1, timeout=120)
                yield folder, address
            finally:
                worker.kill()


@pytest.mark.parametrize("name", ["out.nc", "out.zarr"])
@pytest.mark.parametrize("job", [convert_input, compute_layers])
def test_a_folder_that_workers_cannot_see_is_refused(job, name, unshared, monkeypatch):
    monkeypatch.setattr("clinecast.read.opening.IN_MEMORY_BYTES", 0)
    folder, address = unshared
    with pytest.raises(InputError, match="cannot see it"):
        job(SEA, output=folder / name, scheduler=address)
    assert not list(folder.iterdir())


@pytest.mark.parametrize("name", ["out.nc", "out.zarr"])
def test_a_worker_that_joined_too_late_to_be_asked_refuses_by_itself(name, unshared):
    folder, address = unshared
    with Client(address), pytest.raises(InputError, match=f"{folder}: .* cannot see it"):
        write_dataset(SEA, folder / name)
    assert not list(folder.iterdir())
