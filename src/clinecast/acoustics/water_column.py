"""One profile's values at its own depths, and their interpolation."""

from typing import NamedTuple

import numpy as np


def interpolated(wanted: np.ndarray | float, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """As `numpy.interp`, along the first axis of `values`."""
    rank = np.interp(wanted, known, np.arange(len(known)))
    lower = np.floor(rank).astype(int)
    share = along_first(rank - lower, values)
    return values[lower] + share * (values[np.ceil(rank).astype(int)] - values[lower])


def along_first(numbers: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`numbers`, with axes added so that they multiply the first axis of `values`."""
    return np.reshape(numbers, np.shape(numbers) + (1,) * (values.ndim - 1))


class WaterColumn(NamedTuple):
    """One profile's valid values, at increasing depths: on (depth), or on (depth, member)."""

    depth_m: np.ndarray
    values: np.ndarray

    @classmethod
    def valid(cls, depth_m: np.ndarray, values: np.ndarray) -> "WaterColumn":
        seen = ~np.isnan(values).any(tuple(range(1, values.ndim)))
        return cls(depth_m[seen], values[seen])

    def at(self, depth_m: np.ndarray | float) -> np.ndarray:
        """Interpolated; NaN above and below the column."""
        inside = (depth_m >= self.depth_m[0]) & (depth_m <= self.depth_m[-1])
        return np.where(along_first(inside, self.values), interpolated(depth_m, *self), np.nan)
