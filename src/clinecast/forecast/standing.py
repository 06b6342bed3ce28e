"""Which series can stand on their own past at a start, and which are stale or short-lived."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinecast.forecast.panel import Panel

STALE_AFTER_YEARS = 2
SHORT_LIVED_YEARS = 6
"""A series with fewer years is short-lived, if others have more than twice as many."""
_REDUNDANT_SHARE = 1 / 3


@dataclass(frozen=True)
class Standing:
    """Of each series at each start, on (start, place, depth, variable)."""

    last_step: np.ndarray
    """Of its last observation; -1 if there has been none."""
    years: np.ndarray
    """How often its best observed season has been observed."""
    silent_years: np.ndarray

    @classmethod
    def of(cls, panel: Panel, starts: np.ndarray) -> Self:
        """`starts` increase."""
        per_year, series = panel.axis.per_year, panel.values.shape[1:]
        last_step, years = np.empty((2, len(starts), *series), np.int32)
        latest, counts = np.full(series, -1, np.int32), np.zeros((per_year, *series), np.int16)
        seasons = panel.axis.season(np.arange(starts[-1] + 1))
        for row, (earlier, start) in enumerate(zip([-1, *starts], starts, strict=False)):
            for step in range(earlier + 1, start + 1):
                observed = ~np.isnan(panel.values[step])
                np.putmask(latest, observed, step)
                counts[seasons[step]] += observed
            last_step[row], years[row] = latest, counts.max(0)
        return cls(last_step, years, (starts[:, None, None, None] - last_step) / per_year)

    @property
    def longest_years(self) -> np.ndarray:
        """On (start, variable)."""
        return self.years.max((1, 2))

    @property
    def stale(self) -> np.ndarray:
        return (self.years > 0) & (self.silent_years > STALE_AFTER_YEARS)

    def weak(self, longest_years: np.ndarray) -> np.ndarray:
        """Stale or short-lived, in a region whose series have up to `longest_years`."""
        enough_years = np.minimum(SHORT_LIVED_YEARS, longest_years / 2)[:, None, None]
        return self.stale | ((self.years > 0) & (self.years < enough_years))

    def redundant(self, longest_years: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        """Weak series between two strong levels, and so near one that they add only noise."""
        levels_m = np.where(self.strong(longest_years), depth_m[:, None], np.nan)
        above_m = depth_m[:, None] - np.fmax.accumulate(levels_m, 2)
        below_m = np.flip(np.fmin.accumulate(np.flip(levels_m, 2), 2), 2) - depth_m[:, None]
        near = np.minimum(above_m, below_m) < _REDUNDANT_SHARE * (above_m + below_m)
        return near & self.weak(longest_years)

    def strong(self, longest_years: np.ndarray) -> np.ndarray:
        return (self.years > 0) & ~self.weak(longest_years)
