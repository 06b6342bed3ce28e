"""Fills the months that some components lack from those that others have."""

import numpy as np

from clinecast.core.nan_math import without_gaps

_ROUNDS = 8
_RIDGE = 0.05
"""Of a component's variance. Predictors overlap, so their covariance is nearly singular."""


def equal_rows(seen: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each distinct row of the mask `seen`, with the numbers of the rows that equal it."""
    groups: dict[bytes, list[int]] = {}
    for number, row in enumerate(seen):
        groups.setdefault(row.tobytes(), []).append(number)
    return [(seen[rows[0]], np.array(rows)) for rows in groups.values()]


def conditioned_on_seen(covariance: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a Gaussian: the unseen parts' regression on the seen, and their remaining covariance."""
    among_seen = covariance[seen][:, seen]
    ridge = _RIDGE * np.diag(np.diag(among_seen) + _RIDGE)
    across = covariance[seen][:, ~seen]
    slopes = np.linalg.solve(among_seen + ridge, across)
    return slopes, covariance[~seen][:, ~seen] - across.T @ slopes


def filled(values: np.ndarray) -> np.ndarray:
    """Standardised `values` on (month, component), with gaps filled by expectation-maximisation."""
    result, covariance = without_gaps(values), np.eye(values.shape[1])
    groups = [(seen, rows) for seen, rows in equal_rows(~np.isnan(values)) if not seen.all()]
    if not groups:
        return result
    for _ in range(_ROUNDS):
        hidden = np.zeros_like(covariance)
        for seen, rows in groups:
            slopes, remaining = conditioned_on_seen(covariance, seen)
            result[np.ix_(rows, ~seen)] = result[rows][:, seen] @ slopes
            hidden[np.ix_(~seen, ~seen)] += len(rows) * remaining
        covariance = (result.T @ result + hidden) / len(result)
    return result
