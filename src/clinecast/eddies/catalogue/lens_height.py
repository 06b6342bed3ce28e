"""A lens's pressure anomaly against depth, fitted as a bell with unequal halves."""

from dataclasses import dataclass

import numpy as np

# What is tried, in thicknesses. The catalogue's own core and thickness are only a first guess.
_CORE_SHIFTS = np.linspace(-0.5, 0.5, 21)
_HALF_HEIGHTS = np.geomspace(0.2, 1.1, 10)
_SHIFT_SPREAD, _LOG_HEIGHT_SPREAD = 0.25, 0.45
_INDEPENDENT_LEVELS = 10
"""Neighbouring levels share their errors, so a profile counts as this many values."""


@dataclass(frozen=True)
class Bell:
    """Heights are Gaussian scales: from the core to the greatest density anomaly."""

    core_m: float
    upper_m: float
    lower_m: float
    geopotential: np.ndarray
    """m2/s2 at the core, for each cast."""


def fit_bell(
    geopotential: np.ndarray,
    inside: np.ndarray,
    depth_m: np.ndarray,
    usual_sigma: np.ndarray,
    *,
    core_m: float,
    thickness_m: float,
    sign: int,
) -> Bell:
    """`geopotential` is an anomaly on (cast, depth), from any level. `sign` is 1 for a high.

    Each cast may add a constant, and a multiple of the background's density: that is what a wave
    or a meander adds when it lifts all surfaces alike.
    """
    grid = np.meshgrid(_CORE_SHIFTS, _HALF_HEIGHTS, _HALF_HEIGHTS)
    shift, upper, lower = (axis.reshape(-1, 1) for axis in grid)
    below = (depth_m - core_m) / thickness_m - shift
    bells = np.exp(-((below / np.where(below > 0, lower, upper)) ** 2) / 2)
    heave = np.linalg.qr(np.stack([np.ones_like(depth_m), usual_sigma], 1))[0]
    bells -= bells @ heave @ heave.T
    mean = sign * geopotential[inside].mean(0)
    mean -= mean @ heave @ heave.T

    power = (bells**2).sum(1)
    explained = np.maximum(bells @ mean, 0) ** 2 / power
    misfit = np.maximum(mean @ mean - explained, 1e-30)
    prior_penalty = (shift / _SHIFT_SPREAD) ** 2
    prior_penalty += (np.log(2 * upper) ** 2 + np.log(2 * lower) ** 2) / _LOG_HEIGHT_SPREAD**2
    best = (_INDEPENDENT_LEVELS * np.log(misfit) + prior_penalty[:, 0]).argmin()
    return Bell(
        core_m=core_m + thickness_m * shift[best, 0],
        upper_m=thickness_m * upper[best, 0],
        lower_m=thickness_m * lower[best, 0],
        geopotential=geopotential @ bells[best] / power[best],
    )
