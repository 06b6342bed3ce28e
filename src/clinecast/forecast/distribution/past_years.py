"""What members take from the past years of their place and season: errors and mixed layers."""

from statistics import NormalDist

import numpy as np

from clinecast.core.cores import side_by_side
from clinecast.core.nan_math import mean_observed, standardised, without_gaps
from clinecast.forecast.panel import Panel
from clinecast.water.batches import batches
from clinecast.water.criteria import DENSITY, TEMPERATURE
from clinecast.water.profiles import close_gaps
from clinecast.water.surface_fits import sigma_fit
from clinecast.water.threshold_depths import mixed_layer

MOST_YEARS = 32
FEWEST_SHAPES = 12
"""A record with fewer years than this borrows errors from neighbouring seasons too."""
BLEND = 0.7
"""Weight of a second year in each member, which makes members differ beyond the years at hand."""
REACH = 3
"""A past mixed layer is lent with its base: down to this many times the change that ends it."""


class PastYears:
    """The pools of past steps that a block's forecasts draw on."""

    def __init__(self, block: Panel, starts: np.ndarray, leads: int, seed: int) -> None:
        self._block, self._seed = block, seed
        self._ever_observed = ~np.isnan(block.values).all(0)
        self._mixed_water = _mixed_water(block.until(starts[-1]))
        targets, period = block.axis.targets(starts, leads), block.axis.per_year
        # The latest step in the target's season that is known at the start.
        years_back = np.arange(leads) // period + 1
        known = np.maximum(targets - years_back * period, starts[0])
        keys = np.broadcast_arrays(known, block.axis.season(targets), years_back - 1)
        pools, numbers = np.unique(np.reshape(keys, (len(keys), -1)), axis=1, return_inverse=True)
        self._last_steps, self._seasons, self._years_on = pools
        # With as many years in every pool, a member follows one stretch of the past lead by lead.
        self._years = min(MOST_YEARS, max((starts[0] + 1) // period, 1))
        self.pools = numbers.reshape(targets.shape)
        """On (start, lead): the number of the pool of past steps that each forecast draws on."""

    def errors(self, pool: int, members: int) -> np.ndarray:
        """In standard deviations, on (variable, level, place, member)."""
        groups = [_anomalies(self._block.values[steps]) for steps in self._steps(pool)]
        shapes = standardised(np.concatenate(groups), 0)
        # Land and the sea floor are missed in every year, and need no filling.
        gappy = (np.isnan(shapes).any(0) & self._ever_observed).any((1, 2))
        if gappy.any():
            shapes[:, gappy] = standardised(_fill_gaps(shapes[:, gappy]), 0)
        years, others = self._pairs(pool, len(shapes), members)
        each = np.eye(len(shapes), dtype="f4")
        return _blended(shapes, (1 - BLEND**2) ** 0.5 * each[years] + BLEND * each[others])

    def mixed_layers(self, pool: int, members: int) -> np.ndarray:
        """The water of each member's first year down to that year's mixed layer, and NaN below.

        On (variable, upper level, place, member). Only the pool's own season lends these.
        """
        groups = self._steps(pool)
        water = _with_stand_ins(self._mixed_water[groups[0]])
        years, _others = self._pairs(pool, sum(map(len, groups)), members)
        return water.T.take(years % len(water), -1)

    def _steps(self, pool: int) -> list[np.ndarray]:
        """Newest first: those of the pool's season, then of each neighbouring one that it needs."""
        block, period = self._block, self._block.axis.per_year
        steps = np.arange(self._last_steps[pool], -1, -1)[: self._years * period]
        later_by = (block.axis.season(steps) - self._seasons[pool]) % period
        apart = np.minimum(later_by, period - later_by)
        reach = np.sort(apart)[:FEWEST_SHAPES][-1]
        return [steps[later_by == near] for near in np.unique(later_by[apart <= reach])]

    def _pairs(self, pool: int, shapes: int, members: int) -> tuple[np.ndarray, np.ndarray]:
        """Two different shapes for each member. All are used in turn before any is used again."""
        order = np.random.default_rng(self._seed).permutation(shapes)
        # A member's second year is the one that followed its first.
        order = (order - self._years_on[pool]) % shapes
        rounds, turn = np.divmod(np.arange(members), shapes)
        return order[turn], order[(turn + 1 + rounds % max(shapes - 1, 1)) % shapes]


def _blended(shapes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From (year, place, depth, variable) to the reverse order, with members for years.

    `weights` are on (member, year). A matrix product also moves that axis quickest. In double
    precision each term is exact, so no result depends on how BLAS cuts up a block of this size.
    """
    turned = without_gaps(shapes.transpose(0, 3, 2, 1))
    blends = turned.reshape(len(shapes), -1).astype("f8").T @ weights.astype("f8").T
    return blends.astype("f4").reshape(*turned.shape[1:], -1)


def _mixed_water(block: Panel) -> np.ndarray:
    """`block.values` with NaN below each profile's mixed layer, and no gaps inside it."""
    steps, places, levels, variables = block.values.shape
    if levels == 1:
        return block.values * np.nan
    profiles = block.values.reshape(-1, levels, variables)
    depth_m = block.depth_m.astype("f4")[:, None]
    mixed_water = np.empty(profiles.shape, "f4")

    def fill(some: slice) -> int:
        water = profiles[some].T.copy()
        mixed = depth_m <= _mixed_bases_m(water, depth_m)[:, None]
        upper = int(mixed.any((0, 2)).sum())
        _fill_levels(water[:, :upper].swapaxes(0, 1))
        np.copyto(water, np.nan, where=~mixed)
        mixed_water[some] = water.T
        return upper

    upper = max(1, *side_by_side(fill, batches(len(profiles), levels)))
    return mixed_water[:, :upper].reshape(steps, places, upper, variables)


def _mixed_bases_m(water: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
    """How deep each variable is lent, from `water` on (variable, level, profile)."""

    def base_m(values: np.ndarray, change: float, either_way: bool) -> np.ndarray:
        return mixed_layer(close_gaps(values, depth_m), REACH * change, either_way=either_way)[0]

    by_temperature_m = base_m(water[0], TEMPERATURE.least_change, True)
    if len(water) == 1:
        return by_temperature_m[None]
    by_density_m = base_m(sigma_fit()(*water), DENSITY.least_change, False)
    return np.stack([np.fmax(by_temperature_m, by_density_m), by_density_m])


def _anomalies(same_season: np.ndarray) -> np.ndarray:
    """A lone value is its own mean, and shows no anomaly."""
    repeated = (~np.isnan(same_season)).sum(0, np.int16) > 1
    return same_season - np.where(repeated, mean_observed(same_season, 0), np.nan)


def _fill_gaps(shapes: np.ndarray) -> np.ndarray:
    """Give a missed level the error of its neighbour, and a missed cast that of another year."""
    _fill_levels(np.moveaxis(shapes, 2, 0))
    shapes = _with_stand_ins(shapes)
    # A column with no past of its own can only move as a whole.
    shares = (np.arange(len(shapes)) + 0.5) / len(shapes)
    as_a_whole = np.array([NormalDist().inv_cdf(share) for share in shares], "f4")
    return np.where(np.isnan(shapes), as_a_whole[:, None, None, None], shapes)


def _fill_levels(levels: np.ndarray) -> None:
    """Along the first axis, in place: a gap takes the value above it, or else that below."""
    downward = [(level, level - 1) for level in range(1, len(levels))]
    for gap, source in downward + [pair[::-1] for pair in reversed(downward)]:
        np.copyto(levels[gap], levels[source], where=np.isnan(levels[gap]))


def _with_stand_ins(years: np.ndarray) -> np.ndarray:
    """On (year, place, depth, variable). Years that lack their top level are replaced.

    The others stand in by turns, so that a long silence does not repeat one of them.
    """
    missed = np.isnan(years[:, :, :1])
    if (missed == missed[:1]).all():
        return years
    turn = (missed.cumsum(0) - 1) % (~missed).sum(0).clip(min=1)
    stand_in = np.take_along_axis(np.argsort(missed, axis=0, kind="stable"), turn, 0)
    return np.where(missed, np.take_along_axis(years, stand_in, 0), years)
