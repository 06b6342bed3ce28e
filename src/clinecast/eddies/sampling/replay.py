"""Runs the policy over a Track. It can only skip casts, and sees only those that it took.

Of the others it has the positions, as a buoy has its GPS fixes between casts.
"""

from collections import deque

import numpy as np
import pandas as pd

from clinecast.core.track import position_km, time_from_days
from clinecast.eddies.sampling.mission_plan import Plan, next_stop_dbar, travel_hours
from clinecast.eddies.sampling.observations import latest_observations
from clinecast.eddies.sampling.orders import Mode, Order
from clinecast.eddies.sampling.policy import NO_MEMORY, decide, opening_order
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS

_SLACK_DAYS = 0.1 / 24
"""Casts start a few minutes off the hour."""


def run_policy(
    casts: ScreenedCasts, answer: Answer, plan: Plan, *, timer_only: bool = False
) -> pd.DataFrame:
    """A row for each cast taken, indexed by its place among `casts`."""
    days, places_km = casts.days - casts.days[0], position_km(casts.lon_deg, casts.lat_deg)
    if timer_only:
        places_km = places_km * np.nan
    taken: list[int] = []
    rows = []
    under_way: deque[tuple[float, Order]] = deque()
    memory, standing = NO_MEMORY, opening_order(plan)
    cast, spent, at_dbar, oldest = 0, 0.0, plan.bottom_dbar, 0
    while cast < len(days) and days[cast] <= plan.mission_days:
        to_dbar = float(next_stop_dbar(standing.turn_dbar, at_dbar, plan))
        spent += plan.cost(at_dbar, to_dbar)
        if spent > plan.total + 1e-9:
            break
        taken.append(cast)
        while days[cast] - days[taken[oldest]] > HISTORY_DAYS:
            oldest += 1
        known = casts.only(taken[oldest:])
        (observed,), (predicted,) = latest_observations(
            known, answer, days[[cast]], np.array([spent])
        )
        # How deep the cast on offer went is no part of what the policy paid for.
        observed = observed._replace(
            bottom_dbar=np.minimum(observed.bottom_dbar, max(at_dbar, to_dbar))
        )
        memory, newest = decide(plan, memory, observed)
        rows.append((Mode(standing.mode).name.lower(), at_dbar, to_dbar, *predicted))
        cast_ends = days[cast] + travel_hours(at_dbar, to_dbar) / 24 + _SLACK_DAYS
        at_dbar = np.float64(to_dbar)

        under_way.append((days[cast] + plan.delay_hours / 24, newest))
        following = _following(days, places_km, cast, standing, cast_ends, plan)
        while under_way and (
            following == len(days) or under_way[0][0] <= days[following] + _SLACK_DAYS
        ):
            arrival, standing = under_way.popleft()
            following = _following(days, places_km, cast, standing, max(arrival, cast_ends), plan)
        cast = following
    table = pd.DataFrame(rows, taken, columns=["mode", "from_dbar", "to_dbar", *OUTPUTS])
    table.insert(0, "time", time_from_days(casts.days[taken]))
    return table


def _following(
    days: np.ndarray, places_km: np.ndarray, cast: int, order: Order, earliest: float, plan: Plan
) -> int:
    """The cast on offer that is nearest to when `order` falls due, judged by the drift so far."""
    if order.mode == Mode.STOP:
        return len(days)
    earliest = max(earliest, days[cast] + plan.shortest_hours / 24) - _SLACK_DAYS
    longest_days = max(plan.longest_hours, order.latest_hours) / 24
    for offer in range(max(cast + 1, int(np.searchsorted(days, earliest))), len(days)):
        waited_days = days[offer] - days[cast]
        drifted = np.linalg.norm(places_km[offer] - places_km[cast]) / order.drift_km
        due = 24 * waited_days / (order.interval_hours if np.isnan(drifted) else order.latest_hours)
        until_next_days = np.ptp(days[offer : offer + 2])
        if np.fmax(drifted, due) * (waited_days + until_next_days / 2 + _SLACK_DAYS) > waited_days:
            return offer
        if waited_days + until_next_days > longest_days + _SLACK_DAYS:
            return offer
    return len(days)
