"""Finds the casts in a stream of raw scans, from how the instrument moved.

A raw stream holds time on deck, a soak, junk, and any number of descents and climbs. Rows that
only go down, only go up, or jump about as bottles do are no raw scans, and are left alone.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from clinecast.core.record import MEASURED
from clinecast.core.wording import counted
from clinecast.read.casts.numbering import BETWEEN_CASTS_S, LONGEST_CAST_S, seconds, streams
from clinecast.read.casts.samples import Casts
from clinecast.read.depths import depth_from_pressure

_FEWEST_SCANS = 20
_MORE_THAN_BOTTLES = 50
"""Fewer rows may be a rosette's, and must go evenly down and up to count as scans."""
_WIDEST_STEP_M = 2.5
"""Between scans that have no times of their own."""
_RAW_STEP_M = 0.2
"""Closer scans are put into bins."""
_FINEST_BIN_M = 0.09
"""Rows that never turn back are somebody's bins, unless they lie closer than this."""
_SHALLOW_CAST_M, _SHALLOW_BIN_M = 3.0, 0.25
_JUNK_M = 3.0
_MOMENT_S = 20
_SURFACE_M = 2.0
_SHORTEST_PROFILE_M = 5.0
_DEEPEST_SOAK_M = 20.0
_SALINITY_IN_AIR = 2.0
_ANOTHER_PLACE_DEG = 0.01


def split_scans(casts: Casts) -> None:
    """Replace raw scans by their casts, each with a `part` number, one time and one position."""
    rows = casts.rows
    stream = streams(rows)
    order = np.argsort(stream, kind="stable")
    order = order[~rows["moored"].to_numpy()[order]]
    if len(order) < 2:
        return
    depth_m, time_s = rows["depth"].to_numpy()[order], seconds(rows)[order]
    salinity, stream = rows["salinity"].to_numpy()[order], stream[order]
    starts = _run_starts(stream, time_s, rows[["lat", "lon"]].to_numpy()[order])
    ends = np.append(starts[1:], len(order))
    on_its_own = _profiles_unattended(stream[starts], time_s[starts], time_s[ends - 1])
    on_its_own |= casts.feature.startswith("trajectory")
    # An instrument's own file holds no bottles, however few its rows.
    from_ctd = rows["scanned"].to_numpy()[order][starts]

    raw, profiles = np.zeros(len(rows), bool), []
    for run in np.flatnonzero(ends - starts >= np.where(from_ctd, 3, _FEWEST_SCANS)):
        scans = np.arange(starts[run], ends[run])
        if _is_raw(depth_m[scans], time_s[scans], from_ctd[run]):
            raw[order[scans]] = True
            scans = scans[_in_water(depth_m[scans], salinity[scans])]
            if _hangs_in_waves(depth_m[scans], time_s[scans]):
                profiles.append(order[scans])
            else:
                profiles += [
                    order[scans[profile]] for profile in _profiles(depth_m[scans], on_its_own[run])
                ]
    if not raw.any():
        return
    # Between its casts, an instrument may log a while on deck or at the surface.
    range_m = np.array([np.ptp(rows["depth"].to_numpy()[profile]) for profile in profiles])
    least_m = min(_SURFACE_M / 2, range_m.max(initial=0) / 5)
    profiles = [
        profile for profile, length_m in zip(profiles, range_m, strict=True) if length_m >= least_m
    ]
    found = [_as_casts(rows, profiles)] if profiles else []
    casts.rows = pd.concat([rows[~raw], *found]).sort_index(kind="stable")
    # The scan at a turn ends one cast and begins the next.
    kept = len(np.unique(np.concatenate(profiles))) if profiles else 0
    casts.notes.append(
        f"Found {counted(len(profiles), 'cast')} in {raw.sum():,} raw scans, and left "
        f"out {raw.sum() - kept:,} scans: on deck, soaking, junk or going back."
    )
    if found and len(found[0]) < sum(map(len, profiles)):
        casts.notes.append("Averaged raw scans into bins, by their median.")


def _run_starts(stream: np.ndarray, time_s: np.ndarray, position_deg: np.ndarray) -> np.ndarray:
    """Where the rows stop following on from one another."""
    pause_s = np.diff(time_s)
    moved = (np.abs(np.diff(position_deg, axis=0)) > _ANOTHER_PLACE_DEG).any(axis=1)
    broken = (np.diff(stream) != 0) | (np.abs(pause_s) > BETWEEN_CASTS_S) | (moved & ~(pause_s > 0))
    return np.append(0, np.flatnonzero(broken) + 1)


