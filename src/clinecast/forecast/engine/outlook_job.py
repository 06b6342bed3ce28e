"""All that an outlook does for one block of places, and the joining of its blocks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xarray as xr

from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.places import Block
from clinecast.forecast.outlook.area_sums import AreaSums, joined_timeline
from clinecast.forecast.outlook.odds import Reckoning
from clinecast.forecast.outlook.question import Subject
from clinecast.forecast.outlook.timeline import MEMBERS, BlockTimelines, UsualValues
from clinecast.forecast.panel import Panel

if TYPE_CHECKING:
    from clinecast.forecast.outlook.area_weights import Holding


class Assignment(NamedTuple):
    """A subject to reckon: for the areas of `holdings`, or else by place."""

    subject: Subject
    holdings: "list[Holding] | None" = None
    means_only: bool = False


@dataclass(frozen=True)
class OutlookJob:
    """A forecast job, and the rows to make of it."""

    job: Job
    reckoning: Reckoning
    assignments: list[Assignment]

    @property
    def places_per_block(self) -> int:
        draws = any(
            self._is_joined(assignment) or assignment.subject.needs_members
            for assignment in self.assignments
        )
        return self.job.places_with(MEMBERS * draws)

    def run(self, block: Block, panel: Panel) -> list[xr.Dataset | AreaSums]:
        """For each assignment, the block's rows, or its share of the areas."""
        job = self.job
        timelines = BlockTimelines(job.layered(block, panel))
        parts: list[xr.Dataset | AreaSums] = []
        for assignment in self.assignments:
            subject, holdings, means_only = assignment
            timeline, depth_m = timelines.of(subject, joined=self._is_joined(assignment))
            if holdings is None:
                reckon = self.reckoning.means if means_only else self.reckoning.rows
                where = {"number": ("place", block.places), "depth": ("place", depth_m)}
                parts.append(reckon(subject, timeline).assign_coords(where))
            else:
                usual = UsualValues(timeline.past, job.axis, job.starts, job.leads)
                parts.append(
                    AreaSums.of(timeline, depth_m, usual, _weights(holdings, block.places))
                )
        return parts

    def joined(self, blocks: list[list[xr.Dataset | AreaSums]]) -> list[xr.Dataset]:
        """Each assignment's rows, from what `run` gave for every block."""
        rows = []
        for (subject, holdings, _), *parts in zip(self.assignments, *blocks, strict=True):
            if holdings is None:
                rows.append(xr.concat(parts, "place"))
                continue
            timeline, depth_m = joined_timeline(parts, len(holdings), subject.quantity)
            where = {"number": ("place", np.arange(len(holdings))), "depth": ("place", depth_m)}
            rows.append(self.reckoning.rows(subject, timeline).assign_coords(where))
        return rows

    def _is_joined(self, assignment: Assignment) -> bool:
        return assignment.holdings is not None or self.reckoning.periods.season is not None


def _weights(holdings: "list[Holding]", places: np.ndarray) -> np.ndarray:
    """On (place, area), for `places` that increase."""
    weights = np.zeros((len(places), len(holdings)), np.float32)
    for area, holding in enumerate(holdings):
        at = np.searchsorted(holding.places, places).clip(max=len(holding.places) - 1)
        weights[:, area] = holding.weights[at] * (holding.places[at] == places)
    return weights
