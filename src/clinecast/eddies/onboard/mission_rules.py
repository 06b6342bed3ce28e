"""What a mission must keep to, in a form that the buoy can check for itself."""

from clinecast.eddies.sampling.mission_plan import (
    LARGEST_SETTING,
    LEAST_RANGE_DBAR,
    ROUNDING_ALLOWANCE,
    Plan,
    travel_hours,
)
from clinecast.nets.arrays import Array, namespace


def mission_rules(plan: Plan) -> dict[str, Array]:
    """Each rule in words, and whether it holds."""
    xp = namespace(plan.per_day)
    in_range = {
        f"{name} must be from 0 to {LARGEST_SETTING:.0f}": (value >= 0) & (value < LARGEST_SETTING)
        for name, value in plan._asdict().items()
    }
    shallow_hours = travel_hours(plan.top_dbar, plan.shallow_turn_dbar)
    full_hours = travel_hours(plan.top_dbar, plan.bottom_dbar)
    return in_range | {
        "resolve must be at most 1": plan.resolve <= 1,
        f"bottom_dbar must be at least {LEAST_RANGE_DBAR:g} more than top_dbar": (
            plan.bottom_dbar >= plan.top_dbar + LEAST_RANGE_DBAR
        ),
        "metre_cost or wake_cost must be above 0": plan.full_cast > 0,
        "per_day times mission_days must pay for a cast": (
            plan.total * ROUNDING_ALLOWANCE >= plan.full_cast
        ),
        "per_day must not ask for casts faster than they climb": plan.fixed_hours >= full_hours,
        "shortest_hours must leave time for a shallow cast": plan.shortest_hours >= shallow_hours,
        "longest_hours must be at least shortest_hours, and the spacing that per_day pays for": (
            plan.longest_hours * ROUNDING_ALLOWANCE
            >= xp.maximum(plan.shortest_hours, plan.fixed_hours)
        ),
    }
