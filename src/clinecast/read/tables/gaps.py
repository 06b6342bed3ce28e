"""Cells that hold no value: undeclared fills, and a logger's stray words."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from clinecast.read.tables.table import Column, Table
from clinecast.read.vocabulary.units import FILL
from clinecast.read.vocabulary.words import WORDS, all_words

_MOST_STRAY_SHARE = 0.05
"""A column with more words than this is not what its title suggests."""
_PLACES = all_words(WORDS["places"])
_MONTH = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"


def has_values(table: Table, column: Column) -> bool:
    return not all(map(FILL.fullmatch, table.sample(column.position)))


def well_filled(table: Table, rivals: Sequence[Column]) -> list[Column]:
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
    table: Table, column: Column, is_stray: Callable[[str], bool], notes: list[str]
) -> set[str]:
    """The texts to leave out, with a note. None if they are many, so that they are refused."""
    if table.cells[column.position].dtype.kind in "iufM":
        return set()
    rows = table.parsed(column.position, lambda texts: np.array([*map(is_stray, texts)], bool))
    if not rows.any():
        return set()
    texts, first = table.text(column.position), int(rows.argmax())
    if rows.sum() > _MOST_STRAY_SHARE * (texts != "").sum():
        return set()
    notes.append(
        f"Dropped {rows.sum():,} unreadable cells of {column.title!r}, the first "
        f"{texts[first][:60]!r} at {table.place_of(first)}."
    )
    return set(texts[rows])
