"""Which casts the warning reads, and their screening: causal array code that exports to ONNX.

`xp` is NumPy or torch. Casts are picked by their age and distance, never by their count, so any
spacing will do, and repeated, short or empty casts do no harm.
"""

from types import ModuleType
from typing import NamedTuple

import numpy as np

from clinecast.core.track import FASTEST_KM_PER_DAY, FIX_ERROR_KM, USUAL_KM_PER_DAY, position_km
from clinecast.eddies.catalogue.isopycnals import LEVEL_M, Array, layer_means

HISTORY_DAYS = 32.0
"""No older cast can change the answer."""
_STALE_DAYS = 6.5
_RECENT_DAYS = np.array([0, 2.5, 8.5, 17, 29, 47, 71, 107]) / 24
# The odd minutes keep a lag from falling exactly on a cast, where rounding would decide.
_LAG_DAYS = np.concatenate([_RECENT_DAYS, np.geomspace(0.9, 28, 24)]) - 0.00137 * (
    np.arange(32) > 0
)
STEPS = len(_RECENT_DAYS)
_BACKGROUND_CASTS = 11
_BACKGROUND_KM = 32.0
_KM_PER_DAY_AT_REST = 0.7
_LEAST_SAMPLES = 24

# Every level near the surface, where lenses are thin, and every other one below.
KEPT_LEVELS = np.concatenate([np.arange(24), np.arange(25, 72, 2)])
DEPTH_M = LEVEL_M[KEPT_LEVELS]


class Choice(NamedTuple):
    """For each answer, the `STEPS` recent casts, newest first, and then the background's."""

    cast: Array
    found: Array
    age_days: Array
    away_km: Array


def density(temperature: Array, salinity: Array) -> Array:
    """Potential density less 1027.3 kg/m3: a fit to TEOS-10 for 24-36, -2-12 degC, 0-300 dbar."""
    t, s = temperature, salinity - 34.0
    return s * (0.805934 - 0.00266467 * t) + t * (-0.0494921 + t * (-0.00682866 + 5.33061e-5 * t))


def usable_casts(salinity: Array, xp: ModuleType = np) -> Array:
    """Which raw casts, on (cast, `COLUMNS`), are more than stubs."""
    return xp.sum(xp.astype(salinity > 2.0, xp.float32), axis=-1) >= _LEAST_SAMPLES


def screened_levels(temperature: Array, salinity: Array, xp: ModuleType = np) -> Array:
    """Density and temperature on (2, cast, level), less impossible values and inversions."""
    # Less 34, salinities add up exactly in float32, in whatever order a runtime takes them.
    means = layer_means(xp.stack([temperature, salinity - 34.0]), xp)
    t, s = xp.unstack(xp.take(means, xp.asarray(KEPT_LEVELS), axis=-1))
    s = s + 34.0
    rho = xp.where((xp.abs(s - 28.0) < 12.0) & (xp.abs(t - 16.2) < 18.8), density(t, s), xp.nan)
    # A spike, or the top of a fouled stretch, leaves light water under heavy.
    inverted = rho[:, :-1] - rho[:, 1:] > 0.03
    bad = xp.concat([inverted[:, :1], inverted[:, 1:] | inverted[:, :-1], inverted[:, -1:]], axis=1)
    return xp.where(bad | xp.isnan(rho), xp.nan, xp.stack([rho, t]))


def choose_casts(
    now: Array, days: Array, lon: Array, lat: Array, usable: Array, xp: ModuleType = np
) -> Choice:
    """The casts behind the answer at each time in `now`. `days` is in order, as float64."""
    limit = now[:, None] - xp.asarray(_LAG_DAYS)
    number = xp.where(usable, xp.arange(days.shape[0]), -1)
    if xp is np:
        latest = np.maximum.accumulate(np.append(-1, number))[np.searchsorted(days, limit, "right")]
    else:  # ONNX has no binary search
        latest = xp.max(xp.where(days <= limit[..., None], number, -1), axis=-1)
    cast = xp.clip(latest, 0, None)
    age = xp.astype(now[:, None] - days[cast], xp.float32)
    oldest = np.where(np.arange(len(_LAG_DAYS)) < STEPS, _STALE_DAYS, HISTORY_DAYS) - 0.00137
    found = (latest >= 0) & (age < xp.asarray(oldest.astype(np.float32)))
    place = position_km(lon[cast], lat[cast], xp)
    apart = xp.astype(place - place[:, :1], xp.float32)
    away = xp.sqrt(xp.sum(apart * apart, axis=-1))
    # A position that is missing, at 0, 0 or out of reach gives way to the usual drift.
    placed = (away <= FASTEST_KM_PER_DAY * age + FIX_ERROR_KM) & (xp.abs(lat[cast]) > 0)
    away = xp.where(placed, away, USUAL_KM_PER_DAY * age)
    # The background should lie outside any eddy that the buoy is in, but in the same waters.
    reach = (away + _KM_PER_DAY_AT_REST * age)[:, STEPS:] * (1 / _BACKGROUND_KM)
    misfit = xp.where(found[:, STEPS:], xp.abs(xp.log(reach)), 99.0)
    best = xp.argsort(misfit, axis=-1)[:, :_BACKGROUND_CASTS] + STEPS

    def kept(values: Array) -> Array:
        return xp.concat([values[:, :STEPS], xp.take_along_axis(values, best, axis=1)], axis=1)

    return Choice(kept(cast), kept(found), age[:, :STEPS], away[:, :STEPS])
