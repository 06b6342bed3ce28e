"""Chooses the columns that give each row's time, and puts that in UTC."""

import re
from collections.abc import Mapping

import numpy as np

from clinecast.core.zones import heads_zones, is_local, offset_minutes
from clinecast.read.dates.date_texts import (
    DATE_SHAPE,
    POSSIBLE_YEARS,
    has_zone,
    is_clock,
)
from clinecast.read.grids.times import counted_times
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.date_parts import as_seconds, at_hours, from_parts
from clinecast.read.tables.gaps import has_values, well_filled
from clinecast.read.tables.preamble import dated_lines
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.tables.written_dates import (
    TIME_OF_DAY,
    at_clock_times,
    holds_clock_times,
    with_time_of_day,
    written_times,
)
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.words import plain

_COUNTS_BY_TITLE = {"mjd": "days since 1858-11-17", "juld": "days since 1950-01-01"}
_ELAPSED = re.compile(r"(?i)s|secs?|seconds?|min(ute)?s?|h|hours?|d|days?")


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
    whole = filled.pop("time", [])
    whole = [column for column in whole if has_values(table, column)] or whole
    written = [column for column in whole if not column.stated]
    above = [column for column in whole if column.stated]
    parts = {role: found[0] for role, found in filled.items() if found}
    for column in written:
        unit = _count_unit(table, column, options)
        if unit and (column is written[0] or not written[0].meaning.sure):
            return counted_times(table.numbers(column.position), unit, table.name), [column]
    elapsed = [c for c in written if _is_elapsed(table, c)]
    written = [column for column in written if column not in elapsed]
    clocks = [column for column in written if holds_clock_times(table, column)]
    dated = [column for column in written if column not in clocks]
    sure = well_filled(table, [column for column in dated if column.meaning.sure])
    clocks = [c for c in clocks if c.meaning.sure or any(map(is_clock, table.sample(c.position)))]
    dated = [c for c in dated if any(re.search(DATE_SHAPE, t) for t in table.sample(c.position))]
    # A clock on a few rows must not put all the others, whose dates have their own, at midnight.
    if any(TIME_OF_DAY.search(text) for c in sure[:1] for text in table.sample(c.position)):
        clocks = [c for c in clocks if c in well_filled(table, [sure[0], c])]
    has_year = "year" in parts and ("month" in parts or "day_of_year" in parts)
    if sure or (dated and not has_year):
        used = [*_best(sure or dated[:1]), *clocks[:1]]
        times = written_times(table, used, options.dates, notes, heading)
        if not clocks and _are_days(times):
            times, used = with_time_of_day(table, times, dated, options.dates) or (times, used)
    elif "year" in parts or "day_of_year" in parts:
        times, used = from_parts(table, parts, notes)
        if clocks:
            times, used = at_clock_times(table, times, clocks[0]), [*used, clocks[0]]
    elif above:
        above_clocks = [column for column in above if holds_clock_times(table, column)]
        days = [column for column in above if column not in above_clocks]
        used = [*days[:1], *(clocks or above_clocks)[:1]]
        times = written_times(table, used, options.dates, notes, heading)
        if elapsed and not clocks:
            unit = f"{elapsed[0].unit} since 1970-01-01"
            since = counted_times(table.numbers(elapsed[0].position), unit, table.name)
            times, used = times + (since - np.datetime64(0, "s")), [*used, elapsed[0]]
    elif options.origin is not None:
        times, used = np.full(len(table), options.origin), clocks[:1]
        times = at_clock_times(table, times, clocks[0]) if clocks else times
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
        times, used = at_hours(table, times, parts), [*used, parts["hour"]]
    return _in_utc(table, times, used, clocks[:1], notes)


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


def _are_days(times: np.ndarray) -> bool:
    return np.array_equal(times, times.astype("datetime64[D]"), equal_nan=True)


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
    forms = [column.title_and_unit for column in reversed(used)]
    stated = [offset for offset in map(offset_minutes, forms) if offset is not None]
    minutes = np.full(len(table), stated[0] if stated else np.nan)
    if zones and not stated:
        minutes = table.parsed(zones[0].position, _offsets_minutes)
    timed = table.text(clocks[0].position) != "" if clocks else ~np.isnat(times)
    local = zones or [c for c in used if is_local(c.title_and_unit)]
    if local and np.isnan(minutes[timed]).any():
        notes.append(
            f"Took times as UTC where {local[0].title!r} settles no offset. To shift them, give "
            "the offset in their title, as in 'Time (UTC-5)'."
        )
    return times - as_seconds(60 * np.nan_to_num(minutes) * timed), used + zones


def _offsets_minutes(zones: list[str]) -> np.ndarray:
    return np.array([offset_minutes(zone.upper()) for zone in zones], float)
