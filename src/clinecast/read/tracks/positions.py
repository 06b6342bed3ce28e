"""Takes the positions that cannot be true out of a Track, and gives lost signs back."""

import numpy as np
import xarray as xr

from clinecast.core.track import FASTEST_KM_PER_DAY, FIX_ERROR_KM, days_since_1970, distance_km

_TIMES_USUAL_SPEED = 10
"""A platform faster than ice, such as a ship, may go this many times its slower legs."""
_STUCK_FIXES = 3
_DOUBTED_FIXES = 3
"""On each side of a jump, these are judged one by one, and those beyond as one stretch."""
# Signs of longitude and latitude, and what a fix counts for if it is read with them.
_READINGS = np.array([[1, 1, 1.0], [-1, 1, 0.5], [1, -1, 0.5], [-1, -1, 0.4]])
_LOST_MINUS_WEIGHT = 0.9
"""A western longitude loses its sign more often than an eastern one gains one."""
_PENALTY_PER_KM = 1e-4
"""Of two drifts that keep as many fixes, the shorter is taken."""


def possible_positions(track: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Longitude and latitude, both NaN where they are off the globe or a receiver's 0, 0."""
    lon, lat = track.lon.values, track.lat.values
    possible = (np.abs(lon) <= 360) & (np.abs(lat) <= 90) & ((lon != 0) | (lat != 0))
    return np.where(possible, lon, np.nan), np.where(possible, lat, np.nan)


def mend_positions(track: xr.Dataset) -> tuple[xr.Dataset, list[str]]:
    """The Track with NaN for each false position, and a line for each kind of change."""
    given = np.isfinite(track.lon.values + track.lat.values)
    lon, lat = possible_positions(track)
    fixes = np.flatnonzero(np.isfinite(lon))
    stuck = _stuck(lon[fixes], lat[fixes])
    signs = np.full((len(lon), 2), np.nan)
    fixes = fixes[~stuck]
    signs[fixes] = _drift_signs(days_since_1970(track.time)[fixes], lon[fixes], lat[fixes])
    unknown = np.isnan(signs[:, 0])
    counts = {
        "Dropped positions at 0, 0 or off the globe": (given & np.isnan(lon)).sum(),
        "Dropped positions repeated by a stuck receiver": stuck.sum(),
        "Dropped positions too far from the rest of the drift": unknown[fixes].sum(),
        "Changed the sign of positions that mirror the drift": (signs < 0).any(axis=1).sum(),
        "Casts left with no position": unknown.sum(),
    }
    mended = track.assign_coords(
        lon=track.lon.copy(data=lon * signs[:, 0]), lat=track.lat.copy(data=lat * signs[:, 1])
    )
    return mended, [f"{what}: {count:,}." for what, count in counts.items() if count]


def _stuck(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Marks the repeats in each run of equal fixes, unless the platform is moored."""
    moved = (np.diff(lon, prepend=np.nan) != 0) | (np.diff(lat, prepend=np.nan) != 0)
    run = np.cumsum(moved)
    drifts = moved.sum() > _STUCK_FIXES
    return drifts & ~moved & (np.bincount(run)[run] >= _STUCK_FIXES)


def _drift_signs(days: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """On (fix, 2): the signs that join the most fixes into one possible drift; NaN for the rest."""
    legs_km, leg_days = distance_km(lon[:-1], lat[:-1], lon[1:], lat[1:]), np.diff(days)
    # Casts that share a stamp were taken at unknown times within the usual gap.
    apart = leg_days > 0
    if not apart.any():
        return np.ones((len(days), 2))
    least_days = 0 if apart.all() else np.median(leg_days[apart])
    usual = np.quantile(legs_km[apart] / leg_days[apart], 0.25)
    fastest = max(FASTEST_KM_PER_DAY, _TIMES_USUAL_SPEED * usual)

    def in_reach(km: np.ndarray, elapsed_days: np.ndarray) -> np.ndarray:
        return km <= fastest * np.maximum(elapsed_days, least_days) + FIX_ERROR_KM

    jumps = np.flatnonzero(~in_reach(legs_km, leg_days)) + 1
    if not jumps.size:
        return np.ones((len(days), 2))
    cuts = jumps[:, None] + np.arange(-_DOUBTED_FIXES, _DOUBTED_FIXES + 1)
    bounds = np.union1d(np.clip(cuts, 0, len(days)), [0, len(days)])

    # The best chain of stretches, each under one of the readings, by dynamic programming.
    first, last = (np.repeat(ends, len(_READINGS)) for ends in (bounds[:-1], bounds[1:] - 1))
    lon_sign, lat_sign, weight = np.tile(_READINGS, (len(bounds) - 1, 1)).T
    weight = np.where(
        (lon_sign < 0) & (lat_sign > 0) & (lon[first] > 0), _LOST_MINUS_WEIGHT, weight
    )
    total, previous = weight * (last - first + 1), np.full(len(first), -1)
    end_lon, end_lat = lon[last] * lon_sign, lat[last] * lat_sign
    for stretch in range(len(_READINGS), len(first)):
        earlier, start = slice(stretch - stretch % len(_READINGS)), first[stretch]
        place = lon[start] * lon_sign[stretch], lat[start] * lat_sign[stretch]
        km = distance_km(end_lon[earlier], end_lat[earlier], *place)
        joins = in_reach(km, days[start] - days[last[earlier]])
        if joins.any():
            offers = np.where(joins, total[earlier] - _PENALTY_PER_KM * km, -np.inf)
            previous[stretch] = offers.argmax()
            total[stretch] += offers.max()
    signs, stretch = np.full((len(days), 2), np.nan), int(total.argmax())
    while stretch >= 0:
        signs[first[stretch] : last[stretch] + 1] = lon_sign[stretch], lat_sign[stretch]
        stretch = previous[stretch]
    return signs
