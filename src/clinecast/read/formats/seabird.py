"""Sea-Bird's .cnv files of casts and moored instruments, and its .btl files of bottles."""

import re
from collections.abc import Collection
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts, NotCasts, table_name
from clinecast.read.depths import downward, pressure_from_depth
from clinecast.read.formats.seabird_header import degrees, field, scan_times
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.vocabulary import units

_FIELD_WIDTH = 11
# Short names, best first: the primary sensor's, then the secondary's.
_COLUMNS = {
    "temperature": r"t090[CF]?|t090Cm|tv290[CF]|t4990[CF]|tnc90[CF]|t068[CF]?|tv268[CF]|t4968[CF]"
    r"|tnc68[CF]|t3890[CF]|t190[CF]?|t168[CF]?",
    "salinity": r"sal00|sal",
    "conductivity": r"c0\w?S/c?m|cond0\w?S/c?m|c_\w?S/c?m",
    "pressure": r"prDM|prSM|prM|pr|pr50M|prDE|prSE|prE",
    "depth": r"depSM|depS|depFM|depSF|depF|depFF",
}
# A .btl file gives no units, but a short name's end does.
_UNIT_BY_NAME = {r"t.*F": "degF", r"pr.?E": "psi", r"dep[SF]F": "ft"}
_TO_MS_CM = {"s/m": 10.0, "ms/cm": 1.0, "us/cm": 1e-3}
_IPTS68_PER_ITS90 = 1.00024
_UNDER_WAY_DEGREES = 0.1
_BESIDE_A_CNV = (".asc", ".btl", ".ros", ".hdr", ".hex")
_BOTTLE_TITLES = re.compile(r"(?m)^ +Bottle +(?:Bottle +)?Date(.*)$")


class _Column(NamedTuple):
    short_name: str
    description: str
    values: np.ndarray


def recognises(head: str) -> bool:
    return bool(re.match(r"\s*\* *(Sea-?Bird|SBE)", head)) or "\n# name 0 = " in f"\n{head}"


def copies(sources: Collection[Source]) -> set[Source]:
    """The files of a folder in which Sea-Bird's software repeats the casts of its .cnv files."""
    stems = {source: PurePath(source.name).name.lower().partition(".")[0] for source in sources}
    casts = {stems[source] for source in sources if source.suffix == ".cnv"}
    return {
        source
        for source in sources
        if casts and not source.named and source.suffix != ".cnv"
        if source.suffix in _BESIDE_A_CNV or stems[source] in casts
    }


def read(name: str, text: str, options: ReadOptions) -> Casts:
    """Every scan of the primary sensors, in the file's order, on ITS-90."""
    notes: list[str] = []
    bottles = _BOTTLE_TITLES.search(text)
    header, _, body = text.partition(bottles[0] if bottles else "*END*")
    table = _bottles(name, bottles[1], body) if bottles else _scans(name, header, body, notes)
    chosen = {role: one for role in _COLUMNS if (one := _choose(name, table, role, options))}
    if "temperature" not in chosen:
        raise _lacks(name, "temperature", table)
    by_name = {column.short_name.lower(): column.values for column in table}
    columns: dict[str, Any] = {
        role: _converted(name, role, column, options, notes) for role, column in chosen.items()
    }
    columns |= {role: _position(header, role, by_name) for role in ("lat", "lon")}
    if (times := scan_times(name, header, {} if bottles else by_name, options)) is not None:
        columns |= {"time": times, "table": table_name(name)}
    if "pressure" in columns and "depth" not in options.names:
        columns.pop("depth", None)
    elif "depth" in columns:
        columns.pop("pressure", None)
    elif np.ndim(times):
        columns["depth"] = _logger_depth_m(header, notes)
    else:
        raise _lacks(name, "depth", table)
    _add_salinity(columns, notes)
    columns |= {"scanned": not bottles, "cast": name, "station": field(header, r"\*\* *Station")}
    read_as = ", ".join(
        f"{role} from {chosen[role].short_name!r}" for role in chosen if role in columns
    )
    attrs = {"source": "CTD bottles" if bottles else "Sea-Bird CTD", "read_as": read_as}
    casts = Casts.of(name, columns, notes=notes, attrs=attrs)
    if "flag" in by_name and options.flags != "none":
        casts.drop(np.isnan(by_name["flag"]), "that Sea-Bird's software marked bad")
    return casts


def _scans(name: str, header: str, body: str, notes: list[str]) -> list[_Column]:
    titles = re.findall(r"(?m)^# name \d+ = ([^:\n]+):?(.*)", header)
    if not body.strip() or not titles or re.search(r"(?m)^# file_type = binary", header):
        raise (InputError if ".cnv" in PurePath(name.lower()).suffixes else NotCasts)(
            f"{name}: expected a Sea-Bird header that names its columns and ends with *END*, then "
            "rows of text, found otherwise. Convert it to ASCII .cnv with SBE Data Processing."
        )
    table = _numbers(name, header, body, len(titles))
    if (stated := field(header, "# nvalues")).isdigit() and int(stated) > len(table):
        notes.append(f"{name} is cut short: it has {len(table):,} of {stated} rows.")
    return [_Column(short.strip(), rest, table[:, k]) for k, (short, rest) in enumerate(titles)]


