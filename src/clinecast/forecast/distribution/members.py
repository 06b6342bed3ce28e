"""Whole profiles drawn around a forecast, for any forecaster.

The forecaster says how large the error at each level may be. Its shape, across depth and between
temperature and salinity, is borrowed from the anomalies that the same place had in the same season
of past years. Members therefore keep the sharp steps and the mixed water of real profiles, which
smooth Gaussian noise would blur. A member follows the same years at every place and lead, so it is
coherent along a path, and no place depends on which others share its block.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from clinecast.core.cores import side_by_side
from clinecast.core.nan_math import standardised, without_gaps
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.distribution.past_years import PastYears
from clinecast.forecast.distribution.possible import PossibleWater, by_case
from clinecast.water.batches import batches

MOST_MIXING_DEVIATIONS = 1.0
"""A past mixed layer moves no level further, so it cannot undo what the forecast is sure of."""
SHARED_VARIANCE = 0.15
"""Of an error, that all places and leads have in common beyond what their past anomalies do. A
misjudged warming is such an error. Without it, the training years' area means held too few."""

BatchTaker = Callable[[slice, np.ndarray], None]
"""Takes some cases, and their members on (variable, level, case, member)."""


class Members:
    """Draws the members of any forecast for one block. Asking for more keeps the first ones."""

    def __init__(self, water: PossibleWater, seed: int) -> None:
        self.water, self._seed = water, seed
        self._shapes: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def for_each_batch(self, forecast: Distribution, count: int, take: BatchTaker) -> None:
        """Give `take` all cases and their members, a few at a time and in no fixed order."""
        mean, deviation = by_case(forecast.mean), by_case(without_gaps(forecast.deviation))
        errors, mixed_layers = self._errors_and_mixed_layers(count)
        places = forecast.mean.shape[2]
        rows = (self._past.pools[..., None] * places + np.arange(places)).ravel()

        def draw_batch(cases: slice) -> None:
            profiles = errors.take(rows[cases], 2)
            profiles *= deviation[:, :, cases, None]
            profiles += mean[:, :, cases, None]
            _mix(profiles, mixed_layers.take(rows[cases], 2), deviation[:, :, cases])
            self.water.mend(profiles, deviation[:, :, cases], cases)
            take(cases, profiles)

        side_by_side(draw_batch, batches(len(rows), mean.shape[1], profiles_each=count))

    def draw(self, forecast: Distribution, count: int) -> np.ndarray:
        """On (member, start, lead, place, depth, variable)."""
        drawn = np.empty((count, *forecast.mean.shape), "f4")
        flat = drawn.reshape(count, -1, *forecast.mean.shape[3:])

        def keep(cases: slice, profiles: np.ndarray) -> None:
            flat[:, cases] = profiles.T

        self.for_each_batch(forecast, count, keep)
        return drawn

    def with_exact_moments(self, forecast: Distribution, count: int) -> np.ndarray:
        """As `draw`, but not made possible water, so that each series keeps its mean and spread.

        Any weighted sum of these then has the right mean, and the spread that follows from how
        errors move together.
        """
        shared = standardised(np.random.default_rng(self._seed).normal(size=count), 0)
        shared = (shared * (SHARED_VARIANCE / (1 - SHARED_VARIANCE)) ** 0.5).astype("f4")
        pools = range(self._past.pools.max() + 1)
        errors = [standardised(self._past.errors(pool, count) + shared, -1).T for pool in pools]
        drawn = np.stack(errors, 1)[:, self._past.pools]
        drawn *= forecast.deviation
        drawn += forecast.mean
        return drawn

    @cached_property
    def _past(self) -> PastYears:
        return PastYears(self.water.block, self.water.starts, self.water.leads, self._seed)

    def _errors_and_mixed_layers(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each on (variable, level, pool and place, member)."""

        def of_all_pools(draw: Callable[[int, int], np.ndarray]) -> np.ndarray:
            # Filled in place: fresh memory for a second copy would cost as much as the draws.
            pools, first = self._past.pools.max() + 1, draw(0, count)
            drawn = np.empty((*first.shape[:2], pools, *first.shape[2:]), first.dtype)

            def fill(pool: int) -> None:
                drawn[:, :, pool] = draw(pool, count) if pool else first

            side_by_side(fill, range(pools))
            return drawn.reshape(*first.shape[:2], -1, count)

        if count not in self._shapes:
            self._shapes[count] = (
                of_all_pools(self._past.errors),
                of_all_pools(self._past.mixed_layers),
            )
        return self._shapes[count]


def _mix(profiles: np.ndarray, mixed_layers: np.ndarray, deviation: np.ndarray) -> None:
    """Give `profiles` these past mixed layers, in place, keeping the mean over each.

    A tenth of a degree between levels ends a mixed layer, and errors of separate sizes leave more.
    """
    upper = profiles[:, : mixed_layers.shape[1]]
    departure = upper - mixed_layers
    inside = (~np.isnan(departure)).astype("f4")
    departure = without_gaps(departure)
    inside *= departure.sum(1, keepdims=True) / inside.sum(1, keepdims=True).clip(min=1)
    most = MOST_MIXING_DEVIATIONS * deviation[:, : upper.shape[1], :, None]
    upper += np.minimum(np.maximum(inside - departure, -most), most)
