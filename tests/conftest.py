import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Several processes of tests share the cores, which spinning PyTorch threads would hog.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real ocean data. CI must have it; elsewhere its tests skip."""
    folder = os.environ.get("CLINECAST_DATA")
    if folder:
        return Path(folder)
    stop = pytest.fail if os.environ.get("CLINECAST_REQUIRE_DATA") else pytest.skip
    return stop("needs real data: set CLINECAST_DATA to the folder that holds it")


@pytest.fixture(scope="session")
def need_programs():
    """Asks for programs by name. CI must have them; elsewhere their tests skip."""

    def need(*names):
        if missing := [name for name in names if not shutil.which(name)]:
            stop = pytest.fail if os.environ.get("CLINECAST_REQUIRE_DATA") else pytest.skip
            stop(f"needs {', '.join(missing)}")

    return need


@pytest.fixture(scope="session")
def cli():
    """Run the command line in a new process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "clinecast", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
