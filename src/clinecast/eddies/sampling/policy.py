"""When to profile next, and how deep: every so many km in plain water, and fast in an eddy.

This is array code on single numbers, with no branches, so the buoy's C is made from these lines.
"""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.sampling.drift_memory import (
    NO_DRIFT_MEMORY,
    DriftMemory,
    chance_of_meeting_again,
    update_drift,
)
from clinecast.eddies.sampling.mission_plan import REPAYING_DAYS, Plan, travel_hours
from clinecast.eddies.sampling.orders import Mode, Order, Reason, either, first_reason, timed_order
from clinecast.eddies.sampling.stalls import (
    NO_CLIMB_MEMORY,
    STALL_HOURS,
    ClimbMemory,
    update_climbs,
)
from clinecast.nets.arrays import Array, namespace

HOLD_HOURS = 5.5
"""A burst lasts at least this long, so that one odd cast cannot make the schedule chatter."""
_EVEN_ODDS = 0.5
_BURST_CHANCE = 0.25
_THRESHOLD_RANGE = (0.12, 0.9)
_THRESHOLD_PER_SAVINGS = 0.7
_DEEPEST_RELATIVE_DEBT = -2.0
_STAY_SHARE = 0.75
"""Of the threshold: a burst goes on while the chance stays above this."""
_LEAST_BURST_SHARE = 0.01
_RESERVE_DAYS, _RESERVE_SHARE = 10.0, 0.4
"""Kept back for a fast drift near the end: days of budget, or this share of the bursts' credit."""
_STILL_KM_PER_DAY = 1.5
"""Water passes a buoy at rest too."""
_LEAST_SPACING_KM = 0.5
"""Well above the error of a GPS fix."""
_SPEED_EXPONENT = 0.7
"""A change of speed lasts about a day, so a timer follows it only to this power."""
_SILENT_INTERVALS = 1.5
_LEAST_DAYS_LEFT = 1e-3


class Observation(NamedTuple):
    """What the latest cast showed."""

    day: Array
    """Since the mission's first cast."""
    spent: Array
    """In all, this cast included."""
    lon_deg: Array
    lat_deg: Array
    top_dbar: Array
    bottom_dbar: Array
    usable: Array
    comparable: Array
    """Whether there was a background to set it against."""
    chance: Array
    """Of being in an eddy, or about to enter one."""


class Memory(NamedTuple):
    """All that the policy carries from one cast to the next."""

    drift: DriftMemory
    climbing: ClimbMemory
    burst_since_day: Array
    """NaN outside a burst."""
    full_cast_day: Array


NO_MEMORY = Memory(NO_DRIFT_MEMORY, NO_CLIMB_MEMORY, np.float64(np.nan), np.float64(0))


class _Balance(NamedTuple):
    even_hours: Array
    """The spacing of full casts that spends what is left, and no less than the budget's own."""
    saved: Array
    """Savings, or debt if negative, as a share of what the coming `REPAYING_DAYS` bring."""
    spare: Array
    """What could be spent at once, and be saved again by the slowest schedule in that time."""
    burst_spare: Array
    """The same, by the cruise, and leaving the reserve."""


