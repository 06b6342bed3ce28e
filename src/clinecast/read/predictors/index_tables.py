"""Tables of climate indices: a row for each date, or, as NOAA writes them, for each year."""

import re
import unicodedata
from functools import partial

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.months import MONTH_ABBREVIATIONS, MONTH_NAMES, MONTHS_IN_YEAR, mid_month
from clinecast.core.predictor import INDICES
from clinecast.read.predictors.fields import DatedRows
from clinecast.read.predictors.monthly import without_fills
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.tables.cells import SheetReader, texts_of
from clinecast.read.tables.column_roles import TIME_ROLES, find_columns, role_of
from clinecast.read.tables.rows import find_runs, is_number, separator_in, split_line
from clinecast.read.tables.table_times import row_times
from clinecast.read.tables.typed_cells import Table

MOST_INDICES = 100
_YEAR = re.compile(r"(1[6-9]|2[01])\d\d(\.0)?")
_LAST_MONTHS = {"DJFMAMJJASONDJ"[k : k + 3]: k + 1 for k in range(MONTHS_IN_YEAR)}
"""Of three-month means, counted from January of their year. None is known before its end."""
_FEWEST_YEAR_ROWS = 3
_ZONE_OFFSET = re.compile(r"(?<=\d\d:\d\d) ?[+-]\d\d:?\d\d\b")
"""A month is its writer's own. In UTC, midnight on the first would fall in the month before."""


def read_index_table(source: Source) -> DatedRows:
    """The indices of a text file, a DataFrame, or a workbook's longest sheet."""
    text = max(texts_of(source).values(), key=len) if source.frame is None else _text(source.frame)
    text = _ZONE_OFFSET.sub("", unicodedata.normalize("NFKC", text)).replace("\u2212", "-")
    times, values = _year_rows(source, text) or _dated_rows(source, text)
    if values.shape[1] > MOST_INDICES:
        raise InputError(
            f"{source.name}: expected at most {MOST_INDICES} indices, found {values.shape[1]:,}. "
            "Keep the main ones, or give a grid as netCDF."
        )
    return DatedRows(INDICES, times, without_fills(values))


def _text(frame: pd.DataFrame) -> str:
    """An index that only counts the rows is left out."""
    labels = frame.index
    counts = labels.dtype.kind == "i" and not _YEAR.fullmatch(str(labels.min()))
    return frame.to_csv(index=not counts, lineterminator="\n")


def _cells(line: str) -> list[str]:
    separator = separator_in(line)
    if separator == " ":
        # In columns of fixed width, -999.9 touches the number before it.
        return re.sub(r"(?<=\d)-(?=\d+\.)", " -", line).split()
    return [cell.replace(",", ".") for cell in split_line(line, separator)]


def _year_rows(source: Source, text: str) -> tuple[np.ndarray, np.ndarray] | None:
    """Of rows that hold a year and its twelve months. Years that start again are another index."""
    lines = [cells for line in text.split("\n") if any(cells := _cells(line))]
    first_titles = {title.upper() for cells in lines for title in cells[1:2]}
    has_titles = "DJF" in first_titles or any(map(_titled_months, lines))
    dated = [cells for cells in lines if _YEAR.fullmatch(cells[0])]
    # NOAA PSL opens with the first and the last year. A last row may stop at its latest month.
    rows = [row for row in dated if len(row) != 2 or not _YEAR.fullmatch(row[1])]
    if len(rows) < _FEWEST_YEAR_ROWS:
        return None
    years = np.array([float(row[0]) for row in rows], int)
    width = np.median([len(row) for row in rows]) - 1
    fits = width == MONTHS_IN_YEAR or (has_titles and width > MONTHS_IN_YEAR)
    direction = np.median(np.diff(years))
    if not fits or abs(direction) != 1:
        return None
    texts = pd.DataFrame([(row[1:] + [""] * MONTHS_IN_YEAR)[:MONTHS_IN_YEAR] for row in rows])
    numbers = texts.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    for row, month in np.argwhere(np.isnan(numbers)):
        if re.search(r"[1-9]", cell := str(texts.iloc[row, month])):
            raise InputError(
                f"{source.name}: expected numbers in the row of {years[row]}, found {cell!r}. "
                "Correct it, or leave the cell empty."
            )
    numbers = numbers[:, _calendar_order(source, lines)]
    # NOAA PSL states its mark of a gap alone on a line below the table.
    marks = pd.to_numeric([line[0] for line in lines if not any(line[1:])], errors="coerce")
    numbers = np.where(np.isin(numbers, marks), np.nan, numbers)
    index = np.cumsum(np.diff(years, prepend=years[0]) * direction < 0)
    values = np.full((len(rows), MONTHS_IN_YEAR, index[-1] + 1), np.nan)
    values[np.arange(len(rows)), :, index] = numbers
    months = MONTHS_IN_YEAR * years[:, None] + np.arange(MONTHS_IN_YEAR) + ("DJF" in first_titles)
    return mid_month(months.ravel()), values.reshape(months.size, -1)


