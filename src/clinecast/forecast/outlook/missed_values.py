"""Means over levels, places or months of which some were missed.

A missed value is taken to be its own normal plus the mean anomaly of the others. Leaving it out
instead would warm an area whenever its coldest station was missed.
"""

from typing import NamedTuple, Self

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps

LEAST_SHARE = 0.5
"""Of the weight. A mean that rests on less is itself a gap."""
_ROUNDING = 1e-4


class AnomalySums(NamedTuple):
    """The weighted sums behind such means. Those of several blocks of places add up."""

    normal: np.ndarray
    weight: np.ndarray
    anomaly: np.ndarray
    observed_weight: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, normal: np.ndarray, weights: np.ndarray) -> Self:
        """Over the last axis of `values`, for `weights` on (that axis, mean)."""
        anomaly = values - normal
        parts = without_gaps(normal), ~np.isnan(normal), without_gaps(anomaly), ~np.isnan(anomaly)
        return cls(*(part @ weights for part in parts))

    def mean_anomaly(self, least_share: float = LEAST_SHARE) -> np.ndarray:
        enough = self.observed_weight >= (least_share - _ROUNDING) * self.weight
        return np.where(enough, ratio(self.anomaly, self.observed_weight), np.nan)

    @property
    def mean(self) -> np.ndarray:
        return ratio(self.normal, self.weight) + self.mean_anomaly()


def filled(
    values: np.ndarray, normal: np.ndarray, weights: np.ndarray, least_share: float = LEAST_SHARE
) -> np.ndarray:
    """`values` with their gaps along the last axis filled, where enough of `weights` is seen."""
    gaps = np.isnan(values)
    if len(weights) == 1 or not gaps.any():
        return values
    guess = normal + AnomalySums.of(values, normal, weights[:, None]).mean_anomaly(least_share)
    return np.where(gaps, guess, values)
