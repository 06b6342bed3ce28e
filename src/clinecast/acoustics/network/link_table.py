"""A network's plan as tables."""

import math
from itertools import permutations

import numpy as np
import pandas as pd

from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.acoustics.network.routes import Route

LINK_COLUMNS = {
    "from": "the node that sends",
    "to": "the node that listens",
    "time": "the middle of the month or week",
    "range_km": "the distance between them over the ground",
    "loss_db": "transmission loss: the median over the members, on the named sediment",
    "loss_db_upper": "the loss that is passed one time in ten, over members and sediments",
    "snr_db": "source level less loss_db less the noise in the band",
    "p_link": "the chance that the SNR is as high as the modem needs",
    "from_depth": "the depth of the sender (m), as given or chosen",
    "to_depth": "the depth of the listener (m)",
    "reach_km": "the range at which this link would hold nine times in ten",
    "route": "the most reliable route between the two",
    "p_route": "the chance that every link of that route holds",
}


def link_table(plan: NetworkPlan) -> pd.DataFrame:
    """A row for each time and ordered pair of nodes."""
    channel, names, rows = plan.channel, plan.names, []
    for a, b in permutations(range(len(names)), 2):
        link, routes = plan.links[a, b], [each[a, b] for each in plan.routes]
        values = (
            names[a],
            names[b],
            plan.times,
            round(plan.range_km(a, b), 4),
            link.loss_db.round(2),
            link.loss_db_upper.round(2),
            (channel.modem.source_level_db - link.loss_db - channel.noise_db).round(2),
            link.chance.round(3),
            plan.depths_m[a],
            plan.depths_m[b],
            link.reach_km.round(2),
            [route_text(route, names) for route in routes],
            np.round([route.chance for route in routes], 3),
        )
        rows.append(pd.DataFrame(dict(zip(LINK_COLUMNS, values, strict=True))))
    return pd.concat(rows).sort_index(kind="stable", ignore_index=True)


def route_text(route: Route, names: list[str]) -> str:
    return " > ".join(names[node] for node in route.nodes)


def node_table(plan: NetworkPlan) -> pd.DataFrame:
    """With every depth filled in. It serves as a nodes file again."""
    nodes = plan.nodes
    return pd.DataFrame(
        {
            "name": plan.names,
            "lon": [each.node.lon for each in nodes],
            "lat": [each.node.lat for each in nodes],
            "depth": plan.depths_m,
            "sea_floor": [each.floor_m for each in nodes],
            "chosen": [math.isnan(each.node.depth_m) for each in nodes],
        }
    )


def network_table(plan: NetworkPlan) -> pd.DataFrame:
    """A row for each time."""
    table = pd.DataFrame({"time": plan.times, "p_connected": plan.chance_connected().round(3)})
    if plan.relay:
        table["p_connected_with_relay"] = plan.relay.chance_connected.round(3)
    return table.assign(noise_db=plan.channel.noise_db.round(2))


def gateway_table(plan: NetworkPlan) -> pd.DataFrame:
    """A row for each time and each node that is no gateway."""
    rows = [
        (plan.names[node], time, route_text(route, plan.names), round(route.chance, 3))
        for node, routes in plan.to_gateways().items()
        for time, route in zip(plan.times, routes, strict=True)
    ]
    return pd.DataFrame(rows, columns=["from", "time", "route", "p_route"])


def relay_facts(plan: NetworkPlan) -> dict[str, float] | None:
    relay = plan.relay
    return {"lon": relay.lon, "lat": relay.lat, "depth": relay.depth_m} if relay else None
