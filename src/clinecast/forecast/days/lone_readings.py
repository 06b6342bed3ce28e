"""Keeps one far day from ruling a forecast. A change that a second day bears out is left alone."""

import numpy as np

from clinecast.core.nan_math import mean_observed, ratio, without_gaps
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import DAYS_IN_WEEK
from clinecast.forecast.days.flat_days import padded_rows
from clinecast.forecast.screening import LIMITS

LONE_DEVIATIONS = 3.0
"""How far a day may lie beyond all its neighbours, in deviations of the change from day to day."""
_NEIGHBOUR_DAYS = 2
_SHIFTS = [shift for shift in range(-_NEIGHBOUR_DAYS, _NEIGHBOUR_DAYS + 1) if shift]
_CHANGE_WEEKS = 8
"""The last so many show how much a series changes from day to day in this season."""
_DEVIATIONS_PER_MEAN_CHANGE = (np.pi / 2) ** 0.5


def neighbours(days: np.ndarray) -> np.ndarray:
    """On (shift, day, ...): the days just before and after each."""
    return np.stack([padded_rows(days, shift, len(days) + shift) for shift in _SHIFTS])


def shrunk_outliers(
    days: np.ndarray, near: np.ndarray, usual: tuple[np.ndarray, np.ndarray], reach: np.ndarray
) -> np.ndarray:
    """`days`, of which those more than `reach` beyond all that are `near` are shrunk to them.

    The further one lies, the less of it is believed. One with none near goes by the `usual` range.
    """
    alone = np.isnan(near).all(0)
    lowest = np.where(alone, usual[0], np.fmin.reduce(near))
    highest = np.where(alone, usual[1], np.fmax.reduce(near))
    borne_out = days.clip(lowest, highest)
    excess = days - borne_out
    is_far = abs(excess) > reach
    return np.where(is_far, borne_out + reach**2 / np.where(is_far, excess, 1), days)


def weeks_without_lone_readings(
    weeks: np.ndarray, days: np.ndarray, is_salinity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`weeks`, and the `days` of the last of them, less any impossible or lone reading.

    A forecast may start after any week, so no day is judged by a later week.
    """

    def by_week(values: np.ndarray) -> np.ndarray:
        return values.reshape(-1, DAYS_IN_WEEK, *values.shape[1:])

    def by_day(values: np.ndarray) -> np.ndarray:
        return values.repeat(DAYS_IN_WEEK, 0)

    limits = [(*LIMITS[name].possible, LIMITS[name].least_spike) for name in MEASURED]
    least, most, least_reach = np.array(limits, np.float32).T[:, is_salinity.astype(int)]
    possible = np.where((days < least) | (days > most), np.nan, days)

    change = by_week(abs(possible - padded_rows(possible, -1, len(days) - 1)))
    tallies = np.stack([without_gaps(change).sum(1), (~np.isnan(change)).sum(1, np.float32)], 1)
    lately = tallies.cumsum(0)
    lately[_CHANGE_WEEKS:] -= lately[:-_CHANGE_WEEKS]
    deviation = _DEVIATIONS_PER_MEAN_CHANGE * ratio(lately[:, 0], lately[:, 1])
    reach = np.maximum(LONE_DEVIATIONS * deviation, least_reach)

    near = neighbours(possible)
    near[np.add.outer(_SHIFTS, np.arange(len(days)) % DAYS_IN_WEEK) >= DAYS_IN_WEEK] = np.nan
    week_before = by_week(padded_rows(possible, -DAYS_IN_WEEK, len(days) - DAYS_IN_WEEK))
    usual = by_day(np.fmin.reduce(week_before, 1)), by_day(np.fmax.reduce(week_before, 1))
    kept = shrunk_outliers(possible, near, usual, by_day(reach))

    correction = mean_observed(by_week(kept), 1) - mean_observed(by_week(days), 1)
    has_no_days = np.isnan(by_week(days)).all(1)
    mended = weeks.copy()
    mended[-len(correction) :] += np.where(has_no_days, 0, correction)
    return mended, kept
