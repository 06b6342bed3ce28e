"""One polar map of every buoy's track and crossings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from clinecast.core.track import EARTH_RADIUS_KM
from clinecast.eddies.catalogue.buoy_search import BuoySearch
from clinecast.report.maps.base_map import draw_land
from clinecast.report.maps.map_frame import degrees_east, degrees_north
from clinecast.report.shared.page import BLUE, GREY, RED, new_figure
from clinecast.water.coast import land

_TRACK_COLOURS = ("#333333", "#009e73", "#882255", "#997700", "#332288", "#117777", "#aa4499")
_MOST_NAMED_BUOYS, _LONGEST_NAME = 16, 20
_MOST_NUMBERED_CROSSINGS = 25
_WIDTH_OVER_HEIGHT = 1.35
_LEAST_HALF_HEIGHT_KM = 40
_ZOOMS = (1, 1.4, 2, 3)
"""The map widens by up to this much to take in a coast, by which the reader can place it."""
_FURTHEST_LAT_DEG = 80
"""Into the other hemisphere, whose pole is infinitely far away."""


@dataclass(frozen=True)
class _PolarPlane:
    """A stereographic plane about the nearer pole, in km, with north up along one meridian."""

    pole: int
    meridian_deg: float

    def km(self, lon_deg: Any, lat_deg: Any) -> np.ndarray:
        """On (..., 2)."""
        from_pole = np.radians(90 - np.maximum(self.pole * np.asarray(lat_deg), -_FURTHEST_LAT_DEG))
        radius = 2 * EARTH_RADIUS_KM * np.tan(from_pole / 2)
        turn = np.radians(np.asarray(lon_deg) - self.meridian_deg)
        return np.stack([radius * np.sin(turn), -self.pole * radius * np.cos(turn)], axis=-1)

    def degrees(self, x_km: Any, y_km: Any) -> tuple[np.ndarray, np.ndarray]:
        from_pole = 2 * np.arctan(np.hypot(x_km, y_km) / (2 * EARTH_RADIUS_KM))
        lon = self.meridian_deg + np.degrees(np.arctan2(x_km, -self.pole * y_km))
        return lon, self.pole * (90 - np.degrees(from_pole))


def census_map(searches: Sequence[BuoySearch], crossings: pd.DataFrame) -> Figure:
    """Tracks are pale where they could not be searched."""
    lon, lat = (np.concatenate([s.track[name].values for s in searches]) for name in ("lon", "lat"))
    meridian_deg = float(np.angle(np.nanmean(np.exp(1j * np.radians(lon))), deg=True))
    plane = _PolarPlane(1 if np.nanmean(lat) >= 0 else -1, meridian_deg)
    figure = new_figure(7)
    axes = figure.subplots()
    _draw_frame(axes, plane, plane.km(lon, lat))
    named = len(searches) <= _MOST_NAMED_BUOYS
    for search, colour in zip(searches, cycle(_TRACK_COLOURS if named else [GREY])):
        _draw_track(axes, plane, search, colour, named=named)
    _draw_crossings(axes, plane, crossings)
    axes.plot([], [], "ks", ms=4, label="first cast")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _draw_frame(axes: Axes, plane: _PolarPlane, places_km: np.ndarray) -> None:
    """Limits, land, graticule and scale."""
    least, most = np.nanmin(places_km, axis=0), np.nanmax(places_km, axis=0)
    centre, shape = (least + most) / 2, np.array([_WIDTH_OVER_HEIGHT, 1])
    half = shape * max(0.56 * ((most - least) / shape).max(), _LEAST_HALF_HEIGHT_KM)
    for zoom in (*_ZOOMS, 1):
        corners = centre - zoom * half, centre + zoom * half
        lon, lat = plane.degrees(*np.meshgrid(*np.linspace(*corners, 80).T))
        # The box is a little wider than the figure, so that no cut edge shows as a coast.
        west = max(lon.min() - 2, plane.meridian_deg - 180)
        east = min(lon.max() + 2, plane.meridian_deg + 180)
        shore = land(west, east, max(lat.min() - 1, -90), min(lat.max() + 1, 90))
        shore_km = shapely.transform(shapely.segmentize(shore, 1), lambda at: plane.km(*at.T))
        frame = shapely.box(*corners[0], *corners[1])
        if shapely.contains_xy(frame, shapely.get_coordinates(shore_km)).any():
            break
    draw_land(axes, shore_km)
    axes.set(aspect="equal", xticks=[], yticks=[])
    axes.set(xlim=(corners[0][0], corners[1][0]), ylim=(corners[0][1], corners[1][1]))
    axes.spines[:].set(visible=True, color=GREY)
    _draw_graticule(axes, plane, lon, lat)
    _draw_scale(axes, plane, *corners)


def _draw_graticule(axes: Axes, plane: _PolarPlane, lon: np.ndarray, lat: np.ndarray) -> None:
    """`lon` and `lat` sample the map."""
    frame = shapely.box(*np.transpose([axes.get_xlim(), axes.get_ylim()]).ravel())
    around, up = np.linspace(lon.min(), lon.max(), 200), np.linspace(lat.min(), lat.max(), 200)
    meridians = MaxNLocator(8, steps=[1, 3, 6, 10]).tick_values(around[0], around[-1])
    parallels = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(up[0], up[-1])
    lines = {degrees_east(deg): plane.km(deg, up[:: plane.pole]) for deg in meridians}
    lines |= {degrees_north(deg): plane.km(around, deg) for deg in parallels if abs(deg) < 90}
    inner = frame.buffer(-0.035 * np.ptp(axes.get_xlim()))
    for name, points in lines.items():
        axes.plot(*points.T, color="0.72", lw=0.5, zorder=1.6)
        for x, y in points[shapely.contains_xy(inner, points)][:1]:
            axes.text(x, y, name, size=8, color=GREY, ha="center", va="center")


def _draw_scale(axes: Axes, plane: _PolarPlane, least: np.ndarray, most: np.ndarray) -> None:
    """True at the middle of the map."""
    stretch = 2 / (1 + np.sin(np.radians(plane.pole * plane.degrees(*(least + most) / 2)[1])))
    length_km = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(0, (most - least)[0] / stretch)[1]
    x, y = least + (most - least) * [0.95, 0.1]
    axes.plot([x - length_km * stretch, x], [y, y], "k", lw=2)
    axes.annotate(f"{length_km:,g} km", (x, y), (0, 4), textcoords="offset points", ha="right")


def _draw_track(
    axes: Axes, plane: _PolarPlane, search: BuoySearch, colour: str, *, named: bool
) -> None:
    points = plane.km(search.track.lon.values, search.track.lat.values)
    fixed = np.isfinite(points).all(axis=1)
    if not fixed.any():
        return
    axes.plot(*points[fixed].T, color=colour, lw=0.8, alpha=0.25)
    legs = np.stack([points[:-1], points[1:]], axis=1)
    # One line with breaks in it is drawn far faster than a line for each leg.
    broken = np.pad(
        legs[search.coverage.searched], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan
    )
    axes.plot(*broken.reshape(-1, 2).T, color=colour, lw=0.9)
    first = points[fixed][0]
    axes.plot(*first, "s", color=colour, ms=4)
    if named:
        name = axes.annotate(search.name[:_LONGEST_NAME], first, (5, 4), textcoords="offset points")
        name.set(color=colour, size=9, weight="bold", in_layout=False, clip_on=True, zorder=5)
        name.set_path_effects([withStroke(linewidth=2.5, foreground="white")])


def _draw_crossings(axes: Axes, plane: _PolarPlane, crossings: pd.DataFrame) -> None:
    points = plane.km(crossings.longitude, crossings.latitude)
    clear, cyclone = crossings.grade == "clear", crossings.polarity == "cyclone"
    few = len(crossings) <= _MOST_NUMBERED_CROSSINGS
    size = 6 if few else 4 if len(crossings) < 1000 else 2
    axes.plot(*points[~clear].T, "o", mfc="white", mec=GREY, ms=size - 1, label="candidate")
    for name, own, mark, colour in (
        ("clear anticyclone", ~cyclone, "o", RED),
        ("clear cyclone", cyclone, "v", BLUE),
    ):
        axes.plot(*points[clear & own].T, mark, color=colour, ms=size, label=name)
    for number, place in enumerate(points if few else [], 1):
        axes.annotate(str(number), place, (4, -9), textcoords="offset points", fontsize=8)
