"""The Ocean Data Format of Fisheries and Oceans Canada: blocks of KEY = value, then rows."""

import re

import pandas as pd

from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan

_GF3_CODES = {
    "TEMP": "Temperature",
    "TE90": "Temperature",
    "PSAL": "Salinity",
    "SSAL": "Bottle salinity",
    "PRES": "Pressure",
    "DEPH": "Depth",
    "LATD": "Latitude",
    "LOND": "Longitude",
    "SYTM": "Time",
}
_FIELD = re.compile(r"(?m)^\s*(\w+) *= *'?(.*?)[', \t]*$")
_CELL = re.compile(r"'[^']*'|[^\s,]+")
_NO_DATE = "17-NOV-1858"
_NO_POSITION = (-99, -999)


def recognises(head: str) -> bool:
    return head.lstrip().startswith("ODF_HEADER")


def read(name: str, text: str, options: ReadOptions) -> Casts:
    head, *body = re.split(r"(?m)^ *-- DATA -- *$", text, maxsplit=1)
    parts = re.split(r"(?m)^ *(\w+)_HEADER,? *$", head)
    blocks = [
        (kind, dict(_FIELD.findall(fields)))
        for kind, fields in zip(parts[1::2], parts[2::2], strict=True)
    ]
    parameters = [fields for kind, fields in blocks if kind == "PARAMETER"]
    cells = _cells(name, "".join(body), len(parameters), dict(blocks).get("RECORD", {}))
    columns: dict[str, pd.Series] = {}
    units, title, last_code = {}, "", ""
    for position, fields in enumerate(parameters):
        code = fields.get("CODE") or fields.get("WMO_CODE", "")
        # A flag follows its parameter.
        if title and code[:4] in ("QQQQ", f"Q{last_code[:3]}"):
            columns[f"{title} flag"] = numbers_or_nan(cells[position])
        title, last_code = _title(code, options), code
        if title:
            columns[title] = _values(name, code, cells[position], fields.get("NULL_VALUE", ""))
            if code[:4] in ("TEMP", "TE90", "PRES", "DEPH"):
                units[title] = fields.get("UNITS", "")
    stated = _stated(name, dict(blocks).get("EVENT", {}))
    frame = pd.DataFrame(columns).dropna(axis="columns", how="all")
    return casts_from_frame(name, frame, options, units=units, stated=stated, flag_scheme="igoss")


def _title(code: str, options: ReadOptions) -> str:
    if code in options.names.values():
        return code
    words = _GF3_CODES.get(code[:4], "")
    return words and f"{words} {code[5:].lstrip('0')}".removesuffix(" 1").strip()


def _cells(name: str, body: str, width: int, record: dict[str, str]) -> pd.DataFrame:
    # Version 3 repeats the codes above its rows.
    lines = [line for line in body.split("\n") if not re.match(r"\s*(\w{4}_\d\d\b|$)", line)]
    rows = [[cell.strip("' ") for cell in _CELL.findall(line)] for line in lines]
    if wrong := next((row for row in rows if len(row) != width), None):
        raise layout.cut_short(name, f"{width} cells in a row", f"{' '.join(wrong)[:60]!r}")
    layout.check_row_count(name, len(rows), record.get("NUM_CYCLE", ""))
    return pd.DataFrame(rows, dtype="str")


def _values(name: str, code: str, cells: pd.Series, null: str) -> pd.Series:
    if code.startswith("SYTM"):
        return _times(name, cells)
    # Fortran writes exponents with a D.
    values = numbers_or_nan(pd.Series([*cells, null], dtype="str").str.replace("D", "E"))
    return values.mask(values == values.iloc[-1]).iloc[:-1]


def _times(name: str, cells: pd.Series) -> pd.Series:
    texts = cells.mask(cells.str.upper().str.startswith(_NO_DATE), "").str.replace(
        r"\.\d*$", "", regex=True
    )
    return pd.Series(layout.times(name, texts, "%d-%b-%Y %H:%M:%S"))


def _stated(name: str, event: dict[str, str]) -> dict[str, object]:
    keys = ["INITIAL_LATITUDE", "INITIAL_LONGITUDE", "SOUNDING", "MIN_DEPTH", "MAX_DEPTH"]
    lat, lon, floor, top, bottom = numbers_or_nan(pd.Series([event.get(k, "") for k in keys]))
    stated = {"time": _times(name, pd.Series([event.get("START_DATE_TIME", "")])).iloc[0]}
    if lat not in _NO_POSITION:
        stated |= {"lat": lat, "lon": lon}
    if floor > 0:
        stated["floor"] = floor
    # A moored thermometer has no column of depth.
    if top >= 0:
        stated["depth"] = (top + bottom) / 2
    return stated
