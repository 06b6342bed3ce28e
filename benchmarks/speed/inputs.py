"""Synthetic inputs of any size. Each function writes `path`."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast import run_hindcast
from clinecast.simulate.daily import synthetic_days
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens
from clinecast.simulate.sea import synthetic_sea

PAPER_SHAPE = (352, 313)
_SEED = 7
_MOST_CELLS_IN_MEMORY = 2000
_SYNTHETIC = {"source": "synthetic: simulated for a benchmark, not observed"}
_OPEN_WATER_DEG = 122.0, 34.0, 123.0, 38.0
"""West, south, east and north. All of this is sea in `by_month`."""
_NETWORK_DEG = 0.06
"""Nodes lie within so far of their centre, or about 6 km."""


def _sea(cells):
    """The Ocean-Mixer paper's 240 months and 30 levels, on so many cells, half of them land."""
    scale = (cells / math.prod(PAPER_SHAPE)) ** 0.5
    shape = tuple(round(scale * length) for length in PAPER_SHAPE)
    lazy = cells > _MOST_CELLS_IN_MEMORY
    return synthetic_sea(seed=_SEED, years=20, shape=shape, levels=30, land_share=0.5, lazy=lazy)


def by_month(path, cells):
    _sea(cells).to_netcdf(path)


def by_month_compressed(path, cells):
    sea = _sea(cells)
    stored = {"zlib": True, "complevel": 1, "chunksizes": (1, *sea.temperature.shape[1:])}
    sea.to_netcdf(path, encoding={"temperature": stored, "salinity": stored})


def by_column(path, cells):
    sea = _sea(cells).load().transpose("lat", "lon", "depth", "time")
    sea.to_netcdf(path)


def by_column_zarr(path, cells):
    _sea(cells).load().chunk(lat=8, lon=8).to_zarr(path, consolidated=False)


def saved_hindcast(path, cells):
    """Of `by_month`. Any model's takes as long to verify, and this one is quick to make."""
    run_hindcast(_sea(cells), output=path, model="damped-persistence", layers=False)


def loggers(path, stations):
    """Ten years of days at three depths, with gaps."""
    days = pd.date_range("2010-01-01", "2019-12-31")
    observed, _whole = synthetic_days(np.random.default_rng(_SEED), 1, len(days), (stations, 3, 2))
    warmth, saltiness = np.moveaxis(observed[0] / np.nanstd(observed), -1, 0)
    dims = ("time", "station", "depth")
    fields = {
        "temperature": (dims, 14 + 2 * warmth, {"units": "degC"}),
        "salinity": (dims, 33 + 0.3 * saltiness, {"units": "1"}),
    }
    coords = {
        "time": days,
        "depth": ("depth", [1.0, 10.0, 20.0], {"units": "m"}),
        "lat": ("station", np.linspace(34, 38, stations)),
        "lon": ("station", np.full(stations, 123.0)),
    }
    xr.Dataset(fields, coords, _SYNTHETIC).to_netcdf(path)


def global_sst(path, years):
    """On boxes of four degrees, up to the end of `by_month`."""
    lat, lon = np.arange(-60.0, 61, 4), np.arange(2.0, 360, 4)
    shape = len(lat), len(lon)
    sea = synthetic_sea(seed=_SEED, years=years, shape=shape, levels=1, first_year=2020 - years)
    sst = sea.temperature.isel(depth=0, drop=True).assign_coords(lat=lat, lon=lon)
    xr.Dataset({"sst": sst}, attrs=_SYNTHETIC).to_netcdf(path)


def areas(path, count):
    """Strips from south to north, side by side."""
    west, south, east, north = _OPEN_WATER_DEG
    edges = np.linspace(south, north, count + 1).tolist()
    features = []
    for number in range(count):
        low, high = edges[number : number + 2]
        ring = [[west, low], [east, low], [east, high], [west, high], [west, low]]
        features.append(
            {
                "type": "Feature",
                "properties": {"name": f"Synthetic area {number + 1}"},
                "geometry": {"type": "Polygon", "coordinates": [ring]},
            }
        )
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def nodes(path, pairs, lon_deg=122.5, lat_deg=36.0):
    """A network with about so many pairs of nodes. Every second depth is to be chosen."""
    count = max(2, round(0.5 + math.sqrt(0.25 + 2 * pairs)))
    east, north = np.random.default_rng(_SEED).uniform(-_NETWORK_DEG, _NETWORK_DEG, (count, 2)).T
    table = {
        "name": [f"N{number + 1}" for number in range(count)],
        "lon": lon_deg + east,
        "lat": lat_deg + north,
        "depth": np.resize([20, np.nan], count),
    }
    pd.DataFrame(table).to_csv(path, index=False)


def yellow_sea_nodes(path, pairs):
    """Around a station in the middle of that sea."""
    nodes(path, pairs, 124.7983, 35.335)


def buoy(path, casts):
    days = range(20, casts // 2, 30)
    lenses = [Lens(day=day, core_depth_m=120, thickening_m=40) for day in days]
    synthetic_drift(seed=_SEED, days=casts / 2, lenses=lenses)[0].to_netcdf(path)
