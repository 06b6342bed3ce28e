"""Joins the courses of places into those of areas, block by block."""

from typing import NamedTuple, Self

import numpy as np

from clinecast.forecast.outlook.course import Course, UsualValues
from clinecast.forecast.outlook.missed_values import Tally
from clinecast.forecast.outlook.question import VOLUME, Quantity
from clinecast.forecast.panel import Days

_KM_PER_M = 1e-3


class AreaSums(NamedTuple):
    """One block's share of the `areas` that it touches, which lie along each last axis."""

    areas: np.ndarray
    tallies: list[Tally]
    """Of the past, of the members, and then of any days."""
    first_day: np.datetime64 | None

    @classmethod
    def of(cls, course: Course, usual: UsualValues, weights: np.ndarray) -> Self:
        """`weights` are on (place, area), and `course` has members."""
        areas = np.flatnonzero(weights.any(0))
        parts = [(course.past, usual.past), (np.asarray(course.forecast), usual.ahead)]
        if course.days:
            parts.append((course.days.values, usual.on(course.days)))
        tallies = [Tally.of(values, normal, weights[:, areas]) for values, normal in parts]
        return cls(areas, tallies, course.days.first if course.days else None)


def joined_course(blocks: list[AreaSums], count: int, quantity: Quantity) -> Course:
    """The means of `count` areas, or the totals of an extent."""
    means = []
    for part, like in enumerate(blocks[0].tallies):
        whole = Tally(*(np.zeros((*sums.shape[:-1], count)) for sums in like))
        for block in blocks:
            for total, sums in zip(whole, block.tallies[part], strict=True):
                total[..., block.areas] += sums
        means.append((_extent(whole, quantity) if quantity.is_extent else whole.mean).astype("f4"))
    past, members, *days = means
    first_day = blocks[0].first_day
    return Course(past, None if first_day is None else Days(days[0], first_day), members)


def _extent(tally: Tally, quantity: Quantity) -> np.ndarray:
    """From a thickness in m, or a share of the area. Filled gaps could take those out of range."""
    if quantity == VOLUME:
        return _KM_PER_M * tally.mean.clip(min=0) * tally.weight
    return tally.mean.clip(0, 1) * tally.weight
