"""Sea-Bird .cnv files, as SBE Data Processing writes them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from clinecast.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.grids.axes import downward
from clinecast.read.options import Options
from clinecast.read.sources import Source
from clinecast.read.tables.dates import BadText, parse_dates
from clinecast.read.tables.numbers import parse_degrees
from clinecast.read.vocabulary import units

_FIELD_WIDTH = 11
# The primary sensor's short names, best first.
_COLUMNS = {
    "temperature": r"t090[CF]?|t090Cm|tv290[CF]|t4990C|tnc90C|t068[CF]?|tv268[CF]|t4968C|tnc68C",
    "salinity": r"sal00|sal",
    "conductivity": r"c0\w?S/c?m|cond0\w?S/c?m|c_S/m",
    "pressure": r"prDM|prdM|prSM|prM|pr|pr50M|prDE|prdE|prSE",
    "depth": r"depSM|depS|depFM|depSF|depF",
    "lat": r"latitude",
    "lon": r"longitude",
    "flag": r"flag",
}
_TO_MS_CM = {"S/m": 10.0, "mS/cm": 1.0, "uS/cm": 1e-3}
_RAW_SPACING = 0.2


def read_cnv(source: Source, options: Options) -> Casts:
    """The downcast, from the primary sensors, on ITS-90."""
    header, end, body = source.text(options.encoding).content.partition("*END*")
    titles = re.findall(r"(?m)^# name \d+ = ([^:\n]+):?(.*)", header)
    if not end or not titles or re.search(r"(?m)^# file_type = binary", header):
        raise InputError(
            f"{source.name}: expected a Sea-Bird header that ends with *END*, then text columns, "
            "found otherwise. Convert the cast to ASCII .cnv with SBE Data Processing."
        )
    table = _numbers(source.name, header, body, len(titles))
    notes = []
    if (stated := _field(header, "# nvalues")).isdigit() and int(stated) > len(table):
        notes.append(f"{source.name} is cut short: it has {len(table):,} of {stated} rows.")
    columns: dict[str, Any] = {}
    unit = {}
    for role, pattern in _COLUMNS.items():
        patterns = [re.escape(options.names[role])] if role in options.names else pattern.split("|")
        found = (i for p in patterns for i, (n, _) in enumerate(titles) if re.fullmatch(p, n))
        if (index := next(found, None)) is not None:
            bracket = re.search(r"\[(.*?)\]", titles[index][1])
            columns[role], unit[role] = table[:, index], bracket[1] if bracket else ""
        elif (
            role in options.names
            or role == "temperature"
            or (role == "depth" and "pressure" not in columns)
        ):
            raise InputError(
                f"{source.name}: expected a column of {role}, found "
                f"{', '.join(name for name, _ in titles)}. Name it with --name {role}=NAME."
            )
    for role in {"temperature", "salinity", "pressure", "depth"} & set(columns):
        # "ITS-90, deg C" counts whole, but "salt water, m" only by its end.
        text = unit[role] if role == "temperature" else unit[role].rpartition(",")[2]
        scale, offset = units.conversion(role, options.units.get(role, text), source.name)
        columns[role] = columns[role] * scale + offset
    if "68" in unit["temperature"]:
        notes.append("Converted temperature from IPTS-68 to ITS-90.")
    columns |= _header_fields(source.name, header, columns, options)
    conductivity = columns.pop("conductivity", None)
    to_ms_cm = _TO_MS_CM.get(unit.get("conductivity", ""))
    if "salinity" not in columns and "pressure" in columns and to_ms_cm:
        import gsw

        state = (conductivity * to_ms_cm, columns["temperature"], columns["pressure"])
        columns["salinity"] = gsw.SP_from_C(*state)
        notes.append("Computed salinity from conductivity.")
    good = ~np.isnan(columns.pop("flag", np.zeros(len(table))))
    axis = "pressure" if "pressure" in columns else "depth"
    columns.pop("depth" if axis == "pressure" else "pressure", None)
    columns[axis] = np.where(good, downward(columns[axis], source.name), np.nan)
    columns = _downcast(columns, axis, notes)
    return Casts.of(source.name, columns, notes=notes, attrs={"source": "Sea-Bird CTD"})


def _field(header: str, start: str) -> str:
    match = re.search(rf"(?mi)^{start}[^=:\n]*[=:] *(.*?) *(?:\[.*)?$", header)
    return match[1] if match else ""


def _numbers(name: str, header: str, body: str, width: int) -> np.ndarray:
    lines = body.split("\n")[1:]
    rows = []
    for number, line in enumerate(lines):
        cells = line.split()
        # Wide numbers fill their 11 characters and touch their neighbours.
        if len(cells) != width and len(line.rstrip()) == width * _FIELD_WIDTH:
            cells = [line[i * _FIELD_WIDTH : (i + 1) * _FIELD_WIDTH] for i in range(width)]
        unfinished = number == len(lines) - 1 and len(line) < width * _FIELD_WIDTH
        if not cells or (unfinished and (len(cells) < width or len(line) < len(lines[0]))):
            continue
        try:
            rows.append([float(cell) for cell, _ in zip(cells, range(width), strict=True)])
        except ValueError:
            raise InputError(
                f"{name}, line {header.count(chr(10)) + number + 2}: expected {width} numbers, "
                f"found {line.strip()[:60]!r}. Correct or remove that line."
            ) from None
    table = np.array(rows).reshape(-1, width)
    flag = pd.to_numeric(_field(header, "# bad_flag") or "-9.99e-29", errors="coerce")
    return np.where((table == flag) | np.isinf(table), np.nan, table)


def _header_fields(
    name: str, header: str, columns: dict[str, Any], options: Options
) -> dict[str, Any]:
    """Time, position and station. Operators type the lines that start with two stars."""
    fields: dict[str, Any] = {"cast": name, "station": _field(header, r"\*\* *Station")}
    for role, hemispheres in (("lat", "NS"), ("lon", "EW")):
        bare = re.search(rf"(?m)^\*\* *(\d+ +[\d.]+ *[{hemispheres}]) *$", header)
        texts = [_field(header, rf"\* NMEA {role}"), _field(header, rf"\*\* *{role}")]
        degrees = _first(parse_degrees, [*texts, bare[1] if bare else ""])
        logged = columns.get(role, np.array([]))
        fields[role] = (
            degrees if degrees is not None else next(iter(logged[logged == logged]), np.nan)
        )
    starts = (r"\* NMEA UTC", "# start_time", r"\* System UTC", r"\* System UpLoad Time")
    time = _first(parse_dates, [_field(header, start) for start in starts]) or options.origin
    return fields if time is None else fields | {"time": time}


def _first(parse: Any, texts: list[str]) -> Any:
    for text in filter(None, texts):
        try:
            return parse([text])[0]
        except BadText:
            continue
    return None


def _downcast(columns: dict[str, Any], axis: str, notes: list[str]) -> dict[str, Any]:
    """Scans down to the deepest. Of raw scans, only those in water not yet stirred, in 1 m bins."""
    vertical = np.nan_to_num(columns[axis], nan=-np.inf)
    if not np.isfinite(vertical).any():
        return columns
    deepest = int(vertical.argmax())
    first = vertical[np.isfinite(vertical)][0]
    upcast_only = vertical[deepest] - first < 2 < vertical[deepest] - np.nanmin(columns[axis])
    keep = np.isfinite(vertical) & (upcast_only | (np.arange(len(vertical)) <= deepest))
    if np.isfinite(vertical[deepest + 1 :]).any() and not upcast_only:
        notes.append("Dropped scans after the deepest one.")
    samples = pd.DataFrame({k: v[keep] for k, v in columns.items() if np.ndim(v)})
    if len(samples) > 2 and samples[axis].diff().abs().median() < _RAW_SPACING:
        notes.append("Averaged raw scans into bins of 1 dbar.")
        if not upcast_only:
            samples = samples[samples[axis] >= samples[axis].cummax()]
        samples = samples.groupby(samples[axis].round().to_numpy()).mean()
        samples[axis] = samples.index
    return columns | {str(role): values.to_numpy() for role, values in samples.items()}
