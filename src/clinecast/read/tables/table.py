"""The one reader of tables, as people, programs and spreadsheets save them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate

import numpy as np
import pandas as pd

from clinecast.errors import InputError
from clinecast.read.sources import Source
from clinecast.read.tables.cells import sheets_as_text, split_cells
from clinecast.read.tables.dates import BadText, is_clock, parse_dates, shown_order
from clinecast.read.tables.header import MOST_TITLE_LINES, Column, Header, find_header
from clinecast.read.tables.numbers import decimal_marks, parse_degrees, parse_numbers
from clinecast.read.vocabulary.units import is_unit

_MISSING = {
    *("na", "n/a", "#n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nd", "n.d.", "missing"),
    *("-", "--", "---", "\u2013", "\u2014", ".", "?", "#div/0!", "#value!", "#num!", "#ref!"),
}
_SAMPLE = 500


@dataclass
class Table:
    """The rows of a table, whose columns are asked for by role."""

    name: str
    header: Header
    cells: pd.DataFrame
    """Categorical text, so that each spelling is parsed once; indexed by line number."""
    dates: str | None = None
    sheets: dict[str, int] = field(default_factory=dict)
    """What to take from the index, for a line of each sheet, to get its row on that sheet."""
    starts: list[int] = field(default_factory=list)
    """The index at which each sheet starts."""

    def __contains__(self, role: str) -> bool:
        return role in self.header.columns

    def __len__(self) -> int:
        return len(self.cells)

    def column(self, role: str) -> Column:
        """The one column that fills `role`."""
        first, *others = self.header.columns[role]
        if others:
            titles = " and ".join(repr(column.title) for column in (first, *others))
            raise InputError(
                f"{self.name}: expected one column for {role}, found {titles}. "
                f"Choose with --name {role}=NAME, or rename one."
            )
        return first

    def unread_titles(self) -> list[str]:
        """Of the columns that fill no role."""
        read = {column.position for found in self.header.columns.values() for column in found}
        return [title for k, title in enumerate(self.header.titles) if title and k not in read]

    def unit(self, role: str) -> str:
        """The unit in the column's title or in the row under it; empty if there is none."""
        return self.column(role).unit

    def text(self, role: str) -> np.ndarray:
        """Strings; empty where missing."""
        self.column(role)
        return self.texts(role)[0]

    def texts(self, role: str) -> list[np.ndarray]:
        """The same for every column that could fill `role`."""
        return [self._parsed(c, partial(np.array, dtype=object)) for c in self.header.columns[role]]

    def numbers(self, role: str, words: Mapping[str, str] | None = None) -> np.ndarray:
        """float64; NaN where missing. `words` gives the numbers that lower-case words stand for."""

        def parse(texts: list[str]) -> np.ndarray:
            spelt = [words.get(text.lower(), text) for text in texts] if words else texts
            return parse_numbers(spelt, self._decimal_marks)

        return self._parsed(self.column(role), parse)

    def degrees(self, role: str) -> np.ndarray:
        """Latitudes or longitudes, north and east positive; NaN where missing."""
        return self._parsed(self.column(role), parse_degrees)

    def times(self, role: str = "time") -> np.ndarray:
        """UTC datetime64[s]; NaT where missing. Joins a column of dates to one of clock times."""
        columns = self.header.columns[role]
        clocks = [column for column in columns if self.holds_clock_times(column)]
        dated = [column for column in columns if column not in clocks] or columns
        # A short list may show the order of day and month in just one of its columns.
        short = len(self) <= _SAMPLE
        order = self.dates or (shown_order(self._sample) if short else None) or _titled_order(dated)
        times = [self._parsed(column, partial(parse_dates, order=order)) for column in dated]
        days = [time.astype("datetime64[D]") for time in times]
        if len(clocks) > 1 or not all(np.array_equal(d, days[0], equal_nan=True) for d in days):
            self.column(role)
        if clocks:
            return days[0] + self.time_of_day(clocks[0])
        return np.max(times, axis=0)

    def holds_clock_times(self, column: Column) -> bool:
        texts = [text for text in self._spellings(column)[1] if text][:20]
        return not texts or any(is_clock(t) or re.fullmatch(r"\d{3,4}", t) for t in texts)

    def time_of_day(self, column: Column) -> np.ndarray:
        def parse(texts: list[str]) -> np.ndarray:
            clocks = [re.sub(r"^(\d{1,4})$", lambda m: f"{int(m[1]):04}", t) for t in texts]
            clocks = [re.sub(r"^(\d\d)(\d\d)$", r"\1:\2", clock) for clock in clocks]
            return parse_dates([f"1970-01-01 {clock}".strip() for clock in clocks])

        return self._parsed(column, parse) - np.datetime64(0, "s")

    def sheet_names(self) -> np.ndarray:
        """The sheet that each row is on; empty for a text table."""
        sheet = np.searchsorted(self.starts, self.cells.index, side="right") - 1
        return np.array(list(self.sheets), object)[sheet]

    def place_of(self, row: int) -> str:
        """Where the user will find a row."""
        sheet = self.sheet_names()[row]
        line = self.cells.index[row] - self.sheets[sheet]
        return f"{self.name}, {f'sheet {sheet}, ' * (len(self.sheets) > 1)}line {line}"

    def refuse(self, row: int, column: Column, expected: str, advice: str) -> InputError:
        """The error for one cell."""
        found = str(self.cells[column.position].iloc[row])[:60]
        return InputError(
            f"{self.place_of(row)}: expected {expected} under "
            f"{column.title!r}, found {found!r}. {advice}."
        )

    def _spellings(self, column: Column) -> tuple[np.ndarray, list[str]]:
        codes, spellings = pd.factorize(self.cells[column.position])
        texts = [" ".join(text.split()).removeprefix("'") for text in spellings.tolist()]
        return codes, ["" if text.lower() in _MISSING else text for text in texts]

    def _parsed(self, column: Column, parse: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        codes, texts = self._spellings(column)
        try:
            return parse(texts)[codes]
        except BadText as bad:
            row = int(np.argmax(codes == bad.position))
            raise self.refuse(row, column, bad.expected, bad.advice) from None

    @cached_property
    def _sample(self) -> list[str]:
        """Texts from every column of numbers or dates."""
        found = [columns for role, columns in self.header.columns.items() if role != "station"]
        return [t for columns in found for c in columns for t in self._spellings(c)[1][:_SAMPLE]]

    def _decimal_marks(self) -> set[str]:
        return decimal_marks(self._sample) or (
            {",", "."} if self.header.separator == ";" else set()
        )


def _titled_order(columns: Sequence[Column]) -> str | None:
    """The order that a title such as "Date (dd/mm/yyyy)" states."""
    stated = (re.sub(r"(\w)\1*\W*", r"\1", column.unit.lower())[:3] for column in columns)
    return next((order for order in stated if order in ("dmy", "mdy")), None)


def read_table(
    source: Source,
    usual: Mapping[str, Sequence[str]],
    required: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    dates: str | None = None,
) -> Table:
    """Read a text table or an Excel workbook.

    `usual` lists the usual titles for each role; case, punctuation and units do not count.
    `names` gives the title that the user chose for a role, and `dates` is "dmy" or "mdy".
    """
    chosen = {role: title for role, title in (names or {}).items() if role in usual}
    sheets = (
        sheets_as_text(source)
        if source.suffix in (".xlsx", ".xlsm")
        else {"": source.text().content}
    )
    headers = {
        sheet: find_header(text.split("\n", MOST_TITLE_LINES)[:MOST_TITLE_LINES], usual, chosen)
        for sheet, text in sheets.items()
    }
    best = max(headers.values(), key=lambda header: len(header.columns))
    for role in (*chosen, *required):
        if role not in best.columns:
            wanted = repr(chosen[role]) if role in chosen else " or ".join(usual[role][:3])
            found = ", ".join(filter(None, best.titles))[:300] or "no table"
            raise InputError(
                f"{source.name}: expected a column named {wanted}, found {found}. "
                f"Add it, or name it with --name {role}=NAME."
            )
    if not best.columns:
        return Table(source.name, best, pd.DataFrame(), dates)
    alike = [s for s, header in headers.items() if set(header.columns) == set(best.columns)]
    if any(headers[sheet].titles != best.titles for sheet in alike):
        raise InputError(
            f"{source.name}: expected the same columns on every sheet, found them to differ among "
            f"{', '.join(alike)}. Make them alike, or save each sheet as CSV."
        )
    bodies = [sheets[sheet].split("\n", headers[sheet].line)[-1] for sheet in alike]
    cells = split_cells(source.name, "\n".join(bodies), best)
    starts = list(accumulate((body.count("\n") + 1 for body in bodies[:-1]), initial=best.line + 1))
    shifts = {s: start - headers[s].line - 1 for s, start in zip(alike, starts, strict=True)}
    return _tidied(Table(source.name, best, cells, dates, shifts, starts))


def _tidied(table: Table) -> Table:
    """Without empty rows, repeated headers, remarks, totals and the row of units."""
    header, cells = table.header, table.cells
    width = len(header.titles)

    def where(position: int, test: Callable[[str], object]) -> np.ndarray:
        column = cells[position].cat
        passes = [bool(test(text.strip())) for text in column.categories.tolist()]
        return np.array(passes, bool)[column.codes.to_numpy()]

    filled = np.column_stack([where(position, bool) for position in range(cells.shape[1])])
    columns = [column for found in header.columns.values() for column in found]
    with_digits = np.any([where(c.position, re.compile(r"\d").search) for c in columns], axis=0)
    remark = (filled.sum(axis=1) == 1) & where(0, re.compile(r"^\W*[^\W\d]{4}.*[ :]").search)
    titles = np.all([where(c.position, c.title.__eq__) for c in columns], axis=0)
    total = where(0, re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?").fullmatch)
    keep = with_digits & ~titles & ~total & ~(remark & (width > 1))
    for row in np.flatnonzero(filled.any(axis=1))[:1]:
        below = [str(text).strip(" ()[]") for text in cells.iloc[row]]
        numeric = any(re.fullmatch(r"[-+.,\d]{2,}", below[c.position]) for c in columns)
        if not keep[row] or (not numeric and sum(is_unit(text) for text in below) > 1):
            keep[row] = False
            for found in header.columns.values():
                found[:] = [c._replace(unit=c.unit or below[c.position]) for c in found]
    ragged = filled[:, width:].any(axis=1) | (~filled[:, width - 1] & (header.separator == " "))
    if (ragged & keep).any():
        row = int(np.argmax(ragged & keep))
        raise InputError(
            f"{table.place_of(row)}: expected {width} cells, as in the header, "
            f"found {np.flatnonzero(filled[row])[-1] + 1}. Check for decimal commas, stray "
            "separators and missing cells."
        )
    table.cells = cells.loc[keep, sorted({column.position for column in columns})]
    return table
