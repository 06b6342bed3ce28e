"""The IOS Shell files of Canada's Institute of Ocean Sciences, which list their channels."""

import re

import numpy as np
import pandas as pd

from clinecast.core.dates import DAY_S, HOUR_S
from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan

_CELL = re.compile(r"'[^']*'|\S+")
_READ = re.compile(r"(?i)(temperature|salinity|pressure|depth|latitude|longitude|date|time)\b")
_OF_A_BOTTLE = re.compile(r"(?i).*:(draw|lab)")
_FACTS = {"STATION": "station", "LATITUDE": "lat", "LONGITUDE": "lon", "WATER DEPTH": "floor"}
_SECONDS_IN_INCREMENT = (DAY_S, HOUR_S, 60, 1, 0.001)
_PAD = "-99"


def recognises(head: str) -> bool:
    return bool(re.search(r"(?m)^\*IOS HEADER VERSION", head[:200]))


def read(name: str, text: str, options: ReadOptions) -> Casts:
    head, _, body = text.partition("*END OF HEADER")
    facts = dict(re.findall(r"(?m)^ +([A-Z ]+?) *: *([^!\n]*?) *(?:!.*)?$", head)[::-1])
    channels = _table(head, "CHANNELS")
    pads = {row[0]: row[1] for row in _table(head, "CHANNEL DETAIL")}
    rows = [_cells(line) for line in body.split("\n") if line.strip()]
    if wrong := next((row for row in rows if len(row) != len(channels)), None):
        raise InputError(
            f"{name}: expected a cell for each of {len(channels)} channels, found "
            f"{' '.join(wrong)[:60]!r}. Fill empty cells with {_PAD}, or use the netCDF copy."
        )
    layout.check_row_count(name, len(rows), facts.get("NUMBER OF RECORDS", ""))
    cells, columns, units = pd.DataFrame(rows, dtype="str"), {}, {}
    positions = {row[1]: position for position, row in enumerate(channels)}
    for position, (number, channel, *rest) in enumerate(channels):
        # A second "Time" counts days, and must not replace the clock.
        if _READ.match(channel) and not _OF_A_BOTTLE.match(channel) and channel not in columns:
            # "Salinity:T0:C0" names the sensors that it was computed from.
            title = re.sub(r":T(\d):C\d", r" \1", channel).replace(":", " ")
            pad = numbers_or_nan(pd.Series([pads.get(number) or facts.get("PAD", _PAD)]))[0]
            columns[title] = cells[position].mask(numbers_or_nan(cells[position]) == pad)
            units[title] = re.sub(r"\(.*|^n/a$", "", "".join(rest[:1])).strip()
            if flags := positions.get(f"Flag:{channel}"):
                columns[f"{title} flag"] = cells[flags]
    stated: dict[str, object] = {role: facts[key] for key, role in _FACTS.items() if facts.get(key)}
    zone, _, start = facts.get("START TIME", "").partition(" ")
    if start and "Date" not in columns:
        columns["Time"] = _times(name, start.strip(), facts.get("TIME INCREMENT", ""), len(rows))
    if zone:
        columns["Time zone"] = pd.Series(zone, cells.index)
    if depth := facts.get("DEPTH"):
        stated["depth"] = depth
    return casts_from_frame(name, pd.DataFrame(columns), options, units=units, stated=stated)


def _cells(line: str) -> list[str]:
    return [cell.strip("' ") for cell in _CELL.findall(line)]


def _table(head: str, title: str) -> list[list[str]]:
    found = re.search(rf"(?s)\$TABLE: {title} *\n(.*?)\$END", head)
    rows = map(_cells, found[1].split("\n") if found else [])
    return [row for row in rows if len(row) > 1 and row[0].isdigit()]


def _times(name: str, start: str, increment: str, count: int) -> pd.Series:
    """As text in the file's own zone. A cast has no increment."""
    first = layout.times(name, pd.Series([start.partition(".")[0]]), "%Y/%m/%d %H:%M:%S")[0]
    parts = numbers_or_nan(pd.Series(increment.split(), dtype="str"))
    step_s = sum(part * s for part, s in zip(parts, _SECONDS_IN_INCREMENT, strict=False))
    return pd.Series(first + pd.to_timedelta(np.arange(count) * step_s, unit="s")).astype("str")
