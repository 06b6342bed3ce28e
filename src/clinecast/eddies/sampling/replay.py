"""Runs the policy over a Track. It can only skip casts, and sees only those that it took."""

from collections import deque
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.catalogue.crossings import crossing_days, overlaps, within
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.sampling.policy import Budget, Order, decide, next_stop_dbar, travel_hours
from clinecast.eddies.sampling.stalls import Stall, latest_stall
from clinecast.eddies.warning.alarm import alarm_score
from clinecast.eddies.warning.cast_choice import HISTORY_DAYS
from clinecast.eddies.warning.cast_features import has_signal
from clinecast.eddies.warning.classifier import Answer
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import OUTPUTS
from clinecast.read.tracks.screen import screen_track

Comparison = dict[Any, dict[Any, float]]

RESOLVING_CASTS = 4
_PHASES = 6
_SLACK_DAYS = 0.1 / 24
"""Casts start a few minutes off the hour."""


def evidence(
    casts: ScreenedCasts, comparable: bool, probabilities: np.ndarray, budget: Budget
) -> tuple[float | str, Stall | None]:
    """The chance or fault, and the stall, that `decide` is told of for the last of `casts`."""
    gap_hours = 24 * np.ptp(casts.days[-2:])
    if gap_hours > 1.5 * max(budget.longest_hours, 24):
        return f"casts are missing from the {gap_hours:.0f} h before the latest", None
    stall = latest_stall(casts, budget.top_dbar)
    if casts.usable[-1] and comparable:
        return float(alarm_score(probabilities)), stall
    if stall:
        return f"the profiler got no higher than {stall.at_dbar:.0f} dbar", stall
    if casts.usable[-1]:
        return "there are too few good casts to compare the latest with", None
    return "the latest cast is a stub or has no salinity", None


def run_policy(casts: ScreenedCasts, answer: Answer, budget: Budget) -> pd.DataFrame:
    """A row for each cast taken, indexed by its place among `casts`."""
    days = casts.days - casts.days[0]
    taken: list[int] = []
    rows = []
    under_way: deque[tuple[float, Order]] = deque()
    standing = Order("fixed", budget.fixed_hours, budget.bottom_dbar, 0, "")
    newest, cast, spent, at_dbar, oldest = None, 0, 0.0, budget.bottom_dbar, 0
    while cast < len(days) and days[cast] <= budget.mission_days:
        to_dbar = next_stop_dbar(standing, at_dbar, budget)
        spent += budget.cost(at_dbar, to_dbar)
        if spent > budget.total + 1e-9:
            break
        taken.append(cast)
        while days[cast] - days[taken[oldest]] > HISTORY_DAYS:
            oldest += 1
        # One cast more shows how long a silence was.
        known = casts.only(taken[max(oldest - 1, 0) :])
        (window,) = known.windows(casts.days[[cast]])
        (said,), (comparable,) = answer(window), has_signal(window)
        chance, stall = evidence(known, comparable, said, budget)
        newest = decide(newest, days[cast], spent, chance, budget, stall)
        rows.append((standing.mode, at_dbar, to_dbar, *said))
        cast_ends = days[cast] + travel_hours(at_dbar, to_dbar) / 24 + _SLACK_DAYS
        at_dbar = to_dbar

        under_way.append((days[cast] + budget.delay_hours / 24, newest))
        following = _following(days, cast, standing, cast_ends, budget)
        while under_way and under_way[0][0] <= np.append(days, np.inf)[following] + _SLACK_DAYS:
            arrival, standing = under_way.popleft()
            following = _following(days, cast, standing, max(arrival, cast_ends), budget)
        cast = following
    table = pd.DataFrame(rows, taken, columns=["mode", "from_dbar", "to_dbar", *OUTPUTS])
    table.insert(0, "time", time_from_days(casts.days[taken]))
    return table


def _following(days: np.ndarray, cast: int, order: Order, earliest: float, budget: Budget) -> int:
    """The cast on offer that is nearest to when `order` falls due, within the limits if it can."""
    if order.mode == "stop":
        return len(days)
    earliest = max(earliest, days[cast] + budget.shortest_hours / 24) - _SLACK_DAYS
    first = max(cast + 1, int(np.searchsorted(days, earliest)))
    due = days[cast] + order.interval_hours / 24
    after = max(first, int(np.searchsorted(days, due - _SLACK_DAYS)))
    if after in (first, len(days)):
        return after
    too_late = days[after] - days[cast] > budget.longest_hours / 24 + _SLACK_DAYS
    return after - 1 if too_late or due - days[after - 1] < days[after] - due else after


