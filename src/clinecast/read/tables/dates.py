"""Dates and times of day as people and spreadsheets spell them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd

_MONTHS = {
    spelling: number
    for number, spellings in enumerate(
        [
            *("jan january", "feb february", "mar march", "apr april", "may", "jun june"),
            *("jul july", "aug august", "sep sept september", "oct october", "nov november"),
            "dec december",
        ],
        start=1,
    )
    for spelling in spellings.split()
}
_CLOCK = (
    r"(?P<hour>\d{1,2})[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?\s*"
    r"(?P<half>[ap])?(?(half)\.?m\.?)\s*(?:z|utc|gmt)?\s*"
    r"(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?"
)
_CLOCK_IN_TEXT = re.compile(rf"(?:(?<=\d)t|(?<![\d:])){_CLOCK}")
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|utc|gmt)\b"
    r"|(?<=\d)(?:st|nd|rd|th|z)\b|[年月日]"
)
_ISO = r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?:z|[+-]\d\d:\d\d)?"
_NUMERIC = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(?:\d\d){1,2}")
_SPREADSHEET_DAY_0 = datetime(1899, 12, 30)


class BadText(ValueError):
    """The text at `position` in a column could not be read."""

    def __init__(self, position: int, expected: str, advice: str) -> None:
        self.position, self.expected, self.advice = position, expected, advice


def is_clock(text: str) -> bool:
    """Whether `text` is a time of day with no date."""
    return re.fullmatch(_CLOCK, text.lower()) is not None


def parse_dates(texts: Sequence[str], order: str | None = None) -> np.ndarray:
    """UTC datetime64[s] for each text, NaT for an empty one.

    Whether day or month comes first is `order` ("dmy" or "mdy"), or else what the whole column
    shows. It is never guessed.
    """
    column = pd.Series(texts, dtype="str").str.lower()
    iso = column.where(column.str.fullmatch(_ISO)).str.upper()
    parsed = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce")
    times = parsed.dt.tz_localize(None).to_numpy("datetime64[s]", copy=True)
    unread = np.flatnonzero(np.isnat(times)).tolist()
    others = {i: _split(texts[i].lower()) for i in unread if texts[i]}
    order = order or _order({i: date for i, (date, _) in others.items()})
    for position, (date, clock) in others.items():
        try:
            times[position] = _day(date, order) + _time_of_day(clock)
        except (ValueError, OverflowError, KeyError):
            advice = "Correct it, or spell dates like that one, in UTC"
            raise BadText(position, "a date such as 2021-03-25 18:00", advice) from None
    return times


def shown_order(texts: Sequence[str]) -> str | None:
    """ "dmy" or "mdy", if some of `texts` are dates that can be read only that way."""
    found = [match for text in texts if (match := _NUMERIC.fullmatch(_split(text.lower())[0]))]
    orders = {"dmy" for m in found if int(m[1]) > 12} | {"mdy" for m in found if int(m[3]) > 12}
    return orders.pop() if len(orders) == 1 else None


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    clock = _CLOCK_IN_TEXT.search(text)
    date = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
    return _FILLER.sub(" ", date).strip(" ,"), clock


def _order(dates: dict[int, str]) -> str:
    found = {i: match for i, date in dates.items() if (match := _NUMERIC.fullmatch(date))}
    day_first = [i for i, match in found.items() if int(match[1]) > 12]
    month_first = [i for i, match in found.items() if int(match[3]) > 12]
    if day_first and month_first:
        advice = "Other lines put day and month the other way round. Spell them all as 2021-03-25"
        raise BadText(min(day_first, month_first, key=len)[0], "one order of day and month", advice)
    # Nobody puts the month first between dots.
    unsure = [i for i, match in found.items() if int(match[1]) != int(match[3]) and match[2] != "."]
    if unsure and not day_first and not month_first:
        advice = "Say which comes first with --dates dmy or --dates mdy"
        raise BadText(unsure[0], "dates that show which is the day and which the month", advice)
    return "mdy" if month_first else "dmy"


@lru_cache(maxsize=64)
def _day(text: str, order: str) -> datetime:
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text) and 10_000 < int(text[:5]) < 60_000:
        seconds = round(float(text.replace(",", ".")) * 86400)
        return _SPREADSHEET_DAY_0 + timedelta(seconds=seconds)
    if re.fullmatch(r"(?:18|19|20)\d{6}(?:t?\d{4}(?:\d\d)?)?", text):
        return datetime.strptime(text.replace("t", "").ljust(14, "0"), "%Y%m%d%H%M%S")
    if re.fullmatch(r"\d{9}|1\d{9}|1\d{12}", text):
        return datetime(1970, 1, 1) + timedelta(seconds=int(text[:10]))
    if re.search(r"[^-/.,' a-z\d]", text):
        raise ValueError(text)
    numbers, words = re.findall(r"\d+", text), re.findall(r"[a-z]+", text)
    if words:
        (month,) = (str(_MONTHS[word]) for word in words)
        numbers = ["15", *numbers] if [len(n) for n in numbers] == [4] else numbers
        day, year = numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
    elif re.fullmatch(r"\d{4}[-/]\d\d?|\d\d?[-/]\d{4}", text):
        day, (month, year) = "15", sorted(numbers, key=len)
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers
    else:
        day, month, year = numbers
        day, month = (month, day) if order == "mdy" else (day, month)
    return datetime(_full_year(year), int(month), int(day))


def _full_year(text: str) -> int:
    """Observations lie in the past, which settles the century of a two-digit year."""
    if len(text) not in (2, 4):
        raise ValueError(text)
    now = datetime.now(UTC).year
    return int(text) if len(text) == 4 else now - (now - int(text)) % 100


def _time_of_day(clock: re.Match[str] | None) -> timedelta:
    if clock is None:
        return timedelta()
    hour, minute, second = (int(clock[key] or 0) for key in ("hour", "minute", "second"))
    if hour > (12 if clock["half"] else 24) or minute > 59 or second > 60:
        raise ValueError(clock[0])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    zone = timedelta(hours=int(clock["zone_hours"] or 0), minutes=int(clock["zone_minutes"] or 0))
    local = timedelta(hours=hour, minutes=minute, seconds=second)
    return local + zone if clock["sign"] == "-" else local - zone
