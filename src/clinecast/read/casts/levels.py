"""Chooses depth levels for casts, and gives each cast's value at them.

A value at a level depends on its own cast alone, and the levels of a long record on earlier
years alone, so that a later cast never changes an earlier step.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.dates import YEAR
from clinecast.read.depths import DEEPEST_M, standard_levels

MOST_SAMPLED_LEVELS = 60
"""More than this many in a long record means CTD profiles, which go onto standard levels."""
_MOST_OWN_LEVELS, _MOST_OWN_VALUES = 200, 20_000_000
_MOST_BOTTLES = 24
_FEWEST_SENSOR_DAYS = 10
_FINE_AIMS_M = 20
"""Deeper bottles are aimed at multiples of 5 m."""
_HANDOVER_DAYS = 2
_USUAL_SHARE = 0.7
"""Of the samples, at least this share must lie at the levels chosen for them."""


class Levels(NamedTuple):
    depth_m: np.ndarray
    reach_m: np.ndarray
    """How far from a level a sample may lie and still stand for it."""
    since: np.ndarray | None = None
    """The time from which each level is in use."""
    interpolate: bool = False


def usual_reach_m(depth_m: np.ndarray | float) -> np.ndarray:
    return np.maximum(2.5, 0.05 * depth_m)


def _spaced(depth_m: np.ndarray, interpolate: bool = False) -> Levels:
    gaps = np.diff(depth_m, prepend=-np.inf, append=np.inf)
    reach_m = np.minimum(usual_reach_m(depth_m), np.minimum(gaps[:-1], gaps[1:]) / 2)
    return Levels(depth_m, reach_m, None, interpolate)


def given_levels(depth_m: tuple[float, ...]) -> Levels:
    return _spaced(np.array(depth_m), interpolate=True)


def own_levels(rows: pd.DataFrame) -> Levels:
    """Every depth that was sampled or, for CTD casts that share few, whole metres."""
    depth_m = np.unique(rows["depth"].round(3))
    casts = rows["number"].nunique()
    bottles_fit = (
        _are_bottles(rows) and casts * rows["place"].nunique() * len(depth_m) <= _MOST_OWN_VALUES
    )
    if casts == 1 or len(depth_m) <= _MOST_OWN_LEVELS or bottles_fit:
        return Levels(depth_m, np.full(len(depth_m), 1e-3))
    whole_m = np.unique(depth_m.round()) + 0.0
    return Levels(whole_m, np.full(len(whole_m), 0.5), None, True)


def _are_bottles(rows: pd.DataFrame) -> bool:
    return bool(rows.groupby("number").size().median() <= _MOST_BOTTLES)


def _target_depths(opening: pd.DataFrame) -> np.ndarray:
    """The depths that bottles were aimed at and missed by a little; none if they had no aim."""
    if not _are_bottles(opening):
        return np.empty(0)
    visit = opening.groupby(["place", opening["time"].dt.floor("D")]).ngroup().to_numpy()
    depth_m = opening["depth"].to_numpy()
    deepest_m = pd.Series(depth_m).groupby(visit).max().to_numpy()
    aims_m = np.unique(np.where(depth_m < _FINE_AIMS_M, depth_m.round(), (depth_m / 5).round() * 5))
    scores = [(1 - abs(depth_m - aim_m) / usual_reach_m(aim_m)).clip(0).sum() for aim_m in aims_m]
    targets_m, claimed = [], np.zeros(len(depth_m), bool)
    for aim_m in aims_m[np.argsort(scores)[::-1]]:
        reach_m = usual_reach_m(aim_m)
        near = (abs(depth_m - aim_m) <= reach_m) & ~claimed
        reached = (deepest_m >= aim_m - reach_m).sum()
        if len(np.unique(visit[near])) >= max(_USUAL_SHARE * reached, 4):
            targets_m.append(aim_m)
            claimed |= near
    return np.sort(targets_m) + 0.0 if claimed.mean() >= _USUAL_SHARE else np.empty(0)


def survey_levels(rows: pd.DataFrame, opening_end: np.datetime64) -> Levels:
    """The depths that the opening casts usually sampled, and those that later became usual."""
    opening = rows[rows["time"] <= opening_end]
    for decimals in (3, 0):
        usual_m = _usual_depths(opening, decimals)
        covered = opening["depth"].round(decimals).isin(usual_m).mean()
        if covered >= _USUAL_SHARE and len(usual_m) <= MOST_SAMPLED_LEVELS:
            break
    else:
        usual_m = _target_depths(opening)
    if not len(usual_m):
        standard = _spaced(standard_levels(DEEPEST_M), interpolate=True)
        reached = standard.depth_m - standard.reach_m <= rows["depth"].max()
        return standard._replace(
            depth_m=standard.depth_m[reached], reach_m=standard.reach_m[reached]
        )
    depth_m, reach_m = map(list, _spaced(usual_m)[:2])
    times = rows["time"].to_numpy()
    since = [times.min()] * len(depth_m)
    for end in np.arange(opening_end + YEAR, times.max(), YEAR):
        recent = rows[(times <= end) & (times > end - 2 * YEAR)]
        for new_m in _usual_depths(recent, decimals, fewest=4):
            apart_m = np.abs(np.array(depth_m) - new_m)
            if (apart_m >= np.array(reach_m) + usual_reach_m(new_m)).all():
                depth_m, reach_m = [*depth_m, new_m], [*reach_m, usual_reach_m(new_m)]
                since.append(end + 1)
    order = np.argsort(depth_m)
    return Levels(*(np.array(values)[order] for values in (depth_m, reach_m, since)))  # type: ignore[arg-type]


def sensor_levels(rows: pd.DataFrame, opening_end: np.datetime64) -> Levels:
    """For loggers: each sensor's depth from its first value on, however short its life.

    A sensor that takes over from another, at nearly the same depth, continues that level.
    """
    samples = rows.assign(depth=rows["depth"].round(3), day=rows["time"].dt.floor("D"))
    lives = samples.groupby("depth")["day"].agg(["min", "nunique", "size"])
    lives = lives[lives["nunique"] >= _FEWEST_SENSOR_DAYS].sort_values("min", kind="stable")
    if lives["size"].sum() < _USUAL_SHARE * len(samples):
        return survey_levels(rows, opening_end)
    days_at = samples[samples["depth"].isin(lives.index)].groupby("depth")["day"].unique()
    levels: dict[float, np.ndarray] = {}
    for sensor_m in lives.index:
        days = np.asarray(days_at[sensor_m])
        vacant_m = [
            level_m
            for level_m, taken in levels.items()
            if abs(level_m - sensor_m) <= usual_reach_m(level_m)
            and np.isin(days, taken).sum() <= _HANDOVER_DAYS
        ]
        level_m = min(vacant_m, key=lambda level_m: abs(level_m - sensor_m), default=sensor_m)
        levels[level_m] = np.union1d(levels.get(level_m, days), days)
        if len(levels) > MOST_SAMPLED_LEVELS:
            return survey_levels(rows, opening_end)
    return _spaced(np.array(sorted(levels)))


def _usual_depths(rows: pd.DataFrame, decimals: int, fewest: int = 2) -> np.ndarray:
    """Depths sampled by half of the casts that reach them, or by half of one station's."""
    depth_m, level = np.unique(rows["depth"].to_numpy().round(decimals) + 0.0, return_inverse=True)
    _, first, cast = np.unique(rows["number"].to_numpy(), return_index=True, return_inverse=True)
    if not len(cast):
        return depth_m
    cast, level = np.divmod(np.unique(cast * len(depth_m) + level), len(depth_m))
    is_deepest = np.diff(cast, append=-1) != 0
    sampled = np.bincount(level, minlength=len(depth_m))
    reached = np.bincount(level[is_deepest], minlength=len(depth_m))[::-1].cumsum()[::-1]
    usual = (sampled >= reached / 2) & (sampled >= min(fewest, len(first)))
    # The few deepest casts share their last depth by chance, unless it is a round one.
    usual &= (depth_m % 5 == 0) | (sampled >= len(first) / 10)
    # A cast's last sample is often just wherever the floor was, unless it keeps the cast's spacing.
    gap_m = np.diff(depth_m[level], prepend=np.nan)
    planned = ~is_deepest | (np.diff(gap_m, prepend=np.nan) == 0)
    station = rows["place"].to_numpy()[first]
    pairs, count = np.unique((station[cast] * len(depth_m) + level)[planned], return_counts=True)
    own = (count >= np.bincount(station)[pairs // len(depth_m)] / 2) & (count >= 4)
    usual[pairs[own] % len(depth_m)] = True
    return depth_m[usual]


def at_levels(
    cast: np.ndarray, depth_m: np.ndarray, values: np.ndarray, count: int, levels: Levels
) -> np.ndarray:
    """float32 on (cast, level), from samples in order of cast and depth."""
    result = np.full((count, len(levels.depth_m)), np.nan, np.float32)
    if not len(cast):
        return result
    # Casts are laid end to end, far enough apart that no level can reach into another cast.
    along, starts = cast * 4.0 * DEEPEST_M + depth_m, np.arange(count) * 4.0 * DEEPEST_M
    along = np.concatenate([[-1e15], along, [1e15]])
    values = np.pad(values, 1)
    change = np.diff(values)
    for column, level_m, reach_m in zip(result.T, levels.depth_m, levels.reach_m, strict=True):
        below = np.searchsorted(along, starts + level_m)
        up_m, down_m = starts + level_m - along[below - 1], along[below] - starts - level_m
        nearest = np.where(up_m < down_m, values[below - 1], values[below])
        column[:] = np.where((up_m < reach_m) | (down_m <= reach_m), nearest, np.nan)
        if levels.interpolate:
            between = values[below - 1] + change[below - 1] * up_m / (up_m + down_m)
            close = up_m + down_m < 4 * usual_reach_m(level_m)
            column[close] = between[close]
    return result
