"""The regular axis of time that a forecast runs on: its stamps, seasons and leads."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from clinecast.core.months import DAY, MID_MONTH, MONTHS_IN_YEAR, month_numbers, month_start

_LONGEST_MONTH_DAYS = 31


@dataclass(frozen=True)
class TimeAxis:
    """Numbers steps of one to three months from 0. It has no end: forecasts lie on it too."""

    first_month: int
    """Counted from January of year 0."""
    step_months: int
    into_month: np.timedelta64 = MID_MONTH
    """How long after the start of its month a step is stamped."""

    @property
    def per_year(self) -> int:
        """The number of seasons."""
        return MONTHS_IN_YEAR // self.step_months

    @property
    def step_years(self) -> float:
        return self.step_months / MONTHS_IN_YEAR

    def starting_at(self, step: int) -> Self:
        """The same axis, on which `step` is the first."""
        return replace(self, first_month=self.month(step))

    @staticmethod
    def targets(starts: np.ndarray, leads: int) -> np.ndarray:
        """On (start, lead): the step that each forecast is for."""
        return starts[:, None] + np.arange(1, leads + 1)

    def month(self, steps: Any) -> Any:
        """The months of `steps`, counted from January of year 0."""
        return self.first_month + steps * self.step_months

    def year(self, steps: Any) -> Any:
        """The calendar years of `steps`."""
        return self.month(steps) // MONTHS_IN_YEAR

    def season(self, steps: Any) -> Any:
        """Position in the year, from 0 to `per_year` - 1."""
        return self.month(steps) % MONTHS_IN_YEAR // self.step_months

    def phase(self, steps: Any) -> Any:
        """The time of year, in radians from January."""
        return self.month(steps) % MONTHS_IN_YEAR * (2 * math.pi / MONTHS_IN_YEAR)

    def stamps(self, steps: Any) -> np.ndarray:
        """The times of `steps`. A day that a month lacks becomes its last."""
        months = self.month(steps)
        last_day = month_start(months + 1) - DAY + self.into_month % DAY
        return np.minimum(month_start(months) + self.into_month, last_day)

    def date(self, step: int) -> str:
        """The day of a step, in ISO form."""
        return str(self.stamps(step).astype("datetime64[D]"))

    def last_in(self, month: int) -> int:
        """The last step that is stamped in or before a numbered month."""
        return (month - self.first_month) // self.step_months

    def first_from(self, month: int) -> int:
        """The first step that is stamped in or after a numbered month."""
        return self.last_in(month - 1) + 1

    def holding(self, time: np.datetime64) -> int:
        """The step that `time` falls in."""
        month = int(month_numbers(time))
        if self.step_months == 1 or self.into_month < DAY:
            return self.last_in(month)
        # Longer steps are stamped at their middle, or at the survey that they stand for.
        days_late = (time - month_start(month)) // DAY - self.into_month // DAY
        months_in = month - self.first_month + days_late / _LONGEST_MONTH_DAYS
        return round(months_in / self.step_months)
