"""A named part of the sea."""

from typing import Any, NamedTuple


class Area(NamedTuple):
    """One of the user's polygons, or the whole of a Record."""

    name: str
    outline: Any
    """A shapely geometry in degrees east and north. None stands for every place."""
