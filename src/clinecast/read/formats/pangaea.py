"""PANGAEA's tab-delimited text: a description between /* and */, then a table."""

import re

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.read.casts.samples import Casts, NotCasts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan
from clinecast.read.vocabulary.flag_schemes import judge_flags

_MEASURED = re.compile(r"(?:Temp|Tpot|SST|Sal|SSS|Depth water|Press)(?: \[.*?\])?(?= \(|$)")
_NOT_THE_CTD = re.compile(r"(?i)bottle|salinometer|autosal|revers|second|sensor 2")
_SECONDARY = "Secondary "
_FROM_EVENTS = {
    "Date/Time": "DATE/TIME",
    "Latitude": "LATITUDE",
    "Longitude": "LONGITUDE",
    "Elevation [m]": "ELEVATION",
}
_ROUNDING_DEGREES = 0.01


def recognises(head: str) -> bool:
    return head.lstrip('" \n').startswith("/* DATA DESCRIPTION")


def read(name: str, text: str, options: ReadOptions) -> Casts:
    header, _, body = text.partition("\n*/")
    lines = [line for line in body.split("\n")[1:] if line.strip()]
    if len(lines) < 2:
        raise layout.cut_short(name, "a table after the description", "none")
    cells = layout.text_frame(name, lines, "\t")
    has_water = any(re.match(r"(Temp|Tpot|SST)\b", title) for title in cells.columns)
    if not has_water and "temperature" not in options.names:
        raise NotCasts(
            f"{name}: expected PANGAEA's water temperature, Temp or Tpot, found "
            f"{', '.join(cells.columns)[:300]}. Give a data set of physical oceanography."
        )
    _check_size(name, header, cells)
    notes: list[str] = []
    titles = [_plain(title, options) for title in cells.columns]
    for place, title in enumerate(cells.columns):
        if _MEASURED.match(title):
            is_outranked = (
                titles[place].removeprefix(_SECONDARY) in titles[:place] + titles[place + 1 :]
            )
            told = [] if is_outranked and titles[place].startswith(_SECONDARY) else notes
            cells.isetitem(place, _unflagged(cells.iloc[:, place], options, told).array)
    cells.columns = titles
    casts = casts_from_frame(name, _with_events(cells, _events(header)), options)
    casts.notes += notes
    _check_coverage(name, header, casts.rows)
    return casts


def _plain(title: str, options: ReadOptions) -> str:
    """Without the comment that tells two columns of one parameter apart, but for its gist."""
    if title in options.names.values():
        return title
    if measured := _MEASURED.match(title):
        return _SECONDARY * bool(_NOT_THE_CTD.search(title)) + measured[0]
    return re.sub(r"^(Date/Time|Latitude|Longitude|Event) \(.*", r"\1", title)


def _unflagged(cells: pd.Series, options: ReadOptions, notes: list[str]) -> pd.Series:
    """A value's flag is a sign written before it."""
    signs = cells.str.extract(r"^([?/*#<>]?)", expand=False).to_numpy()
    bad, why = judge_flags(signs, clues="QV:PANGAEA", scheme=options.flags)
    if bad.any():
        notes.append(f"Dropped {bad.sum():,} values of {cells.name!r} {why}.")
    return cells.str.lstrip("?/*#<>").mask(bad, "")


def _events(header: str) -> dict[str, dict[str, str]]:
    """By label, the facts of each cast or deployment: "PS1_1 * LATITUDE: -45.9 * ..."."""
    section = re.search(r"(?m)^Event\(s\):(.*(?:\n\t.*)*)", header)
    events = {}
    for line in section[1].split("\n") if section else ():
        label, *facts = line.strip().split(" * ")
        pairs = (fact.partition(": ") for fact in facts)
        events[label.partition(" (")[0]] = {key: fact.removesuffix(" m") for key, _, fact in pairs}
    return events


def _with_events(cells: pd.DataFrame, events: dict[str, dict[str, str]]) -> pd.DataFrame:
    """Adds what only the events say of time and place, and names each cast by its event."""
    cells = cells.loc[
        :, ~(cells.columns.duplicated() & cells.columns.isin([*_FROM_EVENTS, "Event"]))
    ]
    only = next(iter(events)) if len(events) == 1 else ""
    labels = cells["Event"] if "Event" in cells else pd.Series(only, cells.index)
    cells = cells.drop(columns=["Event"], errors="ignore")
    for title, key in _FROM_EVENTS.items():
        facts = {label: e.get(key) or e.get(f"{key} START", "") for label, e in events.items()}
        if title not in cells and any(facts.values()):
            cells[title] = labels.map(facts).fillna("")
    if "Elevation [m]" in cells:
        elevation_m = numbers_or_nan(cells.pop("Elevation [m]"))
        cells["Bottom depth [m]"] = -elevation_m.where(elevation_m < 0)
    # The event of a mooring, a buoy or a ship's track lasts for more than one night.
    days = cells["Date/Time"].str[:10] if "Date/Time" in cells else labels
    if days.groupby(labels).nunique().max() <= 2 and (labels != "").all():
        cells["Cast"] = labels
    return cells


def _check_size(name: str, header: str, cells: pd.DataFrame) -> None:
    stated = re.search(r"(?m)^Size:\s*(\d+) data points", header)
    geocodes = cells.columns.str.fullmatch(r"Event|Date/Time|Latitude|Longitude|Depth water \[m\]")
    points = int((cells.loc[:, ~geocodes] != "").to_numpy().sum())
    if stated and points < int(stated[1]):
        raise layout.cut_short(name, f"{int(stated[1]):,} data points", f"{points:,}")


def _check_coverage(name: str, header: str, rows: pd.DataFrame) -> None:
    section = re.search(r"(?m)^Coverage:(.*(?:\n\t.*)*)", header)
    coverage = section[1] if section else ""
    dates = re.findall(r"DATE/TIME (?:START|END): (\d{4}-\d\d-\d\d)", coverage)
    bounds = re.findall(r"(?:SOUTH|NORTH)-BOUND LATITUDE: (-?\d+\.?\d*)", coverage)
    claims = {
        "time": (pd.to_datetime(dates, errors="coerce").to_numpy(), 2 * DAY),
        "lat": (np.array(bounds, float), _ROUNDING_DEGREES),
    }
    for role, (ends, slack) in claims.items():
        found = rows[role]
        if len(ends) == 2 and ((found < ends[0] - slack) | (found > ends[1] + slack)).any():
            raise InputError(
                f"{name}: expected {role} within the coverage in its description, "
                f"{' to '.join(dates if role == 'time' else bounds)}, found {found.min()} to "
                f"{found.max()}. Download it again."
            )
