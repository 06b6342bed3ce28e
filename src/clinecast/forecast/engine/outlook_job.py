"""All that an outlook does for one block of places, and the joining of its blocks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xarray as xr

from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.places import Block
from clinecast.forecast.outlook.area_sums import AreaSums, joined_timeline
from clinecast.forecast.outlook.odds import RowMaker
from clinecast.forecast.outlook.question import Subject
from clinecast.forecast.outlook.timeline import MEMBERS, BlockTimelines, SeasonalMeans
from clinecast.forecast.panel import Panel

if TYPE_CHECKING:
    from clinecast.forecast.outlook.area_weights import AreaPlaces


class RowRequest(NamedTuple):
    """A subject to make rows of: for `areas`, or else by place."""

    subject: Subject
    areas: "list[AreaPlaces] | None" = None
    means_only: bool = False


@dataclass(frozen=True)
class OutlookJob:
    """A forecast job, and the rows to make of it."""

    job: Job
    row_maker: RowMaker
    requests: list[RowRequest]

    @property
    def places_per_block(self) -> int:
        draws = any(
            self._is_joined(request) or request.subject.needs_members for request in self.requests
        )
        return self.job.places_with(MEMBERS if draws else 0)

    def run(self, block: Block, panel: Panel) -> list[xr.Dataset | AreaSums]:
        """For each request, the block's rows, or its share of the areas."""
        job = self.job
        timelines = BlockTimelines(job.layered(block, panel))
        parts: list[xr.Dataset | AreaSums] = []
        for request in self.requests:
            subject, areas, means_only = request
            timeline, depth_m = timelines.of(subject, joined=self._is_joined(request))
            if areas is None:
                make_rows = self.row_maker.means if means_only else self.row_maker.rows
                where = {"number": ("place", block.places), "depth": ("place", depth_m)}
                parts.append(make_rows(subject, timeline).assign_coords(where))
            else:
                usual = SeasonalMeans(timeline.past, job.axis, job.starts, job.leads)
                weights = _weights(areas, block.places)
                parts.append(AreaSums.of(timeline, depth_m, usual, weights))
        return parts

    def joined(self, blocks: list[list[xr.Dataset | AreaSums]]) -> list[xr.Dataset]:
        """Each request's rows, from what `run` gave for every block."""
        rows = []
        for (subject, areas, _means_only), *parts in zip(self.requests, *blocks, strict=True):
            if areas is None:
                rows.append(xr.concat(parts, "place"))
                continue
            timeline, depth_m = joined_timeline(parts, len(areas), subject.quantity)
            where = {"number": ("place", np.arange(len(areas))), "depth": ("place", depth_m)}
            rows.append(self.row_maker.rows(subject, timeline).assign_coords(where))
        return rows

    def _is_joined(self, request: RowRequest) -> bool:
        return request.areas is not None or self.row_maker.periods.season is not None


def _weights(areas: "list[AreaPlaces]", places: np.ndarray) -> np.ndarray:
    """On (place, area), for `places` that increase."""
    weights = np.zeros((len(places), len(areas)), np.float32)
    for number, area in enumerate(areas):
        at = np.searchsorted(area.places, places).clip(max=len(area.places) - 1)
        weights[:, number] = area.weights[at] * (area.places[at] == places)
    return weights
