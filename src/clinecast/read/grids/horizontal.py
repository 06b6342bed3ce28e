"""The horizontal side of a field: its positions, its dimensions and their labels."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.read.grids.axes import read_position
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored

_ONE_PLACE_DEG = 0.02
_SITE_ATTRS = ("platform_code", "site_code", "station_name", "station_id", "station", "site")


def site_names(stored: Stored, roles: Roles) -> list[str]:
    """What a file of one place calls it."""
    names = [str(stored.attrs.get(key, "")).strip() for key in _SITE_ATTRS]
    if roles.station and stored.variables[roles.station].dtype.kind in "SUO":
        labels = stored.strings(roles.station).values
        names += [labels.item()] if labels.size == 1 else []
    return [name for name in names if name]


def fixed_positions(stored: Stored, roles: Roles) -> dict[str, xr.Variable]:
    own, time = set(stored.dims(roles.main)), set(stored.dims(roles.time))
    positions = {}
    for role, name in (("lat", roles.lat), ("lon", roles.lon)):
        if name is None:
            if (degrees := _stated_position(stored, role)) is not None:
                positions[role] = xr.Variable((), degrees)
            continue
        position = read_position(stored, name, role)
        along = [dim for dim in position.dims if dim in time or dim not in own]
        if position.ndim == 1 and along:
            known = position.values[np.isfinite(position.values)]
            position = xr.Variable((), known[0] if known.size else np.nan)
        positions[role] = position.isel(dict.fromkeys(along, 0), missing_dims="ignore")
    return positions


def _stated_position(stored: Stored, role: str) -> float | None:
    """The one position that global attributes give."""
    attrs = {key.lower(): value for key, value in stored.attrs.items()}
    whole = {"lat": "latitude", "lon": "longitude"}[role]
    for keys in ([whole], [role], [f"geospatial_{role}_min", f"geospatial_{role}_max"]):
        degrees = pd.to_numeric(pd.Series([str(attrs.get(key)) for key in keys]), errors="coerce")
        if (degrees.abs() <= 360).all() and degrees.max() - degrees.min() <= _ONE_PLACE_DEG:
            return float(degrees.mean())
    return None


def place_dims(
    stored: Stored,
    roles: Roles,
    main: xr.Variable,
    positions: dict[str, xr.Variable],
    taken: set[Hashable],
) -> tuple[dict[Hashable, str], dict[Hashable, int]]:
    """The new name of each horizontal dimension, in order; and the dimensions to squeeze out."""
    others = [dim for dim in main.dims if dim not in taken]
    lat, lon = (positions[role].dims if role in positions else () for role in ("lat", "lon"))
    places: dict[Hashable, str]
    if len(lat) == 1 and lat == lon:
        places = {lat[0]: "station"}
    elif len(lat) <= 1 and len(lon) <= 1 and (lat or lon):
        places = dict.fromkeys(lat, "lat") | dict.fromkeys(lon, "lon")
    elif lat or lon:
        # xarray cannot hold a 2-D `lat` beside a dimension of that name.
        clashing = {"lat": "y", "lon": "x"}
        places = {d: clashing.get(str(d), str(d)) for d in others if d in lat + lon}
    elif len(others) == 1 and others[0] in stored.dims(roles.station):
        places = {others[0]: "station"}
    else:
        places = {dim: str(dim) for dim in others[-2:] if not _is_ensemble(dim)}
    spare = {dim: main.sizes[dim] for dim in others if dim not in places}
    if len(places) < 2 and not (lat and lon):
        places |= {dim: str(dim) for dim in list(spare)[-1:] if not _is_ensemble(dim)}
        spare = {dim: size for dim, size in spare.items() if dim not in places}
    if many := [f"{dim} ({size})" for dim, size in spare.items() if size > 1]:
        raise InputError(
            f"{stored.name}: expected {roles.main} on time, depth and place, found it also on "
            f"{', '.join(many)}. Keep one entry of that, or name the axis with "
            f"`names={{'time': 'NAME'}}`."
        )
    return places, dict.fromkeys(spare, 0)


def _is_ensemble(dim: Hashable) -> bool:
    return str(dim).lower().startswith(("member", "ens", "realization", "lead", "init", "time"))


def place_labels(
    stored: Stored, roles: Roles, places: dict[Hashable, str]
) -> dict[str, xr.Variable]:
    """Station names, and the axes of a grid that are not latitude and longitude."""
    labels = {}
    for dim, name in places.items():
        ids = roles.station if name == "station" and dim in stored.dims(roles.station) else str(dim)
        if name in ("lat", "lon") or ids not in stored.variables:
            continue
        raw = stored.variables[ids]
        label = raw if raw.dtype.kind in "iuf" else stored.strings(ids)
        if label.dims == (dim,):
            projected = stored.attr(ids, "standard_name").startswith("projection_")
            keys = ("long_name", "units", *(("standard_name", "axis") if projected else ()))
            attrs = {key: raw.attrs[key] for key in keys if key in raw.attrs}
            labels[name] = xr.Variable(name, label.values, attrs)
    return labels
