"""A mission flown again over a past drift, and set beside other schedules."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.sampling.comparison import compare_schedules
from clinecast.eddies.sampling.mission import Mission, made_casts, plan_for
from clinecast.eddies.sampling.mission_plan import Plan
from clinecast.eddies.sampling.replay import run_policies, run_policy
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts

_DEFAULT_SHARE = 1 / 3
"""Of the drift's casts, where the mission gives no budget."""
_OTHER_BUDGETS = (0.6, 1.5)
"""As multiples of the one asked for."""
_OTHER_RESOLVES = (0.0, 0.4, 0.7, 1.0)


@dataclass(frozen=True)
class MissionReplay:
    """`track` and `crossings` are the part of the drift that lies within the mission."""

    track: xr.Dataset
    casts: ScreenedCasts
    crossings: pd.DataFrame
    answer: Answer
    plan: Plan
    timer_only: bool
    taken: pd.DataFrame
    comparison: pd.DataFrame

    def by_budget(self) -> list[pd.DataFrame]:
        """The comparison of schedules, and then one for each of some other budgets."""
        return [self.comparison, *self._alternatives[: len(_OTHER_BUDGETS)]]

    def by_resolve(self) -> dict[float, pd.DataFrame]:
        """The comparison of schedules from "miss none" to "resolve most"."""
        others = zip(self._other_resolves, self._alternatives[len(_OTHER_BUDGETS) :], strict=True)
        comparisons = {float(self.plan.resolve): self.comparison, **dict(others)}
        return {resolve: comparisons[resolve] for resolve in sorted(comparisons)}

    @property
    def _other_resolves(self) -> list[float]:
        return [resolve for resolve in _OTHER_RESOLVES if resolve != self.plan.resolve]

    @cached_property
    def _alternatives(self) -> list[pd.DataFrame]:
        """A comparison for each other budget, and then for each other `resolve`."""
        plan = self.plan
        plans = [
            plan._replace(
                per_day=plan.per_day * factor, longest_hours=plan.longest_hours / min(factor, 1)
            )
            for factor in _OTHER_BUDGETS
        ]
        plans += [plan._replace(resolve=np.float64(resolve)) for resolve in self._other_resolves]
        return [
            compare_schedules(self.track, self.crossings, taken, estimates=False)
            for taken in run_policies(self.casts, self.answer, plans, timer_only=self.timer_only)
        ]


def replay_mission(buoy: Buoy, answer: Answer, mission: Mission, timer_only: bool) -> MissionReplay:
    """Which of the buoy's casts the policy would have taken."""
    # Samples taken while parked are no casts, and there is no choice to make about them.
    track = buoy.track.isel(profile=made_casts(buoy.track))
    plan = plan_for(track, mission, share=_DEFAULT_SHARE)
    track = track.sel(pressure=slice(plan.top_dbar - 0.5, plan.bottom_dbar + 0.5))
    casts = ScreenedCasts.of(track)
    flown = casts.days - casts.days[0] <= plan.mission_days
    track, casts = track.isel(profile=flown), casts.only(flown)
    crossings = buoy.crossings[buoy.crossings.centre <= track.time.values[-1]]
    taken = run_policy(casts, answer, plan, timer_only=timer_only)
    comparison = compare_schedules(track, crossings, taken)
    return MissionReplay(track, casts, crossings, answer, plan, timer_only, taken, comparison)
