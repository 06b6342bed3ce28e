"""A mission in the user's terms, filled in from the casts."""

from typing import Any, TypedDict

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.sampling.mission_checks import (
    check_affordable,
    check_climbing_time,
    check_on_wire,
    check_options,
)
from clinecast.eddies.sampling.mission_plan import Plan
from clinecast.eddies.sampling.stalls import real_casts
from clinecast.read.reading import Reading
from clinecast.read.tracks.screen import cast_limits_dbar, find_stubs

WAKE_METRES = 50.0
"""The cost of waking up for a cast, in metres of travel. An assumption, not a measurement."""
DEFAULT_RESOLVE = 0.4
"""At 0.5, real buoys miss as many eddies as on an even schedule. This leaves a margin."""
_LONGEST_IN_EVEN_SPACINGS = 3
_USUAL_CASTS_PER_DAY = 2.0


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
    check_options(given)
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
    longest = max(shortest, _LONGEST_IN_EVEN_SPACINGS * 24 * even_days)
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
    check_affordable(plan)
    check_climbing_time(plan, given)
    return plan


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
