"""Synthetic inputs of any size. Each function writes `path`."""

from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens
from clinecast.simulate.sea import synthetic_sea

PAPER_SHAPE = (352, 313)


def _sea(cells):
    """The Ocean-Mixer paper's 240 months and 30 levels, on so many cells, half of them land."""
    scale = (cells / (PAPER_SHAPE[0] * PAPER_SHAPE[1])) ** 0.5
    shape = tuple(round(scale * length) for length in PAPER_SHAPE)
    return synthetic_sea(seed=7, years=20, shape=shape, levels=30, land_share=0.5, lazy=True)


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


def buoy(path, casts):
    days = range(20, casts // 2, 30)
    lenses = [Lens(day=day, core_depth_m=120, thickening_m=40) for day in days]
    synthetic_drift(seed=7, days=casts / 2, lenses=lenses)[0].to_netcdf(path)
