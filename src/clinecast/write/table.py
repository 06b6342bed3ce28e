"""Writes a table as CSV or Excel, by the ending of its name, whole or not at all."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from clinecast.core.errors import InputError
from clinecast.write.atomic import atomic_output
from clinecast.write.csv_table import write_csv
from clinecast.write.names import TABLES

MOST_EXCEL_ROWS = 2**20 - 1
"""What a sheet holds below its header."""
MOST_ROWS = 10_000_000
"""Gigabytes of text, which take minutes to write. Beyond that, netCDF serves better."""


def is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES.suffixes


def is_excel(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def check_rows(path: Path, rows: int) -> None:
    """Refuse more rows than the format holds. Call it before the work, where the size is known."""
    if rows > MOST_ROWS:
        raise InputError(
            f"{path}: expected a table of at most {MOST_ROWS:,} rows, found {rows:,}. Write a .nc, "
            "or cut the input with `region` or `depth`."
        )
    if is_excel(path) and rows > MOST_EXCEL_ROWS:
        raise InputError(
            f"{path}: expected at most {MOST_EXCEL_ROWS:,} rows, which is all that Excel holds, "
            f"found {rows:,}. Write a .csv, or cut the input with `region` or `depth`."
        )


def write_table(
    table: pd.DataFrame | Iterable[pd.DataFrame],
    path: Path,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    *,
    name: str = "Table",
) -> None:
    """Write `table` without its index. A long one may come as pieces with the same columns.

    In Excel it is the first sheet, called `name`, and `sheets` follow it. CSV leaves those out.
    """
    pieces = _counted([table] if isinstance(table, pd.DataFrame) else table, path)
    with atomic_output(path) as draft:
        if is_excel(path):
            from clinecast.write.workbook import write_workbook

            further = {title: _counted([sheet], path) for title, sheet in (sheets or {}).items()}
            write_workbook({name: pieces, **further}, draft)
        else:
            write_csv(pieces, draft)


def _counted(pieces: Iterable[pd.DataFrame], path: Path) -> Iterator[pd.DataFrame]:
    rows = 0
    for piece in pieces:
        rows += len(piece)
        check_rows(path, rows)
        yield piece
