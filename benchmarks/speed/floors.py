"""What each feature is timed against: a peer, or the least work that touches the same data.

One that would take hours works on a part, and returns the seconds that the whole would take.
"""

from functools import partial

import numpy as np
import xarray as xr

from benchmarks.speed.measure import clock

_PART = 1024
_VARIABLES = ["temperature", "salinity"]


def _streamed(path):
    return xr.open_dataset(path, chunks={} if path.endswith(".zarr") else "auto")[_VARIABLES]


def _scaled(work, share):
    began = clock()
    work()
    return (clock() - began) / share


def climatology(path, _output):
    """One streaming pass for the monthly climatology, as xarray and Dask do it."""
    _streamed(path).groupby("time.month").mean().compute()


def bare_climatology(path, _output):
    """The same in a bare loop, which decodes nothing and takes no care of gaps."""
    import netCDF4

    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        for variable in map(file.variables.get, _VARIABLES):
            sums = np.zeros((12, *variable.shape[1:]), "f4")
            for step in range(len(variable)):
                sums[step % 12] += variable[step]


def chronos_bolt(path, _output):
    """Chronos-Bolt small, in bf16, on every wet series; loading and reading are not counted."""
    import torch
    from chronos import BaseChronosPipeline

    model = BaseChronosPipeline.from_pretrained("amazon/chronos-bolt-small", dtype=torch.bfloat16)
    sea = xr.open_dataset(path)
    wet = int(sea.temperature[0].count()) * len(_VARIABLES)
    rows = sea.temperature[:, :, :8].values.reshape(sea.sizes["time"], -1).T
    series = torch.tensor(rows[np.isfinite(rows[:, 0])][:_PART])
    model.predict_quantiles(series[:8], 12)
    batches = series.split(256)
    return _scaled(lambda: [model.predict_quantiles(b, 12) for b in batches], len(series) / wet)


def profile_loop(path, _output):
    """A loop over wet profiles that finds the same layers; reading and writing are not counted."""
    from benchmarks.speed.layers import one_profile

    sea = xr.open_dataset(path)
    wet = sea.temperature[0, 0].notnull()
    part = sea.isel(time=slice(12), lat=slice(8)).stack(profile=["time", "lat", "lon"])
    part = part.dropna("profile", how="all", subset=["temperature"]).isel(profile=slice(_PART))
    columns = [part[name].values.T for name in (*_VARIABLES, "lon", "lat")]
    one = partial(one_profile, sea.depth.values)
    share = part.sizes["profile"] / (int(wet.sum()) * sea.sizes["time"])
    return _scaled(lambda: list(map(one, *columns)), share)


def copy(path, output):
    """xarray streaming the file into another."""
    _streamed(path).to_netcdf(output)


def load(path, _output):
    """xarray reading the whole file."""
    xr.load_dataset(path)


def header(path, _output):
    """xarray opening the file."""
    xr.open_dataset(path).close()
