"""What a series' past says of the season that a lead falls in.

Functions that take `leads` answer on (lead, start, series), and the rest on (season, ...).
"""

import math

import numpy as np

from clinecast.forecast.models.ocean_mixer.features.variability import COUNT_FLOOR_YEARS
from clinecast.forecast.models.ocean_mixer.history import History, adjacent_sum, at_targets, by_year
from clinecast.forecast.models.ocean_mixer.sums import (
    fading_sum,
    sum_of_products,
    sum_of_squares,
    weighted_sum,
)
from clinecast.nets.arrays import Array, namespace

MEAN_PRIOR_YEARS = 0.02
"""So much weight on no anomaly lets a fading mean fall to zero in a long gap."""
_OUTLIER_SPREADS = 1.5
"""Huber's usual limit, beyond which a robust mean gives a value no more pull."""
_HARMONIC_BANDS = ((2, 2), (3, 3), (4, math.inf))
"""Lowest and highest, in cycles a year. The annual harmonic is always taken as real."""
_TINY_POWER = 1e-12
"""Avoids 0 / 0 in a band that long steps cannot resolve."""
_CORRELATION_PRIOR_YEARS = 2
"""So many years with no correlation keep a short record from showing a strong one."""
_STEP_CORRELATION_PRIOR_YEARS = 0.5
"""The same for one step, where less is needed, as the chain multiplies its effect."""
_AMPLITUDE_HALF_LIFE_YEARS = 4.0
"""Long enough to hold several values of one season."""
_GAUSSIAN_AMPLITUDE = 0.8
"""The mean absolute value of a standard normal variable, sqrt(2 / pi), rounded."""


def fading_mean(history: History, half_life_years: float) -> Array:
    """The exponentially weighted mean of this season's anomalies: a change in that season alone."""
    anomaly, seen = _years(history)
    weight = fading_sum(seen, 1, half_life_years) + MEAN_PRIOR_YEARS
    return fading_sum(anomaly, 1, half_life_years) / weight


def adjacent_fading_mean(history: History, half_life_years: float) -> Array:
    """The mean of that for the seasons before and after, which share a change but not its noise."""
    return adjacent_sum(fading_mean(history, half_life_years)) / 2


def last_year(history: History) -> Array:
    """This season's latest anomaly, which may re-emerge."""
    return history.anomaly[-history.per_year :]


def outlier_bias(history: History) -> Array:
    """The mean of what lies beyond 1.5 spreads: how far outliers have pulled the seasonal mean."""
    xp = namespace(history.anomaly)
    anomaly, _ = _years(history)
    excess = anomaly - xp.clip(anomaly, -_OUTLIER_SPREADS, _OUTLIER_SPREADS)
    return xp.sum(excess, axis=0) / xp.clip(history.season_counts, min=1)


def climatology_noise(history: History) -> Array:
    """The part of the seasonal cycle that is likely to be sampling noise, in spreads.

    Each band of higher harmonics counts by noise / (noise + its power), where the noise is that
    band's share of the squared standard error of the seasonal means. Zero unless every season was
    seen.
    """
    xp = namespace(history.anomaly)
    counts = history.season_counts
    cycle = history.climatology - xp.mean(history.climatology, axis=0)
    squared_error = xp.mean(history.spread**2 / xp.clip(counts, min=1), axis=0)
    likely_noise = xp.zeros_like(cycle)
    for lowest, highest in _HARMONIC_BANDS:
        band_pass = _band_pass(history.per_year, lowest, highest)
        band = weighted_sum(band_pass, cycle)
        noise = squared_error * float(band_pass.diagonal().mean())
        power = sum_of_squares(band) / history.per_year
        likely_noise += band * (noise / (noise + power + _TINY_POWER))
    return xp.where(xp.min(counts, axis=0) > 0, likely_noise / history.spread, 0.0)


