"""How weeks are laid out, so that a hindcast need not reread decades for each of its starts.

The seasonal cycle and the statistics of a series are refitted once a quarter, from the weeks up to
then. Only its state is taken anew at each start. Arrays are on (week, refit, series): whole years
up to the refit, and then the `LATER_WEEKS` in which its starts lie.
"""

from typing import NamedTuple

import numpy as np

from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.nets.arrays import Array, namespace

WEEKS_IN_YEAR = 52
_QUARTER_WEEKS = WEEKS_IN_YEAR // 4
LATER_WEEKS = _QUARTER_WEEKS
"""From a refit to its last start, in a quarter that has the year's extra week."""
WEEKS_AHEAD = np.arange(LATER_WEEKS + WeekAxis.most_leads + 1)
"""From a refit, the weeks that its starts and their targets lie in."""
LONGEST_YEARS = 30
"""A climate normal's. Bounds the cost of a refit."""
_SHORTEST_YEARS = 3
"""Holds the longest lag that a feature takes. A shorter record is padded with gaps."""
DAILY_WEEKS = 26 + LATER_WEEKS
"""The last weeks, whose single days are read too."""


class Starts(NamedTuple):
    """Where each start lies. Both are integers on (start,)."""

    refit: Array
    """Its position on that axis."""
    weeks_later: Array


def refit_steps(axis: TimeAxis, starts: np.ndarray) -> np.ndarray:
    """The first step in each start's quarter of the year."""
    earlier = starts[:, None] - np.arange(LATER_WEEKS + 1)
    quarters = axis.season(earlier) // _QUARTER_WEEKS
    return (starts + 1 - (quarters == quarters[:, :1]).sum(1)).clip(min=0)


def weeks_held(last_refit: int) -> int:
    """The length of a first axis that holds the usable past of every refit."""
    years = min(max(last_refit // WEEKS_IN_YEAR + 1, _SHORTEST_YEARS), LONGEST_YEARS)
    return years * WEEKS_IN_YEAR + LATER_WEEKS


def weeks_since_refit(count: int) -> np.ndarray:
    """For each row of a first axis of `count` weeks; negative before the refit."""
    return np.arange(count) + LATER_WEEKS + 1 - count


def until_refit(weeks: Array) -> Array:
    return weeks[:-LATER_WEEKS]


def of_refit(by_refit: Array, starts: Starts) -> Array:
    """From (..., refit, series) to (..., start, series)."""
    return namespace(by_refit).take(by_refit, starts.refit, axis=by_refit.ndim - 2)


def at_starts(ahead: Array, starts: Starts) -> Array:
    """From (weeks after the refit, refit, series) to (start, series)."""
    return ahead[starts.weeks_later, starts.refit]


def at_targets(ahead: Array, starts: Starts, leads: int) -> Array:
    """From (weeks after the refit, refit, series) to (lead, start, series)."""
    lead = namespace(ahead).arange(1, leads + 1, device=ahead.device)
    return ahead[starts.weeks_later + lead[:, None], starts.refit]


def up_to_starts(values: Array, starts: Starts, count: int, per_week: int = 1) -> Array:
    """On (row, start, series): the last `count` weeks or days that each start knows."""
    ends = values.shape[0] - (LATER_WEEKS - starts.weeks_later) * per_week
    back = namespace(values).arange(-count, 0, device=values.device)
    return values[ends + back[:, None], starts.refit]
