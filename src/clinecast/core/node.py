"""A node of an acoustic network."""

from typing import NamedTuple


class Node(NamedTuple):
    name: str
    lon: float
    lat: float
    depth_m: float
    """NaN if it is to be chosen."""
    floor_m: float
    """NaN unless the user gave it."""
    origin: str
    """Where the user will find it, for messages."""
