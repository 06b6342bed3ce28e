"""What the policy keeps of the drift: how fast it goes, and where the last eddy lay."""

from typing import NamedTuple

import numpy as np

from clinecast.core.track import FASTEST_KM_PER_DAY, FIX_ERROR_KM, USUAL_KM_PER_DAY, position_km
from clinecast.eddies.catalogue.crossings import EDDY_KM_PER_DAY
from clinecast.nets.arrays import Array, namespace

_RECENT_DAYS, _USUAL_DAYS = 0.25, 60.0
"""The memories of the two speeds."""
_PRIOR_DAYS = 5.0
"""At the start, the Arctic's usual speed counts for as many days."""
_EDDY_REACH_KM = 7.0


class DriftMemory(NamedTuple):
    """As of the latest cast. Places are `position_km`, and what is not known is NaN."""

    day: Array
    place_km: Array
    km_per_day: Array
    usual_km_per_day: Array
    eddy_day: Array
    eddy_place_km: Array


NO_DRIFT_MEMORY = DriftMemory(
    day=np.float64(np.nan),
    place_km=np.full(3, np.nan),
    km_per_day=np.float64(np.nan),
    usual_km_per_day=np.float64(USUAL_KM_PER_DAY),
    eddy_day=np.float64(np.nan),
    eddy_place_km=np.full(3, np.nan),
)


def update_drift(
    last: DriftMemory, day: Array, lon_deg: Array, lat_deg: Array, in_eddy: Array
) -> DriftMemory:
    """After one more cast. A position that is missing, at 0, 0 or out of reach gives no speed."""
    xp = namespace(day)
    place_km = xp.where(xp.abs(lat_deg) > 0, position_km(lon_deg, lat_deg, xp), xp.nan)
    days, km = day - last.day, _apart_km(place_km, last.place_km)
    measured = (days > 0) & (km <= FASTEST_KM_PER_DAY * days + FIX_ERROR_KM)
    speed = xp.minimum(km / xp.where(measured, days, 1.0), FASTEST_KM_PER_DAY)

    def faded(mean: Array, memory_days: Array) -> Array:
        return speed + (xp.where(xp.isnan(mean), speed, mean) - speed) * xp.exp(-days / memory_days)

    usual = faded(last.usual_km_per_day, xp.minimum(day + _PRIOR_DAYS, _USUAL_DAYS))
    return DriftMemory(
        day=day,
        place_km=place_km,
        km_per_day=xp.where(measured, faded(last.km_per_day, _RECENT_DAYS), xp.nan),
        usual_km_per_day=xp.where(measured, usual, last.usual_km_per_day),
        eddy_day=xp.where(in_eddy, day, last.eddy_day),
        eddy_place_km=xp.where(in_eddy, place_km, last.eddy_place_km),
    )


def chance_of_meeting_again(drift: DriftMemory) -> Array:
    """From 1 where the last eddy was just seen, down to 0. Its place grows less sure by the day."""
    xp = namespace(drift.day)
    spread_km = _EDDY_REACH_KM + EDDY_KM_PER_DAY * (drift.day - drift.eddy_day)
    away = _apart_km(drift.place_km, drift.eddy_place_km) / spread_km
    focus = _EDDY_REACH_KM / spread_km
    chance = focus * focus * xp.exp(-away * away / 2)
    return xp.where(xp.isnan(chance), 0.0, chance)


def _apart_km(place_km: Array, other_km: Array) -> Array:
    xp, step_km = namespace(place_km), place_km - other_km
    return xp.sqrt(xp.sum(step_km * step_km, axis=-1))
