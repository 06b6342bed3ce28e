"""A mission in the user's terms, filled in from the casts and checked."""

from typing import Any, TypedDict

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970
from clinecast.eddies.sampling.plan import CLIMB_DBAR_PER_S, LEAST_RANGE_DBAR, Plan, travel_hours
from clinecast.eddies.sampling.stalls import real_casts
from clinecast.read.reading import Reading
from clinecast.read.tracks.screen import cast_limits_dbar, find_stubs

WAKE_METRES = 50.0
"""The cost of waking up for a cast, in metres of travel. An assumption, not a measurement."""
DEFAULT_RESOLVE = 0.4
"""At 0.5, real buoys miss as many eddies as on an even schedule. This leaves a margin."""
LONGEST_IN_EVEN_SPACINGS = 3
_USUAL_CASTS_PER_DAY = 2.0
_LARGEST_OPTION = 1e7
_MAY_BE_ZERO = ("top", "delay_hours", "wake_metres", "resolve")
_TETHER_DBAR = 800.0
"""The end of an ITP's wire."""


class Mission(TypedDict, total=False):
    """The budget and the limits of a schedule. All are optional."""

    casts_per_day: float | None
    metres_per_day: float | None
    """Of travel, up or down. Give this or `casts_per_day`."""
    wake_metres: float | None
    """What each cast costs of `metres_per_day` on top of its travel; by default 50."""
    mission_days: float | None
    """From the first cast of the input."""
    top: float | None
    bottom: float | None
    """In dbar. By default, the range that the buoy has been profiling."""
    shortest_hours: float | None
    """By default 1."""
    longest_hours: float | None
    """By default, three times the even spacing that the budget pays for."""
    delay_hours: float | None
    """Until an order reaches the buoy; by default 1."""
    resolve: float | None
    """From 0, to miss the fewest eddies, to 1, for the most casts inside them; by default 0.4."""


class ScheduleOptions(Mission, Reading, total=False):
    """The mission's limits, and how to read the input."""


def split_options(options: ScheduleOptions) -> tuple[Mission, Reading]:
    """As much of the mission as was given, and the rest."""
    reading: Any = dict(options)
    limits = {key: reading.pop(key, None) for key in Mission.__annotations__}
    mission: Any = {key: value for key, value in limits.items() if value is not None}
    return mission, reading


def plan_for(
    track: xr.Dataset, mission: Mission, *, share: float = 1, more_days: float = 0
) -> Plan:
    """Fill in a mission: `share` of the Track's casts a day, until `more_days` past its end."""
    given: dict[str, Any] = dict(mission)
    _check_options(given)
    days = days_since_1970(track.time)
    top, bottom = _usual_range_dbar(track)
    top, bottom = given.get("top", top), given.get("bottom", bottom)
    check_on_wire("bottom", bottom, track)
    spacing = np.ptp(days) / (len(days) - 1) if np.ptp(days) >= 1 else 1 / _USUAL_CASTS_PER_DAY
    if "metres_per_day" in given:
        per_day, metre_cost = given["metres_per_day"], 1
        wake_cost = given.get("wake_metres", WAKE_METRES)
    else:
        per_day, metre_cost, wake_cost = given.get("casts_per_day", share / spacing), 0, 1
    even_days = (wake_cost + metre_cost * (bottom - top)) / per_day
    # A mission opens with a cast, whatever it costs.
    span_days = max(np.ptp(days) + spacing + more_days, even_days)
    shortest = given.get("shortest_hours", 1.0)
    longest = max(shortest, LONGEST_IN_EVEN_SPACINGS * 24 * even_days)
    numbers = Plan(
        per_day=per_day,
        metre_cost=metre_cost,
        wake_cost=wake_cost,
        mission_days=given.get("mission_days", span_days),
        top_dbar=top,
        bottom_dbar=bottom,
        shortest_hours=shortest,
        longest_hours=given.get("longest_hours", longest),
        delay_hours=given.get("delay_hours", 1.0),
        resolve=given.get("resolve", DEFAULT_RESOLVE),
    )
    plan = Plan(*np.array(numbers, float))
    _check_affordable(plan)
    _check_flyable(plan, mission)
    return plan


def budget_unit(plan: Plan) -> str:
    """What the budget is counted in."""
    return "metres" if plan.metre_cost else "casts"


