"""WOCE exchange files, as CCHDO serves them: a CTD cast (_ct1.csv) or bottles (_hy1.csv)."""

import re

import pandas as pd

from clinecast.core.errors import InputError
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import layout
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_table import casts_from_frame
from clinecast.read.tables.numbers import numbers_or_nan
from clinecast.read.vocabulary.flag_schemes import judge_flags

_STAMP = re.compile(r'\s*"?(BOTTLE|CTD)"?([,;\t] *"?\d{4}.*|[,;\t ]*)\n')
_FACT = re.compile(r'"?(\w+) *= *(.*?)[",;\t ]*')
_MEASURED = re.compile(r"(CTDPRS|CTDDEPTH|CTDTMP|REFTMP|REVTMP|CTDSAL|SALNTY)(_FLAG_[WI])?")
_FILL = r"-999([.,]0*)?"
_CAST = ["EXPOCODE", "STNNBR", "CASTNO"]
_PLACE = {"LATITUDE": "Latitude", "LONGITUDE": "Longitude", "DEPTH": "Bottom depth [m]"}
_PLACE["BOT_DEPTH"] = _PLACE["DEPTH"]


def recognises(head: str) -> bool:
    return bool(_STAMP.match(head))


def read(name: str, text: str, options: ReadOptions) -> Casts:
    cells, units = _cells(name, text)
    cells = cells.mask(cells.apply(lambda column: column.str.fullmatch(_FILL)), "")
    notes = _drop_bad_bottles(cells, options)
    named = {title.upper() for title in options.names.values()}
    wanted = [title for title in cells.columns if _MEASURED.fullmatch(title) or title in named]
    frame = cells[[title for title in wanted if (cells[title] != "").any()]].copy()
    for title, plain in _PLACE.items():
        if title in cells and title not in frame:
            frame[plain] = cells[title]
    # Every cruise numbers its stations from 1, so only positions tell which are one place.
    if labels := [title for title in _CAST if title in cells]:
        frame["Cast"] = ["/".join(row) for row in cells[labels].to_numpy()]
    if "DATE" in cells and not cells["DATE"].str.fullmatch(r"\d*").all():
        for title in cells.columns.intersection(["DATE", "TIME"]):
            frame[title] = cells[title]
    elif "DATE" in cells:
        clock = cells.get("TIME", pd.Series("", cells.index))
        clock = clock.str.replace(r"(\d+):(\d\d).*", r"\1\2", regex=True).str.zfill(4)
        since_midnight = numbers_or_nan(clock.str[:2]) * 60 + numbers_or_nan(clock.str[2:4])
        days = layout.times(name, cells["DATE"], "%Y%m%d")
        frame["Time"] = days + pd.to_timedelta(since_midnight.fillna(0), unit="min")
    casts = casts_from_frame(name, frame, options, units=units, flag_scheme="woce")
    casts.notes += notes
    return casts


def _cells(name: str, text: str) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows, with the facts of a CTD's header as further columns, and the units by title."""
    body, *end = re.split(r'(?m)^[",;\t]*END_DATA', text, maxsplit=1)
    lines = body.strip().split("\n")[1:]
    lines = [line for line in lines if line.strip() and not line.lstrip('" ').startswith("#")]
    cut_short = layout.cut_short(name, "END_DATA after the last row", "no such line")
    facts = {}
    while lines and (fact := _FACT.fullmatch(lines[0].strip())):
        facts[fact[1].upper()] = fact[2]
        del lines[0]
    stated = facts.get("NUMBER_HEADERS", "")
    lacking = {"DATE", "LATITUDE", "LONGITUDE"} - set(facts)
    if lacking and stated.isdigit() and int(stated) > len(facts):
        found = f"{len(facts)}, and no {' or '.join(sorted(lacking))}"
        raise layout.cut_short(name, f"{stated} lines of header", found)
    if len(lines) < 3:
        no_rows = InputError(f"{name}: expected titles, units and rows, found no rows.")
        raise no_rows if end else cut_short
    separator = layout.separator_of(lines[0])
    cells = layout.text_frame(name, lines, separator)
    cells.columns = cells.columns.str.upper()
    cells = cells.loc[:, ~cells.columns.duplicated()]
    # A spreadsheet's copy may keep the stamp, and have neither the units nor END_DATA.
    has_units = numbers_or_nan(cells.iloc[0].astype("str")).count() < 2
    if not end and (has_units or lines[-1].count(separator) < lines[1].count(separator)):
        raise cut_short
    units = {str(title): unit for title, unit in cells.iloc[0].items() if unit and has_units}
    facts = {title: fact for title, fact in facts.items() if title not in cells}
    return cells.iloc[int(has_units) :].reset_index(drop=True).assign(**facts), units


def _drop_bad_bottles(cells: pd.DataFrame, options: ReadOptions) -> list[str]:
    """A bottle's flag condemns the water drawn from it, and not what the CTD measured beside it."""
    if "SALNTY" not in cells or "BTLNBR_FLAG_W" not in cells:
        return []
    flags = cells["BTLNBR_FLAG_W"].to_numpy()
    bad, why = judge_flags(flags, clues="BTLNBR_FLAG_W", scheme=options.flags)
    count = (bad & (cells["SALNTY"] != "")).sum()
    cells.loc[bad, "SALNTY"] = ""
    has_ctd = "CTDSAL" in cells and (cells["CTDSAL"] != "").any()
    is_read = not has_ctd or "SALNTY" in options.names.values()
    return [f"Dropped {count:,} values of SALNTY from bottles {why}."] if count and is_read else []
