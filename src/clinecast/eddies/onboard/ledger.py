"""The small part of a buoy's state, which must not be lost: its spending, its day and its order."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from clinecast.eddies.onboard.buoy_clocks import NOT_YET_RUNNING, Clocks
from clinecast.eddies.sampling.mission_plan import Plan, most_debt
from clinecast.eddies.sampling.orders import Order
from clinecast.eddies.sampling.policy import NO_MEMORY, Memory, opening_order
from clinecast.nets.arrays import Array, namespace


class Health(IntEnum):
    """Of the state, or of the mission that came with it."""

    SOUND = 0
    HISTORY_DAMAGED = 1
    LEDGER_LOST = 2
    BAD_MISSION = 3


class Reply(NamedTuple):
    """What the buoy is told after a cast."""

    order: Order
    to_dbar: Array
    """Where the next cast ends. It starts where the last one did."""
    last_day: Array
    last_lon_deg: Array
    last_lat_deg: Array
    """Of the last cast, from which the order counts."""
    p_near: Array
    p_inside: Array
    p_soon: Array
    alarm: Array
    health: Array
    casts: Array
    """Counted so far."""
    mission_day: Array
    spent: Array
    """In the units of `per_day`."""


class Ledger(NamedTuple):
    reply: Reply
    at_dbar: Array
    clocks: Clocks
    memory: Memory


def first_ledger(plan: Plan) -> Ledger:
    """Before a mission's first cast, which climbs from the bottom to the top."""
    unknown = np.float32(np.nan)
    reply = Reply(
        order=opening_order(plan),
        to_dbar=plan.top_dbar,
        last_day=np.float64(np.nan),
        last_lon_deg=np.float64(np.nan),
        last_lat_deg=np.float64(np.nan),
        p_near=unknown,
        p_inside=unknown,
        p_soon=unknown,
        alarm=np.False_,
        health=np.int64(Health.SOUND),
        casts=np.int64(0),
        mission_day=np.float64(0),
        spent=np.float64(0),
    )
    return Ledger(reply, plan.bottom_dbar, NOT_YET_RUNNING, NO_MEMORY)


def lost_ledger(plan: Plan) -> Ledger:
    """In place of one that is lost. It starts again, owing as much as the policy ever can."""
    ledger, debt = first_ledger(plan), most_debt(plan)
    order = repaying_order(plan, ledger.clocks.mission_day, debt)
    health = np.int64(Health.LEDGER_LOST)
    return ledger._replace(reply=ledger.reply._replace(order=order, health=health, spent=debt))


def repaying_order(plan: Plan, day: Array, spent: Array) -> Order:
    """For a lost ledger: full casts at the longest interval while in debt, then the even schedule.

    The policy borrows only what the longest interval repays by the mission's end, but for a cast
    or two. A pause at the start repays those.
    """
    xp, even = namespace(spent), opening_order(plan)
    hours = xp.where(spent > plan.per_day * day, plan.longest_hours, even.interval_hours)
    odd_casts = most_debt(plan._replace(longest_hours=plan.fixed_hours))
    hours = hours + xp.where(day > 0, 0.0, 24 * odd_casts / plan.per_day)
    return even._replace(interval_hours=hours, latest_hours=hours)
