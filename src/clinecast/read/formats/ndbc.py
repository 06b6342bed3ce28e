"""The text files of NOAA's National Data Buoy Center: oceanographic and standard meteorological."""

import re
from pathlib import PurePath

import pandas as pd

from clinecast.read.casts.samples import Casts, NotCasts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame

_TITLES = re.compile(r"\s*#?(YY|YYYY) +MM +DD +hh ")
_STATION = re.compile(r"(?i)([a-z\d]{4}\d)(?:[ho1-9a-c]\d{4})?[._]")
_MISSING = r"MM|(99|999|9999)(\.0*)?"
_PLAIN = {
    "OTMP": "Temperature [degC]",
    "WTMP": "Temperature [degC]",
    "SAL": "Salinity [psu]",
    "DEPTH": "Depth [m]",
}


def recognises(head: str) -> bool:
    return bool(_TITLES.match(head))


def read(name: str, text: str, options: ReadOptions) -> Casts:
    # Years that were pasted together each keep their own titles, which changed over time.
    parts = re.split(r"(?m)^(?=#?YY(?:YY)? +MM )", text.strip())
    frame = pd.concat(_rows(name, part, options) for part in parts if part)
    # The latest 45 days come newest first.
    frame = frame.sort_values("Time", kind="stable", ignore_index=True)
    station = _STATION.match(PurePath(name).name)
    stated = {"station": station[1].upper()} if station else {}
    casts = casts_from_frame(name, frame.fillna(""), options, stated=stated)
    casts.feature = "timeseries"
    return casts


def _rows(name: str, text: str, options: ReadOptions) -> pd.DataFrame:
    first, *lines = text.split("\n")
    titles = first.lstrip("#").split()
    if not {"OTMP", "WTMP", options.names.get("temperature")} & set(titles):
        raise NotCasts(
            f"{name}: expected NDBC's water temperature, OTMP or WTMP, found {' '.join(titles)}. "
            "Give the station's standard meteorological or oceanographic file."
        )
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    # TIDE was added in the middle of 2000, and earlier rows of that year lack it.
    least = len(titles) - (titles[-1] == "TIDE")
    if odd := next((row for row in rows if not least <= len(row) <= len(titles)), None):
        raise layout.cut_short(name, f"{len(titles)} values in a row", repr(" ".join(odd)))
    cells = pd.DataFrame([row[:least] for row in rows], columns=titles[:least], dtype="str")
    year = cells[titles[0]].str.replace(r"^(\d\d)$", r"19\1", regex=True)  # Two digits until 1998.
    stamps = year + " " + cells["MM"] + " " + cells["DD"] + " " + cells["hh"]
    times = layout.times(name, stamps + " " + cells.get("mm", "00"), "%Y %m %d %H %M")
    plain = _PLAIN | {title: title for title in options.names.values()}
    values = {
        plain[title]: cells[title].mask(cells[title].str.fullmatch(_MISSING), "")
        for title in titles[:least]
        if title in plain
    }
    return pd.DataFrame({"Time": times, **values})
