"""What a user should know of the water between the nodes."""

import re
from collections.abc import Iterable
from itertools import combinations

from clinecast.acoustics.network.sea_paths import SeaPaths
from clinecast.acoustics.propagation.waveguide import NO_PATH_DB

_METRES = re.compile(r"\d+\.?\d*(?= m)")
_MOST_NAMED_LINKS = 5


def path_notes(paths: SeaPaths) -> list[str]:
    """Of the paths that have been cut so far."""
    return [*paths.notes, *_once_each(paths.transect_notes), *_land_notes(paths)]


def _once_each(notes: Iterable[str]) -> list[str]:
    """Of notes that differ only in their metres, the one with the most."""
    ordered = sorted(set(notes), key=lambda note: (list(map(float, _METRES.findall(note))), note))
    return list({_METRES.sub("", note): note for note in ordered}.values())


def _land_notes(paths: SeaPaths) -> list[str]:
    blocked = [
        f"{start.node.name} to {end.node.name}"
        for start, end in combinations(paths.nodes, 2)
        if paths.media(start, end) is None
    ]
    if not blocked:
        return []
    named = ", ".join(blocked[:_MOST_NAMED_LINKS])
    if len(blocked) > _MOST_NAMED_LINKS:
        named += f" and {len(blocked) - _MOST_NAMED_LINKS} more"
    return [f"Land lies on the way from {named}. Such a link loses {NO_PATH_DB:g} dB."]
