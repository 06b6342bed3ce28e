"""Finds the axes of a hindcast, and which month or week each of its values is for."""

import re
from typing import Literal, NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.dates import DAY_S, MEAN_YEAR_DAYS
from clinecast.core.errors import InputError
from clinecast.core.months import DAY, MONTHS_IN_YEAR, month_numbers, month_start
from clinecast.core.time_axis import DAYS_IN_WEEK, MID_WEEK, WEEK, Step
from clinecast.read.dates.calendars import calendar_named, dates_from_counts, real_dates
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.stored import Stored

FirstLead = Literal["same", "next"]
"""Whether the first lead is for the step that holds the init, or for the one after it."""

# Each axis's CF standard name, and its names in climpred, the IRI's library and Copernicus.
_AXES = {
    "init": ("forecast_reference_time", r"init\w*|s|start\w*|\w*reference_time|indexing_time"),
    "lead": ("forecast_period", r"lead\w*|l|step|forecast_?(month|period)"),
    "member": ("realization", r"member\w*|m|ens\w*|number|reali[sz]ation"),
}
_VALID_TIME = re.compile(r"valid\w*|verif\w*|target\w*|time", re.I)
_MONTHS_IN = {"month": 1, "season": 3}
_DAYS_IN = {"week": DAYS_IN_WEEK, "day": 1, "hour": 1 / 24, "second": 1 / DAY_S}
_MONTH_DAYS = MEAN_YEAR_DAYS / MONTHS_IN_YEAR
_SHORTEST_MONTH_DAYS = 28
_SLACK = 0.25
"""Of a step. Leads of 0.5 or 15 days lie in step 0, and one of 28 days in month 1."""


class Timing(NamedTuple):
    """As in a SavedForecast."""

    init: np.ndarray
    valid: np.ndarray
    step: Step


def find_axis(stored: Stored, role: str) -> str | None:
    """The name of the `role` "init", "lead" or "member". An init may be a single value."""
    standard_name, pattern = _AXES[role]
    names = [str(dim) for dim in stored.sizes]
    names += [name for name, v in stored.variables.items() if role == "init" and not v.ndim]
    for name in names:
        stated = name in stored.variables and stored.attr(name, "standard_name") == standard_name
        if stated or re.fullmatch(pattern, name, re.I):
            return name
    return None


def dates_of(stored: Stored, name: str) -> xr.Variable:
    """A variable's dates, however they are stored."""
    try:
        raw = stored.variables[name]
        values = raw.values.ravel()
        if values.dtype.kind == "O" and not isinstance(values[0], str):
            values = real_dates(values)
        elif values.dtype.kind in "iuf":
            calendar = calendar_named(stored.attr(name, "calendar"))
            values = dates_from_counts(values.astype(float), stored.attr(name, "units"), calendar)
        return xr.Variable(raw.dims, values.astype("datetime64[s]").reshape(raw.shape))
    except (KeyError, ValueError, AttributeError) as fault:
        raise InputError(
            f"{stored.name}: expected dates in {name!r}, found none that can be read. Save them "
            "as times, or with units such as 'days since 1970-01-01'."
        ) from fault


def own_timing(stored: Stored, init: str, lead: str) -> Timing:
    """Of clinecast's own results, which date each of their steps."""
    starts = dates_of(stored, init).values.ravel()
    valid = _stated_times(stored, init, lead)
    assert valid is not None
    by_weeks = "first_day" in stored.variables
    return Timing(starts, valid, "week" if by_weeks else int(stored.attrs.get("step_months", 1)))


