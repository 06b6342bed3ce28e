"""Passes what the latest days say of live levels on to the silent ones of the same column.

Left where the step means put it, a silent level would make a false step in the profile, or an
inversion whose removal drags the live levels back.
"""

import numpy as np

from clinecast.core.nan_math import without_gaps
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import nearest_levels

_PRIOR_STEPS = 3
"""A level is taken to move with live ones on both sides, and not with one on a single side, as if
that had been seen over so many steps."""
_PAST_YEARS = 30


def shared_with_silent_levels(
    shift: np.ndarray, is_live: np.ndarray, block: Panel, start: int
) -> np.ndarray:
    """The `shift` of each forecast, on (lead, place, depth, variable), once silent levels follow.

    Their guide is the line between the nearest live levels. They follow it as far as their own
    changes from year to year have.
    """
    is_silent = ~is_live & ~np.isnan(shift).all(0)
    place, level, variable = np.nonzero(is_silent & is_live.any(1, keepdims=True))
    if not len(level):
        return shift
    beside = nearest_levels(is_live[place, :, variable], level)
    is_between = (beside >= 0).all(0)
    above, below = np.where(beside >= 0, beside, beside[::-1])
    depth_m = block.depth_m
    span_m = np.where(is_between, depth_m[below] - depth_m[above], np.inf)
    share_below = (depth_m[level] - depth_m[above]) / span_m

    def own_and_guide(values: np.ndarray) -> np.ndarray:
        own, upper, lower = (values[:, place, each, variable] for each in (level, above, below))
        return np.stack([own, upper + share_below * (lower - upper)])

    per_year = block.axis.per_year
    past = own_and_guide(block.values[: start + 1][-_PAST_YEARS * per_year :])
    changes = past[:, per_year:] - past[:, :-per_year]
    shared = ~np.isnan(changes).any(0)
    products, squares = (without_gaps(changes * changes[1]) * shared).sum(1)
    slope, steps = (products / (squares + np.finfo(np.float32).tiny)).clip(0, 1), shared.sum(0)
    slope = (steps * slope + _PRIOR_STEPS * is_between) / (steps + _PRIOR_STEPS)

    own, guide = own_and_guide(shift)
    followed = shift.copy()
    followed[:, place, level, variable] = own + slope * without_gaps(guide - own)
    return followed
