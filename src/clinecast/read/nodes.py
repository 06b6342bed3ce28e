"""The user's list of acoustic nodes."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.node import Node
from clinecast.read.sources import Source, find_sources
from clinecast.read.tables.lists import Listing, read_list

NodeSource = str | os.PathLike[str] | pd.DataFrame

MOST_NODES = 50
"""The work grows as the square of their number."""
_TITLES = {
    "name": ("name", "node", "node name", "node id", "id", "label", "station", "site"),
    "lon": ("lon", "longitude", "long", "lng"),
    "lat": ("lat", "latitude"),
    "depth": ("depth", "node depth", "modem depth"),
    "sea_floor": ("sea floor", "seafloor", "sea floor depth", "bottom depth", "water depth"),
}
_NEEDED = ("name", "lon", "lat", "depth")
_DEEPEST_M = 11_000


def read_nodes(given: NodeSource) -> tuple[list[Node], list[Path]]:
    """The nodes in the table's order, and the files behind them."""
    if isinstance(given, pd.DataFrame):
        frame = given.reset_index() if any(given.index.names) else given
        text = frame.to_csv(index=False).encode()
        sources, files = [Source("`nodes`", Path("nodes.csv"), content=text)], []
    else:
        sources = find_sources(os.fspath(given))
        files = [source.path for source in sources]
    nodes = [node for source in sources for node in _read(source)]
    if not 2 <= len(nodes) <= MOST_NODES:
        raise InputError(
            f"{sources[0].name}: expected 2 to {MOST_NODES} nodes, found {len(nodes):,}. "
            + ("Plan the network in parts." if len(nodes) > 1 else "Give each a row.")
        )
    names = [node.name for node in nodes]
    for number, node in enumerate(nodes):
        if not node.name or node.name in names[:number]:
            found = f"{node.name!r} again. Rename one" if node.name else "none. Name the node"
            raise InputError(
                f"{node.origin}: expected a name of its own for each node, found {found}."
            )
    return nodes, files


def _read(source: Source) -> list[Node]:
    listing = read_list(source, _TITLES)
    table = listing.table
    if missing := [role for role in _NEEDED if role not in listing]:
        found = ", ".join(filter(None, table.titles))[:200] or "no table"
        raise InputError(
            f"{source.name}: expected a column named {missing[0]}, found {found}. Use the header "
            f"{','.join(_NEEDED)}, and leave a depth empty to have it chosen."
        )
    lon, lat = listing.degrees("lon"), listing.degrees("lat")
    for role, degrees in (("lon", lon), ("lat", lat)):
        listing.require(role, ~np.isnan(degrees), "degrees", "Give each node a position")
    rows = zip(
        _names(listing),
        lon.tolist(),
        lat.tolist(),
        _metres_down(listing, "depth", least_m=0),
        _metres_down(listing, "sea_floor", least_m=1),
        map(table.place_of, range(len(table))),
        strict=True,
    )
    return [Node(*row) for row in rows]


def _names(listing: Listing) -> list[str]:
    """A node may be named NA or ND, which in other columns mark a missing value."""
    return list(listing.table.as_written(listing.position("name")))


def _metres_down(listing: Listing, role: str, least_m: int) -> list[float]:
    depth_m = listing.metres(role) if role in listing else np.full(len(listing), np.nan)
    possible = ~((depth_m < least_m) | (depth_m > _DEEPEST_M))
    expected = f"{least_m} to {_DEEPEST_M:,} m"
    listing.require(role, possible, expected, "Give it positive down, or leave the cell empty")
    return depth_m.tolist()
