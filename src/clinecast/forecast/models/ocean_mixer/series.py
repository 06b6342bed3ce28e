"""A Panel's wet points as flat series, cut into pieces that fit the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from clinecast.forecast.models.forecaster import FIXED_DRAW
from clinecast.forecast.models.ocean_mixer.examples import build_inputs, describe_places
from clinecast.forecast.models.ocean_mixer.fitting import Examples, standardised
from clinecast.forecast.models.ocean_mixer.history import History, align, split_seasons, years_back
from clinecast.forecast.models.ocean_mixer.region import ANCHORS, Region, summarise_region
from clinecast.forecast.panel import Panel
from clinecast.nets.ocean_mixer import Inputs

_PIECE_SERIES = 1500


@dataclass(frozen=True)
class Series:
    """Values on (time, series). The variables of one place and depth are adjacent series."""

    panel: Panel
    points: np.ndarray
    """Positions in the panel's flattened (place, depth)."""
    values: Tensor
    places: Tensor
    late_years: Tensor | None

    @classmethod
    def of(cls, panel: Panel, points: np.ndarray | None = None) -> Self:
        """The series at `points`; by default at every point that was ever observed."""
        steps, _, depths, variables = panel.values.shape
        flat = panel.values.reshape(steps, -1, variables)
        if points is None:
            points = np.flatnonzero(~np.isnan(flat).all(0).all(1))
        place, level = np.divmod(points.repeat(variables), depths)
        located = (panel.lat_deg[place], panel.lon_deg[place], panel.depth_m[level])
        is_salinity = np.arange(len(place)) % variables
        places = describe_places(*torch.tensor(np.stack([*located, is_salinity])).float())
        late = (
            None if panel.late_years is None else torch.tensor(panel.late_years[:, place]).float()
        )
        return cls(panel, points, torch.from_numpy(flat.take(points, 1)).flatten(1), places, late)

    @property
    def variables(self) -> int:
        return self.panel.values.shape[3]

    def history(self, starts: Tensor, years: int, columns: slice | Tensor) -> History:
        """The past of some series: a slice of them, or a row of them for each start."""
        per_year = self.panel.axis.per_year
        late = self.late_years
        return split_seasons(
            align(self.values, starts, years * per_year, columns),
            per_year,
            None if late is None else align(late, starts, years * per_year, columns),
        )

    def drawn(self, starts: Tensor, seed: int) -> Tensor:
        """The series in a seeded order for each start, those well observed by then first."""
        counts = self.values.isfinite().cumsum(0)[starts]
        # Lots go to all points, wet or not, so that a later observation cannot reshuffle them.
        lots = np.random.default_rng(seed).random(self.panel.values.shape[1:])
        own_lots = torch.from_numpy(lots.reshape(-1, self.variables)[self.points]).flatten()
        patchy = counts < counts.amax(1, keepdim=True) / 3
        return (own_lots + patchy + (counts == 0)).argsort(1)

    def subset(self, points: int, start: int, seed: int) -> "Series":
        """At most so many points, drawn by what was known at `start`."""
        order = self.drawn(torch.tensor([start]), seed)[0].numpy()
        first_variable = order[order % self.variables == 0] // self.variables
        return Series.of(self.panel, self.points[first_variable[:points]])

    def region(self, starts: Tensor) -> Region:
        """Summarise these series at each start by the first ones drawn."""
        years = years_back(starts, self.panel.axis.per_year)
        anchors = self.drawn(starts, FIXED_DRAW)[:, :ANCHORS]
        size = _PIECE_SERIES // anchors.shape[1]
        parts = [
            summarise_region(self.history(some, years, chosen), self.places[-1, chosen])
            for some, chosen in zip(starts.split(size), anchors.split(size), strict=True)
        ]
        return Region(*map(torch.cat, zip(*parts, strict=True)))

    def pieces(
        self, starts: Tensor, region: Region
    ) -> Iterator[tuple[slice, slice, History, Inputs]]:
        """Cover (start, series) with pieces: which starts, which series, and what they show."""
        years = years_back(starts, self.panel.axis.per_year)
        months = self.panel.axis.month(starts)
        count = self.values.shape[1]
        for first in range(0, count, _PIECE_SERIES):
            columns = slice(first, first + _PIECE_SERIES)
            size = max(_PIECE_SERIES // count, 1)
            for case in range(0, len(starts), size):
                cases = slice(case, case + size)
                history = self.history(starts[cases], years, columns)
                around = Region(*(part[cases] for part in region))
                places = self.places[:, columns]
                inputs = build_inputs(history, around, places, months[cases], self.variables)
                yield cases, columns, history, inputs

    def examples(self, starts: Tensor, region: Region) -> Iterator[tuple[slice, slice, Examples]]:
        """The same pieces, with what followed each start."""
        per_year = self.panel.axis.per_year
        padded = torch.nn.functional.pad(self.values, (0, 0, 0, per_year), value=torch.nan)
        targets = starts[:, None] + torch.arange(1, per_year + 1)
        for cases, columns, history, inputs in self.pieces(starts, region):
            future = padded[targets[cases], columns]
            yield cases, columns, Examples(inputs, standardised(future, history))
