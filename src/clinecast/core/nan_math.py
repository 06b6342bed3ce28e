"""Sums, means and ratios that skip gaps."""

import numpy as np

_LEAST_VARIANCE = 1e-12


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, quietly NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.float32("nan"), bottom)


def without_gaps(values: np.ndarray) -> np.ndarray:
    """`values` with zero for NaN, ready to be summed."""
    # Clearing a NaN's bits takes no branch, so it is several times faster than `where`.
    bits = values.view(f"i{values.itemsize}")
    return (bits * ~np.isnan(values)).view(values.dtype)


def mean_observed(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not gaps; quietly NaN where all are."""
    return ratio(without_gaps(values).sum(axis), (~np.isnan(values)).sum(axis, values.dtype))


def standardised(values: np.ndarray, axis: int) -> np.ndarray:
    """With a mean of zero and a variance of one along `axis`; zero where they do not vary."""
    centred = values - np.expand_dims(mean_observed(values, axis), axis)
    variance = np.expand_dims(mean_observed(centred**2, axis), axis)
    return centred / np.sqrt(np.maximum(variance, _LEAST_VARIANCE))


def quantiles_observed(values: np.ndarray, shares: list[float], fewest: float) -> np.ndarray:
    """As `numpy.nanquantile` along the first axis, which is a hundred times slower.

    NaN where a series has under `fewest` values.
    """
    if not len(values):
        return np.full((len(shares), *values.shape[1:]), np.nan, values.dtype)
    ranked, count = np.sort(values, 0), (~np.isnan(values)).sum(0)
    rank = np.multiply.outer(shares, (count - 1).clip(min=0))
    low, high = (
        np.take_along_axis(ranked, end(rank).astype(int), 0) for end in (np.floor, np.ceil)
    )
    return np.where(count >= fewest, low + (high - low) * (rank % 1), np.nan).astype(values.dtype)
