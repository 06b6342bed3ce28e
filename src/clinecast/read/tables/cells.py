"""Files to sheets of text, and sheets to cells."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.sources import MOST_UNPACKED_BYTES, Source
from clinecast.read.tables.bare_depths import with_quantity
from clinecast.read.tables.header import (
    Header,
    RoleOf,
    as_units,
    cells_under,
    find_header,
)

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK_MAGIC = (b"PK", b"\xd0\xcf\x11\xe0")
_SPARE_COLUMNS = 32
"""Room for cells beyond the header's, so that a row with too many is named by its line."""
_MOST_HEAD_CHARACTERS = 2_000_000
_COMMENT = re.compile(r"(?m)^[#%](?!N/A|[A-Z/0]+!).*$")


class Sheet(NamedTuple):
    """One table of a file, not yet split into cells."""

    source: Source
    name: str
    """In a workbook of several; otherwise empty."""
    header: Header
    units: tuple[str, ...]
    above: list[str]
    body: str
    first_line: int
    """Of `body`, counted from 1."""

    @property
    def place(self) -> str:
        return f"{self.source.name}, sheet {self.name}" if self.name else self.source.name


@dataclass
class SheetReader:
    """Finds the tables of one file after another."""

    role_of: RoleOf
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    _last: tuple[str, Header] | None = None
    """A folder's files mostly share their header, and finding it costs more than all the rest."""

    def sheets(self, source: Source) -> list[Sheet]:
        if _is_workbook(source):
            texts = _sheets_as_text(source)
            return [self.sheet(source, t, name * (len(texts) > 1)) for name, t in texts.items()]
        text = source.text(self.encoding)
        if text.note:
            self.notes.append(text.note)
        return [self.sheet(source, text.content)]

    def sheet(self, source: Source, text: str, name: str = "", lines_before: int = 0) -> Sheet:
        header = self._header(text)
        *above, rest = text.split("\n", header.line)
        line, _, body = rest.partition("\n")
        above += [line] * header.listed
        header = with_quantity(header, [name, " ".join(above[:5]), PurePath(source.name).name])
        first_line = lines_before + header.line + 2
        # Blank lines and rules may lie between the titles and the units.
        gap = re.match(r"(?:[-=_ \t,;|]*\n)*", body)[0]  # type: ignore[index]
        below, _, after = body[len(gap) :].partition("\n")
        if units := as_units(cells_under(below, line, header), header.roles):
            body, first_line = after, first_line + gap.count("\n") + 1
        return Sheet(source, name, header, units, above, body, first_line)

    def _header(self, text: str) -> Header:
        if self._last:
            line, header = self._last
            if text.split("\n", header.line + 1)[header.line : header.line + 1] == [line]:
                return header
        lines = text[:_MOST_HEAD_CHARACTERS].split("\n")
        header = find_header(lines, self.role_of)
        if "temperature" in header.roles and not header.listed:
            self._last = lines[header.line], header
        return header


def texts_of(source: Source) -> dict[str, str]:
    """Each sheet of a workbook as CSV, or else the file's own text."""
    return _sheets_as_text(source) if _is_workbook(source) else {"": source.text().content}


def _is_workbook(source: Source) -> bool:
    # Some servers give delimited text the ending .xls.
    return source.suffix in WORKBOOK_ENDINGS and (
        source.suffix != ".xls" or source.read(4).startswith(_WORKBOOK_MAGIC)
    )


def _sheets_as_text(source: Source) -> dict[str, str]:
    from python_calamine import CalamineWorkbook

    content = io.BytesIO(source.read())
    try:
        if zipfile.is_zipfile(content):
            with zipfile.ZipFile(content) as parts:
                if sum(part.file_size for part in parts.infolist()) > MOST_UNPACKED_BYTES:
                    raise ValueError(f"it unpacks to over {MOST_UNPACKED_BYTES / 1e9:g} GB")
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in book.sheet_names
        }
    except Exception as fault:  # A damaged workbook fails anywhere in its parsers.
        raise InputError(
            f"{source.name}: expected a workbook, found one that cannot be read ({fault}). "
            "Save it as CSV."
        ) from fault
    texts = {name: io.StringIO() for name in sheets}
    for name, rows in sheets.items():
        writer = csv.writer(texts[name], lineterminator="\n")
        writer.writerows([" ".join(spelt(cell).split()) for cell in row] for row in rows)
    return {name: text.getvalue() for name, text in texts.items()}


def spelt(cell: object) -> str:
    """A typed cell as text. Spreadsheets and pandas hold station 12 as 12.0."""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def split_cells(sheets: Sequence[Sheet]) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The cells of sheets that share a header, with each row's sheet and its line there."""
    first = sheets[0]
    width, separator = len(first.header.titles), first.header.separator
    body = "\n".join(sheet.body for sheet in sheets)
    if "#" in body or "%" in body:
        body = _COMMENT.sub("", body)
    if separator == " ":
        # A footer may have more words than there is room for cells.
        body = re.sub(r"(?m)^[^\d\n]+$", "", body)
    lengths = np.array([sheet.body.count("\n") + 1 for sheet in sheets])
    try:
        # The empty line keeps pandas from taking a long first row for an index.
        cells = pd.read_csv(
            io.StringIO(f"\n{body}\n"),
            sep=r"\s+" if separator == " " else separator,
            names=range(width + _SPARE_COLUMNS if lengths.sum() < 1000 else width + 2),
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator != "\t",
        )[1:]
        if len(sheets) > 1 and len(cells) != lengths.sum():
            raise ValueError("a quoted cell runs over several lines")
    except ValueError as fault:
        cause = re.sub(
            r"(?<=line )\d+", lambda n: str(int(n[0]) + first.first_line - 2), str(fault)
        )
        raise InputError(
            f"{first.place}: expected rows of {width} cells, found otherwise "
            f"({cause.rpartition('error: ')[2].strip()}). Check its quotes and separators."
        ) from fault
    sheet = np.repeat(np.arange(len(sheets)), lengths)[: len(cells)]
    shifts = np.array([one.first_line for one in sheets]) - (np.cumsum(lengths) - lengths)
    return cells, sheet, np.arange(len(cells)) + shifts[sheet]
