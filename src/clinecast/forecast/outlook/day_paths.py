"""Possible runs of the next days, for the odds of what single days decide.

Each is a past year's run of days from the same season. It is shifted to set out from today's
anomaly, and then week by week, so that together the paths have the forecast's means and spreads.
"""

import math

import numpy as np

from clinecast.core.days import FEWEST_DAYS_IN_WEEK
from clinecast.core.nan_math import mean_observed, ratio, standardised, without_gaps
from clinecast.core.time_axis import DAYS_IN_WEEK, YEAR_DAYS, share_of_year
from clinecast.forecast.distribution.past_years import MOST_YEARS
from clinecast.forecast.outlook.spells import (
    LONGEST_BREAK_DAYS,
    SHORTEST_SPELL_DAYS,
    bridged,
    up_to_date,
)
from clinecast.forecast.panel import Days
from clinecast.forecast.seasons import fit_harmonics, harmonics

_PATHS = 128
LEAD_IN_DAYS = 2 * SHORTEST_SPELL_DAYS + LONGEST_BREAK_DAYS
"""Observed days that each path begins with, as a spell may have begun in them."""
_SEASON_DAYS = 30
"""Past runs set out up to so long before or after today's date."""


class DayPaths:
    """For one Timeline's days, which must have rows to a week beyond the last lead."""

    def __init__(self, days: Days, first_today: int) -> None:
        """`first_today` is the row of the first start's last day."""
        phase, known = 2 * np.pi * share_of_year(days.dates), slice(first_today + 1)
        amplitudes = fit_harmonics(phase[known], days.values[known])
        self._cycle = (harmonics(phase) @ amplitudes).astype(np.float32)
        self._anomalies = days.values - self._cycle
        self._bridged = bridged(self._anomalies)

    def draw(self, today: int, mean: np.ndarray, deviation: np.ndarray) -> np.ndarray:
        """On (day, path, place), given the weeks' forecast on (lead, place).

        They run from `LEAD_IN_DAYS` before the first week to a week after the last, as a spell that
        begins in that one is known only later. A past year's gaps stay gaps.
        """
        ahead = np.arange(1, (len(mean) + 1) * DAYS_IN_WEEK + 1)
        origins = _origins(today)
        past, then = self._bridged[ahead[:, None] + origins], self._bridged[origins]
        lead_in = slice(today + 1 - LEAD_IN_DAYS, today + 1)
        latest = up_to_date(self._anomalies[lead_in])
        # The regression of each later day on the day of setting out, where both were seen.
        squares = np.where(np.isnan(past), np.nan, then**2)
        persistence = ratio(np.nansum(past * then, 1), np.nansum(squares, 1)).clip(0, 1)
        to_today = without_gaps(persistence)[:, None] * without_gaps(latest[-1] - then)
        paths = past + to_today + self._cycle[today + ahead, None]

        by_week = paths.reshape(-1, DAYS_IN_WEEK, *paths.shape[1:])
        own = _weekly_means(by_week[:-1])
        shift = mean[:, None] + deviation[:, None] * standardised(own, 1) - own
        by_week += np.concatenate([shift, shift[-1:]])[:, None]
        observed = (latest + self._cycle[lead_in])[:, None].repeat(len(origins), 1)
        return np.concatenate([observed, paths])


def _weekly_means(by_week: np.ndarray) -> np.ndarray:
    """Of values on (week, day, ...), where a week has enough."""
    enough = (~np.isnan(by_week)).sum(1, np.int8) >= FEWEST_DAYS_IN_WEEK
    return np.where(enough, mean_observed(by_week, 1), np.nan)


def _origins(today: int) -> np.ndarray:
    """The rows that past runs set out from. Even the longest run ends before `today`."""
    years = np.arange(1, min(int((today + _SEASON_DAYS) / YEAR_DAYS), MOST_YEARS) + 1)
    each_year = min(math.ceil(_PATHS / len(years)), 2 * _SEASON_DAYS + 1)
    shifts = np.linspace(-_SEASON_DAYS, _SEASON_DAYS, each_year)
    rows = (today - years[:, None] * YEAR_DAYS + shifts).round().astype(int)
    return rows[rows >= 0]