def _titled_months(cells: list[str]) -> list[int]:
    """From zero, if the cells title all twelve months. Otherwise none."""
    titles = [cell[:3].capitalize() for cell in cells]
    months = [MONTH_ABBREVIATIONS.index(title) for title in titles if title in MONTH_ABBREVIATIONS]
    return months if sorted(months) == list(range(MONTHS_IN_YEAR)) else []


def _calendar_order(source: Source, lines: list[list[str]]) -> np.ndarray:
    """Of a year's twelve columns. A pivot table sorts them by name."""
    months = next(filter(None, map(_titled_months, lines)), range(MONTHS_IN_YEAR))
    if months[0] and (np.diff(months) % MONTHS_IN_YEAR == 1).all():
        raise InputError(
            f"{source.name}: expected rows from January to December, found rows that start in "
            f"{MONTH_NAMES[months[0]]}, which leaves each month's year in doubt. Give "
            "a row for each date."
        )
    return np.argsort(months)


def _dated_rows(source: Source, text: str) -> tuple[np.ndarray, np.ndarray]:
    reader = SheetReader(partial(role_of, names={}))
    sheet = reader.sheet(source, text)
    if not set(sheet.header.roles) & set(TIME_ROLES):
        sheet = reader.sheet(source, _with_titles(source, text))
    table = Table.of_sheets([sheet])
    times, used = _times(table)
    others = [k for k in range(len(table.titles)) if k not in used and table.sample(k)]
    numeric = [k for k in others if np.isfinite(table.some_numbers(k)).mean() > 0.5]
    values = pd.DataFrame({k: table.numbers(k) for k in numeric})
    labels = [k for k in others if k not in numeric]
    if numeric and labels and pd.Index(times).has_duplicates:
        # A column names the index that each row belongs to.
        values = values.pivot_table(
            index=pd.Series(times), columns=pd.Series(table.text(labels[0]))
        )
        times = values.index.to_numpy("datetime64[s]")
    # Row numbers, a period's last day and a position are numbers too, but only count or stand.
    indices = [column for _title, column in values.items() if _rises_and_falls(column.dropna())]
    if not indices:
        raise InputError(
            f"{source.name}: expected columns of indices beside the dates, found none that rises "
            "and falls."
        )
    return times, np.column_stack(indices).astype(float)


def _rises_and_falls(column: pd.Series) -> bool:
    return not (column.is_monotonic_increasing or column.is_monotonic_decreasing)


def _with_titles(source: Source, text: str) -> str:
    """For a table whose dates have no title: they come first, whole or as year and month."""
    lines = text.split("\n")
    run = max(find_runs(lines), key=lambda run: len(run.rows), default=None)
    first = run.rows[0] if run else ("",)
    if run and run.width > 2 and all(_are_year_and_month(*row[:2]) for row in run.rows):
        titles = ["year", "month"]
    elif run and is_number(first[0]) and re.search(r"\d{4}[-/.\d]|[-/]\d{4}", first[0]):
        titles = ["time"]
    else:
        raise _undated(source.name, next((line for line in lines if line.strip()), ""))
    titles += [f"index{number}" for number in range(len(titles), run.width)]
    return "\n".join([""] * (run.line - 1) + [run.separator.join(titles), *lines[run.line :]])


def _are_year_and_month(year: str, month: str) -> bool:
    """However they are written: some files give every number an exponent."""
    year_number, month_number = pd.to_numeric([year, month], errors="coerce").astype(float)
    return bool(_YEAR.fullmatch(str(year_number))) and month_number in range(1, MONTHS_IN_YEAR + 1)


def _times(table: Table) -> tuple[np.ndarray, set[int]]:
    """The time of each row, and the positions of the columns that are about time."""
    columns = find_columns(table, ReadOptions())
    columns = {role: found for role, found in columns.items() if role in TIME_ROLES}
    about_time = {c.position for found in columns.values() for c in found if c.meaning.sure}
    for position in range(len(table.titles)) if "year" in columns else ():
        if set(table.sample(position)) == set(_LAST_MONTHS):
            year = columns["year"][0].position
            last_months = pd.Series(table.text(position)).map(_LAST_MONTHS).to_numpy(float)
            months = MONTHS_IN_YEAR * table.numbers(year) + last_months
            times = mid_month(np.nan_to_num(months).astype(int))
            times[np.isnan(months)] = np.datetime64("NaT")
            return times, about_time | {position, year}
    found, used = row_times(table, columns, ReadOptions(), [])
    if found is None:
        raise _undated(table.name, ", ".join(table.titles))
    return found, about_time | {column.position for column in used}


def _undated(name: str, titles: str) -> InputError:
    return InputError(
        f"{name}: expected a table of indices with dates, with years and months, or with a row "
        f"for each year; found {repr(titles[:100]) if titles else 'an empty file'}."
    )
