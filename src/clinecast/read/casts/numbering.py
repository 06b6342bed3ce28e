"""Tells which rows are one cast.

Besides its labels, time and position, a row has a `part`: a number that sets apart casts which
those do not, such as two descents of one file.
"""

import numpy as np
import pandas as pd

from clinecast.core.dates import HOUR_S, SECOND
from clinecast.core.months import DAY
from clinecast.read.casts.samples import LABELS

LONGEST_CAST_S = 6 * HOUR_S
BETWEEN_CASTS_S = 15 * 60
_WIDEST_CAST_DEG, _WIDEST_UNTIMED_CAST_DEG = 0.1, 0.02
_LEAP_STEPS = 3
_HALF_DAY = np.timedelta64(12, "h")


def numbered(rows: pd.DataFrame, *columns: str | np.ndarray) -> np.ndarray:
    """A number for each combination of the columns, in order of first appearance."""
    return rows.groupby(list(columns), sort=False, dropna=False).ngroup().to_numpy()


def streams(rows: pd.DataFrame) -> np.ndarray:
    """A number for the rows that may come from one instrument."""
    return numbered(rows, "table", *LABELS, "part")


def seconds(rows: pd.DataFrame) -> np.ndarray:
    return (rows["time"].to_numpy() - np.datetime64(0, "s")) / SECOND


def across_midnight(rows: pd.DataFrame) -> pd.Series:
    """The times, mended where a numbered cast has one date and a clock that passes midnight."""
    time, reach = rows["time"], pd.Timedelta(seconds=LONGEST_CAST_S / 2)
    noon = time.dt.floor("D") + _HALF_DAY
    is_late, is_early = time - noon > _HALF_DAY - reach, noon - time > _HALF_DAY - reach
    if not (is_late & (rows["cast"] != "")).any():
        return time
    cast = numbered(rows, streams(rows), noon.to_numpy())
    late_m, early_m = (rows["depth"].where(side).groupby(cast) for side in (is_late, is_early))
    goes_on = (late_m.min() > early_m.max()) | (late_m.max() < early_m.min())
    passes = (goes_on & (is_late | is_early).groupby(cast).all()).to_numpy()[cast]
    passes = passes & (rows["cast"] != "")
    # The date may be the start's or the end's. The casts on either side of it tell which.
    others = time.mask(passes)
    beside = pd.concat([others.ffill() - noon, others.bfill() - noon], axis=1) / DAY
    is_of_end = beside.mean(axis=1) < 0
    time = time.mask(passes & is_late & is_of_end, time - DAY)
    return time.mask(passes & is_early & ~is_of_end, time + DAY)


def cast_numbers(rows: pd.DataFrame) -> np.ndarray:
    """A number for each row's cast, in order of first appearance."""
    # Only a date can show that two files hold one cast.
    file = np.where(rows["time"].isna(), rows["table"], "")
    owner = numbered(rows, *LABELS, "part", file)
    stamp = numbered(rows, owner, "time", "lat", "lon")
    cast = numbered(rows, _joined_stamps(rows, owner, stamp))
    return numbered(rows, cast, _repeats(cast, rows))


def _joined_stamps(rows: pd.DataFrame, owner: np.ndarray, stamp: np.ndarray) -> np.ndarray:
    """Where each sample has its own time and position, a cast is a short run of them."""
    time_s = seconds(rows)
    order = np.lexsort((time_s, owner))
    longest_s = np.where(rows["cast"] != "", LONGEST_CAST_S, BETWEEN_CASTS_S)[order][1:]
    broken = (np.diff(time_s[order]) > longest_s) | (np.diff(owner[order]) != 0)
    broken |= _starts_again(np.diff(time_s[order]), np.diff(rows["depth"].to_numpy()[order]))
    run = np.empty(len(rows), np.intp)
    run[order] = np.append(0, np.cumsum(broken))
    samples = rows[["lat", "lon", "depth"]].assign(time=time_s, run=run)
    by_run, by_stamp = samples.groupby("run"), samples.groupby(stamp)
    extent = by_run.max() - by_run.min()
    stamp_range_m = by_stamp["depth"].max() - by_stamp["depth"].min()
    overlap = stamp_range_m.groupby(by_stamp["run"].first()).sum() > 1.2 * extent["depth"]
    # Under one cast's label and time, positions that come round again are the ship's on station.
    overlap &= (extent["time"] != 0) | (rows["cast"] == "").groupby(run).any()
    stays = (extent["depth"] == 0) | (by_run["depth"].nunique() <= by_run.size() / 3)
    widest_deg = np.where(extent["time"] > 0, _WIDEST_CAST_DEG, _WIDEST_UNTIMED_CAST_DEG)
    travels = extent[["lat", "lon"]].max(axis=1) > widest_deg
    labelled = order[(rows["cast"] != "").to_numpy()[order]]
    travels &= ~travels.index.isin(_drifting_runs(samples.iloc[labelled]))
    is_cast = ~(overlap | stays | travels | (extent["time"] > LONGEST_CAST_S)).to_numpy()
    return np.where(is_cast[run] & ~rows["moored"].to_numpy(), run, -1 - stamp)


def _drifting_runs(samples: pd.DataFrame) -> pd.Index:
    """Those that pass one way through their depths, on fixes that mostly lie close to the last."""
    steps = samples.groupby("run")[["lat", "lon", "depth"]].diff()
    step_deg, run = steps[["lat", "lon"]].abs().max(axis=1), samples["run"]
    step_m = steps["depth"].groupby(run)
    is_one_way = (step_m.min() >= 0) | (step_m.max() <= 0)
    creeps = step_deg.where(step_deg > 0).groupby(run).median() <= _WIDEST_UNTIMED_CAST_DEG
    return creeps.index[is_one_way & creeps]


def _starts_again(pause_s: np.ndarray, step_m: np.ndarray) -> np.ndarray:
    """Where a platform that samples one way only, as a glider may, has gone back unseen."""
    timed = pause_s > 0
    if timed.sum() <= len(pause_s) / 2:
        return np.zeros(len(pause_s), bool)
    back_m = -step_m * np.sign(np.median(step_m[timed]))
    leaps = back_m > _LEAP_STEPS * np.median(np.abs(step_m[timed]))
    return np.array(leaps & (pause_s > _LEAP_STEPS * np.median(pause_s[timed])))


def _repeats(cast: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """Counts up each time that a cast's rows leap back and go through the same depths again."""
    order = np.argsort(cast, kind="stable")
    cast, depth_m = cast[order], rows["depth"].to_numpy()[order]
    is_first = np.diff(cast, prepend=-1) != 0
    step = np.where(is_first, 0, np.sign(np.diff(depth_m, prepend=0)))
    heading = np.where(np.bincount(cast, step) < 0, -1, 1)[cast]
    piece = np.cumsum(is_first | (step == -heading)) - 1
    samples = pd.DataFrame({"cast": cast, "metre": depth_m.round(), "piece": piece})
    # Temperature and salinity may come in rows of their own.
    samples["measured"] = rows["temperature"].notna().to_numpy()[order]
    seen_before = samples.groupby(["cast", "metre", "measured"])["piece"].transform("min") < piece
    size, opens = np.bincount(piece), np.bincount(piece, is_first) > 0
    is_whole = (size >= 2) & (opens | (np.bincount(piece, seen_before) > size / 2))
    is_repeated = np.bincount(cast, ~is_whole[piece]) == 0
    repeat = np.empty(len(cast), np.intp)
    repeat[order] = np.where(is_repeated[cast], piece, -1)
    return repeat
