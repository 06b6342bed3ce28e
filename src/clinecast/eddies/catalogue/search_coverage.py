"""Which legs of a Track could be searched for eddies, and what stood in the way of the others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import along_track_km, days_since_1970, position_km

LONGEST_LEG_DAYS = 2.1
"""An eddy passes in a day or two, so one may lie unseen between casts that are further apart."""
TYPICAL_WIDTH_KM = 12
HALOCLINE_DBAR = (90, 150)
"""A cast that lacks any of this misses over half of the usual cores."""
_COARSEST_DBAR = 8
_WATCH_CIRCLE_KM = 3.0
"""A platform that mostly stays this close to one place is moored."""

FAR_APART = "casts are over two days apart"
NO_SALINITY = "casts have no salinity, or that of a fouled sensor"
COARSE = f"samples are over {_COARSEST_DBAR} dbar apart"
TOO_WIDE = f"casts are over {TYPICAL_WIDTH_KM} km apart, the width of a usual eddy"
TOO_SHORT = f"casts do not span {HALOCLINE_DBAR[0]} to {HALOCLINE_DBAR[1]} dbar"
TOO_LITTLE = "there are too few casts, or the water is too uniform or too restless"


@dataclass(frozen=True)
class Coverage:
    """An entry for each leg from one cast to the next."""

    leg_days: np.ndarray
    leg_km: np.ndarray
    obstacle: np.ndarray
    """Why the leg could not be searched; empty if it could."""
    moored: bool

    @classmethod
    def of(cls, track: xr.Dataset, searchable_days: np.ndarray) -> Self:
        """`searchable_days` are the times of the casts in which an eddy would have shown."""
        days = days_since_1970(track.time)
        # A lone bad cast between two good ones leaves no hole.
        good = np.concatenate([[-np.inf], searchable_days, [np.inf]])
        before = np.searchsorted(good, days[:-1], side="right") - 1
        searched = good[before + 1] - good[before] <= LONGEST_LEG_DAYS
        fault = np.where(np.isin(days, searchable_days), "", _cast_faults(track))
        fault = np.where(fault[:-1] != "", fault[:-1], fault[1:])
        leg_km = np.diff(along_track_km(track))
        fault = np.where((fault == TOO_LITTLE) & (leg_km > TYPICAL_WIDTH_KM), TOO_WIDE, fault)
        # The casts' own fault comes second: however good, they would still be too far apart.
        obstacle = np.where(np.diff(days) > LONGEST_LEG_DAYS, FAR_APART, fault)
        return cls(
            leg_days=np.diff(days),
            leg_km=leg_km,
            obstacle=np.where(searched, "", obstacle),
            moored=is_moored(track),
        )

    @property
    def searched(self) -> np.ndarray:
        return self.obstacle == ""

    def lost_shares(self) -> pd.Series:
        """The share of the track, or of a mooring's time, lost to each obstacle; largest first."""
        legs = pd.Series(self.leg_days if self.moored else self.leg_km)
        lost = legs[~self.searched].groupby(self.obstacle[~self.searched]).sum()
        return (lost / legs.sum()).sort_values(ascending=False)


def _cast_faults(track: xr.Dataset) -> np.ndarray:
    """What each cast would lack, if it cannot be searched."""
    if "salinity" not in track:
        return np.full(track.sizes["profile"], NO_SALINITY)
    seen = np.isfinite(track.salinity.values + track.temperature.values)
    dbar = pd.DataFrame(np.where(seen, track.pressure.values.astype("f4"), np.nan).T)
    spacing_dbar = (dbar - dbar.ffill().shift()).median().to_numpy()
    spans = (dbar.min() <= HALOCLINE_DBAR[0]) & (dbar.max() >= HALOCLINE_DBAR[1])
    return np.select(
        [~seen.any(axis=1), ~(spacing_dbar <= _COARSEST_DBAR), ~spans.to_numpy()],
        [NO_SALINITY, COARSE, TOO_SHORT],
        TOO_LITTLE,
    )


def is_moored(track: xr.Dataset) -> bool:
    """With no positions at all, time is the only measure too."""
    places = position_km(track.lon.values, track.lat.values)
    places = places[np.isfinite(places).all(axis=1)]
    if not len(places):
        return True
    away_km = np.linalg.norm(places - np.median(places, axis=0), axis=1)
    return bool(
        np.quantile(away_km, 0.9) <= _WATCH_CIRCLE_KM and np.ptp(days_since_1970(track.time)) > 3
    )
