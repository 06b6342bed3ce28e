"""A user's own crossings: an edited catalogue, or a bare list of centres."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.eddies.catalogue.crossings import TIMES
from clinecast.read.sources import Paths, Source, find_sources
from clinecast.read.tables.lists import read_list

Spans = Mapping[str, tuple[np.datetime64, np.datetime64]]
"""Each buoy's first and last time, by its name."""

_TITLES = {
    "centre": ("centre", "center", "time", "date", "datetime", "centre time", "center time"),
    "start": ("start", "begin", "start time", "start date"),
    "end": ("end", "stop", "end time", "end date"),
    "buoy": ("buoy", "itp", "platform"),
    "core_depth": ("core depth",),
    "chord_length": ("chord length",),
    "confidence": ("confidence",),
    "grade": ("grade",),
}
_NUMBERS = ["core_depth", "chord_length", "confidence"]
"""Optional. A replay measures its errors against the sizes; a candidate teaches its confidence."""
_GRADES = ("clear", "candidate")
_DEFAULTS = {"buoy": "", "where": "labels", "grade": ""}
_HALF_CROSSING = pd.Timedelta(hours=18)
_SAME_EDDY = pd.Timedelta(days=1)


def read_label_list(paths: Paths, dates: str | None = None) -> pd.DataFrame:
    """`start`, `centre` and `end` (NaT where not given), `buoy`, and `where` each row stands."""
    return pd.concat([_read(source, dates) for source in find_sources(paths)], ignore_index=True)


def _read(source: Source, dates: str | None) -> pd.DataFrame:
    table = read_list(source, _TITLES, dates=dates)
    if "centre" not in table and not ("start" in table and "end" in table):
        found = ", ".join(filter(None, table.table.titles))[:200] or "no table"
        raise InputError(
            f"{source.name}: expected a column named centre, or start and end, found {found}. "
            "Add a header such as: buoy,centre"
        )
    never = np.full(len(table), "NaT", "datetime64[s]")
    rows = pd.DataFrame({role: table.times(role) if role in table else never for role in TIMES})
    return rows.assign(
        **{role: table.numbers(role) for role in _NUMBERS if role in table},
        grade=table.text("grade") if "grade" in table else "",
        buoy=table.text("buoy") if "buoy" in table else "",
        where=[f"{source.name}, line {line}" for line in table.table.lines],
    )


def labels_by_buoy(rows: pd.DataFrame, spans: Spans) -> dict[str, pd.DataFrame]:
    """The rows of each buoy that has any."""
    rows = rows.reindex(columns=[*TIMES, *_NUMBERS, *_DEFAULTS])
    rows = rows.astype(dict.fromkeys(_DEFAULTS, object)).fillna(_DEFAULTS)
    rows["grade"] = rows.grade.astype(str).str.strip().str.lower().replace("", "clear")
    for name in TIMES:
        rows[name] = pd.to_datetime(rows[name], utc=True).dt.tz_localize(None)
    rows["centre"] = rows.centre.fillna(rows.start + (rows.end - rows.start) / 2)
    owners = []
    for _, row in rows.iterrows():
        _check_row(row)
        owners.append(_owner(row, spans))
    if len(rows) and not any(owners):
        drifts = "; ".join(
            f"{n}: {a.astype('M8[D]')} to {b.astype('M8[D]')}" for n, (a, b) in spans.items()
        )
        raise InputError(
            f"{rows['where'].iloc[0]}: expected crossings by the buoys given ({drifts}), found "
            f"none among {len(rows)}. Check the dates and the buoy column."
        )
    rows = rows.drop(columns=["buoy", "where"])
    return {str(name): own for name, own in rows.groupby(np.array(owners)) if name}


def _check_row(row: pd.Series) -> None:
    if pd.isna(row.centre) or row.start > row.centre or row.centre > row.end:
        raise InputError(
            f"{row['where']}: expected a centre that lies between start and end, found "
            f"{row.start}, {row.centre} and {row.end}. Correct the row or delete it."
        )
    if row.grade not in _GRADES:
        raise InputError(
            f"{row['where']}: expected a grade of clear or candidate, found {row.grade!r}. "
            "Correct it, or leave it empty for clear."
        )
    if row.confidence < 0 or row.confidence > 1:
        raise InputError(
            f"{row['where']}: expected a confidence from 0 to 1, found {row.confidence:g}. "
            "Divide percentages by 100."
        )


def _owner(row: pd.Series, spans: Spans) -> str:
    """The buoy that made this crossing; empty if none of those given did."""
    adrift = [
        name
        for name, (first, last) in spans.items()
        if (not row.buoy or _key(name) == _key(row.buoy))
        and first - _SAME_EDDY <= row.centre <= last + _SAME_EDDY
    ]
    if len(adrift) > 1:
        raise InputError(
            f"{row['where']}: expected one buoy adrift at {row.centre}, found "
            f"{' and '.join(adrift)}. Add a column named buoy."
        )
    return adrift[0] if adrift else ""


def with_edges(rows: pd.DataFrame, catalogue: pd.DataFrame) -> pd.DataFrame:
    """Where a row gives no start or end, that of the catalogue's crossing there, or 18 h off."""
    rows = rows.drop_duplicates().sort_values("centre", ignore_index=True)
    for row, centre in enumerate(rows.centre):
        off = np.maximum(catalogue.start - centre, centre - catalogue.end)
        start, end = centre - _HALF_CROSSING, centre + _HALF_CROSSING
        if (off <= _SAME_EDDY).any():
            same = catalogue.iloc[off.argmin()]
            start, end = min(same.start, centre), max(same.end, centre)
        for name, edge in (("start", start), ("end", end)):
            if pd.isna(rows.loc[row, name]):
                rows.loc[row, name] = edge
    return rows


def _key(buoy: object) -> str:
    """So that "ITP 86", "itp086" and "86.0" are one buoy."""
    plain = re.sub(r"[.,]0+$", "", str(buoy).lower())
    return re.sub(r"[\W_]", "", plain).removeprefix("itp").lstrip("0")
