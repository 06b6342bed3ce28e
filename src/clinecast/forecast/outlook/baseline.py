"""The years that say what is normal, and the thresholds that they give."""

from typing import NamedTuple, Self

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.nan_math import quantiles_observed
from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.forecast.outlook.events import SPELLS, Event
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.seasons import NEARBY_WEEKS, seasonal_mean_of

STANDARD_YEARS = 1991, 2020
"""The World Meteorological Organization's."""
_STANDARD_LENGTH = STANDARD_YEARS[1] - STANDARD_YEARS[0] + 1
FEWEST_YEARS = 3
"""With fewer values of a season than this, there are no thirds to tell apart."""
_SAME_VALUE = 1e-4
"""Thresholds this close are one, as for water that is always frozen or a pool that never forms."""


class BaselineYears(NamedTuple):
    """The steps that are stamped in some years, up to `last_step`."""

    first: int
    last: int
    last_step: int

    @classmethod
    def chosen(cls, asked: tuple[int, int] | None, observed_years: np.ndarray, start: int) -> Self:
        """`observed_years` holds the year of each step up to `start` that has an observation."""
        years = np.unique(observed_years)
        first, last = asked or STANDARD_YEARS
        held = years[(first <= years) & (years <= last)]
        if asked is None and len(held) <= _STANDARD_LENGTH / 2:
            held = years[years > years[-1] - _STANDARD_LENGTH]
        if asked and len(held) < min(FEWEST_YEARS, len(years)):
            raise InputError(
                f"`baseline`: expected {FEWEST_YEARS} or more of the years that are known at the "
                f"start, {years[0]} to {years[-1]}; found {len(held)} in {first} to {last}."
            )
        return cls(int(held[0]), int(held[-1]), start)

    @property
    def name(self) -> str:
        return f"{self.first}-{self.last}"

    def holds(self, axis: TimeAxis, steps: np.ndarray) -> np.ndarray:
        years = axis.year(steps)
        return (self.first <= years) & (years <= self.last) & (steps <= self.last_step)

    def holds_days(self, axis: TimeAxis, dates: np.ndarray) -> np.ndarray:
        years = dates.astype("datetime64[Y]").astype(int) + 1970
        known = dates <= axis.last_days(self.last_step)
        return (self.first <= years) & (years <= self.last) & known

    def normal(self, past: np.ndarray, periods: Periods) -> np.ndarray:
        """On (period, place): the seasonal mean of `past`, which is on (step, place)."""
        known = past[: self.last_step + 1]
        inside = self.holds(periods.axis, np.arange(len(known)))
        known = np.where(inside[:, None], known, np.nan)
        return seasonal_mean_of(periods.axis, known, periods.steps).mean(1)

    def thresholds(
        self, anomalies: np.ndarray, periods: Periods, pair: tuple[Event, Event]
    ) -> np.ndarray:
        """On (event, period, place): as anomalies, from `anomalies` on (period, place)."""
        inside = self.holds(periods.axis, periods.ends)
        known, seasons, per_year = anomalies[inside], periods.time_of_year, periods.per_year
        half_window = _half_window(periods, pair)
        quantiles, fewest = [event.quantile or 0 for event in pair], fewest_in(2 * half_window + 1)
        by_season = np.full((len(pair), per_year, anomalies.shape[1]), np.nan, np.float32)
        for season in range(per_year):
            window = known[periods.near_in_year(seasons[inside], season, half_window)]
            by_season[:, season] = quantiles_observed(window, quantiles, fewest)
        return distinct(by_season)[:, seasons]


def fewest_in(window: int) -> float:
    """The values that a `window` of so many steps or days needs. Half a year's may be missed."""
    return (FEWEST_YEARS - 0.5) * window


def distinct(thresholds: np.ndarray) -> np.ndarray:
    """A pair of `thresholds`, on the first axis, or NaN where the two are one."""
    return np.where(abs(thresholds[0] - thresholds[1]) > _SAME_VALUE, thresholds, np.nan)


def _half_window(periods: Periods, pair: tuple[Event, Event]) -> int:
    """How many periods on either side share a threshold."""
    if isinstance(periods.axis, WeekAxis):
        return NEARBY_WEEKS
    # A heatwave's window is three months. Longer steps and named seasons are their own window.
    is_single_month = periods.axis.step_units == 1 and (
        periods.season is None or periods.season.months == 1
    )
    return int(pair == SPELLS and is_single_month)
