"""Where one more node would help a network most."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clinecast.acoustics.cut_transect import NoWater
from clinecast.acoustics.network.channel import RELIABLE, Channel
from clinecast.acoustics.network.connectivity import is_connected, log_odds, needed_links
from clinecast.acoustics.network.depths import depth_choices
from clinecast.acoustics.network.sea_paths import PlacedNode, range_km
from clinecast.acoustics.propagation.waveguide import NO_PATH_DB
from clinecast.core.node import Node
from clinecast.core.progress import watched
from clinecast.core.track import position_km, within_half_turn

_WEAKEST_LINKS, _NEIGHBOURS = 3, 5
LEAST_GAIN = 0.015
"""In the chance of being connected. One more draw in a hundred is no reason to moor a relay."""


class Relay(NamedTuple):
    lon: float
    lat: float
    depth_m: float
    away_km: dict[int, float]
    """From each node, the nearest first."""
    chance_connected: np.ndarray
    """At each time, with it."""


def best_relay(channel: Channel, depths_m: np.ndarray, margin_db: np.ndarray) -> Relay | None:
    """Tries the middle of the weakest links that the network needs, and of any two of them.

    `margin_db` is on (time, draw, node, node). The other nodes stay where they are. None if no
    place that was tried raises the chance at any time.
    """
    nodes, tried = channel.paths.nodes, []
    without_it = is_connected(margin_db)
    before = without_it.mean(-1)
    for among in watched(_weak_groups(margin_db), "Trying relays"):
        try:
            relay = channel.paths.place(_node_amid([nodes[number] for number in among]))
        except NoWater:
            continue
        nearest = sorted((range_km(relay, node), number) for number, node in enumerate(nodes))
        away_km = {number: km for km, number in nearest}
        depth_m = _best_depth_m(channel, relay, among, depths_m)
        with_it = np.pad(margin_db, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=-NO_PATH_DB)
        for number in {*list(away_km)[:_NEIGHBOURS], *among}:
            link = channel.budget(relay, nodes[number], depth_m, depths_m[number], reach=False)
            with_it[..., -1, number] = with_it[..., number, -1] = link.margin_db
        # A network that holds by itself need not reach the relay.
        chance = (is_connected(with_it) | without_it).mean(-1)
        if (chance - before).max() > LEAST_GAIN:
            found = Relay(relay.node.lon, relay.node.lat, depth_m, away_km, chance)
            raises_lowest = chance.min() > before.min() + LEAST_GAIN
            tried.append(((raises_lowest, log_odds(with_it).min()), found))
    return max(tried, key=lambda pair: pair[0])[1] if tried else None


def _best_depth_m(
    channel: Channel, relay: PlacedNode, among: list[int], depths_m: np.ndarray
) -> float:
    """For the weakest of its links to the nodes that it lies among, at the worst time."""
    choices_m, nodes = depth_choices(relay), channel.paths.nodes
    links_db = [channel.margins_db(relay, nodes[k], choices_m, depths_m[[k]])[:, 0] for k in among]
    usual_db = np.quantile(np.min(links_db, 0), 1 - RELIABLE, axis=-1)
    return float(choices_m[usual_db.min(-1).argmax()])


def _weak_groups(margin_db: np.ndarray) -> list[list[int]]:
    """The ends of the weakest links that are needed at any time, singly and two together."""
    needed = [link for each in margin_db for link in needed_links(each).items()]
    pairs = dict.fromkeys(pair for pair, _reliability in sorted(needed, key=lambda link: link[1]))
    weakest = list(map(frozenset, pairs))[:_WEAKEST_LINKS]
    groups = [*weakest, *(one | other for one, other in combinations(weakest, 2))]
    return list(map(sorted, dict.fromkeys(groups)))


def _node_amid(nodes: list[PlacedNode]) -> Node:
    """At their centre, with its depth to be chosen."""
    lon, lat = np.array([(each.node.lon, each.node.lat) for each in nodes]).T
    x, y, z = position_km(lon, lat).mean(0)
    east_deg = within_half_turn(math.degrees(math.atan2(y, x)) - lon[0])
    north_deg = math.degrees(math.atan2(z, math.hypot(x, y)))
    is_given = any(each.floor_is_given for each in nodes)
    floor_m = float(np.mean([each.floor_m for each in nodes])) if is_given else math.nan
    position = round(float(lon[0] + east_deg), 5), round(north_deg, 5)
    return Node("the relay", *position, math.nan, floor_m, "The relay")
