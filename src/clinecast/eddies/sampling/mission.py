"""A mission in the user's terms, filled in from the casts and checked."""

from typing import Any, TypedDict

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970
from clinecast.eddies.sampling.policy import CLIMB_DBAR_PER_S, Budget, travel_hours
from clinecast.eddies.sampling.stalls import real_casts
from clinecast.read.reading import Reading
from clinecast.read.tracks.screen import cast_limits_dbar, find_stubs

_USUAL_CASTS_PER_DAY = 2.0
_TETHER_DBAR = 800.0
"""The end of an ITP's wire."""


class Mission(TypedDict, total=False):
    """The budget and the limits of a schedule. All are optional."""

    casts_per_day: float | None
    metres_per_day: float | None
    """Of travel, up or down. Give this or `casts_per_day`."""
    mission_days: float | None
    """From the first cast of the input."""
    top: float | None
    bottom: float | None
    """In dbar. By default, the range that the buoy has been profiling."""
    shortest_hours: float | None
    """By default 1."""
    longest_hours: float | None
    """By default, twice the even spacing that the budget pays for."""
    delay_hours: float | None
    """Until an order reaches the buoy; by default 1."""


class ScheduleOptions(Mission, Reading, total=False):
    """The mission's limits, and how to read the input."""


def split_options(options: ScheduleOptions) -> tuple[Mission, Reading]:
    """As much of the mission as was given, and the rest."""
    reading: Any = dict(options)
    limits = {key: reading.pop(key, None) for key in Mission.__annotations__}
    mission: Any = {key: value for key, value in limits.items() if value is not None}
    return mission, reading


def budget_for(
    track: xr.Dataset, mission: Mission, *, share: float = 1, more_days: float = 0
) -> Budget:
    """Fill in a mission: `share` of the Track's casts a day, until `more_days` past its end."""
    given: dict[str, Any] = dict(mission)
    for name, value in given.items():
        if not (0 < value < 1e7 or (value == 0 and name in ("top", "delay_hours"))):
            raise InputError(f"`{name}`: expected a positive number, found {value}.")
    if {"casts_per_day", "metres_per_day"} <= given.keys():
        raise InputError("expected `casts_per_day` or `metres_per_day`, found both. Give one.")
    days = days_since_1970(track.time)
    top, bottom = _usual_range_dbar(track)
    top, bottom = given.get("top", top), given.get("bottom", bottom)
    check_on_wire("bottom", bottom, track)
    spacing = np.ptp(days) / (len(days) - 1) if np.ptp(days) >= 1 else 1 / _USUAL_CASTS_PER_DAY
    if "metres_per_day" in given:
        unit, per_day, full_cast = "metres", given["metres_per_day"], bottom - top
    else:
        unit, per_day, full_cast = "casts", given.get("casts_per_day", share / spacing), 1
    # A mission opens with a cast, whatever it costs.
    span_days = max(np.ptp(days) + spacing + more_days, full_cast / per_day)
    shortest = given.get("shortest_hours", 1.0)
    budget = Budget(
        per_day=float(per_day),
        unit=unit,  # type: ignore[arg-type]
        mission_days=float(given.get("mission_days", span_days)),
        top_dbar=top,
        bottom_dbar=bottom,
        shortest_hours=shortest,
        longest_hours=float(given.get("longest_hours", max(shortest, 48 * full_cast / per_day))),
        delay_hours=given.get("delay_hours", 1.0),
    )
    _check_flyable(budget, mission)
    return budget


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


def _check_flyable(budget: Budget, mission: Mission) -> None:
    """Refuse options that ask for a cast before the one before it has ended."""

    def climb(turn_dbar: float) -> tuple[float, str]:
        hours = travel_hours(budget.top_dbar, turn_dbar)
        cast = f"a cast of {budget.top_dbar:g} to {turn_dbar:g} dbar"
        return hours, f"{cast} takes {hours:g} h at {CLIMB_DBAR_PER_S} m/s"

    hours, why = climb(budget.burst_turn_dbar)
    if budget.shortest_hours < hours:
        raise InputError(
            f"`shortest_hours`: expected at least {hours:g}, as {why}, found "
            f"{budget.shortest_hours:g}. Raise it, or narrow `top` and `bottom`."
        )
    hours, why = climb(budget.bottom_dbar)
    if f"{budget.unit}_per_day" in mission and budget.fixed_hours < hours:
        raise InputError(
            f"`{budget.unit}_per_day`: expected at most {24 * budget.full_cast / hours:.5g}, as "
            f"{why}, found {budget.per_day:g}. Lower it."
        )
    if "longest_hours" in mission and budget.longest_hours < hours:
        raise InputError(
            f"`longest_hours`: expected at least {hours:g}, as {why}, found "
            f"{budget.longest_hours:g}. Raise it, or narrow `top` and `bottom`."
        )
