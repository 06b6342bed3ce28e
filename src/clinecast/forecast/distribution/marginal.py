"""What a forecaster gives: the distribution of each value by itself."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

COVERAGE = 0.8
"""The share of outcomes that a forecast's central interval should hold."""
_SIGMAS_IN_INTERVAL = 2 * NormalDist().inv_cdf((1 + COVERAGE) / 2)


class Distribution(NamedTuple):
    """A mean and a central interval. `Members` draws whole profiles from it.

    Arrays are float32 on (start, lead, place, depth, variable), and NaN for series not yet
    observed. The interval is lopsided where water could not be colder or fresher.
    """

    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray

    @classmethod
    def around(cls, mean: np.ndarray, half_width: np.ndarray) -> Self:
        return cls(mean, mean - half_width, mean + half_width)

    @classmethod
    def normal(cls, mean: np.ndarray, deviation: np.ndarray) -> Self:
        """With the interval of a normal distribution."""
        return cls.around(mean, deviation * (_SIGMAS_IN_INTERVAL / 2))

    @property
    def deviation(self) -> np.ndarray:
        """The standard deviation that the interval implies."""
        return (self.upper - self.lower) / _SIGMAS_IN_INTERVAL

    def moved_to(self, mean: np.ndarray) -> Self:
        """The same shape about another mean."""
        change = mean - self.mean
        return self._replace(mean=mean, lower=self.lower + change, upper=self.upper + change)
