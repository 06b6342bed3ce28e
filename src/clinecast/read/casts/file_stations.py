"""Tells stations by the folders, files and sheets that hold their rows."""

import re
from collections.abc import Collection
from itertools import takewhile

import pandas as pd

from clinecast.core.months import MONTH_ABBREVIATIONS, month_numbers
from clinecast.read.casts.cast_steps import SHORT_SPAN
from clinecast.read.casts.numbering import numbered
from clinecast.read.casts.samples import Casts

_MONTH = f"(?:{'|'.join(MONTH_ABBREVIATIONS)})[a-z]{{0,6}}"
_DATE = re.compile(
    rf"[-_. ]*(?<!\d)(?:(?:\d\d?[-_. ]?){{2}}|(?:\d\d?[-_. ]?)?(?<![a-z]){_MONTH}[-_. ]?)??"
    r"(?:19|20)\d\d(?:[-_./T ]?\d\d){0,5}(?!\d)",
    re.IGNORECASE,
)
_COPIED_SHARE = 0.9


def name_after_tables(casts: Casts) -> None:
    """Sheets or files with no station or position, that run side by side, are a station each.

    Those that follow one another are one station's, if they share a folder or all but a date.
    """
    rows = casts.rows
    placed = rows["lat"].notna() | (rows["station"] != "") | (rows["platform"] != "")
    tables = rows["table"].unique()
    if placed.any() or rows["time"].isna().any() or len(tables) < 2:
        return
    stems = rows["table"].map({table: table.rpartition("/")[2] for table in tables})
    samples = rows[["time", "depth", "temperature"]].assign(stem=stems)
    if samples.duplicated(keep=False).mean() > _COPIED_SHARE:
        return
    paths = _without_shared_parts(tables)
    folders = {table: path.rpartition("/")[0] for table, path in paths.items()}
    undated = {table: _DATE.sub("", path).strip("-_. /") for table, path in paths.items()}
    for names in (folders, undated, paths):
        station = rows["table"].map(names)
        if not _side_by_side(rows, station):
            continue
        if not any(_side_by_side(own, own["table"]) for _, own in rows.groupby(station)):
            station = station.map(_without_shared_parts(station.unique()))
            casts.rows = rows.assign(station=station.replace("", "unnamed").astype(object))
            casts.notes.append("Named the stations after their sheets or files.")
            return


def _side_by_side(rows: pd.DataFrame, owner: pd.Series) -> bool:
    if owner.nunique() < 2:
        return False
    times = rows["time"].groupby(owner)
    # An instrument's own file is one sensor's, and those of one mooring hang at different depths.
    metre = rows["depth"].round().where(rows["scanned"].astype(bool), 0).to_numpy()
    at_once = owner.groupby(numbered(rows, month_numbers(rows["time"]), metre)).nunique()
    if (times.max() - times.min()).median() > SHORT_SPAN and at_once.median() > 1:
        return True
    alike = rows.assign(owner=owner).dropna(subset="temperature").groupby(["time", "depth"])
    clashes = (alike["owner"].nunique() > 1) & (alike["temperature"].nunique() > 1)
    return bool(clashes.mean() > 0.5)


def _without_shared_parts(paths: Collection[str]) -> dict[str, str]:
    """Of "lakes/north/data" and "lakes/south/data", "north" and "south"."""
    parts = [path.split("/") for path in paths]
    start = _count_shared([one[:-1] for one in parts])
    end = _count_shared([one[:start:-1] for one in parts])
    return {p: "/".join(one[start : len(one) - end]) for p, one in zip(paths, parts, strict=True)}


def _count_shared(paths: list[list[str]]) -> int:
    """How many parts they all start with."""
    return len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))))


def short_names(tables: Collection[str]) -> dict[str, str]:
    """The least that tells them apart: of "bc/Egg_Island_-_Daily_1970-2021", "Egg_Island"."""
    stems = {table: table.rpartition("/")[2] for table in tables}
    starts = {table: re.split(r"[ _]-[ _]", stem)[0] for table, stem in stems.items()}
    for names in (starts, stems):
        if len(set(names.values())) == len(tables):
            return names
    return _without_shared_parts(tables)
