"""All that an outlook does for one block of places, and the joining of its blocks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import xarray as xr

from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.places import Block
from clinecast.forecast.outlook.area_sums import AreaSums, joined_course
from clinecast.forecast.outlook.course import MEMBERS, BlockCourses, UsualValues
from clinecast.forecast.outlook.odds import Reckoning
from clinecast.forecast.outlook.question import Subject
from clinecast.forecast.panel import Panel

if TYPE_CHECKING:
    from clinecast.forecast.outlook.area_weights import Holding


class Order(NamedTuple):
    """A subject to reckon: for the areas of `holdings`, or else by place."""

    subject: Subject
    holdings: "list[Holding] | None" = None
    means_only: bool = False


@dataclass(frozen=True)
class OutlookJob:
    """A forecast job, and the rows to make of it."""

    job: Job
    reckoning: Reckoning
    orders: list[Order]

    @property
    def places_per_block(self) -> int:
        draws = any(self._is_joined(order) or order.subject.needs_members for order in self.orders)
        return self.job.places_with(MEMBERS * draws)

    def run(self, block: Block, panel: Panel) -> list[xr.Dataset | AreaSums]:
        """For each order, the block's rows, or its share of the areas."""
        job = self.job
        courses = BlockCourses(job.layered(block, panel))
        parts: list[xr.Dataset | AreaSums] = []
        for order in self.orders:
            subject, holdings, means_only = order
            course, depth_m = courses.of(subject, joined=self._is_joined(order))
            if holdings is None:
                reckon = self.reckoning.means if means_only else self.reckoning.rows
                where = {"number": ("place", block.places), "depth": ("place", depth_m)}
                parts.append(reckon(subject, course).assign_coords(where))
            else:
                usual = UsualValues(course.past, job.axis, job.starts, job.leads)
                parts.append(AreaSums.of(course, usual, _weights(holdings, block.places)))
        return parts

    def joined(self, blocks: list[list[xr.Dataset | AreaSums]]) -> list[xr.Dataset]:
        """Each order's rows, from what `run` gave for every block."""
        rows = []
        for (subject, holdings, _), *parts in zip(self.orders, *blocks, strict=True):
            if holdings is None:
                rows.append(xr.concat(parts, "place"))
                continue
            numbers = np.arange(len(holdings))
            course = joined_course(parts, len(holdings), subject.quantity)
            where = {"number": ("place", numbers), "depth": ("place", numbers * np.nan)}
            rows.append(self.reckoning.rows(subject, course).assign_coords(where))
        return rows

    def _is_joined(self, order: Order) -> bool:
        return order.holdings is not None or self.reckoning.periods.season is not None


def _weights(holdings: "list[Holding]", places: np.ndarray) -> np.ndarray:
    """On (place, area), for `places` that increase."""
    weights = np.zeros((len(places), len(holdings)), np.float32)
    for area, holding in enumerate(holdings):
        at = np.searchsorted(holding.places, places).clip(max=len(holding.places) - 1)
        weights[:, area] = holding.weights[at] * (holding.places[at] == places)
    return weights
