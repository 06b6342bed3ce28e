"""Prints, as pip constraints, the lowest version of each package that pyproject.toml allows."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for text in project["dependencies"] + extras["cluster"] + extras["onnx"] + extras["torch"]:
    requirement = Requirement(text)
    if requirement.name == project["name"]:
        continue
    lowest = [bound.version for bound in requirement.specifier if bound.operator == ">="]
    if not lowest:
        raise SystemExit(f"pyproject.toml: expected a lower bound (>=), found {text!r}.")
    print(f"{requirement.name}=={lowest[0]}")