def foreign_timing(
    stored: Stored, init: str, lead: str, first_lead: FirstLead | None, step: Step
) -> tuple[Timing, str]:
    """By the file's valid times or else by its leads; and in words, what the first lead is for."""
    starts = dates_of(stored, init).values.ravel()
    start = starts[0].astype("datetime64[D]")
    stated = None if first_lead else _stated_times(stored, init, lead)
    if stated is not None and stated.shape[1] > 1:
        spacing_days = np.diff(np.sort(stated[0])) / DAY
        by_weeks = _are_weeks(stored, spacing_days)
    else:
        ahead, by_weeks, length = _steps_ahead(stored, lead, step)
        # Copernicus counts the month of the start as 1.
        if first_lead or (lead.lower() == "forecastmonth" and ahead.min() == 1):
            ahead = ahead - ahead.min() + length * (first_lead == "next")
    if stated is not None:
        valid = stated
    elif by_weeks:
        valid = starts[:, None] + ahead * WEEK
    else:
        valid = month_start(month_numbers(starts)[:, None] + ahead)
    taken = str(valid[0].min().astype("datetime64[M]"))
    if by_weeks:
        valid = valid.astype("datetime64[D]") + MID_WEEK
        is_dated = "first_day" in stored.variables and not first_lead
        if is_dated:
            valid = _on_leads(dates_of(stored, "first_day"), stored, init, lead) + MID_WEEK
        taken = f"the week from {(valid[0].min() - MID_WEEK).astype('datetime64[D]')}"
        taken += "" if is_dated else ", as the file has no first_day on init and lead"
        # The week of the start is the one in step with the leads that holds it.
        first_days = valid[:, 0] - MID_WEEK
        starts = first_days + (starts - first_days) // WEEK * WEEK + MID_WEEK
    return Timing(starts, valid, "week" if by_weeks else None), f"from {start} for {taken}"


def has_stated_times(stored: Stored, init: str, lead: str) -> bool:
    return _valid_name(stored, init, lead) is not None


def _valid_name(stored: Stored, init: str, lead: str) -> str | None:
    dims = {*stored.dims(init if init in stored.variables else None), lead}
    for name, variable in stored.variables.items():
        is_time = _VALID_TIME.fullmatch(name) or stored.attr(name, "standard_name") == "time"
        if is_time and set(variable.dims) == dims:
            return name
    return None


def _stated_times(stored: Stored, init: str, lead: str) -> np.ndarray | None:
    name = _valid_name(stored, init, lead)
    return None if name is None else _on_leads(dates_of(stored, name), stored, init, lead)


def _on_leads(dates: xr.Variable, stored: Stored, init: str, lead: str) -> np.ndarray:
    return dates.set_dims({init: stored.sizes.get(init, 1), lead: stored.sizes[lead]}).values


def _steps_ahead(stored: Stored, lead: str, step: Step) -> tuple[np.ndarray, bool, int]:
    """Whole weeks or months after the init; whether they are weeks; and how many make a step."""
    if lead not in stored.variables:
        raise InputError(f"{stored.name}: expected numbers along {lead!r}, found none. Add them.")
    raw = stored.variables[lead]
    if raw.dtype.kind == "m":
        numbers, unit = raw.values / DAY, "day"
    else:
        numbers = unpacked(raw.values, raw.attrs, float)
        unit = stored.attr(lead, "units").lower().removesuffix("s")
    if unit in ("", "1", "step"):
        unit = "week" if step == "week" or "week" in lead.lower() else "month"
        if isinstance(step, int):
            return np.floor(numbers + _SLACK).astype(int) * step, False, step
    if unit in _MONTHS_IN:
        return np.floor(numbers + _SLACK).astype(int) * _MONTHS_IN[unit], False, _MONTHS_IN[unit]
    if unit not in _DAYS_IN:
        raise InputError(
            f"{stored.name}: expected leads in weeks, months, seasons or days, found {unit!r}. "
            f"Correct the units of {lead!r}."
        )
    days = numbers * _DAYS_IN[unit]
    is_week = unit == "week" or step == "week"
    by_weeks = _are_weeks(stored, np.diff(np.sort(days))) if len(days) > 1 else is_week
    by_weeks |= unit == "week"
    length_days = DAYS_IN_WEEK if by_weeks else _MONTH_DAYS
    return np.floor(days / length_days + _SLACK).astype(int), by_weeks, 1


def _are_weeks(stored: Stored, spacing_days: np.ndarray) -> bool:
    if spacing_days.min() >= _SHORTEST_MONTH_DAYS:
        return False
    if (spacing_days % DAYS_IN_WEEK).any():
        raise InputError(
            f"{stored.name}: expected means of weeks or months, found leads "
            f"{spacing_days.min():.3g} days apart. Average them to weeks or months first."
        )
    return True