def decide(plan: Plan, memory: Memory, observed: Observation) -> tuple[Memory, Order]:
    """The order after a cast, and what to remember for the next."""
    xp = namespace(observed.day)
    silent_hours = _SILENT_INTERVALS * xp.maximum(plan.longest_hours, 24.0)
    missing = 24 * (observed.day - memory.drift.day) > silent_hours
    judged = observed.usable & observed.comparable & ~missing & ~xp.isnan(observed.chance)
    in_eddy = judged & (observed.chance >= _EVEN_ODDS)
    drift = update_drift(memory.drift, observed.day, observed.lon_deg, observed.lat_deg, in_eddy)
    reach_dbar = (observed.top_dbar, observed.bottom_dbar)
    climbing = update_climbs(
        memory.climbing, observed.day, reach_dbar, plan.top_dbar, drift.km_per_day
    )
    went_deep = observed.bottom_dbar >= (plan.shallow_turn_dbar + plan.bottom_dbar) / 2
    full_cast_day = xp.where(went_deep, observed.day, memory.full_cast_day)

    # The warning cannot see an eddy from below, so a stall has to speak for it.
    bursting = ~xp.isnan(memory.burst_since_day)
    is_recent = 24 * (observed.day - climbing.stalled_since_day) <= STALL_HOURS
    stall_counts = climbing.stalled & is_recent & ~missing & (bursting | climbing.unexplained)
    chance = xp.maximum(
        xp.where(judged, observed.chance, 0.0), xp.where(stall_counts, _EVEN_ODDS, 0.0)
    )

    balance = _balance(plan, observed)
    threshold = _burst_threshold(plan, balance) * xp.where(bursting, _STAY_SHARE, 1.0)
    just_begun = 24 * (observed.day - memory.burst_since_day) < HOLD_HOURS
    wanted = (chance >= threshold) | just_begun | (stall_counts & bursting)
    burst_hours = xp.maximum(
        plan.shortest_hours, travel_hours(plan.top_dbar, plan.shallow_turn_dbar)
    )
    committed_hours = plan.delay_hours + xp.where(bursting, burst_hours, HOLD_HOURS)
    affordable = balance.burst_spare >= plan.shallow_cast * committed_hours / burst_hours
    bursts = wanted & affordable & (plan.resolve > 0)

    burst_reason = first_reason(
        (stall_counts, Reason.STALLED), (chance >= threshold, Reason.LIKELY), Reason.JUST_BEGUN
    )
    cruise_reason = first_reason((wanted, Reason.NOTHING_TO_SPARE), Reason.UNLIKELY)
    fixed_reason = first_reason(
        (missing, Reason.CASTS_MISSING),
        (climbing.stalled, Reason.CANNOT_CLIMB),
        (observed.usable, Reason.NO_BACKGROUND),
        Reason.BAD_CAST,
    )
    cruise = _cruise(plan, balance, drift, observed.day - full_cast_day, cruise_reason)
    burst = timed_order(Mode.BURST, burst_hours, plan.shallow_turn_dbar, burst_reason)
    even = even_order(plan, observed, fixed_reason)
    going = (judged | stall_counts) & (even.mode != int(Mode.STOP))
    order = either(going, either(bursts, burst, cruise), even)
    began_day = xp.where(bursting, memory.burst_since_day, observed.day)
    burst_since_day = xp.where(going & bursts, began_day, xp.nan)
    remembered = Memory(drift, climbing, burst_since_day, full_cast_day)
    return remembered, order._replace(threshold=threshold)


def opening_order(plan: Plan) -> Order:
    """What holds until the first cast has been judged."""
    return timed_order(Mode.FIXED, plan.fixed_hours, plan.bottom_dbar, int(Reason.NO_BACKGROUND))


def even_order(plan: Plan, observed: Observation, reason: Array) -> Order:
    """Full casts that spread what is left over the days to come; or the end of the mission."""
    xp = namespace(observed.day)
    hours = xp.maximum(_balance(plan, observed).even_hours, _least_hours(plan))
    over, spent = observed.day >= plan.mission_days, plan.total - observed.spent < plan.full_cast
    why = first_reason((over, Reason.OVER), Reason.SPENT)
    stop = timed_order(Mode.STOP, xp.inf, plan.bottom_dbar, why)
    return either(over | spent, stop, timed_order(Mode.FIXED, hours, plan.bottom_dbar, reason))


