"""Time on a buoy whose clock may stop, jump or run backwards."""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.sampling.mission_plan import Plan, travel_hours
from clinecast.eddies.sampling.orders import Order
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.nets.arrays import Array, namespace

_LONGEST_STEP_DAYS = 2 * HISTORY_DAYS
"""The warning forgets all in less, and a wild date must not use up its clock's digits."""
_ODD_HOURS = 0.25
"""Casts start a few minutes off their time."""


class Clocks(NamedTuple):
    """As of the latest cast. All but the first count from the mission's first cast."""

    reported_day: Array
    warning_day: Array
    """Follows every step forward that the buoy's clock reports."""
    mission_day: Array
    """Advances no further than the orders allow, so that a bad clock cannot end a mission."""


NOT_YET_RUNNING = Clocks(np.float64(np.nan), np.float64(0), np.float64(0))


def advance_clocks(
    last: Clocks, reported_day: Array, order: Order, plan: Plan, is_first: Array
) -> tuple[Clocks, Array]:
    """At the cast that followed `order`; and whether the reported time was of any use."""
    xp = namespace(reported_day)
    step_days = reported_day - last.reported_day
    is_told = (step_days > 0) & xp.isfinite(step_days)
    # A stop has no interval.
    ordered_hours = xp.where(
        xp.isfinite(order.interval_hours), order.interval_hours, plan.fixed_hours
    )
    warning_days = xp.where(is_told, xp.minimum(step_days, _LONGEST_STEP_DAYS), ordered_hours / 24)

    margin_hours = plan.delay_hours + travel_hours(plan.top_dbar, plan.bottom_dbar) + _ODD_HOURS
    is_due = is_told & (24 * step_days <= order.latest_hours + margin_hours)
    # An order by distance may have fallen due at any time.
    least_hours = xp.where(xp.isfinite(order.drift_km), plan.shortest_hours, ordered_hours)
    mission_days = xp.where(is_due, warning_days, least_hours / 24)
    clocks = Clocks(
        xp.where(xp.isfinite(reported_day), reported_day, last.reported_day + warning_days),
        last.warning_day + xp.where(is_first, 0.0, warning_days),
        last.mission_day + xp.where(is_first, 0.0, mission_days),
    )
    return clocks, is_told | is_first
