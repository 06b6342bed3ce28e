"""Predictors in netCDF, Zarr or a Dataset: grids, which are averaged into boxes, or indices."""

import math
import re
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.constants import zero_Celsius

from clinecast.core.errors import InputError
from clinecast.core.lazy import take
from clinecast.core.predictor import INDICES, SEA_LEVEL, SEA_SURFACE_TEMPERATURE
from clinecast.core.progress import watched
from clinecast.read.grids.axes import read_position
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.roles import Roles, find_roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.predictors.monthly import without_fills
from clinecast.read.reading import ReadOptions

BOX_LAT_DEG, BOX_LON_DEG = 4, 6
"""Climate's patterns are far larger, and eddies far smaller."""
MOST_LAT_DEG = 62
"""Beyond lies ice. It also puts the equator in the middle of a box."""
_BOXES_AROUND = 360 // BOX_LON_DEG
BOX_CENTRES_DEG = np.mgrid[
    BOX_LAT_DEG / 2 - MOST_LAT_DEG : MOST_LAT_DEG : BOX_LAT_DEG, BOX_LON_DEG / 2 : 360 : BOX_LON_DEG
].reshape(2, -1)
"""The latitude of each box, and then its longitude."""
_MOST_CELLS = 70_000
"""A grid finer than a degree is thinned to about this many cells before it is read."""
_VALUES_AT_ONCE = 4_000_000
_LEAST_KELVIN = 200
_KINDS = {
    SEA_SURFACE_TEMPERATURE: re.compile(r"\b(ssta?|tos|thetao|temp|sosstsst)\b|temperature"),
    SEA_LEVEL: re.compile(r"\b(ssh[ag]?|sla|adt|zos|sossheig)\b|sea level|surface (height|elev)"),
}
_OTHER_THING = re.compile(
    r"\b(err|error|uncertainty|deviation|std|mask|flags?|count|air|ice|bottom|velocity|bnds)\b"
)


class DatedRows(NamedTuple):
    kind: str
    times: np.ndarray
    values: np.ndarray
    """On (time, box or index)."""


def read_fields(stored: Stored) -> list[DatedRows]:
    """A file's sea surface temperature and its sea level; or else its indices."""
    dated = {name: found for name in stored.data_names if (found := _dated(stored, name))}
    grids = [name for name, (roles, _times) in dated.items() if _is_grid(stored, roles)]
    if chosen := _chosen(stored, grids):
        return [
            DatedRows(kind, dated[name][1], _in_one_unit(kind, _in_boxes(stored, dated[name][0])))
            for kind, name in chosen.items()
        ]
    if indices := [name for name in dated if _is_index(stored, *dated[name])] * (not grids):
        times = dated[indices[0]][1]
        alike = [name for name in indices if np.array_equal(dated[name][1], times)]
        columns = [_index_columns(stored, dated[name][0], len(times)) for name in alike]
        return [DatedRows(INDICES, times, np.concatenate(columns, 1))]
    held = ", ".join(stored.data_names)[:300] or "nothing"
    raise InputError(
        f"{stored.name}: expected predictors: sea surface temperature or sea level on dates, "
        f"latitude and longitude, or indices on dates. Found {held}."
    )


def _in_one_unit(kind: str, means: np.ndarray) -> np.ndarray:
    """The files of one folder may come in both kelvin and degrees."""
    is_kelvin = (kind == SEA_SURFACE_TEMPERATURE) & (means > _LEAST_KELVIN)
    return np.where(is_kelvin, means - zero_Celsius, means)


def _dated(stored: Stored, name: str) -> tuple[Roles, np.ndarray] | None:
    """The axes of a variable of numbers, and its times, if it has any."""
    if not stored.is_numeric(name) or re.search(
        r"(?i)bnds|bounds|^(time|lat|lon|year|month)", name
    ):
        return None
    # Any variable's axes are found as those of temperature are.
    roles = find_roles(stored, {"temperature": name})
    times = read_times(stored, roles.time, ReadOptions()) if roles else None
    if roles is None or times is None or times.ndim > 1:
        return None
    return roles, np.atleast_1d(times.values)


def _is_grid(stored: Stored, roles: Roles) -> bool:
    positions = [stored.variables[name] for name in (roles.lat, roles.lon) if name]
    return len(positions) == 2 and max(position.size for position in positions) > 1


def _is_index(stored: Stored, roles: Roles, times: np.ndarray) -> bool:
    """One series, or several along a single further dimension."""
    return len(times) > 1 and sum(size > 1 for size in stored.variables[roles.main].shape) <= 2


