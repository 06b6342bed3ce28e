"""Tells how numbers stand for dates: by CF's "days since", or by an older convention."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.dates import DAY_S, HOUR_S, MEAN_YEAR_DAYS, SECOND
from clinecast.core.months import month_start
from clinecast.read.dates.calendars import REAL_CALENDARS, dates_from_counts, months_after

_JULIAN_DAY_OF_1970 = 2_440_588
"""The chronological one, which starts at midnight. The astronomical one starts 12 hours later."""
_DATENUM_OF_1970 = 719_529
_FIRST_YEAR, _LAST_YEAR = 1800, 2200
"""Numbers that are recognised by their size must give dates within these."""
_INTERVAL = (
    r"\b((?:milli|micro|nano)?sec(?:ond)?s?|msecs?|m?s|min(?:ute)?s?|h(?:ou)?rs?|h|days?|d|weeks?"
    r"|months?|y(?:ea)?rs?)\b"
)
_NAMED_COUNTS = {
    r"modified[ _]julian|\bmjd\b": "days since 1858-11-17",
    r"\bexcel\b": "days since 1899-12-30",
    r"\b(unix|posix)|\bepoch[ _](time|sec)": "seconds since 1970-01-01",
}
_DIGITS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


class TimeUnit(NamedTuple):
    """One way in which numbers stand for dates."""

    of_finite: Callable[[np.ndarray], np.ndarray]
    note: str = ""
    """What was assumed, to follow "Took time as"."""
    calendar: str = "standard"

    def dates(self, numbers: np.ndarray) -> np.ndarray:
        """datetime64[s]; NaT where a number is missing."""
        times = np.full(numbers.shape, np.datetime64("NaT", "s"))
        known = np.isfinite(numbers)
        if known.any():
            times[known] = self.of_finite(numbers[known])
        return times


def interval_in(unit: str) -> str:
    """The "days" of "decimal days (UTC) since 1950"; empty if there is no such word."""
    found = re.search(_INTERVAL, unit.lower().replace("_", " ").partition(" since")[0])
    return found[0] if found else ""


def find_time_unit(numbers: np.ndarray, unit: str, calendar: str, about: str) -> TimeUnit | None:
    """None if nothing dates the finite `numbers`. `about` is their name and description."""
    unit = " ".join(unit.lower().split())
    about = f"{unit} {about}".lower()
    since = re.search(r"[ _](?:since|after|from|relative to)[ _:]+(-?\d.*|.*\d{4}.*)", unit)
    if not since:
        return _without_origin(numbers, unit, about)
    words, origin = unit[: since.start()], since[1]
    interval = interval_in(words) or words
    in_days = interval.startswith("d")
    if in_days and re.match(r"-471[23]\b|.*4713 ?bc", origin):
        return _julian_days(from_noon=bool(re.search(r"[t ]12:|noon", origin)))
    if in_days and _is_datenum(numbers, origin, calendar, about):
        return _DATENUMS
    dates = partial(dates_from_counts, unit=f"{interval} since {origin}", calendar=calendar)
    return TimeUnit(dates, calendar=calendar)


def _is_datenum(numbers: np.ndarray, origin: str, calendar: str, about: str) -> bool:
    """CF's standard calendar has no year 0. MATLAB's has, and its 1 January is day 1."""
    if not re.search(r"^0+(-|$)|\b0000\b", origin) or calendar not in REAL_CALENDARS:
        return False
    if re.search(r"matlab|datenum", about) or re.match(r"0+-\d+-0+\b|0+-jan", origin):
        return True
    return calendar == "standard" and _are_days_near(numbers, _DATENUM_OF_1970)


def _without_origin(numbers: np.ndarray, unit: str, about: str) -> TimeUnit | None:
    interval = interval_in(unit)
    if re.search(r"%y%m|yyyy-?mm", about) and (time_unit := _spelt_in_digits(numbers)):
        return time_unit
    for words, count in _NAMED_COUNTS.items():
        if re.search(words, about):
            count = f"{interval} since{count.partition(' since')[2]}" if interval else count
            return TimeUnit(partial(dates_from_counts, unit=count, calendar="standard"), count)
    if not numbers.size:
        return None
    if interval[:1] in ("", "d"):
        if _are_days_near(numbers, _JULIAN_DAY_OF_1970) and (interval or "jul" in about):
            return day_count(numbers, about)
        if _are_days_near(numbers, _DATENUM_OF_1970) and re.search("matlab|datenum|serial", about):
            return _DATENUMS
    if interval[:1] in ("", "y") and _are_years(numbers):
        has_fractions = (numbers % 1 > 0).any() and np.ptp(numbers) < len(numbers) - 1
        if interval or "year" in about or has_fractions:
            return DECIMAL_YEARS
    return None if interval else _spelt_in_digits(numbers) or _unnamed_days(numbers)


def day_count(numbers: np.ndarray, about: str) -> TimeUnit | None:
    """Julian days or MATLAB's, for finite `numbers` that are known to be days."""
    if numbers.size and _are_days_near(numbers, _JULIAN_DAY_OF_1970):
        return _julian_days(from_noon=not re.search("(?i)true|chronolog|epic", about))
    return _DATENUMS if numbers.size and _are_days_near(numbers, _DATENUM_OF_1970) else None


