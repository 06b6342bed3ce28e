"""What the policy tells a buoy to do, and how code with no branches chooses between orders."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from clinecast.nets.arrays import Array, namespace


class Mode(IntEnum):
    FIXED = 0
    CRUISE = 1
    BURST = 2
    STOP = 3


class Reason(IntEnum):
    """Why an order is what it is."""

    UNLIKELY = 0
    LIKELY = 1
    JUST_BEGUN = 2
    STALLED = 3
    NOTHING_TO_SPARE = 4
    CASTS_MISSING = 5
    CANNOT_CLIMB = 6
    NO_BACKGROUND = 7
    BAD_CAST = 8
    SPENT = 9
    OVER = 10


class Order(NamedTuple):
    """A standing order: cast on having drifted `drift_km` from the last cast, or at `latest_hours`.

    A buoy that cannot watch its position casts at `interval_hours`. Infinity means never.
    """

    mode: Array
    interval_hours: Array
    drift_km: Array
    latest_hours: Array
    turn_dbar: Array
    reason: Array
    threshold: Array
    """The chance that a burst needed."""


def timed_order(mode: Mode, hours: Array, turn_dbar: Array, reason: Array) -> Order:
    """An order that goes by time alone."""
    return Order(int(mode), hours, np.inf, hours, turn_dbar, reason, np.nan)


def either(condition: Array, one: Order, other: Order) -> Order:
    """`one` where `condition` holds, else `other`."""
    xp = namespace(condition)
    return Order(*(xp.where(condition, a, b) for a, b in zip(one, other, strict=True)))


def first_reason(*cases: Array) -> Array:
    """Of pairs of a condition and a `Reason`, the first that holds; else the bare last one."""
    *pairs, otherwise = cases
    chosen = int(otherwise)
    for holds, reason in reversed(pairs):
        chosen = namespace(holds).where(holds, int(reason), chosen)
    return chosen
