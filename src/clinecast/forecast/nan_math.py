"""Sums, means and ratios that skip gaps."""

import numpy as np


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, quietly NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.float32("nan"), bottom)


def without_gaps(values: np.ndarray) -> np.ndarray:
    """`values` with zero for NaN, ready to be summed."""
    filled = np.array(values)
    np.copyto(filled, 0, where=np.isnan(filled))
    return filled


def mean_observed(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not gaps; quietly NaN where all are."""
    return ratio(without_gaps(values).sum(axis), (~np.isnan(values)).sum(axis, values.dtype))
