"""Chooses the place that a page shows, and the times where it cannot show all."""

import numpy as np
import xarray as xr

from clinecast.water.locate import Sites, Where

LIVE_STEPS = 3
"""By default a page shows a place that was observed in so many last steps."""
FROZEN_DEGC = -1.5
"""Analyses hold the sea under ice at about -1.8 degC."""


def values_by_place(temperature: xr.DataArray, sites: Sites) -> np.ndarray:
    """How many valid values each place holds."""
    others = [dim for dim in temperature.dims if dim not in sites.sizes]
    return temperature.count(others).transpose(*sites.sizes).values.ravel()


def shown_place(sites: Sites, temperature: xr.DataArray, at: Where | None) -> int:
    """The place asked for, else the most central of the fullest ones, in open water if any is."""
    if at is not None:
        return sites.find(at).place
    counts = values_by_place(temperature, sites)
    thawed = values_by_place(temperature.where(temperature > FROZEN_DEGC), sites) > 0
    if thawed.any():
        counts = counts * thawed
    fullest = np.flatnonzero(counts >= np.quantile(counts[counts >= min(counts.max(), 1)], 0.75))
    position = np.nan_to_num(np.stack([np.exp(1j * np.radians(sites.lon)), np.radians(sites.lat)]))
    away = (abs(position[:, fullest] - position[:, fullest].mean(1, keepdims=True)) ** 2).sum(0)
    return int(fullest[away.argmin()])


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of the positions below `count`, evenly spread, the last among them."""
    return np.unique(np.linspace(count - 1, 0, min(count, most)).round().astype(int))