def fixed_schedules(available: int, count: int) -> list[np.ndarray]:
    """Even schedules of `count` casts, in several phases, so that none is lucky."""
    phases = (np.arange(_PHASES) + 0.5) / _PHASES
    return [((np.arange(count) + phase) * available / count).astype(int) for phase in phases]


def oracle_schedule(inside: np.ndarray, count: int) -> np.ndarray:
    """`count` casts by one who knows the eddies: inside them first, and evenly elsewhere.

    `inside` is on (cast, crossing). Crossings take turns, so each is resolved before any is rich.
    """
    turn = np.full(len(inside), np.inf)
    for column in (*inside.T, ~inside.any(1)):
        # Steps of the golden ratio visit a stretch evenly, however early they are cut short.
        rank = np.argsort(np.argsort(np.arange(column.sum()) * 0.618034 % 1))
        is_crossing = inside[column].any()
        turn[column] = np.minimum(turn[column], rank + (0 if is_crossing else len(inside)))
    return np.sort(np.argsort(turn, kind="stable")[:count])


def compare_schedules(
    track: xr.Dataset, crossings: pd.DataFrame, taken: pd.DataFrame, *, estimates: bool = True
) -> pd.DataFrame:
    """A row each for the policy, a fixed schedule and an oracle.

    All three make as many casts over the same depth ranges, so they travel equally far, and
    shallow bursts earn no part of the gain. `estimates` adds what the catalogue makes of each.
    """
    start, _, end = crossing_days(crossings)
    inside = within(days_since_1970(track.time), start, end)

    def tally(casts: np.ndarray) -> dict[str, float]:
        hits = inside[casts].sum(0)
        return {
            "casts": len(casts),
            "metres": (taken.to_dbar - taken.from_dbar).abs().sum(),
            "casts_inside": inside[casts].any(1).sum(),
            "crossings_resolved": (hits >= RESOLVING_CASTS).sum(),
            "crossings_missed": (hits == 0).sum(),
        } | (_estimate_errors(track.isel(profile=casts), crossings) if estimates else {})

    schedules = {
        "policy": [taken.index.to_numpy()],
        "fixed": fixed_schedules(len(inside), len(taken)),
        "oracle": [oracle_schedule(inside, len(taken))],
    }
    rows = {name: pd.DataFrame(map(tally, each)).mean() for name, each in schedules.items()}
    table = pd.DataFrame(rows).T.rename_axis("schedule")
    return table.assign(gain=table.casts_inside / (table.casts_inside["fixed"] or np.nan))


def _estimate_errors(thinned: xr.Dataset, crossings: pd.DataFrame) -> dict[str, float]:
    try:
        found = find_crossings(screen_track(thinned)).crossings
    except InputError:
        found = crossings.iloc[:0]
    true, seen = np.nonzero(overlaps(crossings, found))
    errors = {"crossings_recovered": float(len(set(true)))}
    for name, column in (("chord_error_km", "chord_length"), ("core_error_m", "core_depth")):
        miss = found[column].to_numpy(float)[seen] - crossings[column].to_numpy(float)[true]
        errors[name] = pd.Series(np.abs(miss)).mean()
    return errors


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    """`compare_schedules`, by schedule, turned on its side for reading."""
    table = pd.DataFrame(comparison).drop("gain").round(1)
    return table.rename(lambda name: name.replace("_", " ")).reset_index(names="")


def gain_sentence(comparison: Comparison) -> str:
    """The result of `compare_schedules`, by schedule, in words."""
    if np.isnan(comparison["policy"]["gain"]):
        return "No gain can be given: a fixed schedule puts no cast inside an eddy on this drift."
    return (
        f"Gain: {comparison['policy']['gain']:.2f} times the casts inside eddies of a fixed "
        f"schedule of the same cost. An oracle reaches {comparison['oracle']['gain']:.2f}."
    )
