"""A mission flown again over a past drift, and set beside other schedules."""

from dataclasses import dataclass, replace

import pandas as pd
import xarray as xr

from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.sampling.mission import Mission, budget_for, made_casts
from clinecast.eddies.sampling.policy import Budget
from clinecast.eddies.sampling.replay import compare_schedules, run_policy
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts

_DEFAULT_SHARE = 1 / 3
"""Of the drift's casts, where the mission gives no budget."""
_OTHER_BUDGETS = (0.6, 0.8, 1.5, 2.25)
"""As multiples of the one asked for."""


@dataclass(frozen=True)
class MissionReplay:
    """`track` and `crossings` are the part of the drift that lies within the mission."""

    track: xr.Dataset
    crossings: pd.DataFrame
    budget: Budget
    taken: pd.DataFrame
    comparison: pd.DataFrame


def replay_mission(buoy: Buoy, answer: Answer, mission: Mission) -> MissionReplay:
    """Which of the buoy's casts the policy would have taken."""
    # Samples taken while parked are no casts, and there is no choice to make about them.
    track = buoy.track.isel(profile=made_casts(buoy.track))
    budget = budget_for(track, mission, share=_DEFAULT_SHARE)
    track = track.sel(pressure=slice(budget.top_dbar - 0.5, budget.bottom_dbar + 0.5))
    casts = ScreenedCasts.of(track)
    flown = casts.days - casts.days[0] <= budget.mission_days
    track, casts = track.isel(profile=flown), casts.only(flown)
    crossings = buoy.crossings[buoy.crossings.centre <= track.time.values[-1]]
    taken = run_policy(casts, answer, budget)
    comparison = compare_schedules(track, crossings, taken)
    return MissionReplay(track, crossings, budget, taken, comparison)


def gain_curve(replay: MissionReplay, answer: Answer) -> list[pd.DataFrame]:
    """The replay's comparison of schedules, and then one for each of some other budgets."""
    budget, casts, curve = replay.budget, ScreenedCasts.of(replay.track), [replay.comparison]
    for factor in _OTHER_BUDGETS:
        longest_hours = budget.longest_hours / min(factor, 1)
        other = replace(budget, per_day=budget.per_day * factor, longest_hours=longest_hours)
        taken = run_policy(casts, answer, other)
        curve.append(compare_schedules(replay.track, replay.crossings, taken, estimates=False))
    return curve
