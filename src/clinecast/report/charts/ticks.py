"""Round numbers and dates to label an axis with."""

import math
from collections.abc import Sequence

import numpy as np

from clinecast.core.track import time_from_days
from clinecast.report.words.step_text import day_label, month_label

Ticks = dict[float, str]
"""Labels by position. A label may have two lines."""

_DATE_STEPS = {
    "m": (1 / 1440, (1, 5, 15, 30, 60, 180, 360, 720)),
    "D": (1, (1, 2, 7, 14)),
    "M": (30.44, (1, 2, 3, 6)),
    "Y": (365.25, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)),
}
"""By NumPy's unit: its length in days, and how many of it may part two ticks."""
_EPOCH_YEAR = 1970
_ROUNDING = 1e-9


def round_step(least: float, leading: Sequence[float] = (1, 2, 5)) -> float:
    """The smallest of `leading`, times any power of ten, that is `least` or more."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (*leading, 10) if power * each >= least * (1 - _ROUNDING))


def multiples(step: float, low: float, high: float) -> np.ndarray:
    """Those of `step` from `low` to `high`."""
    first, last = math.ceil(low / step - _ROUNDING), math.floor(high / step + _ROUNDING)
    return step * np.arange(first, last + 1)


def number_ticks(low: float, high: float, most_steps: int) -> Ticks:
    step = round_step((high - low) / most_steps)
    decimals = max(-math.floor(math.log10(step) + _ROUNDING), 0)
    grouping = "," if step >= 1000 else ""
    return {at: f"{at:z{grouping}.{decimals}f}" for at in multiples(step, low, high)}


def date_ticks(first_day: float, last_day: float, most_steps: int) -> Ticks:
    """On an axis of `time_positions`."""
    unit, step = next(
        (unit, step)
        for unit, (unit_days, steps) in _DATE_STEPS.items()
        for step in steps
        if step * unit_days * most_steps >= last_day - first_day
    )
    zero = _EPOCH_YEAR if unit == "Y" else 0
    first, last = time_from_days([first_day, last_day]).astype(f"M8[{unit}]").astype(int) + zero
    moments = (multiples(step, first, last).astype(int) - zero).astype(f"M8[{unit}]")
    ticks = zip(time_positions(moments), map(date_label, moments), strict=True)
    return {day: label for day, label in ticks if day >= first_day}


def date_label(moment: np.datetime64) -> str:
    """As fine as the unit of `moment`, in up to two lines."""
    unit, _count = np.datetime_data(moment.dtype)
    if unit not in ("M", "D"):
        return str(moment).replace("T", "\n")
    label = month_label(moment) if unit == "M" else day_label(moment)
    return "\n".join(label.rsplit(" ", 1))


def time_positions(times: np.ndarray) -> np.ndarray:
    """Days since 1970, for any year. Steps that have no dates stay as they are."""
    if times.dtype.kind != "M":
        return times.astype(float)
    return (times.astype("M8[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
