"""The shore side's order for a buoy that is on a mission."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.sampling.mission import Mission, budget_for, check_on_wire, made_casts
from clinecast.eddies.sampling.policy import decide, next_stop_dbar, travel_hours
from clinecast.eddies.sampling.replay import evidence
from clinecast.eddies.warning.cast_features import has_signal
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS

_OPEN_ENDED_DAYS = 180.0
_OVERDUE_HOURS = 12.0
_RECALLED_CASTS = 200
"""Whether the buoy is in a burst follows from these latest casts, so no state need be kept."""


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
    budget = budget_for(track.isel(profile=moved), mission, more_days=_OPEN_ENDED_DAYS)
    casts = ScreenedCasts.of(track)
    days = casts.days - casts.days[0]
    tops, bottoms = casts.top_dbar, casts.bottom_dbar
    spent = np.cumsum(moved if budget.unit == "casts" else np.nan_to_num(bottoms - tops))
    if "mission_days" not in mission:
        # With no end given, the budget is a rate, and earlier excess is repaid a quarter at a time.
        debt_days = spent[-1] / budget.per_day - days[-1]
        budget = replace(budget, mission_days=max(budget.mission_days, days[-1] + 4 * debt_days))
    recalled = np.arange(len(days))[-_RECALLED_CASTS:]
    windows = list(casts.windows(casts.days[recalled]))
    said = np.concatenate([answer(block) for block in windows])
    comparables = np.concatenate([has_signal(block) for block in windows])
    order = None
    for cast, comparable, chances in zip(recalled, comparables, said, strict=True):
        chance, stall = evidence(casts.only(slice(cast + 1)), comparable, chances, budget)
        order = decide(order, days[cast], spent[cast], chance, budget, stall)
    assert order is not None

    silent_hours = (
        0.0 if now is None else max(0.0, 24 * float(days_since_1970(now) - casts.days[-1]))
    )
    if silent_hours > order.interval_hours + budget.delay_hours + _OVERDUE_HOURS:
        # A buoy that is not heard may still be casting, so the silence is charged for.
        unheard = budget.per_day * silent_hours / 24
        fault = f"no cast has come for {silent_hours:.0f} h"
        order = decide(order, days[-1] + silent_hours / 24, spent[-1] + unheard, fault, budget)
    if at_dbar is None:
        last = np.flatnonzero(moved)[-1]
        number = track.profile.values[last] if track.profile.dtype.kind in "iu" else last + 1
        at_dbar = float(np.nan_to_num((tops if number % 2 else bottoms)[last], nan=budget.top_dbar))
    to_dbar = next_stop_dbar(order, at_dbar, budget)
    # The way up from the bottom into a burst is longer than the burst's own casts.
    interval_hours = max(order.interval_hours, travel_hours(at_dbar, to_dbar))
    under_way_hours = travel_hours(*np.nan_to_num([tops[-1], bottoms[-1]]))
    wait_hours = max(interval_hours, under_way_hours, silent_hours + budget.delay_hours)
    going = math.isfinite(wait_hours)
    return {
        "buoy": str(track.attrs["platform"]),
        "mode": order.mode,
        "next_time": _iso(casts.days[-1] + wait_hours / 24) if going else None,
        "interval_hours": round(float(interval_hours), 2) if going else None,
        "from_dbar": at_dbar,
        "to_dbar": to_dbar if going else None,
        "top_dbar": budget.top_dbar,
        "bottom_dbar": order.turn_dbar,
        "reason": f"{order.reason[0].upper()}{order.reason[1:]}.",
        "last_cast": _iso(casts.days[-1]),
        **{name: round(float(p), 4) for name, p in zip(OUTPUTS, said[-1], strict=True)},
        "budget": {
            "unit": budget.unit,
            "per_day": round(budget.per_day, 3),
            "mission_days": round(budget.mission_days, 1),
            "spent": round(float(spent[-1]), 1),
            "left": round(budget.total - float(spent[-1]), 1),
            "inferred": not {"casts_per_day", "metres_per_day"} & mission.keys(),
        },
    }


def _iso(days: float) -> str:
    return f"{time_from_days(days)}Z"
