"""Where in each column of water a subject lies, and its value there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clinecast.forecast.outlook.missed_values import filled
from clinecast.forecast.outlook.question import (
    BOTTOM,
    HEAT_CONTENT,
    SURFACE,
    VOLUME,
    Subject,
    water_top_m,
)
from clinecast.forecast.standing import STALE_AFTER_YEARS

USUAL_SHARE = 1 / 3
"""A level counts if it was observed this often, beside its place's best observed one."""
_SAME_LEVEL_M = 0.01
_DENSITY_KG_M3 = 1026.0
_HEAT_CAPACITY_J_KG_K = 3991.868
"""TEOS-10's."""
_GJ_M3_K = _DENSITY_KG_M3 * _HEAT_CAPACITY_J_KG_K / 1e9


class _LevelGroup(NamedTuple):
    """Places that have the same levels."""

    places: np.ndarray
    levels: np.ndarray
    """Those that the subject reads."""
    nodes_m: np.ndarray
    """The subject's one depth, or the depths between which its layer is taken as linear."""
    to_nodes: np.ndarray
    """On (level, node): interpolates."""
    weights: np.ndarray
    """What each level counts for."""


class SubjectColumns:
    """One subject in a block of places, whose levels are fixed by what was `known` of them."""

    def __init__(
        self, subject: Subject, known: np.ndarray, depth_m: np.ndarray, steps_a_year: int
    ) -> None:
        """`known` is on (step, place, depth)."""
        self._subject, self._count = subject, known.shape[1]
        counts = (~np.isnan(known)).sum(0)
        usual = counts > USUAL_SHARE * counts.max(1, keepdims=True)
        if not isinstance(subject.level, str):
            asked = (counts > 0) & (abs(depth_m - subject.level) < _SAME_LEVEL_M)
            # A short-lived sensor that died long ago knows less than those above and below it.
            stale = np.isnan(known[-STALE_AFTER_YEARS * steps_a_year :]).all(0)
            between = (usual.cumsum(1) > 0) & (usual[:, ::-1].cumsum(1)[:, ::-1] > 0)
            usual |= asked & ~(stale & between)
        self._groups = list(_groups(subject, usual, depth_m))

    @property
    def depth_m(self) -> np.ndarray:
        """At each place: that of the subject, or of its layer's base."""
        depth_m = np.full(self._count, np.nan, np.float32)
        for group in self._groups:
            depth_m[group.places] = group.nodes_m[-1]
        return depth_m

    def measure(self, values: np.ndarray, normal: np.ndarray) -> np.ndarray:
        """On (..., place), from `values` and their `normal`, both on (..., place, depth).

        An area is given as 1 or 0, and a volume as a thickness in metres.
        """
        measured = np.full(values.shape[:-1], np.nan, np.float32)
        for group in self._groups:
            own = (..., group.places[:, None], group.levels)
            at_nodes = filled(values[own], normal[own], group.weights) @ group.to_nodes
            measured[..., group.places] = _of_nodes(self._subject, at_nodes, group.nodes_m)
        return measured


def _groups(subject: Subject, usual: np.ndarray, depth_m: np.ndarray) -> Iterator[_LevelGroup]:
    patterns, pattern_of = np.unique(usual, axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        levels = np.flatnonzero(pattern)
        nodes_m = _nodes_m(subject, depth_m[levels]) if len(levels) else np.empty(0)
        if not len(nodes_m):
            continue
        one_each = np.eye(len(levels))
        to_nodes = np.array([np.interp(nodes_m, depth_m[levels], one) for one in one_each], "f4")
        weights = to_nodes[:, 0]
        if len(nodes_m) > 1:
            weights = np.asarray(np.trapezoid(to_nodes, nodes_m))
        read, places = weights > 0, np.flatnonzero(pattern_of == number)
        yield _LevelGroup(places, levels[read], nodes_m.astype("f4"), to_nodes[read], weights[read])


def _nodes_m(subject: Subject, levels_m: np.ndarray) -> np.ndarray:
    """None at all where the place's levels do not reach the subject."""
    top_m = water_top_m(levels_m[0])
    named_m = {SURFACE: levels_m[0], BOTTOM: levels_m[-1]}
    level_m = named_m[subject.level] if isinstance(subject.level, str) else subject.level
    if not subject.quantity.of_layer:
        reached = top_m - _SAME_LEVEL_M <= level_m <= levels_m[-1] + _SAME_LEVEL_M
        return np.array([level_m] if reached else [])
    base_m = min(level_m, levels_m[-1])
    inside_m = levels_m[(top_m < levels_m) & (levels_m < base_m)]
    return np.array([top_m, *inside_m, base_m] if base_m > top_m else [])


def _of_nodes(subject: Subject, values: np.ndarray, nodes_m: np.ndarray) -> np.ndarray:
    if subject.quantity == HEAT_CONTENT:
        return _GJ_M3_K * np.trapezoid(values, nodes_m)
    if not subject.quantity.is_extent:
        return values[..., 0]
    coldest = -np.inf if subject.above is None else subject.above
    warmest = np.inf if subject.below is None else subject.below
    inside = np.where(np.isnan(values), values, (coldest < values) & (values < warmest))
    if subject.quantity != VOLUME:
        return inside[..., 0]
    change, change_inside = np.diff(values), np.diff(values.clip(coldest, warmest))
    share = np.divide(change_inside, change, out=inside[..., 1:].copy(), where=change != 0)
    return share @ np.diff(nodes_m)
