"""What each variable of a file holds, by the shared vocabulary, and a first look at its values."""

import re
from collections.abc import Hashable, Iterable
from functools import partial

import numpy as np
import xarray as xr

from clinecast.core.lazy import take
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.titles import variable_meaning
from clinecast.read.vocabulary.units import is_unit

SAMPLE_VALUES = 250_000
_NO_STANDARD_NAME = re.compile(r"(?i)unknown|none|n/?a|undefined|not.?\w+|-*")


def meaning_of(stored: Stored, name: str, *, by_values: bool = False) -> Meaning | None:
    """`by_values` lets the first values decide where neither a standard name nor a unit does."""
    standard, unit = stored.attr(name, "standard_name"), stored.attr(name, "units")
    standard = "" if _NO_STANDARD_NAME.fullmatch(standard) else standard
    # A grid is not read for this, as its values are checked once it has been chosen.
    is_grid = stored.variables[name].ndim > 2
    in_doubt = not (standard or is_grid) and (not unit or is_unit(unit, "pressure"))
    asks_values = by_values and in_doubt and stored.variables[name].dtype.kind in "iuf"
    values = partial(sample, stored, name) if asks_values else None
    return variable_meaning(name, unit, standard, stored.attr(name, "long_name"), values)


def description(stored: Stored, name: str) -> str:
    """A variable's name, standard name and long name, as lower-case words."""
    titles = (name, stored.attr(name, "standard_name"), stored.attr(name, "long_name"))
    return " ".join(titles).lower().replace("_", " ")


def first_values(variable: xr.Variable, stored_dims: Iterable[Hashable], most: int) -> np.ndarray:
    """Up to `most` values from the start of the file, whose slowest dimension is given first."""
    part, room = {}, most
    for dim in reversed([dim for dim in stored_dims if dim in variable.dims]):
        part[dim] = np.arange(min(variable.sizes[dim], max(room, 1)))
        room //= max(len(part[dim]), 1)
    return take(variable, part, variable.dims)


def sample(stored: Stored, name: str) -> np.ndarray:
    """The numbers among a variable's first values."""
    raw = stored.variables[name]
    values = unpacked(np.atleast_1d(first_values(raw, raw.dims, SAMPLE_VALUES)), raw.attrs)
    return values[np.isfinite(values)]
