"""Forecasts what a weak series' neighbours leave unexplained: all of it, if it has none.

Arrays are on (year, season, series), and end with the start, so season k is that of lead k + 1.
Forecasts are on (year ahead, season, series).
"""

from typing import NamedTuple

import numpy as np

from clinecast.core.nan_math import mean_observed, ratio, without_gaps
from clinecast.core.student import student_quantile
from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.models.borrowing.local_trend import next_year

_FEWEST_REPEATS = 3
"""With fewer values than this in seasons seen before, a cycle cannot be told from noise."""
_MOST_OWN_WEIGHT = 0.95
_SPREAD_PRIOR_YEARS = 3
_YEARLY_SHARE_OF_VARIANCE = 0.25
"""The variance that yearly means are expected to have, over that within a year."""
_PRIOR_FREEDOM = 5
"""Degrees of freedom that the steps within a year add to those of the years."""


class Estimate(NamedTuple):
    """NaN where nothing honest can be said. The normal is that of every year."""

    normal: np.ndarray
    mean: np.ndarray
    half_width: np.ndarray


def seasonal_cycle(
    values: np.ndarray, most_noise: np.ndarray | float = np.inf
) -> tuple[np.ndarray, np.ndarray]:
    """Each season's mean, drawn towards the overall one as far as it may be noise.

    The second result is each value's miss, as large as a new value's would be. `most_noise` is
    the largest variance that noise can have, for series too short to show it.
    """
    seen = ~np.isnan(values)
    counts = seen.sum(0)
    year_effect = mean_observed(values - mean_observed(values, 0), 1)[:, None]
    means = mean_observed(values - year_effect, 0)
    overall = mean_observed(means, 0)
    repeats = counts.sum(0) - (counts > 0).sum(0) - seen.any(1).sum(0) + 1
    squares = without_gaps(values - year_effect - means) ** 2
    noise = ratio(squares.sum((0, 1)) / repeats.clip(min=1), counts)
    signal = mean_observed((means - overall) ** 2 - noise, 0).clip(min=0)
    noise_share = most_noise / (mean_observed((means - overall) ** 2, 0) + 1e-12)
    guessed_trust = 1 - np.fmin(noise_share, 0.5)
    trust = np.where(repeats < _FEWEST_REPEATS, guessed_trust, signal / (signal + noise + 1e-12))
    cycle = overall + trust * (means - overall)
    own_weight = ratio(trust, counts).clip(max=_MOST_OWN_WEIGHT)
    return cycle, (values - cycle) * np.sqrt((1 + own_weight) / (1 - own_weight))


def forecast_remainder(
    values: np.ndarray, years_ahead: int, most_noise: np.ndarray | float = np.inf
) -> Estimate:
    """The next years of `values`, however long ago they ended."""
    normal, anomaly = seasonal_cycle(values, most_noise)
    seen = ~np.isnan(anomaly)
    in_year, in_season = seen.sum(1), seen.sum(0)
    yearly = mean_observed(values - normal, 1)

    shrunk = ratio(in_year, in_year - 1)[:, None]
    squares = (anomaly - mean_observed(anomaly, 1)[:, None]) ** 2 * shrunk
    within_year = mean_observed(squares, (0, 1))
    by_season = (without_gaps(squares).sum(0) + _SPREAD_PRIOR_YEARS * within_year) / (
        in_season + _SPREAD_PRIOR_YEARS
    )
    partial_year_noise = np.sqrt(in_year.max(0).clip(min=1) / in_year.clip(min=1))
    guessed_variance = _YEARLY_SHARE_OF_VARIANCE * within_year
    drifts = [
        next_year(
            _followed_by(yearly, np.nan, unseen),
            _followed_by(partial_year_noise, 1, unseen),
            guessed_variance,
        )
        for unseen in range(years_ahead)
    ]
    level, between_years = np.stack(drifts, 1)[:, :, None]

    freedom = _PRIOR_FREEDOM + seen.any(1).sum(0)
    quantile = student_quantile((1 + COVERAGE) / 2, freedom)
    return Estimate(normal, normal + level, quantile * np.sqrt(by_season + between_years))


def _followed_by(by_year: np.ndarray, value: float, years: int) -> np.ndarray:
    return np.pad(by_year, ((0, years), (0, 0)), constant_values=value)
