"""Finds dates that lie far before or after the rest of an input, as a mistyped year does.

Left in, one such date would decide when a record starts, or when its forecast does.
"""

from dataclasses import dataclass

import numpy as np

from clinecast.core.dates import YEAR
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.runs import runs
from clinecast.read.reading import ReadOptions

KEPT_NOTE = "Kept, as `period` asks,"

_LEAP_YEAR = YEAR + DAY
_SHORTEST_GAP = 300 * DAY
"""A year's slip at either end leaves at least this gap, even if it lands a little early."""
_USUAL_GAPS = 3
"""A gap must also be this many times the input's usual one, so that yearly surveys have none."""
_LIKELY_PAUSE_AFTER, _LIKELY_PAUSE_BEFORE = 2 * _LEAP_YEAR, 5 * _LEAP_YEAR
"""A lone visit within this of the end, or of the start, needs more against it than the gap."""
_GENERATION = 30 * _LEAP_YEAR
_LONGEST_VISIT, _BETWEEN_VISITS = 45 * DAY, 20 * DAY
_FEW_MONTHS = 3
_ESTABLISHED_MONTHS = 6
_SMALL_SHARE = 0.25


def find_strays(times: np.ndarray, options: ReadOptions, name: str, notes: list[str]) -> np.ndarray:
    """Which of `times`, one for each row or stamp in the input's own order, to drop.

    Raises InputError where a mistyped year cannot be told from a programme that resumed.
    """
    stray = np.zeros(len(times), bool)
    rows = np.flatnonzero(~np.isnat(times))
    dates = times[rows].astype("datetime64[D]")
    days, day_of_row, counts = np.unique(dates, return_inverse=True, return_counts=True)
    if not (np.diff(days) > _SHORTEST_GAP).any():
        return stray
    usual_gap = _usual_gap(days)
    breaks = np.flatnonzero(np.diff(days) > max(_SHORTEST_GAP, _USUAL_GAPS * usual_gap)) + 1
    parts = np.split(np.arange(len(days)), breaks)
    first, end, doubted = 0, len(days), []
    main = max(range(len(parts)), key=lambda part: len(parts[part]))
    # From each end inwards, up to the first part that is real.
    for outermost_first in (parts[:main:-1], parts[:main]):
        for part in outermost_first:
            is_late = part[0] > parts[main][0]
            rest = slice(first, part[0]) if is_late else slice(part[-1] + 1, end)
            outlier = _Outlier(days[part], counts[part], days[rest], counts[rest], usual_gap)
            own_rows = (day_of_row >= part[0]) & (day_of_row <= part[-1])
            is_stray = outlier.is_stray(_interrupts(dates, own_rows))
            if not is_stray and not outlier.is_doubtful():
                break
            if outlier.is_asked_for(options):
                notes.append(f"{KEPT_NOTE} the data dated {outlier}.")
                break
            first, end = rest.start, rest.stop
            stray[rows[own_rows]] = True
            if outlier.is_within(options):
                doubted.append((outlier, is_stray))

    rest_days = days[first], days[end - 1]
    rest_span = "{} to {}".format(*rest_days)
    for outlier, is_stray in doubted:
        keep = _period_of(*rest_days, *outlier.days)
        if not is_stray:
            raise InputError(
                f"{name}: expected dates near the rest ({rest_span}), found {outlier}. If that "
                "year is mistyped, it is best corrected.",
                choices={
                    "it is to be left out": {"period": _period_of(*rest_days)},
                    "it is right": {"period": keep},
                },
            )
        notes.append(
            f"Dropped the data dated {outlier}, far from the rest ({rest_span}). Correct the "
            f"year or, if it is right, give `period={keep}`."
        )
    return stray


def _period_of(*days: np.datetime64) -> tuple[str, str]:
    years = np.array(days, "datetime64[Y]")
    return str(years.min()), str(years.max())


