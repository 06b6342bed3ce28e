"""A map in which the reader picks what is shown, when and how deep.

A picture of every choice would be slow to draw and large, so the page holds the numbers, packed,
and templates/map.js draws the one that is picked.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
import xarray as xr
from shapely.affinity import translate

from clinecast.core.track import within_half_turn
from clinecast.report.charts.colours import shades
from clinecast.report.charts.packing import packed
from clinecast.report.charts.svg_path import svg_path
from clinecast.report.maps.map_frame import MapFrame, outline_points
from clinecast.report.words.phrases import level_name
from clinecast.water.locate import Sites

MOST_LEVELS = 8
MOST_PLACES = 17_000
"""Enough for the globe at 2 degrees."""
MOST_VALUES = 1_000_000
"""Over all choices. Packed, a value takes about a byte."""
_WIDTH = 10_000
"""Of the map, in the whole numbers that the page's positions are."""
_FINEST_COAST = 4
"""In those units: under half a pixel."""
_SHADES = 65
_MANY_PLACES, _TAIL_OF_MANY = 1000, 0.002
"""Among so many places, a few lakes and coasts would leave the rest of the map pale."""
_MARGIN_OF_GRID, _MARGIN_OF_POINTS = 0.03, 0.12


@dataclass(frozen=True)
class MapLayer:
    """One thing that a map can show."""

    title: str
    field: xr.DataArray
    """On `time`, the places and perhaps `depth`, which is in metres or holds the levels' names."""
    unit: str
    colours: str
    """As for `shades`."""
    decimals: int = 1
    is_anomaly: bool = False
    """Anomalies of one unit share a scale about zero. Other maps are each scaled to fit."""
    unskilled: xr.Variable | None = None
    """Where to hatch, on any of the field's dimensions."""
    scale: tuple[float, float] | None = None
    """The ends of the colours, if they are fixed."""


def can_map(sites: Sites) -> bool:
    return sites.count > 1 and not np.isnan(sites.lon + sites.lat).all()


