"""Casts in which the profiler could not climb, as happens in the current of a strong eddy."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.read.tracks.screen import cast_limits_dbar, find_stubs

STALL_HOURS = 48.0
"""A profiler that has not climbed for longer is taken to be jammed."""
_SHORT_OF_TOP_DBAR = 50.0
_PARKED_DBAR = 5.0
"""The pressure of a profiler at rest varies by less, as the wire sways."""
_FAST_ICE_KM_PER_DAY = 17.0
"""Faster ice drags the wire through the water, which stops the profiler with no eddy."""


class Stall(NamedTuple):
    at_dbar: float
    hours: float
    """Since the first of this run of stalled casts."""
    unexplained: bool
    """Whether the cast before still climbed, and this one tried to under slow ice."""


def real_casts(track: xr.Dataset, top_dbar: float) -> np.ndarray:
    """Marks all but the samples taken while parked. A stalled cast counts, however short."""
    tops, bottoms = cast_limits_dbar(track)
    return ~find_stubs(track) | (_stalled(tops, top_dbar) & (bottoms - tops >= _PARKED_DBAR))


def latest_stall(casts: ScreenedCasts, top_dbar: float) -> Stall | None:
    """The stall at the last of `casts`, if that one stayed well below `top_dbar`."""
    stalled = _stalled(casts.top_dbar, top_dbar)
    climbed = np.flatnonzero(~stalled & np.isfinite(casts.top_dbar))
    if not stalled[-1] or not climbed.size:
        return None
    first = climbed[-1] + stalled[climbed[-1] :].argmax()
    is_new = first == len(stalled) - 1
    tried = casts.bottom_dbar[-1] - casts.top_dbar[-1] >= _PARKED_DBAR
    return Stall(
        at_dbar=float(casts.top_dbar[-1]),
        hours=24 * float(casts.days[-1] - casts.days[first]),
        unexplained=bool(is_new and tried and casts.km_per_day() < _FAST_ICE_KM_PER_DAY),
    )


def _stalled(tops_dbar: np.ndarray, top_dbar: float) -> np.ndarray:
    return tops_dbar >= top_dbar + _SHORT_OF_TOP_DBAR
