"""A job whose library is missing says which install brings it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from clinecast import InputError, convert_input, train_forecaster
from clinecast.simulate.sea import synthetic_sea

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize(
    ("module", "package", "job", "options"),
    [
        ("torch", "torch", train_forecaster, {"model": "lstm"}),
        ("sklearn", "scikit-learn", train_forecaster, {"model": "ridge"}),
        ("distributed", "distributed", convert_input, {"scheduler": "unused"}),
    ],
)
def test_the_install_that_is_named_brings_the_library(module, package, job, options, monkeypatch):
    sea = synthetic_sea(years=8, shape=(2, 2), levels=2, land_share=0)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"needs {package}") as refusal:
        job(sea, **options)
    (extra,) = re.findall(r'pip install "\.\[(\w+)\]"', str(refusal.value))
    assert any(line.startswith(package) for line in PROJECT["optional-dependencies"][extra])
    assert not any(line.startswith(package) for line in PROJECT["dependencies"])
