"""Where nodes lie among a Record's places, and which of those their paths need."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import xarray as xr

from clinecast.acoustics.cut_transect import NoWater
from clinecast.core.errors import InputError
from clinecast.core.node import Node
from clinecast.core.record import label
from clinecast.core.track import position_km
from clinecast.water.locate import Site, Sites

_FEW_PLACES = 500
"""So many are forecast whole, as `forecast` would."""
_SPARE_CELLS = 4
"""Around the paths: the forecast reads a cell's neighbours."""
_POINTS_ON_A_PATH = 17
"""Enough to follow a great circle's bend across a grid."""


def node_site(node: Node, sites: Sites, source: str) -> Site:
    """Raises `NoWater` for a node that is far from all the places of `source`."""
    try:
        return sites.find((node.lon, node.lat))
    except InputError:
        raise NoWater(
            f"{node.origin}: expected {node.name} in the sea of {source}, which covers "
            f"{sites.extent()}; found it at {node.lon:g} E, {node.lat:g} N, far from any "
            "of its places. Check the position, and that lon and lat are not swapped."
        ) from None


def near_nodes(record: xr.Dataset, nodes: Sequence[Node]) -> xr.Dataset:
    """A Record of many places, cut to those that the paths between `nodes` may cross."""
    sites = Sites(record)
    if sites.count <= _FEW_PLACES:
        return record.copy()
    # Checked here, as a message about the cut Record would give the wrong extent.
    for node in nodes:
        node_site(node, sites, label(record))
    lon, lat = np.array([(node.lon, node.lat) for node in nodes]).T
    near = record.isel(sites.around(lon, lat, _SPARE_CELLS))
    return near.isel(_box_of_paths(Sites(near), lon, lat)) if sites.is_grid else near


def _box_of_paths(grid: Sites, lon_deg: np.ndarray, lat_deg: np.ndarray) -> dict:
    """What `isel` needs to keep the cells under all paths. Any relay lies among those."""
    cells_km = np.nan_to_num(position_km(grid.lon, grid.lat))
    shares = np.linspace(0, 1, _POINTS_ON_A_PATH)[:, None]
    crossed = []
    for start_km, end_km in combinations(position_km(lon_deg, lat_deg), 2):
        # Every point of the chord lies under a point of the great circle.
        chord_km = (1 - shares) * start_km + shares * end_km
        crossed.append((chord_km @ cells_km.T).argmax(1))
    rows_and_columns = np.unravel_index(np.concatenate(crossed), tuple(grid.sizes.values()))
    return {
        dim: slice(max(each.min() - _SPARE_CELLS, 0), each.max() + _SPARE_CELLS + 1)
        for dim, each in zip(grid.sizes, rows_and_columns, strict=True)
    }
