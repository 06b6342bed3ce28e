"""A table's cells, as numbers, angles, dates or text; a bad cell is named by its line."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from clinecast.core.errors import Choices, InputError
from clinecast.read.dates.date_texts import BadText, parse_dates
from clinecast.read.tables.cells import Sheet, spelt, split_cells
from clinecast.read.tables.header import RoleOf, as_units
from clinecast.read.tables.numbers import decimal_marks, parse_numbers
from clinecast.read.vocabulary.title_words import Meaning

_MISSING = {
    *("na", "n/a", "#n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nd", "n.d.", "missing"),
    *("-", "--", "---", "\u2013", "\u2014", ".", "?", "#div/0!", "#value!", "#num!", "#ref!", "mm"),
    "____",
}
_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.-"}
"""East Asian keyboards type these, and station 59 must stay one station."""
_MOST_SUMMARY_ROWS, _FEWEST_SUMMED_ROWS, _FEWEST_SUMMED_COLUMNS = 5, 20, 3
_ROUNDING = 0.002
SAMPLE = 500
"""Spellings that are enough to tell what a column holds."""


class TitledColumn(NamedTuple):
    position: int
    title: str
    meaning: Meaning
    stated: bool = False
    """Whether it comes from the lines above the table."""

    @property
    def unit(self) -> str:
        return self.meaning.unit

    @property
    def title_and_unit(self) -> str:
        return f"{self.title} {self.unit}"


@dataclass
class Table:
    """The rows of one sheet, or of many that share their header."""

    titles: list[str]
    units: list[str]
    cells: list[pd.Series]
    """Text is categorical, so that each spelling is parsed once."""
    places: list[str]
    """The name of each file or sheet, for messages."""
    sheet: np.ndarray
    """Each row's index into `places`."""
    lines: np.ndarray
    separator: str = ","
    row_word: str = "line"
    _spellings: dict[int, tuple[np.ndarray, list[str]]] = field(default_factory=dict)

    @classmethod
    def of_sheets(cls, sheets: Sequence[Sheet]) -> Self:
        """Without empty rows, repeated headers, remarks, totals and summaries."""
        header = sheets[0].header
        width = len(header.titles)
        frame, sheet, lines = split_cells(sheets)
        cells = [frame[position] for position in frame]
        filled = np.column_stack([_where(column, bool) for column in cells])
        known = [position for position, role in enumerate(header.roles) if role]
        keep = np.any([_where(cells[k], re.compile(r"\d").search) for k in known], axis=0)
        keep &= ~np.all([_where(cells[k], header.titles[k].__eq__) for k in known], axis=0)
        keep &= ~_where(
            cells[0], re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?").fullmatch
        )
        remark = _where(cells[0], re.compile(r"^\W*[^\W\d]{4}.*[ :]").search)
        keep &= ~(remark & (filled.sum(axis=1) == 1) & (width > 1))
        for k in known if sheets[0].units else ():
            if re.search(r"[^\W\d]", unit := sheets[0].units[k]) and header.roles[k] != "salinity":
                keep &= ~_where(cells[k], unit.__eq__)
        if len(sheets) == 1:
            keep &= ~_summary_rows(cells[:width], keep)
        units = list(sheets[0].units or [""] * width)
        places = [one.place for one in sheets]
        kept = [column[keep] for column in cells[:width]]
        table = cls(
            [*header.titles], units, kept, places, sheet[keep], lines[keep], header.separator
        )
        filled = filled[keep]
        ragged = filled[:, width:].any(axis=1) | (~filled[:, width - 1] & (header.separator == " "))
        if ragged.any():
            row = int(np.argmax(ragged))
            raise InputError(
                f"{table.place_of(row)}: expected {width} cells, as in the header, "
                f"found {np.flatnonzero(filled[row])[-1] + 1}. Check for decimal commas, stray "
                "separators and missing cells."
            )
        return table

    @classmethod
    def of_frame(
        cls, name: str, frame: pd.DataFrame, units: Mapping[str, str], role_of: RoleOf
    ) -> Self:
        if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
            names = [name or "time" for name in frame.index.names]
            frame = frame.reset_index(names=names, allow_duplicates=True)
        titles = [
            " ".join(map(spelt, title if isinstance(title, tuple) else [title])).strip()
            for title in frame.columns
        ]
        first = _first_row(frame)
        below = as_units(first, [role_of(title) for title in titles])
        found = [
            units.get(title, unit)
            for title, unit in zip(titles, below or [""] * len(titles), strict=True)
        ]
        lines = np.arange(bool(below), len(frame))
        cells = [frame.iloc[int(bool(below)) :, position] for position in range(len(titles))]
        return cls(titles, found, cells, [name], np.zeros_like(lines), lines + 1, row_word="row")

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def name(self) -> str:
        return self.places[0]

    def add(self, title: str, by_sheet: Sequence[Any]) -> int:
        """Add a column that has one value on each sheet, and give its position."""
        self.titles.append(title)
        self.units.append("")
        self.cells.append(pd.Series(by_sheet).iloc[self.sheet])
        return len(self.titles) - 1

    def spellings(self, position: int) -> tuple[np.ndarray, list[str]]:
        """An index for each row into the column's distinct texts, as they are written."""
        if position not in self._spellings:
            codes, cells = pd.factorize(self.cells[position])
            texts = [" ".join(spelt(cell).split()).removeprefix("'") for cell in cells.tolist()]
            texts = [text if text.isascii() else text.translate(_FULL_WIDTH) for text in texts]
            self._spellings[position] = codes, texts + [""] * bool((codes < 0).any())
        return self._spellings[position]

    def as_written(self, position: int) -> np.ndarray:
        """Strings, among which words such as NA are kept."""
        codes, texts = self.spellings(position)
        return np.array(texts, object)[codes]

    def is_numeric(self, position: int) -> bool:
        """Whether a DataFrame gave the column as numbers, and not as text."""
        return self.cells[position].dtype.kind in "iuf"

    def sample(self, position: int) -> list[str]:
        """Some distinct texts from all through a column, without those for a missing value."""
        cells = self.cells[position]
        if cells.dtype.kind in "fM":
            cells = cells.dropna()
            return [spelt(cell) for cell in cells.iloc[:: len(cells) // SAMPLE + 1].unique()]
        texts = self.spellings(position)[1]
        return [text for text in _blanked(texts[:: len(texts) // SAMPLE + 1]) if text]

    def some_numbers(self, position: int) -> np.ndarray:
        texts = [text.replace(",", ".") for text in self.sample(position)]
        return np.asarray(pd.to_numeric(texts, errors="coerce"), float)

    def parsed(self, position: int, parse: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """`parse` sees each spelling once, and an empty text for a missing value."""
        codes, texts = self.spellings(position)
        try:
            return parse(_blanked(texts))[codes]
        except BadText as bad:
            row = int(np.argmax(codes == bad.position))
            raise self.refuse(row, position, bad.expected, bad.advice, bad.choices) from None

    def text(self, position: int) -> np.ndarray:
        """Strings; empty where missing."""
        return self.parsed(position, partial(np.array, dtype=object))

    def numbers(self, position: int, words: Mapping[str, str] | None = None) -> np.ndarray:
        """float64; NaN where missing. `words` gives the numbers that lower-case words stand for."""
        if self.is_numeric(position):
            numbers = self.cells[position].to_numpy(float, na_value=np.nan)
            return np.where(np.isfinite(numbers), numbers, np.nan)

        def parse(texts: list[str]) -> np.ndarray:
            texts = [words.get(text.lower(), text) for text in texts] if words else texts
            return parse_numbers(texts, lambda: self._decimal_marks)

        return self.parsed(position, parse)

    def dates(self, position: int, order: str | None) -> np.ndarray:
        """UTC datetime64[s]; NaT where missing."""
        if self.cells[position].dtype.kind == "M":
            utc = pd.to_datetime(self.cells[position], utc=True).dt.tz_localize(None)
            return utc.to_numpy("datetime64[s]")
        return self.parsed(position, partial(parse_dates, order=order))

    def place_of(self, row: int) -> str:
        """Where the user will find a row."""
        return f"{self.places[self.sheet[row]]}, {self.row_word} {self.lines[row]}"

    def refuse(
        self, row: int, position: int, expected: str, advice: str, choices: Choices | None = None
    ) -> InputError:
        """The error for one cell."""
        found = str(self.cells[position].iloc[row])[:60]
        return InputError(
            f"{self.place_of(row)}: expected {expected} under "
            f"{self.titles[position]!r}, found {found!r}. {advice}.",
            choices=choices,
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        texts = [text for position in range(len(self.cells)) for text in self.sample(position)]
        return decimal_marks(texts) or ({",", "."} if self.separator == ";" else set())


def _blanked(texts: Sequence[str]) -> list[str]:
    return ["" if text.lower() in _MISSING else text for text in texts]


def _first_row(frame: pd.DataFrame) -> list[str]:
    row = frame.iloc[0].tolist() if len(frame) else []
    return _blanked([spelt(cell) for cell in row])


def _where(cells: pd.Series, test: Callable[[str], object]) -> np.ndarray:
    passes = [bool(test(text.strip())) for text in cells.cat.categories.tolist()]
    return np.array(passes, bool)[cells.cat.codes.to_numpy()]


def _summary_rows(cells: Sequence[pd.Series], keep: np.ndarray) -> np.ndarray:
    """A few opening rows, set off from the rest, of which one holds each column's maximum."""
    rows, summary = np.flatnonzero(keep), np.zeros(len(keep), bool)
    gaps = np.flatnonzero(np.diff(rows[: _MOST_SUMMARY_ROWS + 1]) > 1)
    if not gaps.size or len(cells) < _FEWEST_SUMMED_COLUMNS or len(rows) < _FEWEST_SUMMED_ROWS:
        return summary
    count = gaps[0] + 1
    values = np.column_stack([pd.to_numeric(c.astype(str), errors="coerce") for c in cells])[rows]
    at_maximum = np.isclose(values[:count], values[count:].max(axis=0), rtol=_ROUNDING)
    summary[rows[:count]] = count > 1 and at_maximum.all(axis=1).any()
    return summary
