"""Time and place in a Sea-Bird header. Operators type the lines that start with two stars."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from clinecast.core.dates import DAY_S, HOUR_S
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.read.dates.date_texts import BadText, parse_dates
from clinecast.read.reading import HEMISPHERE_SIGNS, ReadOptions
from clinecast.read.tables.numbers import parse_degrees

_FIRST_INSTRUMENT = np.datetime64("1975")
_MOST_APART = 31 * DAY
"""Between the header's date and the scans' Julian days. A logger may be set up weeks ahead."""
_EPOCHS = {"timeq": "2000", "timen": "1970", "timek": "2000", "timey": "1970"}
_JULIAN = ("timejv2", "timej", "timescp")
_ELAPSED_SECONDS = {"times": 1, "timem": 60, "timeh": HOUR_S}
_ANGLE = r"\d[\d.,]*(?:[ °º:'\"-]+\d[\d.,]*){0,2}[ °º'\"]*"


def field(header: str, start: str) -> str:
    """What follows the colon or equals sign in the first line that `start` matches."""
    match = re.search(rf"(?mi)^{start}[^=:\n]*[=:][ \t]*(.*?)[ \t]*(?:\[.*)?$", header)
    return match[1] if match else ""


def degrees(header: str, role: str) -> float:
    """The "lat" or "lon": the GPS's, else the operator's. NaN if there is none."""
    letters = "".join(HEMISPHERE_SIGNS[role])
    typed = "\n".join(re.findall(r"(?m)^\*\*.*", header))
    texts = [field(header, rf"\*+ *NMEA {role}")]
    labelled = (
        rf"(?i)\b{role}(?:g|gitude|itude)?\b([^=:\n\d/]*?)[=: ]+([{letters}]? *[-+]?{_ANGLE})"
    )
    for aside, angle, after in re.findall(
        rf"{labelled}([{letters}](?![a-z])|[a-z]{{4,5}}\b)?", typed
    ):
        # The hemisphere may be spelt out, or stand in the label: "Longitude (W): 63.2".
        hemisphere = re.search(rf"(?i)\b([{letters}])(?:orth|outh|ast|est)?\b", f"{after} {aside}")
        texts.append(angle + (hemisphere[1] if hemisphere else ""))
    texts += re.findall(rf"(?<![\w.])\d+[ °º]+[\d.]+[ ']*[{letters}]\b", typed)
    texts += re.findall(rf"(?<![\w.])\d+\.\d+[ °º]*[{letters}]\b", typed)
    spaced = (re.sub(r"(?<=\d)-(?=\d)", " ", text).strip(" ,") for text in texts)
    # Degrees and minutes with no hemisphere are as often west as east.
    spaced = (text for text in spaced if not re.fullmatch(r"\d+[ °º:]+[\d.,'\" :]+", text))
    most = 90 if role == "lat" else 360
    return next((float(one) for one in _parsed(parse_degrees, spaced) if abs(one) <= most), np.nan)


def start_time(header: str, options: ReadOptions) -> np.datetime64 | None:
    """The first of the header's times, best first, that a Sea-Bird instrument can have had."""
    cast = re.search(r"(?m)^\* cast +\d+ +(\d\d \w{3} \d{4} [\d:]+)", header)
    typed = field(header, r"\*\* *(?:start |cast |UTC )?date")
    clock = "" if ":" in typed else field(header, r"\*\* *(?:start |cast |UTC )?time")
    texts = [
        field(header, r"\* NMEA UTC"),
        # Old software miscounts years after 1999: "May 10 107", "Oct 15 1903".
        re.sub(r" (?:1|19(?=[0-6]))(\d\d) ", r" 20\1 ", field(header, "# start_time")),
        cast[1] if cast else "",
        field(header, r"\* System UTC"),
        typed and f"{typed} {clock}",
        typed,
        field(header, r"\* System UpLoad Time"),
    ]
    found = _parsed(lambda text: parse_dates(text, options.dates), texts)
    return next((time for time in found if time >= _FIRST_INSTRUMENT), options.origin)


def scan_times(name: str, header: str, columns: dict[str, np.ndarray], options: ReadOptions) -> Any:
    """A time for each scan, one for them all, or None. `columns` is by lower-case short name."""
    start = start_time(header, options)
    clocks = {key: values for key, values in columns.items() if np.isfinite(values).any()}
    interval = re.fullmatch(r"seconds: *(\d+\.?\d*)", field(header, "# interval"))
    if key := next((key for key in _EPOCHS if key in clocks), None):
        times = _after(np.datetime64(_EPOCHS[key], "s"), clocks[key])
    elif start is None:
        return None
    elif key := next((key for key in _JULIAN if key in clocks), None):
        times = _from_julian_days(clocks[key], options.origin or start)
    elif key := next((key for key in _ELAPSED_SECONDS if key in clocks), None):
        times = _after(start, clocks[key] * _ELAPSED_SECONDS[key])
    elif interval and columns:
        times = _after(start, np.arange(len(next(iter(columns.values())))) * float(interval[1]))
    else:
        return start
    first, last = np.nanmin(times), np.nanmax(times)
    if start is not None and last - first < DAY:
        if re.match("decibars|meters", field(header, "# interval")):
            return start
        if field(header, r"\* NMEA UTC") and key not in _ELAPSED_SECONDS:
            return times + (start - first)  # The GPS knows better than the instrument's clock.
    if key in _JULIAN and options.origin is None and _apart(times, start) > _MOST_APART:
        raise InputError(
            f"{name}: expected Julian days near the header's date, {start}, found days from "
            f"{first} to {last}. If the days are right, give the first scan's date with `origin`."
        )
    return times


def _from_julian_days(days: np.ndarray, near: np.datetime64) -> np.ndarray:
    """Day 1.0 starts 1 January, and the count may run on or start again in the next year."""
    known = np.flatnonzero(np.isfinite(days))
    new_years = np.zeros(len(days), int)
    new_years[known[1:]] = (days[known[:-1]] > 300) & (days[known[1:]] < 60)
    # The header's date may be that of the set-up or of the upload.
    years = near.astype("datetime64[Y]") + np.array([0, -1, 1, -2])
    choices = [_after(year + new_years.cumsum(), (days - 1) * DAY_S) for year in years]
    return min(choices, key=lambda times: min(abs(times[known[[0, -1]]] - near)))


def _apart(times: np.ndarray, time: Any) -> np.timedelta64:
    return max(np.nanmin(times) - time, time - np.nanmax(times))


def _after(start: Any, seconds: np.ndarray) -> np.ndarray:
    return start.astype("datetime64[s]") + np.round(seconds).astype("timedelta64[s]")


def _parsed(parse: Callable[[list[str]], Any], texts: Iterable[str]) -> Iterable[Any]:
    for text in filter(None, texts):
        try:
            yield parse([text.strip()])[0]
        except BadText:
            continue
