"""Puts right the dates of casts whose clock was wrong, from their numbers and their positions.

A platform counts its casts, so time that runs backwards along the count is a fault. Time that leaps
forwards is a silence, unless neither the count nor the drift has moved on with it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.dates import DAY_S
from clinecast.core.track import (
    FASTEST_KM_PER_DAY,
    FIX_ERROR_KM,
    days_since_1970,
    distance_km,
    is_counted,
    mostly_rises,
    time_from_days,
)
from clinecast.read.tracks.cadence import (
    JUMP_COST,
    LATE_DAYS,
    LONGEST_PERIOD,
    NEIGHBOURS,
    Cadence,
    is_years,
)
from clinecast.read.tracks.positions import possible_positions

SHORT_RUN = 5
"""Casts. After more than these on a new clock, a leap is taken for a silence."""
_LEAST_ERROR_DAYS = 1 - LATE_DAYS
_LONGEST_ORDER_DAYS = 10.0
"""A shorter gap that is off the schedule may be a new schedule."""
_DEPLOYMENT_DAYS = 2.0
"""The first cast is often a trial, this long before the schedule starts at most."""
_MOORED_KM_PER_DAY = 0.5
_DETOUR_KM = 20.0
_LONGEST_LEG_KM = 100.0
"""Legs count for no more than this, so that one false position settles nothing."""


@dataclass(frozen=True)
class Stamps:
    """What a platform said of its casts, in the order in which it took them."""

    days: np.ndarray
    """0 where there is no date, as a clock that has been reset would say."""
    number: np.ndarray
    lon_deg: np.ndarray
    lat_deg: np.ndarray
    row: np.ndarray
    """Each cast's place in the Track."""
    counted: bool
    """Whether the numbers are the platform's own, and so show missing casts."""

    @classmethod
    def of(cls, track: xr.Dataset) -> Self:
        """By number or, where the numbers are no count of a drift, by time."""
        days, number = np.nan_to_num(days_since_1970(track.time)), track.profile.values
        lon, lat = possible_positions(track)
        row = np.argsort(days, kind="stable")
        by_time = cls(days[row], np.arange(len(row)), lon[row], lat[row], row, counted=False)
        if number.dtype.kind not in "iu" or len(np.unique(number)) < len(number):
            return by_time
        row = np.argsort(number)
        counted = is_counted(track)
        by_number = cls(days[row], number[row].astype(int), lon[row], lat[row], row, counted)
        detour_km = by_number.path_km() - by_time.path_km()
        drifts = not by_time.usual_km_per_day() > FASTEST_KM_PER_DAY
        # Mere order of input needs the positions on its side; numbers, only that they don't object.
        trusted = mostly_rises(by_number.days) and drifts and detour_km < _DETOUR_KM * counted
        return by_number if trusted else by_time

    def only(self, casts: slice) -> Self:
        arrays = (self.days, self.number, self.lon_deg, self.lat_deg, self.row)
        days, number, lon, lat, row = (array[casts] for array in arrays)
        return type(self)(days, number, lon, lat, row, self.counted)

    def legs_km(self) -> np.ndarray:
        lon, lat = self.lon_deg, self.lat_deg
        return distance_km(lon[:-1], lat[:-1], lon[1:], lat[1:])

    def path_km(self) -> float:
        fixed = np.isfinite(self.lon_deg)
        lon, lat = self.lon_deg[fixed], self.lat_deg[fixed]
        legs = distance_km(lon[:-1], lat[:-1], lon[1:], lat[1:])
        return float(np.minimum(legs, _LONGEST_LEG_KM).sum())

    def usual_km_per_day(self) -> float:
        gaps = pd.Series(np.diff(self.days))
        return (self.legs_km() / gaps.where(gaps > 0)).dropna().median()


def mend_clocks(
    track: xr.Dataset, now: np.datetime64 | None = None
) -> tuple[xr.Dataset, list[str]]:
    """The Track with its true times, in their order, and a line if any changed."""
    stamps = Stamps.of(track)
    days = true_days(stamps, np.inf if now is None else float(days_since_1970(now)))
    wrong = np.flatnonzero(np.abs(days - stamps.days) > 1 / DAY_S)
    if not wrong.size:
        return track, []
    time, rows = track.time.values.copy(), stamps.row[wrong]
    time[rows] = time_from_days(days[wrong])
    said, taken = (np.datetime_as_string(t[rows[0]], "m") for t in (track.time.values, time))
    note = (
        f"Redated casts whose clock disagrees with their neighbours: {len(rows):,}. Cast "
        f"{track.profile.values[rows[0]]} says {said.replace('NaT', 'no date')}, and was taken to "
        f"be of {taken}."
    )
    return track.assign_coords(time=track.time.copy(data=time)).sortby("time"), [note]


def true_days(stamps: Stamps, now_days: float = np.inf) -> np.ndarray:
    """The casts' times, in the order of `stamps`."""
    days = stamps.days.copy()
    if len(days) < 2:
        return days
    cadence = Cadence.of(stamps.days, stamps.number, counted=stamps.counted)
    # Undoing a step back may turn a leap beside it into another, but each is undone only once.
    done = np.zeros(len(days) - 1, bool)
    while (backwards := cadence.runs_back(np.diff(days)) & ~done).any():
        done[backwards.argmax()] = True
        _undo_step_back(days, int(backwards.argmax()), cadence, done)
    leaps = np.flatnonzero(np.diff(days) > cadence.longest)
    # From the middle outwards, so that each cast is set against one that is already right.
    for step in leaps[np.argsort(np.abs(leaps - len(days) / 2))]:
        _undo_leap(days, step, cadence, stamps, now_days)
    if not stamps.counted:
        _undo_stray_years(days, stamps)
    return days


