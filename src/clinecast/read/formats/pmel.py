"""PMEL's ASCII files of TAO, PIRATA and RAMA moorings: blocks of rows, each with its own depths."""

import re

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts, NotCasts
from clinecast.read.formats import layout
from clinecast.read.reading import HEMISPHERE_SIGNS, ReadOptions
from clinecast.read.vocabulary.flag_schemes import judge_flags

_LOCATION = re.compile(r"\s*Location: *([\d.]+)([NS]) +([\d.]+)([EW])\b")
_ROLES = {"SST": "temperature", "TEMP": "temperature", "SSS": "salinity", "SAL": "salinity"}
_HIGHEST_FILL = -9  # Written -9.9, -9.99 or -9.999.


def recognises(head: str) -> bool:
    return bool(_LOCATION.match(head)) and "YYYYMMDD" in head


def read(name: str, text: str, options: ReadOptions) -> Casts:
    sites = re.split(r"(?m)^(?= *Location:)", text.strip())
    rows = pd.concat([_site(name, site) for site in sites if site], ignore_index=True)
    bad, why = judge_flags(rows.pop("quality").to_numpy(), clues="TAO", scheme=options.flags)
    measured = sorted(set(_ROLES.values()) & set(rows))
    notes = []
    if count := rows.loc[bad, measured].count().sum():
        notes.append(f"Dropped {count:,} values {why}.")
    rows.loc[bad, measured] = np.nan
    columns = {str(role): values.to_numpy() for role, values in rows.items()}
    return Casts.of(name, columns, notes=notes, feature="timeseries")


def _site(name: str, text: str) -> pd.DataFrame:
    header, *blocks = re.split(r"(?m)^ *Time:", text)
    place = _LOCATION.match(header)
    stated = re.search(r"(\d+) blocks", header)
    if not place or not blocks or (stated and int(stated[1]) > len(blocks)):
        expected = f"a location and {stated[0] if stated else 'blocks'} of rows"
        raise layout.cut_short(name, expected, f"{len(blocks)} blocks")
    return pd.concat(_block(name, block) for block in blocks).assign(
        station=f"{place[1]}{place[2]} {place[3]}{place[4]}",
        lat=float(place[1]) * HEMISPHERE_SIGNS["lat"][place[2]],
        lon=float(place[3]) * HEMISPHERE_SIGNS["lon"][place[4]],
    )


def _block(name: str, text: str) -> pd.DataFrame:
    """A row a sample: time, depth, its quality code, and temperature or salinity."""
    span = text.partition("\n")[0].strip()
    levels = re.search(r"(?im)^ *Depth *\(M\):([-\d. ]+)", text)
    titles = re.search(r"(?m)^ *YYYYMMDD +HHMM\w* +(\S+).*\n", text)
    if not levels or not titles:
        raise layout.cut_short(name, f"depths and titles for {span}", "none")
    if (role := _ROLES.get(titles[1].upper())) is None:
        raise NotCasts(
            f"{name}: expected PMEL's water temperature or salinity, found {titles[1]}. Give the "
            "site's files whose names start with t, sst, s or sss."
        )
    rows = [line.split() for line in text[titles.end() :].split("\n") if line.strip()]
    stated = re.search(r"(\d+) (?:lines|times)", span)
    if not rows or (stated and int(stated[1]) != len(rows)):
        raise layout.cut_short(name, f"the rows of {span}", f"{len(rows):,}")
    depths = levels[1].split()
    count, has_quality = len(depths), "QUALITY" in text[: titles.end()].upper()
    for row in rows:
        if len(row) < 2 + count + has_quality or (has_quality and len(row[2 + count]) != count):
            raise layout.cut_short(name, f"{count} values and their codes", repr(" ".join(row)))
    try:
        depth_m = np.array(depths, float)
        values = np.array([row[2 : 2 + count] for row in rows], float).ravel()
    except ValueError as fault:
        raise InputError(f"{name}: expected numbers for {span}: {fault}. Correct it.") from None
    stamps = pd.Series([row[0] + row[1].ljust(6, "0") for row in rows])
    return pd.DataFrame(
        {
            "time": np.repeat(layout.times(name, stamps, "%Y%m%d%H%M%S"), count),
            "depth": np.tile(depth_m, len(rows)),
            "quality": list("".join(row[2 + count] for row in rows)) if has_quality else "",
            role: np.where(values <= _HIGHEST_FILL, np.nan, values),
        }
    )
