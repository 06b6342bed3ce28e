"""Reduces each predictor to a few series: a grid's leading patterns, or a table's indices."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.predictor import FEWEST_YEARS, SEA_LEVEL, Predictor
from clinecast.forecast.climate.seasonal_anomalies import SeasonalAnomalies
from clinecast.forecast.models.forecaster import FIXED_DRAW

PATTERNS, PATTERNS_OF_SEA_LEVEL = 24, 10
FORGOTTEN_AFTER_MONTHS = 36
"""A predictor that has been silent so long says nothing of the present."""
_TROPICS_DEG = 20
"""A box at this latitude has half the weight: what can be foreseen lies in the tropics."""
_INDEX_WEIGHT = 0.6
"""Someone chose an index because it matters, so it counts as a grid's second pattern does."""
_LEAST_SHARE_SEEN = 0.8
"""Of a grid's months. A box that is often under ice or cloud is left out."""
_LEAST_CHANGE = 1e-5
"""Against its size. A series that varies less holds only rounding."""
_MOST_DEVIATIONS = 6
"""The strongest El Ninos reach about three."""
_WILD_RANGES = 3
"""A wild value lies so many times the usual range outside it."""
_SPARE_PATTERNS, _POWER_ITERATIONS = 16, 4


class Components(NamedTuple):
    values: np.ndarray
    """On (month, component), with unit variance; NaN in gaps."""
    weights: np.ndarray
    """How far each is expected to matter, up to one."""


def components(predictor: Predictor, months: np.ndarray, fitted: int) -> Components:
    """On `months`, by what the first `fitted` of them show. None if that is too little."""
    values = predictor.between(months[0], months[-1])
    if predictor.lat_deg is None:
        values = _without_wild_values(values, fitted)
    anomalies = SeasonalAnomalies(values, months % MONTHS_IN_YEAR, fitted)
    detrended, seen, count = anomalies.detrended(), anomalies.seen, anomalies.count
    spread = np.sqrt(np.square(detrended[:fitted], dtype=float).sum(0) / count.clip(min=1))
    usable = (
        (count >= FEWEST_YEARS * MONTHS_IN_YEAR)
        & seen[:fitted][-FORGOTTEN_AFTER_MONTHS:].any(0)
        & (spread > _LEAST_CHANGE * np.fmax.reduce(abs(anomalies.normal)))
    )
    if predictor.lat_deg is None or not usable.any():
        standardised = np.where(seen, detrended, np.nan)[:, usable] / spread[usable]
        return Components(clipped(standardised), np.full(usable.sum(), _INDEX_WEIGHT))

    usable &= count >= _LEAST_SHARE_SEEN * count[usable].max()
    lat_deg = predictor.lat_deg[usable]
    emphasis = np.sqrt(np.cos(np.radians(lat_deg))) / (1 + (lat_deg / _TROPICS_DEG) ** 2)
    field, held = detrended[:, usable] * emphasis, seen[:, usable].mean(1) >= _LEAST_SHARE_SEEN
    wanted = PATTERNS_OF_SEA_LEVEL if predictor.kind == SEA_LEVEL else PATTERNS
    amplitudes = field @ _leading_patterns(field[:fitted], wanted)
    sizes = np.sqrt((amplitudes[:fitted] ** 2).sum(0) / seen[:fitted, usable].any(1).sum())
    real = sizes > _LEAST_CHANGE * sizes[0]
    standardised = np.where(held[:, None], amplitudes[:, real] / sizes[real], np.nan)
    return Components(clipped(standardised), sizes[real] / sizes[0])


def clipped(standardised: np.ndarray) -> np.ndarray:
    """So that a faulty month cannot carry a forecast far."""
    return np.asarray(standardised.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))


def _without_wild_values(indices: np.ndarray, fitted: int) -> np.ndarray:
    """Such as a mark of a gap that the reader does not know."""
    low, high = pd.DataFrame(indices[:fitted]).quantile([0.05, 0.95]).to_numpy()
    reach = np.where(high > low, _WILD_RANGES * (high - low), np.inf)
    return np.where((indices < low - reach) | (indices > high + reach), np.nan, indices)


def _leading_patterns(field: np.ndarray, count: int) -> np.ndarray:
    """Empirical orthogonal functions on (box, pattern), by subspace iteration.

    A full decomposition, which each year of a hindcast would need, takes ten times as long.
    """
    field = field[field.any(1)].astype(np.float32)
    random = np.random.default_rng(FIXED_DRAW)
    basis = field.T @ random.standard_normal((len(field), count + _SPARE_PATTERNS), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(field.T @ (field @ np.linalg.qr(basis).Q)).Q
    return np.asarray(basis @ np.linalg.svd(field @ basis, full_matrices=False).Vh[:count].T)
