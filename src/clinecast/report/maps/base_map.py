"""Maps of a field over a grid or over stations."""

import math
import textwrap

import numpy as np
import shapely
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline
from matplotlib.ticker import MultipleLocator

from clinecast.report.maps.map_frame import cell_corners, degrees_east, degrees_north, unbroken
from clinecast.report.shared.depth_time import FIELDS, colour_scale
from clinecast.report.shared.page import new_figure
from clinecast.water.coast import land
from clinecast.water.locate import Sites

_SEA, _LAND, _COAST = "#e4ebf0", "#d9d3c5", "#645f55"
_NAMED_STATIONS = 8
_TITLE_CHARACTERS_IN_ROW = 76
_MANY_PLACES, _TAIL_OF_MANY = 1000, 0.002
"""Among so many places, a few lakes and coasts would leave the rest of the map pale."""
_WORLD_SPAN_DEG, _WORLD_TICK_DEG = 240, (90, 45)


def can_map(sites: Sites) -> bool:
    return sites.count > 1 and not np.isnan(sites.lon + sites.lat).all()


def map_figure(
    name: str, fields: dict[str, xr.DataArray], sites: Sites, wet: np.ndarray, marked: int
) -> Figure:
    """A panel for each titled field. Wet places with no value are white, and `marked` is ringed."""
    values = [field.transpose(*sites.sizes).values.ravel() for field in fields.values()]
    label, colours = FIELDS[name]
    tail = _TAIL_OF_MANY if wet.sum() > _MANY_PLACES and name.endswith("anomaly") else 0
    paint = ScalarMappable(
        colour_scale(name, *values, tail=tail), colours.with_extremes(bad="white")
    )
    lon, lat = unbroken(sites.lon), sites.lat
    squeeze = max(math.cos(math.radians(np.nanmean(lat))), 0.1)
    tallness = (np.nanmax(lat) - np.nanmin(lat) + 1e-6) / (
        (np.nanmax(lon) - np.nanmin(lon)) * squeeze + 1e-6
    )
    columns = 1 if tallness < 0.25 else min(len(fields), 4 if tallness > 1.2 else 2)
    rows = math.ceil(len(fields) / columns)
    figure = new_figure(0.8 + rows * (0.3 + float(np.clip(7 / columns * tallness, 1.1, 4))))
    panels = figure.subplots(rows, columns, squeeze=False, sharex=True, sharey=True).ravel()
    for axes, title, field in zip(panels, fields, values, strict=False):
        if sites.is_grid and min(sites.sizes.values()) > 1 and not np.isnan(lon + lat).any():
            _draw_grid(axes, paint, sites, field, wet)
        else:
            _draw_points(axes, paint, sites, field, wet)
        axes.scatter(
            lon[marked], lat[marked], 260, "none", edgecolors="black", linewidths=1.3, zorder=3
        )
        west, east = axes.get_xlim()
        south, north = axes.get_ylim()
        draw_land(axes, land(west - 1, east + 1, south - 1, north + 1))
        axes.set_title(textwrap.fill(title, _TITLE_CHARACTERS_IN_ROW // columns))
        if 0.25 <= tallness <= 4:
            axes.set_aspect(1 / squeeze)
        if np.nanmax(lon) - np.nanmin(lon) < _WORLD_SPAN_DEG:
            axes.locator_params(nbins=4)
        else:
            for axis, tick_deg in zip((axes.xaxis, axes.yaxis), _WORLD_TICK_DEG, strict=True):
                axis.set_major_locator(MultipleLocator(tick_deg))
        axes.xaxis.set_major_formatter(lambda deg, _: degrees_east(deg))
        axes.yaxis.set_major_formatter(lambda deg, _: degrees_north(deg))
    for axes in panels[len(fields) :]:
        axes.set_visible(False)
    figure.colorbar(
        paint, ax=list(panels), label=label, pad=0.02, extend="both" if tail else "neither"
    )
    figure.set_layout_engine("compressed")
    return figure


def draw_land(axes: Axes, shore: shapely.Geometry) -> None:
    """In the axes' own units. A grid's values show faintly through the land, to hide none."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shore)))
    outline = Outline.make_compound_path(
        *(Outline(shapely.get_coordinates(ring)) for ring in rings)
    )
    axes.set_facecolor(_SEA)
    # Unlike add_patch, add_artist leaves the axes' limits as they are.
    axes.add_artist(PathPatch(outline, fc=_LAND, lw=0, zorder=0))
    axes.add_artist(PathPatch(outline, fc=(_LAND, 0.75), ec=_COAST, lw=0.5, zorder=1.5))


def _draw_grid(
    axes: Axes, paint: ScalarMappable, sites: Sites, field: np.ndarray, wet: np.ndarray
) -> None:
    shape = tuple(sites.sizes.values())
    corners = [cell_corners(angle.reshape(shape)) for angle in (unbroken(sites.lon), sites.lat)]
    blank = np.where(wet & np.isnan(field), 0, np.nan)
    axes.pcolormesh(*corners, blank.reshape(shape), cmap=ListedColormap(["white"]))
    mesh = axes.pcolormesh(*corners, field.reshape(shape))
    mesh.set(cmap=paint.cmap.with_extremes(bad="none"), norm=paint.norm)


def _draw_points(
    axes: Axes, paint: ScalarMappable, sites: Sites, field: np.ndarray, wet: np.ndarray
) -> None:
    lon = unbroken(sites.lon)
    colours = paint.to_rgba(np.ma.masked_invalid(field[wet]))
    size = float(np.clip(3000 / max(wet.sum(), 1), 6, 130))
    axes.scatter(
        lon[wet], sites.lat[wet], size, colours, edgecolors="#555", linewidths=0.5, zorder=2
    )
    axes.margins(0.12)
    if len(sites.stations) <= _NAMED_STATIONS:
        middle = (np.nanmin(lon) + np.nanmax(lon)) / 2
        for station, *position in zip(sites.stations, lon, sites.lat, strict=False):
            # Each name runs towards the middle of the map, so that it stays inside.
            side, shift = ("left", 10) if position[0] <= middle else ("right", -10)
            label = axes.annotate(
                station[:20], tuple(position), (shift, 0), textcoords="offset points"
            )
            label.set(fontsize=9, ha=side, va="center", in_layout=False, clip_on=True)
