"""Finds moored sensors, and gives each one depth for as long as it stays there.

A moored sensor's pressure follows the tide and the current, and would otherwise make a level of
every sample.
"""

import numpy as np
import pandas as pd

from clinecast.core.dates import DAY_S, HOUR_S
from clinecast.read.casts.levels import usual_reach_m
from clinecast.read.casts.numbering import BETWEEN_CASTS_S, numbered, seconds, streams
from clinecast.read.casts.samples import Casts

_FEWEST_TIMES = 20
_MOST_SENSORS = 30
_SHORTEST_STAY_S = 3 * HOUR_S
_LONGEST_PAUSE_S = 3 * DAY_S
_WAVES_M, _TIDE_M = 1.0, 5.0
"""The most that a moored sensor's depth usually varies within an hour, and within a day."""
_IN_AIR_M = 0.3
_SLOWEST_CAST_M_S = 0.02


def find_moored_sensors(casts: Casts) -> None:
    """Mark the rows of moored sensors as `moored`, at their usual depths."""
    rows = casts.rows
    time_s, depth_m = seconds(rows), rows["depth"].to_numpy()
    stream = _instruments(streams(rows), time_s)
    # On a chain, a sensor is known by its place among those that report together.
    together = rows.groupby([stream, time_s], dropna=False)["depth"]
    count = together.transform("size").to_numpy()
    sensor = numbered(rows, stream, count, together.rank(method="first").to_numpy())
    possible = np.flatnonzero(
        (np.bincount(sensor)[sensor] >= _FEWEST_TIMES)
        & (count <= _MOST_SENSORS)
        & (time_s == time_s)
    )
    usual_m, moored = depth_m.copy(), np.zeros(len(rows), bool)
    for members in pd.Series(possible).groupby(sensor[possible]).indices.values():
        series = possible[members][np.argsort(time_s[possible[members]])]
        if (found_m := _usual_depths(time_s[series], depth_m[series])) is not None:
            usual_m[series], moored[series] = found_m, True
    # The tide lifts a whole chain alike. A sensor that differs may have been taken for another.
    offset_m = pd.Series(depth_m - usual_m)
    in_step = abs(offset_m - offset_m.groupby([stream, time_s]).transform("median")) <= _WAVES_M
    usual_m = np.where((count == 1) | (in_step & (abs(offset_m) <= _TIDE_M)), usual_m, depth_m)
    wobbles = moored & (usual_m != depth_m)
    for one in np.unique(stream[wobbles & (count > 1)]):
        levels_m = np.unique(usual_m[(stream == one) & moored & np.isfinite(usual_m)])
        rest = np.flatnonzero((stream == one) & ~moored)
        nearest_m = levels_m[np.searchsorted((levels_m[1:] + levels_m[:-1]) / 2, depth_m[rest])]
        is_near = np.abs(nearest_m - depth_m[rest]) <= usual_reach_m(nearest_m)
        usual_m[rest[is_near]] = nearest_m[is_near]
    pressure = rows["pressure"].where(usual_m == depth_m)
    casts.rows = rows.assign(depth=usual_m, pressure=pressure, moored=moored)
    if wobbles.any():
        casts.notes.append("Put each moored sensor at its median depth, deployment by deployment.")
        casts.drop(np.isnan(usual_m), "taken while a moored sensor was away from its depth")


