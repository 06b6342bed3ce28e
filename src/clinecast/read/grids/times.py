"""A file's time variable as real dates, with means at the middle of their interval."""

import re

import cftime
import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.dates import SECOND
from clinecast.core.errors import InputError
from clinecast.core.months import mid_month, month_numbers
from clinecast.read.dates.calendars import REAL_CALENDARS, calendar_named, real_dates
from clinecast.read.dates.date_texts import BadText, parse_dates
from clinecast.read.dates.time_units import TimeUnit, find_time_unit, interval_in
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions

_LEAST_MONTHS_AS_PROOF = 4
"""Three in a row may be 30 days apart by chance."""


def read_times(stored: Stored, name: str | None, options: ReadOptions) -> xr.Variable | None:
    """datetime64[s], with means at the middle of their interval; None if the file has no date."""
    if name is None:
        return None if options.origin is None else xr.Variable((), options.origin)
    variable = stored.variables[name]
    if _is_text(variable):
        return _from_text(stored, name, options)
    unit, calendar = _unit(stored, name, options), _calendar(stored, name)
    try:
        time_unit = None
        if variable.dtype.kind != "M":
            time_unit = _time_unit(stored, name, unit, calendar_named(calendar))
            if time_unit is None and variable.dtype.kind != "O":
                return None
        times = _dates(variable, unit, time_unit) + _time_of_day(stored, name)
        bounds = stored.variables.get(stored.attr(name, "bounds"))
        if bounds is not None and bounds.shape == (*times.shape, 2):
            times = _middles(stored, times, _dates(bounds, unit, time_unit))
        elif "z_t" in stored.variables and stored.attr(name, "bounds") and _on_firsts(times):
            stored.notes.append("Took times on the 1st to end a month's mean, as POP writes them.")
            times = mid_month(month_numbers(times) - 1)
    except (ValueError, OverflowError, TypeError, AttributeError) as fault:
        raise InputError(
            f"{stored.name}: expected {name} in units such as 'days since 1950-01-01' and a CF "
            f"calendar, found {unit!r} and {calendar or 'none'!r} ({fault}). "
            "State them with `units={'time': 'days since ...'}`."
        ) from fault
    if time_unit and time_unit.note:
        stored.notes.append(f"Took {name} as {time_unit.note}.")
    if time_unit and time_unit.calendar not in REAL_CALENDARS:
        stored.notes.append(f"Took the dates of the {time_unit.calendar} calendar as real dates.")
    return xr.Variable(variable.dims, times)


def counted_times(numbers: np.ndarray, unit: str, name: str) -> np.ndarray:
    """Dates from numbers in a unit such as "days since 1950-01-01"."""
    stored = Stored(name, {"time": xr.Variable("row", numbers, {"units": unit})}, {})
    times = read_times(stored, "time", ReadOptions())
    if times is None:
        raise InputError(f"{name}: expected time in 'days since 1950-01-01' or so, found {unit!r}.")
    return times.values


def _on_firsts(times: np.ndarray) -> bool:
    return bool((times == times.astype("datetime64[M]")).all())


