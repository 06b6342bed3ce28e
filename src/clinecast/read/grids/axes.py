"""The depths and positions of a file's values."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, on_demand, take
from clinecast.read.depths import ATMOSPHERE_DBAR, downward
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.heights import below_surface, is_raised
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions
from clinecast.read.vocabulary import units

_NEAR_SURFACE_M = 5.0
_WILD_SHARE = 0.01
_TOP_STEP_M = 25.0
_LEVEL_DIM = re.compile(r"(?i)dep|lev|lay|pres|sig|^n?[zk](_|$)")
_NO_LENGTH = re.compile(r"sigma|layer|index|density|hybrid|s coordinate")
_WATER = re.compile(r"sea|water|ocean|sst|potential")


def read_vertical(stored: Stored, roles: Roles, options: ReadOptions) -> xr.Variable:
    """Depth in metres or, if the file goes by pressure, dbar; positive down."""
    name = roles.vertical
    if name is None:
        return xr.Variable((), _one_depth(stored, roles))
    role, where = "pressure" if roles.by_pressure else "depth", stored.where(name)
    vertical, unit = stored.numbers(name), stored.attr(name, "units")
    found = stored.meaning(name)
    if role == "depth" and units.is_unit(unit, "pressure"):
        stored.notes.append("Took the depth in metres, though EPIC labels it in dbar.")
        unit = "m"
    unit = options.units.get(role) or unit or found.unit
    if not units.is_unit(unit, role) and (unit or not name.lower().startswith(("dep", "pres"))):
        _refuse_unless_a_length(stored, name, vertical.values, unit)
    if not unit and not re.search("dep|pres", stored.description(name)):
        # Ocean models space their levels ever wider, and the air's close up near the ground.
        steps = np.diff(np.sort(np.abs(vertical.values.ravel())))
        like_depths = steps.size and steps[-1] >= steps.max() / 2 and steps[0] <= _TOP_STEP_M
        raise InputError(
            f"{where}: expected a unit, found none. If its values are depths, state their unit.",
            remedy={"units": {role: units.USUAL[role]}} if like_depths else None,
        )
    if not unit:
        stored.notes.append(f"Assumed {'dbar' if roles.by_pressure else 'metres'} for {name}.")
    vertical = vertical * units.conversion(role, unit, where).scale
    if role == "depth" and role not in options.names and is_raised(stored, name):
        vertical = below_surface(stored, name, vertical)
    vertical = vertical.copy(data=downward(vertical.values, where))
    if roles.by_pressure and found.kind == "absolute":
        stored.notes.append(f"Took one atmosphere from {name}, which is an absolute pressure.")
        vertical = vertical - ATMOSPHERE_DBAR
    return vertical


def _refuse_unless_a_length(stored: Stored, name: str, values: np.ndarray, unit: str) -> None:
    """No unit makes depths of shares of the column, of densities or of the numbers of layers."""
    steps = np.abs(np.diff(values.ravel()))
    counts = steps.size and (steps == 1).all() and values.min() in (0, 1)
    about = f"{stored.description(name)} {unit.lower()}"
    if counts or (np.abs(values) <= 1).all() or _NO_LENGTH.search(about):
        raise InputError(
            f"{stored.where(name)}: expected depths, found a model's own levels "
            f"(unit {unit or 'none'!r}, values {np.nanmin(values):g} to {np.nanmax(values):g}) "
            "and no formula_terms that give their depths. Put the file on depths first."
        )


def _may_be_air(stored: Stored, name: str) -> bool:
    """In kelvin, as weather models write it, or often colder than any sea."""
    unit = stored.attr(name, "units")
    if not units.is_unit(unit, "temperature"):
        return False
    degc = units.measured(stored.sample(name), units.conversion("temperature", unit, name))
    frozen = np.count_nonzero(degc < units.PLAUSIBLE["temperature"][0])
    return units.spelling(unit).startswith("k") or bool(frozen > _WILD_SHARE * degc.size)


def _one_depth(stored: Stored, roles: Roles) -> float:
    """For a surface field or a logger. Anything that may hold several depths is refused."""
    name, about = roles.main, stored.description(roles.main)
    axes = (roles.time, roles.lat, roles.lon, roles.station)
    explained = {dim for axis in axes for dim in stored.dims(axis)}
    strange = [d for d in stored.dims(name) if d not in explained and stored.sizes[d] > 1]
    if roles.depth_m is not None and not roles.lat:
        strange = [dim for dim in strange if _LEVEL_DIM.search(str(dim))]
    strange = [dim for dim in strange if "time" not in str(dim).lower()]
    expected = f"{stored.name}: expected a depth or pressure for {name}, found none"
    if strange:
        raise InputError(
            f"{expected} along {', '.join(map(str, strange))}. If a variable holds it, name that "
            "with `names={'depth': 'NAME'}`; a model's own layers must be put on depths first."
        )
    if re.search("bottom|floor", about):
        raise InputError(f"{expected}, and it lies on the sea floor. Give the field on depths.")
    if roles.depth_m is not None:
        if roles.depth_m:
            stored.notes.append(f"Put {name} at {roles.depth_m:g} m, as its file states.")
        return roles.depth_m
    if not _WATER.search(about) and _may_be_air(stored, name):
        raise InputError(f"{expected}, nor any sign that it is of the sea. Give water temperature.")
    if "profile" in stored.feature or any(_LEVEL_DIM.search(str(dim)) for dim in stored.dims(name)):
        raise InputError(f"{expected}, though it lies on levels. Extract it with its depths.")
    ends = [stored.attrs.get(f"geospatial_vertical_{end}") for end in ("min", "max")]
    top_m, bottom_m = np.sort(np.abs(pd.to_numeric(ends, errors="coerce")))
    if top_m > _NEAR_SURFACE_M:
        raise InputError(
            f"{expected}, though the file spans {top_m:g} to {bottom_m:g} m. Extract it with its "
            "depths."
        )
    stored.notes.append(f"Put {name} at 0 m: its file gives no depth.")
    return 0.0


def read_position(stored: Stored, name: str, role: str) -> xr.Variable:
    """Latitude or longitude in degrees. Lazy, since a curvilinear grid's comes with every file."""
    raw = stored.variables[name]
    scale = 180 / np.pi if stored.attr(name, "units").startswith("radian") else 1.0
    # EPIC counts west from Greenwich. Others who write this unit mean it only of positive values.
    if units.spelling(stored.attr(name, "units")) in ("west", "w", "south", "s"):
        is_reversed = stored.attr(name, "epic_code") or (stored.sample(name) >= 0).all()
        scale = -scale if is_reversed else scale
    dtype = raw.dtype.newbyteorder("=") if raw.dtype.kind == "f" else np.float64
    read = partial(_degrees, raw, dtype, scale, 90 if role == "lat" else 720)
    if raw.ndim > 1:
        return on_demand(raw.sizes, read, dtype=dtype)
    return xr.Variable(raw.dims, read({dim: np.arange(n) for dim, n in raw.sizes.items()}))


def _degrees(raw: xr.Variable, dtype: Any, scale: float, most: float, part: Part) -> np.ndarray:
    degrees = unpacked(take(raw, part), raw.attrs, dtype) * scale
    return np.where(np.abs(degrees) <= most, degrees, np.nan)