def made_casts(track: xr.Dataset) -> np.ndarray:
    """Marks the casts that the profiler set out on; every cast, if it set out on none."""
    moved = ~find_stubs(track)
    if not moved.any():
        return ~moved
    return real_casts(track, _usual_range_dbar(track.isel(profile=moved))[0])


def _usual_range_dbar(track: xr.Dataset) -> tuple[float, float]:
    tops, bottoms = cast_limits_dbar(track)
    top = np.nanquantile(tops, 0.05, method="lower")
    return float(top), float(np.nanquantile(bottoms, 0.95, method="higher"))


def check_on_wire(keyword: str, dbar: float, track: xr.Dataset) -> None:
    """Refuse a pressure that the profiler cannot reach."""
    deepest = max(_TETHER_DBAR, np.nanmax(cast_limits_dbar(track)[1]))
    if not 0 <= dbar <= deepest:
        raise InputError(
            f"`{keyword}`: expected a pressure that the profiler can reach, 0 to {deepest:g} dbar, "
            f"found {dbar:g}. Give one on its wire."
        )


def _check_options(given: dict[str, Any]) -> None:
    if not 0 <= given.get("resolve", 0) <= 1:
        raise InputError(f"`resolve`: expected a number from 0 to 1, found {given['resolve']}.")
    for name, value in given.items():
        if not (0 < value < _LARGEST_OPTION or (value == 0 and name in _MAY_BE_ZERO)):
            raise InputError(f"`{name}`: expected a positive number, found {value}.")
    if {"casts_per_day", "metres_per_day"} <= given.keys():
        raise InputError("expected `casts_per_day` or `metres_per_day`, found both. Give one.")
    if "wake_metres" in given and "metres_per_day" not in given:
        raise InputError(
            "`wake_metres`: expected a budget in metres, found one in casts, which all cost the "
            "same. Give `metres_per_day` too."
        )


def _check_affordable(plan: Plan) -> None:
    unit = budget_unit(plan)
    if not plan.top_dbar <= plan.bottom_dbar - LEAST_RANGE_DBAR:
        raise InputError(
            f"`top`, `bottom`: expected a range of at least {LEAST_RANGE_DBAR:g} dbar, found "
            f"{plan.top_dbar:g} to {plan.bottom_dbar:g}. Widen it."
        )
    if plan.total < plan.full_cast - 1e-9:
        raise InputError(
            f"`mission_days`: expected a budget for at least one cast, found {plan.total:g} "
            f"{unit} in all. Raise it or the daily budget."
        )
    if plan.shortest_hours > plan.longest_hours:
        raise InputError(
            f"`shortest_hours`: expected at most the longest interval, {plan.longest_hours:g} "
            f"h, found {plan.shortest_hours:g}. Lower it, or raise `longest_hours`."
        )
    if plan.fixed_hours > plan.longest_hours * 1.0001:
        raise InputError(
            f"`longest_hours`: expected at least {plan.fixed_hours:.1f}, the interval that "
            f"{plan.per_day:g} {unit} a day can pay for, found {plan.longest_hours:g}. "
            "Raise it or the budget."
        )


def _check_flyable(plan: Plan, mission: Mission) -> None:
    """Refuse options that ask for a cast before the one before it has ended."""

    def climb(turn_dbar: float) -> tuple[float, str]:
        hours = travel_hours(plan.top_dbar, turn_dbar)
        cast = f"a cast of {plan.top_dbar:g} to {turn_dbar:g} dbar"
        return hours, f"{cast} takes {hours:g} h at {CLIMB_DBAR_PER_S} m/s"

    hours, why = climb(plan.shallow_turn_dbar)
    if plan.shortest_hours < hours:
        raise InputError(
            f"`shortest_hours`: expected at least {hours:g}, as {why}, found "
            f"{plan.shortest_hours:g}. Raise it, or narrow `top` and `bottom`."
        )
    hours, why = climb(plan.bottom_dbar)
    if f"{budget_unit(plan)}_per_day" in mission and plan.fixed_hours < hours:
        raise InputError(
            f"`{budget_unit(plan)}_per_day`: expected at most {24 * plan.full_cast / hours:.5g}, "
            f"as {why}, found {plan.per_day:g}. Lower it."
        )
    if "longest_hours" in mission and plan.longest_hours < hours:
        raise InputError(
            f"`longest_hours`: expected at least {hours:g}, as {why}, found "
            f"{plan.longest_hours:g}. Raise it, or narrow `top` and `bottom`."
        )
