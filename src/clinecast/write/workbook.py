"""Tables as an Excel workbook, in which text is text, a date is a date and a number a number."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from clinecast.write.csv_table import ISO_UTC

_FIRST_DATE = datetime(1900, 3, 1)
"""Excel has no dates before 1900, and takes that year for a leap year."""
_COLUMN_WIDTHS = (11, 60)
"""In characters: room for a date, and for a sentence."""
_MEASURED_ROWS = 200


def write_workbook(sheets: Mapping[str, Iterable[pd.DataFrame]], path: Path) -> None:
    """Write each sheet's pieces one below the other, holding only a row in memory."""
    options = {"constant_memory": True, "tmpdir": path.parent}
    try:
        with xlsxwriter.Workbook(path, options) as book:
            for name, pieces in sheets.items():
                _SheetWriter(book, name).fill(pieces)
    except FileCreateError as fault:
        raise fault.args[0] from fault  # The OSError behind it, such as a full disk.


class _SheetWriter:
    """Names the type of every cell, as the library would take some text for formulas or links."""

    def __init__(self, book: xlsxwriter.Workbook, name: str) -> None:
        self.sheet = book.add_worksheet(name)
        self.bold = book.add_format({"bold": True})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})

    def fill(self, pieces: Iterable[pd.DataFrame]) -> None:
        pieces = iter(pieces)
        first = next(pieces)
        for column, (title, values) in enumerate(first.items()):
            shown = [title, *_cells(values.head(_MEASURED_ROWS))]
            width = np.clip(max(len(str(cell)) for cell in shown) + 1, *_COLUMN_WIDTHS)
            self.sheet.set_column(column, column, int(width))
            self.sheet.write_string(0, column, str(title), self.bold)
        self.sheet.freeze_panes(1, 0)
        row = 0
        for piece in chain([first], pieces):
            for cells in zip(*(_cells(values) for _title, values in piece.items()), strict=True):
                row += 1
                for column, cell in enumerate(cells):
                    self._write(row, column, cell)

    def _write(self, row: int, column: int, cell: Any) -> None:
        if cell is None:
            return
        if isinstance(cell, bool | np.bool_):
            self.sheet.write_boolean(row, column, bool(cell))
        elif isinstance(cell, float | int | np.number) and math.isfinite(cell):
            self.sheet.write_number(row, column, cell)
        elif isinstance(cell, date):
            self._write_time(row, column, pd.Timestamp(cell))
        elif (text := str(cell)).startswith("<r>"):
            # The library would pass such text on as its own markup.
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(row, column, text)

    def _write_time(self, row: int, column: int, time: pd.Timestamp) -> None:
        time = time.tz_convert(None) if time.tz else time
        if time < _FIRST_DATE:
            self.sheet.write_string(row, column, time.strftime(ISO_UTC))
        else:
            shown = self.day if time == time.normalize() else self.moment
            self.sheet.write_datetime(row, column, time.to_pydatetime(warn=False), shown)


def _cells(values: pd.Series) -> list[Any]:
    """Python's own values, and None for a gap."""
    if values.dtype == np.float32:
        # By way of their shortest spelling, or 12.3 would show as 12.300000190734863.
        values = pd.Series(values.to_numpy().astype(str).astype(float))
    return values.astype(object).where(values.notna(), None).tolist()
