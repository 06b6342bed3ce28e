"""Splits weeks and days into a smooth seasonal cycle and anomalies, by what a refit knew."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clinecast.core.nan_math import mean_observed, without_gaps
from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    LATER_WEEKS,
    WEEKS_AHEAD,
    until_refit,
    weeks_since_refit,
)
from clinecast.forecast.seasons import NEARBY_WEEKS, fit_terms, harmonics
from clinecast.nets.arrays import Array

HARMONICS = 4
"""One more than the baselines', as the network can drop what a record is too short to show."""
_RIDGE_WEEKS = 0.01 * np.arange(1, HARMONICS + 1) ** 3
"""Of each harmonic. A cycle crosses seasons that were never observed as smoothly as it can."""
_TREND_RIDGE_WEEKS = 3.0
"""Leaves most of the trend of two years, and little of that of one, which is the cycle itself."""
_SMALLEST_SPREAD = 1e-4
"""In the variable's units. Below any instrument's noise; lets a constant series be divided."""
LARGEST_ANOMALY = 20.0
"""In spreads. A drifting series, or a young one, can truly stray this far."""


class Split(NamedTuple):
    """Some series at some refits. Anomalies are in spreads, and NaN in gaps."""

    weeks: Array
    """Anomalies on (week, refit, series)."""
    days: Array
    """Those of the days in the last of these weeks."""
    normal: Array
    """The cycle in the variable's units at `WEEKS_AHEAD`; NaN in a season never observed."""
    spread: Array
    """The root mean square of the weekly anomalies, on (refit, series)."""
    amplitudes: Array
    """Of the cosines, then the sines, of the time since the refit; in spreads."""
    salinity_flags: Array
    """One for salinity and zero for temperature, on (refit, series)."""


def split_cycle(weeks: np.ndarray, days: np.ndarray, salinity_flags: np.ndarray) -> Split:
    """From values on (week or day, refit, series), which end `LATER_WEEKS` after each refit."""
    since = weeks_since_refit(len(weeks))
    amplitudes = _fit(until_refit(since), until_refit(weeks))
    level = mean_observed(until_refit(weeks) - _cycle(until_refit(since), amplitudes), 0)

    near = season_kernel(len(until_refit(weeks)), NEARBY_WEEKS) > math.exp(-0.5)
    observed = ~np.isnan(until_refit(weeks))
    in_known_season = np.tensordot(near.astype(np.float32), observed.astype(np.float32), 1) > 0
    normal = np.where(in_known_season, level + _cycle(WEEKS_AHEAD, amplitudes), np.nan)

    anomaly = weeks - level - _cycle(since, amplitudes)
    # A day's time is counted from the middle of the refit's week.
    days_since = (np.arange(-len(days), 0) + 0.5) / DAYS_IN_WEEK + LATER_WEEKS + 0.5
    daily = days - level - _cycle(days_since, amplitudes)
    unknown = ~in_known_season[1 : LATER_WEEKS + 1]
    anomaly[-LATER_WEEKS:][unknown] = np.nan
    daily[-LATER_WEEKS * DAYS_IN_WEEK :][unknown.repeat(DAYS_IN_WEEK, 0)] = np.nan

    variance = without_gaps(mean_observed(until_refit(anomaly) ** 2, 0))
    spread = np.sqrt(variance).clip(min=_SMALLEST_SPREAD)
    anomaly, daily = (
        (part / spread).clip(-LARGEST_ANOMALY, LARGEST_ANOMALY) for part in (anomaly, daily)
    )
    return Split(anomaly, daily, normal, spread, amplitudes / spread, salinity_flags)


def waves(weeks_since: np.ndarray) -> np.ndarray:
    """On (week, term): the cosines and the sines that the amplitudes are for."""
    return harmonics(2 * math.pi * WeekAxis.step_years * weeks_since, HARMONICS)[:, 1:]


@lru_cache(maxsize=256)
def season_kernel(count: int, width_weeks: float, half_life_years: float = math.inf) -> np.ndarray:
    """Gaussian weights, for each of `WEEKS_AHEAD`, on the `count` weeks up to a refit.

    They are one at the same time of year, and fade with age if there is a half-life.
    """
    years_apart = (WEEKS_AHEAD[:, None] + np.arange(count)[::-1]) * WeekAxis.step_years
    weeks_off = (years_apart - years_apart.round()) / WeekAxis.step_years
    weights = np.exp(-0.5 * (weeks_off / width_weeks) ** 2) * 0.5 ** (years_apart / half_life_years)
    # Denormal numbers are very slow.
    return np.where(weights > np.finfo(np.float32).eps, weights, 0).astype(np.float32)


def _fit(weeks_since: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The harmonics' amplitudes. A trend is fitted too, or a drift would pass for a cycle."""
    years = weeks_since * WeekAxis.step_years
    terms = np.column_stack([np.ones_like(years), years, waves(weeks_since)])
    ridges = [_TREND_RIDGE_WEEKS, *_RIDGE_WEEKS, *_RIDGE_WEEKS]
    return fit_terms(terms, ridges, values)[2:].astype(np.float32)


def _cycle(weeks_since: np.ndarray, amplitudes: np.ndarray) -> np.ndarray:
    return np.tensordot(waves(weeks_since).astype(np.float32), amplitudes, 1)
