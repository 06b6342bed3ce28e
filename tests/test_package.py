"""What importing the package does, and what a type checker sees of it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import clinecast

FUNCTIONS = [name for name in clinecast.__all__ if name.islower() and name != "__version__"]


def printed_by(code):
    # A variable that is set already would hide an attempt to give it a default.
    needed = ("PATH", "PYTHONPATH", "HOME", "SYSTEMROOT")
    env = {name: value for name, value in os.environ.items() if name in needed}
    return subprocess.check_output([sys.executable, "-c", code], env=env, text=True).strip()


def test_the_command_line_starts_without_numpy():
    assert printed_by("import sys, clinecast.cli.main; print('numpy' in sys.modules)") == "False"


def test_importing_changes_no_environment_variable_and_loads_no_torch():
    # netCDF4 sets HDF5_PLUGIN_PATH for itself, whoever imports it.
    code = (
        "import os, sys, netCDF4; before = set(os.environ.items());"
        "import clinecast.cli.main; from clinecast import *;"
        "print(before ^ set(os.environ.items()), 'torch' in sys.modules)"
    )
    assert printed_by(code) == "set() False"


def test_a_type_checker_sees_every_public_signature(tmp_path):
    reveals = [f"reveal_type(clinecast.{name})" for name in FUNCTIONS]
    (tmp_path / "use.py").write_text("\n".join(["import clinecast", *reveals]))
    # Following NumPy, xarray and the rest would take a minute, and show nothing more.
    (tmp_path / "mypy.ini").write_text(
        f"[mypy]\nmypy_path = {Path(clinecast.__file__).parents[1]}\nfollow_imports = skip\n"
        "[mypy-clinecast,clinecast.api.*]\nfollow_imports = silent\n"
    )
    command = [sys.executable, "-m", "mypy", "--no-site-packages", "use.py"]
    seen = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert len(re.findall(r'Revealed type is "def \(\w', seen)) == len(FUNCTIONS) > 10, seen
