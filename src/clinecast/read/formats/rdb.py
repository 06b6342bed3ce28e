"""The RDB files of the US Geological Survey, whose titles are parameter codes."""

import re
from dataclasses import replace

from clinecast.core.errors import InputError, one_for_role
from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import Casts, NotCasts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan

_PLAIN = {"site_no": "Station", "datetime": "Time", "tz_cd": "Time zone"}
_PARAMETERS = {
    "00010": "Temperature [degC]",
    "00011": "Temperature [degF]",
    "00480": "Salinity [psu]",
    "90860": "Salinity [psu]",
}
_SERIES = re.compile(r"\d+_(\d{5})(?:_00003|_00011)?")
"""A sensor's number, its parameter, and the code of daily means or of single values."""


def recognises(head: str) -> bool:
    return "\nagency_cd\tsite_no\tdatetime\t" in f"\n{head}"


def read(name: str, text: str, options: ReadOptions) -> Casts:
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    # Each site has its own titles, and under them a row of column widths.
    starts = [k for k, line in enumerate(lines) if line.startswith("agency_cd\t")]
    blocks = [
        [lines[a], *lines[a + 2 : b]] for a, b in zip(starts, [*starts[1:], None], strict=True)
    ]
    sites = [casts for block in blocks if (casts := _site(name, block, options))]
    if not sites:
        raise NotCasts(
            f"{name}: expected USGS's water temperature, 00010, as single values or daily means, "
            "found neither. Download one of these."
        )
    return Casts.joined(sites)


def _site(name: str, lines: list[str], options: ReadOptions) -> Casts | None:
    cells = layout.text_frame(name, lines, "\t")
    frame = cells[[title for title in _PLAIN if title in cells]].rename(columns=_PLAIN)
    series = {
        title: _PARAMETERS[found[1]]
        for title in cells.columns
        if (found := _SERIES.fullmatch(title)) and found[1] in _PARAMETERS
    }
    for role in MEASURED:
        titles = [title for title, plain in series.items() if plain.lower().startswith(role)]
        titles = [title for title in titles if title == options.names.get(role)] or titles
        if len(titles) > 1:
            raise InputError(
                f"{name}: expected one series of {role}, found {', '.join(titles)}, which the "
                "file's header describes. Choose one.",
                choices=one_for_role(role, titles),
            )
        if titles:
            # Words such as Ice and Eqp stand for values that were not measured.
            frame[series[titles[0]]] = numbers_or_nan(cells[titles[0]])
        elif role == "temperature":
            return None
    casts = casts_from_frame(name, frame, replace(options, names={}))
    casts.feature = "timeseries"
    return casts
