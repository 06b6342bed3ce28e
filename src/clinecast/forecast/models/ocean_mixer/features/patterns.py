"""Regressions of each series on the state of its whole region.

The anchors' anomalies give that state. A linear regression's forecast is a weighted sum of the
series' own past, with weights that depend on the state alone. So the summary holds those weights,
on (lead, start, time), and one product applies them to any number of series.
"""

from typing import NamedTuple

import numpy as np

from clinecast.forecast.models.ocean_mixer.features.target_season import MEAN_PRIOR_YEARS
from clinecast.forecast.models.ocean_mixer.history import History, by_year
from clinecast.forecast.models.ocean_mixer.sums import (
    ages_years,
    fading_weights,
    product_by_start,
    sum_of_squares,
)
from clinecast.nets.arrays import Array, like, namespace

_PATTERNS = 6
"""Few enough for some decades of data to fit."""
_ITERATIONS = 4
"""The regressions need only the space that the patterns span, so it need not be exact."""
_GUESS_WAVENUMBER = 0.7
"""Of the cosines that the iteration starts from. Any that keeps them independent would do."""
_JITTER = 1e-6
"""Keeps the patterns' overlap invertible when there are fewer anchors than patterns."""
_LEAST_PENALTY = 1e-3
"""Keeps a regression solvable when the region has no anomalies yet."""
_SHARED_HALF_LIFE_YEARS = 5.0
"""Between the half-lives of a season's own two fading means."""
_SHARED_PENALTY = 0.1
"""A pattern with this share of a season's variance is kept by half."""


class Focus(NamedTuple):
    """How a regression weights past steps: floor + cos(pi age in years) ** power."""

    floor: float
    power: int
    penalty: float
    """The ridge, over the mean diagonal. The fewer steps count, the more is needed."""


ALL_SEASONS = Focus(floor=0.0, power=0, penalty=0.15)
NEAR_SEASONS = Focus(floor=0.1, power=4, penalty=0.15)
SAME_SEASON = Focus(floor=0.02, power=16, penalty=1.0)


def leading_patterns(correlation: Array) -> Array:
    """Nearly the anchors' leading EOFs, on (start, anchor, pattern).

    A few rounds of subspace iteration cost far less than an eigendecomposition.
    """
    xp = namespace(correlation)
    matrix = xp.permute_dims(correlation, (1, 0, 2))
    waves = np.outer(np.arange(matrix.shape[-1]), np.arange(_PATTERNS))
    patterns = like(np.cos(_GUESS_WAVENUMBER * waves), matrix)
    for _ in range(_ITERATIONS):
        # The overlap squares the condition number, which single precision cannot bear.
        stretched = xp.astype(matrix @ patterns, xp.float64)
        overlap = stretched.mT @ stretched
        jitter = _JITTER * (1 + xp.max(overlap, axis=(1, 2)))
        patterns = xp.astype(_whitened(stretched, _plus_diagonal(overlap, jitter)), matrix.dtype)
    return patterns


def regional_state(history: History, patterns: Array) -> Array:
    """What the regressions read at each step, on (start, time, term).

    The terms are each pattern's amplitude, its mean over the half year before, and the size of
    the first pattern, which lets its warm and cold phases end differently.
    """
    xp = namespace(patterns)
    amplitudes = xp.permute_dims(history.anomaly, (1, 0, 2)) @ patterns
    half_year = history.per_year // 2
    sums_before = xp.cumulative_sum(amplitudes, axis=1) - amplitudes
    half_year_means = (sums_before - _delayed(sums_before.mT, half_year).mT) / half_year
    any_seen = xp.max(history.seen, axis=-1).mT[..., None]
    size = abs(amplitudes[..., :1])
    steps_seen = xp.clip(xp.sum(any_seen, axis=1, keepdims=True), min=1)
    size_anomaly = size - any_seen * xp.sum(size, axis=1, keepdims=True) / steps_seen
    return xp.concat([amplitudes, half_year_means, size_anomaly], axis=-1)


