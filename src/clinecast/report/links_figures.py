"""A network on the map, and the loss along one of its links."""

import math
from itertools import combinations
from typing import Any

import cmocean
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from clinecast.acoustics.network.channel import RELIABLE
from clinecast.acoustics.network.loss_section import LossSection
from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.core.track import KM_PER_DEG
from clinecast.report.depth_text import metres
from clinecast.report.links_words import time_names
from clinecast.report.map_frame import MapFrame, degrees_east, degrees_north
from clinecast.report.maps import draw_land
from clinecast.report.outlook_words import percent
from clinecast.report.page import BLUE, GREEN, ORANGE, RED, new_figure

_LINK_STYLES: dict[float, tuple[str, dict[str, Any]]] = {
    RELIABLE: ("holds 90% or more", {"color": BLUE, "linestyle": "-"}),
    0.5: ("50 to 90%", {"color": ORANGE, "linestyle": "--"}),
    0.0: ("under 50%, but needed", {"color": RED, "linestyle": ":"}),
}
"""By the least chance of each."""
_SMALLEST_MAP_DEG, _MAP_MARGIN = 0.002, 0.2
_THICK, _THIN = 2.8, 0.9
_MAPS_IN_ROW, _LONGEST_NAME = 3, 16
_DB_BELOW_BEARABLE, _DB_PAST_BEARABLE = 25, 15
_SEDIMENT = "#b9ad93"
_HALO = [withStroke(linewidth=2.5, foreground="white")]
_LABEL_BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0}
_MOST_NAMED_IN_SMALL_MAPS = 12
_FINEST_TICK_DEG = 0.001


class NetworkMap:
    def __init__(self, plan: NetworkPlan) -> None:
        self._plan = plan
        lon, lat = np.transpose([(each.node.lon, each.node.lat) for each in plan.nodes])
        self._frame = MapFrame(lon, lat, _MAP_MARGIN, least_height_deg=_SMALLEST_MAP_DEG)
        self._xy, self._land = self._on_plane(lon, lat).T, self._frame.land()
        frame = self._frame
        self._tallness = (frame.top - frame.bottom) / (frame.right - frame.left)

    def one_time(self, time: int) -> Figure:
        """With the nodes' names and depths, and the relay."""
        plan, frame = self._plan, self._frame
        figure = new_figure(1.2 + min(7.5 * self._tallness, 4.0))
        axes = figure.subplots()
        self._draw(axes, time, size=1)
        labels = [
            f"{name[:_LONGEST_NAME]}, {metres(depth_m)}"
            for name, depth_m in zip(plan.names, plan.depths_m, strict=True)
        ]
        self._label(axes, time, labels, points=9)
        self._scale_bar(axes)
        handles = self._key()
        if plan.relay:
            xy_relay = self._on_plane(np.array(plan.relay.lon), np.array(plan.relay.lat))
            handles += axes.plot(
                *xy_relay, "*", c=GREEN, mec="k", ms=14, zorder=6, label="best relay"
            )
        if not frame.pole:
            sides = np.array([frame.left, frame.right])
            lons = _round_degrees(*(frame.middle_deg + sides / frame.squeeze))
            lats = _round_degrees(frame.bottom, frame.top)
            axes.set_xticks(frame.project(lons, 0 * lons)[0], map(degrees_east, lons))
            axes.set_yticks(lats, map(degrees_north, lats), va="center")
            axes.tick_params("y", rotation=90)
        figure.legend(handles=handles, loc="outside lower center", ncols=2)
        return figure

    def each_time(self, times: np.ndarray) -> Figure:
        rows = math.ceil(len(times) / _MAPS_IN_ROW)
        figure = new_figure(0.7 + rows * (0.45 + min(2.8 * self._tallness, 1.6)))
        panels = figure.subplots(rows, _MAPS_IN_ROW, squeeze=False).ravel()
        names, chances = time_names(self._plan.times), self._plan.chance_connected()
        for axes, time in zip(panels, times, strict=False):
            self._draw(axes, time, size=0.6)
            if len(self._xy) <= _MOST_NAMED_IN_SMALL_MAPS:
                labels = [name[:_LONGEST_NAME] for name in self._plan.names]
                self._label(axes, time, labels, points=7)
            chance = percent(chances[time], in_table=True)
            axes.set_title(f"{names[time].removeprefix('the week of ')}: {chance}", fontsize=9.5)
        for axes in panels[len(times) :]:
            axes.set_visible(False)
        figure.legend(handles=self._key(), loc="outside lower center", ncols=2)
        return figure

    def _on_plane(self, lon_deg: np.ndarray, lat_deg: np.ndarray) -> np.ndarray:
        return self._frame.project(self._frame.near(lon_deg), lat_deg)

    def _draw(self, axes: Axes, time: int, size: float) -> None:
        plan, frame = self._plan, self._frame
        needed, undrawn = plan.needed_links(time), set(combinations(range(len(self._xy)), 2))
        for least, (_label, style) in _LINK_STYLES.items():
            pairs = sorted(pair for pair in undrawn if plan.links[pair].chance[time] >= least)
            undrawn -= set(pairs)
            pairs = [pair for pair in pairs if least or pair in needed]
            widths = [size * (_THICK if pair in needed else _THIN) for pair in pairs]
            lines = [self._xy[list(pair)] for pair in pairs]
            axes.add_collection(LineCollection(lines, linewidths=widths, **style))
        axes.plot(*self._xy.T, "ko", ms=7 * size)
        axes.plot(*self._xy[plan.gateways].T, "ks", mfc="white", ms=10 * size)
        draw_land(axes, self._land)
        axes.set(xlim=(frame.left, frame.right), ylim=(frame.bottom, frame.top), aspect=1)
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_visible(False)

    def _label(self, axes: Axes, time: int, labels: list[str], points: float) -> None:
        """Above or below each mooring, whichever side is clearer of its links and the relay."""
        moorings: dict[tuple[float, float], list[int]] = {}
        for node, (x, y) in enumerate(self._xy):
            moorings.setdefault((x, y), []).append(node)
        needed, relay = self._plan.needed_links(time), self._plan.relay
        for xy, nodes in moorings.items():
            ends = [end for pair in needed if set(pair) & set(nodes) for end in pair]
            towards = list(self._xy[ends])
            if relay and next(iter(relay.away_km)) in nodes:
                towards.append(self._on_plane(np.array(relay.lon), np.array(relay.lat)))
            east, north = (np.reshape(towards, (-1, 2)) - xy).T
            rise = np.sin(np.arctan2(north, east))
            side = -1 if rise.max(initial=0) > -rise.min(initial=0) else 1
            text = "\n".join(labels[node] for node in nodes)
            label = axes.annotate(text, xy, (0, 0.9 * points * side), textcoords="offset points")
            label.set(ha="center", va="bottom" if side > 0 else "top", fontsize=points)
            label.set(bbox=_LABEL_BOX, in_layout=False, zorder=5)

    def _scale_bar(self, axes: Axes) -> None:
        width_km = (self._frame.right - self._frame.left) * KM_PER_DEG
        km = MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, width_km)[1]
        bar = AnchoredSizeBar(
            axes.transData, km / KM_PER_DEG, f"{km:g} km", "lower right", sep=3, frameon=False
        )
        axes.add_artist(bar)

    def _key(self) -> list[Line2D]:
        handles = [Line2D([], [], label=label, **style) for label, style in _LINK_STYLES.values()]
        gateway = Line2D([], [], marker="s", ls="", c="k", mfc="white", label="gateway")
        return handles + [gateway] * bool(self._plan.gateways)