def unsettled_casts(stamps: Stamps) -> np.ndarray:
    """The casts at which the dates so far may have been read otherwise than in hindsight."""
    gaps = pd.Series(np.diff(stamps.days, prepend=np.nan))
    shortest = gaps.shift().rolling(LONGEST_PERIOD).min().fillna(0)
    jump = (gaps <= 0) | (gaps > shortest + _LEAST_ERROR_DAYS)
    return np.flatnonzero(jump.rolling(NEIGHBOURS, min_periods=1).max())


def _shift(days: np.ndarray, step: int, other: int, error: float) -> None:
    """Take `error` out of one step and add it to another; -1 and the last stand for the ends."""
    if other > step:
        days[step + 1 : other + 1] -= error
    else:
        days[other + 1 : step + 1] += error


def _undo_step_back(days: np.ndarray, step: int, cadence: Cadence, done: np.ndarray) -> None:
    """Move the casts between this step and the one where the clock went wrong, or came right."""
    gaps = np.diff(days)
    others, before = np.arange(-1, len(days)), cadence.cost(gaps)
    # Another fault's jump is no partner for this one, so reaching past one costs as much as it.
    wild = cadence.runs_back(gaps) | (gaps > cadence.longest + _LEAST_ERROR_DAYS)
    passed = np.pad(wild, 1).cumsum()
    between = np.where(others > step, np.roll(passed, 1) - passed[step + 1], passed[step] - passed)
    reach = np.abs(others - step) + JUMP_COST * between
    best = (np.inf, 0, 0.0)
    errors, costs = cadence.errors(gaps[step], step, latest=step == len(gaps) - 1)
    for error, cost in zip(errors, costs, strict=True):
        change = cadence.cost(gaps + error) - before
        change[cadence.runs_back(gaps + error) & (done | (before < JUMP_COST))] = np.inf
        change[step] = np.inf
        # Across many missing numbers, it may be the count that started again.
        to_end = 0 if cadence.casts[step] <= SHORT_RUN or is_years(error) else np.inf
        total = cost + np.pad(change, 1, constant_values=to_end)
        total += reach
        best = min(best, (total.min(), others[total.argmin()], error), key=lambda move: move[0])
    if np.isfinite(best[0]):
        _shift(days, step, *best[1:])


def _undo_leap(
    days: np.ndarray, step: int, cadence: Cadence, stamps: Stamps, now_days: float
) -> None:
    """Close a leap that cuts off the first or the latest casts, if it was no silence."""
    gap, before, after = days[step + 1] - days[step], step + 1, len(days) - step - 1
    at_start = before < after and days[-1] < now_days + gap / 2
    errors, costs = cadence.errors(gap, step, latest=after == 1)
    # A cast that is dated just before the true time shows that the platform's clock is right.
    vouched = not at_start and 0 <= now_days - days[-1] < _LEAST_ERROR_DAYS
    if vouched or not errors.size or costs[0] >= JUMP_COST:
        return
    error, short = errors[0], (before if at_start else after) <= SHORT_RUN
    legs_km, true_gap = stamps.legs_km(), np.array(gap - error)
    drifts = np.isfinite(legs_km[step]) and stamps.usual_km_per_day() > _MOORED_KM_PER_DAY
    if is_years(error) or days[step] == 0:
        near = legs_km[step] <= FASTEST_KM_PER_DAY * true_gap + FIX_ERROR_KM
        wrong = near if drifts else short and (near or np.isnan(legs_km[step]))
    elif days[step] <= now_days < days[step + 1] - LATE_DAYS:
        wrong = short and days[-1] - error <= now_days
    else:
        keeps_time = error % 1 == 0 and cadence.on_time(true_gap, step)
        unordered = gap > (_DEPLOYMENT_DAYS if step == 0 else _LONGEST_ORDER_DAYS)
        stayed = drifts and legs_km[step] <= _reach_km(legs_km, np.diff(days), step, true_gap)
        wrong = stamps.counted and short and stayed and (keeps_time or unordered)
    if wrong:
        _shift(days, step, -1 if at_start else len(days) - 1, error)


def _reach_km(legs_km: np.ndarray, gaps: np.ndarray, step: int, gap: np.ndarray) -> np.ndarray:
    """How far the platform could go in `gap` days, at twice its speed in the steps beside it."""
    beside = slice(max(step - 2, 0), step + 3)
    speeds = legs_km[beside] / np.where(gaps[beside] > 0, gaps[beside], np.nan)
    return 2 * np.fmax.reduce(speeds) * gap + FIX_ERROR_KM


def _undo_stray_years(days: np.ndarray, stamps: Stamps) -> None:
    """With no numbers, a wrong year sorts to an end. Its position shows where it belongs."""
    leaps = np.flatnonzero(np.diff(days) > _LONGEST_ORDER_DAYS) + 1
    first = leaps[leaps <= SHORT_RUN].max(initial=0)
    end = leaps[leaps >= len(days) - SHORT_RUN].min(initial=len(days))
    if end - first <= SHORT_RUN or not stamps.usual_km_per_day() > _MOORED_KM_PER_DAY:
        return
    lon, lat, rest = stamps.lon_deg, stamps.lat_deg, slice(first, end)
    for cast in (*range(first), *range(end, len(days))):
        km = distance_km(lon[rest], lat[rest], lon[cast], lat[cast])
        errors = np.round(days[cast] - days[rest])
        apart = np.abs(days[cast] - errors - days[rest])
        fits = is_years(errors) & (km <= FASTEST_KM_PER_DAY * apart + FIX_ERROR_KM)
        if fits.any():
            days[cast] -= errors[np.where(fits, km, np.inf).argmin()]