def _index_columns(stored: Stored, roles: Roles, count: int) -> np.ndarray:
    raw = stored.variables[roles.main].transpose(*stored.dims(roles.time), ...)
    return without_fills(unpacked(raw.values, raw.attrs, np.float64)).reshape(count, -1)


def _chosen(stored: Stored, grids: list[str]) -> dict[str, str]:
    """The first variable of each kind, or a file's only one, whatever it is called."""
    about = {name: stored.description(name) for name in grids}
    # "Sea surface temperature under ice" is no other thing, so the name counts most.
    likely = [name for name in grids if not _OTHER_THING.search(about[name])] or [
        name for name in grids if not _OTHER_THING.search(name.lower().replace("_", " "))
    ]
    chosen, of_water = {}, [name for name in likely if "pressure" not in about[name]]
    for kind, words in _KINDS.items():
        if named := [name for name in of_water if words.search(about[name])]:
            chosen[kind] = min(named, key=lambda name: stored.variables[name].ndim)
    return chosen or ({"grid": likely[0]} if len(likely) == 1 else {})


def _in_boxes(stored: Stored, roles: Roles) -> np.ndarray:
    """On (time, box): the mean of the cells that have values, at the top level."""
    raw, time_dims = stored.variables[roles.main], stored.dims(roles.time)
    lat, lon = (read_position(stored, str(getattr(roles, role)), role) for role in ("lat", "lon"))
    places = [dim for dim in raw.dims if dim in (*lat.dims, *lon.dims)]
    cells = math.prod(raw.sizes[dim] for dim in places)
    stride = math.ceil((cells / _MOST_CELLS) ** (1 / len(places)))
    part = {dim: np.arange(0, raw.sizes[dim], stride) for dim in places}
    sizes = {dim: raw.sizes[dim] for dim in places}
    boxes = _box_of_each(*(one.set_dims(sizes).isel(part).values.ravel() for one in (lat, lon)))
    if not boxes.nnz:
        raise InputError(
            f"{stored.name}: expected a grid of predictors with cells within {MOST_LAT_DEG} "
            "degrees of the equator, found none. Give a global grid."
        )
    part |= _top_level(stored, roles, {*places, *time_dims})

    rows = np.arange(math.prod(raw.sizes[dim] for dim in time_dims))
    means = []
    parts = np.array_split(rows, min(len(rows), math.ceil(len(rows) * cells / _VALUES_AT_ONCE)))
    order = [*time_dims, *part]
    for some in watched(parts, "Reading predictors") if len(parts) > 1 else parts:
        values = take(raw, dict.fromkeys(time_dims, some) | part, order)
        values = without_fills(unpacked(values, raw.attrs)).reshape(len(some), -1)
        # Land is often zero.
        seen = ~np.isnan(values) & (values != 0)
        with np.errstate(invalid="ignore"):
            means.append((np.where(seen, values, 0) @ boxes / (seen @ boxes)).astype(np.float32))
    return np.concatenate(means)


def _top_level(stored: Stored, roles: Roles, known: set[Hashable]) -> dict[Hashable, np.ndarray]:
    """The one position to read along each dimension that is neither time nor place."""
    raw, part = stored.variables[roles.main], {}
    for dim in (dim for dim in raw.dims if dim not in known):
        if stored.dims(roles.vertical) == (dim,):
            part[dim] = abs(stored.variables[str(roles.vertical)].values).argmin(0, keepdims=True)
        elif raw.sizes[dim] == 1:
            part[dim] = np.array([0])
        else:
            raise InputError(
                f"{stored.name}: expected {roles.main} on time, latitude and longitude, found "
                f"{dim} too. Keep one {dim}, or their mean."
            )
    return part


def _box_of_each(lat_deg: np.ndarray, lon_deg: np.ndarray) -> sparse.csr_array:
    """On (cell, box): one where a cell lies in a box."""
    cells = np.flatnonzero((abs(lat_deg) < MOST_LAT_DEG) & np.isfinite(lon_deg))
    row = (lat_deg[cells] + MOST_LAT_DEG) // BOX_LAT_DEG
    column = lon_deg[cells] // BOX_LON_DEG % _BOXES_AROUND
    boxes = (row * _BOXES_AROUND + column).astype(int)
    shape = len(lat_deg), BOX_CENTRES_DEG.shape[1]
    return sparse.csr_array((np.ones(len(cells)), (cells, boxes)), shape=shape)
