"""Removes density inversions from profiles, by the least unlikely change of their water."""

import numpy as np

from clinecast.water.isotonic import never_falling
from clinecast.water.surface_fits import sigma_fit

NEUTRAL_KG_M3 = 0.002
"""A smaller inversion is left alone."""
_NEWTON_STEPS = 3
_LEAST_VARIANCE = 1e-8


def stabilise(water: np.ndarray, deviation: np.ndarray, judged: np.ndarray) -> None:
    """Change `water` in place until density does not fall with depth, at the levels `judged`.

    `water` holds temperature and practical salinity on (2, level, case, member). `deviation`, on
    (2, level, case), is how uncertain each is: the uncertain levels, and the uncertain one of the
    two variables, move most. `judged` is on (level, case). Unlike mixing, this keeps an inversion
    of temperature that salinity makes up for.
    """
    density = sigma_fit()
    sigma = density(*water)
    if not judged.all():
        sigma[~judged] = np.nan
    densest_above, lightest_below = sigma.copy(), sigma.copy()
    for row in range(1, len(sigma)):
        np.fmax(densest_above[row - 1], sigma[row], out=densest_above[row])
        np.fmin(lightest_below[-row], sigma[-1 - row], out=lightest_below[-1 - row])
    overturned = (densest_above - lightest_below > NEUTRAL_KG_M3) & ~np.isnan(sigma)
    profile, at = _profile_by_profile(overturned)
    if not len(profile):
        return
    flat = water.reshape(2, -1)
    degc, salinity = values = flat.take(at, 1)
    slopes = np.stack([density.by_temperature(degc, salinity), density.by_salinity(degc)])
    direction = slopes * (deviation**2).reshape(2, -1).take(at // sigma.shape[2], 1)
    variance = (slopes * direction).sum(0) + _LEAST_VARIANCE

    target = never_falling(sigma.take(at), 1 / variance, profile)
    target, direction = target.astype(np.float32), direction / variance
    for _step in range(_NEWTON_STEPS):
        values += direction * (target - density(*values))
    flat[0][at], flat[1][at] = values


def _profile_by_profile(marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The profile and the flat position of each mark on (level, ...), from the top down."""
    levels, profiles = len(marked), marked[0].size
    in_order = np.flatnonzero(marked.reshape(levels, profiles).T)
    profile = in_order // levels
    return profile, (in_order - profile * levels) * profiles + profile
