"""Members for a forecast that was saved without any, from its intervals alone."""

import numpy as np
import xarray as xr

from clinecast.core.nan_math import standardised
from clinecast.core.record import variables
from clinecast.core.saved_forecast import PARTS
from clinecast.forecast.distribution import Distribution

_OTHER_WATER_DEGC, _OTHER_WATER_M = 8.0, 1000.0
"""Two levels that differ by this much share 1/e of their error. A mixed layer moves as one."""


def members_from_interval(saved: xr.Dataset, count: int, seed: int) -> xr.Dataset:
    """`saved` with a first dimension `member`. A member strays alike at all times and places."""
    degc = saved["temperature"].variable.transpose("depth", ...)
    depth_m = saved["depth"].values
    random = np.random.default_rng(seed)
    members = {}
    for name in variables(saved):
        parts = (saved[name + part].transpose(*degc.dims).values for part in PARTS)
        forecast = Distribution(*parts)
        fresh = standardised(random.normal(size=(count, len(depth_m))), 0)
        fresh = fresh.T.reshape(len(depth_m), count, *(1,) * (degc.ndim - 1))
        errors = [np.broadcast_to(fresh[0], (count, *degc.shape[1:]))]
        for level in range(1, len(depth_m)):
            apart = np.nan_to_num(abs(degc.values[level] - degc.values[level - 1]))
            apart /= _OTHER_WATER_DEGC
            kept = np.exp(-apart - (depth_m[level] - depth_m[level - 1]) / _OTHER_WATER_M)
            errors.append(kept * errors[-1] + np.sqrt(1 - kept**2) * fresh[level])
        drawn = forecast.mean + np.nan_to_num(forecast.deviation) * np.stack(errors, 1)
        members[name] = xr.Variable(("member", *degc.dims), drawn.astype("f4"), saved[name].attrs)
    return saved.assign(members)
