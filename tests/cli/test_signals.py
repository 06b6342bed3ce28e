import signal
import subprocess
import sys

import pytest

from clinecast.simulate.sea import synthetic_sea

# Signals itself in the middle of a write, and again as it starts to clear up.
SCRIPT = """
import shutil, signal, sys
from clinecast.cli.main import main
from clinecast.write import dataset
stop = signal.Signals[sys.argv.pop()]
signal.signal(stop, getattr(signal, sys.argv.pop()))
def signalling(function):
    def call(*given, **options):
        signal.raise_signal(stop)
        return function(*given, **options)
    return call
dataset._lay_out, shutil.rmtree = signalling(dataset._lay_out), signalling(shutil.rmtree)
main()
"""


@pytest.mark.parametrize(
    ("stop", "inherited", "status"),
    [
        (signal.SIGHUP, "SIG_DFL", 129),
        (signal.SIGTERM, "SIG_DFL", 143),
        pytest.param(signal.SIGHUP, "SIG_IGN", 0, id="nohup"),
    ],
)
def test_a_signal_leaves_no_scratch(stop, inherited, status, tmp_path):
    synthetic_sea(years=1, shape=(2, 2), levels=3).to_netcdf(tmp_path / "sea.nc")
    (tmp_path / "out.nc").write_text("earlier")
    arguments = ["convert", "sea.nc", "-o", "out.nc", inherited, stop.name]
    done = subprocess.run([sys.executable, "-c", SCRIPT, *arguments], cwd=tmp_path)
    assert done.returncode == status
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.nc", "sea.nc"]
    assert ((tmp_path / "out.nc").read_bytes() == b"earlier") == (status != 0)
