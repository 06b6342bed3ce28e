"""Ice-Tethered Profiler casts: WHOI's level 2 and level 3 text files, and CSV copies of them."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import with_note
from clinecast.core.track import mostly_rises, time_from_days, track_from_samples

_SEPARATORS = str.maketrans(',;\t"', "    ")
_HEAD = re.compile(
    r"^ *(?P<year>\d{4}) +(?P<day>[\d.]+) +(?P<lon>\S+) +(?P<lat>\S+) +(?P<rows>\d+)\b.*\s+"
    r"%(?P<columns>.*pressure.*)$",
    re.MULTILINE | re.IGNORECASE,
)
_TITLE = re.compile(r"%ITP *(\d+) +profile +(\d+)", re.IGNORECASE)
_FILE_NAME = re.compile(r"itp(\d+)grd(\d+)", re.IGNORECASE)
_HEAD_LENGTH = 2000
_YEARS = (1901, 2199)
# How a column's name starts -> the Track's variable, and the factor to its unit.
_COLUMNS = {
    "pressure": ("pressure", 1.0),
    "temperature": ("temperature", 1.0),
    "salinity": ("salinity", 1.0),
    "east(cm/s)": ("east_velocity", 0.01),
    "north(cm/s)": ("north_velocity", 0.01),
}


class ItpCast(NamedTuple):
    buoy: int | None
    number: int | None
    year: float
    day: float
    redated: bool
    """Whether the date is that of the samples, and not the header's."""
    lon_deg: float
    lat_deg: float
    columns: dict[str, np.ndarray]


def is_itp(head: bytes) -> bool:
    """Whether a file that starts with `head` is an ITP cast."""
    return _HEAD.search(_text(head[:_HEAD_LENGTH])) is not None


def read_itp(files: Iterable[tuple[str, bytes]]) -> xr.Dataset:
    """One buoy's casts, given as (name, contents), as a Track that is not yet screened.

    A cast's file that is cut short or unreadable is left out whole, and named in `attrs["unread"]`.
    """
    casts, faults = [], []
    for name, contents in files:
        try:
            casts.append(_parse(name, _text(contents)))
        except ValueError as fault:
            # Archives also hold files of positions, and folders the user's own results.
            if _FILE_NAME.search(name) or is_itp(contents) or contents[:4] in (b"", b"%ITP"):
                faults.append(f"{name} ({fault})")
    if not casts:
        raise InputError(
            f"{faults[0] if faults else 'input'}: expected whole ITP casts, found none. "
            "Fetch the files again."
        )
    return one_buoy(casts, faults)


def one_buoy(casts: list[ItpCast], faults: list[str]) -> xr.Dataset:
    """`casts` as a Track. `faults` names the files that could not be read."""
    buoys = sorted({cast.buoy for cast in casts if cast.buoy is not None})
    if len(buoys) > 1:
        raise InputError(
            f"expected the casts of one buoy, found ITPs {', '.join(map(str, buoys))}. "
            "Give each buoy a folder or archive of its own."
        )
    track = _join(casts)
    if np.isnat(track.time.values).all():
        raise InputError(
            f"input: expected ITP casts with dates, found year {casts[0].year:.0f}, day "
            f"{casts[0].day:g} and none that is possible. Fetch the files again."
        )
    if buoys:
        track.attrs["platform"] = f"ITP {buoys[0]}"
    if faults:
        track.attrs["unread"] = "\n".join(faults)
    return track


def _text(contents: bytes) -> str:
    text = contents.decode("utf-8-sig", errors="replace").translate(_SEPARATORS)
    return text if "\n" in text else text.replace("\r", "\n")


def _parse(name: str, text: str) -> ItpCast:
    head = _HEAD.search(text, endpos=_HEAD_LENGTH)
    if head is None:
        raise ValueError("no ITP header")
    found = {
        meaning: column
        for column, label in enumerate(head["columns"].lower().split())
        for start, meaning in _COLUMNS.items()
        if label.startswith(start)
    }
    body, end_mark, _ = text[head.end() :].partition("%")
    rows = body.strip().splitlines()
    table = np.loadtxt(rows, ndmin=2, comments=None) if rows else np.empty((0, 99))
    title = _TITLE.search(text, endpos=head.start())
    # WHOI's layout ends with a mark; the copies have only their row count to show they are whole.
    if not end_mark and (title or len(table) < int(head["rows"])):
        raise ValueError(f"cut short: {len(table)} of {head['rows']} rows and no %endofdat")
    if table.shape[1] <= max(found.values()):
        raise ValueError("fewer columns than its header names")
    said = float(head["year"]), float(head["day"])
    has_dates = len(table) > 0 and head["columns"].lower().split()[:2] == ["year", "day"]
    year, day = _checked_date(*said, table[:, :2]) if has_dates else said
    numbers = title or _FILE_NAME.search(PurePath(name).name)
    return ItpCast(
        buoy=int(numbers[1]) if numbers else None,
        number=int(numbers[2]) if numbers else None,
        year=year,
        day=day,
        redated=(year, day) != said,
        lon_deg=float(head["lon"]),
        lat_deg=float(head["lat"]),
        columns={name: table[:, column] * factor for (name, factor), column in found.items()},
    )


def _checked_date(year: float, day: float, samples: np.ndarray) -> tuple[float, float]:
    """A header's date, or that of the samples' own years and days if it is out by whole days."""
    own_year, own_day = samples[len(samples) // 2]
    apart = _days(own_year, own_day) - _days(year, day)
    if np.isnan(_days(own_year, own_day)) or np.ptp(samples[:, 1]) > 1 or abs(apart) < 0.5:
        return year, day
    return own_year, day + round(own_day - day)


def _days(year: float, day: float) -> float:
    """Days since 1970, or NaN for an impossible date. Day 1.0 is the start of 1 January."""
    if not (_YEARS[0] <= year <= _YEARS[1] and 0 <= day < 1000):
        return np.nan
    return np.datetime64(f"{year:.0f}-01-01").astype(int) + day - 1


def _join(casts: list[ItpCast]) -> xr.Dataset:
    years = pd.Series([cast.year for cast in casts])
    years = years.where(years.between(*_YEARS)).ffill().bfill()
    days = np.array([_days(year, cast.day) for year, cast in zip(years, casts, strict=True)])
    redated = sum(c.redated or year != c.year for year, c in zip(years, casts, strict=True))
    # Casts with no numbers are numbered as they come, so files in order can show up a bad clock.
    if not mostly_rises(days):
        order = np.argsort(days, kind="stable")
        casts, days = [casts[index] for index in order], days[order]
    lengths = [len(cast.columns["pressure"]) for cast in casts]
    samples = {
        name: np.concatenate(
            [
                cast.columns[name] if name in cast.columns else np.full(length, np.nan)
                for cast, length in zip(casts, lengths, strict=True)
            ]
        )
        for name, _ in _COLUMNS.values()
        if any(name in cast.columns for cast in casts)
    }
    numbers = [cast.number for cast in casts]
    track = track_from_samples(
        time=time_from_days(days),
        lon_deg=np.array([cast.lon_deg for cast in casts]),
        lat_deg=np.array([cast.lat_deg for cast in casts]),
        cast=np.repeat(np.arange(len(casts)), lengths),
        pressure_dbar=samples.pop("pressure"),
        values=samples,
        profile=None if None in numbers else np.array(numbers),
    )
    note = f"Took a wrong date in a header from its samples, or the files beside it: {redated:,}."
    return with_note(track, note) if redated else track
