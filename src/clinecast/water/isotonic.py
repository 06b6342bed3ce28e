"""The nearest values that never fall, by pooling adjacent violators."""

import numpy as np


def never_falling(values: np.ndarray, weights: np.ndarray, series: np.ndarray) -> np.ndarray:
    """The weighted isotonic regression of many short series, laid end to end.

    `series` numbers the series that each value belongs to.
    """
    # SciPy has this for one series, but importing it would add a quarter to a station's forecast.
    totals, weights = values * weights.astype(float), weights.astype(float)
    pool_starts = np.arange(len(values))
    while True:
        means = totals / weights
        joins_previous = (means[1:] < means[:-1]) & (series[1:] == series[:-1])
        if not joins_previous.any():
            return np.repeat(means, np.diff(pool_starts, append=len(values)))
        starts_pool = np.concatenate([[True], ~joins_previous])
        pool = np.cumsum(starts_pool) - 1
        totals, weights = np.bincount(pool, totals), np.bincount(pool, weights)
        pool_starts, series = pool_starts[starts_pool], series[starts_pool]
