"""Whole profiles drawn around a forecast, for any forecaster.

The forecaster says how large the error at each level may be. Its shape, across depth and between
temperature and salinity, is borrowed from the anomalies that the same place had in the same season
of past years. Members therefore keep the sharp steps and the mixed water of real profiles, which
smooth Gaussian noise would blur. A member follows the same years at every place and lead, so it is
coherent along a path, and no place depends on which others share its block.
"""

from collections.abc import Callable, Iterator

import numpy as np

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.past_years import PastYears
from clinecast.forecast.possible import PossibleWater, by_case
from clinecast.forecast.seasons import without_gaps
from clinecast.water.batches import BATCH_VALUES

MOST_MIXING_DEVIATIONS = 1.0
"""A past mixed layer moves no level further, so it cannot undo what the forecast is sure of."""
_FEWEST_CASES_IN_BATCH = 16


class Members:
    """Draws the members of any prediction for one block. Asking for more keeps the first ones."""

    def __init__(self, past: PastYears, water: PossibleWater, count: int) -> None:
        self._water, self.count = water, count

        def of_all_pools(draw: Callable[[int, int], np.ndarray]) -> np.ndarray:
            """On (variable, level, pool and place, member)."""
            pools = [np.ascontiguousarray(draw(pool, count).T) for pool in np.unique(past.pools)]
            return np.concatenate(pools, 2)

        self._errors, self._mixed_layers = map(of_all_pools, (past.errors, past.mixed_layers))
        places = water.block.values.shape[1]
        self._rows = (past.pools[..., None] * places + np.arange(places)).ravel()

    def batches(self, prediction: Distribution) -> Iterator[tuple[slice, np.ndarray]]:
        """Some cases, and their members on (variable, level, case, member), few enough to cache."""
        mean, deviation = by_case(prediction.mean), by_case(without_gaps(prediction.deviation))
        size = max(BATCH_VALUES // (mean.shape[1] * self.count), _FEWEST_CASES_IN_BATCH)
        for first in range(0, mean.shape[2], size):
            cases = slice(first, first + size)
            profiles = self._errors.take(self._rows[cases], 2)
            profiles *= deviation[:, :, cases, None]
            profiles += mean[:, :, cases, None]
            _mix(profiles, self._mixed_layers.take(self._rows[cases], 2), deviation[:, :, cases])
            self._water.mend(profiles, deviation[:, :, cases], cases)
            yield cases, profiles

    def draw(self, prediction: Distribution) -> np.ndarray:
        """On (member, start, lead, place, depth, variable)."""
        drawn = np.empty((self.count, len(self._rows), *prediction.mean.shape[3:]), "f4")
        for cases, profiles in self.batches(prediction):
            drawn[:, cases] = profiles.T
        return drawn.reshape(self.count, *prediction.mean.shape)


def _mix(profiles: np.ndarray, mixed_layers: np.ndarray, deviation: np.ndarray) -> None:
    """Give `profiles` these past mixed layers, in place, keeping the mean over each.

    A tenth of a degree between levels ends a mixed layer, and errors of separate sizes leave more.
    """
    upper = profiles[:, : mixed_layers.shape[1]]
    departure = upper - mixed_layers
    inside = (~np.isnan(departure)).astype("f4")
    # fmax and fmin turn gaps into zeros several times faster than a mask does.
    departure = np.fmax(departure, 0) + np.fmin(departure, 0)
    inside *= departure.sum(1, keepdims=True) / inside.sum(1, keepdims=True).clip(min=1)
    most = MOST_MIXING_DEVIATIONS * deviation[:, : upper.shape[1], :, None]
    upper += np.minimum(np.maximum(inside - departure, -most), most)