def chained_autocorrelation(history: History, leads: int) -> Array:
    """The product of the one-step autocorrelations of each season from the start to the target.

    It finds the season that wipes memory out, with less noise than a direct estimate.
    """
    xp, per_year = namespace(history.anomaly), history.per_year
    before = by_year(history.anomaly[per_year - 1 : -1], per_year)
    after = by_year(history.anomaly[per_year:], per_year)
    # Zero is a gap, or the only value of a season, which says nothing of memory either.
    products = before * after
    paired = xp.astype(products != 0, products.dtype)
    power = (sum_of_squares(before * paired) + sum_of_squares(after * paired)) / 2
    one_step = xp.sum(products, axis=0) / (power + _STEP_CORRELATION_PRIOR_YEARS)
    return xp.cumulative_prod(at_targets(one_step, leads), axis=0)


def start_autocorrelation(history: History, leads: int) -> Array:
    """The mean product of the anomalies in the start's season and a lead later."""
    xp = namespace(history.anomaly)
    anomaly, _ = _years(history)
    at_starts = anomaly[:, -1:]
    years_ahead = range(1, math.ceil(leads / history.per_year) + 1)
    sums = [sum_of_products(at_starts[:-years], anomaly[years:]) for years in years_ahead]
    counts = at_targets(history.season_counts, leads) + _CORRELATION_PRIOR_YEARS
    return xp.concat(sums)[:leads] / counts


def annual_autocorrelation(history: History) -> Array:
    """The mean product of this season's anomalies in successive years."""
    anomaly, _ = _years(history)
    counts = history.season_counts + _CORRELATION_PRIOR_YEARS
    return sum_of_products(anomaly[:-1], anomaly[1:]) / counts


def spread_over_start(history: History) -> Array:
    """log of this season's spread over that of the start's season."""
    return namespace(history.spread).log(history.spread / history.spread[-1])


def spread_over_typical(history: History) -> Array:
    """log of this season's spread over the geometric mean of all seasons' spreads."""
    xp = namespace(history.spread)
    log_spread = xp.log(history.spread)
    return log_spread - xp.mean(log_spread, axis=0)


def recent_amplitude(history: History) -> Array:
    """log of this season's fading mean absolute anomaly over a Gaussian's: is its spread stale?"""
    anomaly, seen = _years(history)
    # One more year, of the usual size, steadies a season that was seldom seen of late.
    sizes = fading_sum(abs(anomaly), 1, _AMPLITUDE_HALF_LIFE_YEARS) + _GAUSSIAN_AMPLITUDE
    years = fading_sum(seen, 1, _AMPLITUDE_HALF_LIFE_YEARS) + 1
    return namespace(anomaly).log(sizes / years / _GAUSSIAN_AMPLITUDE)


def standard_error(history: History) -> Array:
    """Of this season's mean, in spreads: 1 / sqrt(years seen)."""
    return 1 / namespace(history.seen).sqrt(history.season_counts + COUNT_FLOOR_YEARS)


def rescaled_from_start(anomaly: Array, history: History) -> Array:
    """`anomaly` times log(the start's spread / this season's).

    An anomaly may keep its size in degrees, whatever the spread of the season that it reaches.
    """
    return -anomaly * spread_over_start(history)


def rescaled_from_year(anomaly: Array, history: History) -> Array:
    """The same for an anomaly of all seasons, with their mean spread for the start's."""
    return anomaly * namespace(anomaly).log(mean_spread(history) / history.spread)


def mean_spread(history: History) -> Array:
    """Over the seasons, in the variable's units."""
    return namespace(history.spread).mean(history.spread, axis=0)


def _years(history: History) -> tuple[Array, Array]:
    return by_year(history.anomaly, history.per_year), by_year(history.seen, history.per_year)


def _band_pass(per_year: int, lowest: float, highest: float) -> np.ndarray:
    """The matrix that keeps those harmonics of a seasonal cycle."""
    harmonic = np.arange(per_year // 2 + 1)
    kept = (lowest <= harmonic) & (harmonic <= highest)
    return np.fft.irfft(np.fft.rfft(np.eye(per_year)) * kept, per_year)
