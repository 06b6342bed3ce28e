"""The user's areas, from GeoJSON."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from clinecast.core.area import Area, AreaSource
from clinecast.core.errors import InputError
from clinecast.read.sources import find_sources

MOST_AREAS = 1000
_NAME_KEYS = ("name", "title", "label", "region", "zone", "id")
"""Properties that name a feature, in any letter case."""
_TURN_DEG = 360


def read_areas(given: AreaSource) -> tuple[list[Area], list[Path]]:
    """A named area for each feature, and the files behind them."""
    # GeoPandas and shapely give their content as GeoJSON under this name.
    given = getattr(given, "__geo_interface__", given)
    if isinstance(given, Mapping):
        return _areas([given], "`area`"), []
    sources = find_sources(os.fspath(given))
    documents = []
    for source in sources:
        try:
            documents.append(json.loads(source.text().content))
        except (ValueError, RecursionError) as fault:
            raise InputError(
                f"{source.name}: expected GeoJSON, found something else ({fault}). QGIS and "
                "ogr2ogr convert shapefiles and KML."
            ) from fault
    return _areas(documents, os.fspath(given)), [source.path for source in sources]


def _areas(documents: list[Any], source: str) -> list[Area]:
    features = [feature for document in documents for feature in _features(document, source)]
    if not 0 < len(features) <= MOST_AREAS:
        raise InputError(f"{source}: expected 1 to {MOST_AREAS:,} areas, found {len(features):,}.")
    return [
        Area(name, _outline(feature.get("geometry"), f"{source}, {name!r}"))
        for name, feature in zip(_names(features), features, strict=True)
    ]


def _features(document: Any, source: str) -> list[Mapping[str, Any]]:
    kind = document.get("type") if isinstance(document, Mapping) else None
    features = document.get("features") if kind == "FeatureCollection" else [document]
    is_list = isinstance(features, list | tuple)
    if not kind or not is_list or not all(isinstance(each, Mapping) for each in features):
        raise InputError(f"{source}: expected GeoJSON features or a geometry, found other JSON.")
    return [each if "geometry" in each else {"geometry": each} for each in features]


def _names(features: list[Mapping[str, Any]]) -> list[str]:
    """From the one property that names them best. Repeated names are numbered."""
    described = []
    for feature in features:
        properties = feature.get("properties")
        pairs = properties.items() if isinstance(properties, Mapping) else ()
        own = {
            str(key).casefold(): value for key, value in [*pairs, ("feature id", feature.get("id"))]
        }
        described.append({key: value for key, value in own.items() if value not in (None, "")})

    def unlikeliness(key: str) -> tuple[bool, ...]:
        is_text = any(isinstance(each.get(key), str) for each in described)
        return not is_text, key != "name", "name" not in key, key not in _NAME_KEYS

    keys = dict.fromkeys(key for each in described for key in each)
    # Drawing tools add properties that name nothing, such as a colour.
    telling = [
        key for key in keys if "name" in key or key in _NAME_KEYS or _tells_apart(described, key)
    ]
    key = min(telling, key=unlikeliness, default="")
    names = [str(each.get(key, f"area {number}")) for number, each in enumerate(described, 1)]
    counts, so_far = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        so_far[name] += 1
        numbered.append(name if counts[name] == 1 else f"{name} ({so_far[name]})")
    return numbered


def _tells_apart(described: list[dict[str, Any]], key: str) -> bool:
    values = [each.get(key) for each in described]
    are_names = all(isinstance(value, str) and not value.startswith("#") for value in values)
    return (are_names or key == "feature id") and len(set(map(str, values))) == len(values)


def _outline(geometry: Any, source: str) -> shapely.Geometry:
    try:
        outline = shapely.force_2d(shape(geometry))
    except (ShapelyError, AttributeError, LookupError, TypeError, ValueError) as fault:
        raise InputError(f"{source}: expected a polygon, found no sound geometry.") from fault
    lon, lat = shapely.get_coordinates(outline).T
    if not len(lon):
        raise InputError(f"{source}: expected a polygon, found an empty geometry.")
    if not ((abs(lon) <= _TURN_DEG) & (abs(lat) <= 90)).all():
        raise InputError(
            f"{source}: expected longitude and then latitude, in degrees; found {lon.min():g} to "
            f"{lon.max():g}, then {lat.min():g} to {lat.max():g}. Save the areas in WGS 84 "
            "(EPSG:4326), longitude first."
        )
    parts = shapely.get_parts(shapely.get_parts(outline))
    if (shapely.get_dimensions(parts) == 1).all():
        raise InputError(f"{source}: expected a polygon or a point, found a line. Close it.")
    whole = [shapely.make_valid(_across_date_line(part)) for part in parts]
    return shapely.union_all(whole)


def _across_date_line(part: shapely.Geometry) -> shapely.Geometry:
    """A side that jumps from 170 to -170 takes the short way. One from -180 to 180 goes round."""
    lon = shapely.get_coordinates(part.exterior if part.geom_type == "Polygon" else part)[:, 0]
    jumps = abs(np.diff(lon))
    is_signed = lon.min() < 0 and lon.max() <= _TURN_DEG / 2
    if not (is_signed and ((jumps > _TURN_DEG / 2) & (jumps < _TURN_DEG)).any()):
        return part
    unwrapped = np.unwrap(lon, period=_TURN_DEG)
    if abs(unwrapped[-1] - unwrapped[0]) > _TURN_DEG / 2:
        return part
    west = unwrapped.min()

    def eastward(points: np.ndarray) -> np.ndarray:
        return np.column_stack([west + (points[:, 0] - west) % _TURN_DEG, points[:, 1]])

    return shapely.transform(part, eastward)
