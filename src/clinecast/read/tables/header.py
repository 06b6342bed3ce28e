"""Finds a table's separator, its row of titles and its row of units."""

import csv
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from clinecast.read.vocabulary.units import is_unit

SEPARATORS = (",", ";", "\t", "|", " ")
_MOST_PLAIN_LINES = 500
_MARKS = ("#", "%", "*", "/", "!")
"""Lines that start with these are remarks, of which any number may stand above the titles."""
_ROWS_THAT_END_THE_SEARCH = 5
_NUMBER = re.compile(r"[-+]?[.,]?\d[-+\d.,:/ TZe]*")
_FORMAT = re.compile(r"(?i)yy|hh|\bsince\b")

RoleOf = Callable[[str], str | None]
"""From a title to the role that it names."""


class Header(NamedTuple):
    line: int
    """Counted from 0."""
    separator: str
    """Of the rows, which the titles need not share."""
    titles: tuple[str, ...]
    roles: tuple[str | None, ...]


def find_header(lines: Sequence[str], role_of: RoleOf) -> Header:
    """The first line, and the separator, that name the most roles."""
    best, best_score, rows_since = Header(0, ",", (), ()), (False, False, 0, False), 0
    plain_lines = 0
    for number, line in enumerate(lines):
        is_plain = not line.startswith(_MARKS)
        if (plain_lines := plain_lines + is_plain) > _MOST_PLAIN_LINES:
            break
        if not re.search(r"[^\W\d]", line) or len(line) > 100_000:
            continue
        is_data = sum(map(str.isdigit, line)) > sum(map(str.isalpha, line))
        if is_plain and is_data and all(best_score[:2]):
            if (rows_since := rows_since + 1) > _ROWS_THAT_END_THE_SEARCH:
                break
            continue
        for separator in SEPARATORS:
            titles = split_line(line, separator)
            # Prose can hold the same words, but the rows below it do not line up with it.
            if separator == " " and not _lined_up_by(titles, lines[number + 1 : number + 6]):
                continue
            roles = tuple(None if is_number(title) else role_of(title) for title in titles)
            count = len(set(roles) - {None})
            # "Station,A,Latitude,44.5" states values, and heads nothing.
            only_titles = count > 1 and not any(map(is_number, titles))
            score = (only_titles, count > 1 and "temperature" in roles, count, len(titles) > 1)
            if score > best_score:
                best, best_score, rows_since = Header(number, separator, titles, roles), score, 0
    below = lines[best.line + 1 : best.line + 6]
    if best.separator == " " or not any(best.separator in line for line in below):
        width = len(best.titles) - (best.titles[-1:] == ("",))
        if of_rows := _lined_up_by(best.titles[:width], below):
            return Header(best.line, of_rows, best.titles[:width], best.roles[:width])
    return best


def is_number(text: str) -> bool:
    """Whether `text` is a number, or a date or a time in numbers."""
    return _NUMBER.fullmatch(text) is not None


def split_line(line: str, separator: str) -> tuple[str, ...]:
    line = line.lstrip("#%")
    if separator == " ":
        found = re.findall(r'"[^"]*"|[(\[].*?[)\]]|[^\s(\[]+(?:\s*[(\[].*?[)\]])?', line)
        return tuple(title.strip('"') for title in found)
    cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return tuple(cell.strip() for cell in cells)


def _lined_up_by(titles: Sequence[str], lines: Sequence[str]) -> str | None:
    """The separator that gives some row of numbers a cell for each title."""
    for separator in ("\t", " ", ";", ",", "|"):
        rows = (split_line(line, separator) for line in lines if separator in line)
        if any(len(row) == len(titles) and any(map(is_number, row)) for row in rows):
            return separator
    return None


def as_units(cells: Sequence[str], roles: Sequence[str | None]) -> tuple[str, ...]:
    """The cells of the row under the titles if they are units, and otherwise nothing."""
    for cell, role in zip(cells, roles, strict=False):
        # Salinity's unit may be 1 or 0.001, and so may a flag's.
        if role not in (None, "salinity", "flag") and is_number(cell):
            return ()
    units = tuple(cell.strip(" ()[]") for cell in cells)
    if not any(is_unit(unit) or _FORMAT.search(unit) for unit in units):
        return ()
    return (units + ("",) * len(roles))[: len(roles)]
