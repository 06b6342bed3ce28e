"""Chooses the steps of time for casts: their own times, days, or months."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.averaging import whole_steps
from clinecast.core.coverage import quarter_bits
from clinecast.core.dates import YEAR
from clinecast.core.days import are_daily, whole_days
from clinecast.core.months import (
    DAY,
    mid_month,
    month_numbers,
    month_start,
    position_in_step,
    step_stamps,
)
from clinecast.read.casts.samples import Casts
from clinecast.read.reading import ReadOptions

SHORT_SPAN = np.timedelta64(62, "D")
"""Casts that span no more than this are one survey, and keep their own times and depths."""
_LONGEST_DEPLOYMENT = np.timedelta64(364, "D")
_OPENING_MONTHS = 18
"""The step and the levels are chosen from this many first months with casts."""
_LOGGED_QUARTERS = 3
"""Of a month: values every ten days reach this many."""
_EVEN_SHARE = 0.6
"""Of the gaps between a logger's days, at least this share are alike."""


class CastSteps(NamedTuple):
    kind: Literal["casts", "days", "logger", "survey"]
    """Each cast by itself; days; a logger's calendar months; or the months nearest to surveys."""
    stamps: np.ndarray
    step: np.ndarray
    """Of each cast. Those of a partial first or last step lie outside the stamps."""
    is_logged: bool = False
    """Whether the record opens with a logger's values."""
    months: int = 0
    position: np.ndarray | None = None
    """Of each cast in its step of months, from 0 to 1."""


def opening_end(times: np.ndarray) -> np.datetime64:
    """The last instant of the months from which the step and the levels are chosen."""
    months = np.unique(month_numbers(times))[:_OPENING_MONTHS]
    return month_start(months[-1] + 1) - 1


def choose_steps(
    casts: Casts, times: np.ndarray, place: np.ndarray, options: ReadOptions
) -> CastSteps:
    """`times` and `place` have an entry a cast."""
    if _keeps_own_times(casts, times, options):
        stamps, step = np.unique(times, return_inverse=True)
        return CastSteps("casts", stamps, step)
    early = times <= opening_end(times)
    is_logged = _is_logged(times[early], place[early])
    if options.step == "week" or (options.keeps_days and _ends_with_daily_logger(times, place)):
        days = whole_days(np.unique(times))
        return CastSteps("days", days, np.searchsorted(days + DAY, times, side="right"), is_logged)
    months = int(options.step or _usual_step(times[early], place[early]))
    if is_logged:
        return _calendar_steps(times, months)
    return _nearest_steps(times, early, months)


def _keeps_own_times(casts: Casts, times: np.ndarray, options: ReadOptions) -> bool:
    if np.isnat(times).any() or options.every_cast:
        return True
    return not options.step and bool(np.ptp(times) <= SHORT_SPAN or _is_deployment(casts, times))


def _is_deployment(casts: Casts, times: np.ndarray) -> bool:
    """Whether moored sensors logged side by side, for too short a time to forecast from."""
    in_step = 2 * len(np.unique(times)) <= len(times) or casts.rows["station"].nunique() == 1
    return bool(
        casts.rows["moored"].mean() > 0.5 and in_step and np.ptp(times) < _LONGEST_DEPLOYMENT
    )


def _usual_step(times: np.ndarray, place: np.ndarray) -> int:
    """Months between visits to a station, from one to three."""
    visits = pd.DataFrame({"place": place, "month": month_numbers(times)}).drop_duplicates()
    gaps = visits.sort_values("month").groupby("place")["month"].diff().dropna()
    return int(np.clip(gaps.median(), 1, 3)) if len(gaps) else 1


def _is_logged(times: np.ndarray, place: np.ndarray) -> bool:
    """Whether most stations report evenly all through their months, as ships do not."""
    days = times.astype("datetime64[D]")
    visits = pd.DataFrame({"place": place, "day": days.astype(int), "month": month_numbers(days)})
    visits["quarter"] = quarter_bits(position_in_step(days, 1))
    visits = visits.drop_duplicates().sort_values("day")
    quarters = visits.groupby(["place", "month"])["quarter"].nunique()
    all_through = quarters.groupby("place").quantile(0.5, "higher") >= _LOGGED_QUARTERS
    gaps = visits.groupby("place")["day"].diff()
    is_usual = gaps == gaps.groupby(visits["place"]).transform("median")
    evenly = is_usual.groupby(visits["place"]).mean() >= _EVEN_SHARE
    return bool((all_through & evenly).mean() > 0.5)


def _ends_with_daily_logger(times: np.ndarray, place: np.ndarray) -> bool:
    """A logger may have followed a survey."""
    late = times > times.max() - YEAR
    return are_daily(np.unique(times)) and _is_logged(times[late], place[late])


def _calendar_steps(times: np.ndarray, step_months: int) -> CastSteps:
    """The steps of `average_steps`."""
    first, last = whole_steps(np.unique(times), step_months)
    stamps = step_stamps(first, last, step_months)
    step = month_numbers(times) // step_months - first
    position = position_in_step(times, step_months)
    return CastSteps("logger", stamps, step, is_logged=True, months=step_months, position=position)


def _nearest_steps(times: np.ndarray, early: np.ndarray, step_months: int) -> CastSteps:
    """Steps centred on the months in which the opening surveys fell."""
    months = month_numbers(times) + position_in_step(times, 1) - 0.5
    turn = np.angle(np.exp(2j * np.pi * months[early] / step_months).sum()) / (2 * np.pi)
    phase = round(turn * step_months) % step_months
    whole, position = np.divmod((months - phase) / step_months + 0.5, 1)
    step = whole.astype(np.int64)
    stamps = mid_month(np.arange(step.min(), step.max() + 1) * step_months + phase)
    return CastSteps("survey", stamps, step - step.min(), months=step_months, position=position)
