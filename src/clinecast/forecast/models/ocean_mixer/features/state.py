"""Where a series stands at the start: its last anomalies, their fading means and their trend."""

import math

import numpy as np

from clinecast.forecast.models.ocean_mixer.history import History
from clinecast.forecast.models.ocean_mixer.sums import ages_years, fading_sum, weighted_sum
from clinecast.nets.arrays import Array, namespace

WINDOW_YEARS = 3
"""The paper's window."""
_MEAN_PRIOR_STEPS = 0.02
"""So much weight on no anomaly lets a fading mean fall to zero in a long gap."""
_TREND_PRIOR_YEARS2 = 1.0
"""Added to the sum of squared ages, it flattens a line through very few values."""
REFERENCE_DEGC_A_DECADE = 0.5
"""Makes the feature about one. The network learns what share of it to expect."""
_DECADE_YEARS = 10
_QUIET_DEGC = 0.3
"""Water with less spread is sheltered from the surface, and warms less in proportion."""
_NEWEST_RATIO = 8.0
"""Each step outweighs the one before by so much that the newest value all but decides."""
_NEWEST_MOST_STEPS = 36
"""Many more powers of that ratio would underflow single precision."""


def window(values: Array, history: History) -> Array:
    """The last three years of `values`, oldest first."""
    return values[-WINDOW_YEARS * history.per_year :]


def step_before(window: Array, steps: int) -> Array:
    """The value so many steps before the start. The last two give a level and a tendency."""
    return window[-1 - steps]


def fading_mean(history: History, half_life_years: float) -> Array:
    """The exponentially weighted mean of the anomalies seen: the level on that time scale."""
    weight = fading_sum(history.seen, history.per_year, half_life_years) + _MEAN_PRIOR_STEPS
    return fading_sum(history.anomaly, history.per_year, half_life_years) / weight


def trend(history: History) -> Array:
    """How far the least-squares line through the anomalies rises from their mean date to now."""
    age = ages_years(history.anomaly.shape[0], history.per_year)
    age_sum, age_squares = weighted_sum(np.stack([age, age**2]), history.seen)
    anomaly_sum, products = weighted_sum(np.stack([np.ones_like(age), age]), history.anomaly)
    mean_age = age_sum / history.count
    age_scatter = age_squares - mean_age * age_sum + _TREND_PRIOR_YEARS2
    slope_with_age = (products - mean_age * anomaly_sum) / age_scatter
    return -slope_with_age * mean_age


def mean_age(history: History) -> Array:
    """Of the values seen, in years: how far the seasonal mean lags behind a steady change."""
    age = ages_years(history.anomaly.shape[0], history.per_year)
    return weighted_sum(age, history.seen) / history.count


def warming(mean_age: Array, mean_spread: Array, is_salinity: Array) -> Array:
    """How many spreads above its mean a sea is now, if it warms at the reference rate.

    Seas warm alike in degrees, so warming counts for less where the years differ more.
    """
    rise_degc = REFERENCE_DEGC_A_DECADE * mean_age / _DECADE_YEARS
    return (1 - is_salinity) * rise_degc / namespace(mean_spread).clip(mean_spread, min=_QUIET_DEGC)


def newest_anomaly(window: Array, window_seen: Array) -> Array:
    """The last anomaly seen, however old: a mean whose weights fall eightfold a step."""
    return weighted_sum(*_newest(window)) / _newest_weight(window_seen)


def newest_age(window_seen: Array, step_years: float) -> Array:
    """The square root of that anomaly's age in years, told by the weight left in its mean."""
    xp = namespace(window_seen)
    age_steps = -xp.log(_newest_weight(window_seen)) / math.log(_NEWEST_RATIO)
    return xp.sqrt(xp.clip(age_steps, min=0) * step_years)


def _newest(window: Array) -> tuple[np.ndarray, Array]:
    """Weights, and the steps that they are for."""
    steps = min(window.shape[0], _NEWEST_MOST_STEPS)
    return _NEWEST_RATIO ** np.arange(1 - steps, 1), window[-steps:]


def _newest_weight(window_seen: Array) -> Array:
    """The weight of the steps seen; that of the oldest step if none was."""
    weights, seen = _newest(window_seen)
    return namespace(seen).clip(weighted_sum(weights, seen), min=float(weights.min()))
