"""The chance that a forecast passes a threshold."""

import math
from typing import NamedTuple

import numpy as np

from clinecast.forecast.distribution import COVERAGE, Distribution

_LOG_ODDS_AT_BOUND = math.log((1 + COVERAGE) / (1 - COVERAGE))
_NARROWEST = 1e-6
"""Lets an interval of no width be divided by."""


class Odds(NamedTuple):
    """Of one event."""

    chance: np.ndarray
    """On (start, period asked for, place)."""
    outcome: np.ndarray
    """On (period, place), like `threshold`: 1 or 0, and NaN if unknown."""
    threshold: np.ndarray
    fixed: float | None
    """Its share of the baseline, if that follows from its definition."""


def chance_beyond(forecast: Distribution, threshold: np.ndarray, side: int) -> np.ndarray:
    """Upwards if `side` is 1, and downwards if -1. It is a tenth at each end of the interval.

    The errors are taken as logistic, whose tails are a little heavier than the normal's, as are
    those of real errors.
    """
    mean, lower, upper = forecast
    half_width = np.maximum(np.where(threshold > mean, upper - mean, mean - lower), _NARROWEST)
    return (1 + np.tanh(side * (mean - threshold) / half_width * _LOG_ODDS_AT_BOUND / 2)) / 2


def share_of_members(passing: np.ndarray, having: np.ndarray) -> np.ndarray:
    """Along the first axis. Half a member more on each side keeps it from claiming certainty."""
    count = having.sum(0, np.float32)
    return np.where(count > 0, (passing.sum(0, np.float32) + 0.5) / (count + 1), np.nan)
