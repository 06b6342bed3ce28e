"""A Panel's wet points as flat series, cut into pieces that fit the processor's cache."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from clinecast.core.cores import Done, side_by_side
from clinecast.forecast.models.forecaster import FIXED_DRAW
from clinecast.forecast.models.ocean_mixer.calibration import LOOK_BACK_YEARS
from clinecast.forecast.models.ocean_mixer.features.recipe import Quantities
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.history import (
    align,
    at_targets,
    split_seasons,
    steps_back,
)
from clinecast.forecast.models.ocean_mixer.inputs import (
    CHOICES,
    FeatureNames,
    Given,
    Region,
    quantities,
    region_needs,
    standardised_targets,
    summarise_region,
)
from clinecast.forecast.panel import NO_CELL, Panel
from clinecast.nets.arrays import CPU, Array, namespace, on_device

ANCHORS = 160
"""How many series stand for a region. Each series is compared with these alone."""
_PIECE_SERIES = 3000
"""Counted once for each start."""
_GPU_PIECE_SERIES = 30_000
"""A GPU pays for each operation that it starts, so it gets fewer and larger ones."""
_PATCHY_SHARE = 1 / 3
"""A series with fewer values than this share of the fullest one's is drawn after the others."""

_LEAST_FREEDOM = 3
"""With fewer degrees of freedom, a series has no spread of its own yet."""
_REGIONAL_SPREAD = "regional.mean_spread"
"""The quantity that such a series borrows."""


class Piece(NamedTuple):
    """Which of the starts, which of the series, and their features."""

    starts: slice
    columns: slice
    known: Quantities