def _instruments(stream: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """Splits a stream where its clock starts again, if it holds long series end to end."""
    restarts = np.cumsum(np.diff(time_s, prepend=np.nan) < 0)
    is_series = np.median(np.unique(restarts, return_counts=True)[1]) >= _FEWEST_TIMES
    return stream + (stream.max() + 1) * restarts * is_series


def _usual_depths(time_s: np.ndarray, depth_m: np.ndarray) -> np.ndarray | None:
    """The depth of each sample's deployment, NaN on the way there; None if it is not moored."""
    step_m = np.abs(np.diff(depth_m))
    shortest_s = BETWEEN_CASTS_S if np.ptp(depth_m) < _WAVES_M / 2 else _SHORTEST_STAY_S
    if time_s[-1] - time_s[0] < shortest_s or np.median(np.diff(time_s)) > DAY_S:
        return None
    day = ((time_s - time_s[0]) // DAY_S).astype(int)
    changes_m = step_m[step_m > 0]
    # A gauge that reads whole metres flickers between them, where a stated depth stays.
    flickers = len(changes_m) >= _FEWEST_TIMES and np.median(changes_m) <= _WAVES_M
    if len(changes_m) <= min(len(step_m) / 10, day[-1]) and not flickers:
        return depth_m
    tide_m = max(_TIDE_M, 0.05 * float(np.median(depth_m)))
    if (
        np.quantile(step_m, 0.9) > tide_m
        or _usual_spread_m(depth_m, time_s // HOUR_S) > _WAVES_M
        or _usual_spread_m(depth_m, day) > 1.5 * tide_m
        or _makes_casts(time_s, depth_m)
    ):
        return None
    depths = pd.Series(depth_m)
    deployment = _deployments(depths.groupby(day).median())[day]
    pauses = np.cumsum(np.diff(time_s, prepend=time_s[0]) > _LONGEST_PAUSE_S)
    usual_m = depths.groupby([deployment, pauses]).transform("median").round(1).to_numpy()
    # On the day of a move, a sample belongs with the day before or the day after.
    by_day = pd.Series(usual_m).groupby(day).first()
    for beside in (by_day.shift(1), by_day.shift(-1)):
        other_m = beside.loc[day].to_numpy()
        usual_m = np.where(abs(other_m - depth_m) < abs(usual_m - depth_m) / 2, other_m, usual_m)
    away = np.abs(depth_m - usual_m) > 2 * tide_m
    if away.mean() > 0.1:
        return None
    in_air = (depth_m < _IN_AIR_M) & (np.quantile(depth_m, 0.75) > _WAVES_M + _IN_AIR_M)
    return np.where(away | in_air, np.nan, usual_m)


def _makes_casts(time_s: np.ndarray, depth_m: np.ndarray) -> bool:
    """Whether it only rests between casts, on deck or parked. A mooring goes down and up once."""
    resting_m = np.median(depth_m)
    away = np.abs(depth_m - resting_m)[1:] > (_WAVES_M if resting_m < _IN_AIR_M else _TIDE_M)
    moving = away & (np.abs(np.diff(depth_m)) > _SLOWEST_CAST_M_S * np.diff(time_s))
    trips = (np.diff(away.astype(int), prepend=0) == 1).sum()
    is_casting = moving.sum() >= max(_FEWEST_TIMES, away.sum() / 3, 5 * trips)
    return bool(is_casting and (trips > 2 or resting_m < _IN_AIR_M))


def _usual_spread_m(depth_m: np.ndarray, period: np.ndarray) -> float:
    by_period = pd.Series(depth_m).groupby(period)
    return float((by_period.quantile(0.75) - by_period.quantile(0.25)).median())


def _deployments(daily_m: pd.Series) -> np.ndarray:
    """By day, a number that changes when the sensor is found at another depth."""
    deployment = np.zeros(daily_m.index[-1] + 1, int)
    firsts_m: list[float] = []
    current, before_m = 0, np.inf
    for day, depth_m in zip(daily_m.index, daily_m, strict=True):
        reach_m = usual_reach_m(depth_m)
        if abs(depth_m - before_m) > reach_m:
            # A mooring that a current has pulled down comes back to a depth that it had.
            known = np.flatnonzero(np.abs(np.array(firsts_m) - depth_m) <= reach_m)
            current = known[0] if len(known) else len(firsts_m)
            firsts_m += [] if len(known) else [depth_m]
        deployment[day], before_m = current, depth_m
    return deployment
