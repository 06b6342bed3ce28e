"""Refuses a mission that no profiler could carry out, and names the option to change."""

from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.eddies.sampling.mission_plan import (
    CLIMB_DBAR_PER_S,
    LARGEST_SETTING,
    LEAST_RANGE_DBAR,
    ROUNDING_ALLOWANCE,
    Plan,
    budget_unit,
    travel_hours,
)
from clinecast.read.tracks.screen import cast_limits_dbar

_MAY_BE_ZERO = ("top", "delay_hours", "wake_metres", "resolve")
_TETHER_DBAR = 800.0
"""The end of an ITP's wire."""


def check_on_wire(keyword: str, dbar: float, track: xr.Dataset) -> None:
    """Refuse a pressure that the profiler cannot reach."""
    deepest = max(_TETHER_DBAR, np.nanmax(cast_limits_dbar(track)[1]))
    if not 0 <= dbar <= deepest:
        raise InputError(
            f"`{keyword}`: expected a pressure that the profiler can reach, 0 to {deepest:g} dbar, "
            f"found {dbar:g}. Give one on its wire."
        )


def check_options(given: dict[str, Any]) -> None:
    """Refuse options that are out of range, or that do not go together."""
    if not 0 <= given.get("resolve", 0) <= 1:
        raise InputError(f"`resolve`: expected a number from 0 to 1, found {given['resolve']}.")
    for name, value in given.items():
        if not (0 < value < LARGEST_SETTING or (value == 0 and name in _MAY_BE_ZERO)):
            raise InputError(f"`{name}`: expected a positive number, found {value}.")
    if {"casts_per_day", "metres_per_day"} <= given.keys():
        raise InputError("expected `casts_per_day` or `metres_per_day`, found both. Give one.")
    if "wake_metres" in given and "metres_per_day" not in given:
        raise InputError(
            "`wake_metres`: expected a budget in metres, found one in casts, which all cost the "
            "same. Give `metres_per_day` too."
        )


def check_affordable(plan: Plan) -> None:
    """Refuse limits that leave no cast to make, or that the budget cannot keep to."""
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
    if plan.fixed_hours > plan.longest_hours * ROUNDING_ALLOWANCE:
        raise InputError(
            f"`longest_hours`: expected at least {plan.fixed_hours:.1f}, the interval that "
            f"{plan.per_day:g} {unit} a day can pay for, found {plan.longest_hours:g}. "
            "Raise it or the budget."
        )


def check_climbing_time(plan: Plan, given: dict[str, Any]) -> None:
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
    if f"{budget_unit(plan)}_per_day" in given and plan.fixed_hours < hours:
        raise InputError(
            f"`{budget_unit(plan)}_per_day`: expected at most {24 * plan.full_cast / hours:.5g}, "
            f"as {why}, found {plan.per_day:g}. Lower it."
        )
    if "longest_hours" in given and plan.longest_hours < hours:
        raise InputError(
            f"`longest_hours`: expected at least {hours:g}, as {why}, found "
            f"{plan.longest_hours:g}. Raise it, or narrow `top` and `bottom`."
        )