def _round_degrees(least: float, most: float) -> np.ndarray:
    """A few for an axis, no finer than their labels show."""
    locator = MaxNLocator(4, steps=[1, 2, 5, 10], integer=True)
    counts = locator.tick_values(least / _FINEST_TICK_DEG, most / _FINEST_TICK_DEG)
    ticks = _FINEST_TICK_DEG * np.unique(np.round(counts))
    return ticks[(ticks >= least) & (ticks <= most)]


def loss_figure(
    plan: NetworkPlan, pair: tuple[int, int], by_time: dict[int, LossSection]
) -> Figure:
    """A panel for each time, on one scale about the loss that the modem bears."""
    figure = new_figure(1.7 + 2.1 * len(by_time))
    panels = figure.subplots(len(by_time), squeeze=False, sharex=True)[:, 0]
    bearable_db = plan.channel.bearable_db
    middle_db = 5 * round(bearable_db[list(by_time)].mean() / 5)
    levels_db = np.arange(middle_db - _DB_BELOW_BEARABLE, middle_db + _DB_PAST_BEARABLE + 1, 2.5)
    for axes, (time, section) in zip(panels, by_time.items(), strict=True):
        field = np.broadcast_to(section.range_km, section.depth_m.shape), section.depth_m
        paint = axes.contourf(
            *field, section.loss_db, levels_db, cmap=cmocean.cm.deep, extend="both"
        )
        axes.contour(*field, section.loss_db, [bearable_db[time]], colors=RED)
        deepest_m, ends_km = 1.06 * section.floor_m.max(), [0, section.range_km[-1]]
        axes.fill_between(section.range_km, section.floor_m, deepest_m, color=_SEDIMENT, zorder=3)
        # A thermocline at one end alone is drawn half way.
        for start_m, end_m in section.thermocline_m:
            line_m = [start_m, (np.fmin(start_m, end_m) + np.fmax(start_m, end_m)) / 2, end_m]
            axes.plot(np.linspace(0, ends_km[1], 3), line_m, "k--", lw=1.2, path_effects=_HALO)
        axes.plot(ends_km, plan.depths_m[list(pair)], "ko", mfc="white", clip_on=False, zorder=4)
        none = ", no thermocline" * bool(np.isnan(section.thermocline_m).all())
        title = time_names(plan.times)[time].removeprefix("the ") + none
        axes.set(title=title, ylabel="Depth (m)", xlim=ends_km, ylim=(deepest_m, 0))
    panels[-1].set_xlabel(f"Range from {plan.names[pair[0]][:_LONGEST_NAME]} (km)")
    figure.colorbar(paint, ax=list(panels), label="Loss (dB)", pad=0.03, aspect=30)
    key = [
        Line2D([], [], c="k", ls="--", label="thermocline"),
        Line2D([], [], c=RED, label="the modem's limit"),
        Line2D([], [], c="k", marker="o", mfc="white", ls="", label="node"),
        Patch(color=_SEDIMENT, label="sea floor"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=2)
    return figure
