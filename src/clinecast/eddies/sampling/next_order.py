"""The shore side's order for a buoy that is on a mission."""

import logging
import math
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.sampling.drift_memory import update_drift
from clinecast.eddies.sampling.mission import (
    Mission,
    made_casts,
    plan_for,
)
from clinecast.eddies.sampling.mission_checks import check_on_wire
from clinecast.eddies.sampling.mission_plan import Plan, budget_unit, next_stop_dbar, travel_hours
from clinecast.eddies.sampling.observations import observe
from clinecast.eddies.sampling.orders import Mode, Order, Reason
from clinecast.eddies.sampling.policy import NO_MEMORY, Observation, decide, even_order
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS

_OPEN_ENDED_DAYS = 180.0
_REPAYING_DAYS_PER_DAY_OWED = 4
_OVERDUE_HOURS = 12.0
_RECALLED_CASTS = 200
"""Of earlier casts, only the drift bears on the order."""

_SO_FIXED = ", so the fixed schedule applies."
_REASONS = {
    Reason.UNLIKELY: "The chance of an eddy is {chance:.0%}, below {threshold:.0%}.",
    Reason.LIKELY: "The chance of an eddy is {chance:.0%}, at or above {threshold:.0%}.",
    Reason.JUST_BEGUN: "The burst has just begun.",
    Reason.STALLED: "The cast has no water above {top:.0f} dbar, as if an eddy had stalled it.",
    Reason.NOTHING_TO_SPARE: "An eddy is likely, but the budget has nothing to spare for a burst.",
    Reason.CASTS_MISSING: "Casts are missing from {silence}" + _SO_FIXED,
    Reason.CANNOT_CLIMB: "The profiler got no higher than {top:.0f} dbar" + _SO_FIXED,
    Reason.NO_BACKGROUND: "There are too few good casts to compare the latest with" + _SO_FIXED,
    Reason.BAD_CAST: "The latest cast is a stub or has no salinity" + _SO_FIXED,
    Reason.SPENT: "The mission's {total:.0f} {unit} are spent, counting from its first cast.",
    Reason.OVER: "The mission's {days:.0f} days are over, counting from its first cast.",
}


def next_order(
    track: xr.Dataset,
    answer: Answer,
    mission: Mission,
    now: np.datetime64 | None,
    at_dbar: float | None,
) -> dict[str, Any]:
    """The order after the latest cast of `track`, ready for JSON."""
    if at_dbar is not None:
        check_on_wire("at", at_dbar, track)
    moved = made_casts(track)
    plan = plan_for(track.isel(profile=moved), mission, more_days=_OPEN_ENDED_DAYS)
    casts = ScreenedCasts.of(track)
    days, tops, bottoms = casts.days - casts.days[0], casts.top_dbar, casts.bottom_dbar
    spent = np.cumsum(moved * plan.cost(np.nan_to_num(tops), np.nan_to_num(bottoms)))
    if "mission_days" not in mission:
        plan = _long_enough_to_repay(plan, days[-1], spent[-1])
    recent = slice(-_RECALLED_CASTS, None)
    windows = list(casts.windows(casts.days[recent]))
    observations, predicted = observe(
        casts.only(recent), windows, answer, days[recent], spent[recent]
    )
    order, observed = _order_after(casts, observations, plan), observations[-1]

    silence = f"the {24 * np.ptp(days[-2:]):.0f} h before the latest"
    silent_hours = 0.0
    if now is not None:
        silent_hours = max(0.0, 24 * float(days_since_1970(now) - casts.days[-1]))
    if silent_hours > order.latest_hours + plan.delay_hours + _OVERDUE_HOURS:
        # A buoy that is not heard may still be casting, so the silence is charged for.
        unheard = plan.per_day * silent_hours / 24
        later = observed._replace(
            day=observed.day + silent_hours / 24, spent=observed.spent + unheard
        )
        order = even_order(plan, later, Reason.CASTS_MISSING)
        silence = f"the {silent_hours:.0f} h since the latest"
    if at_dbar is None:
        at_dbar = _parked_at_dbar(track, casts, np.flatnonzero(moved)[-1], plan)
    to_dbar = np.float64(next_stop_dbar(order.turn_dbar, at_dbar, plan))
    # The way up from the bottom into a burst is longer than the burst's own casts.
    interval_hours = max(order.interval_hours, travel_hours(at_dbar, to_dbar))
    under_way_hours = travel_hours(*np.nan_to_num([tops[-1], bottoms[-1]]))
    wait_hours = max(interval_hours, under_way_hours, silent_hours + plan.delay_hours)
    going = math.isfinite(wait_hours)
    return {
        "buoy": str(track.attrs["platform"]),
        "mode": Mode(order.mode).name.lower(),
        "next_time": _iso(casts.days[-1] + wait_hours / 24) if going else None,
        "interval_hours": _rounded(interval_hours),
        "drift_km": _rounded(order.drift_km),
        "latest_hours": _rounded(max(order.latest_hours, interval_hours)),
        "from_dbar": at_dbar,
        "to_dbar": float(to_dbar) if going else None,
        "top_dbar": float(plan.top_dbar),
        "bottom_dbar": float(order.turn_dbar),
        "reason": _in_words(order, observed, plan, silence),
        "last_cast": _iso(casts.days[-1]),
        **{name: round(float(p), 4) for name, p in zip(OUTPUTS, predicted[-1], strict=True)},
        "budget": {
            "unit": budget_unit(plan),
            "per_day": _rounded(plan.per_day, 3),
            "mission_days": _rounded(plan.mission_days, 1),
            "spent": _rounded(spent[-1], 1),
            "left": _rounded(plan.total - spent[-1], 1),
            "inferred": not {"casts_per_day", "metres_per_day"} & mission.keys(),
        },
    }


