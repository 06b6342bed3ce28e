"""One file whose values lie on separate axes of time, depth and place, as part of a Record."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, on_demand, take
from clinecast.core.record import ATTRS, FORECAST_START
from clinecast.read.depths import depth_from_pressure, downward, practical_salinity
from clinecast.read.grids.axes import read_position, read_vertical
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.formulas import terrain_dim
from clinecast.read.grids.horizontal import fixed_positions, place_dims, place_labels, site_names
from clinecast.read.grids.quality import flags_of
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.terrain import LAND_MASKS, on_depth_levels
from clinecast.read.grids.times import read_times
from clinecast.read.grids.values import check_values, measured_values
from clinecast.read.reading import ReadOptions

KEPT_ATTRS = (
    *("title", "source", "institution", "history", "references", "license", "acknowledgement"),
    *("citation", "synthetic", "platform", "notes"),
)
_FLOOR_NAMES = ("sea_floor_depth", "deptho", "bottom_depth")
_BARE_TIME_DIMS = ("time", "ocean_time", "time_counter", "snapshot")
_WATCH_CIRCLE_DEG, _ROUNDING_DEG = 0.1, 1e-3
"""How far the position of one place may vary: of a mooring, and of anything else."""


@dataclass
class GridPiece:
    """The part of a Record that one file holds. Plain variables cost far less than a Dataset."""

    name: str
    values: dict[str, xr.Variable]
    coords: dict[str, xr.Variable]
    attrs: dict[str, object]
    notes: list[str]
    site_names: list[str]

    @property
    def main(self) -> xr.Variable:
        return self.values["temperature" if "temperature" in self.values else "salinity"]


def is_field(stored: Stored, roles: Roles) -> bool:
    """False for casts, whose depths or positions change from one time to the next."""
    if terrain_dim(stored, roles):
        return True
    own, time, vertical = (set(stored.dims(n)) for n in (roles.main, roles.time, roles.vertical))
    # A lone depth or time may have a dimension of its own.
    own |= {dim for dim in time | vertical if stored.sizes[dim] == 1}
    if len(time) > 1 or len(vertical) > 1 or time & vertical or not time | vertical <= own:
        return False
    if vertical and count_places(stored, roles) == 1:
        # An axis on which depths recur holds the scans of a cast.
        levels = stored.sample(str(roles.vertical))
        if np.unique(levels).size < levels.size:
            return False
    feature = stored.feature
    moored = feature.startswith("timeseries") or "platform_code" in stored.attrs
    for role, name in (("lat", roles.lat), ("lon", roles.lon)):
        dims = set(stored.dims(name))
        if name and len(dims) == 1 and (dims & (time | vertical) or not dims <= own):
            degrees = read_position(stored, name, role).values
            spread_deg = np.fmax.reduce(degrees) - np.fmin.reduce(degrees)
            if spread_deg > (_WATCH_CIRCLE_DEG if moored else _ROUNDING_DEG):
                return False
    return not (roles.station and time and time <= set(stored.dims(roles.station)))


def count_places(stored: Stored, roles: Roles) -> int:
    axes = {*stored.dims(roles.time), *stored.dims(roles.vertical)}
    return math.prod(stored.sizes[dim] for dim in stored.dims(roles.main) if dim not in axes)


def read_field(stored: Stored, roles: Roles, options: ReadOptions, probe: bool) -> GridPiece:
    """`probe` reads a few values, to catch a unit that is stated wrongly."""
    terrain = terrain_dim(stored, roles)
    if terrain and stored.dims(roles.vertical) != (terrain,):
        roles = replace(roles, vertical=None)
    zeros_may_be_land = not (terrain and set(LAND_MASKS) & set(stored.variables))
    axes = filter(None, (roles.time, roles.vertical))
    axis_flags = [flag for axis in axes for flag in flags_of(stored, axis, options)]
    values = measured_values(stored, roles, options, zeros_may_be_land, axis_flags)
    positions = fixed_positions(stored, roles)
    if terrain:
        values, depth = on_depth_levels(stored, roles, values, terrain, options)
    else:
        depth = read_vertical(stored, roles, options)
        values |= _companions(stored, roles, options, values)
        if options.levels:
            stored.notes.append("Kept the input's fixed levels, to which `levels` does not apply.")
    if roles.by_pressure and not terrain:
        lat_deg = np.nanmean(positions["lat"].values) if "lat" in positions else np.nan
        depth = depth.copy(data=depth_from_pressure(depth.values, lat_deg))
        stored.notes.append(f"Turned the pressures of {roles.vertical} into depths.")
    main = values[next(iter(roles.measured))]
    for role in roles.measured if probe else ():
        check_values(values[role], role, stored.where(roles.measured[role]))
    time = read_times(stored, roles.time, options)
    time_dims = stored.dims(roles.time) or tuple(d for d in main.dims if d in _BARE_TIME_DIMS)
    if time is not None and time.size < math.prod(main.sizes.get(d, 1) for d in time_dims):
        time = None
    renames = dict.fromkeys(time_dims, "time") | dict.fromkeys(depth.dims, "depth")
    places, spare = place_dims(stored, roles, main, positions, set(renames))
    renames |= places
    coords = {name: _renamed(v, renames) for name, v in positions.items()}
    coords |= place_labels(stored, roles, places)
    timed = time is not None or bool(time_dims)
    order = ["time"] * timed + ["depth", *places.values()]
    for name, variable in values.items():
        variable = _renamed(variable.isel(spare, missing_dims="ignore"), renames)
        wanted = order if name.startswith(tuple(roles.measured)) else variable.dims
        members = ["member"] if "member" in variable.dims else []
        values[name] = _laid_out(variable, members + [dim for dim in order if dim in wanted])
    coords["depth"] = xr.Variable("depth", np.atleast_1d(depth.values))
    if time is not None:
        coords["time"] = xr.Variable("time", np.atleast_1d(time.values))
    for name, coordinate in coords.items():
        coordinate.attrs = ATTRS.get(name, coordinate.attrs)
    names = site_names(stored, roles)
    piece = GridPiece(stored.name, values, coords, kept_attrs(stored), stored.notes, names)
    piece.attrs.setdefault("platform", next(iter(names), None))
    if stored.attrs.get("clinecast_command") == "forecast" and "init" in stored.variables:
        start = read_times(stored, "init", options)
        piece.attrs[FORECAST_START] = None if start is None else str(start.values.ravel()[0])
    return _practical(_sorted_by_depth(piece))


def kept_attrs(stored: Stored) -> dict[str, object]:
    return {key: str(stored.attrs[key]) for key in KEPT_ATTRS if key in stored.attrs}


def _companions(
    stored: Stored, roles: Roles, options: ReadOptions, values: dict[str, xr.Variable]
) -> dict[str, xr.Variable]:
    """The sea floor, the true times of binned casts, and a forecast's error bars."""
    found = {}
    horizontal = set(stored.dims(roles.main)) - {
        *stored.dims(roles.time),
        *stored.dims(roles.vertical),
    }
    for name, raw in stored.variables.items():
        is_floor = name in _FLOOR_NAMES or "sea_floor_depth" in stored.attr(name, "standard_name")
        scale = stored.metres_per_unit(name) if stored.attr(name, "units") else 1.0
        role, _, ending = name.partition("_")
        if is_floor and set(raw.dims) == horizontal and scale:
            read = partial(_floor_m, raw, scale)
            found["sea_floor_depth"] = on_demand(raw.sizes, read, ATTRS["sea_floor_depth"])
        elif name == "observed_time" and (times := read_times(stored, name, options)) is not None:
            found[name] = xr.Variable(times.dims, times.values, ATTRS[name])
        elif roles.measured.get(role) == role and ending in ("lower", "upper", "members"):
            attrs = {"long_name": stored.attr(name, "long_name"), "units": ATTRS[role]["units"]}
            found[name] = on_demand(raw.sizes, partial(_floats, raw), attrs, values[role].encoding)
    return found