def _profiles_unattended(stream: np.ndarray, first_s: np.ndarray, last_s: np.ndarray) -> np.ndarray:
    """For each run, whether its instrument hardly rests, as a glider or a moored profiler."""
    runs = pd.DataFrame({"first": first_s, "last": last_s, "busy": last_s - first_s})
    by_stream = runs.groupby(stream)
    span_s = by_stream["last"].transform("max") - by_stream["first"].transform("min")
    busy_s = by_stream["busy"].transform("sum")
    return np.array((span_s > LONGEST_CAST_S) & (busy_s > span_s / 2))


def _is_raw(depth_m: np.ndarray, time_s: np.ndarray, from_ctd: bool) -> bool:
    step_m, range_m = np.diff(depth_m), np.ptp(depth_m)
    against = min((step_m > 0).sum(), (step_m < 0).sum())
    is_brief = not time_s[-1] - time_s[0] > LONGEST_CAST_S
    if not is_brief and range_m < _SURFACE_M:
        return False
    if not against:
        return is_brief and 0 < range_m / len(step_m) < _FINEST_BIN_M
    # Finished casts, laid end to end, turn back only by leaping to the next one's start.
    back_m = np.abs(step_m[step_m * np.sign(np.median(step_m) or 1) < 0])
    usual_m = np.median(np.abs(step_m))
    leaps_back = np.median(back_m) > max(3 * usual_m, _RAW_STEP_M)
    if not from_ctd and leaps_back and against < len(step_m) / 3:
        return False
    if from_ctd:
        return True
    wide_m = np.quantile(np.abs(step_m), 0.9)
    is_timed = (np.diff(time_s) > 0).mean() > 0.9
    # A glider sends home only a few samples of each dive and climb, but they keep their heading.
    keeps_heading = (step_m[1:] * step_m[:-1] > 0).mean() > 2 / 3
    widest_share = 0.35 if is_timed and keeps_heading else 0.15
    if against <= 3 or wide_m > max(widest_share * range_m, _RAW_STEP_M):
        return False
    if len(depth_m) < _MORE_THAN_BOTTLES:
        turns_once = np.count_nonzero(np.diff(np.sign(step_m[step_m != 0]))) == 1
        return bool(turns_once and wide_m <= min(2 * usual_m, _WIDEST_STEP_M))
    return bool(is_timed or wide_m <= _WIDEST_STEP_M)


def _in_water(depth_m: np.ndarray, salinity: np.ndarray) -> np.ndarray:
    """False for scans in the air, and for pressures that leap away from their neighbours."""
    around_m = pd.Series(depth_m).rolling(7, center=True, min_periods=1).median().to_numpy()
    junk = np.abs(depth_m - around_m) > max(_JUNK_M, 5 * np.quantile(abs(np.diff(depth_m)), 0.9))
    is_salt = (salinity > 5 * _SALINITY_IN_AIR).any()
    dry = (depth_m < 0) | (is_salt & (salinity < _SALINITY_IN_AIR) & (depth_m < _SURFACE_M / 4))
    return ~junk & ~dry


def _hangs_in_waves(depth_m: np.ndarray, time_s: np.ndarray) -> bool:
    """Whether the instrument only hung in the waves for a moment, and made no descent."""
    return len(depth_m) > 0 and np.ptp(depth_m) < _SHALLOW_CAST_M and 0 < np.ptp(time_s) < _MOMENT_S


def _turns(depth_m: np.ndarray) -> list[int]:
    """The scans at which the instrument turned round, by more than a ship's heave."""
    heave_m = np.clip(0.2 * np.ptp(depth_m), 0.5, _SURFACE_M)
    depths = depth_m.tolist()
    # Far down, a cast may be hauled in a little and go on.
    enough = np.clip(0.3 * depth_m, heave_m, 50).tolist()
    turns, top, bottom, heading = [], 0, 0, 0
    for scan, depth in enumerate(depths):
        top = scan if depth <= depths[top] else top
        bottom = scan if depth > depths[bottom] else bottom
        if heading <= 0 and depth - depths[top] > enough[top]:
            turns.append(top)
            heading, bottom = 1, scan
        elif heading >= 0 and depths[bottom] - depth > enough[bottom]:
            turns.append(bottom)
            heading, top = -1, scan
    return [*turns, bottom if heading > 0 else top] if turns else []


