"""The seasonal mean of a Panel: that of each month, or for weeks a smooth cycle."""

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.forecast.panel import Panel

HARMONICS = 3
"""Of the year, in the cycle of weeks. A week's own mean over a few years is mostly weather."""
NEARBY_WEEKS = 3
"""Weeks this near in the year share their statistics."""
_RIDGE_WEEKS = 0.01
"""Holds a harmonic that a long gap leaves free, and is too weak to bend any other."""


def seasonal_sums(axis: TimeAxis, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sum and count, by season, of the observed `values`, which start at the first step."""
    seasons = axis.season(np.arange(len(values)))
    totals = np.zeros((2, axis.per_year, *values.shape[1:]), np.float32)
    for season in range(axis.per_year):
        same_season = values[seasons == season]
        totals[0, season] = without_gaps(same_season).sum(0)
        totals[1, season] = (~np.isnan(same_season)).sum(0, np.int16)
    if isinstance(axis, WeekAxis):
        shifts = range(-NEARBY_WEEKS, NEARBY_WEEKS + 1)
        totals = np.mean([np.roll(totals, shift, 1) for shift in shifts], 0)
    return totals[0], totals[1]


def seasonal_mean(panel: Panel, last_step: int, steps: np.ndarray) -> np.ndarray:
    """At `steps`, from the values up to `last_step`; NaN in a season never observed."""
    return seasonal_mean_of(panel.axis, panel.values[: last_step + 1], steps)


def seasonal_mean_of(axis: TimeAxis, known: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The same from any values on (step, ...) that start at the first step."""
    sums, counts = seasonal_sums(axis, known)
    if not isinstance(axis, WeekAxis):
        return ratio(sums, counts)[axis.season(steps)]
    amplitudes = fit_harmonics(axis.phase(np.arange(len(known))), known)
    cycle = np.tensordot(harmonics(axis.phase(steps)), amplitudes, 1).astype(np.float32)
    return np.where((counts > 0)[axis.season(steps)], cycle, np.nan)


def harmonics(phase: np.ndarray, count: int = HARMONICS) -> np.ndarray:
    """On a new last axis: one, then the cosines and the sines of the year's harmonics."""
    angles = phase[..., None] * np.arange(1, count + 1)
    return np.concatenate([np.ones_like(angles[..., :1]), np.cos(angles), np.sin(angles)], -1)


def fit_harmonics(phase: np.ndarray, values: np.ndarray) -> np.ndarray:
    """On (term, ...): each series' least-squares amplitudes, from `values` on (time, ...)."""
    return fit_terms(harmonics(phase), [_RIDGE_WEEKS] * 2 * HARMONICS, values)


def fit_terms(terms: np.ndarray, ridges: list[float], values: np.ndarray) -> np.ndarray:
    """The same for any `terms` on (time, term): a constant, and then one for each of `ridges`."""
    series, count = values.reshape(len(values), -1), terms.shape[1]
    products = (terms[:, :, None] * terms[:, None]).reshape(len(terms), -1)
    gram = (~np.isnan(series).T @ products).reshape(-1, count, count)
    # The mean itself is not held back, or the cycle would lean towards zero degrees.
    gram += np.diag([np.finfo(np.float32).eps, *ridges])
    amplitudes = np.linalg.solve(gram, (without_gaps(series).T @ terms)[..., None])
    return amplitudes[..., 0].T.reshape(count, *values.shape[1:])
