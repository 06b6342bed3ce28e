"""The spans of time that an outlook's rows are for: single steps, or each year's named season."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.months import DAY, MONTHS_IN_YEAR, month_start
from clinecast.core.time_axis import MonthAxis, TimeAxis
from clinecast.forecast.outlook.named_season import NamedSeason


@dataclass(frozen=True)
class Periods:
    """Numbered in order, from the Record's start to beyond the last lead."""

    axis: TimeAxis
    steps: np.ndarray
    """On (period, its steps)."""
    starts: np.ndarray
    leads: int
    season: NamedSeason | None

    @classmethod
    def of(cls, axis: TimeAxis, starts: np.ndarray, leads: int, season: NamedSeason | None) -> Self:
        """Starts from which no period ends within `leads` are left out."""
        steps = np.arange(starts[-1] + leads + 1 + 2 * axis.per_year)
        if season is None:
            return cls(axis, steps[:, None], starts, leads, None)
        by_year = _steps_of_seasons(axis, steps, season)
        to_next_end = by_year[np.searchsorted(by_year[:, -1], starts, side="right"), -1] - starts
        if to_next_end.min() > leads:
            raise InputError(
                f"`horizon`: expected one that reaches the end of {season.name}, found {leads}.",
                {"horizon": int(to_next_end.min())},
            )
        return cls(axis, by_year, starts[to_next_end <= leads], leads, season)

    @property
    def ends(self) -> np.ndarray:
        """The last step of each."""
        return self.steps[:, -1]

    @property
    def ended(self) -> np.ndarray:
        """How many are over at each start."""
        return np.searchsorted(self.ends, self.starts, side="right")

    @property
    def asked(self) -> np.ndarray:
        """On (start, period): the numbers of those that follow each start."""
        in_reach = np.searchsorted(self.ends, self.starts + self.leads, side="right") - self.ended
        return self.ended[:, None] + np.arange(in_reach.max())

    @property
    def lead(self) -> np.ndarray:
        """On (start, period): the steps to its end, which for a season may exceed `leads`."""
        return self.ends[self.asked] - self.starts[:, None]

    @property
    def per_year(self) -> int:
        return 1 if self.season else self.axis.per_year

    @property
    def time_of_year(self) -> np.ndarray:
        """Of each, from 0 to `per_year` - 1."""
        return self.axis.season(self.ends) % self.per_year

    def near_in_year(
        self, seasons: np.ndarray, others: np.ndarray | int, half_window: int
    ) -> np.ndarray:
        """Whether times of year lie within so many periods of `others`, across New Year too."""
        return (seasons - others + half_window) % self.per_year <= 2 * half_window

    @property
    def stamps(self) -> np.ndarray:
        """That of its middle step, or of the earlier of two."""
        return self.axis.stamps(self.steps[:, (self.steps.shape[1] - 1) // 2])

    @property
    def days(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last of each."""
        if not (self.season and isinstance(self.axis, MonthAxis)):
            return self.axis.first_days(self.ends), self.axis.last_days(self.ends)
        month = self.axis.month(self.steps[:, 0])
        first = month - (month - self.season.first_month) % MONTHS_IN_YEAR
        return month_start(first), month_start(first + self.season.months) - DAY


def _steps_of_seasons(axis: TimeAxis, steps: np.ndarray, season: NamedSeason) -> np.ndarray:
    """On (year, step): those stamped in the season, for every year that has them all."""
    if not isinstance(axis, MonthAxis):
        raise InputError("`season`: expected steps of months, found weeks.", {"step": 1})
    year, months_in = np.divmod(axis.month(steps) - season.first_month, MONTHS_IN_YEAR)
    inside = months_in < season.months
    if not inside.any():
        stamped = sorted(set(axis.month(steps) % MONTHS_IN_YEAR))
        names = ", ".join(NamedSeason(month, 1).name[:3] for month in stamped)
        raise InputError(
            f"`season`: expected one of the record's months, which are {names}; "
            f"found {season.name}."
        )
    _years, year_number, counts = np.unique(year[inside], return_inverse=True, return_counts=True)
    return steps[inside][counts[year_number] == counts.max()].reshape(-1, counts.max())
