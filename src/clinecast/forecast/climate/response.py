"""How each series follows the climate, as far as its own past shows.

Series and regressors are first whitened by the series' autocorrelation. Otherwise any two slow
series would seem related.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

_AUTOCORRELATIONS = np.array([0, 0.3, 0.5, 0.7, 0.85, 0.95])
"""Each series takes the nearest, so that many share one decomposition of the regressors."""
_SIGNAL_RATIOS = np.r_[0, np.geomspace(0.003, 3, 11)]
"""The variance that the climate might explain, over that of the rest."""
_UNRELATED = 0.75
"""Before any evidence, the chance that a series has no part in the climate."""
_LOG_PRIOR = np.log(np.where(_SIGNAL_RATIOS, (1 - _UNRELATED) / len(_SIGNAL_RATIOS[1:]), _UNRELATED))
_LONGER_LAGS = 2, 3, 4
_LEAST_UNEXPLAINED = 0.03
"""With gaps the sums are approximate, and could explain more than all."""
_LOCAL_DOUBT = 8
"""A local slope whose t statistic has this square is halved."""
_TINY = 1e-9


def autocorrelation(values: np.ndarray, seen: np.ndarray, lags: Sequence[int] = (1,)) -> np.ndarray:
    """Its mean over `lags`, of anomalies on (row, series) with zero in gaps."""

    def covariance(lag: int) -> np.ndarray:
        earlier = slice(len(values) - lag)
        pairs = np.count_nonzero(seen[lag:] & seen[earlier], axis=0).clip(min=1)
        return np.asarray(np.einsum("rs,rs->s", values[lag:], values[earlier]) / pairs)

    mean = np.mean([covariance(lag) for lag in lags], 0)
    return np.asarray((mean / (covariance(0) + _TINY)).clip(0, 1))


def _redness(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The autocorrelation to whiten by. At one step, a slow series' noise would hide it."""
    longer = autocorrelation(values, seen, _LONGER_LAGS) ** (1 / np.mean(_LONGER_LAGS))
    return np.asarray(np.maximum(autocorrelation(values, seen), longer))


def local_slope(values: np.ndarray, seen: np.ndarray, local: np.ndarray) -> np.ndarray:
    """Of each series on its own `local` one, shrunk towards zero unless it is beyond chance."""
    memory, pairs = _redness(values, seen).clip(max=_AUTOCORRELATIONS[-1]), _pairs(seen)
    own, other = (_whitened(each, memory) * pairs for each in (values, local))
    shared, others = (own * other).sum(0), (other**2).sum(0) + _TINY
    explained = shared**2 / others
    t_squared = pairs.sum(0) * explained / ((own**2).sum(0) - explained).clip(min=_TINY)
    return np.asarray(shared / others * t_squared**2 / (t_squared**2 + _LOCAL_DOUBT**2))


def modal_slopes(
    values: np.ndarray, seen: np.ndarray, modes: np.ndarray, likeness: np.ndarray | None = None
) -> np.ndarray:
    """On (mode, series): ridge regressions, averaged over their strengths by the evidence.

    `likeness`, on (anchor, series), shares that evidence. The anchors are the first series.
    """
    nearest = abs(_redness(values, seen) - _AUTOCORRELATIONS[:, None]).argmin(0)
    groups = [(nearest == kind, _AUTOCORRELATIONS[kind]) for kind in np.unique(nearest)]
    fits = [(at, _Ridge(values[:, at], seen[:, at], modes, memory)) for at, memory in groups]
    evidence = np.empty((len(_SIGNAL_RATIOS), values.shape[1]))
    for at, fit in fits:
        evidence[:, at] = fit.log_evidence()
    if likeness is not None:
        evidence = (evidence + evidence[:, : len(likeness)] @ likeness) / (1 + likeness.sum(0))
    chances = softmax(evidence + _LOG_PRIOR[:, None], 0)
    slopes = np.empty((modes.shape[1], values.shape[1]))
    for at, fit in fits:
        slopes[:, at] = fit.slopes(chances[:, at])
    return slopes


class _Ridge:
    """Of series that share an autocorrelation. Gaps are first taken to thin all modes alike."""

    def __init__(
        self, values: np.ndarray, seen: np.ndarray, modes: np.ndarray, memory: float
    ) -> None:
        self._pairs = _pairs(seen) if memory else seen[1:]
        own, modes = _whitened(values, memory) * self._pairs, _whitened(modes, memory)
        squares, self._axes = np.linalg.eigh(modes.T @ modes)
        self._modes = modes @ self._axes
        self._squares = squares.clip(min=0)[:, None] * self._pairs.mean(0)
        self._products, self._total = self._modes.T @ own, (own**2).sum(0) + _TINY
        self._priors = _SIGNAL_RATIOS / (1 - memory**2)

    def log_evidence(self) -> np.ndarray:
        """On (signal ratio, series): the marginal likelihood, with the noise at its best fit."""
        evidence, count = [], self._pairs.sum(0)
        for prior in self._priors:
            explained = (self._gain(prior) * self._products**2).sum(0) / self._total
            misfit = count * np.log((1 - explained).clip(min=_LEAST_UNEXPLAINED))
            evidence.append(-(np.log1p(prior * self._squares).sum(0) + misfit) / 2)
        return np.array(evidence)

    def slopes(self, chances: np.ndarray) -> np.ndarray:
        pairs = zip(chances, self._priors, strict=True)
        gain = sum(chance * self._gain(prior) for chance, prior in pairs)
        slopes = gain * self._products
        # Half a step towards the fit that the true gaps give.
        uneven = self._squares * slopes - self._modes.T @ (self._modes @ slopes * self._pairs)
        return np.asarray(self._axes @ (slopes + gain * uneven / 2))

    def _gain(self, prior: float) -> np.ndarray:
        return np.asarray(prior / (1 + prior * self._squares))


def _pairs(seen: np.ndarray) -> np.ndarray:
    return np.asarray(seen[1:] & seen[:-1])


def _whitened(values: np.ndarray, memory: float | np.ndarray) -> np.ndarray:
    return np.asarray(values[1:] - memory * values[:-1])
