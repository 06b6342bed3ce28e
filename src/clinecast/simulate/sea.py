"""A seeded synthetic shelf sea, for the demo, tests and benchmarks."""

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError

_DEEPEST_LEVEL_M = 80.0


def synthetic_sea(
    *,
    seed: int = 0,
    years: int = 25,
    shape: tuple[int, int] = (14, 18),
    levels: int = 12,
    eddy_cells: float = 4.0,
    land_share: float = 0.2,
    first_year: int = 2000,
    lazy: bool = False,
) -> xr.Dataset:
    """A monthly Record of a temperate shelf sea, from 0 to 80 m, with a coast in the east.

    It is mixed in winter and has a thermocline from spring to autumn. Anomalies of surface heat,
    bottom water, thermocline depth and river water persist for months to years.

    `shape` counts latitudes and longitudes. `eddy_cells` is the distance, in cells, over which
    anomalies stay alike. `lazy` gives the same values as Dask arrays, a month a chunk.
    """
    if min(years, levels, *shape) < 1 or eddy_cells <= 0 or not 0 <= land_share < 1:
        raise InputError(
            "Expected positive sizes and a land share from 0 to under 1, found "
            f"{years=}, {shape=}, {levels=}, {eddy_cells=}, {land_share=}."
        )
    rng = np.random.default_rng(seed)
    months = np.arange(12 * years)
    stamps = (np.datetime64(f"{first_year:04d}-01") + months).astype("M8[ns]")

    def anomaly(size: float, memory_months: float) -> xr.Variable:
        field = size * _persistent_field(rng, months.size, shape, eddy_cells, memory_months)
        variable = xr.Variable(("time", "lat", "lon"), field)
        return variable.chunk({"time": 1}) if lazy else variable

    def season(peak_month: float) -> xr.Variable:
        return xr.Variable("time", np.cos(np.pi * (months + 1 - peak_month) / 6).astype("f4"))

    north = xr.Variable("lat", np.linspace(0, 1, shape[0], dtype="f4"))
    offshore = xr.Variable(("lat", "lon"), _distance_offshore(shape, land_share))
    floor_m = (18 + 82 * np.tanh(2.5 * offshore)).where(offshore >= 0)
    depth_m = xr.Variable("depth", np.linspace(0, _DEEPEST_LEVEL_M, levels, dtype="f4"))

    summer = (season(7.8) + 0.45).clip(min=0) / 1.45
    deep_degc = 10.5 - 3 * north + 1.8 * season(9) + anomaly(0.7, 14)
    contrast_degc = summer * (14 + anomaly(1.3, 5))
    centre_m = (21 + 12 * offshore - 9 * season(6) + anomaly(3.5, 7)).clip(min=6)
    deep_salinity = 32.2 + 1.2 * offshore + anomaly(0.2, 24)
    freshening = summer * (1.5 - offshore + anomaly(0.25, 6))

    upper_share = 0.5 - 0.5 * np.tanh((depth_m - centre_m) / 7)
    wet = xr.Variable(("depth", "lat", "lon"), depth_m.values[:, None, None] <= floor_m.values)

    def in_water(field: xr.Variable, standard_name: str, units: str) -> xr.Variable:
        field = field.where(wet).transpose("time", "depth", "lat", "lon")
        values = field.data if lazy else np.ascontiguousarray(field.data)
        return xr.Variable(field.dims, values, {"standard_name": standard_name, "units": units})

    floor_m.attrs = {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"}
    depth_m.attrs = {"standard_name": "depth", "units": "m", "positive": "down", "axis": "Z"}
    temperature = deep_degc + contrast_degc * upper_share
    salinity = deep_salinity - freshening * upper_share
    lat_attrs = {"standard_name": "latitude", "units": "degrees_north"}
    lon_attrs = {"standard_name": "longitude", "units": "degrees_east"}
    return xr.Dataset(
        {
            "temperature": in_water(temperature, "sea_water_temperature", "degC"),
            "salinity": in_water(salinity, "sea_water_practical_salinity", "1"),
            "sea_floor_depth": floor_m,
        },
        coords={
            "time": ("time", stamps + np.timedelta64(14, "D"), {"standard_name": "time"}),
            "depth": depth_m,
            "lat": ("lat", np.linspace(34, 38, shape[0]), lat_attrs),
            "lon": ("lon", np.linspace(122, 127, shape[1]), lon_attrs),
        },
        attrs={
            "title": "Synthetic shelf sea",
            "source": f"synthetic: simulated by clinecast with seed {seed}, not observed",
        },
    )


def _distance_offshore(shape: tuple[int, int], land_share: float) -> np.ndarray:
    """From 0 at a winding coast to 1 at the farthest cell; negative on land."""
    north, west = np.linspace(0, 1, shape[0])[:, None], np.linspace(1, 0, shape[1])
    distance = west + 0.12 * np.sin(7 * north) + 0.05 * np.cos(17 * north)
    distance -= np.quantile(distance, land_share)
    return (distance / (distance.max() or 1)).astype("f4")


def _persistent_field(
    rng: np.random.Generator,
    months: int,
    shape: tuple[int, int],
    eddy_cells: float,
    memory_months: float,
) -> np.ndarray:
    """Red noise of unit variance on (time, lat, lon): a quarter sea-wide, the rest eddies."""

    def smoother(cells: int) -> np.ndarray:
        apart = np.arange(cells)[:, None] - np.arange(cells)
        weights = np.exp(-2 * (apart / eddy_cells) ** 2)
        # Subnormal weights would slow the products down a hundredfold.
        weights[weights < 1e-6] = 0
        return (weights / np.linalg.norm(weights, axis=1, keepdims=True)).astype("f4")

    field = smoother(shape[0]) @ rng.standard_normal((months, *shape), "f4") @ smoother(shape[1]).T
    field = 0.75**0.5 * field + 0.5 * rng.standard_normal((months, 1, 1), "f4")
    kept = float(np.exp(-1 / memory_months))
    for month in range(1, months):
        field[month] = kept * field[month - 1] + (1 - kept**2) ** 0.5 * field[month]
    return field