def _floats(raw: xr.Variable, part: Part) -> np.ndarray:
    return unpacked(take(raw, part), raw.attrs)


def _floor_m(raw: xr.Variable, scale: float, part: Part) -> np.ndarray:
    return downward(_floats(raw, part) * scale, "the sea floor")


def _renamed(variable: xr.Variable, renames: dict[Hashable, str]) -> xr.Variable:
    variable = variable.copy(deep=False)
    variable.dims = tuple(renames.get(dim, dim) for dim in variable.dims)
    if layout := variable.encoding.get("preferred_chunks"):
        variable.encoding["preferred_chunks"] = {renames.get(d, d): n for d, n in layout.items()}
    return variable


def _laid_out(variable: xr.Variable, dims: list[str]) -> xr.Variable:
    if list(variable.dims) == dims:
        return variable
    sizes: dict[Hashable, int] = {dim: variable.sizes.get(dim, 1) for dim in dims}
    read = partial(take, variable)
    return on_demand(sizes, read, variable.attrs, variable.encoding, variable.dtype)


def _sorted_by_depth(piece: GridPiece) -> GridPiece:
    depth_m = piece.coords["depth"].values
    order = np.argsort(depth_m)[: np.isfinite(depth_m).sum()]
    if not order.size or (np.diff(depth_m[order]) == 0).any():
        raise InputError(
            f"{piece.name}: expected distinct depths, found "
            f"{np.array2string(depth_m, threshold=9)}. Name the right axis with "
            f"`names={{'depth': 'NAME'}}`."
        )
    if not np.array_equal(order, np.arange(len(depth_m))):
        for group in (piece.values, piece.coords):
            group |= {n: v.isel(depth=order) for n, v in group.items() if "depth" in v.dims}
    return piece


def _practical(piece: GridPiece) -> GridPiece:
    salinity = piece.values.get("salinity")
    if salinity is None or salinity.attrs["standard_name"] == ATTRS["salinity"]["standard_name"]:
        return piece
    placed = "absolute" in salinity.attrs["standard_name"]
    nowhere = xr.Variable((), np.nan)
    where = [piece.coords.get(name, nowhere) if placed else nowhere for name in ("lon", "lat")]
    read = partial(_practical_values, [salinity, piece.coords["depth"], *where])
    piece.values["salinity"] = on_demand(salinity.sizes, read, ATTRS["salinity"], salinity.encoding)
    piece.notes.append("Converted Absolute Salinity to practical salinity.")
    return piece


def _practical_values(variables: list[xr.Variable], part: Part) -> np.ndarray:
    return practical_salinity(*(take(v, part) for v in variables)).astype(np.float32)
