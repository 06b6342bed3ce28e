"""A tidy table of casts, a row a sample: spreadsheets, archives' exports and ERDDAP's CSV."""

import contextlib
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clinecast.errors import InputError
from clinecast.read.casts.samples import LABELS, MEASURED, Casts
from clinecast.read.grids.axes import downward
from clinecast.read.grids.roles import STANDARD_NAMES, USUAL_NAMES, is_absolute, kind_of_temperature
from clinecast.read.grids.values import BAD_FLAGS
from clinecast.read.options import Options
from clinecast.read.sources import Source
from clinecast.read.tables.table import Table, read_table
from clinecast.read.tables.table_times import row_times
from clinecast.read.vocabulary import units

_FLAG_ENDINGS = ("qc", "flag", "qf", "quality", "qcflag", "qualityflag", "flagw", "qcagg")
_SURFACE = dict.fromkeys(("surface", "surf", "sfc"), "0")
_NOT_IN_TABLES = {"to", "level", "lev", "so", "mt", "float", "location", "tmp"}
_MORE = {
    "temperature": ("ctdtmp", "temp_insitu", "ctd_temp", "ctd_temperature", "seawater_temperature"),
    "salinity": ("ctdsal", "ctd_salinity", "salin"),
    "pressure": ("ctdprs",),
    "time": (
        *("time_of_day", "sample_time", "start_time", "yyyy-mm-ddThh:mm:ss.sss", "mon/day/yr"),
        *("survey_date", "date_sampled", "collection_date", "cast_date"),
    ),
    "station": ("sampling_station", "sampling_site", "sample_site", "st_no", "stat_no"),
}
_USUAL = {
    role: [
        *(name for name in names if name not in _NOT_IN_TABLES),
        *STANDARD_NAMES.get(role, ())[: 1 if role == "depth" else None],
        *_MORE.get(role, ()),
    ]
    for role, names in USUAL_NAMES.items()
}
_USUAL |= {
    f"{role}_flag": [
        *(f"{name}_{ending}" for name in _USUAL[role] for ending in _FLAG_ENDINGS),
        *(f"{start}_{name}" for name in _USUAL[role] for start in _FLAG_ENDINGS[:3]),
    ]
    for role in (*MEASURED, "depth", "pressure")
}
_USUAL |= {
    "flag": ["qc", "flag", "qc_flag", "quality_flag"],
    "year": ["year", "yr", "yyyy"],
    "month": ["month", "mon", "mo"],
    "day": ["day", "dd"],
    "hour": ["hour", "hr", "hh"],
    "minute": ["minute"],
    "floor_depth": ["bottom_depth", "bot_depth", "sea_floor_depth", "sounding", "echo_depth"],
    "water_depth": ["water_depth", "station_depth"],
    "location": ["location", "locality"],
    "nominal_depth": ["nominal_depth", "standard_depth"],
}


class NotCasts(InputError):
    """The file is not a table of casts, as a folder's notes and station lists are not."""


