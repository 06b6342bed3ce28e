"""The casts that a buoy remembers, in a fixed number of slots."""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.warning.cast_choice import HISTORY_DAYS, LONGEST_LAG_DAYS, choose_casts
from clinecast.eddies.warning.cast_screen import DEPTH_M
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.nets.arrays import Array, namespace

SLOTS = 228
"""Enough for every cast that the warning can still read, at eight casts a day."""
_LONG_AGO_DAYS = -1e6


class Slot(NamedTuple):
    """A usable cast. A history is a `Slot` whose fields have a first axis of `SLOTS`."""

    day: Array
    """By the warning's clock."""
    lon_deg: Array
    lat_deg: Array
    levels: Array
    """Screened density and temperature."""
    number: Array
    """Of the cast in its mission, from 1. An empty slot has 0."""


EMPTY_SLOT = Slot._make([*np.zeros(3), np.zeros((2, len(DEPTH_M)), np.float32), np.int64(0)])


def choose_window(history: Slot, latest: Slot) -> tuple[CastWindow, Array]:
    """What the warning reads at `latest`, and which slot can best be spared for that cast."""
    xp, slots = namespace(history.day), len(history.day)
    order = xp.argsort(history.number, stable=True)

    def oldest_first(name: str) -> Array:
        return xp.concat([getattr(history, name)[order], getattr(latest, name)[None]])

    usable = oldest_first("number") > 0
    is_empty = ~usable & (xp.arange(slots + 1) < slots)
    days = xp.where(is_empty, _LONG_AGO_DAYS, oldest_first("day"))
    place = oldest_first("lon_deg"), oldest_first("lat_deg")
    choice = choose_casts(latest.day[None], days, *place, usable)
    remembered = history.levels[order[xp.minimum(choice.cast, slots - 1)]]
    levels = xp.where((choice.cast == slots)[..., None, None], latest.levels, remembered)
    window = CastWindow.of(xp.moveaxis(levels, 2, 0), choice)
    return window, order[_slot_to_replace(xp.astype(latest.day - days, xp.float32))]


def _slot_to_replace(age_days: Array) -> Array:
    """Of all casts but the last: one that will not be read again, or else the most crowded.

    The warning's lags widen with age, so the gap that a cast would leave is weighed by its age.
    """
    xp = namespace(age_days)
    own, younger = age_days[:-1], age_days[1:]
    older = xp.concat([xp.full((1,), xp.inf, dtype=own.dtype), age_days[:-2]])
    is_spent = (own > HISTORY_DAYS) | (younger > LONGEST_LAG_DAYS)
    return xp.argmin(xp.where(is_spent, -1.0, (older - younger) / own))
