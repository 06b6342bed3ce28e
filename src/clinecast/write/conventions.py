"""Puts a result into the types and metadata that the CF conventions ask for."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.dates import SECOND
from clinecast.core.months import DAY
from clinecast.core.record import ATTRS, TEMPERATURE_KINDS
from clinecast.core.track import position_km
from clinecast.core.version import __version__

_AXES = {"time": "T", "depth": "Z", "pressure": "Z", "lat": "Y", "lon": "X"}
TIME_UNITS = {
    "units": "seconds since 1970-01-01 00:00:00",
    "calendar": "proleptic_gregorian",
    "units_metadata": "leap_seconds: none",
}


def as_cf(dataset: xr.Dataset) -> xr.Dataset:
    """`dataset` with times as numbers, portable types, and full attributes on every variable."""
    if "time" in dataset.dims and "time" not in dataset.coords:
        dataset = dataset.rename_dims(time="snapshot")
    dataset = _with_grid_axes(dataset)
    axes = dataset.coords.variables.items()
    horizontal = {"lat", "lon", *(n for n, v in axes if v.attrs.get("axis") in ("X", "Y"))}
    auxiliary = {n: set(v.dims) for n, v in axes if n not in v.dims}
    variables = {}
    for name, variable in dataset.variables.items():
        variable = _in_order(_portable(variable), horizontal)
        attrs = {**ATTRS.get(str(name), {}), **variable.attrs}
        attrs.setdefault("long_name", str(attrs.get("standard_name", name)).replace("_", " "))
        if attrs.get("standard_name") in TEMPERATURE_KINDS.values():
            attrs.setdefault("units_metadata", "temperature: on_scale")
        if name in dataset.dims and name in _AXES:
            attrs["axis"] = _AXES[str(name)]
        if name in dataset.data_vars:
            beside = [str(other) for other, dims in auxiliary.items() if dims <= set(variable.dims)]
            attrs["coordinates"] = " ".join(beside)
        variables[name] = xr.Variable(variable.dims, variable.data, _storable(attrs))
    attrs = {"title": "clinecast result", "history": f"clinecast {__version__}", **dataset.attrs}
    attrs.pop("featureType", None)
    return xr.Dataset(variables, attrs=_storable(attrs | {"Conventions": "CF-1.11"}))


def _with_grid_axes(dataset: xr.Dataset) -> xr.Dataset:
    """Give the bare rows and columns of a curvilinear grid the Y and X axes that CF looks for."""
    if not {"lat", "lon"} <= set(dataset.coords) or not dataset.lat.ndim == dataset.lon.ndim == 2:
        return dataset
    dims = dataset.lat.dims
    if any(dim in dataset.coords for dim in dims):
        return dataset
    points_km = position_km(dataset.lon.transpose(*dims).values, dataset.lat.values)
    for number, (dim, axis) in enumerate(zip(dims, "yx", strict=True)):
        steps_km = np.linalg.norm(np.diff(points_km, axis=number), axis=-1)
        step_km = np.median(steps_km[steps_km > 0]) if (steps_km > 0).any() else 1.0
        attrs = {"standard_name": f"projection_{axis}_coordinate", "units": "km"}
        attrs |= {"long_name": "nominal distance along the grid", "axis": axis.upper()}
        dataset = dataset.assign_coords(
            {dim: (dim, np.arange(dataset.sizes[dim]) * step_km, attrs)}
        )
    return dataset


def _in_order(variable: xr.Variable, horizontal: set[Hashable]) -> xr.Variable:
    """CF wants all but the Y and X axes, stations above all, to the left of depth."""
    if (
        "depth" in variable.dims
        and set(variable.dims[variable.dims.index("depth") + 1 :]) - horizontal
    ):
        return variable.transpose(..., "depth")
    return variable


def _portable(variable: xr.Variable) -> xr.Variable:
    variable = variable.to_base_variable()
    kind = variable.dtype.kind
    if kind == "M":
        seconds = variable.data.astype("datetime64[s]") - np.datetime64(0, "s")
        attrs = variable.attrs | TIME_UNITS
        return xr.Variable(variable.dims, seconds / SECOND, attrs)
    if kind == "m":
        days = variable.data / DAY
        return xr.Variable(variable.dims, days, variable.attrs | {"units": "days"})
    if kind in "OTSU":
        return xr.Variable(variable.dims, np.array(variable.values.tolist(), str), variable.attrs)
    if kind == "b":
        return variable.astype(np.int8)
    if kind == "u" or variable.dtype == np.int64:
        fits = variable.chunks is None and np.abs(variable.values).max(initial=0) < 2**31
        return variable.astype(np.int32 if fits else np.float64)
    return variable


def _storable(attrs: Mapping[Hashable, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in attrs.items():
        if value is None or (isinstance(value, str) and not value) or str(key).startswith("_"):
            continue
        numeric = not isinstance(value, str | dict) and np.asarray(value).dtype.kind in "iuf"
        kept[re.sub(r"\W", "_", str(key))] = value if numeric else str(value)
    return kept
