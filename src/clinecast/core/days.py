"""Averages a Record of daily or finer values into days, and those into weeks."""

import numpy as np
import xarray as xr

from clinecast.core.averaging import lazy_means, sized_like, with_values
from clinecast.core.dates import YEAR
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.record import label, usual_spacing_days, with_note
from clinecast.core.time_axis import DAYS_IN_WEEK, MID_WEEK, WEEK, WeekAxis

FEWEST_DAYS_IN_WEEK = 4
_DAILY_SPACING_DAYS = 1.5
"""Daily readings are not taken at quite the same hour."""
_LEAST_SHARE_OF_DAY = 0.5
"""A last day with fewer of the usual readings would hold only its night or its morning."""


def are_daily(times: np.ndarray) -> bool:
    """Whether the last year of increasing times is daily or finer. A logger may follow a survey."""
    return usual_spacing_days(times[times > times[-1] - YEAR]) <= _DAILY_SPACING_DAYS


def are_weekly(times: np.ndarray) -> bool:
    """Whether increasing times are a week apart, but for missing weeks."""
    gaps = np.diff(times.astype("datetime64[D]"))
    return usual_spacing_days(times) == DAYS_IN_WEEK and not (gaps % WEEK).any()


def whole_days(times: np.ndarray) -> np.ndarray:
    """The starts of the UTC days that increasing times fall in, less a last one cut short."""
    days, counts = np.unique(times.astype("datetime64[D]"), return_counts=True)
    is_cut_short = counts[-1] < _LEAST_SHARE_OF_DAY * np.median(counts[-DAYS_IN_WEEK:])
    return (days[:-1] if is_cut_short else days).astype("datetime64[s]")


def average_days(record: xr.Dataset) -> xr.Dataset:
    """A mean for each of the `whole_days`, up to the last one with values."""
    record = record.drop_vars("observed_time", errors="ignore").isel(time=with_values(record))
    times = record["time"].values
    days = whole_days(times)
    if len(days) == len(times):
        return record.assign_coords(time=("time", days, record["time"].attrs))
    edges = np.searchsorted(times, np.append(days, days[-1] + DAY))
    return sized_like(record, lazy_means(record, edges, days))


def average_weeks(
    record: xr.Dataset, last_day: np.datetime64 | None = None
) -> tuple[xr.Dataset, WeekAxis]:
    """Seven-day means of a Record of `average_days`, or of one that holds such means already.

    One of the weeks ends on `last_day`, by default the Record's last. A week needs four days.
    """
    days = record["time"].values.astype("datetime64[D]")
    if are_daily(days):
        fewest, first_day, end = FEWEST_DAYS_IN_WEEK, days[0], days[-1] + DAY
        first_day += ((end if last_day is None else last_day + DAY) - first_day) % WEEK
    elif are_weekly(days):
        fewest, first_day, end = 1, days[0] - MID_WEEK, days[-1] - MID_WEEK + WEEK
    else:
        found = f"times {usual_spacing_days(days):.3g} days apart" if len(days) > 1 else "one time"
        raise InputError(
            f"{label(record)}: expected daily or finer values to make weeks of, found {found}.",
            {"step": 1},
        )
    axis, count = WeekAxis(first_day), (end - first_day) // WEEK
    if count < 1:
        raise InputError(f"{label(record)}: expected a whole week, found {len(days)} days.")
    # Days before the first whole week still make one, if there are enough of them.
    if (days < first_day).sum() >= fewest:
        axis, count = axis.starting_at(-1), count + 1
    edges = np.searchsorted(days, axis.first_days(np.arange(count + 1)))
    means = lazy_means(record, edges, axis.stamps(np.arange(count)), fewest=fewest)
    if fewest > 1:
        means = with_note(
            means,
            f"Averaged {len(days):,} days into {count:,} weeks, the last of which ends on "
            f"{axis.last_days(count - 1)}. A week needs {fewest} observed days.",
        )
    return sized_like(record, means), axis
