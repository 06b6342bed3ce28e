"""Holds forecasts to water that can exist: liquid, with no negative salinity, and stable."""

from functools import cached_property

import numpy as np

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import Panel
from clinecast.forecast.seasons import seasonal_sums
from clinecast.water.criteria import TEMPERATURE
from clinecast.water.seawater import freezing_point_degc
from clinecast.water.stability import stabilise

OCEAN_SALINITY = 35.0
"""Stands in for a salinity that is unknown."""
DEEPEST_JUDGED_M = 1000.0
"""Below this, density at the surface no longer tells whether water is stable."""
USUAL_INVERSION_SHARE = 0.1
"""Without salinity, a level may be warmer than those above if it was so in this share of years."""
_ALWAYS_LIQUID_DEGC = 0.02
_ROUNDING_DEGC = 1e-4


class PossibleWater:
    """The limits for one block's forecasts.

    A case is one start, lead and place, numbered in that order. Profiles are on (variable, level,
    case, member).
    """

    def __init__(self, block: Panel, starts: np.ndarray, leads: int, kind: str) -> None:
        """`kind` is the Record's kind of temperature."""
        self.block, self.starts, self.leads, self.kind = block, starts, leads, kind
        self._seasons = block.axis.season(block.axis.targets(starts, leads))

    def bounded(self, forecast: Distribution) -> Distribution:
        """`forecast` at or above the freezing point of its mean salinity, and zero salinity."""
        ends = np.stack([by_case(part) for part in forecast], -1)
        ends[1:] = ends[1:].clip(min=0)
        self._keep_liquid(ends[0], ends[1:, ..., :1], slice(None))
        shape = forecast.mean.shape
        return Distribution(*(from_cases(end, shape) for end in np.moveaxis(ends, -1, 0)))

    def stable(self, forecast: Distribution) -> Distribution:
        """`forecast` with stable mean profiles; intervals move with their means."""
        profiles = by_case(forecast.mean)[..., None]
        self._stabilise(profiles, by_case(forecast.deviation), slice(None))
        mean = from_cases(profiles[..., 0], forecast.mean.shape)
        return forecast.moved_to(mean)

    def mend(self, profiles: np.ndarray, deviation: np.ndarray, cases: slice) -> None:
        """Make `profiles` possible, in place. `deviation` is the forecast's, without members."""
        # Twice, so that stability is judged on water that can exist, and leaves it so.
        self._bound(profiles, cases)
        self._stabilise(profiles, deviation, cases)
        self._bound(profiles, cases)

    def _bound(self, profiles: np.ndarray, cases: slice) -> None:
        profiles[1:][profiles[1:] < 0] = 0
        self._keep_liquid(profiles[0], profiles[1:], cases)

    def _keep_liquid(self, degc: np.ndarray, salinity: np.ndarray, cases: slice) -> None:
        """`salinity` has a first axis of length one, or zero if the Record has none."""
        cold = degc < _ALWAYS_LIQUID_DEGC
        if not cold.any():
            return
        level, case, _member = np.nonzero(cold)
        known = np.broadcast_to(salinity[0] if len(salinity) else np.nan, degc.shape)[cold]
        # The freezing point is slow to find, and without salinity the same for a whole level.
        salty, depth_m = ~np.isnan(known), self.block.depth_m
        lowest_degc = freezing_point_degc(OCEAN_SALINITY, depth_m, self.kind)[level]
        lowest_degc[salty] = freezing_point_degc(known[salty], depth_m[level[salty]], self.kind)
        highest_degc = np.full_like(lowest_degc, freezing_point_degc(0, 0, self.kind))
        highest_degc[salty] = freezing_point_degc(known[salty], 0, self.kind)
        # Water is colder than fresh water can be, or than the sea's surface can be as under an
        # ice shelf, only where the record shows that.
        coldest_degc = self._coldest_degc[cases][case]
        shown = ~salty | (coldest_degc < freezing_point_degc(OCEAN_SALINITY, 0, self.kind))
        floor_degc = np.where(shown, coldest_degc, np.inf).clip(
            lowest_degc + _ROUNDING_DEGC, highest_degc + _ROUNDING_DEGC
        )
        degc[cold] = np.fmax(degc[cold], floor_degc)

    def _stabilise(self, profiles: np.ndarray, deviation: np.ndarray, cases: slice) -> None:
        judged = np.broadcast_to(
            (self.block.depth_m <= DEEPEST_JUDGED_M)[:, None], profiles.shape[1:3]
        )
        saltless = np.isnan(profiles[1:, ..., 0]).all((0, 1))
        if not saltless.any():
            stabilise(profiles, deviation, judged)
            return
        water = np.stack([profiles[0], profiles[-1]])
        water[1][:, saltless] = OCEAN_SALINITY
        deviation = np.stack([deviation[0], deviation[-1] * ~saltless])
        stabilise(water, deviation, judged & ~(saltless & self._usually_inverted[:, cases]))
        water[1][:, saltless] = np.nan
        profiles[:] = water[: len(profiles)]

    @cached_property
    def _coldest_degc(self) -> np.ndarray:
        """For each case: the coldest water seen at its place up to its start."""
        by_step = np.fmin.reduce(self.block.pick("temperature"), 2, initial=np.inf)
        by_start = np.minimum.accumulate(by_step)[self.starts]
        return by_start.repeat(self.leads, 0).ravel()

    @cached_property
    def _usually_inverted(self) -> np.ndarray:
        """On (level, case): salt or near-freezing water must be holding warm water down there."""
        degc = self.block.until(self.starts[0]).pick("temperature")
        warming = degc - np.fmin.accumulate(degc, 2)
        inverted = np.where(np.isnan(warming), warming, warming > TEMPERATURE.least_change)
        years_inverted, years = seasonal_sums(self.block.axis, inverted)
        usual = (years_inverted > USUAL_INVERSION_SHARE * years)[self._seasons]
        return usual.reshape(-1, usual.shape[-1]).T


def by_case(values: np.ndarray) -> np.ndarray:
    """A copy of values on (start, lead, place, level, variable), on (variable, level, case)."""
    return values.reshape(-1, *values.shape[-2:]).T.astype(np.float32, order="C")


def from_cases(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The reverse of `by_case`."""
    return values.T.reshape(shape)
