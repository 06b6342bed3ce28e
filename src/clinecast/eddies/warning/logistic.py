"""Turns scores into probabilities that come true as often as they say."""

from collections.abc import Sequence

import numpy as np

from clinecast.nets.arrays import Array, namespace


def sigmoid(logits: Array) -> Array:
    """The logistic function, without overflow."""
    return 0.5 + 0.5 * namespace(logits).tanh(0.5 * logits)


def fit_calibration(
    scores: Sequence[np.ndarray], labels: np.ndarray, prior_weight: float
) -> np.ndarray:
    """A row of slopes for each of `scores`, then one of offsets, by logistic regression.

    Each output has a column. The fit is drawn towards the first score as it stands, so that a few
    crossings cannot swing it far.
    """
    from scipy.optimize import minimize

    terms = np.stack(np.broadcast_arrays(*scores, np.ones(labels.shape)))
    asked, labels = np.isfinite(labels), np.nan_to_num(labels)
    unchanged = np.repeat(np.eye(len(terms))[0], labels.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits, pull = (flat.reshape(len(terms), 1, -1) * terms).sum(0), flat - unchanged
        value = np.sum((np.logaddexp(0, logits) - labels * logits) * asked)
        gradient = ((sigmoid(logits) - labels) * asked * terms).sum(1).ravel()
        return value + prior_weight * pull @ pull / 2, gradient + prior_weight * pull

    return minimize(loss, unchanged, jac=True).x.reshape(len(terms), -1).astype(np.float32)
