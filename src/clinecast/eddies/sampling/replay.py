"""Runs the policy over a Track. It can only skip casts, and sees only those that it took.

Of the others it has the positions, as a buoy has its GPS fixes between casts.
"""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clinecast.core.track import position_km, time_from_days
from clinecast.eddies.sampling.mission_plan import Plan, next_stop_dbar, travel_hours
from clinecast.eddies.sampling.observations import observe
from clinecast.eddies.sampling.orders import Mode, Order
from clinecast.eddies.sampling.policy import NO_MEMORY, Observation, decide, opening_order
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS

_SLACK_DAYS = 0.1 / 24
"""Casts start a few minutes off the hour."""
_ROUNDING = 1e-9


def run_policy(
    casts: ScreenedCasts, answer: Answer, plan: Plan, *, timer_only: bool = False
) -> pd.DataFrame:
    """A row for each cast taken, indexed by its place among `casts`."""
    return run_policies(casts, answer, [plan], timer_only=timer_only)[0]


def run_policies(
    casts: ScreenedCasts, answer: Answer, plans: Sequence[Plan], *, timer_only: bool = False
) -> list[pd.DataFrame]:
    """`run_policy` for each plan, side by side: one call of the warning serves them all."""
    profilers = [_Profiler(casts, plan, timer_only) for plan in plans]
    going = profilers
    while going := [profiler for profiler in going if profiler.make_cast()]:
        latest = casts.only([profiler.taken[-1] for profiler in going])
        window = casts.window_after_each([profiler.recent_casts() for profiler in going])
        spent = np.array([profiler.spent for profiler in going])
        observations, predicted = observe(
            latest, [window], answer, latest.days - casts.days[0], spent
        )
        for profiler, observed, probabilities in zip(going, observations, predicted, strict=True):
            profiler.choose_next(observed, probabilities)
    return [profiler.table() for profiler in profilers]


class _Profiler:
    """One mission, partway through. Its casts are places among those on offer."""

    def __init__(self, casts: ScreenedCasts, plan: Plan, timer_only: bool) -> None:
        self.plan, self.times = plan, time_from_days(casts.days)
        self.days = casts.days - casts.days[0]
        self.places_km = position_km(casts.lon_deg, casts.lat_deg)
        if timer_only:
            self.places_km[:] = np.nan
        self.taken: list[int] = []
        self.rows: list[tuple[Any, ...]] = []
        self.next_cast, self.first_recent, self.spent = 0, 0, 0.0
        self.from_dbar = self.to_dbar = plan.bottom_dbar
        self.memory, self.standing = NO_MEMORY, opening_order(plan)
        self.under_way: deque[tuple[float, Order]] = deque()
        """Orders that have not reached the buoy, each with the day on which it will."""

    def make_cast(self) -> bool:
        """Take the cast that is due, unless the drift, the mission or the budget has run out."""
        plan, cast = self.plan, self.next_cast
        if cast == len(self.days) or self.days[cast] > plan.mission_days:
            return False
        self.from_dbar = self.to_dbar
        self.to_dbar = np.float64(next_stop_dbar(self.standing.turn_dbar, self.from_dbar, plan))
        self.spent += plan.cost(self.from_dbar, self.to_dbar)
        if self.spent > plan.total + _ROUNDING:
            return False
        self.taken.append(cast)
        return True

    def recent_casts(self) -> np.ndarray:
        """Those taken that the warning can still read."""
        today = self.days[self.taken[-1]]
        while today - self.days[self.taken[self.first_recent]] > HISTORY_DAYS:
            self.first_recent += 1
        return np.array(self.taken[self.first_recent :])

    def choose_next(self, observed: Observation, probabilities: np.ndarray) -> None:
        """Send the order that follows the latest cast, and find which cast then falls due."""
        # How deep the cast on offer went is no part of what the policy paid for.
        paid_dbar = np.minimum(observed.bottom_dbar, max(self.from_dbar, self.to_dbar))
        self.memory, newest = decide(
            self.plan, self.memory, observed._replace(bottom_dbar=paid_dbar)
        )
        mode = Mode(self.standing.mode).name.lower()
        self.rows.append((mode, self.from_dbar, self.to_dbar, *probabilities))
        self.under_way.append((observed.day + self.plan.delay_hours / 24, newest))

        cast_ends = observed.day + travel_hours(self.from_dbar, self.to_dbar) / 24 + _SLACK_DAYS
        self.next_cast = self._due_cast(cast_ends)
        while self.under_way and self._arrives_in_time(self.under_way[0][0]):
            arrival, self.standing = self.under_way.popleft()
            self.next_cast = self._due_cast(max(arrival, cast_ends))

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.rows, self.taken, ["mode", "from_dbar", "to_dbar", *OUTPUTS])
        table.insert(0, "time", self.times[self.taken])
        return table

    def _arrives_in_time(self, arrival_day: float) -> bool:
        if self.next_cast == len(self.days):
            return True
        return arrival_day <= self.days[self.next_cast] + _SLACK_DAYS

    def _due_cast(self, earliest: float) -> int:
        """The cast on offer nearest to when the standing order falls due, by the drift so far."""
        days, cast, order = self.days, self.taken[-1], self.standing
        if order.mode == Mode.STOP:
            return len(days)
        earliest = max(earliest, days[cast] + self.plan.shortest_hours / 24) - _SLACK_DAYS
        longest_days = max(self.plan.longest_hours, order.latest_hours) / 24
        for offer in range(max(cast + 1, int(np.searchsorted(days, earliest))), len(days)):
            waited_days = days[offer] - days[cast]
            until_next_days = np.ptp(days[offer : offer + 2])
            drifted_km = np.linalg.norm(self.places_km[offer] - self.places_km[cast])
            due_hours = order.interval_hours if np.isnan(drifted_km) else order.latest_hours
            share_done = np.fmax(drifted_km / order.drift_km, 24 * waited_days / due_hours)
            halfway_to_next_days = waited_days + until_next_days / 2 + _SLACK_DAYS
            if share_done * halfway_to_next_days > waited_days:
                return offer
            if waited_days + until_next_days > longest_days + _SLACK_DAYS:
                return offer
        return len(days)
