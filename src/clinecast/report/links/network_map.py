"""A network on the map."""

from itertools import combinations

import numpy as np

from clinecast.acoustics.network.channel import RELIABLE
from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.report.charts.chart import Chart
from clinecast.report.charts.colours import BLUE, GREEN, INK, ORANGE, RED, WHITE
from clinecast.report.charts.marks import (
    DASHED,
    DOTTED,
    LineMark,
    Mark,
    PointMark,
    TextMark,
    parted,
)
from clinecast.report.links.plan_text import time_names
from clinecast.report.maps.base_map import BaseMap
from clinecast.report.maps.map_frame import MapFrame
from clinecast.report.words.phrases import metres, percent

_LONGEST_NAME, _WIDTH_FOR_NAMES_PX = 32, 600
_LINK_STYLES = {
    RELIABLE: ("holds 90% or more", BLUE, ""),
    0.5: ("50 to 90%", ORANGE, DASHED),
    0.0: ("under 50%, but needed", RED, DOTTED),
}
"""The label, colour and dashes of links, by the least chance of each."""
_SMALLEST_MAP_DEG, _MAP_MARGIN, _TALLNESS = 0.002, 0.25, (0.55, 0.65)
_THICK_PX, _THIN_PX = 3.6, 1.2
_MAPS_IN_ROW, _SMALL_MAP_PEN = 3, 0.6
_LABEL_PX, _NODE_PX = 13, 19


class NetworkMap:
    def __init__(self, plan: NetworkPlan) -> None:
        self._plan = plan
        lon, lat = np.transpose([(each.node.lon, each.node.lat) for each in plan.nodes])
        frame = MapFrame(lon, lat, _MAP_MARGIN, _SMALLEST_MAP_DEG, _TALLNESS)
        self._base, self._xy = BaseMap(frame), frame.points(lon, lat).T
        self._relay_xy = frame.points(plan.relay.lon, plan.relay.lat) if plan.relay else None

    def one_time(self, time: int) -> Chart:
        """With the relay, and the nodes' numbers. A wide map also has their names and depths."""
        marks = [*self._base.graticule(), *self._base.scale_bar(), *self._network(time, pen=1)]
        marks += self._labels(time)
        if self._relay_xy is not None:
            x, y = self._relay_xy
            marks.append(PointMark(x, y, GREEN, "best relay", shape="star", size=18, edge=INK))
        return Chart([self._base.plot(marks)])

    @property
    def key(self) -> str:
        """What the numbers on the map stand for."""
        nodes = zip(self._plan.names, self._plan.depths_m, strict=True)
        return " ".join(
            f"{number}: {name}, at {metres(depth_m)}."
            for number, (name, depth_m) in enumerate(nodes, 1)
        )

    def each_time(self, times: np.ndarray) -> Chart:
        names, chances = time_names(self._plan.times), self._plan.chance_connected()
        plots = []
        for time in times:
            marks = self._network(time, pen=_SMALL_MAP_PEN)
            when = names[time].removeprefix("the week of ")
            plots.append(self._base.plot(marks, f"{when}: {percent(chances[time], in_table=True)}"))
        return Chart(plots, _MAPS_IN_ROW)

    def _network(self, time: int, pen: float) -> list[Mark]:
        """`pen` scales the lines and the points."""
        plan, marks = self._plan, list[Mark]()
        needed, undrawn = set(plan.needed_links(time)), set(combinations(range(len(self._xy)), 2))
        for least, (label, colour, dashes) in _LINK_STYLES.items():
            pairs = {pair for pair in undrawn if plan.links[pair].chance[time] >= least}
            undrawn -= pairs
            spare = pairs - needed if least else set()
            thick, thin = self._lines(pairs & needed), self._lines(spare)
            marks.append(LineMark(*thick, colour, label, width=pen * _THICK_PX, dashes=dashes))
            # Along a chain of nodes, a spare link must not cover the needed ones.
            marks.insert(0, LineMark(*thin, colour, width=pen * _THIN_PX, dashes=dashes))
        size = _NODE_PX * pen**2
        x, y = self._xy.T
        marks.append(PointMark(x, y, WHITE, size=size, edge=INK))
        if plan.gateways:
            x, y = self._xy[plan.gateways].T
            marks.append(
                PointMark(x, y, WHITE, "gateway", shape="square", size=1.25 * size, edge=INK)
            )
        return marks

    def _lines(self, pairs: set[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
        return parted(self._xy[list(pair)] for pair in sorted(pairs))

    def _labels(self, time: int) -> list[Mark]:
        """Names go above or below each mooring, whichever is clearer of its links and the relay."""
        moorings: dict[tuple[float, float], list[int]] = {}
        for node, (x, y) in enumerate(self._xy):
            moorings.setdefault((x, y), []).append(node)
        needed, relay = self._plan.needed_links(time), self._plan.relay
        marks: list[Mark] = []
        for xy, nodes in moorings.items():
            ends = [end for pair in needed if set(pair) & set(nodes) for end in pair]
            towards = list(self._xy[ends])
            if relay and next(iter(relay.away_km)) in nodes:
                towards.append(self._relay_xy)
            east, north = (np.reshape(towards, (-1, 2)) - xy).T
            rise = np.sin(np.arctan2(north, east))
            is_below = rise.max(initial=0) > -rise.min(initial=0)
            marks.append(TextMark(*xy, text=",".join(str(node + 1) for node in nodes), size=11))
            for line, node in enumerate(nodes):
                lines_down = line + 1 if is_below else line - len(nodes)
                shift = (0, round(1.25 * _LABEL_PX * lines_down) + (4 if is_below else -4))
                text = f"{_shortened(self._plan.names[node])}, {metres(self._plan.depths_m[node])}"
                name = TextMark(*xy, text=text, shift=shift, size=_LABEL_PX)
                name.least_plot_width = _WIDTH_FOR_NAMES_PX
                marks.append(name)
        return marks


def _shortened(name: str) -> str:
    """In its middle, as names in a series differ at their ends."""
    half = _LONGEST_NAME // 2
    return (
        name
        if len(name) <= _LONGEST_NAME
        else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[-half:]}"
    )
