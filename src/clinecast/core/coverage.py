"""Tells a step that a sensor covered from one in which it gave only a few days.

The mean of a few days is no monthly mean: it leans towards their end of the season, and holds their
weather. Yet one cast is all that a survey ever has. So each series is judged by its own past.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

QUARTERS = 4
"""Weekly values reach every quarter of a month; a cruise of a few days does not."""
ALL_QUARTERS = 2**QUARTERS - 1
MOST_LEAN = 0.15
"""How far the mean time of the values may lie from the middle, as a share of the step."""
LEAST_SHARE = 0.5
"""Of the usual number of values, in a step that has an empty quarter."""
LOGGED_VALUES = 15
"""A logger usually has this many in a step. A weekly survey has not, and may pause in winter."""
LOOKBACK_STEPS = 12
"""So many earlier steps show how a series usually reports."""


class Tally(NamedTuple):
    """When in one step each series has values."""

    values: np.ndarray
    """How many."""
    quarters: np.ndarray
    """The `quarter_bits` of them all, joined."""
    leans: np.ndarray
    """Whether their mean time is off the middle."""

    @classmethod
    def of(cls, values: np.ndarray, quarters: np.ndarray, position_sum: np.ndarray) -> "Tally":
        """A position runs from 0 at the start of the step to 1 at its end."""
        return cls(values, quarters, abs(position_sum - values / 2) > MOST_LEAN * values)


def quarter_bits(position: np.ndarray) -> np.ndarray:
    """1, 2, 4 or 8, for the quarter of its step in which each position lies."""
    return (1 << (position * QUARTERS).astype(int).clip(0, QUARTERS - 1)).astype(np.uint8)


def covered_in_part(step: int, steps: int, tally: Callable[[int], Tally]) -> np.ndarray:
    """The series that usually report all through a step, and in this one did not.

    Earlier steps say what is usual. Only a series that has none is judged by the next step, which
    tells a logger's first days from a survey's first cast.
    """
    now = tally(step)
    has_hole = now.quarters != ALL_QUARTERS
    doubtful = (now.values > 0) & (has_hole | now.leans)
    if not doubtful.any():
        return doubtful
    reported, covered, values_in_covered = np.zeros((3, *doubtful.shape), np.int32)

    def add(other: Tally, heeded: np.ndarray | bool) -> None:
        is_covered = (other.quarters == ALL_QUARTERS) & heeded
        reported[:] += (other.values > 0) & heeded
        covered[:] += is_covered
        values_in_covered[:] += other.values * is_covered

    for earlier in range(max(step - LOOKBACK_STEPS, 0), step):
        add(tally(earlier), True)
    if step + 1 < steps and (doubtful & (reported == 0)).any():
        add(tally(step + 1), reported == 0)
    is_logger = (covered > 0) & (2 * covered >= reported)
    is_logger &= values_in_covered >= LOGGED_VALUES * covered
    is_thin = has_hole & (now.values * covered < LEAST_SHARE * values_in_covered)
    return doubtful & is_logger & (now.leans | is_thin)
