"""Joins the timelines of places into those of areas, block by block."""

from typing import NamedTuple, Self

import numpy as np

from clinecast.forecast.outlook.missed_values import AnomalySums
from clinecast.forecast.outlook.question import VOLUME, Quantity
from clinecast.forecast.outlook.timeline import SeasonalMeans, Timeline
from clinecast.forecast.panel import Days

_KM_PER_M = 1e-3


class AreaSums(NamedTuple):
    """One block's share of the `areas` that it touches, which lie along each last axis."""

    areas: np.ndarray
    sums: list[AnomalySums]
    """Of the subject's depth, of the past, of the members, and then of any days."""
    first_day: np.datetime64 | None

    @classmethod
    def of(
        cls, timeline: Timeline, depth_m: np.ndarray, usual: SeasonalMeans, weights: np.ndarray
    ) -> Self:
        """`weights` are on (place, area), and `timeline` has members."""
        areas = np.flatnonzero(weights.any(0))
        parts = [
            (depth_m, depth_m),
            (timeline.past, usual.past),
            (np.asarray(timeline.forecast), usual.ahead),
        ]
        if timeline.days:
            parts.append((timeline.days.values, usual.on(timeline.days)))
        sums = [AnomalySums.of(values, normal, weights[:, areas]) for values, normal in parts]
        return cls(areas, sums, timeline.days.first if timeline.days else None)


def joined_timeline(
    blocks: list[AreaSums], count: int, quantity: Quantity
) -> tuple[Timeline, np.ndarray]:
    """The means of `count` areas, or the totals of an extent; and the subject's mean depth."""
    wholes = [
        AnomalySums(*(np.zeros((*each.shape[:-1], count)) for each in like))
        for like in blocks[0].sums
    ]
    for block in blocks:
        for whole, part in zip(wholes, block.sums, strict=True):
            for total, own in zip(whole, part, strict=True):
                total[..., block.areas] += own
    past, members, *days = (
        (_extent(whole, quantity) if quantity.is_extent else whole.mean).astype("f4")
        for whole in wholes[1:]
    )
    first_day = blocks[0].first_day
    of_days = None if first_day is None else Days(days[0], first_day)
    return Timeline(past, of_days, members), wholes[0].mean.astype("f4")


def _extent(sums: AnomalySums, quantity: Quantity) -> np.ndarray:
    """From a thickness in m, or a share of the area. Filled gaps could take those out of range."""
    if quantity == VOLUME:
        return _KM_PER_M * sums.mean.clip(min=0) * sums.weight
    return sums.mean.clip(0, 1) * sums.weight
