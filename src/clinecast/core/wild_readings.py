"""Finds a logger's wild readings before they are averaged, as a mean would hide them."""

from itertools import pairwise

import numpy as np

LEAST_DEPARTURE = {"temperature": 8.0, "salinity": 20.0}
"""From the median of the month. A freshet can take 15 from salinity for a day."""
DEVIATIONS = 7.0
_FEWEST_READINGS = 8
_LEAST_SHARE = 0.25
"""Of the readings of the month before. A few hours hold many readings, but may all be wild."""


def find_wild_readings(name: str, values: np.ndarray, month: np.ndarray) -> np.ndarray:
    """Among `values` on (time, ...), whose `month` numbers increase. No later month counts.

    Upwelling can cool a few days as much, but to water that the series has known in winter. So a
    wild reading also lies well outside the medians of all months so far. A month with few
    readings, such as one that has just begun, is judged together with the month before.
    """
    least = LEAST_DEPARTURE[name]
    wild = np.zeros(values.shape, bool)
    lowest, highest = np.full((2, *values.shape[1:]), np.nan)
    for first, end in pairwise([*np.unique(month, return_index=True)[1], len(month)]):
        readings = values[first:end]
        before = values[np.searchsorted(month, month[first] - 1) : first]
        is_thin = _count(readings) < np.maximum(_FEWEST_READINGS, _LEAST_SHARE * _count(before))
        if (is_thin & (_count(readings) > 0)).any():
            readings = np.concatenate([np.where(is_thin, before, np.nan), readings])
        count = _count(readings)
        median = _ranked(readings, count // 2)
        lowest, highest = np.fmin(lowest, median), np.fmax(highest, median)
        departure = abs(readings - median)
        if (departure > least).any():
            upper_quartile = _ranked(departure, 3 * (count - 1) // 4)
            stands_out = departure > np.maximum(least, DEVIATIONS * upper_quartile)
            unknown = (readings < lowest - least / 2) | (readings > highest + least / 2)
            wild[first:end] = (stands_out & unknown & (count >= _FEWEST_READINGS))[first - end :]
    return wild


def _count(values: np.ndarray) -> np.ndarray:
    return (~np.isnan(values)).sum(0)


def _ranked(values: np.ndarray, rank: np.ndarray) -> np.ndarray:
    return np.take_along_axis(np.sort(values, 0), rank.clip(min=0)[None], 0)[0]
