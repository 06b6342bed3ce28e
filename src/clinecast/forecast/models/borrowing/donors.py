"""Chooses the strong series that a weak one borrows from: above, below and beside it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinecast.core.track import position_km
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import nearest_levels

NEAREST_PLACES = 24
DONORS_BESIDE = 4
ENOUGH_OVERLAP_YEARS = 3
"""A donor shares this many years' worth of steps with the weak series, or half of its steps."""
NONE = -1


@dataclass(frozen=True)
class Neighbourhood:
    """Some places of a block, followed by the places of the sample that lie nearest to them."""

    panel: Panel
    nearest: np.ndarray
    """On (one of the first places, rank): positions in `panel`."""

    @classmethod
    def around(cls, own: Panel, sample: Panel) -> Self:
        from scipy.spatial import KDTree

        # Places without a position are all equally near.
        here, there = (np.nan_to_num(position_km(p.lon_deg, p.lat_deg)) for p in (own, sample))
        ranks = range(1, min(NEAREST_PLACES, len(there)) + 1)
        _distance_km, nearest = KDTree(there).query(here, ranks)
        used, position = np.unique(nearest, return_inverse=True)
        panel = own.followed_by(sample.at(used))
        return cls(panel, len(here) + position.reshape(nearest.shape))

    def above_and_below(self, series: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """On (series, 2): the nearest in each one's column that are `usable`, on (series, depth).

        Series are numbered by their position in the flattened (place, depth, variable).
        """
        _, _, depths, variables = self.panel.values.shape
        level = series // variables % depths
        levels = nearest_levels(usable, level)
        return np.where(levels >= 0, series + (levels - level) * variables, NONE).T

    def column(self, series: np.ndarray) -> np.ndarray:
        """On (series, depth): all series of the same place and variable."""
        shape = self.panel.values.shape[1:]
        place, _level, variable = (part[:, None] for part in np.unravel_index(series, shape))
        return np.ravel_multi_index((place, np.arange(shape[1]), variable), shape)

    def donors(self, series: np.ndarray, strong: np.ndarray, start: int) -> np.ndarray:
        """On (series, donor): strong series that overlap each one, or NONE."""
        shape = self.panel.values.shape[1:]
        place, level, variable = np.unravel_index(series, shape)
        beside = np.ravel_multi_index(
            (self.nearest[place], level[:, None], variable[:, None]), shape
        )
        in_column = self._overlapping(series, self.column(series), strong, start)
        usable = self._overlapping(series, beside, strong, start)
        first = np.argsort(~usable, axis=1, kind="stable")[:, :DONORS_BESIDE]
        chosen = np.take_along_axis(np.where(usable, beside, NONE), first, 1)
        return np.concatenate([self.above_and_below(series, in_column), chosen], 1)

    def _overlapping(
        self, series: np.ndarray, candidates: np.ndarray, strong: np.ndarray, start: int
    ) -> np.ndarray:
        past = self.panel.values[: start + 1].reshape(start + 1, -1)
        seen = ~np.isnan(past[:, series])
        needed = np.minimum(seen.sum(0) / 2, ENOUGH_OVERLAP_YEARS * self.panel.axis.per_year)
        usable = strong[candidates]
        rows, ranks = np.nonzero(usable)
        shared = seen[:, rows] & ~np.isnan(past[:, candidates[rows, ranks]])
        usable[rows, ranks] = shared.sum(0) >= needed[rows]
        return usable
