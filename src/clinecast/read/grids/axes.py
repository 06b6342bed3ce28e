"""The depths and positions of a file's values."""

from functools import partial

import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.lazy import Part, on_demand, take
from clinecast.read.grids.decoding import numbers, unpacked
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.options import Options
from clinecast.read.vocabulary import units

DEEPEST_M = 12_000
_LADDER_M = ((100, 5), (200, 10), (300, 25), (500, 50), (1500, 100), (DEEPEST_M, 250))


def standard_levels(deepest_m: float) -> np.ndarray:
    """Round depths down to `deepest_m`, closer together near the surface and in shallow water."""
    ladder = ((25, 1),) if deepest_m <= 25 else ((50, 2.5),) if deepest_m <= 50 else _LADDER_M
    tops = [0, *(bottom for bottom, _ in ladder)]
    rungs = [np.arange(top, *rung) for top, rung in zip(tops, ladder, strict=False)]
    levels = np.concatenate([*rungs, tops[-1:]]).astype(float)
    return levels[levels <= max(deepest_m, 0)]


def read_vertical(stored: Stored, roles: Roles, options: Options) -> xr.Variable:
    """Depth in metres or, if the file goes by pressure, dbar; positive down."""
    name = roles.vertical
    if name is None:
        raise InputError(
            f"{stored.name}: expected a depth or pressure for {roles.main}, found only "
            f"{', '.join(map(str, stored.dims(roles.main)))}. Give profiles rather than a surface "
            "field, or name the variable with --name depth=NAME."
        )
    role, where = "pressure" if roles.by_pressure else "depth", f"{stored.name}, variable {name}"
    unit = options.units.get(role) or stored.attr(name, "units")
    if not unit and not name.lower().startswith(("dep", "pres")):
        raise InputError(f"{where}: expected a unit, found none. State it with --units {role}=m.")
    if not unit:
        stored.notes.append(f"Assumed {'dbar' if roles.by_pressure else 'metres'} for {name}.")
    vertical = numbers(stored, name) * units.conversion(role, unit, where).scale
    return vertical.copy(data=downward(vertical.values, where))


def downward(vertical: np.ndarray, where: str) -> np.ndarray:
    """Depths or heights as depths. The sea lies below its surface, whatever a file says is up."""
    known = vertical[np.isfinite(vertical)]
    upward = (known < 0).sum() > (known > 0).sum()
    if known.size and np.percentile(np.abs(known), 90) > DEEPEST_M:
        raise InputError(
            f"{where}: expected depths under {DEEPEST_M:,} m, found {np.abs(known).max():,.0f}. "
            "State the unit with --units depth=UNIT."
        )
    return 0.0 - vertical if upward else vertical


def read_position(stored: Stored, name: str, role: str) -> xr.Variable:
    """Latitude or longitude in degrees. Lazy, since a curvilinear grid's comes with every file."""
    raw = stored.variables[name]
    scale = 180 / np.pi if stored.attr(name, "units").startswith("radian") else 1.0
    read = partial(_degrees, raw, scale, 90 if role == "lat" else 720)
    dtype = raw.dtype.newbyteorder("=") if raw.dtype.kind == "f" else np.float64
    position = on_demand(raw.sizes, read, dtype=dtype)
    return position if raw.ndim > 1 else position.load()


def _degrees(raw: xr.Variable, scale: float, most: float, part: Part) -> np.ndarray:
    dtype = raw.dtype.newbyteorder("=") if raw.dtype.kind == "f" else np.float64
    degrees = unpacked(take(raw, part), raw.attrs, dtype) * scale
    return np.where(np.abs(degrees) <= most, degrees, np.nan)
