"""The seasonal mean of a Panel, and means that skip gaps."""

import numpy as np

from clinecast.forecast.panel import Panel


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, quietly NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.float32("nan"), bottom)


def without_gaps(values: np.ndarray) -> np.ndarray:
    """`values` with zero for NaN, ready to be summed."""
    return np.where(np.isnan(values), 0, values)


def seasonal_sums(panel: Panel, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sum and count, by season, of the observed `values`, which start at the panel's first step."""
    period = panel.axis.per_year
    sums, counts = np.zeros((2, period, *values.shape[1:]), np.float32)
    for first, season in enumerate(panel.axis.season(np.arange(period))):
        same_season = values[first::period]
        sums[season] = without_gaps(same_season).sum(0)
        counts[season] = (~np.isnan(same_season)).sum(0, np.int16)
    return sums, counts


def seasonal_mean(panel: Panel, last_step: int) -> np.ndarray:
    """On (season, place, depth, variable), up to `last_step`; NaN for a season never observed."""
    return ratio(*seasonal_sums(panel, panel.values[: last_step + 1]))


def mean_observed(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not gaps; quietly NaN where all are."""
    return ratio(without_gaps(values).sum(axis), (~np.isnan(values)).sum(axis, values.dtype))
