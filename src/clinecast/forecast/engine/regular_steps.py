"""Puts a Record on regular steps: weeks, or one to three months."""

import logging
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.averaging import average_steps, without_wild_readings
from clinecast.core.dates import Date, date_span
from clinecast.core.days import are_daily, are_weekly, average_days, average_weeks
from clinecast.core.errors import InputError
from clinecast.core.months import (
    DAY,
    MID_MONTH,
    MONTHS_IN_YEAR,
    mid_month,
    month_numbers,
    month_start,
)
from clinecast.core.record import ATTRS, label, notes, with_note
from clinecast.core.time_axis import MonthAxis, Step, TimeAxis

MAX_YEARS = 3000
_ON_TIME = 3 * DAY
_LOG = logging.getLogger("clinecast")


class Stepped(NamedTuple):
    """A Record with one time a step."""

    record: xr.Dataset
    axis: TimeAxis
    days: xr.Dataset | None
    """The daily means, if there are any behind the steps."""


def on_regular_steps(
    record: xr.Dataset, step: Step = None, train_until: Date | None = None
) -> Stepped:
    """Finer times are averaged, and missing steps are gaps. A week ends on `train_until`."""
    stepped = _stepped(record, step, train_until)
    for text in notes(stepped.record)[len(notes(record)) :]:
        _LOG.warning(text)
    if step is None and (stepped.days is not None or are_weekly(record["time"].values)):
        _LOG.warning("Forecasting months. For this record, `step='week'` gives weeks instead.")
    return stepped


def _stepped(record: xr.Dataset, step: Step, train_until: Date | None) -> Stepped:
    record = without_wild_readings(record)
    days = average_days(record) if are_daily(record["time"].values) else None
    if days is not None:
        record, days = (with_note(each, *_empty_end(record, days)) for each in (record, days))
    if step == "week":
        last_day = (
            None
            if train_until is None
            else date_span(train_until, "train_until").last.astype("M8[D]")
        )
        return Stepped(*average_weeks(record if days is None else days, last_day), days)
    if days is not None:
        return Stepped(*_averaged(record, step or 1, keeps_days=True), days)
    return Stepped(*_on_own_months(record), None)


def _empty_end(record: xr.Dataset, days: xr.Dataset) -> list[str]:
    """A logger whose file goes on without values would otherwise start its forecast unremarked."""
    listed, last = (each["time"].values[-1].astype("datetime64[D]") for each in (record, days))
    return [f"The file runs to {listed}, but its values end on {last}."] * int(listed - last > DAY)


def _averaged(
    record: xr.Dataset, step_months: int, *, keeps_days: bool = False
) -> tuple[xr.Dataset, MonthAxis]:
    means = average_steps(record, step_months, keeps_days=keeps_days)
    return means, MonthAxis(int(month_numbers(means["time"])[0]), step_months)


def _on_own_months(record: xr.Dataset) -> tuple[xr.Dataset, MonthAxis]:
    times = record["time"].values
    months = _fractional_months(times)
    spacing = np.median(np.diff(months)) if len(times) > 1 else np.inf
    if spacing > 3.5 or np.ptp(months) > MONTHS_IN_YEAR * MAX_YEARS:
        found = "one time" if len(times) == 1 else f"times {spacing:.1f} months apart"
        raise InputError(
            f"{label(record)}: expected times at most three months apart, over at most "
            f"{MAX_YEARS} years, found {found} from {str(times[0])[:10]} to {str(times[-1])[:10]}. "
            "A forecast needs a monthly to seasonal record."
        )
    if spacing < 0.8:
        return _averaged(record, 1)

    axis, step_of = _fit_steps(times, months, spacing)
    every_step = np.arange(step_of[-1] + 1)
    stamps = axis.stamps(every_step)
    if abs(times - stamps[step_of]).max() <= _ON_TIME:
        stamps[step_of] = times
    else:
        note = f"Moved uneven times to the nearest {axis.step_months}-month step."
        record = with_note(record, note)
        if "observed_time" not in record:
            record["observed_time"] = ("time", times, ATTRS["observed_time"])
    if not np.array_equal(step_of, every_step):
        record = _one_time_a_step(record, step_of)
    return record.assign_coords(time=("time", stamps, record["time"].attrs)), axis


def _fractional_months(times: np.ndarray) -> np.ndarray:
    """Taken at noon, so that a stamp on the first of a month lies clearly inside it."""
    months = month_numbers(times)
    start = month_start(months)
    return months + ((times - start) // DAY + 0.5) * DAY.astype("m8[s]") / (
        month_start(months + 1) - start
    )


def _fit_steps(
    times: np.ndarray, months: np.ndarray, spacing: float
) -> tuple[MonthAxis, np.ndarray]:
    """The longest step that keeps the times apart, and the step of each time."""
    for step_months in range(min(3, round(spacing)), 0, -1):
        turn = 2 * np.pi / step_months
        centre = np.exp(1j * turn * months).mean()
        # Times that drift through the month, as every 30 days do, have no day to keep.
        drifting = step_months == 1 and abs(centre) < 0.5
        phase = 0.5 if drifting else np.angle(centre) / turn
        nearest = np.round((months - phase) / step_months).astype(int)
        if len(np.unique(nearest)) >= 0.95 * len(nearest):
            break
    own_months = int(np.floor(phase)) + nearest * step_months
    into_month = np.sort(times - month_start(own_months))[len(times) // 2]
    into_month = MID_MONTH if drifting else max(into_month, 0 * DAY)
    step_of = nearest - nearest[0]
    return MonthAxis(int(own_months[0]), step_months, into_month), step_of


def _one_time_a_step(record: xr.Dataset, step_of: np.ndarray) -> xr.Dataset:
    present, count = len(np.unique(step_of)), step_of[-1] + 1
    if present < count:
        record = with_note(record, f"{count - present} of {count} steps are missing: left as gaps.")
    if present < len(step_of):
        record = with_note(record, "Averaged times that fall in the same step.")
    # With each step posing as a month, monthly means do both.
    as_months = mid_month(2000 * MONTHS_IN_YEAR + step_of) + np.arange(len(step_of)).astype(
        "timedelta64[s]"
    )
    means = average_steps(record.assign_coords(time=("time", as_months, record["time"].attrs)))
    means.attrs = record.attrs
    return means
