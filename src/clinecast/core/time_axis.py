"""The regular axis of time that a forecast runs on: its stamps, seasons and leads."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from clinecast.core.dates import DateSpan
from clinecast.core.months import DAY, MID_MONTH, MONTHS_IN_YEAR, month_numbers, month_start

Step = int | Literal["week"] | None
"""As users ask for it: months, a week, or what the input's own times suggest."""

DAYS_IN_WEEK = 7
WEEK = DAYS_IN_WEEK * DAY
MID_WEEK = 3 * DAY
"""From a week's first day to the one on which its mean is stamped."""
YEAR_DAYS = 365.2425
_LONGEST_MONTH_DAYS = 31
_NEW_YEAR = np.datetime64("2000-01-01")


class TimeAxis(ABC):
    """Numbers steps from 0. It has no ends: forecasts lie on it too."""

    unit: ClassVar[str]
    """What users count a horizon in."""

    @property
    @abstractmethod
    def step_units(self) -> int:
        """The length of a step, in `unit`s."""

    @property
    @abstractmethod
    def step_years(self) -> float: ...

    @property
    @abstractmethod
    def usual_leads(self) -> int:
        """The default horizon."""

    @property
    @abstractmethod
    def most_leads(self) -> int: ...

    @abstractmethod
    def starting_at(self, step: int) -> Self:
        """The same axis, on which `step` is the first."""

    @abstractmethod
    def stamps(self, steps: Any) -> np.ndarray:
        """The times of `steps`."""

    @abstractmethod
    def first_days(self, steps: Any) -> np.ndarray:
        """The first of the days that each of `steps` is the mean of."""

    @abstractmethod
    def season(self, steps: Any) -> Any:
        """Position in the year, from 0 to `per_year` - 1."""

    @abstractmethod
    def phase(self, steps: Any) -> Any:
        """The time of year, in radians from January."""

    @abstractmethod
    def holding(self, time: np.datetime64) -> int:
        """The step that `time` falls in."""

    def ending(self, span: DateSpan) -> int:
        """The last step of a year or month, or the one that holds a day."""
        return self.holding(span.last)

    @property
    def per_year(self) -> int:
        """The number of seasons. A year is a day or two longer than its 52 weeks."""
        return round(1 / self.step_years)

    @property
    def step_name(self) -> str:
        return self.unit if self.step_units == 1 else f"{self.step_units} {self.unit}s"

    @staticmethod
    def targets(starts: np.ndarray, leads: int) -> np.ndarray:
        """On (start, lead): the step that each forecast is for."""
        return starts[:, None] + np.arange(1, leads + 1)

    def years_before(self, start: int, years: int) -> np.ndarray:
        """On (year, season), oldest first: past steps at the times of year of a start's leads."""
        steps_back = np.round(np.arange(years, 0, -1) / self.step_years).astype(int)
        return start + np.arange(1, self.per_year + 1) - steps_back[:, None]

    def last_days(self, steps: Any) -> np.ndarray:
        return self.first_days(steps + 1) - DAY

    def year(self, steps: Any) -> Any:
        """The calendar years of `steps`."""
        return month_numbers(self.stamps(steps)) // MONTHS_IN_YEAR

    def date(self, step: int) -> str:
        """The day of a step's stamp, in ISO form."""
        return str(self.stamps(step).astype("datetime64[D]"))

    def end_date(self, step: int) -> str:
        """The day that users give for "up to and including this step"."""
        return self.date(step)


@dataclass(frozen=True)
class MonthAxis(TimeAxis):
    """Steps of one to three calendar months."""

    first_month: int
    """Counted from January of year 0."""
    step_months: int
    into_month: np.timedelta64 = MID_MONTH
    """How long after the start of its month a step is stamped."""

    unit = "month"
    MOST_YEARS = 2

    @property
    def step_units(self) -> int:
        return self.step_months

    @property
    def step_years(self) -> float:
        return self.step_months / MONTHS_IN_YEAR

    @property
    def usual_leads(self) -> int:
        return self.per_year

    @property
    def most_leads(self) -> int:
        return self.MOST_YEARS * self.per_year

    def starting_at(self, step: int) -> Self:
        return replace(self, first_month=self.month(step))

    def month(self, steps: Any) -> Any:
        """The months of the stamps of `steps`, counted from January of year 0."""
        return self.first_month + steps * self.step_months

    def stamps(self, steps: Any) -> np.ndarray:
        """A day that a month lacks becomes its last."""
        months = self.month(steps)
        last_day = month_start(months + 1) - DAY + self.into_month % DAY
        return np.minimum(month_start(months) + self.into_month, last_day)

    def first_days(self, steps: Any) -> np.ndarray:
        """A step is stamped in its middle month, or the first of its two."""
        return month_start(self.month(steps) - (self.step_months - 1) // 2).astype("datetime64[D]")

    def season(self, steps: Any) -> Any:
        return self.month(steps) % MONTHS_IN_YEAR // self.step_months

    def phase(self, steps: Any) -> Any:
        return self.month(steps) % MONTHS_IN_YEAR * (2 * math.pi / MONTHS_IN_YEAR)

    def last_in(self, month: int) -> int:
        """The last step that is stamped in or before a numbered month."""
        return (month - self.first_month) // self.step_months

    def first_from(self, month: int) -> int:
        """The first step that is stamped in or after a numbered month."""
        return self.last_in(month - 1) + 1

    def holding(self, time: np.datetime64) -> int:
        month = int(month_numbers(time))
        if self.step_months == 1 or self.into_month < DAY:
            return self.last_in(month)
        # Longer steps are stamped at their middle, or at the survey that they stand for.
        days_late = (time - month_start(month)) // DAY - self.into_month // DAY
        months_in = month - self.first_month + days_late / _LONGEST_MONTH_DAYS
        return round(months_in / self.step_months)

    def ending(self, span: DateSpan) -> int:
        if span.last - span.first < DAY:
            return self.holding(span.last)
        return self.last_in(int(month_numbers(span.last)))


@dataclass(frozen=True)
class WeekAxis(TimeAxis):
    """Steps of seven days, each stamped on its fourth."""

    first_day: np.datetime64
    """Of step 0."""

    unit = "week"
    step_units = 1
    step_years = DAYS_IN_WEEK / YEAR_DAYS
    usual_leads = 8
    most_leads = 26

    def starting_at(self, step: int) -> Self:
        return replace(self, first_day=self.first_day + step * WEEK)

    def stamps(self, steps: Any) -> np.ndarray:
        return (self.first_days(steps) + MID_WEEK).astype("datetime64[s]")

    def first_days(self, steps: Any) -> np.ndarray:
        return self.first_day + np.asarray(steps) * WEEK

    def season(self, steps: Any) -> Any:
        return (share_of_year(self.stamps(steps)) * self.per_year).astype(int)

    def phase(self, steps: Any) -> Any:
        return 2 * math.pi * share_of_year(self.stamps(steps))

    def holding(self, time: np.datetime64) -> int:
        return int((time - self.first_day) // WEEK)

    def end_date(self, step: int) -> str:
        return str(self.last_days(step))


def share_of_year(times: np.ndarray) -> np.ndarray:
    """From 0 at New Year to just under 1, in years of equal length."""
    return (times - _NEW_YEAR) / DAY / YEAR_DAYS % 1
