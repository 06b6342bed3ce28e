"""A network's plan: its depths, then its links, routes and a relay at those depths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clinecast.acoustics.network.channel import Channel, LinkBudget
from clinecast.acoustics.network.connectivity import (
    is_connected,
    joined_ashore,
    log_odds,
    needed_links,
)
from clinecast.acoustics.network.depths import choose_depths
from clinecast.acoustics.network.path_notes import path_notes
from clinecast.acoustics.network.relay import Relay, best_relay
from clinecast.acoustics.network.routes import Route, best_routes
from clinecast.acoustics.network.sea_paths import PlacedNode, range_km
from clinecast.acoustics.propagation.waveguide import NO_PATH_DB
from clinecast.core.errors import InputError
from clinecast.core.node import Node
from clinecast.core.progress import watched


@dataclass(frozen=True)
class NetworkPlan:
    channel: Channel
    gateways: list[int]
    depths_m: np.ndarray
    links: dict[tuple[int, int], LinkBudget]
    """Under each ordered pair of nodes."""
    margin_db: np.ndarray
    """On (time, draw, node, node), with the gateways joined ashore."""
    routes: list[dict[tuple[int, int], Route]]
    """At each time, through the water."""
    relay: Relay | None
    notes: list[str]

    @property
    def nodes(self) -> list[PlacedNode]:
        return self.channel.paths.nodes

    @property
    def names(self) -> list[str]:
        return [each.node.name for each in self.nodes]

    @property
    def times(self) -> np.ndarray:
        return self.channel.paths.times

    def range_km(self, a: int, b: int) -> float:
        return range_km(self.nodes[a], self.nodes[b])

    def chance_connected(self) -> np.ndarray:
        return is_connected(self.margin_db).mean(-1)

    def worst_to_best(self) -> np.ndarray:
        """The times' numbers."""
        return np.lexsort([log_odds(self.margin_db), self.chance_connected().round(2)])

    def needed_links(self, time: int) -> list[tuple[int, int]]:
        """Those of the spanning tree that go through the water, the weakest first."""
        return list(needed_links(self.margin_db[time]))

    def to_gateways(self) -> dict[int, list[Route]]:
        """For each other node, at each time, the route to whichever gateway is surest."""

        def surest(routes: Iterable[Route]) -> Route:
            return max(routes, key=lambda route: (route.chance, -len(route.nodes)))

        return {
            node: [surest(each[node, end] for end in self.gateways) for each in self.routes]
            for node in range(len(self.nodes))
            if node not in self.gateways
        }


def find_gateways(nodes: Sequence[Node], names: Iterable[str]) -> list[int]:
    """The numbers of the nodes named."""
    known, found = [node.name for node in nodes], set()
    for name in names:
        alike = [k for k, each in enumerate(known) if each.casefold() == name.strip().casefold()]
        if not alike:
            raise InputError(
                f"`gateway`: expected one of the nodes ({', '.join(known)}), found {name!r}."
            )
        found.add(known.index(name) if name in known else alike[0])
    if len(found) == len(nodes):
        raise InputError("`gateway`: expected some node that is not a gateway, found none.")
    return sorted(found)


def plan_network(channel: Channel, gateways: list[int]) -> NetworkPlan:
    nodes = channel.paths.nodes
    depths_m = choose_depths(channel, gateways)
    links = {}
    for a, b in watched(list(combinations(range(len(nodes)), 2)), "Working out links"):
        links[a, b] = links[b, a] = channel.budget(nodes[a], nodes[b], depths_m[a], depths_m[b])
    margin_db = np.full((*links[0, 1].margin_db.shape, len(nodes), len(nodes)), -NO_PATH_DB, "f4")
    for (a, b), link in links.items():
        margin_db[..., a, b] = link.margin_db
    routes = [best_routes(holds) for holds in margin_db >= 0]
    notes = path_notes(channel.paths)
    joined_ashore(margin_db, gateways)
    relay = best_relay(channel, depths_m, margin_db)
    return NetworkPlan(channel, gateways, depths_m, links, margin_db, routes, relay, notes)
