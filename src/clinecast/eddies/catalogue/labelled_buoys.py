"""Opens buoys, one or many, with the crossings that are taken as their truth."""

import logging
from collections.abc import Sequence
from typing import Unpack

import pandas as pd
import xarray as xr

from clinecast.eddies.buoy_track import at_true_times_and_places
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.catalogue.label_list import labels_by_buoy, read_label_list, with_edges
from clinecast.eddies.fleet import open_fleet, tell_notes
from clinecast.read.opening import Input
from clinecast.read.reading import Reading
from clinecast.read.sources import Paths
from clinecast.read.tracks.screen import screen_track

Labels = pd.DataFrame | Paths | None

_log = logging.getLogger("clinecast")


def open_buoys(
    sources: Input | Sequence[Input], labels: Labels = None, **reading: Unpack[Reading]
) -> list[Buoy]:
    """Each buoy among the inputs, with the user's or the catalogue's labels."""
    fleet, tracks = open_fleet(sources, **reading), {}
    for track in fleet:
        tell_notes(track, by_name=len(fleet) > 1)
        tracks[track.platform] = at_true_times_and_places(track)
    own = {} if labels is None else _own_labels(labels, tracks, reading.get("dates"))
    buoys = []
    for name, track in tracks.items():
        found = find_crossings(screen_track(track)).crossings
        listed = with_edges(own[name], found) if name in own else found
        buoys.append(Buoy.graded(name, track, listed))
    return buoys


def _own_labels(
    labels: pd.DataFrame | Paths, tracks: dict[str, xr.Dataset], dates: str | None
) -> dict[str, pd.DataFrame]:
    rows = labels if isinstance(labels, pd.DataFrame) else read_label_list(labels, dates)
    own = labels_by_buoy(
        rows, {n: (t.time.values[0], t.time.values[-1]) for n, t in tracks.items()}
    )
    if unused := len(rows) - sum(map(len, own.values())):
        _log.warning(f"{unused} of {len(rows)} listed crossings are of other buoys or dates.")
    if unlisted := [name for name in tracks if name not in own]:
        _log.warning(f"No crossing is listed for {', '.join(unlisted)}: the catalogue's are used.")
    return own