def _unnamed_days(numbers: np.ndarray) -> TimeUnit | None:
    """A model's bare seconds may be as large, but are whole and lie far further apart."""
    if len(numbers) < 2 or np.median(np.abs(np.diff(numbers))) > 31:
        return None
    return _DATENUMS if _are_days_near(numbers, _DATENUM_OF_1970) else None


def _are_days_near(numbers: np.ndarray, day_of_1970: int) -> bool:
    return _are_years(1970 + (numbers - day_of_1970) / MEAN_YEAR_DAYS)


def _are_years(years: np.ndarray) -> bool:
    return bool(((years >= _FIRST_YEAR) & (years <= _LAST_YEAR)).all())


def _days_from(day_of_1970: float, numbers: np.ndarray) -> np.ndarray:
    return dates_from_counts(numbers - day_of_1970, "days since 1970-01-01", "standard")


_DATENUMS = TimeUnit(partial(_days_from, _DATENUM_OF_1970), "MATLAB's day numbers")


def _julian_days(from_noon: bool) -> TimeUnit:
    """Real days, whatever the calendar: it only says how their origin is spelt."""
    start = "noon" if from_noon else "midnight"
    dates = partial(_days_from, _JULIAN_DAY_OF_1970 - from_noon / 2)
    return TimeUnit(dates, f"Julian days that start at {start}")


def _decimal_years(years: np.ndarray) -> np.ndarray:
    """Monthly values count twelfths: by days, 2001.083 would fall in January and not February."""
    decimals = next((n for n in (2, 3) if np.allclose(years, years.round(n), 0, 1e-4)), 4)
    rounding = max(0.51 * 10.0**-decimals, 1e-4)
    half_months = np.round(years * 24)
    if (np.abs(years - half_months / 24) <= rounding).all():
        return months_after(np.datetime64("0000-01-01", "s"), half_months / 2)
    whole, fraction = np.divmod(years, 1)
    start, end = (month_start(12 * (whole.astype(np.int64) + later)) for later in (0, 1))
    return start + np.round(fraction * ((end - start) / SECOND)).astype(np.int64) * SECOND


DECIMAL_YEARS = TimeUnit(_decimal_years, "decimal years")


def _spelt_in_digits(numbers: np.ndarray) -> TimeUnit | None:
    """Such as 20010315, or CDO's 20010315.5 for that day's noon."""
    layout = _DIGITS.get(len(str(int(numbers.max(initial=0)))))
    if layout is None:
        return None
    dates = partial(_digit_dates, layout)
    years = pd.DatetimeIndex(dates(numbers)).year.to_numpy()
    return TimeUnit(dates, f"dates spelt {layout}") if _are_years(years) else None


def _digit_dates(layout: str, numbers: np.ndarray) -> np.ndarray:
    whole, fraction = np.divmod(numbers, 1)
    texts = whole.astype(np.int64).astype(str)
    times = pd.to_datetime(texts, format=layout, errors="coerce").to_numpy("datetime64[s]")
    length_s = {"m": 30 * DAY_S, "d": DAY_S, "H": HOUR_S, "M": 60, "S": 1}[layout[-1]]
    return times + np.round(fraction * length_s).astype(np.int64) * SECOND
