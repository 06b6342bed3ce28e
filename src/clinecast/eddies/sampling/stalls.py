"""Casts in which the profiler could not climb, as happens in the current of a strong eddy."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.nets.arrays import Array, namespace
from clinecast.read.tracks.screen import cast_limits_dbar, find_stubs

STALL_HOURS = 48.0
"""A profiler that has not climbed for longer is taken to be jammed."""
_SHORT_OF_TOP_DBAR = 50.0
_PARKED_DBAR = 5.0
"""The pressure of a profiler at rest varies by less, as the wire sways."""
_FAST_ICE_KM_PER_DAY = 17.0
"""Faster ice drags the wire through the water, which stops the profiler with no eddy."""


class ClimbMemory(NamedTuple):
    """How the profiler has fared, as of the latest cast."""

    has_climbed: Array
    stalled: Array
    stalled_since_day: Array
    """The first of this run of stalled casts, or NaN."""
    unexplained: Array
    """Whether the cast before still climbed, and this one tried to under slow ice."""


NO_CLIMB_MEMORY = ClimbMemory(np.False_, np.False_, np.float64(np.nan), np.False_)


def update_climbs(
    last: ClimbMemory,
    day: Array,
    range_dbar: tuple[Array, Array],
    aim_dbar: Array,
    km_per_day: Array,
) -> ClimbMemory:
    """After a cast that was to reach `aim_dbar`. The top and bottom of an empty cast are NaN."""
    xp, (top_dbar, bottom_dbar) = namespace(day), range_dbar
    short = _stalled(top_dbar, aim_dbar)
    reached = ~short & ~xp.isnan(top_dbar)
    stalled = short & last.has_climbed
    is_new = stalled & xp.isnan(last.stalled_since_day)
    since_day = xp.where(reached, xp.nan, xp.where(is_new, day, last.stalled_since_day))
    tried = bottom_dbar - top_dbar >= _PARKED_DBAR
    unexplained = is_new & tried & (km_per_day < _FAST_ICE_KM_PER_DAY)
    return ClimbMemory(last.has_climbed | reached, stalled, since_day, unexplained)


def real_casts(track: xr.Dataset, top_dbar: float) -> np.ndarray:
    """Marks all but the samples taken while parked. A stalled cast counts, however short."""
    tops, bottoms = cast_limits_dbar(track)
    return ~find_stubs(track) | (_stalled(tops, top_dbar) & (bottoms - tops >= _PARKED_DBAR))


def _stalled(top_dbar: Array, aim_dbar: Array) -> Array:
    return top_dbar >= aim_dbar + _SHORT_OF_TOP_DBAR
