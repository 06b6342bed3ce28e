"""Cuts a Record or a Track to a region, a range of depths and a period, reading no values."""

from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.dates import SECOND, DateSpan
from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, as_slice, on_demand, take
from clinecast.read.depths import depth_from_pressure
from clinecast.read.reading import ReadOptions

_EDGE = 1e-4
"""Coordinates stored as float32 miss a typed edge by a little."""


def _in_region(lon_deg: Any, lat_deg: Any, region: tuple[float, ...]) -> tuple[Any, Any]:
    """Whether each longitude, and each latitude, is in the box, which runs east from its west."""
    west, east, south, north = region
    width = 360 if east - west >= 360 else (east - west) % 360
    across = (lon_deg - west + _EDGE) % 360 <= width + 2 * _EDGE
    return across, (lat_deg >= south - _EDGE) & (lat_deg <= north + _EDGE)


def _kept(inside: np.ndarray, name: str, option: str, **found: np.ndarray) -> np.ndarray:
    """The indices of `inside`, or an error that says where the input does lie."""
    if inside.any():
        return np.flatnonzero(inside)
    known = {axis: np.sort(values[values == values]) for axis, values in found.items()}
    spans = [
        f"{axis} {v[0]:.5g} to {v[-1]:.5g}" if v.dtype.kind == "f" else f"{axis} {v[0]} to {v[-1]}"
        for axis, v in known.items()
        if v.size
    ]
    advice = "The order is west, east, south, north" if option == "region" else "Widen it"
    raise InputError(
        f"{name}: expected values within `{option}`, found none: the input has "
        f"{', '.join(spans) or 'no ' + ' or '.join(found)}. {advice}."
    )


def within_period(times: np.ndarray, period: DateSpan, name: str) -> np.ndarray:
    """The indices of the times that `period` keeps."""
    inside = (times >= period.first) & (times < period.last + SECOND)
    return _kept(inside, name, "period", time=times.astype("datetime64[D]"))


def _rows_in_period(dataset: xr.Dataset, period: DateSpan, name: str) -> np.ndarray:
    """A survey's steps go by the dates of their casts, which may lie either side of the stamp."""
    if "observed_time" not in dataset:
        return within_period(dataset.time.values, period, name)
    observed = dataset["observed_time"].transpose("time", ...).values
    steps = within_period(observed.ravel(), period, name) // observed[0].size
    return np.arange(steps[0], steps[-1] + 1)


def cut(dataset: xr.Dataset, options: ReadOptions, name: str) -> xr.Dataset:
    if options.period and "time" in dataset.coords:
        rows = _rows_in_period(dataset, options.period, name)
        dataset = dataset.isel({dataset.time.dims[0]: as_slice(rows)})
    if options.depth:
        dim = "depth" if "depth" in dataset.dims else "pressure"
        depth_m = dataset[dim].values
        depth_m = depth_m if dim == "depth" else depth_from_pressure(depth_m, np.nan)
        inside = (depth_m >= options.depth[0] - _EDGE) & (depth_m <= options.depth[1] + _EDGE)
        dataset = dataset.isel({dim: as_slice(_kept(inside, name, "depth", depth=depth_m))})
    return _cut_region(dataset, options.region, name) if options.region else dataset


def _cut_region(dataset: xr.Dataset, region: tuple[float, ...], name: str) -> xr.Dataset:
    lon, lat = (dataset.variables.get(n, xr.Variable((), np.nan)) for n in ("lon", "lat"))
    lon, lat = lon.to_base_variable(), lat.to_base_variable()
    across, up = _in_region(lon, lat, region)
    inside = up & across
    _kept(inside.values, name, "region", lon=lon.values.ravel(), lat=lat.values.ravel())
    rows = {
        dim: np.flatnonzero(inside.any([d for d in inside.dims if d != dim]).values)
        for dim in inside.dims
    }
    dataset = dataset.isel({dim: as_slice(index) for dim, index in rows.items()})
    if lon.dims == ("lon",):
        return _unbroken(dataset, region[0], rows["lon"])
    if max(lon.ndim, lat.ndim) > 1:
        # The rows and columns of a curvilinear grid that touch the box also reach outside it.
        inside = inside.isel(rows)
        for key, array in dataset.data_vars.items():
            if array.dtype.kind == "f" and set(inside.dims) <= set(array.dims):
                dataset[key] = _masked(array.variable, inside)
    return dataset


def _unbroken(dataset: xr.Dataset, west: float, columns: np.ndarray) -> xr.Dataset:
    """A box over the seam of a global grid, with its two halves side by side."""
    if (np.diff(columns) == 1).all():
        return dataset
    east_of_west = (dataset.lon.values - west + _EDGE) % 360
    order = np.argsort(east_of_west)
    lon_deg = dataset.lon.values[order]
    lon_deg = lon_deg - 360 * np.round((lon_deg - west - east_of_west[order]) / 360)
    lon_deg = lon_deg - 360 * (lon_deg.max() > 360)
    return dataset.isel(lon=order).assign_coords(lon=("lon", lon_deg, dataset.lon.attrs))


def _masked(variable: xr.Variable, keep: xr.Variable) -> xr.Variable:
    read = partial(_where, variable, keep)
    return on_demand(variable.sizes, read, variable.attrs, variable.encoding, variable.dtype)


def _where(variable: xr.Variable, keep: xr.Variable, part: Part) -> np.ndarray:
    return np.where(take(keep, part), take(variable, part), np.nan)
