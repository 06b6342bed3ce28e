"""How a series has varied over its whole past, which tells how far to trust each predictor.

Most are logarithms, as they span orders of magnitude. A floor is added inside each, so that it is
finite for a series that is constant or empty.
"""

from typing import NamedTuple

import numpy as np

from clinecast.forecast.models.ocean_mixer.history import Anomalies, by_year
from clinecast.forecast.models.ocean_mixer.sums import (
    fading_sum,
    sum_of_products,
    sum_of_squares,
    total,
    weighted_sum,
)
from clinecast.nets.arrays import Array, namespace

_VARIOGRAM_PRIOR_PAIRS = 0.1
"""So many pairs with no autocorrelation decide a lag at which the record has none."""
_VARIOGRAM_FLOOR = 1e-3
"""Autocorrelations above 0.999 are all alike."""
_ANNUAL_SHARE_FLOOR = 1e-2
"""Well below the twelfth that monthly white noise has."""
_KPSS_FLOOR = 1e-3
"""Well below the 1/72 that monthly white noise has."""
_GAUSSIAN_KURTOSIS = 3
_KURTOSIS_FLOOR = 0.1
"""Below the third that is the least for any series that varies."""
_SKEWNESS_PRIOR_STEPS = 5
"""So many steps with no anomaly keep a short record from looking skewed."""
_CHANGE_PRIOR_PAIRS = 1e-2
"""So many changes of one spread decide for a series that has no two values in a row."""
COUNT_FLOOR_YEARS = 0.5
"""Keeps functions of the number of years finite for a season never seen."""


class Changes(NamedTuple):
    """From each step to the next, on (time, start, series)."""

    size: Array
    """Absolute; zero unless both steps were seen."""
    seen: Array


def variogram(series: Anomalies, lag_steps: int) -> Array:
    """log(1 - autocorrelation), as half the mean squared change over the lag, over the variance.

    Unlike the usual product, this stays precise near an autocorrelation of one.
    """
    change, pairs = _differences(series, lag_steps)
    semivariance = sum_of_squares(change) / series.variance / 2
    mean = (semivariance + _VARIOGRAM_PRIOR_PAIRS) / (total(pairs) + _VARIOGRAM_PRIOR_PAIRS)
    return _log(mean + _VARIOGRAM_FLOOR)


def variogram_in_years(series: Anomalies, lag_years: float) -> Array:
    """The variogram at the nearest whole number of steps."""
    return variogram(series, round(lag_years * series.per_year))


def annual_variance_share(series: Anomalies) -> Array:
    """log of the share of the variance that is left in annual means."""
    squares = series.per_year * sum_of_squares(_annual_means(series))
    return _log(squares / series.count / series.variance + _ANNUAL_SHARE_FLOOR)


def kpss(series: Anomalies) -> Array:
    """log of the KPSS statistic at the ends of years: sum(running sums ** 2) / (n ** 2 variance).

    Running sums stray far only where anomalies last for many years, as with a drift or a shift.
    """
    return _log(_running_sum_power(_annual_means(series), series) + _KPSS_FLOOR)


def seasonal_kpss(series: Anomalies) -> Array:
    """log of the same for each season's departure from the annual mean: a changing cycle."""
    xp = namespace(series.anomaly)
    of_seasons = _running_sum_power(by_year(series.anomaly, series.per_year), series)
    of_years = _running_sum_power(_annual_means(series), series)
    return _log(xp.clip(xp.mean(of_seasons, axis=0) - of_years, min=0) + _KPSS_FLOOR)


def kurtosis(series: Anomalies) -> Array:
    """log of the kurtosis over a Gaussian's. It is high where spikes make the variance."""
    fourth_moment = sum_of_squares(series.anomaly * series.anomaly) / series.count
    return _log(fourth_moment / series.variance**2 / _GAUSSIAN_KURTOSIS + _KURTOSIS_FLOOR)


def log_variance(series: Anomalies) -> Array:
    """Near zero, unless the record is short, was clipped, or is a mean of unlike series."""
    return _log(series.variance)


def skewness(series: Anomalies) -> Array:
    """The mean of x |x|: which way the large anomalies go. A spike sways it less than x ** 3."""
    signed_squares = sum_of_products(series.anomaly, abs(series.anomaly))
    return signed_squares / (series.count + _SKEWNESS_PRIOR_STEPS)


def changes(series: Anomalies) -> Changes:
    change, pairs = _differences(series, 1)
    return Changes(abs(change), pairs)


def volatility(changes: Changes, series: Anomalies, half_life_years: float) -> Array:
    """log of the fading mean of the absolute change in a step: noise, free of any drift."""
    size = fading_sum(changes.size, series.per_year, half_life_years) + _CHANGE_PRIOR_PAIRS
    pairs = fading_sum(changes.seen, series.per_year, half_life_years) + _CHANGE_PRIOR_PAIRS
    return _log(size / pairs)


def recent_volatility(
    changes: Changes, series: Anomalies, overall: Array, half_life_years: float
) -> Array:
    """The volatility of late, less that of the whole past: whether this is a noisy spell."""
    return volatility(changes, series, half_life_years) - overall


def record_length(series: Anomalies) -> Array:
    """log of the number of years in which a season was seen, on average."""
    return _log(namespace(series.seen).mean(series.season_counts, axis=0) + COUNT_FLOOR_YEARS)


def _differences(series: Anomalies, lag_steps: int) -> tuple[Array, Array]:
    """Changes over a lag, zero unless both ends were seen, and whether they were."""
    pairs = series.seen[lag_steps:] * series.seen[:-lag_steps]
    change = series.anomaly[lag_steps:] - series.anomaly[:-lag_steps]
    change *= pairs
    return change, pairs


def _annual_means(series: Anomalies) -> Array:
    return namespace(series.anomaly).mean(by_year(series.anomaly, series.per_year), axis=1)


def _running_sum_power(yearly: Array, series: Anomalies) -> Array:
    # In NumPy this product is several times faster than a cumulative sum.
    running_sums = weighted_sum(np.tri(yearly.shape[0], dtype=np.float32), yearly)
    years = series.count / series.per_year
    return sum_of_squares(running_sums) / years**2 / series.variance


def _log(values: Array) -> Array:
    return namespace(values).log(values)
