"""Splits lines into cells, and finds the runs of lines that are rows of values."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

MARKS = ("#", "%", "*", "/", "!")
"""Lines that start with these are remarks."""
_NUMBER = re.compile(r"[-+]?[.,]?\d[-+\d.,:/ TZeE]*|\d\d?[- ][A-Za-z]{3}[- ]\d[\d.: ]*")
_FEWEST_ROWS = 3
_ROWS_OF_THE_DATA = 100
"""No table of settings or calibrations is this long, so the search ends at such a run."""


class RowRun(NamedTuple):
    """Lines in a row that split alike, and are mostly numbers or dates."""

    line: int
    """Of the first, counted from 0."""
    separator: str
    rows: list[tuple[str, ...]]
    """The first few."""

    @property
    def width(self) -> int:
        return len(self.rows[0])


def is_number(text: str) -> bool:
    """Whether `text` is a number, a date or a time."""
    return _NUMBER.fullmatch(text) is not None


def separator_in(line: str) -> str:
    """A comma comes late, as beside another separator it marks decimals."""
    return next((one for one in "\t;|," if one in line), " ")


def split_line(line: str, separator: str) -> tuple[str, ...]:
    line = line.lstrip("#%")
    if separator == " ":
        found = re.findall(r'"[^"]*"|[(\[].*?[)\]]|[^\s(\[]+(?:\s*[(\[].*?[)\]])?', line)
        return tuple(title.strip('"') for title in found)
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return tuple(cell.strip() for cell in cells)


def find_runs(lines: Sequence[str]) -> Iterator[RowRun]:
    filled = (number for number, line in enumerate(lines) if line.strip())
    for shape, alike in groupby(filled, lambda number: _shape(lines[number])):
        numbers = list(islice(alike, _ROWS_OF_THE_DATA))
        if shape and len(numbers) >= _FEWEST_ROWS:
            yield RowRun(numbers[0], shape[0], [split_line(lines[k], shape[0]) for k in numbers])
            if len(numbers) == _ROWS_OF_THE_DATA:
                return


def _shape(line: str) -> tuple[str, int] | None:
    """The separator of a row of values, and its number of cells."""
    if line.startswith(MARKS) or len(line) > 10_000:
        return None
    separator = separator_in(line)
    cells = split_line(line, separator)
    numbers = sum(map(is_number, cells))
    return (separator, len(cells)) if numbers > 1 and 2 * numbers >= sum(map(bool, cells)) else None