def regression_weights(state: Array, history: History, leads: int, focus: Focus) -> Array:
    """Weights on a series' past that give its ridge regression on the state a lead earlier."""
    xp = namespace(state)
    weighted, gram = _normal_equations(state, history.per_year, focus)
    likeness_to_now = (weighted @ xp.linalg.solve(gram, state[:, -1:].mT))[..., 0]
    return xp.stack([_delayed(likeness_to_now, lead) for lead in range(1, leads + 1)])


def regression(weights: Array, history: History) -> Array:
    """The forecast that weights on past steps give for each series."""
    return product_by_start(weights, history.anomaly)


def whitened_state(state: Array, history: History) -> Array:
    """The state's terms made nearly orthonormal over time, on (term, start, time)."""
    whitened = _whitened(*_normal_equations(state, history.per_year, ALL_SEASONS))
    return namespace(state).permute_dims(whitened, (2, 0, 1))


def explained_variance(whitened_state: Array, history: History, leads: int) -> Array:
    """The share of a series' variance that the regression on all seasons explains, by lead."""
    xp = namespace(whitened_state)
    earlier = xp.stack([_delayed(whitened_state, lead) for lead in range(1, leads + 1)], axis=1)
    explained = sum_of_squares(product_by_start(earlier, history.anomaly))
    # One more step, unexplained, keeps an empty series at zero.
    return explained / (sum_of_squares(history.anomaly) + 1)


def shared_season_weights(history: History) -> Array:
    """Weights that give each season's fading mean, kept to the years' patterns that anchors share.

    With G the anchors' products between years, they are G (G + ridge)^-1 times the fading
    weights, on (season, start, time).
    """
    xp, per_year = namespace(history.anomaly), history.per_year
    anomaly = xp.permute_dims(by_year(history.anomaly, per_year), (1, 2, 0, 3))
    gram = anomaly @ anomaly.mT
    any_seen = xp.permute_dims(by_year(xp.max(history.seen, axis=-1), per_year), (1, 2, 0))
    fading = any_seen * like(fading_weights(gram.shape[-1], 1, _SHARED_HALF_LIFE_YEARS), gram)
    fading = fading / (xp.sum(fading, axis=-1, keepdims=True) + MEAN_PRIOR_YEARS)
    ridge = _SHARED_PENALTY * xp.linalg.trace(gram) + _LEAST_PENALTY
    on_years = gram @ xp.linalg.solve(_plus_diagonal(gram, ridge), fading[..., None])
    own_season = like(np.eye(per_year), gram)[:, None, None]
    return xp.reshape(on_years * own_season, (*on_years.shape[:2], -1))


def _normal_equations(state: Array, per_year: int, focus: Focus) -> tuple[Array, Array]:
    """The state times each step's weight, and its products with the state, ridge included."""
    xp = namespace(state)
    cosine = np.cos(np.pi * ages_years(state.shape[1], per_year))
    weighted = state * like(focus.floor + abs(cosine[:, None]) ** focus.power, state)
    gram = weighted.mT @ state
    ridge = focus.penalty * xp.linalg.trace(gram) / gram.shape[-1] + _LEAST_PENALTY
    return weighted, _plus_diagonal(gram, ridge)


def _whitened(columns: Array, gram: Array) -> Array:
    """The combinations of `columns` that are orthonormal, if `gram` holds their products."""
    linalg = namespace(gram).linalg
    return columns @ linalg.inv(linalg.cholesky(gram)).mT


def _plus_diagonal(matrices: Array, amounts: Array) -> Array:
    return matrices + amounts[..., None, None] * like(np.eye(matrices.shape[-1]), matrices)


def _delayed(values: Array, steps: int) -> Array:
    """What the last axis held so many steps earlier; zero at first."""
    xp = namespace(values)
    return xp.concat([xp.zeros_like(values[..., :steps]), values[..., :-steps]], axis=-1)
