"""Marine heatwaves and cold spells in daily values, as Hobday et al. (2016) define them.

Days lie along the first axis.
"""

import numpy as np
import pandas as pd

from clinecast.core.nan_math import quantiles_observed
from clinecast.forecast.outlook.baseline import distinct, fewest_in
from clinecast.forecast.outlook.events import SPELLS
from clinecast.forecast.panel import Days

SHORTEST_SPELL_DAYS = 5
LONGEST_BREAK_DAYS = 2
"""Two spells with no longer a break between them are one. So long a gap in the data is bridged."""
_WINDOW_DAYS = 11
_SMOOTHING_DAYS = 31
_LEAP_YEAR_DAYS = 366
_LEAP_DAY = 59
"""29 February, counted from 0."""


def daily_thresholds(days: Days, in_baseline: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """On (spell, date, place): each of `SPELLS`' seasonal percentile of the days `in_baseline`."""
    known, of_year = bridged(days.values[in_baseline]), _day_of_year(days.dates[in_baseline])
    around = np.arange(_WINDOW_DAYS) - _WINDOW_DAYS // 2
    quantiles = [spell.quantile or 0 for spell in SPELLS]
    by_day = np.empty((_LEAP_YEAR_DAYS, len(SPELLS), known.shape[1]), np.float32)
    for day in range(_LEAP_YEAR_DAYS):
        rows = (np.flatnonzero(of_year == day)[:, None] + around).ravel()
        window = known[rows[(rows >= 0) & (rows < len(known))]]
        by_day[day] = quantiles_observed(window, quantiles, fewest_in(_WINDOW_DAYS))
    by_day[_LEAP_DAY] = (by_day[_LEAP_DAY - 1] + by_day[_LEAP_DAY + 1]) / 2
    wrapped = np.pad(by_day, [(_SMOOTHING_DAYS // 2,) * 2, (0, 0), (0, 0)], "wrap")
    smooth = np.lib.stride_tricks.sliding_window_view(wrapped, _SMOOTHING_DAYS, 0).mean(-1)
    return distinct(smooth.swapaxes(0, 1))[:, _day_of_year(dates)]


def in_spell(beyond: np.ndarray) -> np.ndarray:
    """Which days belong to a spell, given which are `beyond` its threshold."""
    count, spell = len(beyond) - SHORTEST_SPELL_DAYS + 1, np.zeros_like(beyond)
    begins = beyond[: max(count, 0)].copy()
    for later in range(1, SHORTEST_SPELL_DAYS):
        begins &= beyond[later:][: len(begins)]
    for later in range(SHORTEST_SPELL_DAYS):
        spell[later:][: len(begins)] |= begins
    joined = spell.copy()
    for apart in range(2, LONGEST_BREAK_DAYS + 2):
        on_both_sides = spell[:-apart] & spell[apart:]
        for later in range(1, apart):
            joined[later:][: len(on_both_sides)] |= on_both_sides
    return joined


def days_under_way(excess: np.ndarray) -> np.ndarray:
    """How long a spell has lasted on the last day of `excess`, the values beyond its threshold.

    Zero if there is none. NaN for a place that is silent, or has no threshold.
    """
    excess = up_to_date(excess)
    spell = in_spell(excess > 0)[::-1]
    return np.where(np.isnan(excess[-1]), np.nan, np.minimum.accumulate(spell).sum(0))


def bridged(values: np.ndarray) -> np.ndarray:
    """`values` with gaps of one or two days filled along a straight line."""
    values, gaps = values.copy(), np.isnan(values)
    if not gaps.any():
        return values
    for apart in range(2, LONGEST_BREAK_DAYS + 2):
        before, after = values[:-apart], values[apart:]
        between = [slice(later, later + len(before)) for later in range(1, apart)]
        is_gap = np.all([gaps[days] for days in between], 0) & ~gaps[:-apart] & ~gaps[apart:]
        for later, days in enumerate(between, 1):
            values[days][is_gap] = before[is_gap] + later / apart * (after - before)[is_gap]
    return values


def up_to_date(values: np.ndarray) -> np.ndarray:
    """`values`, bridged, and with the last reading carried over a short gap at their end."""
    values = bridged(values)
    for day in range(max(len(values) - LONGEST_BREAK_DAYS, 1), len(values)):
        values[day] = np.where(np.isnan(values[day]), values[day - 1], values[day])
    return values


def _day_of_year(dates: np.ndarray) -> np.ndarray:
    """From 0, as in a leap year."""
    times = pd.DatetimeIndex(dates)
    return np.asarray(times.day_of_year - 1 + (~times.is_leap_year & (times.month > 2)))
