"""Calendar months as numbers, counted from January of year 0."""

from typing import Any

import numpy as np

MONTHS_IN_YEAR = 12
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
"""In English whatever the locale, unlike those of the standard library's `calendar`."""
MONTH_ABBREVIATIONS = tuple(name[:3] for name in MONTH_NAMES)
DAY = np.timedelta64(1, "D")
MID_MONTH = 14 * DAY
"""From the first of a month to the 15th, on which its mean is stamped."""
_MONTHS_TO_1970 = 1970 * MONTHS_IN_YEAR


def month_numbers(times: Any) -> np.ndarray:
    """The month of each time."""
    return np.asarray(times).astype("datetime64[M]").astype(np.int64) + _MONTHS_TO_1970


def month_of_year(times: Any) -> np.ndarray:
    """From 0 for January to 11 for December."""
    return month_numbers(times) % MONTHS_IN_YEAR


def month_start(numbers: Any) -> np.ndarray:
    """The first instant of each numbered month."""
    months = (np.asarray(numbers) - _MONTHS_TO_1970).astype("datetime64[M]")
    return months.astype("datetime64[s]")


def month_text(number: int) -> str:
    """A numbered month, as in 2020-12."""
    return str(month_start(number).astype("datetime64[M]"))


def mid_month(numbers: Any) -> np.ndarray:
    """The 15th of each numbered month."""
    return month_start(numbers) + MID_MONTH


def position_in_step(times: np.ndarray, months: int) -> np.ndarray:
    """From 0 at the start of each time's step of `months` calendar months, to 1 at its end."""
    first_month = month_numbers(times) // months * months
    start = month_start(first_month)
    return (times - start) / (month_start(first_month + months) - start)


def step_stamps(first: int, last: int, months: int) -> np.ndarray:
    """The stamps of steps of `months` calendar months, which are counted from year 0."""
    return mid_month(np.arange(first, last + 1) * months + (months - 1) // 2)