def _numbers(name: str, header: str, body: str, width: int) -> np.ndarray:
    lines = body.split("\n")[1:]
    rows: list[list[float]] = []
    for number, line in enumerate(lines):
        cells = line.split()
        # Wide numbers fill their 11 characters and touch their neighbours.
        if len(cells) != width and len(line.rstrip()) == width * _FIELD_WIDTH:
            cells = _fields(line.rstrip())
        unfinished = number == len(lines) - 1 and len(line) < width * _FIELD_WIDTH
        if not cells or (unfinished and (len(cells) < width or len(line) < len(lines[0]))):
            continue
        try:
            rows.append([float(cell) for cell, _ in zip(cells, range(width), strict=True)])
        except ValueError:
            if not rows and cells[0].strip()[:1].isalpha():
                continue  # A row of titles.
            raise InputError(
                f"{name}, line {header.count(chr(10)) + number + 2}: expected {width} numbers, "
                f"found {line.strip()[:60]!r}. Correct or remove that line."
            ) from None
    table = np.array(rows).reshape(-1, width)
    flag = pd.to_numeric(field(header, "# bad_flag") or "-9.99e-29", errors="coerce")
    return np.where((table == flag) | np.isinf(table), np.nan, table)


def _fields(line: str) -> list[str]:
    return [line[k : k + _FIELD_WIDTH].strip() for k in range(0, len(line), _FIELD_WIDTH)]


def _bottles(name: str, titles: str, body: str) -> list[_Column]:
    """The mean of each bottle's scans: the rows that hold a date and end with "(avg)"."""
    names = _fields(titles.rstrip())
    rows = [_fields(row) for row in re.findall(r"[A-Za-z]{3} \d\d \d{4}(.*?) *\(avg\)", body)]
    if not rows or any(len(row) != len(names) for row in rows):
        raise InputError(
            f"{name}: expected rows of {len(names)} means marked (avg), found otherwise. "
            "Write it again with Bottle Summary, or give the cast's .cnv."
        )
    table = pd.DataFrame(rows).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    return [_Column(short, "", table[:, k]) for k, short in enumerate(names)]


def _choose(name: str, table: list[_Column], role: str, options: ReadOptions) -> _Column | None:
    named = options.names.get(role)
    for pattern in [re.escape(named)] if named else _COLUMNS[role].split("|"):
        for column in table:
            if re.fullmatch(pattern, column.short_name, re.IGNORECASE):
                return column
    if named:
        raise _lacks(name, role, table)
    return None


def _lacks(name: str, role: str, table: list[_Column]) -> InputError:
    return InputError(
        f"{name}: expected a column of {role}, found {', '.join(c.short_name for c in table)}. "
        f"Name it with `names={{{role!r}: 'NAME'}}`, or add it in SBE Data Processing."
    )


def _converted(
    name: str, role: str, column: _Column, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    """In clinecast's units, and conductivity in mS/cm."""
    short = column.short_name
    if role == "conductivity":
        return column.values * _TO_MS_CM.get(re.sub(r"^c(ond)?[0_]", "", short.lower()), np.nan)
    by_name = (unit for end, unit in _UNIT_BY_NAME.items() if re.fullmatch(f"(?i){end}", short))
    bracket = re.search(r"\[(.*?)\]", column.description)
    # The unit ends the bracket: "ITS-90, deg C" and "salt water, m".
    unit = bracket[1].rpartition(",")[2] if bracket else next(by_name, "")
    scale, offset = units.conversion(role, options.units.get(role, unit), name)
    values = column.values * scale + offset
    if role == "temperature" and "68" in short + (bracket[1] if bracket else ""):
        notes.append("Converted temperature from IPTS-68 to ITS-90.")
        return values / _IPTS68_PER_ITS90
    return downward(values, name) if role in ("pressure", "depth") else values


def _position(header: str, role: str, columns: dict[str, np.ndarray]) -> Any:
    """The header's, unless the scans have their own and show a ship under way."""
    stated = degrees(header, role)
    logged = {"lat": columns.get("latitude"), "lon": columns.get("longitude")}
    known = [values for values in logged.values() if values is not None]
    if len(known) < 2 or not np.isfinite(known).any(axis=1).all():
        return stated
    if np.ptp(np.nanpercentile(known, [5, 95], axis=1), axis=0).max() > _UNDER_WAY_DEGREES:
        return logged[role]
    return np.nanmedian(known[role == "lon"]) if np.isnan(stated) else stated


def _logger_depth_m(header: str, notes: list[str]) -> float:
    label = r"\*\* *(?:instrument|sensor|nominal|target|deployment)[ _]depth(?! *.f)"
    if typed := re.fullmatch(r"(\d+\.?\d*) *(?:m|meters|metres)?", field(header, label)):
        notes.append("Took the depth of an instrument with no pressure sensor from its header.")
        return float(typed[1])
    notes.append(
        "Put an instrument with no pressure sensor at 0 m. A line such as "
        "'** Instrument depth: 30 m' in its header gives its depth."
    )
    return 0.0


def _add_salinity(columns: dict[str, Any], notes: list[str]) -> None:
    conductivity_ms_cm = columns.pop("conductivity", None)
    if "salinity" in columns or conductivity_ms_cm is None:
        return
    import gsw

    pressure_dbar = columns.get("pressure")
    if pressure_dbar is None:
        pressure_dbar = pressure_from_depth(np.maximum(columns["depth"], 0), columns["lat"])
    columns["salinity"] = gsw.SP_from_C(conductivity_ms_cm, columns["temperature"], pressure_dbar)
    notes.append("Computed salinity from conductivity.")
