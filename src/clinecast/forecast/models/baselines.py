"""The simple forecasts that every score stands beside.

Each adds a guess of the anomaly to the seasonal mean of the steps up to the first start. They
learn all they need from the series in hand, so they keep no state and suit any record.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.student import student_quantile
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.panel import Panel
from clinecast.forecast.seasons import seasonal_mean, seasonal_sums

RECENT_YEARS = 10
# A season's spread leans on that of the whole series as much as on this many years of its own.
_PRIOR_YEARS = 3


class Past:
    """Each series' anomalies, and their statistics over the steps up to the first start."""

    def __init__(self, block: Panel, starts: np.ndarray, leads: int) -> None:
        self.block, self.starts, self.leads = block, starts, leads
        known = block.values[: starts[-1] + 1]
        self.normal = seasonal_mean(block, starts[0], np.arange(len(known) + leads))
        self.anomalies = known - self.normal[: len(known)]
        self.training = self.anomalies[: starts[0] + 1]
        self.targets = block.axis.targets(starts, leads)

    @cached_property
    def squares(self) -> tuple[np.ndarray, np.ndarray]:
        """By season: the sum of squared anomalies, and its degrees of freedom."""
        sums, counts = seasonal_sums(self.block.axis, self.training**2)
        return sums, np.maximum(counts - 1, 0)

    @cached_property
    def autocorrelation(self) -> np.ndarray:
        """On (lead, place, depth, variable), held between 0 and 1."""
        series = without_gaps(self.training)
        products = [
            np.einsum("t...,t...->...", series[lag:], series[: max(len(series) - lag, 0)])
            for lag in range(self.leads + 1)
        ]
        return without_gaps(ratio(np.stack(products[1:]), products[0])).clip(0, 1)

    def half_width(self, regional_variance: np.ndarray) -> np.ndarray:
        """On (start, lead, ...): half the interval of a new value about the seasonal mean."""
        sums, freedom = self.squares
        all_freedom = freedom.sum(0)
        overall = np.where(all_freedom > 1, ratio(sums.sum(0), all_freedom), regional_variance)
        variance = (sums + _PRIOR_YEARS * overall) / (freedom + _PRIOR_YEARS)
        quantile = student_quantile((1 + COVERAGE) / 2, freedom + _PRIOR_YEARS)
        # The mean is itself uncertain, by a share of one over its count.
        return (quantile * np.sqrt(variance * (1 + 1 / (freedom + 1))))[
            self.block.axis.season(self.targets)
        ]


class Baseline(ABC):
    """The Forecaster interface around one guess of the anomaly."""

    name: ClassVar[str]

    @abstractmethod
    def guess(self, past: Past) -> tuple[np.ndarray | float, np.ndarray | float]:
        """The anomaly, and its error as a share of climatology's, for (start, lead, ...)."""

    def fit(self, training: Panel, seed: int) -> None:  # noqa: B027
        """There is nothing to learn ahead."""

    def summarise(self, sample: Panel, starts: np.ndarray) -> Arrays:
        """The variance of each variable's anomalies, for series too short to give their own."""
        sums, freedom = Past(sample, starts[:1], 0).squares
        return {"variance": ratio(sums.sum((0, 1, 2)), freedom.sum((0, 1, 2)))}

    def predict(
        self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int
    ) -> Distribution:
        """Forecast `leads` steps from each start."""
        past = Past(block, starts, leads)
        anomaly, relative_error = self.guess(past)
        mean = past.normal[past.targets] + anomaly
        half_width = past.half_width(summary["variance"]) * relative_error
        return Distribution.around(mean, half_width)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        return {}, {}

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls()


class Climatology(Baseline):
    """The seasonal mean."""

    name = "climatology"

    def guess(self, past: Past) -> tuple[float, float]:
        return 0.0, 1.0


class RecentClimatology(Baseline):
    """The seasonal mean plus the mean anomaly of the last ten years."""

    name = "recent-climatology"

    def guess(self, past: Past) -> tuple[np.ndarray, float]:
        first = np.maximum(past.starts + 1 - RECENT_YEARS * past.block.axis.per_year, 0)
        sums, counts = (
            np.cumulative_sum(terms, axis=0, dtype=np.float32, include_initial=True)
            for terms in (without_gaps(past.anomalies), ~np.isnan(past.anomalies))
        )
        after = past.starts + 1
        recent = ratio(sums[after] - sums[first], counts[after] - counts[first])
        return without_gaps(recent)[:, None], 1.0


class Persistence(Baseline):
    """The seasonal mean plus the last anomaly observed."""

    name = "persistence"

    def guess(self, past: Past) -> tuple[np.ndarray, np.ndarray]:
        latest = without_gaps(past.anomalies[: past.starts[-1] + 1])
        for step in range(1, len(latest)):
            np.copyto(latest[step], latest[step - 1], where=np.isnan(past.anomalies[step]))
        return latest[past.starts, None], np.sqrt(2 * (1 - past.autocorrelation))


class DampedPersistence(Baseline):
    """The seasonal mean plus the anomaly at the start, times its autocorrelation at that lead."""

    name = "damped-persistence"

    def guess(self, past: Past) -> tuple[np.ndarray, np.ndarray]:
        at_start = past.anomalies[past.starts, None]
        damping = np.where(np.isnan(at_start), 0, past.autocorrelation)
        return damping * without_gaps(at_start), np.sqrt(1 - damping**2)


BASELINES = (Climatology, RecentClimatology, Persistence, DampedPersistence)
