"""Counts of time in any CF calendar, as real dates."""

import re
from typing import Any

import cftime
import numpy as np

from clinecast.core.dates import DAY_S, HOUR_S, SECOND
from clinecast.core.months import month_numbers, month_start
from clinecast.read.dates.date_texts import parse_dates

REAL_CALENDARS = ("standard", "proleptic_gregorian")

# Both tables go by how a word starts, since files spell far more than cftime accepts.
_SECONDS = {
    **{"millis": 1e-3, "ms": 1e-3, "micros": 1e-6, "nanos": 1e-9},
    **{"s": 1, "min": 60, "h": HOUR_S, "d": DAY_S, "week": 7 * DAY_S},
}
_MONTHS = {"mon": 1, "y": 12}
_CALENDARS = {
    "360": "360_day",
    "365.2": "proleptic_gregorian",
    "365": "noleap",
    "366": "all_leap",
    "none": "standard",
    "no": "noleap",
    "all": "all_leap",
    "julian": "julian",
    "proleptic": "proleptic_gregorian",
    "gregorian_proleptic": "proleptic_gregorian",
    "gregorian": "standard",
    "standard": "standard",
    "iso": "proleptic_gregorian",
}
_MOST_SECONDS = 1e12


def calendar_named(text: str) -> str:
    """cftime's name for a calendar as a file spells it."""
    return _starting(_CALENDARS, text.lower() or "standard") or text


def _starting(table: dict[str, Any], text: str) -> Any:
    return next((value for start, value in table.items() if text.startswith(start)), None)


def dates_from_counts(numbers: np.ndarray, unit: str, calendar: str) -> np.ndarray:
    """datetime64[s] for finite numbers in a unit such as "days since 1950-01-01"."""
    interval, _, origin = unit.lower().partition(" since ")
    # Ferret and SODA count from dates such as 1-Jan-2000.
    origin = re.sub(
        r"^\d\d?-[a-z]{3}-\d{4}", lambda day: str(parse_dates([day[0]])[0])[:10], origin
    )
    origin = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", origin)
    origin = re.sub(r"^\d{1,4}$", r"\g<0>-01", origin)
    origin = re.sub(r"^(\d+)-(\d+)(?![-\d])", r"\1-\2-01", origin.replace("/", "-")).upper()
    zero_year = {"has_year_zero": True} if re.match("0+-", origin) else {}

    def dates(seconds: Any) -> np.ndarray:
        since = f"seconds since {origin}"
        return real_dates(cftime.num2date(np.atleast_1d(seconds), since, calendar, **zero_year))

    if months := _starting(_MONTHS, interval):
        return months_after(dates(0)[0], numbers * months)
    if not (size := _starting(_SECONDS, interval)):
        raise ValueError(f"{interval!r} is not a unit of time")
    if np.abs(numbers * size).max() > _MOST_SECONDS:
        raise ValueError("the times lie over 30,000 years away")
    seconds = np.round(numbers * size).astype(np.int64)
    if calendar not in REAL_CALENDARS:
        return dates(seconds)
    # cftime makes an object of each date, as does xarray for an origin before 1582: far slower.
    return dates(seconds.max()) + (seconds - seconds.max()) * SECOND


def months_after(start: np.datetime64, months: np.ndarray) -> np.ndarray:
    """Calendar months. cftime refuses them, and UDUNITS's 30.44 days drift off the month."""
    whole, fraction = np.divmod(np.round(months, 3), 1)
    month = month_numbers(start) + whole.astype(np.int64)
    length = month_start(month + 1) - month_start(month)
    into = np.minimum(start - month_start(month_numbers(start)), np.timedelta64(27, "D"))
    return month_start(month) + into + (fraction * length).astype("timedelta64[s]")


def real_dates(dates: np.ndarray) -> np.ndarray:
    """The same year, month and day. Days that the real month lacks are squeezed into its last.

    xarray's `convert_calendar` would drop those days, or move others into the next month.
    """
    fields = [
        (
            date.year * 12 + date.month - 1,
            (date.day - 1) * DAY_S + date.hour * HOUR_S + date.minute * 60 + date.second,
            getattr(date, "daysinmonth", 0) * DAY_S,
        )
        for date in dates
    ]
    month, seconds, model_length = np.array(fields, np.int64).reshape(-1, 3).T
    last_day = (month_start(month + 1) - month_start(month)) // SECOND - DAY_S
    late = (model_length > last_day + DAY_S) & (seconds > last_day)
    squeezed = last_day + (seconds - last_day) * DAY_S // np.maximum(model_length - last_day, 1)
    return month_start(month) + np.where(late, squeezed, seconds) * SECOND
