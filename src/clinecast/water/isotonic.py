"""The nearest values that never fall, by pooling adjacent violators."""

import numpy as np


def never_falling(values: np.ndarray, weights: np.ndarray, series: np.ndarray) -> np.ndarray:
    """The weighted isotonic regression of many short series, laid end to end.

    `series` numbers the series that each value belongs to.
    """
    # SciPy has this for one series, but importing it would add a quarter to a station's forecast.
    means, weights, rounds = values, weights.astype(float), []
    while (joins_previous := (means[1:] < means[:-1]) & (series[1:] == series[:-1])).any():
        starts_pool = np.concatenate([[True], ~joins_previous])
        pool = np.cumsum(starts_pool.astype(np.intp)) - 1
        totals, weights = np.bincount(pool, means * weights), np.bincount(pool, weights)
        means, series = totals / weights, series.compress(starts_pool)
        rounds.append(pool)
    for pool in reversed(rounds):
        means = means.take(pool)
    return means