@dataclass(frozen=True)
class _Outlier:
    """The days beyond a long gap at one end, and all the others, with the rows on each."""

    days: np.ndarray
    rows: np.ndarray
    rest_days: np.ndarray
    rest_rows: np.ndarray
    usual_gap: np.timedelta64

    def __str__(self) -> str:
        if len(self.days) <= 3:
            return ", ".join(map(str, self.days))
        return f"{self.days[0]} to {self.days[-1]}"

    def is_stray(self, interrupts: bool) -> bool:
        """Whether something besides the gap speaks against it, or little is lost without it."""
        if not self._is_small or _months(self.days) > _FEW_MONTHS:
            return False
        rows_a_month = self.rest_rows.sum() / _months(self.rest_days)
        is_scrap = self.rows.sum() / _months(self.days) < _SMALL_SHARE * rows_a_month
        if interrupts or self._is_alone_in_the_future or (is_scrap and self._is_brief):
            return True
        return not self._is_late and self._is_one_visit and bool(self._gap > _LIKELY_PAUSE_BEFORE)

    def is_doubtful(self) -> bool:
        """Whether it is as likely mistyped as real, and matters either way."""
        if not self._is_small or np.ptp(self.days) > _LEAP_YEAR:
            return False
        if self._is_alone_in_the_future or self._gap > _GENERATION:
            return True
        was_due_a_year_before = self._gap - _LEAP_YEAR <= 2 * self.usual_gap
        is_far = self._gap > _LIKELY_PAUSE_AFTER or (
            self._gap >= _LEAP_YEAR and was_due_a_year_before
        )
        return bool(self._is_late and self._is_one_visit and is_far)

    def is_within(self, options: ReadOptions) -> bool:
        period = options.period
        return not period or bool(self.days[-1] + DAY > period[0] and self.days[0] <= period[1])

    def is_asked_for(self, options: ReadOptions) -> bool:
        """A period that ends at these dates vouches for them; one left wide open does not."""
        if not options.period or not self.is_within(options):
            return False
        start, end = options.period
        return bool((end - self.days[-1] if self._is_late else self.days[0] - start) <= _LEAP_YEAR)

    @property
    def _is_late(self) -> bool:
        return bool(self.days[0] > self.rest_days[0])

    @property
    def _gap(self) -> np.timedelta64:
        return max(self.days[0] - self.rest_days[-1], self.rest_days[0] - self.days[-1])

    @property
    def _is_small(self) -> bool:
        return len(self.days) <= _SMALL_SHARE * len(self.rest_days)

    @property
    def _is_brief(self) -> bool:
        """Unlike a programme that goes on with fewer stations."""
        return len(self.days) <= 2 or bool(np.ptp(self.days) < _BETWEEN_VISITS)

    @property
    def _is_one_visit(self) -> bool:
        """One cast or cruise, beside a programme of many. Two cruises alone are both real."""
        unbroken = (
            np.ptp(self.days) <= _LONGEST_VISIT and (np.diff(self.days) < _BETWEEN_VISITS).all()
        )
        return bool(unbroken) and _months(self.rest_days) >= _ESTABLISHED_MONTHS

    @property
    def _is_alone_in_the_future(self) -> bool:
        """A projection lies in the future too, but not a few dates of it only."""
        return bool(self.rest_days[len(self.rest_days) // 2] <= _today() < self.days[0])


def _today() -> np.datetime64:
    return np.datetime64("today")


def _months(days: np.ndarray) -> int:
    return len(np.unique(days.astype("datetime64[M]")))


def _usual_gap(days: np.ndarray) -> np.timedelta64:
    """The upper quartile of the gaps between months with data, without the longest."""
    months = np.unique(days.astype("datetime64[M]")).astype("datetime64[D]")
    gaps = np.sort(np.diff(months))[:-1]
    return gaps[len(gaps) * 3 // 4] if len(gaps) else 0 * DAY


def _interrupts(dates: np.ndarray, own_rows: np.ndarray) -> bool:
    """Whether these rows stand between others that follow on from each other in time."""
    first, after = runs(own_rows).T
    before = first - 1
    inside = (before >= 0) & (after < len(dates))
    follow_on = abs(dates[after[inside]] - dates[before[inside]]) < _SHORTEST_GAP
    return bool(follow_on.sum() > len(before) / 2)
