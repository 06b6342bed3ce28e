"""Cells that hold no value: undeclared fills, and a logger's stray words."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from clinecast.core.months import MONTH_ABBREVIATIONS
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary.units import FILL, are_fills
from clinecast.read.vocabulary.words import WORDS, all_words

_MOST_STRAY_SHARE = 0.05
"""A column with more words than this is not what its title suggests."""
_SHIFTED = (10_000, 1e9)
"""Dates and clock times such as 70219 lie here, and fills of floats above."""
_FULL_SCALE = (32767, 65535)
_ZEROS_IN_A_ROW = 5
_ICY_DEGC = 4
_PLACES = all_words(WORDS["places"])
_MONTH = "|".join(MONTH_ABBREVIATIONS)


def has_values(table: Table, column: TitledColumn) -> bool:
    return not all(map(FILL.fullmatch, table.sample(column.position)))


def well_filled(table: Table, rivals: Sequence[TitledColumn]) -> list[TitledColumn]:
    """Those of `rivals` that have values on at least half as many rows as the fullest."""
    written = [column for column in rivals if not column.stated]
    if len(written) < 2:
        return list(rivals)
    counts = {column: table.parsed(column.position, _are_values).sum() for column in written}
    least = max(counts.values()) / 2
    return [column for column in rivals if counts.get(column, least) >= least]


def _are_values(texts: list[str]) -> np.ndarray:
    return np.array([bool(text) and not FILL.fullmatch(text) for text in texts], bool)


def is_no_number(text: str) -> bool:
    """ "ERR" or "<0.1", but neither a slip such as "1O.5" or "lO" nor a depth such as "bottom"."""
    if re.fullmatch(r"[<>≤≥]=? ?-?[\d.,]+|[*#]+", text):
        return True
    is_word = not re.search(r"\d", text) and re.search(r"[^\W_lIoO]", text)
    return bool(is_word) and text.lower() not in _PLACES


def is_no_time(text: str) -> bool:
    """ "209s after startup", but no misspelt date such as "3 Agust 2020"."""
    if not re.search(r"[^\W\d]{3}", text):
        return False
    return len(re.findall(r"\d+", text)) < 2 and not re.search(rf"(?i)\b({_MONTH})", text)


def strays(
    table: Table, column: TitledColumn, is_stray: Callable[[str], bool], notes: list[str]
) -> set[str]:
    """The texts to leave out, with a note. None if they are many, so that they are refused."""
    if table.cells[column.position].dtype.kind in "iufM":
        return set()
    rows = table.parsed(column.position, lambda texts: np.array([*map(is_stray, texts)], bool))
    if not rows.any():
        return set()
    texts = table.text(column.position)
    if not are_few(rows, texts != ""):
        return set()
    note_strays(table, column, rows, notes)
    return set(texts[rows])


def are_few(rows: np.ndarray, filled: np.ndarray) -> bool:
    return bool(rows.sum() <= _MOST_STRAY_SHARE * filled.sum())


def note_strays(table: Table, column: TitledColumn, rows: np.ndarray, notes: list[str]) -> None:
    first = int(rows.argmax())
    notes.append(
        f"Dropped {rows.sum():,} unreadable cells of {column.title!r}, the first "
        f"{table.text(column.position)[first][:60]!r} at {table.place_of(first)}."
    )


def garbled_rows(table: Table, temperature: TitledColumn, notes: list[str]) -> np.ndarray:
    """Rows of which no value is water's: shifted under other titles, or a dead sonde's zeros."""
    numbers = _numbers(table, temperature.position)
    shifted = (numbers >= _SHIFTED[0]) & (numbers < _SHIFTED[1]) & ~are_fills(numbers)
    shifted &= ~np.isin(numbers, _FULL_SCALE)
    others = range(temperature.position + 1, len(table.titles))[:_ZEROS_IN_A_ROW]
    zeros = (numbers == 0) & (len(others) == _ZEROS_IN_A_ROW)
    for position in others:
        if zeros.any():
            zeros &= _numbers(table, position) == 0
    # Under ice, zeros may be the rule.
    zeros &= bool(zeros.any() and np.median(numbers[numbers == numbers]) > _ICY_DEGC)
    causes = {
        f"whose {temperature.title!r} is no temperature, as if their cells were shifted": shifted,
        "of nothing but zeros": zeros,
    }
    for cause, rows in causes.items():
        if rows.any():
            first = table.place_of(int(rows.argmax()))
            notes.append(f"Dropped {rows.sum():,} rows {cause}, the first at {first}.")
    return np.asarray(shifted | zeros)


def _numbers(table: Table, position: int) -> np.ndarray:
    """NaN for any cell that is not a plain number."""
    if table.is_numeric(position):
        return table.numbers(position)
    return table.parsed(
        position, lambda texts: np.asarray(pd.to_numeric(texts, errors="coerce"), float)
    )
