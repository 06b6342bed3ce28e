"""Finds nodes on land that the input does not show, such as an island between stations."""

from collections.abc import Sequence

import numpy as np
import shapely

from clinecast.core.node import Node
from clinecast.water.coast import land

_MARGIN_DEG = 0.01


def ashore_notes(nodes: Sequence[Node]) -> list[str]:
    """Not a refusal, as the coastline is too rough to rule out a harbour or a small lake."""
    lon, lat = np.transpose([(node.lon, node.lat) for node in nodes])
    lon = np.unwrap(lon, period=360)
    west, south = lon.min() - _MARGIN_DEG, lat.min() - _MARGIN_DEG
    shore = land(west, lon.max() + _MARGIN_DEG, south, lat.max() + _MARGIN_DEG)
    is_ashore = shapely.contains_xy(shore, lon, lat)
    names = ", ".join(nodes[number].name for number in np.flatnonzero(is_ashore).tolist())
    note = (
        f"On land, by a coastline that is true to about 1 km: {names}. Check the position, as the "
        "plan takes it for open water."
    )
    return [note] if names else []