def read_cast_table(source: Source, options: Options) -> Casts:
    table = read_table(source, _USUAL, names=options.names, dates=options.dates)
    axis = _vertical_role(table, options)
    notes: list[str] = []
    columns: dict[str, Any] = {role: _labels(table, role) for role in LABELS if role in table}
    for role in (axis, *MEASURED):
        if role in table:
            columns[role.removeprefix("nominal_")] = _converted(table, role, options, notes)
    # Beside stations or positions a location is often a whole bay, and it may just say "bottom".
    if "location" in table and "station" not in table and "lat" not in table:
        names = _labels(table, "location")
        spans = pd.Series(columns[axis.removeprefix("nominal_")]).groupby(names).agg(["min", "max"])
        if spans["min"].max() < spans["max"].min():
            columns["station"] = names
    # Beside a depth, P is as often phosphate.
    if axis == "depth" and "pressure" in table and len(table.column("pressure").title) > 1:
        columns["pressure"] = _converted(table, "pressure", options, notes)
    # Beside a pressure alone, "water depth" may be the sample's.
    floors = ("floor_depth", "water_depth") if axis == "depth" else ("floor_depth",)
    if floor := next((role for role in floors if role in table), None):
        # The sea floor is a courtesy, and no reason to refuse the casts.
        with contextlib.suppress(InputError):
            columns["floor"] = _converted(table, floor, options, [])
    for role, most in (("lat", 90), ("lon", 360)):
        if role in table:
            columns[role] = _position(table, role, most)
    if (times := row_times(table, options, notes)) is not None:
        columns["time"] = times
    _fill_down(columns, notes)
    stem = re.sub(r"\.[A-Za-z]+(\.[a-z2]+)?$", "", Path(source.name).name)
    columns["table"] = table.sheet_names() if len(table.sheets) > 1 else stem
    _check_casts_are_told_apart(table, columns)
    if "depth" in columns and "pressure" in columns:
        _reconcile(table, columns, "depth" in options.names)
    title = {role: table.column(role).title for role in MEASURED if role in table}
    absolute = "salinity" in table and (
        is_absolute(re.sub(r"\s*[(\[].*", "", title["salinity"]))
        or units.is_grams_per_kilogram(options.units.get("salinity") or table.unit("salinity"))
    )
    kind = kind_of_temperature(re.sub(r"\s*[(\[].*", "", title["temperature"])) or "in_situ"
    used = ", ".join(f"{role} from {table.column(role).title!r}" for role in (*title, axis))
    unread = ", ".join(map(repr, table.unread_titles()))[:300]
    attrs = {"read_as": used + f"; not read: {unread}" * bool(unread)}
    return Casts.of(source.name, columns, absolute, kind=kind, notes=notes, attrs=attrs)


def _vertical_role(table: Table, options: Options) -> str:
    roles = ("pressure",) if "pressure" in options.names else ("depth", "pressure", "nominal_depth")
    axis = next((role for role in roles if role in table), None)
    lacking = [
        *(["depth"] if axis is None else []),
        *([] if "temperature" in table else ["temperature"]),
    ]
    if axis is None or lacking:
        found = ", ".join(filter(None, table.header.titles))[:300]
        # A table with some of the columns may be casts, and so is never skipped in silence.
        raise (NotCasts if "temperature" in lacking else InputError)(
            f"{table.name}: expected a column of {' and one of '.join(lacking)}, found "
            f"{found or 'no table with a header row'}. A cast table has a row for each depth; "
            f"name a column with --name {lacking[0]}=NAME."
        )
    return axis


def _labels(table: Table, role: str) -> np.ndarray:
    """Of a site, a station's name and its number, the one that tells the most apart."""
    return max(table.texts(role), key=lambda texts: len(set(texts)))


def _check_casts_are_told_apart(table: Table, columns: dict[str, Any]) -> None:
    """Stations or dates under a title that is not known must not be averaged into one cast."""
    placed = {"station", "platform", "lat"} & set(columns)
    lacking = "time" if "time" not in columns else None if placed else "station"
    if lacking is None or not (unread := table.unread_titles()):
        return
    keys = {*LABELS, "table", "time", "lat", "lon"} & set(columns)
    vertical = pd.Series(columns["depth" if "depth" in columns else "pressure"])
    samples = pd.DataFrame({"vertical": vertical, **{key: columns[key] for key in keys}})
    again = samples.duplicated() & vertical.notna()
    # A new cast leaps back to its first depth, which an upcast or a held sensor never does.
    leaps = vertical.diff().abs() > 0.6 * (vertical.max() - vertical.min())
    if again.mean() > 1 / 3 and (again & leaps).any():
        raise InputError(
            f"{table.place_of(int((again & leaps).argmax()))}: expected a {lacking} to tell this "
            f"cast from an earlier one, found only {', '.join(unread)[:300]}. Name that column "
            f"with --name {lacking}=NAME or, for repeated casts, --name cast=NAME."
        )


