"""Casts in netCDF: CF's ragged and padded arrays, points, moorings, and clinecast's Tracks."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import kind_of_standard_name
from clinecast.read.casts.samples import LABELS, Casts, table_name
from clinecast.read.grids.axes import read_position, read_vertical
from clinecast.read.grids.horizontal import fixed_positions
from clinecast.read.grids.pieces import kept_attrs
from clinecast.read.grids.quality import unflagged
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.grids.values import check_values, measured_values
from clinecast.read.reading import ReadOptions

MOST_SAMPLES = 100_000_000


def is_stored_track(stored: Stored) -> bool:
    on_casts = all(
        stored.dims(n) == ("profile",) for n in ("time", "lat", "lon") if n in stored.variables
    )
    named = {"temperature", "time", "lat", "lon", "pressure"} <= set(stored.variables)
    if not (named and on_casts and stored.dims("temperature") == ("profile", "pressure")):
        return False
    usual = {"temperature": ("degC", ""), "pressure": ("dbar", ""), "salinity": ("1", "")}
    return all(stored.attr(n, "units") in usual[n] for n in usual if n in stored.variables)


def read_tracks(files: list[Stored]) -> xr.Dataset:
    """Tracks that clinecast wrote, with whatever else they hold."""
    tracks = []
    for stored in files:
        track = xr.decode_cf(xr.Dataset(stored.variables, attrs=stored.attrs)).load()
        tracks.append(track.set_coords(["time", "lat", "lon"]).drop_encoding())
    track = xr.concat(tracks, "profile", "minimal", join="outer") if tracks[1:] else tracks[0]
    return track.sortby("time").sortby("pressure")


def read_casts(stored: Stored, roles: Roles, options: ReadOptions) -> Casts:
    main = stored.variables[roles.main]
    if main.size > MOST_SAMPLES or sum(size > 1 for size in main.shape) > 3:
        raise InputError(
            f"{stored.name}: expected casts of at most {MOST_SAMPLES:,} samples, or a grid on "
            f"fixed levels, found {roles.main} on {dict(main.sizes)}. Cut it, or regrid it first."
        )
    values = measured_values(stored, roles, options)
    for role, name in roles.measured.items():
        check_values(values[role], role, stored.where(name))
    found = dict(values)
    found["pressure" if roles.by_pressure else "depth"] = unflagged(
        stored, roles.vertical, read_vertical(stored, roles, options), options
    )
    if (times := read_times(stored, roles.time, options)) is not None:
        found["time"] = unflagged(stored, roles.time, times, options)
    found |= {role: stored.strings(name) for role in LABELS if (name := getattr(roles, role))}
    for role in ("lat", "lon"):
        if name := getattr(roles, role):
            found[role] = unflagged(stored, name, read_position(stored, name, role), options)
    if not (roles.lat or roles.lon):
        found |= fixed_positions(stored, roles)
    if (floor_m := _sea_floor(stored)) is not None:
        found["floor"] = floor_m
    rows = _rows(stored, roles)
    columns = {}
    for role, variable in found.items():
        variable = variable.squeeze(
            [d for d, n in variable.sizes.items() if d not in rows and n == 1]
        )
        if set(variable.dims) <= set(rows):
            indices = tuple(rows[dim] for dim in variable.dims)
            columns[role] = variable.values[indices]
            if variable.ndim == 1 and (indices[0] < 0).any():
                columns[role][indices[0] < 0] = np.nan
        elif role not in (*LABELS, "floor"):
            raise InputError(
                f"{stored.name}: expected a {role} for each value of {roles.main}, found it on "
                f"{variable.dims}, which nothing links to {main.dims}. Check the file's layout."
            )
    feature = stored.feature
    columns["table"] = table_name(stored.name)
    if "profile" in feature:
        # A cast's own dimension is that of its time, its number or its position.
        along = (stored.dims(name) for name in (roles.time, roles.cast, roles.lat))
        levels = stored.dims(roles.vertical)[-1:]
        if dims := next((d for d in along if len(d) == 1 and d != levels and d[0] in rows), None):
            columns["part"] = _parts(rows[dims[0]], columns)
    if code := stored.attrs.get("platform_code") or stored.attrs.get("site_code"):
        columns.setdefault("platform", str(code))
    standard = {role: variable.attrs["standard_name"] for role, variable in values.items()}
    return Casts.of(
        stored.name,
        columns,
        absolute="practical" not in standard.get("salinity", "practical"),
        kind=kind_of_standard_name(standard.get("temperature", "")),
        notes=stored.notes,
        attrs=kept_attrs(stored),
        feature=feature,
    )


def _sea_floor(stored: Stored) -> xr.Variable | None:
    for name in stored.variables:
        is_floor = stored.attr(name, "standard_name").startswith("sea_floor_depth")
        if is_floor and (scale := stored.metres_per_unit(name)):
            return abs(stored.numbers(name)) * scale
    return None


def _parts(cast: np.ndarray, columns: dict[str, Any]) -> np.ndarray:
    """Counts the casts that the file holds apart, though their labels, time and place agree."""
    first = np.unique(cast, return_index=True)[1]
    known = [role for role in (*LABELS, "time", "lat", "lon") if np.ndim(columns.get(role, ""))]
    metadata = pd.DataFrame({role: columns[role][first] for role in known}, np.arange(len(first)))
    earlier = metadata.groupby(known or np.zeros(len(first)), dropna=False).cumcount()
    return earlier.to_numpy()[np.searchsorted(cast[first], cast)]


def _rows(stored: Stored, roles: Roles) -> dict[Hashable, np.ndarray]:
    """For each sample, its index along every dimension that the file's links reach."""
    main = stored.variables[roles.main]
    rows = dict(zip(main.dims, np.indices(main.shape).reshape(main.ndim, -1), strict=True))
    # Twice, since samples belong to casts and casts to stations, in either order in the file.
    for _ in range(2):
        for name, link in stored.variables.items():
            if link.ndim != 1:
                continue
            samples, owner = (stored.attr(name, f"{k}_dimension") for k in ("sample", "instance"))
            if samples in rows and link.dims[0] not in rows:
                counts = _counts(stored, name)
                rows[link.dims[0]] = np.repeat(np.arange(len(counts)), counts)[rows[samples]]
            elif samples in set(stored.sizes) - set(rows) and link.dims[0] in rows:
                rows[samples] = _parallel_samples(rows[link.dims[0]], _counts(stored, name))
            elif owner and owner not in rows and link.dims[0] in rows:
                index = stored.numbers(name).values[rows[link.dims[0]]]
                _check_link(
                    stored, name, bool(((index >= 0) & (index < stored.sizes.get(owner, 0))).all())
                )
                rows[owner] = index.astype(np.intp)
    # OceanSITES gives a position for each time, but on dimensions of their own.
    time = stored.dims(roles.time)
    for name in filter(None, (roles.lat, roles.lon)):
        position = stored.variables[name]
        if len(time) == position.ndim == 1 and position.size == main.sizes.get(time[0]):
            rows.setdefault(position.dims[0], rows[time[0]])
    return rows


def _counts(stored: Stored, name: str) -> np.ndarray:
    counts = stored.counts(name)
    _check_link(stored, name, counts.sum() == stored.sizes[stored.attr(name, "sample_dimension")])
    return counts


def _parallel_samples(cast: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The World Ocean Database packs each variable by itself; -1 where a cast lacks this one."""
    into_cast = np.arange(len(cast)) - np.searchsorted(cast, cast)
    return np.where(into_cast < counts[cast], (np.cumsum(counts) - counts)[cast] + into_cast, -1)


def _check_link(stored: Stored, name: str, holds: bool) -> None:
    if not holds:
        raise InputError(
            f"{stored.name}: expected {name} to account for every sample, found that it does not. "
            "The file may have been cut without it: download it again."
        )
