"""xarray changes its private names without notice, so the package uses none."""

import ast
import re
from pathlib import Path

import pytest
import xarray as xr

import clinecast

CLASSES = (xr.Variable, xr.DataArray, xr.Dataset)
PRIVATE = {name for kind in CLASSES for name in dir(kind) if re.match("_[a-z]", name)}
PRIVATE -= {"_replace"}  # Also the public method of every NamedTuple.
PUBLIC = {"": {*xr.__all__, "backends"}, "backends": set(xr.backends.__all__)}


def private_uses(code):
    found = []
    for node in ast.walk(ast.parse(code)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute):
            names = [ast.unparse(node)]
            if node.attr in PRIVATE and ast.unparse(node.value) != "self":
                found.append(names[0])
        for name in names:
            match = re.match(r"(?:xr|xarray)\.(?:(backends)\.)?(\w+)", name)
            if match and match[2] not in PUBLIC[match[1] or ""]:
                found.append(name)
    return found


@pytest.mark.parametrize(
    "code",
    [
        "from xarray.core import indexing",
        "from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK",
        "import xarray.conventions",
        "xr.core.indexing.OuterIndexer",
        "record.temperature.variable._in_memory",
    ],
)
def test_a_private_name_is_seen(code):
    assert private_uses(code)


def test_the_package_uses_no_private_name_of_xarray():
    files = Path(clinecast.__file__).parent.rglob("*.py")
    assert not [(file.name, use) for file in files for use in private_uses(file.read_text("utf-8"))]
