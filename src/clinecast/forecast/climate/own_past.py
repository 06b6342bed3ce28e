"""A plain forecast of each series from its own past, which stands in for the forecaster's."""

import numpy as np

from clinecast.forecast.climate.response import autocorrelation
from clinecast.forecast.climate.seasonal_anomalies import fading_mean

_HALF_LIVES_MONTHS = (0.3, 24)
"""The latest value, and the level of the last years."""
_LEAST_WEIGHT = 0.1
"""Lets a mean fade through a gap."""
_USUAL_LEVEL_SHARE, _RIDGE_MONTHS = 0.3, 100
"""The slopes are held near damped persistence, with this share given to the level."""


class OwnPast:
    """Regressions at each lead on two fading means, which can be applied to any other series."""

    def __init__(
        self, values: np.ndarray, seen: np.ndarray, fitted: int, step_months: int, leads: int
    ) -> None:
        """Of anomalies on (row, series), with zero in gaps. The first `fitted` rows are fitted."""
        self._seen, self._half_lives = seen, [each / step_months for each in _HALF_LIVES_MONTHS]
        self._weights = self._faded(seen.astype(np.float32)) + _LEAST_WEIGHT
        means = (self._faded(values) / self._weights)[:, :fitted]
        values, seen = values[:fitted], seen[:fitted]
        ridge, lag_one = _RIDGE_MONTHS / step_months, autocorrelation(values, seen)
        gram = np.einsum("irs,jrs->sij", means, means) * seen.mean(0)[:, None, None]
        inverse = np.linalg.inv(gram + ridge * np.eye(len(means)))
        self._slopes = np.empty((leads, *inverse.shape[:2]), np.float32)
        for lead in range(1, leads + 1):
            products = np.einsum("irs,rs->si", means[:, :-lead], values[lead:])
            products[:, 0] += ridge * (1 - _USUAL_LEVEL_SHARE) * lag_one**lead
            products[:, 1] += ridge * _USUAL_LEVEL_SHARE
            self._slopes[lead - 1] = np.einsum("sij,sj->si", inverse, products)

    def forecast(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """On (start, lead, series), from those of `values` that lie where the series were seen."""
        means = self._faded(values * self._seen)[:, starts] / self._weights[:, starts]
        latest, level = means[:, :, None]
        return np.asarray(latest * self._slopes[..., 0] + level * self._slopes[..., 1])

    def _faded(self, values: np.ndarray) -> np.ndarray:
        return np.stack([fading_mean(values, half_life) for half_life in self._half_lives])