def field_map(
    layers: Sequence[MapLayer],
    sites: Sites,
    steps: Sequence[str],
    step_unit: str,
    *,
    marked: int | None = None,
    outlines: Mapping[str, shapely.Geometry] | None = None,
    first_level: str | None = None,
) -> dict[str, Any] | None:
    """What the page's script draws, or None unless several places and a value can be mapped.

    `steps` name the layers' times. The place `marked` is ringed, and `outlines` are in degrees.
    """
    if not can_map(sites):
        return None
    outlines = outlines or {}
    layers = _at_some_levels(layers, sites)
    choices = sum(layer.field.size // sites.count for layer in layers)
    kept = _thinning(sites, min(MOST_PLACES, MOST_VALUES // choices))
    numbers = xr.DataArray(
        np.arange(sites.count).reshape(tuple(sites.sizes.values())), dims=list(sites.sizes)
    )
    places = numbers.isel(kept).values
    lon, lat = sites.lon[places], sites.lat[places]
    fields = [layer.field.isel(kept).compute() for layer in layers]
    values = [_by_choice(field, sites) for field in fields]
    wet = np.any([np.isfinite(each).any((0, 1)) for each in values], 0)
    wet &= ~np.isnan(lon + lat).ravel()
    if not wet.any():
        return None

    is_mesh = sites.is_grid and min(places.shape) > 1 and not np.isnan(lon + lat).any()
    frame = _frame(lon, lat, wet, is_mesh, outlines)
    page = _PagePlane(frame)

    def centres(numbered: np.ndarray) -> np.ndarray:
        return page.units(frame.points(sites.lon[numbered], sites.lat[numbered]).T)

    shown = places.ravel()[wet]
    is_marked = marked is not None and not np.isnan(sites.lon[marked] + sites.lat[marked])
    areas = {name: _moved_into(frame, outline) for name, outline in outlines.items()}
    return {
        "width": _WIDTH,
        "height": page.height,
        "land": page.path(frame.land()),
        "graticule": [page.named(name, line) for name, line in frame.graticule()],
        "areas": [page.named(name, area) for name, area in areas.items()],
        "centres": packed(centres(shown)),
        "cells": packed(page.units(frame.cells(lon, lat)[wet])) if is_mesh else None,
        "positions": packed(100 * np.c_[within_half_turn(lon.flat[wet]), lat.flat[wet]]),
        "names": [sites.stations[place] for place in shown] if sites.stations else None,
        "marked": centres(np.array([marked]))[0].tolist() if is_marked else None,
        "thinning": max(cut.step for cut in kept.values()),
        "stepUnit": step_unit.capitalize(),
        "steps": list(steps),
        "firstLevel": _first_level(fields[0], values[0], first_level),
        "layers": _on_shared_scales(
            [
                _layer(layer, field, each[..., wet], _hatching(layer, sites, kept, field)[..., wet])
                for layer, field, each in zip(layers, fields, values, strict=True)
                if np.isfinite(each[..., wet]).any()
            ]
        ),
    }


class _PagePlane:
    """A frame's plane in whole numbers, from its top left corner."""

    def __init__(self, frame: MapFrame) -> None:
        self._corner = np.array([frame.left, frame.top])
        self._scale = _WIDTH / (frame.right - frame.left)
        self.height = round((frame.top - frame.bottom) * self._scale)

    def units(self, points: np.ndarray) -> np.ndarray:
        return np.rint(self._unrounded(points)).astype(int)

    def _unrounded(self, points: np.ndarray) -> np.ndarray:
        return (points - self._corner) * [self._scale, -self._scale]

    def path(self, geometry: shapely.Geometry) -> str:
        """Its lines and rings, as an SVG path."""
        simple = shapely.simplify(geometry, _FINEST_COAST / self._scale, preserve_topology=False)
        return svg_path(*self._unrounded(np.transpose(outline_points(simple))).T)

    def named(self, name: str, geometry: shapely.Geometry) -> dict[str, Any]:
        """A line is labelled at its start, and an area at a point well inside it."""
        labelled = geometry.representative_point() if geometry.area else geometry
        label_at = self.units(shapely.get_coordinates(labelled))[0]
        return {"name": name, "path": self.path(geometry), "at": label_at.tolist()}


def _at_some_levels(layers: Sequence[MapLayer], sites: Sites) -> list[MapLayer]:
    """No more levels than `MOST_LEVELS`, spread over those that have a value."""
    deep = [layer.field for layer in layers if "depth" in layer.field.dims]
    if not deep or deep[0].sizes["depth"] == 1:
        return list(layers)
    sample = deep[0].isel(_thinning(sites, MOST_PLACES))
    levels = np.flatnonzero(sample.count([dim for dim in sample.dims if dim != "depth"]).values)
    if len(levels) > MOST_LEVELS:
        levels = levels[np.linspace(0, len(levels) - 1, MOST_LEVELS).round().astype(int)]
    some = {"depth": levels if len(levels) else [0]}

    return [
        replace(
            layer,
            field=layer.field.isel(some, missing_dims="ignore"),
            unskilled=None if layer.unskilled is None else layer.unskilled.isel(some, "ignore"),
        )
        for layer in layers
    ]


def _thinning(sites: Sites, most_places: int) -> dict[Any, slice]:
    """Every so many places along each axis, so that no more than `most_places` are left."""
    stride = 1
    while math.prod(math.ceil(size / stride) for size in sites.sizes.values()) > most_places:
        stride += 1
    return dict.fromkeys(sites.sizes, slice(None, None, stride))


def _by_choice(field: xr.DataArray, sites: Sites) -> np.ndarray:
    """On (step, level, place)."""
    values = field.transpose("time", ..., *sites.sizes).values
    return values.reshape(len(values), field.sizes.get("depth", 1), -1)


def _hatching(
    layer: MapLayer, sites: Sites, kept: dict[Any, slice], field: xr.DataArray
) -> np.ndarray:
    unskilled = xr.Variable((), False) if layer.unskilled is None else layer.unskilled
    everywhere = unskilled.isel(kept, missing_dims="ignore").set_dims(dict(field.sizes))
    return _by_choice(xr.DataArray(everywhere), sites)


def _frame(
    lon: np.ndarray,
    lat: np.ndarray,
    wet: np.ndarray,
    is_mesh: bool,
    outlines: Mapping[str, shapely.Geometry],
) -> MapFrame:
    """About the places with values. An outline widens it only for stations, which are few."""
    points = np.c_[lon.flat[wet], lat.flat[wet]]
    if is_mesh:
        # The outer cells reach half their width beyond their centres.
        return MapFrame(points[:, 0], points[:, 1], _MARGIN_OF_GRID + 0.5 / (min(lon.shape) - 1))
    points = np.r_[points, shapely.get_coordinates(list(outlines.values()))]
    return MapFrame(points[:, 0], points[:, 1], _MARGIN_OF_POINTS)


def _moved_into(frame: MapFrame, outline: shapely.Geometry) -> shapely.Geometry:
    """On the plane, each part at the turn of longitude that the frame shows."""
    parts = shapely.get_parts(outline)
    middles = shapely.get_x(shapely.centroid(parts))
    moved = map(translate, parts, frame.near(middles) - middles)
    return frame.shape(shapely.GeometryCollection(list(moved)))


def _level_names(field: xr.DataArray) -> list[str]:
    if "depth" not in field.dims:
        return []
    if field["depth"].dtype.kind in "UO":
        return list(field["depth"].values)
    return [level_name(depth).removeprefix("the ").capitalize() for depth in field["depth"].values]


def _first_level(field: xr.DataArray, values: np.ndarray, asked: str | None) -> str | None:
    """The one `asked` for, else the first that most places have."""
    names = _level_names(field)
    if not names:
        return None
    if asked in names:
        return asked
    filled = np.isfinite(values).sum((0, 2))
    return names[int((filled >= 0.9 * filled.max()).argmax())]


def _layer(
    layer: MapLayer, field: xr.DataArray, values: np.ndarray, hatched: np.ndarray
) -> dict[str, Any]:
    return {
        "title": layer.title,
        "unit": layer.unit,
        "decimals": layer.decimals,
        "levels": _level_names(field),
        "values": packed(values * 10**layer.decimals),
        "hatched": packed(hatched) if layer.unskilled is not None else None,
        "limit": _colour_limit(values) if layer.is_anomaly else None,
        "scale": layer.scale,
        "colours": shades(layer.colours, _SHADES),
    }


def _on_shared_scales(layers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A forecast anomaly and an observed one can be compared only in the same colours."""
    anomalies = [layer for layer in layers if layer["limit"]]
    for layer in anomalies:
        layer["limit"] = max(each["limit"] for each in anomalies if each["unit"] == layer["unit"])
    return layers


def _colour_limit(anomalies: np.ndarray) -> float:
    """How far a scale goes to each side of zero: as far as its strongest step needs."""
    tail = _TAIL_OF_MANY if anomalies.shape[-1] > _MANY_PLACES else 0
    sizes = [abs(step[np.isfinite(step)]) for step in anomalies]
    widest = max(np.quantile(step, 1 - tail) for step in sizes if step.size)
    return max(math.ceil(10 * widest), 1) / 10
