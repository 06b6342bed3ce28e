"""One netCDF file, Zarr store or Dataset as it is stored, and what readers ask of it."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.lazy import take
from clinecast.read.grids.decoding import unpacked
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.titles import variable_meaning
from clinecast.read.vocabulary.units import conversion, is_unit

SAMPLE_VALUES = 250_000
_NO_STANDARD_NAME = re.compile(r"(?i)unknown|none|n/?a|undefined|not.?\w+|-*")


@dataclass
class Stored:
    """The variables and attributes of one file, neither decoded nor given their roles."""

    name: str
    variables: dict[str, xr.Variable]
    attrs: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    groups: dict[str, "Stored"] = field(default_factory=dict)
    """Every group below the root, by its path, each with only what is its own."""

    @classmethod
    def of(cls, dataset: xr.Dataset, name: str) -> "Stored":
        variables = {str(key): v.to_base_variable() for key, v in dataset.variables.items()}
        return cls(name, variables, {str(key): value for key, value in dataset.attrs.items()})

    @cached_property
    def sizes(self) -> dict[Hashable, int]:
        return {dim: size for v in self.variables.values() for dim, size in v.sizes.items()}

    @cached_property
    def is_ragged(self) -> bool:
        links = {"sample_dimension", "instance_dimension"}
        return any(links & set(variable.attrs) for variable in self.variables.values())

    @property
    def feature(self) -> str:
        """CF's featureType, in lower case."""
        return str(self.attrs.get("featureType", "")).lower()

    @property
    def is_ours(self) -> bool:
        """Whether clinecast wrote it."""
        return "clinecast_version" in self.attrs

    @property
    def data_names(self) -> list[str]:
        """The variables that are neither scalars nor axes."""
        return [name for name, v in self.variables.items() if v.dims and name not in v.dims]

    def attr(self, name: str, key: str) -> str:
        """A variable's attribute as text, whether or not xarray has decoded it away."""
        variable = self.variables[name]
        return str(variable.attrs.get(key, variable.encoding.get(key, ""))).strip()

    def dims(self, name: str | None) -> tuple[Hashable, ...]:
        return self.variables[name].dims if name else ()

    def strings(self, name: str) -> xr.Variable:
        """A variable of labels as text, with any dimension of characters joined."""
        variable = self.variables[name]
        values, dims = variable.values, variable.dims
        if values.dtype == "S1" and dims:
            values, dims = np.ascontiguousarray(values).view(f"S{values.shape[-1]}"), dims[:-1]
            values = values[..., 0]
        texts = [
            v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values.flat
        ]
        return xr.Variable(dims, np.char.strip(np.array(texts, str)).reshape(values.shape))

    def numbers(self, name: str) -> xr.Variable:
        """A small variable, read now, as float64."""
        variable = self.variables[name]
        return xr.Variable(variable.dims, unpacked(variable.values, variable.attrs, np.float64))

    def sample(self, name: str) -> np.ndarray:
        """The numbers among a variable's first values."""
        raw = self.variables[name]
        values = unpacked(np.atleast_1d(first_values(raw, raw.dims, SAMPLE_VALUES)), raw.attrs)
        return values[np.isfinite(values)]

    def counts(self, name: str) -> np.ndarray:
        """A ragged array's counts or indices, with 0 for a gap."""
        return np.nan_to_num(self.numbers(name).values).astype(np.intp).clip(0)

    def is_numeric(self, name: str) -> bool:
        return self.variables[name].dtype.kind in "iuf"

    def metres_per_unit(self, name: str) -> float | None:
        """None unless the variable states a unit of length."""
        unit = self.attr(name, "units")
        return conversion("depth", unit, self.name).scale if is_unit(unit, "depth") else None

    def ancillary(self, name: str) -> list[str]:
        """The variables that CF's `ancillary_variables` lists for `name`."""
        listed = re.split(r"[ ,]+", self.attr(name, "ancillary_variables"))
        return [other for other in listed if other in self.variables and other != name]

    def description(self, name: str) -> str:
        """A variable's name, standard name and long name, as lower-case words."""
        titles = (name, self.attr(name, "standard_name"), self.attr(name, "long_name"))
        return " ".join(titles).lower().replace("_", " ")

    def meaning(self, name: str, *, by_values: bool = False) -> Meaning:
        """Its role is empty if the variable holds nothing that clinecast reads.

        `by_values` lets the first values decide where neither a standard name nor a unit does.
        """
        standard, unit = self.attr(name, "standard_name"), self.attr(name, "units")
        standard = "" if _NO_STANDARD_NAME.fullmatch(standard) else standard
        # A grid is not read for this, as its values are checked once it has been chosen.
        is_grid = self.variables[name].ndim > 2
        in_doubt = not (standard or is_grid) and (not unit or is_unit(unit, "pressure"))
        asks_values = by_values and in_doubt and self.is_numeric(name)
        values = partial(self.sample, name) if asks_values else None
        found = variable_meaning(name, unit, standard, self.attr(name, "long_name"), values)
        return found or Meaning("")

    def where(self, name: str) -> str:
        """What to call a variable in a message."""
        return f"{self.name}, variable {name}"


def first_values(variable: xr.Variable, stored_dims: Iterable[Hashable], most: int) -> np.ndarray:
    """Up to `most` values from the start of the file, whose slowest dimension is given first."""
    part, room = {}, most
    for dim in reversed([dim for dim in stored_dims if dim in variable.dims]):
        part[dim] = np.arange(min(variable.sizes[dim], max(room, 1)))
        room //= max(len(part[dim]), 1)
    return take(variable, part, variable.dims)
