"""The time of each row: from dates and clock times, counts, or years with months or days."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from clinecast.core.dates import DAY_S
from clinecast.core.errors import InputError, one_for_role
from clinecast.core.months import MONTH_NAMES
from clinecast.core.zones import heads_zones, is_local, offset_minutes
from clinecast.read.dates.date_texts import (
    POSSIBLE_YEARS,
    has_zone,
    is_clock,
    parse_clocks,
    parse_compact_dates,
    parse_dates,
    plain_days,
    stated_order,
)
from clinecast.read.dates.time_units import DECIMAL_YEARS, day_count
from clinecast.read.grids.times import counted_times
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.gaps import has_values, is_no_time, strays, well_filled
from clinecast.read.tables.preamble import dated_lines
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.words import plain

_COUNTS_BY_TITLE = {"mjd": "days since 1858-11-17", "juld": "days since 1950-01-01"}
_ELAPSED = re.compile(r"(?i)s|secs?|seconds?|min(ute)?s?|h|hours?|d|days?")
_TIME_OF_DAY = re.compile(r"[ T](?!00?:00|12:00(:00)? ?AM)\d\d?:\d\d")


def row_times(
    table: Table,
    columns: Mapping[str, list[TitledColumn]],
    options: ReadOptions,
    notes: list[str],
    heading: str = "",
) -> tuple[np.ndarray | None, list[TitledColumn]]:
    """UTC datetime64[s] for each row, or None if the table has no dates; and the columns read.

    `heading` is the text above the table.
    """
    filled = {
        role: [c for c in found if table.sample(c.position)] for role, found in columns.items()
    }
    filled["time"] = [c for c in filled.get("time", []) if has_values(table, c)] or filled.get(
        "time", []
    )
    written = [column for column in filled.get("time", []) if not column.stated]
    above = [column for column in filled.get("time", []) if column.stated]
    parts = {role: found[0] for role, found in filled.items() if found and role != "time"}
    for column in written:
        unit = _count_unit(table, column, options)
        if unit and (column is written[0] or not written[0].meaning.sure):
            return counted_times(table.numbers(column.position), unit, table.name), [column]
    elapsed = [c for c in written if _is_elapsed(table, c)]
    written = [column for column in written if column not in elapsed]
    clocks = [column for column in written if _holds_clock_times(table, column)]
    dated = [column for column in written if column not in clocks]
    sure = well_filled(table, [column for column in dated if column.meaning.sure])
    clocks = [c for c in clocks if c.meaning.sure or any(map(is_clock, table.sample(c.position)))]
    dated = [
        c for c in dated if any(re.search(r"\d\W\w+\W\d", t) for t in table.sample(c.position))
    ]
    # A clock on a few rows must not put all the others, whose dates have their own, at midnight.
    if any(_TIME_OF_DAY.search(text) for c in sure[:1] for text in table.sample(c.position)):
        clocks = [c for c in clocks if c in well_filled(table, [sure[0], c])]
    has_year = "year" in parts and ("month" in parts or "day_of_year" in parts)
    if sure or (dated and not has_year):
        used = [*_best(sure or dated[:1]), *clocks[:1]]
        times = written_times(table, used, options.dates, notes, heading)
        if not clocks and _are_days(times):
            times, used = _with_clock(table, times, dated, options.dates) or (times, used)
    elif "year" in parts or "day_of_year" in parts:
        times, used = _from_parts(table, parts, notes)
        if clocks:
            times, used = _at_clock_times(table, times, clocks[0]), [*used, clocks[0]]
    elif above:
        above_clocks = [column for column in above if _holds_clock_times(table, column)]
        days = [column for column in above if column not in above_clocks]
        used = [*days[:1], *(clocks or above_clocks)[:1]]
        times = written_times(table, used, options.dates, notes, heading)
        if elapsed and not clocks:
            unit = f"{elapsed[0].unit} since 1970-01-01"
            since = counted_times(table.numbers(elapsed[0].position), unit, table.name)
            times, used = times + (since - np.datetime64(0, "s")), [*used, elapsed[0]]
    elif options.origin is not None:
        times, used = np.full(len(table), options.origin), clocks[:1]
        times = _at_clock_times(table, times, clocks[0]) if clocks else times
    elif clocks:
        times, used = written_times(table, clocks[:1], options.dates, notes), clocks[:1]
    else:
        notes += [
            f"Left the rows undated, though a line above them has a date: {line[:80]!r}. If it is "
            "theirs, give it with `origin`."
            for line in dated_lines(heading.split("\n"))[:1]
        ]
        return None, []
    if "hour" in parts and not clocks and _are_days(times):
        times, used = _at_hours(table, times, parts), [*used, parts["hour"]]
    return _in_utc(table, times, used, clocks[:1], notes)


def written_times(
    table: Table,
    columns: Sequence[TitledColumn],
    order: str | None,
    notes: list[str] | None = None,
    heading: str = "",
) -> np.ndarray:
    """From columns of dates, which must agree on the day, and perhaps one of clock times."""
    clocks = [column for column in columns if _holds_clock_times(table, column)]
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
        return _at_clock_times(table, times[0], clocks[0])
    return np.asarray(np.max(times, axis=0))


def _with_clock(
    table: Table, days: np.ndarray, columns: Sequence[TitledColumn], order: str | None
) -> tuple[np.ndarray, list[TitledColumn]] | None:
    """The times of a column that has the same `days`, and their time of day too."""
    for column in columns:
        if any(map(_TIME_OF_DAY.search, table.sample(column.position))):
            with contextlib.suppress(InputError):
                times = _dates(table, column, order, [])
                if np.array_equal(times.astype("datetime64[D]"), days, equal_nan=True):
                    return times, [column]
    return None


def _best(columns: list[TitledColumn]) -> list[TitledColumn]:
    return [column for column in columns if column.meaning.rank == columns[0].meaning.rank]


def _count_unit(table: Table, column: TitledColumn, options: ReadOptions) -> str:
    """Such as "days since 1950-01-01", for a column of numbers that count from a date."""
    if not np.isfinite(table.some_numbers(column.position)).all():
        return ""
    unit = options.units.get("time") or column.unit
    if options.origin is not None and _ELAPSED.fullmatch(unit.partition(" since")[0]):
        return f"{unit.partition(' since')[0]} since {options.origin}"
    if since := re.search(r"(?i)[a-z]+[ _]since[ _][^)\]]*", f"{unit}) {column.title}"):
        return since[0].replace("_", " ")
    return options.units.get("time") or _COUNTS_BY_TITLE.get(plain(column.title), "")


def _is_elapsed(table: Table, column: TitledColumn) -> bool:
    """Seconds and the like from some start, other than 1970."""
    numbers = table.some_numbers(column.position)
    small = np.isfinite(numbers).all() and numbers.max() < POSSIBLE_YEARS[0] * 100
    return bool(small and _ELAPSED.fullmatch(column.unit) and column.unit[0].lower() != "h")


def _holds_clock_times(table: Table, column: TitledColumn) -> bool:
    texts = table.sample(column.position)[:50]
    form = f"{column.title} {column.unit}".lower()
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


def _at_clock_times(table: Table, times: np.ndarray, column: TitledColumn) -> np.ndarray:
    parse = partial(parse_clocks, form=f"{column.title} {column.unit}")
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
    form = f"{column.title} {column.unit}"
    order = order or stated_order(form)
    numbers = table.some_numbers(column.position)
    numbers = numbers[~(numbers <= 0)]
    if numbers.size and np.isfinite(numbers).all():
        texts = [text for text in table.sample(column.position) if not text.startswith("-")]
        whole = all(text.isdigit() for text in texts)
        if _within(numbers, POSSIBLE_YEARS) and not stated_order(form):
            return _decimal_years(table.numbers(column.position))
        # A day number is not told from a date such as 731205 by its size.
        counts = not whole or numbers.min() > 1e6 or re.search("(?i)num|matlab", form)
        if counts and (times := _day_counts(table, column, notes)) is not None:
            return times
        lengths = set(map(len, texts))
        if whole and max(lengths) <= 8 and (lengths != {5} or re.search("(?i)[ymd]{6}", form)):
            return table.parsed(column.position, partial(parse_compact_dates, order=order))
    if words := strays(table, column, is_no_time, notes):
        return table.parsed(
            column.position, lambda texts: parse_dates([t * (t not in words) for t in texts], order)
        )
    return table.dates(column.position, order)


def _within(numbers: np.ndarray, span: tuple[float, float]) -> bool:
    known = _finite(numbers)
    return bool(known.size and span[0] <= known.min() and known.max() <= span[1])


def _day_counts(table: Table, column: TitledColumn, notes: list[str]) -> np.ndarray | None:
    unit = day_count(_finite(table.some_numbers(column.position)), f"{column.title} {column.unit}")
    if unit is None:
        return None
    notes.append(f"Took {column.title!r} for {unit.note}.")
    return unit.dates(table.numbers(column.position))


def _finite(numbers: np.ndarray) -> np.ndarray:
    return np.asarray(numbers[np.isfinite(numbers)])


def _seconds(count: np.ndarray) -> np.ndarray:
    return np.asarray(pd.to_timedelta(np.round(count), "s").to_numpy("timedelta64[s]"))


def _year_starts(years: np.ndarray) -> np.ndarray:
    starts = (np.nan_to_num(years) - 1970).astype(int).astype("datetime64[Y]")
    known = (POSSIBLE_YEARS[0] <= years) & (years <= POSSIBLE_YEARS[1])
    return np.where(known, starts.astype("datetime64[s]"), np.datetime64("NaT"))


def _decimal_years(years: np.ndarray) -> np.ndarray:
    known = (POSSIBLE_YEARS[0] <= years) & (years <= POSSIBLE_YEARS[1])
    return DECIMAL_YEARS.dates(np.where(known, years, np.nan))


def _from_parts(
    table: Table, parts: Mapping[str, TitledColumn], notes: list[str]
) -> tuple[np.ndarray, list[TitledColumn]]:
    day = parts.get("day_of_year") or parts.get("day")
    if day and (times := _day_counts(table, day, notes)) is not None:
        return times, [day]
    if "year" not in parts:
        raise InputError(
            f"{table.name}: expected a year beside {parts['day_of_year'].title!r}, found none. "
            "Add a column of years or of dates."
        )
    year = parts["year"]
    years = table.numbers(year.position)
    if (years % 1 > 0).any() and not ("month" in parts and "day" in parts):
        return _decimal_years(years), [year]
    if "month" in parts and ("day" in parts or not day):
        used = [year, parts["month"], *([parts["day"]] if "day" in parts else [])]
        return _calendar_dates(table, used), used
    if not day:
        raise InputError(
            f"{table.name}: expected a month or a day of the year beside {year.title!r}, found "
            "none. Add one, or a column of dates."
        )
    days = table.numbers(day.position)
    for column, wrong in ((year, years < POSSIBLE_YEARS[0]), (day, (days < 0) | (days >= 367))):
        if wrong.any():
            expected = "a four-digit year and a day of that year"
            raise table.refuse(int(wrong.argmax()), column.position, expected, "Correct it")
    first_day = 0 if (days < 1).any() else 1
    return _year_starts(years) + _seconds((days - first_day) * DAY_S), [year, day]


def _calendar_dates(table: Table, columns: Sequence[TitledColumn]) -> np.ndarray:
    """From year, month and perhaps day. A month alone stands at its 15th."""
    names = [name.lower() for name in MONTH_NAMES]
    months = {name[:end]: str(k + 1) for k, name in enumerate(names) for end in (3, 4, None)}
    year, month, *day = (table.numbers(column.position, months) for column in columns)
    year = np.floor(year)
    fields = pd.DataFrame({"year": year, "month": month, "day": day[0] if day else 15.0})
    known = fields.notna().all(axis=1).to_numpy()
    possible = (fields >= [POSSIBLE_YEARS[0], 1, 1]) & (fields < [POSSIBLE_YEARS[1], 13, 32])
    dates = pd.to_datetime(np.floor(fields.where(possible)), errors="coerce").to_numpy("M8[s]")
    if (wrong := known & np.isnat(dates)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.place_of(row)}: expected a four-digit year, a month and a day that make a "
            f"date, found {', '.join(f'{part:g}' for part in fields.iloc[row])}. Correct them."
        )
    return np.asarray(dates + _seconds(fields["day"].to_numpy() % 1 * DAY_S))


def _are_days(times: np.ndarray) -> bool:
    return np.array_equal(times, times.astype("datetime64[D]"), equal_nan=True)


def _at_hours(table: Table, days: np.ndarray, parts: Mapping[str, TitledColumn]) -> np.ndarray:
    times = _at_clock_times(table, days, parts["hour"]._replace(title="hours"))
    for role, seconds in (("minute", 60), ("second", 1)):
        if role in parts:
            count = table.numbers(parts[role].position)
            times = times + _seconds(np.where((count >= 0) & (count <= 60), count, 0) * seconds)
    return times


def _in_utc(
    table: Table,
    times: np.ndarray,
    used: list[TitledColumn],
    clocks: list[TitledColumn],
    notes: list[str],
) -> tuple[np.ndarray, list[TitledColumn]]:
    """By the zone in a title such as "Time (PDT)", or else in a column of zones."""
    zones = [
        TitledColumn(position, title, Meaning("time"))
        for position, title in enumerate(table.titles)
        if heads_zones(title) and table.sample(position)
    ][:1]
    texts = [text for column in used for text in table.sample(column.position)[:20]]
    # Bare dates stay on their day, and a time with an offset of its own is in UTC already.
    if _are_days(times) or any(map(has_zone, texts)):
        return times, used + zones
    forms = [f"{column.title} {column.unit}" for column in reversed(used)]
    stated = [offset for offset in map(offset_minutes, forms) if offset is not None]
    minutes = np.full(len(table), stated[0] if stated else np.nan)
    if zones and not stated:
        minutes = table.parsed(zones[0].position, _offsets_minutes)
    timed = table.text(clocks[0].position) != "" if clocks else ~np.isnat(times)
    local = zones or [c for c in used if is_local(f"{c.title} {c.unit}")]
    if local and np.isnan(minutes[timed]).any():
        notes.append(
            f"Took times as UTC where {local[0].title!r} settles no offset. To shift them, give "
            "the offset in their title, as in 'Time (UTC-5)'."
        )
    return times - _seconds(60 * np.nan_to_num(minutes) * timed), used + zones


def _offsets_minutes(zones: list[str]) -> np.ndarray:
    return np.array([offset_minutes(zone.upper()) for zone in zones], float)
