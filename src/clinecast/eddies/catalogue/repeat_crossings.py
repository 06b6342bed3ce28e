"""Links the crossings of one eddy, by one buoy or by several."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970, distance_km
from clinecast.eddies.catalogue.crossings import EDDY_KM_PER_DAY, crossing_days
from clinecast.eddies.catalogue.isopycnals import M_PER_DBAR

_USUAL_RADIUS_KM = 6.0
"""Stands in where none was fitted."""
_LONGEST_DAYS = 30.0
"""After longer, an eddy could be anywhere among several that are much like it."""
_LONGEST_MOORED_DAYS = 3.0
"""An eddy that has left a mooring for longer has gone by."""
_SAME_CORE_KG_M3 = 0.15
"""In the halocline, about 10 m of error in the core's depth."""
_SAME_CORE_DEGC = 0.1
_OFF_CENTRE_SHARE = 0.5
"""Of its temperature anomaly, which a pass near an eddy's edge may miss."""
_CORE_DBAR = 5


def core_temperature(track: xr.Dataset, crossings: pd.DataFrame) -> np.ndarray:
    """In situ, in degC, in the cast nearest the centre that sampled the core."""
    days, found = days_since_1970(track.time), np.full(len(crossings), np.nan)
    core_dbar = crossings.core_depth.to_numpy() / M_PER_DBAR
    for row, (start, centre, end) in enumerate(zip(*crossing_days(crossings), strict=True)):
        casts = np.flatnonzero((days >= start) & (days <= end))
        levels = np.abs(track.pressure.values - core_dbar[row]) <= _CORE_DBAR
        degc = pd.DataFrame(track.temperature.values[casts][:, levels]).mean(axis=1).to_numpy()
        seen = np.isfinite(degc)
        if seen.any():
            found[row] = degc[seen][np.abs(days[casts[seen]] - centre).argmin()]
    return found.round(3)


def number_eddies(crossings: pd.DataFrame, moorings: Collection[str] = ()) -> np.ndarray:
    """A number for each crossing, from 1 in order of time. Those of one eddy share it.

    A crossing joins the earlier one that it matches best in place, core density and temperature.
    One that lacks any of these joins none.
    """
    days = days_since_1970(crossings.centre)
    order = np.argsort(days, kind="stable")
    in_turn, days = crossings.iloc[order], days[order]
    numbers = np.zeros(len(days), int)
    for row, first in enumerate(np.searchsorted(days, days - _LONGEST_DAYS)):
        this, earlier = in_turn.iloc[row], in_turn.iloc[first:row]
        since_days = days[row] - days[first:row]
        misfit = _misfit(this, earlier, since_days)
        if this.buoy in moorings:
            misfit[(earlier.buoy == this.buoy) & (since_days > _LONGEST_MOORED_DAYS)] = np.inf
        if (misfit <= 1).any():
            numbers[row] = numbers[first + np.nanargmin(misfit)]
        else:
            numbers[row] = numbers.max() + 1
    return numbers[np.argsort(order)]


def _misfit(this: pd.Series, earlier: pd.DataFrame, since_days: np.ndarray) -> np.ndarray:
    """The largest difference from each earlier crossing, as a share of what one eddy allows."""
    apart_km = distance_km(
        earlier.longitude.to_numpy(), earlier.latitude.to_numpy(), this.longitude, this.latitude
    )
    radii_km = np.nan_to_num([*earlier.radius, this.radius], nan=_USUAL_RADIUS_KM)
    reach_km = radii_km[:-1] + radii_km[-1] + EDDY_KM_PER_DAY * since_days
    anomaly = np.fmax(earlier.core_temperature_anomaly.abs(), abs(this.core_temperature_anomaly))
    same_degc = np.fmax(_SAME_CORE_DEGC, _OFF_CENTRE_SHARE * anomaly)
    shares = [
        apart_km / reach_km,
        (earlier.core_density - this.core_density).abs() / _SAME_CORE_KG_M3,
        (earlier.core_temperature - this.core_temperature).abs() / same_degc,
    ]
    return np.where(earlier.polarity == this.polarity, np.max(shares, axis=0), np.inf)