def _reconcile(table: Table, columns: dict[str, Any], depth_is_chosen: bool) -> None:
    """A column called depth may be the sea floor's, so the pressure beside it must agree."""
    depth_m = columns["depth"]
    derived_m = units.depth_from_pressure(columns["pressure"], columns.get("lat", np.nan))
    apart = np.abs(depth_m - derived_m) > np.maximum(3, 0.1 * depth_m)
    if apart.sum() <= np.isfinite(depth_m + derived_m).sum() / 4:
        columns["depth"] = np.where(np.isnan(depth_m), derived_m, depth_m)
    elif depth_is_chosen:
        del columns["pressure"]
    else:
        depth, pressure = (table.column(role).title for role in ("depth", "pressure"))
        raise InputError(
            f"{table.name}: expected {depth!r} and {pressure!r} to agree, found that they do not. "
            "Say which is the sample's, with --name depth=NAME or --name pressure=NAME."
        )


def _converted(table: Table, role: str, options: Options, notes: list[str]) -> np.ndarray:
    quantity = role.rpartition("_")[2]
    where = f"{table.name}, column {table.column(role).title!r}"
    unit = options.units.get(quantity) or table.unit(role)
    if quantity == "depth" and units.is_unit(unit, "pressure"):
        raise InputError(f"{where}: expected metres, found {unit}. Use --name pressure=NAME.")
    way = units.conversion(quantity, unit, where)
    values = table.numbers(role, None if role in MEASURED else _SURFACE)
    if role in MEASURED:
        values = units.measured(values, way)
        units.check_plausible(role, values, unit, where)
    else:
        values[np.isin(values, (-99, -999, -9999, -999.9, 9999, 99999))] = np.nan
        values = downward(values * way.scale, where)
    if not unit and role != "salinity":
        notes.append(f"Assumed {units.USUAL[quantity]} for {table.column(role).title!r}.")
    flags = [f"{role}_flag", *(["flag"] if role in MEASURED else [])]
    for column in [texts for flag in flags if flag in table for texts in table.texts(flag)]:
        codes, texts = pd.factorize(column)
        condemns = re.compile(rf"[{''.join(map(str, BAD_FLAGS))}8]([.,]0*)?$|bad|fail|susp|quest")
        bad = np.array([bool(condemns.match(text.lower())) for text in texts], bool)[codes]
        if count := int((bad & np.isfinite(values)).sum()):
            notes.append(f"Dropped {count:,} values of {role} flagged 3, 4, 8, 9 or bad.")
        values[bad] = np.nan
    return values


def _position(table: Table, role: str, most: float) -> np.ndarray:
    degrees = table.degrees(role)
    degrees[np.isin(np.trunc(degrees), (-999, -9999, 999, 9999, 99999))] = np.nan
    if (outside := np.abs(degrees) > most).any():
        expected, advice = f"degrees within {most}", "Check that lat and lon are not swapped"
        raise table.refuse(int(outside.argmax()), table.column(role), expected, advice)
    reversed_axis = units.spelling(table.unit(role)) in ("w", "west", "s", "south")
    return -np.abs(degrees) if reversed_axis and not (degrees < 0).any() else degrees


def _fill_down(columns: dict[str, Any], notes: list[str]) -> None:
    """People write a cast's station, date and position on its first row only."""
    vertical = columns["depth" if "depth" in columns else "pressure"]
    blanks = {
        role: columns[role] == "" if role in LABELS else columns[role] != columns[role]
        for role in {*LABELS, "time", "lat", "lon"} & set(columns)
    }
    same_cast = np.diff(vertical, prepend=np.inf) > 0
    if len(blanks) > 1:
        same_cast |= np.all(list(blanks.values()), axis=0)
    filled = False
    for role, blank in blanks.items():
        # A station may be named once for all its casts, unless a position says otherwise.
        follows = same_cast | (role == "station" and blanks.get("lat", True))
        above = np.maximum.accumulate(np.where(blank & follows, 0, np.arange(len(blank))))
        filled |= bool((blank & ~blank[above]).any())
        columns[role] = columns[role][above]
    if filled:
        notes.append("Filled empty stations, dates and positions from the row above.")
