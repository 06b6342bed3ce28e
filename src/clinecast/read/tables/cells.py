"""Workbooks to text, and text to cells."""

import io
import re
import zipfile

import pandas as pd

from clinecast.errors import InputError
from clinecast.read.sources import MOST_UNPACKED_BYTES, Source
from clinecast.read.tables.header import Header

_SPARE_COLUMNS = 32
"""Room for cells beyond the header's, so that a row with too many is named by its line."""


def sheets_as_text(source: Source) -> dict[str, str]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.read())) as parts:
            if sum(part.file_size for part in parts.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MOST_UNPACKED_BYTES / 1e9:g} GB")
        book = pd.read_excel(
            io.BytesIO(source.read()), None, header=None, dtype=str, na_filter=False
        )
    except Exception as fault:  # A damaged workbook fails anywhere in its parsers.
        raise InputError(
            f"{source.name}: expected an Excel workbook, found one that cannot be read ({fault}). "
            "Save it as CSV."
        ) from fault
    return {
        str(name): sheet.replace(r"[\r\n]+", " ", regex=True).to_csv(
            index=False, header=False, lineterminator="\n"
        )
        for name, sheet in book.items()
    }


def split_cells(name: str, text: str, header: Header) -> pd.DataFrame:
    """The lines below the header, which is the first line of `text`."""
    width, spaced = len(header.titles), header.separator == " "
    body = re.sub(r"(?m)^[#%](?!N/A|[A-Z/0]+!).*$", "", text.partition("\n")[2])
    try:
        cells = pd.read_csv(
            io.StringIO("\n" + body),
            sep=r"\s+" if spaced else header.separator,
            names=range(width + _SPARE_COLUMNS if body.count("\n") < 1000 else width + 2),
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=header.separator != "\t",
        )
    except ValueError as fault:
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + header.line), str(fault))
        raise InputError(
            f"{name}: expected rows of {width} cells, found otherwise "
            f"({cause.rpartition('error: ')[2].strip()}). Check its quotes and separators."
        ) from fault
    cells.index += header.line + 1
    return cells
