"""GOTM's profile files: blocks of heights and values, with the quantity only in the file's name."""

import re
from collections.abc import Mapping
from pathlib import PurePath

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame

_BLOCK = re.compile(r"(?m)^ *(\d{4}[-/]\d\d[-/]\d\d)[ T]+(\d\d:\d\d:\d\d)\s+(\d+)[ \t]+[12][ \t]*$")
_COMMENT = re.compile(r"[#!].*")
_NAMES = {
    "Temperature [degC]": re.compile(r"(?i)(?<![a-z])(t_?prof|temp|t(?![a-z]))"),
    "Salinity [psu]": re.compile(r"(?i)(?<![a-z])(s_?prof|sal|s(?![a-z]))"),
}


def recognises(head: str) -> bool:
    first, _, rest = _COMMENT.sub("", head).strip().partition("\n")
    return bool(_BLOCK.match(first) and re.match(r"\s*[-+]?[\d.]+([eE].\d+)?\s+[-\d.]", rest))


def title_of(name: str) -> str | None:
    """The quantity that a file's name gives."""
    titles = [title for title, words in _NAMES.items() if words.search(PurePath(name).stem)]
    return titles[0] if len(titles) == 1 else None


def read(texts: Mapping[str, str], options: ReadOptions) -> Casts:
    """One site's files, by name. Temperature and salinity meet at equal times and depths."""
    names = {title: [name for name in texts if title_of(name) == title] for title in _NAMES}
    if not (first := next(iter(names["Temperature [degC]"]), None)):
        raise InputError(
            f"{next(iter(texts))}: expected GOTM's profiles of temperature, found no file whose "
            "name says so. Call that file t_prof.dat, and salinity's s_prof.dat."
        )
    if len({PurePath(name).parent for found in names.values() for name in found}) > 1:
        raise InputError(
            f"{first}: expected one site's GOTM profiles, found several folders. Give one of them."
        )
    columns = {
        title: pd.concat(_values(name, texts[name]) for name in found).groupby(level=[0, 1]).mean()
        for title, found in names.items()
        if found
    }
    return casts_from_frame(first, pd.DataFrame(columns).sort_index().reset_index(), options)


def _values(name: str, text: str) -> pd.Series:
    parts = _BLOCK.split(_COMMENT.sub("", text))
    stamps = [f"{day} {clock}" for day, clock in zip(parts[1::4], parts[2::4], strict=True)]
    counts, blocks = list(map(int, parts[3::4])), [block.split() for block in parts[4::4]]
    for stamp, count, cells in zip(stamps, counts, blocks, strict=True):
        if len(cells) != 2 * count:
            raise InputError(
                f"{name}: expected {count} rows of a height and one value under {stamp}, found "
                f"{len(cells)} numbers. Correct that block, or give each quantity its own file."
            )
    try:
        heights_m, values = np.array([c for cells in blocks for c in cells], float).reshape(-1, 2).T
    except ValueError as fault:
        raise InputError(f"{name}: expected numbers: {fault}. Correct it.") from None
    times = layout.times(name, pd.Series(stamps).str.replace("/", "-"), "%Y-%m-%d %H:%M:%S")
    levels = [np.repeat(times, counts), np.abs(heights_m)]
    return pd.Series(values, pd.MultiIndex.from_arrays(levels, names=["Time", "Depth [m]"]))
