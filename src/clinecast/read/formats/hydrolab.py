"""Hydrolab DataSonde logs: pages of timed rows, among lines of dates and of the sonde's events."""

import re

import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.column_roles import role_of
from clinecast.read.tables.numbers import numbers_or_nan

_TITLES = re.compile(r"(?m)^ *(Time .*?) *\n *(HHMMSS .*?) *$")
_DAY = re.compile(r"Date \((MMDDYY|DDMMYY|YYMMDD)\) *: *(\d{6})")
_ROW = re.compile(r"\d{6} ")
_SPELLINGS = {"MMDDYY": "%m%d%y", "DDMMYY": "%d%m%y", "YYMMDD": "%y%m%d"}


def recognises(head: str) -> bool:
    """The comma-separated export starts alike, and is a plain table."""
    return bool(re.match(r"\s*Log File Name *:[^,\n]*\nSetup Date \([DMY]{6}\) *: *\d{6}\s", head))


def read(name: str, text: str, options: ReadOptions) -> Casts:
    headers = set(_TITLES.findall(text))
    if len(headers) != 1:
        raise InputError(
            f"{name}: expected one set of titles, starting Time over HHMMSS, found "
            f"{len(headers)}. Save each set of sensors as a file of its own."
        )
    title_line, unit_line = headers.pop()
    titles = title_line.split()
    units = re.findall(r"(?:deg |% )?\S+", unit_line)
    day, rows = None, []
    for number, line in enumerate(text.split("\n"), 1):
        day = _DAY.match(line) or day
        if not _ROW.match(line):
            continue
        if not day or not len(line.split()) == len(titles) == len(units):
            raise InputError(
                f"{name}, line {number}: expected a date above this row, and a cell and a unit for "
                f"each of {len(titles)} titles, found {line[:60]!r}. Correct or remove that row."
            )
        rows.append([day[2], *line.split()])
    if not day or not rows:
        raise InputError(f"{name}: expected rows under the titles, found none.")
    cells = pd.DataFrame(rows, dtype="str")
    times = layout.times(name, cells[0] + cells[1], _SPELLINGS[day[1]] + "%H%M%S")
    frame, notes = pd.DataFrame({"Time": times}), []
    for position, (title, unit) in enumerate(zip(titles[1:], units[1:], strict=True), 2):
        if (role := role_of(title, options.names)) in (*MEASURED, "depth"):
            # A sign after a value warns of its sensor or its calibration.
            frame[f"{title} [{unit}]"] = values = numbers_or_nan(cells[position])
            if marked := (values.isna() & (cells[position] != "N/A")).sum():
                notes.append(f"Dropped {marked:,} values of {role} that the sonde marked.")
    casts = casts_from_frame(name, frame, options)
    casts.notes += notes
    return casts
