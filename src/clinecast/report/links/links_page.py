"""The page of an acoustic network's plan."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, islice
from pathlib import Path

import pandas as pd
import xarray as xr

from clinecast.acoustics.network.link_table import route_text
from clinecast.acoustics.network.loss_section import loss_section
from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.acoustics.network.routes import Route
from clinecast.report.links.loss_chart import loss_chart
from clinecast.report.links.network_map import NetworkMap
from clinecast.report.links.plan_text import time_names
from clinecast.report.shared.page import Section
from clinecast.report.shared.result_page import render_result
from clinecast.report.shared.shown_place import evenly
from clinecast.report.words.phrases import capitalised, percent, position_text, span

_MOST_MAPS, _MOST_ROWS = 12, 200
_SHORTEST_DRAWN_KM = 0.05


def write_links_page(
    path: Path, plan: NetworkPlan, summary: Sequence[str], described: xr.Dataset
) -> None:
    """`described` holds the notes and the provenance."""
    names, order, maps = time_names(plan.times), plan.worst_to_best().tolist(), NetworkMap(plan)
    several = len(order) > 1
    sections = [
        Section(
            f"The network in {names[order[0]]}",
            "This is its hardest time. " * several
            + "Thick lines are the surest links that join all nodes.",
            maps.one_time(order[0]),
            footnote=maps.key,
        )
    ]
    if several:
        text = "Each title gives the chance that the network is connected."
        chart = maps.each_time(evenly(len(order), _MOST_MAPS))
        sections.append(Section("The network over time", text, chart))
    sections += [*_loss(plan, order[0], order[-1]), _weakest_links(plan)]
    folds = {"Nodes": [_nodes(plan)], "Routes": [_routes(plan)]}
    render_result(path, "Acoustic network", described, summary, sections, folds)


def _loss(plan: NetworkPlan, worst: int, best: int) -> list[Section]:
    """Along the weakest needed link that has some length of open water."""
    for a, b in plan.needed_links(worst):
        way = plan.channel, plan.nodes[a], plan.nodes[b], plan.depths_m[a]
        drawn = {time: found for time in (worst, best) if (found := loss_section(*way, time))}
        if drawn and plan.range_km(a, b) >= _SHORTEST_DRAWN_KM:
            text = (
                f"From {plan.names[a]} towards {plan.names[b]}"
                + ", at the network's hardest time and its easiest" * (len(drawn) > 1)
                + ". Where the loss passes the modem's limit, it misses more signals than it hears."
            )
            chart = loss_chart(plan, (a, b), drawn)
            footnote = (
                "The thermocline is judged by the depth of the sea floor at the nodes, so it may "
                "differ from that in a forecast's report."
            )
            return [Section("Loss by depth and range", text, chart, footnote=footnote)]
    return []


def _weakest_links(plan: NetworkPlan) -> Section:
    rows, connected = [], plan.chance_connected()
    for time, name in enumerate(time_names(plan.times)):
        a, b = plan.needed_links(time)[0]
        link, row = plan.links[a, b], {"Time": capitalised(name), "Connected": connected[time]}
        if plan.relay:
            row["With the relay"] = plan.relay.chance_connected[time]
        row |= {
            "Weakest link": f"{plan.names[a]} to {plan.names[b]}",
            "It holds": link.chance[time],
        }
        row |= {"Range (km)": plan.range_km(a, b), "Reach (km)": link.reach_km[time]}
        rows.append(row | {"Loss (dB)": link.loss_db[time]})
    table = pd.DataFrame(rows)
    for column in table.columns.intersection(["Connected", "With the relay", "It holds"]):
        table[column] = [percent(chance, in_table=True) for chance in table[column]]
    footnote = "Reach is the range at which the link would hold nine times in ten."
    return Section("The weakest link that the network needs", table=table, footnote=footnote)


def _nodes(plan: NetworkPlan) -> Section:
    rows = [
        {
            "Node": placed.node.name,
            "Depth (m)": f"{depth_m:g}",
            "Depth is": "chosen" if math.isnan(placed.node.depth_m) else "given",
            "Sea floor (m)": placed.floor_m,
            "Position": position_text(placed.node.lon, placed.node.lat),
            "Water of": plan.channel.paths.sites.name(placed.site.place),
        }
        for placed, depth_m in zip(plan.nodes, plan.depths_m, strict=True)
    ]
    return Section("", table=pd.DataFrame(rows))


def _routes(plan: NetworkPlan) -> Section:
    rows = list(islice(_route_rows(plan), _MOST_ROWS + 1))
    ends = "from each node to a gateway" if plan.gateways else "between each two nodes"
    return Section(
        "",
        f"The most reliable route {ends}, and its lowest chance of holding in that time.",
        table=pd.DataFrame(rows[:_MOST_ROWS], columns=["From", "When", "Route", "Chance"]),
        footnote="The table of links has the rest." * (len(rows) > _MOST_ROWS),
    )


def _route_rows(plan: NetworkPlan) -> Iterator[list[str]]:
    """One for each stretch of time in which a route stays the same."""
    names = time_names(plan.times)
    for label, routes in _routes_through_time(plan):
        for _nodes, stretch in groupby(enumerate(routes), lambda each: each[1].nodes):
            times, same = zip(*stretch, strict=True)
            when = span(names[times[0]], names[times[-1]])
            lowest = percent(min(route.chance for route in same), in_table=True)
            yield [label, when, route_text(same[0], plan.names) or "none", lowest]


def _routes_through_time(plan: NetworkPlan) -> Iterator[tuple[str, list[Route]]]:
    if plan.gateways:
        for node, routes in plan.to_gateways().items():
            yield plan.names[node], routes
        return
    for a, b in combinations(range(len(plan.names)), 2):
        yield f"{plan.names[a]} to {plan.names[b]}", [each[a, b] for each in plan.routes]
