"""Where a series' yearly mean will be after years without observations, and how sure that is.

Yearly means are taken as noise on a random walk with a slowly changing trend: the local linear
trend model. A Kalman filter runs for each of several mixes of the three, and their forecasts are
averaged by how well each explains the series' own years.
"""

from itertools import product

import numpy as np

from clinecast.core.nan_math import without_gaps

_WALKS = {0.0: 0.76, 0.03: 0.1, 0.3: 0.09, 3.0: 0.035, 30.0: 0.015}
"""The variance of a year's step, over that of the noise, with its probability beforehand."""
_TRENDS = {0.0: 0.92, 0.003: 0.06, 0.1: 0.016, 10.0: 0.004}
"""The same for the variance of the trend per year."""
_TREND_LASTS_YEARS = 300
"""In so long, a trend changes by as much as its own size."""
_PRIOR_YEARS = 2
"""The guess of the variance counts for as much as this many years."""
_UNKNOWN_LEVEL = 1e6

_WALK, _TREND = np.array(list(product(_WALKS, _TRENDS))).T[..., None]
_LOG_PRIOR = np.log(list(product(_WALKS.values(), _TRENDS.values()))).sum(1, keepdims=True)


def next_year(
    means: np.ndarray, noise: np.ndarray, guessed_variance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the variance of the year that follows `means`, on (year, series), with gaps.

    `noise` is each year's noise variance over that of a whole year. `guessed_variance` is what
    to expect of yearly means before any is seen.
    """
    level, slope, covariance, misfit, log_variances = np.zeros((5, len(_WALK), means.shape[1]))
    level_variance, slope_variance = level + _UNKNOWN_LEVEL, slope + _TREND
    years = np.zeros(means.shape[1])
    for mean, year_noise in zip(means, noise, strict=True):
        seen = ~np.isnan(mean)
        error, variance = without_gaps(mean - level), level_variance + year_noise
        # The first year only places the level, and tests nothing.
        tested = seen & (years > 0)
        misfit += tested * error**2 / variance
        log_variances += tested * np.log(variance)
        years += seen

        level_gain, slope_gain = seen * level_variance / variance, seen * covariance / variance
        slope += slope_gain * error
        level += level_gain * error + slope
        slope_variance -= slope_gain * covariance
        covariance *= 1 - level_gain
        level_variance = (1 - level_gain) * level_variance + 2 * covariance + slope_variance + _WALK
        covariance += slope_variance
        slope_variance += (years > 0) * _TREND / _TREND_LASTS_YEARS

    guess = _PRIOR_YEARS * (guessed_variance + 1e-12) / (1 + _WALK + _TREND)
    freedom = _PRIOR_YEARS + (years - 1).clip(min=0)
    evidence = _PRIOR_YEARS * np.log(guess) - freedom * np.log(guess + misfit) - log_variances
    log_weights = _LOG_PRIOR + evidence / 2
    weights = np.exp(log_weights - log_weights.max(0))
    weights /= weights.sum(0)
    expected = (weights * level).sum(0)
    variances = (guess + misfit) / freedom * (level_variance + 1) + (level - expected) ** 2
    # A mean of variances would let one unlikely, wide mix set the central interval.
    return expected, (weights * np.sqrt(variances)).sum(0) ** 2
