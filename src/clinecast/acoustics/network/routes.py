"""The most reliable route between any two nodes."""

from itertools import pairwise, permutations
from typing import NamedTuple

import numpy as np

_COST_OF_A_HOP = 0.002
"""One more hop takes time and battery, so it must add at least this chance."""


class Route(NamedTuple):
    nodes: list[int]
    """From the first to the last; empty if no route ever holds."""
    chance: float


def best_routes(holds: np.ndarray) -> dict[tuple[int, int], Route]:
    """`holds` is whether each link does in each draw, on (draw, node, node).

    Links fail together, as one sea lies under them all. Floyd and Warshall's method therefore
    carries each route's draws along, where it would usually carry a product of chances.
    """
    count = holds.shape[1]
    best, hops = holds.copy(), np.ones((count, count))
    score = best.mean(0) - _COST_OF_A_HOP
    np.fill_diagonal(score, np.inf)
    routes = {pair: list(pair) for pair in permutations(range(count), 2)}
    has_changed = True
    while has_changed:
        has_changed = False
        for via in range(count):
            joined = best[:, :, via, None] & best[:, None, via]
            joined_hops = hops[:, via, None] + hops[via]
            joined_score = joined.mean(0) - _COST_OF_A_HOP * joined_hops
            better = joined_score > score + 1e-6
            best[:, better], hops[better] = joined[:, better], joined_hops[better]
            score[better] = joined_score[better]
            for a, b in np.argwhere(better).tolist():
                routes[a, b], has_changed = routes[a, via] + routes[via, b][1:], True
    return {pair: _scored(_without_loops(nodes), holds) for pair, nodes in routes.items()}


def _without_loops(nodes: list[int]) -> list[int]:
    kept: list[int] = []
    for node in nodes:
        kept = kept[: kept.index(node) + 1] if node in kept else [*kept, node]
    return kept


def _scored(nodes: list[int], holds: np.ndarray) -> Route:
    chance = float(np.all([holds[:, a, b] for a, b in pairwise(nodes)], 0).mean())
    return Route(nodes if chance >= _COST_OF_A_HOP else [], chance)