def _middles(stored: Stored, times: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    start, end = bounds.min(-1), bounds.max(-1)
    middles = start + (end - start) // 2
    # Bounds that do not hold their time were left behind by some earlier edit.
    off_centre = (start <= times) & (times <= end) & (abs(middles - times) > (end - start) // 10)
    if off_centre.any():
        stored.notes.append("Moved each mean's time to the middle of its interval.")
    return np.where(off_centre, middles, times)


def _unit(stored: Stored, name: str, options: ReadOptions) -> str:
    unit = options.units.get("time") or stored.attr(name, "units")
    kind = stored.variables[name].dtype.kind
    interval = "seconds" if kind == "m" else interval_in(unit)
    if options.origin is not None and kind in "iufm":
        return f"{interval or unit.partition(' since')[0] or 'seconds'} since {options.origin}"
    # Ferret and NEMO keep the origin in an attribute of its own.
    if interval and " since" not in unit.lower() and (origin := stored.attr(name, "time_origin")):
        return f"{interval} since {origin}"
    return f"seconds since{unit.partition(' since')[2]}" if kind == "m" else unit


def _is_text(variable: xr.Variable) -> bool:
    if variable.dtype.kind == "O" and variable.size:
        return isinstance(variable.values.flat[0], str | bytes)
    return variable.dtype.kind in "SUT"


def _from_text(stored: Stored, name: str, options: ReadOptions) -> xr.Variable:
    texts = stored.strings(name)
    spelt = [text.replace("_", " ") for text in texts.values.ravel().tolist()]
    try:
        return xr.Variable(texts.dims, parse_dates(spelt, options.dates).reshape(texts.shape))
    except BadText as fault:
        raise InputError(
            f"{stored.name}: expected {name} to hold {fault.expected}, found "
            f"{spelt[fault.position]!r}. {fault.advice}.",
            choices=fault.choices,
        ) from fault


def _calendar(stored: Stored, name: str) -> str:
    """Decoded dates know their own, whatever an earlier file said."""
    variable = stored.variables[name]
    if variable.dtype.kind == "O" and variable.size:
        return str(getattr(variable.values.flat[0], "calendar", "proleptic_gregorian"))
    return stored.attr(name, "calendar") or stored.attr(name, "calendar_type")


def _numbers(variable: xr.Variable, unit: str) -> np.ndarray:
    """The file's own numbers, also where xarray has already decoded them."""
    if variable.dtype.kind == "m":
        return np.asarray(variable.values / SECOND)
    if variable.dtype.kind == "O":
        return np.asarray(cftime.date2num(variable.values, unit), float)
    return unpacked(variable.values, variable.attrs, np.float64)


def _time_unit(stored: Stored, name: str, unit: str, calendar: str) -> TimeUnit | None:
    variable = stored.variables[name]
    if variable.dtype.kind == "O" and not re.match(r"(day|hour|minute|second)s since", unit):
        return None
    numbers = _numbers(variable, unit)
    numbers = numbers[np.isfinite(numbers)]
    about = " ".join([name, *(stored.attr(name, key) for key in ("long_name", "comment"))])
    about += " epic" * (f"{name}2" in stored.variables)
    time_unit = find_time_unit(numbers, unit, calendar, about)
    if time_unit is None or time_unit.calendar in REAL_CALENDARS or not numbers.size:
        return time_unit
    real = find_time_unit(numbers, unit, "proleptic_gregorian", about)
    if real and _fits_only(real.dates(numbers), time_unit.dates(numbers), stored):
        return real._replace(note=f"real dates: the {calendar} calendar that it declares is wrong")
    return time_unit


def _fits_only(real: np.ndarray, declared: np.ndarray, stored: Stored) -> bool:
    """Whether the file shows real dates, as when a server recounts time and keeps the calendar."""
    ends = [str(stored.attrs.get(f"time_coverage_{end}")) for end in ("start", "end")]
    claimed = pd.to_datetime(ends, format="ISO8601", utc=True, errors="coerce").tz_localize(None)

    def spans_the_claim(times: np.ndarray) -> bool:
        return bool((claimed == [times.min(), times.max()]).all())

    def is_monthly(times: np.ndarray) -> bool:
        into_month = times - times.astype("datetime64[M]")
        return len(np.unique(times)) >= _LEAST_MONTHS_AS_PROOF and len(np.unique(into_month)) == 1

    tests = (spans_the_claim, is_monthly)
    return any(test(real) for test in tests) and not any(test(declared) for test in tests)


def _time_of_day(stored: Stored, name: str) -> np.ndarray:
    """EPIC's time2 and FVCOM's Itime2 hold the milliseconds that whole days leave out."""
    rest = f"{name}2"
    if rest not in stored.variables or stored.dims(rest) != stored.dims(name):
        return np.array(0 * SECOND)
    unit = stored.attr(rest, "units")
    if not re.match(r"(msec|millisec)\w*( since 0?0:00.*)?$", unit, re.I):
        return np.array(0 * SECOND)
    variable = stored.variables[rest]
    seconds = _numbers(variable, unit) / (1 if variable.dtype.kind == "m" else 1000)
    return np.round(seconds).astype("timedelta64[s]")


def _dates(variable: xr.Variable, unit: str, time_unit: TimeUnit | None) -> np.ndarray:
    if variable.dtype.kind == "M":
        nearest = variable.values + np.timedelta64(500, "ms")
        return np.asarray(nearest).astype("datetime64[s]")
    if time_unit is None:
        return real_dates(variable.values.ravel()).reshape(variable.shape)
    return time_unit.dates(np.asarray(_numbers(variable, unit)))
