"""Columns that hold whole dates or clock times, as text or as numbers."""

import contextlib
import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError, one_for_role
from clinecast.read.dates.date_texts import (
    POSSIBLE_YEARS,
    is_clock,
    parse_clocks,
    parse_compact_dates,
    parse_dates,
    plain_days,
    stated_order,
)
from clinecast.read.dates.time_units import DECIMAL_YEARS, day_count
from clinecast.read.tables.gaps import is_no_time, strays
from clinecast.read.tables.typed_cells import Table, TitledColumn

TIME_OF_DAY = re.compile(r"[ T](?!00?:00|12:00(:00)? ?AM)\d\d?:\d\d")


def written_times(
    table: Table,
    columns: Sequence[TitledColumn],
    order: str | None,
    notes: list[str] | None = None,
    heading: str = "",
) -> np.ndarray:
    """From columns of dates, which must agree on the day, and perhaps one of clock times."""
    clocks = [column for column in columns if holds_clock_times(table, column)]
    dated = [column for column in columns if column not in clocks] or columns
    times = [
        _dates_in_order(table, column, order, [] if notes is None else notes, heading)
        for column in dated
    ]
    days = [time.astype("datetime64[D]") for time in times]
    if not all(np.array_equal(day, days[0], equal_nan=True) for day in days):
        raise InputError(
            f"{table.name}: expected one column of dates, found "
            f"{' and '.join(repr(column.title) for column in dated)}, which differ.",
            choices=one_for_role("time", [column.title for column in dated]),
        )
    if clocks and dated is not columns:
        return at_clock_times(table, times[0], clocks[0])
    return np.asarray(np.max(times, axis=0))


def with_time_of_day(
    table: Table, days: np.ndarray, columns: Sequence[TitledColumn], order: str | None
) -> tuple[np.ndarray, list[TitledColumn]] | None:
    """The times of a column that has the same `days`, and their time of day too."""
    for column in columns:
        if any(map(TIME_OF_DAY.search, table.sample(column.position))):
            with contextlib.suppress(InputError):
                times = _dates(table, column, order, [])
                if np.array_equal(times.astype("datetime64[D]"), days, equal_nan=True):
                    return times, [column]
    return None


def holds_clock_times(table: Table, column: TitledColumn) -> bool:
    texts = table.sample(column.position)[:50]
    form = column.title_and_unit.lower()
    if not texts or any(map(is_clock, texts)) or ("hh" in form and not re.search("yy|dd", form)):
        return all(
            is_clock(t) or (len(t) < 20 and not re.search(r"\d[-/]\d+[-/]\d", t)) for t in texts
        )
    if not all(re.fullmatch(r"\d{1,6}|\d\d?[.,]\d+|-0*9+", text) for text in texts):
        return False
    # Five or six digits may be a date, unless another column holds that.
    beside_date = any(re.search("(?i)date|day", title) for title in table.titles)
    long = any(len(text) > 4 and text.isdigit() for text in texts)
    return "date" not in form and (not long or beside_date)


def at_clock_times(table: Table, times: np.ndarray, column: TitledColumn) -> np.ndarray:
    parse = partial(parse_clocks, form=column.title_and_unit)
    return np.asarray(times.astype("datetime64[D]") + table.parsed(column.position, parse))


def _dates_in_order(
    table: Table, column: TitledColumn, order: str | None, notes: list[str], heading: str
) -> np.ndarray:
    """An order that the column leaves open is settled by a day in the file's name or heading."""
    try:
        return _dates(table, column, order, notes)
    except InputError:
        names = [re.split(r"[/\\]", place)[-1] for place in table.places]
        named = [plain_days(f"{name}\n{heading}") for name in names]
        agreeing = []
        for tried in ("dmy", "mdy", "ymd") if all(named) and not order else ():
            with contextlib.suppress(InputError):
                times = pd.Series(_dates(table, column, tried, []))
                ends = times.groupby(table.sheet).agg(["min", "max"])
                days = ends.to_numpy("datetime64[D]")
                if all(named[k] & set(two) for k, two in zip(ends.index, days, strict=True)):
                    agreeing.append(tried)
        if len(agreeing) != 1:
            raise
    notes.append(f"Read dates as {agreeing[0]}, which agrees with the file's name or heading.")
    return _dates(table, column, agreeing[0], notes)


def _dates(table: Table, column: TitledColumn, order: str | None, notes: list[str]) -> np.ndarray:
    form = column.title_and_unit
    order = order or stated_order(form)
    numbers = table.some_numbers(column.position)
    numbers = numbers[~(numbers <= 0)]
    if numbers.size and np.isfinite(numbers).all():
        texts = [text for text in table.sample(column.position) if not text.startswith("-")]
        whole = all(text.isdigit() for text in texts)
        if are_years(numbers).all() and not stated_order(form):
            return decimal_years(table.numbers(column.position))
        # A day number is not told from a date such as 731205 by its size.
        counts = not whole or numbers.min() > 1e6 or re.search("(?i)num|matlab", form)
        if counts and (times := day_counts(table, column, notes)) is not None:
            return times
        lengths = set(map(len, texts))
        if whole and max(lengths) <= 8 and (lengths != {5} or re.search("(?i)[ymd]{6}", form)):
            return table.parsed(column.position, partial(parse_compact_dates, order=order))
    if words := strays(table, column, is_no_time, notes):
        return table.parsed(
            column.position, lambda texts: parse_dates([t * (t not in words) for t in texts], order)
        )
    return table.dates(column.position, order)


def day_counts(table: Table, column: TitledColumn, notes: list[str]) -> np.ndarray | None:
    """The dates of a column of Julian days or of MATLAB's; None for any other numbers."""
    numbers = table.some_numbers(column.position)
    unit = day_count(numbers[np.isfinite(numbers)], column.title_and_unit)
    if unit is None:
        return None
    notes.append(f"Took {column.title!r} for {unit.note}.")
    return unit.dates(table.numbers(column.position))


def decimal_years(years: np.ndarray) -> np.ndarray:
    return DECIMAL_YEARS.dates(np.where(are_years(years), years, np.nan))


def are_years(numbers: np.ndarray) -> np.ndarray:
    return (POSSIBLE_YEARS[0] <= numbers) & (numbers <= POSSIBLE_YEARS[1])