def _long_enough_to_repay(plan: Plan, day: float, spent: float) -> Plan:
    """With no end given, the budget is a rate, and a quarter of it goes on repaying any excess."""
    debt_days = spent / plan.per_day - day
    repaid_day = day + _REPAYING_DAYS_PER_DAY_OWED * debt_days
    if repaid_day <= plan.mission_days:
        return plan
    logging.getLogger("clinecast").warning(
        f"The casts so far are {debt_days:,.0f} days ahead of this budget, so the order is "
        f"slow enough to repay that by day {repaid_day:,.0f}. If the mission ends sooner, "
        "give `mission_days`."
    )
    return plan._replace(mission_days=repaid_day)


def _parked_at_dbar(track: xr.Dataset, casts: ScreenedCasts, last: int, plan: Plan) -> float:
    """Where the cast `last` ended. An ITP's odd-numbered casts go up."""
    number = track.profile.values[last] if track.profile.dtype.kind in "iu" else last + 1
    end_dbar = casts.top_dbar[last] if number % 2 else casts.bottom_dbar[last]
    return float(np.nan_to_num(end_dbar, nan=plan.top_dbar))


def _order_after(casts: ScreenedCasts, observations: list[Observation], plan: Plan) -> Order:
    """The policy's memory is rebuilt from the casts, so the shore need keep no state."""
    earlier, drift = casts.only(slice(-len(observations))), NO_MEMORY.drift
    for day, lon, lat in zip(earlier.days, earlier.lon_deg, earlier.lat_deg, strict=True):
        drift = update_drift(drift, day - casts.days[0], lon, lat, in_eddy=False)
    memory = NO_MEMORY._replace(drift=drift)
    for observed in observations:
        memory, order = decide(plan, memory, observed)
    return order


def _in_words(order: Order, observed: Observation, plan: Plan, silence: str) -> str:
    return _REASONS[Reason(order.reason)].format(
        chance=observed.chance,
        threshold=float(order.threshold),
        top=observed.top_dbar,
        silence=silence,
        total=plan.total,
        unit=budget_unit(plan),
        days=plan.mission_days,
    )


def _rounded(value: float, digits: int = 2) -> float | None:
    """JSON has no infinity."""
    return round(float(value), digits) if math.isfinite(value) else None


def _iso(days: float) -> str:
    return f"{time_from_days(days)}Z"
