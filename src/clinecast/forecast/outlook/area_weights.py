"""Which places each area holds, and what each counts for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from clinecast.core.area import Area
from clinecast.core.errors import InputError
from clinecast.core.track import EARTH_RADIUS_KM, position_km, within_half_turn
from clinecast.water.coast import land
from clinecast.water.locate import Sites

_TURN_DEG = 360
_SURROUNDINGS = 1.5
"""A map of areas reaches so many times as far from their middle as they do."""
_FEWEST_MAPPED = 64


class AreaPlaces(NamedTuple):
    """The places of one area."""

    area: Area
    places: np.ndarray
    weights: np.ndarray
    """For an extent, each one's water in km2."""


def places_in_areas(
    areas: list[Area], sites: Sites, wet: np.ndarray, sizes: np.ndarray | None, *, of_extent: bool
) -> Iterator[AreaPlaces]:
    """A cell counts by its size if its centre is inside, and stations inside count alike.

    Without `sizes`, a station stands for the water that is nearer to it than to any other. An area
    that holds no place takes the one that its middle lies at, if there is one.
    """
    places = np.flatnonzero(wet)
    lon, lat = sites.lon[places], sites.lat[places]
    patches = _voronoi_cells(lon, lat) if sizes is None else np.empty(0)
    for area in areas:
        if sizes is None:
            weights = _overlap_km2(patches, area.outline)
        else:
            weights = sizes[places] * _inside(area.outline, lon, lat)
            if not weights.any():
                own_km2 = _size_km2(area.outline) if of_extent else 1.0
                weights = own_km2 * (places == _place_under(area.outline, sites))
        held = weights > 0
        yield AreaPlaces(area, places[held], weights[held].astype(np.float32))


def surroundings(held: np.ndarray, sites: Sites, wet: np.ndarray) -> np.ndarray:
    """The wet places in and around those `held`, for a map."""
    positions = position_km(sites.lon, sites.lat)
    away = np.linalg.norm(positions - np.nanmean(positions[held], 0), axis=-1)
    nearest = np.sort(away[wet])[:_FEWEST_MAPPED]
    reach = max(_SURROUNDINGS * np.nanmax(away[held]), np.nanmax(nearest))
    return np.union1d(held, np.flatnonzero(wet & (away <= reach)))


def _inside(outline: shapely.Geometry | None, lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Edges included, whichever way the two count their longitudes."""
    if outline is None:
        return np.ones(len(lon), bool)
    shapely.prepare(outline)
    west, south, east, north = outline.bounds
    inside = np.zeros(len(lon), bool)
    for turn in (-_TURN_DEG, 0, _TURN_DEG):
        near = (west <= lon + turn) & (lon + turn <= east) & (south <= lat) & (lat <= north)
        inside[near] |= shapely.intersects_xy(outline, lon[near] + turn, lat[near])
    return inside


def _place_under(outline: shapely.Geometry, sites: Sites) -> int:
    middle = outline.representative_point()
    try:
        return sites.find((middle.x, middle.y)).place
    except InputError:
        return -1


def _size_km2(shapes: shapely.Geometry | np.ndarray) -> np.ndarray:
    """On the sphere, as Lambert's cylindrical projection keeps areas."""

    def projected(degrees: np.ndarray) -> np.ndarray:
        lon, lat = np.radians(degrees).T
        return EARTH_RADIUS_KM * np.column_stack([lon, np.sin(lat)])

    return shapely.area(shapely.transform(shapely.segmentize(shapes, 1.0), projected))


def _voronoi_cells(lon: np.ndarray, lat: np.ndarray) -> np.ndarray:
    """Of each station: its share of the water within the outline of them all, in degrees."""
    known = ~np.isnan(lon + lat)
    middle = lon[known][:1].sum()
    lon = middle + within_half_turn(lon - middle)
    outline = shapely.multipoints(np.column_stack([lon, lat])[known]).convex_hull
    if not outline.area:
        raise InputError(
            "`quantity`: expected a grid, or stations that enclose some water, to measure an "
            f"extent in; found {known.sum()} with a position, which enclose none."
        )
    spots, spot_of = np.unique(np.column_stack([lon, lat])[known], axis=0, return_inverse=True)
    # Nearness is judged where a degree east is as long as a degree north.
    stretch = np.array([np.cos(np.radians(outline.centroid.y)), 1])
    cells = shapely.voronoi_polygons(shapely.multipoints(spots * stretch), ordered=True)
    cells = shapely.transform(shapely.get_parts(cells), lambda points: points / stretch)
    west, south, east, north = outline.bounds
    water = outline.difference(land(west, east, south, north))
    # Of several stations on one spot, the first stands for its water.
    firsts = np.flatnonzero(known)[np.unique(spot_of, return_index=True)[1]]
    patches = np.full(len(lon), shapely.Polygon())
    patches[firsts] = shapely.intersection(cells, water)
    return patches


def _overlap_km2(patches: np.ndarray, outline: shapely.Geometry | None) -> np.ndarray:
    if outline is None:
        return _size_km2(patches)
    turned = (
        shapely.transform(outline, lambda points, turn=turn: points + np.array([turn, 0]))
        for turn in (-_TURN_DEG, 0, _TURN_DEG)
    )
    return np.sum([_size_km2(shapely.intersection(patches, each)) for each in turned], 0)
