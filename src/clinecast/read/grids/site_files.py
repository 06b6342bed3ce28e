"""Files of one water column each: sorted into sites, and each site's sensors put on its levels."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.record import ATTRS, MEASURED, station_key
from clinecast.core.track import distance_km
from clinecast.read.grids.overlaps import SAME_VALUE, conflict, joined_times
from clinecast.read.grids.pieces import GridPiece

_SAME_SITE_KM = 2.2
_SAME_NAME_KM = 15.0
"""A mooring that keeps its name is laid again within a few miles of its last anchor."""
_TWIN_SENSORS = 0.2
"""The usual difference, in degC or salinity, up to which two sensors are in the same water."""
_HANDOVER_SHARE = 0.1


def is_one_column(piece: GridPiece) -> bool:
    sizes = [size for dim, size in piece.main.sizes.items() if dim not in ("time", "depth")]
    return "time" in piece.coords and all(size == 1 for size in sizes)


def join_columns(pieces: Sequence[GridPiece]) -> xr.Dataset:
    """A station for each site, on the depths of all."""
    depth_m = np.unique(np.concatenate([_depths_m(piece) for piece in pieces]))
    sites = _sites(pieces)
    columns = [_join_site(site, depth_m) for site in sites]
    if len(columns) == 1:
        return columns[0]
    names = [next(iter(_names(site[0])), Path(site[0].name).stem) for site in sites]
    names = [f"{n} {i + 1}" if names.count(n) > 1 else n for i, n in enumerate(names)]
    columns = [
        column.isel({d: 0 for d in column.dims if d not in ("time", "depth")})
        .drop_vars(["station", "lat", "lon"], errors="ignore")
        .load()
        for column in columns
    ]
    record = xr.concat(columns, "station", "all", "different", "equals", join="outer")
    record = record.assign_coords(station=("station", names, ATTRS["station"]))
    positions = np.array([_position(site[0]) for site in sites])
    for name, degrees in zip(("lat", "lon"), positions.T, strict=True):
        if np.isfinite(degrees).any():
            record.coords[name] = ("station", degrees, ATTRS[name])
    return record.transpose("time", "depth", "station")


def _names(piece: GridPiece) -> list[str]:
    station = piece.coords.get("station")
    is_named = station is not None and station.dtype.kind in "US"
    own = [str(station.values[0])] if station is not None and (is_named or station[0]) else []
    return [name for name in (*own, *piece.site_names) if name]


def _position(piece: GridPiece) -> list[float]:
    return [piece.coords[n].values.item() if n in piece.coords else np.nan for n in ("lat", "lon")]


def _depths_m(piece: GridPiece) -> np.ndarray:
    return piece.coords["depth"].values.round(3)


def _sites(pieces: Sequence[GridPiece]) -> list[list[GridPiece]]:
    times = [piece.coords["time"].values for piece in pieces]
    starts, ends = (np.array([end(own) for own in times]) for end in (np.nanmin, np.nanmax))
    holds = np.array([[n in piece.values for n in MEASURED] for piece in pieces])
    files = np.unique([piece.name for piece in pieces], return_inverse=True)[1]
    site_of = np.full(len(pieces), -1)
    first_files: list[GridPiece] = []
    for k, piece in enumerate(pieces):
        shared = np.minimum(ends, ends[k]) - np.maximum(starts, starts[k])
        at_once = shared > np.minimum(ends - starts, ends[k] - starts[k]) / 2
        busy = set(site_of[at_once & (holds & holds[k]).any(1) & (files != files[k])].tolist())
        fitting = (n for n, first in enumerate(first_files) if _one_place(piece, first, n in busy))
        site_of[k] = next(fitting, len(first_files))
        if site_of[k] == len(first_files):
            first_files.append(piece)
    return [list(compress(pieces, site_of == n)) for n in range(len(first_files))]


def _one_place(piece: GridPiece, other: GridPiece, run_together: bool) -> bool:
    """Whether names or positions show one place or, with neither, the files follow one another."""
    (lat, lon), (other_lat, other_lon) = _position(piece), _position(other)
    apart_km = distance_km(lon, lat, other_lon, other_lat)
    ours, theirs = ({station_key(name) for name in _names(p)} for p in (piece, other))
    if ours and theirs:
        return bool(ours & theirs) and not apart_km > _SAME_NAME_KM
    if np.isfinite(apart_km):
        return bool(apart_km <= _SAME_SITE_KM)
    alike = ours == theirs and np.allclose([lat, lon], [other_lat, other_lon], equal_nan=True)
    return alike and not run_together


def _join_site(pieces: list[GridPiece], depth_m: np.ndarray) -> xr.Dataset:
    times, stamps = joined_times(pieces)
    places = {dim: 1 for dim in pieces[0].main.dims if dim not in ("time", "depth")}
    values = {name: v for piece in reversed(pieces) for name, v in piece.values.items()}
    for name, model in values.items():
        if "time" not in model.dims:
            continue
        sizes = {"time": len(times)} | ({"depth": len(depth_m)} if "depth" in model.dims else {})
        holders = [(p, s) for p, s in zip(pieces, stamps, strict=True) if name in p.values]
        joined = _filled(name, holders, times, depth_m).reshape([*sizes.values(), *places.values()])
        values[name] = xr.Variable([*sizes, *places], joined, model.attrs, model.encoding)
    axes = {"time": times, "depth": depth_m}
    coords = pieces[0].coords | {n: xr.Variable(n, axis, ATTRS[n]) for n, axis in axes.items()}
    return xr.Dataset(values, coords)


def _filled(
    name: str, holders: list[tuple[GridPiece, np.ndarray]], times: np.ndarray, depth_m: np.ndarray
) -> np.ndarray:
    """Each value at its own time and depth. Where two sensors share both, the earlier stays."""
    model = holders[0][0].values[name]
    has_depth = "depth" in model.dims
    shape = len(times), len(depth_m) if has_depth else 1
    joined = np.full(shape, "NaT" if model.dtype.kind == "M" else np.nan, model.dtype)
    owner = np.zeros(shape, np.min_scalar_type(len(holders)))
    holders = sorted(holders, key=lambda holder: np.nanmin(holder[1]))
    for number, (piece, stamps) in enumerate(holders):
        dated = ~np.isnat(stamps)
        levels = np.searchsorted(depth_m, _depths_m(piece)) if has_depth else np.array([0])
        cells = np.ix_(np.searchsorted(times, stamps[dated]), levels)
        new, old = piece.values[name].values.reshape(len(stamps), -1)[dated], joined[cells]
        if model.dtype.kind == "f" and (differs := np.abs(new - old) > SAME_VALUE).any():
            gaps = np.abs(new - old)[np.isfinite(new - old)]
            earlier = holders[owner[cells][differs][0]][0]
            fewest = min(np.isfinite(new).sum(), earlier.values[name].size)
            if gaps.size > _HANDOVER_SHARE * fewest and np.median(gaps) > _TWIN_SENSORS:
                raise conflict(earlier, piece, name, stamps[dated][differs.any(1)][0])
            piece.notes.append(
                f"Kept the {name} of {Path(earlier.name).name} where {Path(piece.name).name} has "
                "the same depth and time."
            )
        free = np.isnan(old)
        joined[cells] = np.where(free, new, old)
        owner[cells] = np.where(free, number, owner[cells])
    return joined
