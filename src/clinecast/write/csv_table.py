"""Tables as CSV: times in ISO 8601 and UTC, and text that a spreadsheet will not run."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import pandas as pd

ISO_UTC = "%Y-%m-%dT%H:%M:%SZ"
FORMULA_STARTS = tuple("=+-@\t\r")


def write_csv(pieces: Iterable[pd.DataFrame], path: Path) -> None:
    """Write `pieces` one below the other. The first one's text, with its categories, is typical."""
    pieces = iter(pieces)
    first = next(pieces)
    # Excel takes a file without a byte order mark for the system's legacy encoding.
    encoding = "utf-8" if _is_ascii(first) else "utf-8-sig"
    with path.open("w", encoding=encoding, newline="") as file:
        for piece in chain([first], pieces):
            safe = piece.copy()
            for name in _text_columns(piece):
                safe[name] = piece[name].map(_as_text)
            safe.to_csv(
                file,
                header=piece is first,
                index=False,
                date_format=ISO_UTC,
                float_format="%.7g",
                lineterminator="\n",
            )


def _text_columns(table: pd.DataFrame) -> pd.Index:
    return table.select_dtypes(exclude=["number", "datetime", "datetimetz", "bool"]).columns


def _is_ascii(table: pd.DataFrame) -> bool:
    texts = [table[name].astype("category").cat.categories for name in _text_columns(table)]
    return all(str(text).isascii() for text in chain(table.columns, *texts))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
