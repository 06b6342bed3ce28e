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
_LOG_PRIOR = np.log(
    np.where(_SIGNAL_RATIOS, (1 - _UNRELATED) / len(_SIGNAL_RATIOS[1:]), _UNRELATED)
)
_LONGER_LAGS = 2, 3, 4
"""In steps. Averaged, as one alone is noisy."""
_LEAST_UNEXPLAINED = 0.03
"""With gaps the sums are approximate, and could explain more than all."""
_HALVING_T_SQUARED = 8
"""A local slope whose t statistic has this square is halved."""
_SPARSE_ROUNDS = 3
"""Enough to build a response that is spread over some months."""
_SPARSE_SIGNAL_RATIO = 0.2
"""What one candidate is expected to explain, if it explains anything."""
_SPARSE_ODDS = 0.1
"""Before any evidence, that a series follows some one of the candidates."""
_LEAST_CHANCE = 0.5
"""A series goes on only while some candidate is more likely than none."""
_LEAST_VARIANCE = 1e-3
"""A candidate that hardly moved while a series was observed must not get a huge slope."""
_DESCENTS = 2
_TINY = 1e-9


def autocorrelation(values: np.ndarray, seen: np.ndarray, lags: Sequence[int] = (1,)) -> np.ndarray:
    """Its mean over `lags`, of anomalies on (row, series) with zero in gaps."""

    def covariance(lag: int) -> np.ndarray:
        earlier = slice(len(values) - lag)
        pairs = np.count_nonzero(seen[lag:] & seen[earlier], axis=0).clip(min=1)
        return np.asarray(np.einsum("rs,rs->s", values[lag:], values[earlier]) / pairs)

    mean = np.mean([covariance(lag) for lag in lags], 0)
    return np.asarray((mean / (covariance(0) + _TINY)).clip(0, 1))


