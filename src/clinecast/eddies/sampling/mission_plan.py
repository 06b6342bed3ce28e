"""A mission as plain numbers, and what follows from them. This is array code, as the policy is."""

from typing import NamedTuple

from clinecast.nets.arrays import Array, namespace

EDDY_LAYER_DBAR = 300.0
"""Shallow casts turn round here: the warning reads nothing deeper."""
CLIMB_DBAR_PER_S = 0.25
"""An ITP's speed, up or down."""
LEAST_RANGE_DBAR = 60.0
REPAYING_DAYS = 120.0
"""A mission borrows no more than it can save again in this time."""
LARGEST_SETTING = 1e7
ROUNDING_ALLOWANCE = 1.0001
"""A limit that was worked out by hand may be this much short of the exact one."""
_MOST_BURST_SHARE = 2 / 3
"""Of the budget, at a `resolve` of 1."""
_ROUNDING = 1e-6


class Plan(NamedTuple):
    """What a mission may spend, counted from its first cast, and within what limits.

    A budget in casts has a `metre_cost` of 0 and a `wake_cost` of 1.
    """

    per_day: Array
    metre_cost: Array
    wake_cost: Array
    mission_days: Array
    top_dbar: Array
    bottom_dbar: Array
    shortest_hours: Array
    longest_hours: Array
    delay_hours: Array
    """How long an order takes to reach the buoy."""
    resolve: Array
    """From 0, to miss the fewest eddies, to 1, for the most casts inside them."""

    @property
    def total(self) -> Array:
        return self.per_day * self.mission_days

    @property
    def full_cast(self) -> Array:
        return self.cost(self.top_dbar, self.bottom_dbar)

    @property
    def shallow_cast(self) -> Array:
        return self.cost(self.top_dbar, self.shallow_turn_dbar)

    @property
    def shallow_turn_dbar(self) -> Array:
        xp = namespace(self.bottom_dbar)
        turn_dbar = xp.minimum(self.bottom_dbar, EDDY_LAYER_DBAR)
        return xp.maximum(turn_dbar, self.top_dbar + LEAST_RANGE_DBAR)

    @property
    def fixed_hours(self) -> Array:
        """The even spacing of full casts that spends the budget."""
        return 24 * self.full_cast / self.per_day

    @property
    def slowest_share(self) -> Array:
        """The share of the budget that full casts at the longest interval take."""
        return self.fixed_hours / self.longest_hours

    @property
    def cruise_share(self) -> Array:
        """The share of the budget that goes on the cruise."""
        share = 1 - _MOST_BURST_SHARE * self.resolve
        return namespace(share).maximum(share, self.slowest_share)

    def cost(self, from_dbar: Array, to_dbar: Array) -> Array:
        """Of one cast. Travel costs the same either way, and a dbar is taken as a metre."""
        return self.wake_cost + self.metre_cost * abs(to_dbar - from_dbar)


def budget_unit(plan: Plan) -> str:
    """What the budget is counted in."""
    return "metres" if plan.metre_cost else "casts"


def most_debt(plan: Plan) -> Array:
    """The furthest that the policy's spending can run ahead of `per_day`."""
    days = namespace(plan.per_day).minimum(plan.mission_days, REPAYING_DAYS)
    return (1 - plan.slowest_share) * plan.per_day * days + 2 * plan.full_cast


def travel_hours(from_dbar: Array, to_dbar: Array) -> Array:
    """How long a cast takes, rounded up to the 0.01 h in which orders are given."""
    hundredths = abs(to_dbar - from_dbar) / CLIMB_DBAR_PER_S / 36
    return namespace(hundredths).ceil(hundredths - _ROUNDING) / 100


def next_stop_dbar(turn_dbar: Array, at_dbar: Array, plan: Plan) -> Array:
    """Where the next cast ends. It starts where the last one did, at `at_dbar`."""
    halfway = (plan.top_dbar + plan.shallow_turn_dbar) / 2
    return namespace(halfway).where(at_dbar < halfway, turn_dbar, plan.top_dbar)
