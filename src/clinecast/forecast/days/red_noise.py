"""Daily anomalies as a sum of AR(1) processes: their fit, and what some means say of others.

A span is a run of days, given by its first day and the one after its last, on a last axis.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps

E_FOLDING_DAYS = np.array([0.2, 3.0, 20.0, 200.0])
"""E-folding times: reading error, weather, the mixed layer's memory, and the ocean's."""
PRIOR_SHARES = np.array([0.15, 0.3, 0.3, 0.25])
"""Of the variance, until a series has shown its own."""
BLOCK_DAYS = 2 ** np.arange(7)
"""The variances are fitted to the changes between neighbouring means of so many days."""
FITTED_DAYS = 2048
"""A whole number of the longest blocks, within the years of days that a Panel holds."""
_PRIOR_CHANGES = 1.0
"""The prior's shape counts for so many changes at each length of block."""
_MOST_CHANGES = 40.0
"""No length counts for more, or the many daily changes would rule the slow processes too."""
_LARGEST_CHANGE = 8.0
"""In mean absolute changes. Keeps a wild reading from ruling a variance."""
_ROUNDS = 60
"""Of the fit. With fewer, the slow processes keep too much of their prior share."""
_LEAST_VARIANCE = 1e-10
"""In the variable's units, squared. Lets a constant series be divided."""


class Means(NamedTuple):
    """Of some series' anomalies, over `spans`. The other fields are on (span, series)."""

    spans: np.ndarray
    values: np.ndarray
    """NaN if unknown."""
    error_variance: np.ndarray


def expected(variances: np.ndarray, known: Means, targets: np.ndarray) -> Means:
    """The means over the spans `targets`, given those `known`: Gaussian conditioning."""
    seen, spans = ~np.isnan(known.values).T, known.spans
    among = np.tensordot(variances.T, covariances(spans[:, None], spans), 1)
    among *= seen[:, :, None] & seen[:, None]
    among += np.where(seen, known.error_variance.T, 1)[..., None] * np.eye(len(spans))
    across = np.tensordot(variances.T, covariances(spans[:, None], targets), 1) * seen[..., None]
    gains = np.linalg.solve(among, across)
    left = covariances(targets, targets).T @ variances - np.einsum("skt,skt->ts", gains, across)
    values = np.einsum("skt,ks->ts", gains, without_gaps(known.values))
    return Means(targets, values, left.clip(min=0))


def means_over(spans: np.ndarray, anomalies: np.ndarray, variances: np.ndarray) -> Means:
    """Of `anomalies` on (day, series), which the adjoining `spans` cover from end to end."""
    firsts, length = spans[:, 0] - spans[0, 0], np.diff(spans)
    counts = np.add.reduceat(~np.isnan(anomalies), firsts, dtype=int)
    values = ratio(np.add.reduceat(without_gaps(anomalies), firsts), counts)
    # With gaps, the days seen are a sample of the span's, drawn without replacement.
    within = (1 - covariances(spans, spans)).T @ variances
    error_variance = within * (length / counts.clip(min=1) - 1) / (length - 1).clip(min=1)
    return Means(spans, values, error_variance)


@cache
def change_variance() -> np.ndarray:
    """On (process, length of block): of the change from one block's mean to the next one's."""
    block = np.stack([0 * BLOCK_DAYS, BLOCK_DAYS], -1)
    return 2 * (covariances(block, block) - covariances(block, block + BLOCK_DAYS[:, None]))


def covariances(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    """On (process, ...): between the means over spans, for processes of unit variance."""
    (first, end), (other_first, other_end) = np.moveaxis(spans, -1, 0), np.moveaxis(others, -1, 0)
    apart = end - other_first, other_end - first, first - other_first, end - other_end
    of_sums = np.tensordot([0.5, 0.5, -0.5, -0.5], _variance_of_sum(abs(np.stack(apart))), (0, 1))
    return of_sums / ((end - first) * (other_end - other_first))


def _variance_of_sum(days: np.ndarray) -> np.ndarray:
    memory_days = E_FOLDING_DAYS.reshape(-1, *(1,) * days.ndim)
    kept, lost = np.exp(-1 / memory_days), -np.expm1(-days / memory_days)
    return (days * (1 + kept) - 2 * kept * lost / (1 - kept)) / (1 - kept)


def fit_variances(anomalies: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """On (process, series), from `FITTED_DAYS` of anomalies on (day, series), with gaps.

    Each day counts by its weight, from 0 to 1. The fit is by maximum likelihood, taking the
    squared changes as independent, with multiplicative steps that keep the variances positive.
    """
    sums, counts = _squared_changes(anomalies, weights)
    mean_squares, counts = sums / counts.clip(min=1), counts.clip(max=_MOST_CHANGES)
    response = change_variance()

    usual = (PRIOR_SHARES @ response)[:, None]
    log_sizes = np.log(mean_squares / usual + _LEAST_VARIANCE)
    total = np.exp((counts * log_sizes).sum(0) / counts.sum(0).clip(min=1))
    squares = counts * mean_squares / total + _PRIOR_CHANGES * usual
    counts = counts + _PRIOR_CHANGES
    shares = PRIOR_SHARES[:, None] * np.ones_like(total)
    for _round in range(_ROUNDS):
        fitted = response.T @ shares
        shares *= (response @ (squares / fitted**2)) / (response @ (counts / fitted))
    return shares * total


def _squared_changes(anomalies: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """On (2, length of block, series): the weighted sum of the squares, and of their weights."""
    sums = np.empty((2, len(BLOCK_DAYS), anomalies.shape[1]), np.float32)
    means = anomalies
    for row, days in enumerate(BLOCK_DAYS):
        change, weight = abs(means[1:] - means[:-1]), weights[days::days]
        count = weight @ ~np.isnan(change)
        change = np.fmax(change, 0)
        usual = weight @ change / count.clip(min=1)
        sums[:, row] = weight @ np.minimum(change, _LARGEST_CHANGE * usual) ** 2, count
        # Where one half is a gap, the other stands for the block.
        halves = means[::2], means[1::2]
        means = (np.fmin(*halves) + np.fmax(*halves)) / 2
    return sums
