"""Time axes of any calendar, as real dates."""

import re
from typing import Any

import cftime
import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.stored import Stored
from clinecast.read.options import Options
from clinecast.read.tables.dates import parse_dates
from clinecast.record import month_numbers, month_start

_SECONDS = {"millis": 1e-3, "micros": 1e-6, "nanos": 1e-9, "s": 1, "min": 60, "h": 3600, "d": 86400}
_MONTHS = {"mon": 1, "y": 12}
_CALENDARS = {
    "360": "360_day",
    "365.2": "proleptic_gregorian",
    "365": "noleap",
    "366": "all_leap",
    "no": "noleap",
    "all": "all_leap",
    "julian": "julian",
    "proleptic": "proleptic_gregorian",
    "gregorian_proleptic": "proleptic_gregorian",
    "gregorian": "standard",
    "standard": "standard",
    "iso": "proleptic_gregorian",
}
_SECOND = np.timedelta64(1, "s")


def read_times(stored: Stored, name: str | None, options: Options) -> xr.Variable | None:
    """datetime64[s], with means at the middle of their interval; None if the file has no date."""
    if name is None:
        return None if options.origin is None else xr.Variable((), options.origin)
    variable = stored.variables[name]
    unit = options.units.get("time") or stored.attr(name, "units")
    if options.origin is not None and variable.dtype.kind in "iufm":
        unit = f"{unit.partition(' since')[0] or 'seconds'} since {options.origin}"
    decoded = variable.dtype.kind in "MOU"
    if not decoded and not re.search(r" since +(\d|.*\d{4})", unit, re.I):
        return None
    calendar = (stored.attr(name, "calendar") or stored.attr(name, "calendar_type")).lower()
    try:
        times = _dates(variable, unit, calendar)
        bounds = stored.variables.get(stored.attr(name, "bounds"))
        if bounds is not None and bounds.shape == (*times.shape, 2):
            times = _middles(stored, times, _dates(bounds, unit, calendar))
        elif "z_t" in stored.variables and stored.attr(name, "bounds") and _on_firsts(times):
            stored.notes.append("Took times on the 1st to end a month's mean, as POP writes them.")
            times = month_start(month_numbers(times) - 1) + np.timedelta64(14, "D")
    except (ValueError, OverflowError, TypeError, AttributeError) as fault:
        raise InputError(
            f"{stored.name}: expected {name} in units such as 'days since 1950-01-01' and a CF "
            f"calendar, found {unit!r} and {calendar or 'none'!r} ({fault}). "
            "State them with --units 'time=days since ...'."
        ) from fault
    if calendar and not re.match("standard|gregorian|proleptic", calendar):
        stored.notes.append(f"Took the dates of the {calendar} calendar as real dates.")
    return xr.Variable(variable.dims, times)


def counted_times(numbers: np.ndarray, unit: str, name: str) -> np.ndarray:
    """Dates from numbers in a unit such as "days since 1950-01-01"."""
    stored = Stored(name, {"time": xr.Variable("row", numbers, {"units": unit})}, {})
    times = read_times(stored, "time", Options())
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


def _dates(variable: xr.Variable, unit: str, calendar: str) -> np.ndarray:
    if variable.dtype.kind == "M":
        nearest = variable.values + np.timedelta64(500, "ms")
        return np.asarray(nearest).astype("datetime64[s]")
    if variable.size and isinstance(variable.values.flat[0], str):
        return parse_dates(variable.values.ravel().tolist()).reshape(variable.shape)
    if variable.dtype.kind == "O":
        return _real_dates(variable.values.ravel()).reshape(variable.shape)
    if variable.dtype.kind == "m":
        numbers, unit = variable.values / _SECOND, f"seconds since{unit.partition(' since')[2]}"
    else:
        numbers = unpacked(variable.values, variable.attrs, np.float64)
    times = np.full(variable.shape, np.datetime64("NaT"), "datetime64[s]")
    known = np.isfinite(numbers)
    if known.any():
        times[known] = _counted(numbers[known], unit, calendar)
    return times


def _starting(table: dict[str, Any], text: str) -> Any:
    return next((value for start, value in table.items() if text.startswith(start)), None)


def _counted(numbers: np.ndarray, unit: str, calendar: str) -> np.ndarray:
    interval, _, origin = re.sub(r"\s+", " ", unit.lower()).partition(" since ")
    calendar = _starting(_CALENDARS, calendar or "standard") or calendar
    # Ferret and SODA count from dates such as 1-Jan-2000.
    origin = re.sub(
        r"^\d\d?-[a-z]{3}-\d{4}", lambda day: str(parse_dates([day[0]])[0])[:10], origin
    )
    origin = re.sub(r"^(\d+)-(\d+)(?![-\d])", r"\1-\2-01", origin.replace("/", "-")).upper()
    real = calendar in ("standard", "proleptic_gregorian")
    zero_year = {"has_year_zero": True} if re.match("0+-", origin) else {}

    def dates(seconds: Any) -> np.ndarray:
        since = f"seconds since {origin}"
        return _real_dates(cftime.num2date(np.atleast_1d(seconds), since, calendar, **zero_year))

    if months := _starting(_MONTHS, interval):
        # Calendar months: counting them as 30.44 days, as UDUNITS does, drifts off the month.
        start = dates(0)[0]
        whole, fraction = np.divmod(np.round(numbers * months, 3), 1)
        month = month_numbers(start) + whole.astype(np.int64)
        length = month_start(month + 1) - month_start(month)
        into = np.minimum(start - month_start(month_numbers(start)), np.timedelta64(27, "D"))
        return month_start(month) + into + (fraction * length).astype("timedelta64[s]")
    if not (size := _starting(_SECONDS, interval)):
        raise ValueError(f"{interval!r} is not a unit of time")
    if np.abs(numbers * size).max() > 1e12:
        raise ValueError("the times lie over 30,000 years away")
    seconds = np.round(numbers * size).astype(np.int64)
    return dates(seconds[0]) + (seconds - seconds[0]) * _SECOND if real else dates(seconds)


def _real_dates(dates: np.ndarray) -> np.ndarray:
    """The same year, month and day. Days that the real month lacks are squeezed into its last."""
    fields = [
        (
            date.year * 12 + date.month - 1,
            (date.day - 1) * 86400 + date.hour * 3600 + date.minute * 60 + date.second,
            getattr(date, "daysinmonth", 0) * 86400,
        )
        for date in dates
    ]
    month, seconds, model_length = np.array(fields, np.int64).reshape(-1, 3).T
    last_day = (month_start(month + 1) - month_start(month)) // _SECOND - 86400
    late = (model_length > last_day + 86400) & (seconds > last_day)
    squeezed = last_day + (seconds - last_day) * 86400 // np.maximum(model_length - last_day, 1)
    return month_start(month) + np.where(late, squeezed, seconds) * _SECOND