def _balance(plan: Plan, observed: Observation) -> _Balance:
    xp = namespace(observed.day)
    left = xp.maximum(plan.total - observed.spent, plan.full_cast)
    days_left = xp.maximum(plan.mission_days - observed.day, _LEAST_DAYS_LEFT)
    coming = plan.per_day * xp.minimum(days_left, REPAYING_DAYS)
    savings = plan.per_day * observed.day - observed.spent
    credit = (1 - plan.cruise_share) * coming
    reserve = xp.minimum(_RESERVE_SHARE * credit, plan.per_day * _RESERVE_DAYS)
    return _Balance(
        even_hours=xp.maximum(24 * days_left * plan.full_cast / left, plan.fixed_hours),
        saved=(savings - reserve) / coming,
        spare=savings + (1 - plan.slowest_share) * coming - plan.full_cast,
        burst_spare=savings + credit - reserve - plan.full_cast,
    )


def _burst_threshold(plan: Plan, balance: _Balance) -> Array:
    """Savings lower a burst's threshold and debts raise it, which spreads bursts over a mission."""
    xp = namespace(balance.saved)
    relative_savings = balance.saved / xp.maximum(1 - plan.cruise_share, _LEAST_BURST_SHARE)
    threshold = _BURST_CHANCE * xp.exp(
        -_THRESHOLD_PER_SAVINGS * xp.maximum(relative_savings, _DEEPEST_RELATIVE_DEBT)
    )
    return xp.minimum(xp.maximum(threshold, _THRESHOLD_RANGE[0]), _THRESHOLD_RANGE[1])


def _cruise(
    plan: Plan, balance: _Balance, drift: DriftMemory, shallow_days: Array, reason: Array
) -> Order:
    """Casts that are evenly spaced along the drift, and closer near the last eddy."""
    xp, burst_share = namespace(balance.saved), 1 - plan.cruise_share
    # Savings that eddies have not claimed go back into looking, and deep debts come out of it.
    surplus = balance.saved - xp.minimum(xp.maximum(balance.saved, -burst_share), burst_share)
    extra_share = xp.maximum(plan.cruise_share + surplus - plan.slowest_share, 0.0)
    # The slowest schedule's casts are full ones. The rest of the budget buys shallow ones.
    casts_per_day = 24 / plan.longest_hours + extra_share * plan.per_day / plan.shallow_cast
    hours = 24 / casts_per_day / (1 + chance_of_meeting_again(drift))
    deep_is_due = 24 * shallow_days + 2 * hours >= 2 * plan.longest_hours
    goes_deep = deep_is_due | (plan.shallow_cast >= plan.full_cast)
    turn_dbar = xp.where(goes_deep, plan.bottom_dbar, plan.shallow_turn_dbar)

    usual = drift.usual_km_per_day
    placed = ~xp.isnan(drift.km_per_day)
    slowness = (usual + _STILL_KM_PER_DAY) / (drift.km_per_day + _STILL_KM_PER_DAY)
    # A calm may end at any time, so the timer only ever hurries.
    expected_hours = hours * xp.where(slowness < 1, xp.exp(_SPEED_EXPONENT * xp.log(slowness)), 1.0)
    expected_hours = xp.minimum(xp.maximum(expected_hours, _least_hours(plan)), plan.longest_hours)
    # A mooring, or a buoy in fast ice, would wait for ever to drift so far.
    by_distance = placed & (usual >= _STILL_KM_PER_DAY)
    spaced = timed_order(Mode.CRUISE, expected_hours, turn_dbar, reason)._replace(
        drift_km=xp.where(by_distance, xp.maximum(usual * hours / 24, _LEAST_SPACING_KM), xp.inf),
        latest_hours=xp.where(by_distance, plan.longest_hours, expected_hours),
    )
    # The budget outranks the longest interval, should casts beyond the policy have drained it.
    slowest_hours = xp.maximum(plan.longest_hours, balance.even_hours)
    slowest = timed_order(Mode.CRUISE, slowest_hours, plan.bottom_dbar, reason)
    return either(balance.spare > 0, spaced, slowest)


def _least_hours(plan: Plan) -> Array:
    full_hours = travel_hours(plan.top_dbar, plan.bottom_dbar)
    return namespace(full_hours).maximum(full_hours, plan.shortest_hours)
