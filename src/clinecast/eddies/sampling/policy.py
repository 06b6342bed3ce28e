"""When to profile next, and how deep: rarely in plain water, and fast while an eddy is likely."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from clinecast.core.errors import InputError
from clinecast.eddies.sampling.stalls import STALL_HOURS, Stall

EDDY_LAYER_DBAR = 300.0
"""Bursts turn round here: the warning reads nothing deeper."""
HOLD_HOURS = 5.5
"""A burst lasts at least this long, so that one odd cast cannot make the schedule chatter."""
CLIMB_DBAR_PER_S = 0.25
"""An ITP's speed, up or down."""
_LEAST_RANGE_DBAR = 60.0
_STALL_CHANCE = 0.5
"""Even odds of an eddy, where nothing else explains why the profiler stalled."""
_CRUISE_SHARE = 0.6
"""The share of the budget that goes on looking for eddies."""
_BURST_CHANCE = 0.25
_STAY_SHARE = 0.75
_CHANCE_RANGE = (0.12, 0.9)
_BALANCE_DAYS = 60.0

Mode = Literal["cruise", "burst", "fixed", "stop"]


def travel_hours(from_dbar: float, to_dbar: float) -> float:
    """How long a cast takes, rounded up to the 0.01 h in which orders are given."""
    return math.ceil(round(abs(to_dbar - from_dbar) / CLIMB_DBAR_PER_S / 36, 6)) / 100


@dataclass(frozen=True)
class Budget:
    """What a mission may spend, counted from its first cast, and within what limits."""

    per_day: float
    unit: Literal["casts", "metres"]
    mission_days: float
    top_dbar: float
    bottom_dbar: float
    shortest_hours: float
    longest_hours: float
    delay_hours: float
    """How long an order takes to reach the buoy."""

    def __post_init__(self) -> None:
        if not 0 <= self.top_dbar <= self.bottom_dbar - _LEAST_RANGE_DBAR < math.inf:
            raise InputError(
                f"`top`, `bottom`: expected a range of at least 60 dbar, found {self.top_dbar:g} "
                f"to {self.bottom_dbar:g}. Widen it."
            )
        if self.total < self.full_cast - 1e-9:
            raise InputError(
                f"`mission_days`: expected a budget for at least one cast, found {self.total:g} "
                f"{self.unit} in all. Raise it or the daily budget."
            )
        if not self.shortest_hours <= self.longest_hours:
            raise InputError(
                f"`shortest_hours`: expected at most the longest interval, {self.longest_hours:g} "
                f"h, found {self.shortest_hours:g}. Lower it, or raise `longest_hours`."
            )
        if self.fixed_hours > self.longest_hours * 1.0001:
            raise InputError(
                f"`longest_hours`: expected at least {self.fixed_hours:.1f}, the interval that "
                f"{self.per_day:g} {self.unit} a day can pay for, found {self.longest_hours:g}. "
                "Raise it or the budget."
            )

    @property
    def total(self) -> float:
        return self.per_day * self.mission_days

    @property
    def full_cast(self) -> float:
        return self.cost(self.top_dbar, self.bottom_dbar)

    @property
    def burst_turn_dbar(self) -> float:
        return max(min(self.bottom_dbar, EDDY_LAYER_DBAR), self.top_dbar + _LEAST_RANGE_DBAR)

    @property
    def fixed_hours(self) -> float:
        """The even spacing that spends the budget."""
        return 24 * self.full_cast / self.per_day

    def cost(self, from_dbar: float, to_dbar: float) -> float:
        """Travel costs the same either way, and a dbar is taken as a metre."""
        return 1.0 if self.unit == "casts" else abs(to_dbar - from_dbar)


class Order(NamedTuple):
    """A standing order: it holds until the buoy gets another."""

    mode: Mode
    interval_hours: float
    turn_dbar: float
    since_day: float
    """When this mode began."""
    reason: str


def next_stop_dbar(order: Order, at_dbar: float, budget: Budget) -> float:
    """Where the next cast ends. It starts where the last one did, at `at_dbar`."""
    halfway = (budget.top_dbar + budget.burst_turn_dbar) / 2
    return order.turn_dbar if at_dbar < halfway else budget.top_dbar


def decide(
    last: Order | None,
    day: float,
    spent: float,
    chance: float | str,
    budget: Budget,
    stall: Stall | None = None,
) -> Order:
    """The order after a cast taken `day` days into the mission, with `spent` gone in all.

    `chance` is that of being in or about to enter an eddy, or else says why it is not known.
    A `stall` keeps a burst going whatever the chance, and may start one.
    """
    left, days_left = budget.total - spent, budget.mission_days - day

    def order(mode: Mode, hours: float, reason: str, turn: float = budget.bottom_dbar) -> Order:
        since = last.since_day if last and last.mode == mode else day
        hours = max(hours, budget.shortest_hours, travel_hours(budget.top_dbar, turn))
        return Order(mode, hours, turn, since, reason)

    if days_left <= 0 or left < budget.full_cast:
        days, total = f"{budget.mission_days:.0f} days", f"{budget.total:.0f} {budget.unit}"
        gone = f"{days} are over" if days_left <= 0 else f"{total} are spent"
        return order("stop", math.inf, f"the mission's {gone}, counting from its first cast")
    even_hours = 24 * days_left * budget.full_cast / left
    # The budget outranks the longest interval, should casts beyond the policy have drained it.
    slowest_hours = max(budget.longest_hours, even_hours)
    bursting = last is not None and last.mode == "burst"
    # The warning cannot see an eddy from below, so the stall itself has to speak for it.
    telling = stall is not None and stall.hours <= STALL_HOURS and (bursting or stall.unexplained)
    if telling:
        chance = _STALL_CHANCE if isinstance(chance, str) else max(chance, _STALL_CHANCE)
    if isinstance(chance, str):
        hours = max(budget.fixed_hours, even_hours)
        return order("fixed", hours, f"{chance}, so the fixed schedule applies")

    # Savings lower the bar for a burst and debts raise it, which spreads bursts over the mission.
    saved = (left / budget.per_day - days_left) / min(_BALANCE_DAYS, days_left)
    bar = _BURST_CHANCE * math.exp(-2 * max(saved, -5))
    bar = min(max(bar, _CHANCE_RANGE[0]), _CHANCE_RANGE[1])
    held = last is not None and bursting and 24 * (day - last.since_day) < HOLD_HOURS
    bar *= _STAY_SHARE if bursting else 1
    said = f"the chance of an eddy is {chance:.0%}"
    why = f"{said}, at or above {bar:.0%}" if chance >= bar else "the burst has just begun"
    if stall and telling and (bursting or chance >= bar):
        said = why = f"the profiler stalled at {stall.at_dbar:.0f} dbar, as it does in an eddy"
        held = True
    if chance >= bar or held:
        # What is left after paying for the slowest schedule to the end, and for the casts that
        # the buoy will make before it can be told to stop.
        spare = left / budget.full_cast - 24 * days_left / slowest_hours - 1
        committed_hours = budget.delay_hours + (0 if bursting else HOLD_HOURS)
        hours = max(budget.shortest_hours, travel_hours(budget.top_dbar, budget.burst_turn_dbar))
        if spare >= committed_hours / hours:
            return order("burst", hours, why, budget.burst_turn_dbar)
        said += ", but the budget has nothing to spare"
    else:
        said += f", below {bar:.0%}"
    # Savings that eddies have not claimed go back into looking for them.
    share = _CRUISE_SHARE + max(0.0, saved - 0.7)
    return order("cruise", min(max(budget.fixed_hours, even_hours) / share, slowest_hours), said)
