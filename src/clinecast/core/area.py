"""A named part of the sea."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

AreaSource = str | os.PathLike[str] | Mapping[str, Any]
"""A GeoJSON file, or its content."""


class Area(NamedTuple):
    """One of the user's polygons, or the whole of a Record."""

    name: str
    outline: Any
    """A shapely geometry in degrees east and north. None stands for every place."""
