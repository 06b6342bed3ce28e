"""Reads a Panel's days as flat series, a few at a time."""

from collections.abc import Iterator

import numpy as np

from clinecast.forecast.panel import Days, Panel
from clinecast.forecast.screening import LIMITS

_SERIES_AT_ONCE = 512
"""Bounds the memory of the copies of their years of days."""


def series_batches(block: Panel) -> Iterator[tuple[np.ndarray, Days]]:
    """Positions in the flattened (place, depth, variable), and their days on (day, series).

    Series with no days are left out, and values that no water has are gaps.
    """
    assert block.days is not None
    flat = block.days.values.reshape(len(block.days.values), -1)
    observed = np.flatnonzero(~np.isnan(np.fmax.reduce(flat)))
    limits = np.array([LIMITS[name].possible for name in block.variables], np.float32)
    for first in range(0, len(observed), _SERIES_AT_ONCE):
        series = observed[first : first + _SERIES_AT_ONCE]
        values, (least, most) = flat.take(series, 1), limits[series % len(limits)].T.copy()
        values[(values < least) | (values > most)] = np.nan
        yield series, Days(values, block.days.first)


def between(days: Days, first: np.datetime64, end: np.datetime64) -> np.ndarray:
    """The values from `first` to the day before `end`, with gaps for days not held."""
    return padded_rows(days.values, *days.rows(np.array([first, end])))


def padded_rows(values: np.ndarray, first: int, end: int) -> np.ndarray:
    """`values[first:end]`, with gaps for rows that lie outside."""
    rows = np.full((end - first, *values.shape[1:]), np.nan, np.float32)
    held = values[max(first, 0) : max(end, 0)]
    rows[max(-first, 0) :][: len(held)] = held
    return rows