def _profiles(depth_m: np.ndarray, with_climbs: bool) -> list[np.ndarray]:
    """The scans of each cast. A lowered instrument climbs through its own wake."""
    if not len(depth_m):
        return []
    turns = _turns(depth_m)
    if not turns:
        return [np.arange(len(depth_m))]
    shortest_m = min(_SHORTEST_PROFILE_M, 0.2 * np.ptp(depth_m))
    moves = [(a, b) for a, b in pairwise(turns) if abs(depth_m[b] - depth_m[a]) >= shortest_m]
    descents = [(first, last) for first, last in moves if depth_m[last] > depth_m[first]]
    soaks = {one for one, later in pairwise(descents) if _is_soak(depth_m, *one, *later)}
    profiles, longest_m = [], 0.0
    for first, last in moves:
        scans, length_m = np.arange(first, last + 1), abs(depth_m[last] - depth_m[first])
        if depth_m[last] > depth_m[first]:
            longest_m = max(longest_m, length_m)
            if (first, last) not in soaks:
                profiles.append(scans[_in_new_water(depth_m[scans])])
        elif with_climbs or (longest_m < length_m / 2 and length_m > np.ptp(depth_m) / 2):
            profiles.append(scans[::-1][_in_new_water(depth_m[scans[::-1]])][::-1])
    return profiles


def _is_soak(depth_m: np.ndarray, start: int, bottom: int, back: int, next_bottom: int) -> bool:
    """Whether the first of two descents only wetted the sensors for the second."""
    if depth_m[bottom] > min(_DEEPEST_SOAK_M, 0.8 * depth_m[next_bottom]):
        return False
    wet_m = depth_m[start:back][depth_m[start:back] > depth_m[bottom] / 4]
    waited = (wet_m > np.quantile(wet_m, 0.9) - 0.1 * depth_m[bottom]).mean() > 0.4
    return bool(waited or depth_m[bottom] < depth_m[next_bottom] / 3)


def _in_new_water(depth_m: np.ndarray) -> np.ndarray:
    """The scans of a descent that follow any wait at the surface, and lie below all before."""
    below_top_m = depth_m - depth_m[0]
    at_top = below_top_m < _SURFACE_M
    next_down = ~at_top & (below_top_m < 2 * _SURFACE_M)
    start = 0
    if next_down.any() and at_top.sum() > 3 * next_down.sum() + _FEWEST_SCANS:
        start = np.flatnonzero(depth_m <= np.median(depth_m[at_top]))[-1]
    return start + np.flatnonzero(depth_m[start:] >= np.maximum.accumulate(depth_m[start:]))


def _as_casts(rows: pd.DataFrame, profiles: list[np.ndarray]) -> pd.DataFrame:
    scans = rows.iloc[np.concatenate(profiles)].copy()
    scans["part"] = (
        rows["part"].max() + 1 + np.repeat(np.arange(len(profiles)), list(map(len, profiles)))
    )
    by_profile = scans.groupby("part")
    metadata = ["time", "lat", "lon"]
    scans[metadata] = by_profile[metadata].transform("first")
    range_m = by_profile["depth"].transform("max") - by_profile["depth"].transform("min")
    # Scans that were left out on the way count too.
    taken = np.repeat(
        [profile[-1] - profile[0] + 1 for profile in profiles], list(map(len, profiles))
    )
    step_m = (range_m / taken).groupby(scans["table"].to_numpy()).transform("median")
    is_dense = (step_m < _RAW_STEP_M).to_numpy()
    size = np.where(range_m < _SHALLOW_CAST_M, _SHALLOW_BIN_M, 1.0)[is_dense]
    return pd.concat([scans[~is_dense], _binned(scans[is_dense], size)])


def _binned(scans: pd.DataFrame, size: np.ndarray) -> pd.DataFrame:
    """Bins of pressure or, where the file has depths of its own, of those."""
    lat_deg = scans["lat"].to_numpy()
    derived_m = depth_from_pressure(scans["pressure"].to_numpy(), lat_deg)
    by_pressure = np.abs(derived_m - scans["depth"].to_numpy()) <= 0.005 * derived_m
    centre = np.floor(np.where(by_pressure, scans["pressure"], scans["depth"]) / size + 0.5) * size
    scans = scans.assign(
        pressure=np.where(by_pressure, centre, np.nan),
        depth=np.where(by_pressure, np.abs(depth_from_pressure(centre, lat_deg)), centre),
    )
    medians = scans.groupby(["part", "depth"])[list(MEASURED)].transform("median")
    scans[list(MEASURED)] = medians.to_numpy()
    return scans.drop_duplicates(["part", "depth"])