@dataclass(frozen=True)
class Series:
    """Values on (time, series). The variables of one place and depth are adjacent series."""

    panel: Panel
    leads: int
    device: str
    """Where features are computed. The fields below stay in the main memory."""
    wet: np.ndarray
    """Positions in the panel's flattened (place, depth)."""
    values: np.ndarray
    place: np.ndarray
    """Of each series in the panel."""
    points: Points

    choices: ClassVar = CHOICES
    look_back_years: ClassVar = LOOK_BACK_YEARS
    calibrates_seasons: ClassVar = True
    memory_each: ClassVar[int] = 1
    """What a series takes in a piece, in series of months."""

    @classmethod
    def of(cls, panel: Panel, leads: int, device: str, wet: np.ndarray | None = None) -> Self:
        """The series at the positions `wet`; by default at every point that was ever observed."""
        steps, _, depths, variables = panel.values.shape
        flat = panel.values.reshape(steps, -1, variables)
        if wet is None:
            wet = np.flatnonzero(~np.isnan(flat).all(0).all(1))
        place, level = np.divmod(wet.repeat(variables), depths)
        is_salinity = np.tile([name == "salinity" for name in panel.variables], len(wet))
        located = panel.lat_deg[place], panel.lon_deg[place], panel.depth_m[level], is_salinity
        points = Points(*np.array(located, np.float32))
        return cls(panel, leads, device, wet, flat.take(wet, 1).reshape(steps, -1), place, points)

    @property
    def variables(self) -> int:
        return len(self.panel.variables)

    @property
    def count(self) -> int:
        return self.values.shape[1]

    def subset(self, most_points: int, start: int, seed: int) -> Self:
        """The series of some points, drawn by what was known at `start`."""
        order = self._drawn(np.array([start]), seed)[0]
        points = order[order % self.variables == 0] // self.variables
        return self.of(self.panel, self.leads, self.device, self.wet[points[:most_points]])

    def summarised_at(self, starts: np.ndarray) -> np.ndarray:
        """For each start, the step at which the region is summarised and widths are calibrated."""
        return starts

    def region(self, starts: np.ndarray, features: FeatureNames) -> Region:
        """Summarise these series at each start by the first ones drawn."""
        steps = steps_back(starts, self.panel.axis.per_year)
        needs = region_needs(features, _REGIONAL_SPREAD)
        anchors = self._drawn(starts, FIXED_DRAW)[:, :ANCHORS]
        parts = side_by_side(
            lambda some: summarise_region(self._given(starts[some], steps, anchors[some]), needs),
            self._slices(len(starts), series_each=anchors.shape[1]),
        )
        return {
            name: namespace(first).concat([part[name] for part in parts], axis=-2)
            for name, first in parts[0].items()
        }

    def for_each_piece(
        self, starts: np.ndarray, region: Region, work: Callable[[Piece], Done]
    ) -> list[Done]:
        """What `work` gives for pieces that cover every series at every start."""
        rows = len(np.unique(self.summarised_at(starts)))
        cuts = []
        # Cut by points, as a series' features read the other variable at its point.
        for points in self._slices(len(self.wet), self.memory_each * self.variables):
            columns = slice(points.start * self.variables, points.stop * self.variables)
            series_each = self.memory_each * len(self.place[columns])
            cuts += [(some, columns) for some in self._slices(rows, series_each)]
        return side_by_side(lambda cut: work(self._piece(starts, region, *cut)), cuts)

    def targets(self, starts: np.ndarray, piece: Piece) -> Array:
        """The anomalies that followed a piece's starts, on (lead, example); NaN if unknown."""
        steps = self.panel.axis.targets(starts[piece.starts], self.leads).T
        last = len(self.values) - 1
        future = self.values[steps.clip(max=last), piece.columns]
        future[steps > last] = np.nan
        return self.standardised(on_device(future, self.device), piece.known)

    @staticmethod
    def standardised(future: Array, known: Quantities) -> Array:
        """Values on (lead, start, series) as the network should forecast them."""
        return standardised_targets(future, known["history"])

    @staticmethod
    def in_units(anomaly: Array, log_width: Array, known: Quantities) -> Array:
        """The network's answer as a mean and a half-width, stacked on (lead, start, series)."""
        xp, history, leads = namespace(anomaly), known["history"], anomaly.shape[0]
        counts, spread = history.season_counts, at_targets(history.spread, leads)
        mean = at_targets(history.climatology, leads) + xp.reshape(anomaly, spread.shape) * spread
        mean = xp.where(at_targets(counts, leads) > 0, mean, xp.nan)
        # If the region has no spread to lend either, the interval is unknown.
        regional = known[_REGIONAL_SPREAD]
        borrowed = xp.where(regional > 0, xp.maximum(spread, regional), xp.nan)
        too_new = xp.sum(xp.clip(counts - 1, min=0), axis=0) < _LEAST_FREEDOM
        half_width = xp.reshape(xp.exp(log_width), spread.shape) * xp.where(
            too_new, borrowed, spread
        )
        return xp.stack([mean, half_width])

    def _piece(self, starts: np.ndarray, region: Region, some: slice, columns: slice) -> Piece:
        """`some` are rows of `region`."""
        steps, numbers = (
            steps_back(starts, self.panel.axis.per_year),
            np.arange(self.count)[columns],
        )
        given = self._given(starts[some], steps, np.tile(numbers, (len(starts[some]), 1)))
        given = given._replace(around=self._around(starts[some], steps, numbers))
        of_anchors = {name: part[..., some, :] for name, part in region.items()}
        return Piece(some, columns, quantities(given, of_anchors))

    def _given(self, starts: np.ndarray, steps: int, columns: np.ndarray) -> Given:
        """What was known of some series, on (start, series), in the `steps` up to each start."""
        axis, late_years = self.panel.axis, self.panel.late_years
        past = on_device(align(self.values, starts, steps, columns), self.device)
        if late_years is not None:
            late_years = on_device(
                align(late_years, starts, steps, self.place[columns]), self.device
            )
        return Given(
            split_seasons(past, axis.per_year, late_years),
            Points(*(on_device(part[columns], self.device) for part in self.points)),
            on_device(axis.phase(starts[:, None]).astype(np.float32), self.device),
            self.leads,
            self.variables,
        )

    def _around(self, starts: np.ndarray, steps: int, columns: np.ndarray) -> Array | None:
        """The same variable and level in the cells around some series, as `Given.around`."""
        halo = self.panel.halo
        if halo is None:
            return None
        values, sides = halo.cells.values, halo.sides[:, self.place[columns]]
        _, _, depths, variables = values.shape
        point, variable = np.divmod(columns, variables)
        theirs = (sides * depths + self.wet[point] % depths) * variables + variable
        every_start = np.tile(theirs.ravel(), (len(starts), 1))
        past = align(values.reshape(len(values), -1), starts, steps, every_start)
        past[..., sides.ravel() == NO_CELL] = np.nan
        by_side = past.reshape(steps, len(starts), *sides.shape).transpose(2, 0, 1, 3)
        return on_device(by_side, self.device)

    def _drawn(self, starts: np.ndarray, seed: int) -> np.ndarray:
        """The series in a seeded order for each start, those well observed by then first."""
        seen, first = np.isfinite(self.values[: starts.max() + 1]), starts.min()
        counts = seen[:first].sum(0, np.int32) + seen[first:].cumsum(0, np.int32)[starts - first]
        # Lots go to all points, wet or not, so that a later observation cannot reshuffle them.
        lots = np.random.default_rng(seed).random(self.panel.values.shape[1:])
        own_lots = lots.reshape(-1, self.variables)[self.wet].ravel()
        patchy = counts < _PATCHY_SHARE * counts.max(1, keepdims=True)
        return (own_lots + patchy + (counts == 0)).argsort(1)

    def _slices(self, count: int, series_each: int) -> list[slice]:
        """Cut `count` things into runs that make a piece each."""
        most_series = _PIECE_SERIES if self.device == CPU else _GPU_PIECE_SERIES
        size = max(most_series // series_each, 1)
        return [slice(first, first + size) for first in range(0, count, size)]