def _whitening_coefficient(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The autocorrelation to whiten by. At one step, a slow series' noise would hide it."""
    longer = autocorrelation(values, seen, _LONGER_LAGS) ** (1 / np.mean(_LONGER_LAGS))
    larger = np.maximum(autocorrelation(values, seen), longer)
    return np.asarray(larger.clip(max=_AUTOCORRELATIONS[-1]), np.float32)


def local_slope(values: np.ndarray, seen: np.ndarray, local: np.ndarray) -> np.ndarray:
    """Of each series on its own `local` one, shrunk towards zero unless it is beyond chance."""
    lag_one, pairs = _whitening_coefficient(values, seen), _pairs(seen)
    own, other = (_whitened(each, lag_one) * pairs for each in (values, local))
    shared, others = (own * other).sum(0), (other**2).sum(0) + _TINY
    explained = shared**2 / others
    t_squared = pairs.sum(0) * explained / ((own**2).sum(0) - explained).clip(min=_TINY)
    return np.asarray(shared / others * t_squared**2 / (t_squared**2 + _HALVING_T_SQUARED**2))


def modal_slopes(
    values: np.ndarray, seen: np.ndarray, modes: np.ndarray, similarity: np.ndarray | None = None
) -> np.ndarray:
    """On (mode, series): ridge regressions, averaged over their strengths by the evidence.

    `similarity`, on (anchor, series), shares that evidence. The anchors are the first series.
    """
    nearest = abs(_whitening_coefficient(values, seen) - _AUTOCORRELATIONS[:, None]).argmin(0)
    groups = [(nearest == kind, _AUTOCORRELATIONS[kind]) for kind in np.unique(nearest)]
    fits = [(at, _Ridge(values[:, at], seen[:, at], modes, lag_one)) for at, lag_one in groups]
    evidence = np.empty((len(_SIGNAL_RATIOS), values.shape[1]))
    for at, fit in fits:
        evidence[:, at] = fit.log_evidence()
    if similarity is not None:
        evidence = (evidence + evidence[:, : len(similarity)] @ similarity) / (
            1 + similarity.sum(0)
        )
    chances = softmax(evidence + _LOG_PRIOR[:, None], 0)
    slopes = np.empty((modes.shape[1], values.shape[1]), np.float32)
    for at, fit in fits:
        slopes[:, at] = fit.slopes(chances[:, at])
    return slopes


def sparse_slopes(values: np.ndarray, seen: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """On (candidate, series), and all zero unless a few of the many stand out from chance.

    Each round asks which single candidate, if any, explains what is left, and averages over the
    answers by their evidence.
    """
    slopes, rest = np.zeros((candidates.shape[1], values.shape[1]), "f4"), values.copy()
    series = np.arange(values.shape[1])
    for _ in range(_SPARSE_ROUNDS):
        found, chance = _single_effect(rest[:, series], seen[:, series], candidates)
        series, found = series[chance > _LEAST_CHANCE], found[:, chance > _LEAST_CHANCE]
        if not len(series):
            break
        slopes[:, series] += found
        rest[:, series] -= candidates @ found * seen[:, series]
    return slopes


def _single_effect(
    values: np.ndarray, seen: np.ndarray, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes times their chances under Zellner's g-prior, and the chance of any at all."""
    lag_one, pairs = _whitening_coefficient(values, seen), _pairs(seen)
    own, count = _whitened(values, lag_one) * pairs, pairs.sum(0, np.float32)
    # Whitening the candidates for each series would cost far more than these expansions do.
    weights = np.pad(own, [(1, 0), (0, 0)]) - lag_one * np.pad(own, [(0, 1), (0, 0)])
    products = candidates.T @ weights
    now, before = candidates[1:], candidates[:-1]
    terms = now**2, -2 * now * before, before**2
    # On a grid, all series have the same gaps.
    held = (pairs[:, :1] if (pairs == pairs[:, :1]).all() else pairs).astype(np.float32)
    squares = sum(term.T @ held * lag_one**power for power, term in enumerate(terms))
    squares = np.maximum(squares, _LEAST_VARIANCE * count + _TINY)
    strength = _SPARSE_SIGNAL_RATIO * count
    slopes = products / squares * (strength / (1 + strength))
    unexplained = (1 - slopes * products / ((own**2).sum(0) + _TINY)).clip(min=_LEAST_UNEXPLAINED)
    log_odds = -(np.log1p(strength) + count * np.log(unexplained)) / 2
    log_odds += np.log(_SPARSE_ODDS / len(slopes))
    chances = softmax(np.pad(log_odds, [(1, 0), (0, 0)]), 0)
    return slopes * chances[1:], 1 - chances[0]


class _Ridge:
    """Of series that share an autocorrelation. Gaps are first taken to thin all modes alike."""

    def __init__(
        self, values: np.ndarray, seen: np.ndarray, modes: np.ndarray, lag_one: float
    ) -> None:
        self._pairs = _pairs(seen) if lag_one else seen[1:]
        own, modes = _whitened(values, lag_one) * self._pairs, _whitened(modes, lag_one)
        squares, self._axes = np.linalg.eigh(modes.T @ modes)
        self._modes = modes @ self._axes
        self._squares = squares.clip(min=0)[:, None] * self._pairs.mean(0)
        self._products, self._total = self._modes.T @ own, (own**2).sum(0) + _TINY
        self._priors = _SIGNAL_RATIOS / (1 - lag_one**2)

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
        slopes, misfit = np.zeros_like(self._products), self._products
        # Steepest descent to the fit that the true gaps give. Without gaps, one step reaches it.
        for _ in range(_DESCENTS):
            step = gain * misfit
            with_gaps = self._modes.T @ (self._modes @ step * self._pairs)
            response = misfit + with_gaps - self._squares * step
            length = (misfit * step).sum(0) / ((response * step).sum(0) + np.finfo(float).tiny)
            slopes, misfit = slopes + length * step, misfit - length * response
        return np.asarray(self._axes @ slopes)

    def _gain(self, prior: float) -> np.ndarray:
        return np.asarray(prior / (1 + prior * self._squares))


def _pairs(seen: np.ndarray) -> np.ndarray:
    return np.asarray(seen[1:] & seen[:-1])


def _whitened(values: np.ndarray, lag_one: float | np.ndarray) -> np.ndarray:
    return np.asarray(values[1:] - lag_one * values[:-1])
