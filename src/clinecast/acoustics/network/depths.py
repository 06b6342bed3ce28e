"""Chooses the depths that keep a network connected best through its worst month."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from clinecast.acoustics.network.channel import Channel
from clinecast.acoustics.network.connectivity import joined_ashore, log_odds
from clinecast.acoustics.network.sea_paths import PlacedNode
from clinecast.core.progress import watched
from clinecast.water.criteria import SHELF_DEPTH_M

CHOICES = 9
_CLEARANCE_M = 3.0
"""From the surface and the floor, which a moored modem needs."""
_STARTS = 3


def depth_choices(node: PlacedNode) -> np.ndarray:
    """The node's own depth, or some from top to bottom. Off the shelf, more lie near the top."""
    if not math.isnan(node.node.depth_m):
        return np.array([node.node.depth_m])
    clear_m = min(_CLEARANCE_M, node.floor_m / 4)
    shares = np.linspace(0, 1, CHOICES) ** (1 if node.floor_m <= SHELF_DEPTH_M else 2)
    depths_m = clear_m + shares * (node.floor_m - 2 * clear_m)
    return depths_m.round(0 if node.floor_m > 2 * CHOICES else 1)


def choose_depths(channel: Channel, gateways: Sequence[int]) -> np.ndarray:
    """Each node's depth (m)."""
    nodes = channel.paths.nodes
    choices_m = [depth_choices(node) for node in nodes]
    picks = [0] * len(nodes)
    if any(len(each) > 1 for each in choices_m):
        pairs = list(combinations(range(len(nodes)), 2))
        margins_db = {
            (a, b): channel.margins_db(nodes[a], nodes[b], choices_m[a], choices_m[b])
            for a, b in watched(pairs, "Trying depths")
        }
        picks = DepthSearch(margins_db, list(map(len, choices_m)), gateways).best()
    return np.array([each[pick] for each, pick in zip(choices_m, picks, strict=True)])


class DepthSearch:
    """Starts from the best plans that have all nodes alike, and moves one node at a time."""

    def __init__(
        self,
        margins_db: dict[tuple[int, int], np.ndarray],
        counts: list[int],
        gateways: Sequence[int],
    ) -> None:
        """Each pair's margins are on (its first node's choice, its second's, time, draw)."""
        reversed_db = {(b, a): each.swapaxes(0, 1) for (a, b), each in margins_db.items()}
        self._margins_db = margins_db | reversed_db
        self._counts, self._gateways = counts, gateways

    def best(self) -> list[int]:
        """Each node's choice."""
        alike = [
            [min(pick, count - 1) for count in self._counts] for pick in range(max(self._counts))
        ]
        starts = sorted(alike, key=self.worst_odds, reverse=True)[:_STARTS]
        return max(map(self._improved, starts), key=self.worst_odds)

    def worst_odds(self, picks: list[int]) -> float:
        return float(self._worst(self._network(picks)))

    def _improved(self, picks: list[int]) -> list[int]:
        picks, network_db = list(picks), self._network(picks)
        free = [node for node, count in enumerate(self._counts) if count > 1]
        has_moved = True
        while has_moved:
            has_moved = False
            for node in free:
                tried_db = network_db[None].repeat(self._counts[node], 0)
                for other in set(range(len(picks))) - {node}:
                    link_db = self._margins_db[node, other][:, picks[other]]
                    tried_db[..., node, other] = tried_db[..., other, node] = link_db
                odds = self._worst(tried_db)
                if odds.max() > odds[picks[node]] + 1e-9:
                    picks[node], has_moved = int(odds.argmax()), True
                    network_db = tried_db[picks[node]]
        return picks

    def _network(self, picks: list[int]) -> np.ndarray:
        cases = self._margins_db[0, 1].shape[2:]
        network_db = np.zeros((*cases, len(picks), len(picks)), "f4")
        for (a, b), margin_db in self._margins_db.items():
            network_db[..., a, b] = margin_db[picks[a], picks[b]]
        return network_db

    def _worst(self, network_db: np.ndarray) -> np.ndarray:
        return log_odds(joined_ashore(network_db, self._gateways)).min(-1)
