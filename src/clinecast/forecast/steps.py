"""Puts a Record on regular steps of one to three months."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import (
    ATTRS,
    DAY,
    average_steps,
    label,
    mid_month,
    month_numbers,
    month_start,
    with_note,
)

MAX_YEARS = 3000
_ON_TIME = 3 * DAY
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ].*)?)?)?|(\d{4})(\d\d)(\d\d)")


@dataclass(frozen=True)
class Steps:
    """A regular axis of time. Step 0 is the first; a forecast's steps lie beyond `count`."""

    first_month: int
    """Counted from January of year 0."""
    step_months: int
    count: int
    into_month: np.timedelta64
    """How long after the start of its month a step is stamped."""

    @property
    def per_year(self) -> int:
        return 12 // self.step_months

    def month(self, step: Any) -> Any:
        """The month of a step, counted from January of year 0."""
        return self.first_month + step * self.step_months

    def stamps(self, steps: Any) -> np.ndarray:
        """The times of `steps`. A day that a month lacks becomes its last."""
        months = self.month(steps)
        last_day = month_start(months + 1) - DAY + self.into_month % DAY
        return np.minimum(month_start(months) + self.into_month, last_day)

    def date(self, step: int) -> str:
        """The day of a step, in ISO form."""
        return str(self.stamps(step).astype("datetime64[D]"))

    def holding(self, date: object, source: str) -> int:
        """The step that holds `date`. A bare year or month stands for its last step."""
        match = _DATE.fullmatch(str(date).strip())
        year, month, day = (
            [*map(int, filter(None, match.groups())), 12, 0][:3] if match else [0] * 3
        )
        if not 1 <= month <= 12 or day > 31:
            raise InputError(
                f"--train-until: expected a date such as 2011-12-15, found {str(date)!r}. "
                "Write the year first."
            )
        months_in, stamp_day = 12 * year + month - 1 - self.first_month, 1 + self.into_month // DAY
        if self.step_months == 1 or stamp_day == 1 or not day:
            step = months_in // self.step_months
        else:
            # Longer steps are stamped at their middle, or at the survey that they stand for.
            step = round((months_in + (day - stamp_day) / 31) / self.step_months)
        if step < 0:
            raise InputError(
                f"{source}: expected --train-until after the record starts on {self.date(0)}, "
                f"found {date}. Give a later date."
            )
        return step


def on_regular_steps(record: xr.Dataset) -> tuple[xr.Dataset, Steps]:
    """The Record with one time a step. Finer times are averaged, and missing steps are gaps."""
    times = record["time"].values
    months = _fractional_months(times)
    spacing = np.median(np.diff(months)) if len(times) > 1 else np.inf
    if spacing > 3.5 or np.ptp(months) > 12 * MAX_YEARS:
        found = "one time" if len(times) == 1 else f"times {spacing:.1f} months apart"
        raise InputError(
            f"{label(record)}: expected times at most three months apart, over at most "
            f"{MAX_YEARS} years, found {found} from {str(times[0])[:10]} to {str(times[-1])[:10]}. "
            "A forecast needs a monthly to seasonal record."
        )
    if spacing < 0.8:
        record = average_steps(record)
        first_month = int(month_numbers(record["time"])[0])
        return record, Steps(first_month, 1, record.sizes["time"], 14 * DAY)

    steps, step_of = _fit_steps(times, months, spacing)
    stamps = steps.stamps(np.arange(steps.count))
    if abs(times - stamps[step_of]).max() <= _ON_TIME:
        stamps[step_of] = times
    else:
        note = f"Moved uneven times to the nearest {steps.step_months}-month step."
        record = with_note(record, note)
        if "observed_time" not in record:
            record["observed_time"] = ("time", times, ATTRS["observed_time"])
    if not np.array_equal(step_of, np.arange(steps.count)):
        record = _one_time_a_step(record, step_of)
    return record.assign_coords(time=("time", stamps, record["time"].attrs)), steps


def _fractional_months(times: np.ndarray) -> np.ndarray:
    """Taken at noon, so that a stamp on the first of a month lies clearly inside it."""
    months = month_numbers(times)
    start = month_start(months)
    return months + ((times - start) // DAY + 0.5) * DAY.astype("m8[s]") / (
        month_start(months + 1) - start
    )


def _fit_steps(times: np.ndarray, months: np.ndarray, spacing: float) -> tuple[Steps, np.ndarray]:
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
    into_month = 14 * DAY if drifting else max(into_month, 0 * DAY)
    step_of = nearest - nearest[0]
    return Steps(int(own_months[0]), step_months, int(step_of[-1]) + 1, into_month), step_of


def _one_time_a_step(record: xr.Dataset, step_of: np.ndarray) -> xr.Dataset:
    present, count = len(np.unique(step_of)), step_of[-1] + 1
    if present < count:
        record = with_note(record, f"{count - present} of {count} steps are missing: left as gaps.")
    if present < len(step_of):
        record = with_note(record, "Averaged times that fall in the same step.")
    # With each step posing as a month, monthly means do both.
    as_months = mid_month(2000 * 12 + step_of) + np.arange(len(step_of)).astype("timedelta64[s]")
    means = average_steps(record.assign_coords(time=("time", as_months, record["time"].attrs)))
    means.attrs = record.attrs
    return means
