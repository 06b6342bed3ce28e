"""One date as people spell it, in an option or in a file."""

import re
from datetime import UTC, datetime, timedelta
from datetime import date as datetime_date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from dateutil.parser import parse

from clinecast.core.errors import InputError
from clinecast.core.zones import ZONE_MINUTES

Date = str | datetime_date | np.datetime64

DATE_ORDERS = ("ymd", "dmy", "mdy")
SECOND = np.timedelta64(1, "s")
YEAR = np.timedelta64(365, "D")
HOUR_S, DAY_S = 3600, 86400
DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")
MEAN_YEAR_DAYS = 365.25
MEAN_YEAR = np.timedelta64(round(MEAN_YEAR_DAYS * DAY_S), "s")
CLOCK = (
    r"(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*"
    rf"(?P<half>[ap])?(?(half)\.?m\.?)\s*(?:z|(?P<zone>{'|'.join(ZONE_MINUTES)})\b)?\s*"
    r"(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
)
_CLOCK_IN_TEXT = re.compile(rf"(?:(?<=\d)t|(?<![\d:])){CLOCK}")
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|utc|gmt)\b"
    r"|(?<=\d)(?:st|nd|rd|th|z)\b|[年月日]"
)
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)


class DateSpan(NamedTuple):
    """In UTC, to the second. Both ends belong to it."""

    first: np.datetime64
    last: np.datetime64


def date_span(given: object, keyword: str) -> DateSpan:
    """The year, month, day, hour, minute or second that a text, date or datetime64 names.

    `keyword` is the option that it was given for, to name in a refusal.
    """
    try:
        moment = _as_precise_as_written(str(given).strip().lower())
    except (ValueError, OverflowError, KeyError):
        raise InputError(
            f"`{keyword}`: expected a date such as 2011-12-15, 2011-12 or 2011-12-15T06:00Z, "
            f"found {str(given)!r}. Write the year first."
        ) from None
    return DateSpan(moment.astype("M8[s]"), (moment + 1).astype("M8[s]") - SECOND)


def _as_precise_as_written(text: str) -> np.datetime64:
    if re.fullmatch(r"\d{4}(-\d\d){0,2}|\d{4}-\d\d-\d\d[t ]\d\d", text):
        return np.datetime64(text.upper())
    date, clock = split_clock(re.sub(r"^(\d{4})\.(\d\d?)$", r"\1-\2", text))
    readings = {order: instant_or_nat(date, clock, order) for order in DATE_ORDERS}
    # Between dots, or beside the name of a month, the day comes first if it can.
    if re.search("[.a-z]", date) and not np.isnat(readings["dmy"]):
        readings = {"dmy": readings["dmy"]}
    (moment,) = {reading for reading in readings.values() if not np.isnat(reading)}
    if clock:
        return moment if clock["second"] else moment.astype("M8[m]")
    if sum(map(str.isdigit, date)) > len("yyyymmdd") or moment != moment.astype("M8[D]"):
        return moment
    is_month = len(re.findall(r"\d+|[a-z]+", date)) == 2
    return moment.astype("M8[M]" if is_month else "M8[D]")


def split_clock(text: str) -> tuple[str, re.Match[str] | None]:
    """The date in lower-case `text`, and its time of day if it has one."""
    clock = _CLOCK_IN_TEXT.search(text)
    date = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
    return _FILLER.sub(" ", date).strip(" ,"), clock


def instant_or_nat(date: str, clock: re.Match[str] | None, order: str) -> np.datetime64:
    try:
        return np.datetime64(parse_day(date, order) + time_of_day(clock), "s")
    except ValueError:
        return np.datetime64("NaT", "s")


@lru_cache(maxsize=64)
def parse_day(text: str, order: str) -> datetime:
    """A month alone gives its 15th. `order` is for numbers that do not start with a full year."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text) and 10_000 < int(text[:5]) < 60_000:
        seconds = round(float(text.replace(",", ".")) * DAY_S)
        return _SPREADSHEET_DAY_0 + timedelta(seconds=seconds)
    if re.fullmatch(r"(?:18|19|20)\d{6}(?:[t _]?\d\d(?:\d\d){0,2})?", text):
        return datetime.strptime(re.sub(r"\D", "", text).ljust(14, "0"), "%Y%m%d%H%M%S")
    if re.fullmatch(r"\d{9}|1\d{9}|1\d{12}", text):
        return datetime(1970, 1, 1) + timedelta(seconds=int(text[:10]))
    if re.search(r"[^-/.,' a-z\d]", text):
        raise ValueError(text)
    numbers = re.findall(r"\d+", text)
    if re.search("[a-z]", text):
        # Without a year, dateutil would take "Mar-21" for a day.
        day = parse(text, default=datetime(1, 1, 15), dayfirst=True, yearfirst=order == "ymd")
        if day.year == 1 or not re.fullmatch(r"[^a-z]*[a-z]{3,9}[^a-z]*", text):
            raise ValueError(text)
        return day if str(day.year) in numbers else day.replace(_full_year(str(day.year)[2:]))
    # dateutil swaps a day and a month that do not fit the order given, so numbers are placed here.
    if re.fullmatch(r"\d{4}[-/]\d\d?|\d\d?[-/]\d{4}", text):
        numbers = [*sorted(numbers, key=len, reverse=True), "15"]
    fields = dict(zip("ymd" if numbers and len(numbers[0]) == 4 else order, numbers, strict=True))
    return datetime(_full_year(fields["y"]), int(fields["m"]), int(fields["d"]))


def _full_year(text: str) -> int:
    """Observations lie in the past, which settles the century of a two-digit year."""
    if len(text) not in (2, 4):
        raise ValueError(text)
    now = datetime.now(UTC).year
    return int(text) if len(text) == 4 else now - (now - int(text)) % 100


def time_of_day(clock: re.Match[str] | None) -> timedelta:
    """Not by dateutil, which takes "UTC+9" for nine hours west and refuses 24:00."""
    if clock is None:
        return timedelta()
    hour, minute, second = (int(clock[key] or 0) for key in ("hour", "minute", "second"))
    if hour > (12 if clock["half"] else 24) or minute > 59 or second > 60:
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = timedelta(hours=int(clock["zone_hours"] or 0), minutes=int(clock["zone_minutes"] or 0))
    named = 0 if clock["sign"] else ZONE_MINUTES.get(clock["zone"], 0)
    local = timedelta(hours=hour, minutes=minute - named, seconds=second)
    return local + zone if clock["sign"] == "-" else local - zone
