"""Texts of dates and of times of day, which together show how they are spelt."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from clinecast.core.dates import (
    CLOCK,
    DAY_S,
    HOUR_S,
    instant_or_nat,
    parse_day,
    split_clock,
    time_of_day,
)
from clinecast.read.vocabulary.units import FILL

_DUMMY_DATE = re.compile(
    r"^(?:1899-12-3[01]|(?:12\D3[01]|3[01]\D12)\D1899|19(?:00|04|70)-01-0[01]"
    r"|0?[01]\D0?[01]\D19(?:00|04|70))[ t](?=\d)"
)
"""Access, Excel and R put their day 0 before a time of day that has no date."""
_ISO = r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?:z|[+-]\d\d:\d\d)?"
_NUMERIC = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(?:\d\d){1,2}")
_FILL = re.compile(rf"-0*9+|{FILL.pattern}")
_PLAIN_DAY = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d[-_./]?\d\d[-_./]?\d\d(?=\D|$|\d{4})"
    r"|(?:\d\d?[-_ ]?[a-z]{3,9}[-_ ]?|[a-z]{3,9} \d\d?,? )\d{4})"
)
_COMPACT = {"ymd": "%y%m%d", "dmy": "%d%m%y", "mdy": "%m%d%y"}
_FIRST = {"ymd": "the year", "dmy": "the day", "mdy": "the month"}
POSSIBLE_YEARS = (1700, 2200)
DATE_SHAPE = r"\d\W\w+\W\d"
"""Three parts with marks between them, in any order."""
_SCATTERED = 3
_LEAST_EVEN_STEPS = 8
"""Fewer may be even by chance."""


class BadText(ValueError):
    """The text at `position` in a column could not be read."""

    def __init__(
        self, position: int, expected: str, advice: str, orders: Sequence[str] = ()
    ) -> None:
        """`orders` are those of day, month and year in which the column could be read."""
        self.position, self.expected, self.advice = position, expected, advice
        self.choices = {f"{_FIRST[order]} comes first": {"dates": order} for order in orders}


def is_clock(text: str) -> bool:
    """Whether `text` is a time of day with no date."""
    return re.fullmatch(CLOCK, _DUMMY_DATE.sub("", text.lower())) is not None


def has_zone(text: str) -> bool:
    """Whether `text` has a time of day with a zone or an offset of its own."""
    clock = split_clock(text.lower())[1]
    return bool(clock and (clock["zone"] or clock["sign"] or clock[0].strip().endswith("z")))


def parse_dates(texts: Sequence[str], order: str | None = None) -> np.ndarray:
    """UTC datetime64[s] for each text, NaT for an empty one.

    The `order` of day, month and year ("dmy", "mdy" or "ymd") is otherwise what the whole column
    shows, with `texts` in the order of its rows. It is never guessed.
    """
    column = pd.Series(texts, dtype="str").str.lower()
    iso = column.where(column.str.fullmatch(_ISO)).str.upper()
    parsed = pd.to_datetime(iso, format="ISO8601", utc=True, errors="coerce")
    times = parsed.dt.tz_localize(None).to_numpy("datetime64[s]", copy=True)
    unread = np.flatnonzero(np.isnat(times)).tolist()
    others = {
        i: split_clock(texts[i].lower())
        for i in unread
        if texts[i] and not _FILL.fullmatch(texts[i])
    }
    order = order or _order(others)
    for position, (date, clock) in others.items():
        try:
            times[position] = parse_day(date, order) + time_of_day(clock)
        except (ValueError, OverflowError, KeyError):
            advice = "Correct it, or spell dates like that one, in UTC"
            raise BadText(position, "a date such as 2021-03-25 18:00", advice) from None
    return times


def shown_order(texts: Sequence[str]) -> str | None:
    """The order of day, month and year, if `texts` have dates in numbers and show it."""
    dates = {i: split_clock(text.lower()) for i, text in enumerate(texts)}
    with contextlib.suppress(BadText):
        return _order(dates) if any(_NUMERIC.fullmatch(d) for d, _ in dates.values()) else None
    return None


def plain_days(text: str) -> set[np.datetime64]:
    """The days that a name or a heading spells beyond doubt: 20141104, 2014-11-04, 4 Nov 2014."""
    days: set[np.datetime64] = set()
    for found in _PLAIN_DAY.findall(text.lower()):
        with contextlib.suppress(ValueError, OverflowError):
            days.add(np.datetime64(parse_day(found.replace("_", "-"), "dmy"), "D"))
    return days


def _order(dates: Mapping[int, tuple[str, re.Match[str] | None]]) -> str:
    found = {i: match for i, (date, _) in dates.items() if (match := _NUMERIC.fullmatch(date))}
    if not found:
        return "dmy"
    dotted = all(match[2] == "." for match in found.values())
    tried = {
        order: np.array([instant_or_nat(*dates[i], order) for i in found]) for order in _COMPACT
    }
    readings = {order: times for order, times in tried.items() if not np.isnat(times).any()}
    # One slip such as 31/02/19 must not turn all the other days into years.
    sound = tried["dmy"][~np.isnat(tried["dmy"])]
    mostly_dmy = list(readings) == ["ymd"] and len(sound) > max(1, len(found) / 2)
    if mostly_dmy and np.ptp(readings["ymd"]) > _SCATTERED * np.ptp(sound):
        slip = list(found)[np.isnat(tried["dmy"]).argmax()]
        advice = "If the day comes first, correct it"
        raise BadText(slip, "a date such as 2021-03-25 18:00", advice, ["ymd"])
    if dotted and "dmy" in readings:
        readings.pop("mdy", None)  # Nobody puts the month first between dots.
    if readings:
        orders = _likely_orders(readings)
        if len(orders) == 1 or (dotted and "dmy" in orders):
            return orders[0]
        expected = "dates that show which is the day, month and year"
        raise BadText(next(iter(found)), expected, "Say their order", orders)
    day_first = [i for i, match in found.items() if int(match[1]) > 12]
    month_first = [i for i, match in found.items() if int(match[3]) > 12]
    if day_first and month_first:
        advice = "Other lines put day and month the other way round. Spell them all as 2021-03-25"
        raise BadText(min(day_first, month_first, key=len)[0], "one order of day and month", advice)
    return "mdy" if month_first else "dmy"  # Some cell is no date, and is named when it is read.


def _likely_orders(readings: Mapping[str, np.ndarray]) -> list[str]:
    """Of the orders in which all cells are dates, those that the run of the rows leaves open."""
    first = next(iter(readings))
    if all(np.array_equal(times, readings[first]) for times in readings.values()):
        return [first]
    even = [order for order, times in readings.items() if _run_evenly(times)]
    if even:
        return even
    # Days that are taken for years scatter a season over decades.
    spans = {order: np.ptp(times) for order, times in readings.items()}
    year_last = [order for order in spans if order != "ymd"]
    if "ymd" in spans and year_last:
        others = min(spans[order] for order in year_last)
        if spans["ymd"] > _SCATTERED * others:
            return _likely_orders({order: readings[order] for order in year_last})
        if others > _SCATTERED * spans["ymd"] and len(set(readings["ymd"].astype("M8[D]"))) > 3:
            return ["ymd"]
    return list(readings)


def _run_evenly(times: np.ndarray) -> bool:
    steps = np.diff(times).astype(float)
    steps = steps[steps != 0]
    if len(steps) < _LEAST_EVEN_STEPS:
        return False
    usual = np.median(steps)
    return bool(np.mean(steps * usual > 0) > 0.95 and np.abs(steps).mean() < 1.5 * abs(usual))


def stated_order(title: str) -> str | None:
    """The order of year, month and day in a title such as "Date (dd/mm/yyyy)" or "mmddyy"."""
    field = r"(y+r?|year|m+|mon(?:th)?|d+|day)"
    found = re.search(
        rf"(?<![a-z]){field}[-/. ]?{field}[-/. ]?{field}(?![a-gi-su-z])", title.lower()
    )
    order = "".join(part[0] for part in found.groups()) if found else None
    # A four-digit year shows itself, and a spreadsheet may have moved it since the title was typed.
    return order if order in _COMPACT and not (order == "ymd" and "yyyy" in title.lower()) else None


def parse_compact_dates(texts: Sequence[str], order: str | None = None) -> np.ndarray:
    """Dates in digits alone: in `order`, or else in the one way in which they all are dates."""
    texts = ["" if _FILL.fullmatch(text) else text for text in texts]
    width = 6 if max(map(len, texts)) <= 6 else 8
    column = pd.Series([text.zfill(width) if text else None for text in texts], dtype="str")
    forms = [form if width == 6 else form.replace("y", "Y") for form in _COMPACT.values()]
    readings = {
        key: pd.to_datetime(column, format=form, errors="coerce")
        for key, form in zip(
            [*_COMPACT, "other"], [*forms, "%Y%m" if width == 6 else "0%Y%j"], strict=True
        )
    }
    readings["other"] += pd.Timedelta(days=14 * (width == 6))
    failed = {
        key: (column.notna() & ~dates.dt.year.between(*POSSIBLE_YEARS)).to_numpy()
        for key, dates in readings.items()
    }
    whole = [key for key in readings if not failed[key].any()]
    if width == 8 and "ymd" in whole:
        order = "ymd"
    if order is None and len(whole) > 1:
        whole = _likely_orders({key: readings[key].dropna().to_numpy("M8[s]") for key in whole})
        order = whole[0]
        if len(whole) > 1:
            expected = "dates that show the order of year, month and day"
            raise BadText(0, expected, "Say their order", [one for one in whole if one in _FIRST])
    order = order or min(failed, key=lambda key: failed[key].sum())
    if failed[order].any():
        raise BadText(int(failed[order].argmax()), "a date such as 20210325", "Correct it")
    dates = readings[order]
    if width == 6 and order != "other":
        dates = dates.mask(dates.dt.year > datetime.now(UTC).year, dates - pd.DateOffset(years=100))
    return dates.to_numpy("datetime64[s]")


def parse_clocks(texts: Sequence[str], form: str = "") -> np.ndarray:
    """timedelta64[s] from midnight; 0 for an empty text. `form` is their title and unit."""
    texts = ["" if _FILL.fullmatch(text) else _DUMMY_DATE.sub("", text.lower()) for text in texts]
    numbers = [text.replace(",", ".") for text in texts if re.fullmatch(r"\d+([.,]\d+)?", text)]
    highest = max(map(float, numbers), default=0)
    in_hours = highest <= 24 and not re.search("(?i)hh.?mm", form)
    decimal = any("." in number for number in numbers)
    width = 6 if "hhmmss" in form.lower() or any(len(number) > 4 for number in numbers) else 4
    clocks = np.zeros(len(texts), "timedelta64[s]")
    for position, text in enumerate(texts):
        is_count = re.fullmatch(r"\d+([.,]\d+)?", text)
        if is_count and in_hours and (decimal or re.search(r"(?i)\b(h|hr|hours?)\b", form)):
            # Spreadsheets keep a time as a share of the day.
            seconds = DAY_S if decimal and highest < 1 else HOUR_S
            clocks[position] = round(float(text.replace(",", ".")) * seconds)
        elif text:
            spelt = ":".join(re.findall("..", text.zfill(width))) if text.isdigit() else text
            try:
                clock = re.fullmatch(CLOCK, re.sub(r"^(\d\d?)[.,](\d\d)$", r"\1:\2", spelt))
                if not clock:
                    raise ValueError(text)
                clocks[position] = time_of_day(clock)
            except ValueError:
                raise BadText(position, "a time of day such as 18:00", "Correct it") from None
    return clocks
