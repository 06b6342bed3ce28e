"""Which casts the warning reads.

Casts are picked by their age and distance, never by their count, so any spacing will do, and
repeated, short or empty casts do no harm.
"""

from typing import NamedTuple

import numpy as np

from clinecast.core.track import FASTEST_KM_PER_DAY, FIX_ERROR_KM, USUAL_KM_PER_DAY, position_km
from clinecast.nets.arrays import Array, like, namespace

HISTORY_DAYS = 32.0
"""No older cast can change the answer."""
_STALE_DAYS = 6.5
"""An older cast cannot stand for a recent one."""
_RECENT_LAG_DAYS = np.array([0, 2.5, 8.5, 17, 29, 47, 71, 107]) / 24
LONGEST_LAG_DAYS = 28.0
"""Of the casts that are older, only the latest can be chosen."""
_BACKGROUND_LAG_DAYS = np.geomspace(0.9, LONGEST_LAG_DAYS, 24)
STEPS = len(_RECENT_LAG_DAYS)

_ODD_MINUTES_DAYS = 0.00137
"""Keeps a lag from falling exactly on a cast, where rounding would decide."""
_LAG_DAYS = np.concatenate([_RECENT_LAG_DAYS, _BACKGROUND_LAG_DAYS])
_LAG_DAYS[1:] -= _ODD_MINUTES_DAYS
_OLDEST_DAYS = (
    np.repeat([_STALE_DAYS, HISTORY_DAYS], [STEPS, len(_BACKGROUND_LAG_DAYS)]) - _ODD_MINUTES_DAYS
)

_BACKGROUND_CASTS = 11
_BACKGROUND_KM = 32.0
"""Outside any eddy that the buoy is in, but in the same waters."""
_KM_PER_DAY_AT_REST = 0.7
"""Water passes a stalled buoy too."""
_WORST_MISFIT = 99.0


class Choice(NamedTuple):
    """For each answer, the `STEPS` recent casts, newest first, and then the background's."""

    cast: Array
    found: Array
    age_days: Array
    away_km: Array
    """Like `age_days`, of the recent casts alone."""


def choose_casts(now: Array, days: Array, lon: Array, lat: Array, usable: Array) -> Choice:
    """The casts behind the answer at each time in `now`. `days` is in order, as float64."""
    xp = namespace(days)
    cast, exists = _latest_usable(days, usable, now[:, None] - like(_LAG_DAYS, days))
    age = xp.astype(now[:, None] - days[cast], xp.float32)
    found = exists & (age < like(_OLDEST_DAYS, age))
    away = _distance_from_newest_km(lon[cast], lat[cast], age)
    reach = (away + _KM_PER_DAY_AT_REST * age)[:, STEPS:] * (1 / _BACKGROUND_KM)
    misfit = xp.where(found[:, STEPS:], xp.abs(xp.log(reach)), _WORST_MISFIT)
    best = xp.argsort(misfit, axis=-1)[:, :_BACKGROUND_CASTS] + STEPS

    def kept(values: Array) -> Array:
        return xp.concat([values[:, :STEPS], xp.take_along_axis(values, best, axis=1)], axis=1)

    return Choice(kept(cast), kept(found), age[:, :STEPS], away[:, :STEPS])


def _latest_usable(days: Array, usable: Array, until: Array) -> tuple[Array, Array]:
    """The last usable cast by each time in `until`, and whether there is one."""
    xp = namespace(days)
    usable_before = xp.cumulative_sum(xp.astype(usable, xp.int64), include_initial=True)
    count = usable_before[xp.searchsorted(days, until, side="right")]
    return xp.searchsorted(usable_before[1:], count, side="left"), count > 0


def _distance_from_newest_km(lon: Array, lat: Array, age_days: Array) -> Array:
    """A position that is missing, at 0, 0 or out of reach gives way to the usual drift."""
    xp = namespace(lon)
    place = position_km(lon, lat, xp)
    apart = xp.astype(place - place[:, :1], xp.float32)
    away = xp.sqrt(xp.sum(apart * apart, axis=-1))
    placed = (away <= FASTEST_KM_PER_DAY * age_days + FIX_ERROR_KM) & (xp.abs(lat) > 0)
    return xp.where(placed, away, USUAL_KM_PER_DAY * age_days)
