"""Opens buoys, one or many, with the crossings that are taken as their truth."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import label
from clinecast.eddies.buoy_files import one_by_one
from clinecast.eddies.buoy_track import at_true_times_and_places, buoy_name
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.catalogue.label_list import deal_labels, read_label_list, with_edges
from clinecast.read.opening import Input
from clinecast.read.sources import Paths
from clinecast.read.tracks.screen import screen_track

Labels = pd.DataFrame | Paths | None

_log = logging.getLogger("clinecast")
_ASIDES = (".csv", ".txt", ".dat", ".md", ".html", ".json", ".log", ".model")
"""A folder of buoys may well hold notes, positions, label lists and results too."""


def open_buoys(
    sources: Input | Sequence[Input],
    open_track: Callable[..., xr.Dataset],
    labels: Labels = None,
    **reading: Any,
) -> list[Buoy]:
    """Each input, or entry of a folder, as a buoy with the user's or the catalogue's labels."""
    tracks: dict[str, xr.Dataset] = {}
    for source, named in watched(one_by_one(sources), "Reading buoys"):
        try:
            track = at_true_times_and_places(open_track(source, screen=False, **reading))
        except InputError:
            if named or Path(source[0]).suffix.lower() not in _ASIDES:
                raise
            _log.warning(f"Skipped {source[0]}: it holds no casts that can be read.")
            continue
        name = buoy_name(track)
        if name in tracks and not track.attrs.get("input_files"):
            name = f"{name} {len(tracks) + 1}"
        if name in tracks or any(track.temperature.equals(t.temperature) for t in tracks.values()):
            raise InputError(
                f"{label(track)}: expected each buoy once, found {name} again. Leave one copy out, "
                "or put a buoy's files in one folder."
            )
        tracks[name] = track
    if not tracks:
        raise InputError(f"{sources}: expected the casts of at least one buoy, found none.")
    own = {} if labels is None else _own_labels(labels, tracks, reading.get("dates"))
    buoys = []
    for name, track in tracks.items():
        found = find_crossings(screen_track(track)).crossings
        buoys.append(Buoy(name, track, with_edges(own[name], found) if name in own else found))
    return buoys


def _own_labels(
    labels: pd.DataFrame | Paths, tracks: dict[str, xr.Dataset], dates: str | None
) -> dict[str, pd.DataFrame]:
    rows = labels if isinstance(labels, pd.DataFrame) else read_label_list(labels, dates)
    own = deal_labels(rows, {n: (t.time.values[0], t.time.values[-1]) for n, t in tracks.items()})
    if unused := len(rows) - sum(map(len, own.values())):
        _log.warning(f"{unused} of {len(rows)} listed crossings are of other buoys or dates.")
    if unlisted := [name for name in tracks if name not in own]:
        _log.warning(f"No crossing is listed for {', '.join(unlisted)}: the catalogue's are used.")
    return own
