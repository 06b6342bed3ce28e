"""What the date alone says of a series: its seasons, its trend and its tides.

Each function gives a curve on (`WEEKS_AHEAD`, refit, series), to be read at a start or a target.
"""

import math

import numpy as np

from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis
from clinecast.forecast.models.ocean_mixer.history import Anomalies
from clinecast.forecast.models.ocean_mixer.sums import sum_of_products, sum_of_squares, weighted_sum
from clinecast.forecast.models.ocean_mixer.weeks.cycle import HARMONICS, season_kernel, waves
from clinecast.forecast.models.ocean_mixer.weeks.refits import WEEKS_AHEAD
from clinecast.nets.arrays import Array, like, namespace

_MEAN_PRIOR_WEEKS = 1.0
"""So many weeks with no anomaly steady a season that was seldom seen."""
_SPREAD_WIDTH_WEEKS = 3.0
_SPREAD_PRIOR_WEEKS = 3.0
"""So many weeks of the year's usual spread do the same for a season's own."""
_VARIANCE_FLOOR = 1e-3
"""Keeps logs and ratios finite for a constant series."""
_NOISE_WEEKS = 20.0
"""Over the weeks seen, it is the squared amplitude that weather gives a harmonic by chance."""
_RESULTANT_LENGTHS = (0.3, 0.6)
"""The mean resultant length of the seasons seen, for three quarters of the year and for half."""
_TIDES_DAYS = np.array([14.765294, 13.660791])
"""The beats of spring and neap tides (MSf), and of the moon's declination (Mf)."""
_TIDE_WIDTH_WEEKS = 4.0
"""Narrow enough for the first beat to take in the second, which it meets twice a year."""
_TIDE_PRIOR_WEEKS = 30.0
"""So many weeks with no tide keep a short record from showing one."""


def season_mean(history: Anomalies, width_weeks: float, half_life_years: float = math.inf) -> Array:
    """The mean anomaly at that time of year: detail that the cycle lacks, or its recent change."""
    kernel = season_kernel(history.seen.shape[0], width_weeks, half_life_years)
    seen = weighted_sum(kernel, history.seen)
    return weighted_sum(kernel, history.anomaly) / (seen + _MEAN_PRIOR_WEEKS)


def season_spread(history: Anomalies) -> Array:
    """log of the root mean square anomaly at that time of year, over the whole year's."""
    kernel = season_kernel(history.seen.shape[0], _SPREAD_WIDTH_WEEKS)
    squares = weighted_sum(kernel, history.anomaly**2) / history.variance + _SPREAD_PRIOR_WEEKS
    seen = weighted_sum(kernel, history.seen) + _SPREAD_PRIOR_WEEKS
    return namespace(seen).log(squares / seen) / 2


def season_years(history: Anomalies) -> Array:
    """log of one more than the number of years that saw that time of year."""
    kernel = season_kernel(history.seen.shape[0], _SPREAD_WIDTH_WEEKS)
    weeks_a_year = _SPREAD_WIDTH_WEEKS * math.sqrt(2 * math.pi)
    return namespace(history.seen).log1p(weighted_sum(kernel, history.seen) / weeks_a_year)


def cycle_noise(amplitudes: Array, history: Anomalies, numbers: tuple[int, ...]) -> Array:
    """The part of some harmonics that may be chance: all of a weak one, none of a strong one."""
    xp = namespace(amplitudes)
    power = amplitudes[:HARMONICS] ** 2 + amplitudes[HARMONICS:] ** 2
    by_chance = _NOISE_WEEKS / history.count
    share = by_chance / (by_chance + power) * _year_coverage(history)
    chosen = np.tile(np.isin(np.arange(1, HARMONICS + 1), numbers), 2)
    return weighted_sum(waves(WEEKS_AHEAD) * chosen, amplitudes * xp.concat([share, share]))


def _year_coverage(history: Anomalies) -> Array:
    """One if the whole year was seen, and zero if half of it was.

    Over part of a year the harmonics make up for one another, so none can be dropped by itself.
    """
    annual = waves(np.arange(history.seen.shape[0]))[:, ::HARMONICS].T
    resultant = sum_of_squares(weighted_sum(annual, history.seen)) ** 0.5 / history.count
    least, most = _RESULTANT_LENGTHS
    return namespace(resultant).clip((most - resultant) / (most - least), min=0.0, max=1.0)


def cycle_shape(amplitudes: Array, weeks_before: float) -> Array:
    """The cycle, so many weeks earlier, over its own amplitude: high in a temperature's summer."""
    size = (sum_of_squares(amplitudes) + _VARIANCE_FLOOR) ** 0.5
    return weighted_sum(waves(WEEKS_AHEAD - weeks_before), amplitudes) / size


def cycle_size(amplitudes: Array) -> Array:
    """log of one more than the cycle's amplitude in spreads, on (refit, series)."""
    return namespace(amplitudes).log1p(sum_of_squares(amplitudes) ** 0.5)


def trend(history: Anomalies) -> Array:
    """The least-squares line through the anomalies, carried on."""
    count = history.seen.shape[0]
    years = np.arange(1 - count, 1) * WeekAxis.step_years
    mean_years = weighted_sum(years, history.seen) / history.count
    centred = (like(years[:, None, None], mean_years) - mean_years) * history.seen
    slope = sum_of_products(centred, history.anomaly) / (sum_of_squares(centred) + 1)
    return slope * (like(WEEKS_AHEAD[:, None, None] * WeekAxis.step_years, slope) - mean_years)


def tide(history: Anomalies) -> Array:
    """The fortnightly beat. Spring tides mix a strait, and a daily reading aliases the tide."""
    past = _tide_waves(np.arange(1 - history.seen.shape[0], 1))
    amplitudes = 2 * weighted_sum(past.T, history.anomaly) / (history.count + _TIDE_PRIOR_WEEKS)
    return weighted_sum(_tide_waves(WEEKS_AHEAD), amplitudes)


def season_tide(history: Anomalies, days_later: float) -> Array:
    """The beat at that time of year alone, as mixing shows only in stratified water."""
    count = history.seen.shape[0]
    kernel = season_kernel(count, _TIDE_WIDTH_WEEKS)
    ahead, past = (
        _tide_waves(weeks)[:, ::2]
        for weeks in (WEEKS_AHEAD + days_later / DAYS_IN_WEEK, np.arange(1 - count, 1))
    )
    seen = weighted_sum(kernel, history.seen) + _TIDE_PRIOR_WEEKS
    return 2 * weighted_sum(kernel * (ahead @ past.T), history.anomaly) / seen


def curve_size(curve: Array) -> Array:
    """log of a curve's mean square, on (refit, series)."""
    return namespace(curve).log(sum_of_squares(curve) / curve.shape[0] + _VARIANCE_FLOOR)


def _tide_waves(weeks: np.ndarray) -> np.ndarray:
    angles = 2 * math.pi * DAYS_IN_WEEK * weeks[:, None] / _TIDES_DAYS
    return np.concatenate([np.cos(angles), np.sin(angles)], 1)
