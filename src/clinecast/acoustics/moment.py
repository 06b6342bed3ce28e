"""Picks from a Record the times whose water the sound crosses."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.dates import YEAR, Date, DateSpan, date_span
from clinecast.core.errors import InputError
from clinecast.core.months import DAY, mid_month, month_numbers, month_text
from clinecast.core.record import FORECAST_START, label, usual_spacing_days, variables

_LONGEST_GAP = 125 * DAY
"""Four months. A whole season could come and go in a longer gap between two surveys."""
_SHORTEST_MONTH_DAYS, _LONGEST_MONTH = 28, 31 * DAY
_HALF_MONTH_DAYS = 16.5
_LEAST_SPREAD = 1e-6


class Moment(NamedTuple):
    """A Record at one time, and what had to be assumed for that."""

    water: xr.Dataset
    notes: tuple[str, ...] = ()


def at_time(record: xr.Dataset, time: Date | None) -> Moment:
    """The one time in the month or day named, else the step that holds it, else two blended."""
    times = record["time"].values
    if time is None and len(times) == 1:
        return _labelled(record.isel(time=0), record)
    if times.dtype.kind != "M":
        raise InputError(
            f"{label(record)}: expected dated times, found {len(times)} without dates. "
            "Give the date that they count from with `origin`."
        )
    if time is None:
        raise _no_such_time(record, "none")
    span = date_span(time, "time")
    within = _within(times, span)
    if len(within) == 1:
        return _labelled(record.isel(time=within[0]), record)
    away_days = abs(times - span.first) / DAY
    if not len(within) and span.last - span.first < _LONGEST_MONTH:
        is_day = span.last - span.first < DAY
        if is_day and away_days.min() <= min(usual_spacing_days(times) / 2 + 1, _HALF_MONTH_DAYS):
            return _labelled(record.isel(time=away_days.argmin()), record)
        middle = span.first if is_day else mid_month(month_numbers(span.first))
        if blend := _between(record, middle):
            return blend
    near = ", ".join(map(str, np.sort(times[away_days.argsort()[:3]]).astype("M8[m]")))
    raise _no_such_time(record, f"{len(within)} at {time}; the nearest are {near}")


def moments_within(record: xr.Dataset, time: Date | None, *, keeps_weeks: bool) -> list[Moment]:
    """Each month of the Record that lies in the year, month or day named, or in its whole span."""
    times = record["time"].values
    span = None if time is None else date_span(time, "time")
    is_one_time = span.last - span.first < DAY if span else len(times) == 1
    if is_one_time or times.dtype.kind != "M":
        return [at_time(record, time)]
    span = span or DateSpan(_start(record) + DAY, times[-1])
    if keeps_weeks and usual_spacing_days(times) < _SHORTEST_MONTH_DAYS:
        found = [_labelled(record.isel(time=week), record) for week in _within(times, span)]
    else:
        first, last = month_numbers(span)
        # The month that a forecast starts from is none of its own.
        if FORECAST_START in record.attrs and first == month_numbers(_start(record)):
            first += 1
        months = [_in_month(record, month) for month in range(first, last + 1)]
        found = [moment for moment in months if moment]
    if not found:
        raise _no_such_time(record, f"none at {time}")
    return found


def _in_month(record: xr.Dataset, month: int) -> Moment | None:
    within = _within(record["time"].values, date_span(month_text(month), "time"))
    if len(within) == 1:
        return _labelled(record.isel(time=within[0]), record)
    if not len(within):
        return _between(record, mid_month(month))
    water = record.isel(time=within[0]).assign_coords(time=mid_month(month))
    for name in variables(record):
        water[name] = record[name].isel(time=within).mean("time", keep_attrs=True)
    return _labelled(water, record, "A month with several times has their mean water.")


def _between(record: xr.Dataset, when: np.ndarray | np.datetime64) -> Moment | None:
    """The water on a straight line in time between the two steps on either side."""
    times, start = record["time"].values, _start(record)
    later = int(np.searchsorted(times, when))
    if when <= start or later == len(times):
        return None
    notes = ["Water between two of the input's times is interpolated from those."]
    earlier, since = later - 1, times[later - 1]
    if later == 0:
        # A forecast's file lacks the water that it started from.
        away_days = abs(times - (start + YEAR)) / DAY
        if away_days.min() > _HALF_MONTH_DAYS:
            return None
        earlier, since = int(away_days.argmin()), start
        notes.append(
            "Before the forecast's first step, the water that it starts from is taken as its "
            "forecast for that season a year later."
        )
    if times[later] - since > _LONGEST_GAP:
        return None
    share = (when - since) / (times[later] - since)
    before, after = record.isel(time=earlier), record.isel(time=later)
    blended = {
        name: _blended(before[name].variable, after[name].variable, share)
        for name in variables(record)
    }
    return _labelled(before.assign(blended).assign_coords(time=when), record, *notes)


def _blended(before: xr.Variable, after: xr.Variable, share: float) -> xr.Variable:
    def blend(earlier: xr.Variable, later: xr.Variable) -> xr.Variable:
        return (1 - share) * earlier + share * later

    values = blend(before, after)
    if "member" in values.dims:
        # Two errors partly cancel, but a month is no surer for having had no survey.
        spreads = [each.std("member", skipna=False) for each in (before, after, values)]
        stretch = blend(*spreads[:2]) / spreads[2].clip(min=_LEAST_SPREAD)
        values = values + (values - values.mean("member", skipna=False)) * (stretch - 1)
    return before.copy(data=values.data)


def _start(record: xr.Dataset) -> np.datetime64:
    """A forecast starts at the last step that it saw."""
    return np.datetime64(record.attrs.get(FORECAST_START, record["time"].values[0]), "s")


def _within(times: np.ndarray, span: DateSpan) -> np.ndarray:
    return np.flatnonzero((times >= span.first) & (times <= span.last))


def _labelled(water: xr.Dataset, record: xr.Dataset, *notes: str) -> Moment:
    water.encoding["label"] = label(record)
    return Moment(water, notes)


def _no_such_time(record: xr.Dataset, found: str) -> InputError:
    first, last = (str(time)[:10] for time in record["time"].values[[0, -1]])
    return InputError(
        f"{label(record)}: expected `time` to pick one of the times from {first} to {last}, or to "
        f"lie between two that are at most four months apart; found {found}."
    )
