"""Searches each buoy, and gathers the crossings of all in one table."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import with_note
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.caveats import (
    fouling_caveats,
    search_caveats,
    unplaced_caveats,
    unsearchable,
)
from clinecast.eddies.catalogue.detection import Catalogue, find_crossings
from clinecast.eddies.catalogue.physics import with_physics
from clinecast.eddies.catalogue.repeat_crossings import core_temperature, number_eddies
from clinecast.eddies.catalogue.search_coverage import Coverage
from clinecast.eddies.fleet import tell_notes
from clinecast.read.opening import screened_track

_NAMED_REFUSALS = 3


@dataclass(frozen=True)
class BuoySearch:
    """What one buoy's casts showed."""

    track: xr.Dataset
    """The casts' times and places, with the notes. A hundred buoys' values would fill memory."""
    coverage: Coverage
    caveat: str
    """Why few crossings may not mean few eddies, or why there was no search."""
    catalogue: Catalogue | None = None
    """None where nothing could be searched."""
    crossings: pd.DataFrame | None = None

    @property
    def name(self) -> str:
        return str(self.track.platform)


def search_buoys(tracks: Sequence[xr.Dataset]) -> list[BuoySearch]:
    """A buoy that cannot be searched is kept with the reason, unless none can."""
    searches = []
    for track in watched(tracks, "Searching buoys"):
        search = _search(track)
        tell_notes(search.track, by_name=len(tracks) > 1)
        searches.append(search)
    refusals = [search.caveat for search in searches if search.catalogue is None]
    if len(refusals) == len(searches):
        raise InputError(" ".join(refusals[:_NAMED_REFUSALS]))
    for refusal in refusals:
        logging.getLogger("clinecast").warning(f"Not searched: {refusal}")
    return searches


def _search(track: xr.Dataset) -> BuoySearch:
    try:
        track = screened_track(track)
        catalogue = find_crossings(track)
    except InputError as refusal:
        return BuoySearch(_without_values(track), Coverage.of(track, np.empty(0)), str(refusal))
    coverage = Coverage.of(track, days_since_1970(track.time)[catalogue.searchable])
    if not coverage.searched.any():
        return BuoySearch(_without_values(track), coverage, str(unsearchable(track, coverage)))
    caveats = search_caveats(coverage)
    found = with_physics(track, catalogue.crossings)
    found = found.assign(core_temperature=core_temperature(track, found), buoy=track.platform)
    track = with_note(track, *unplaced_caveats(catalogue), *fouling_caveats(found), *caveats)
    return BuoySearch(_without_values(track), coverage, " ".join(caveats), catalogue, found)


def _without_values(track: xr.Dataset) -> xr.Dataset:
    return track.drop_dims("pressure")


def all_crossings(searches: Sequence[BuoySearch]) -> pd.DataFrame:
    """Buoy by buoy and in order of time, with an `eddy` number that repeat crossings share."""
    tables = [search.crossings for search in searches if search.crossings is not None]
    crossings = pd.concat(tables, ignore_index=True)
    moorings = [search.name for search in searches if search.coverage.moored]
    return crossings.assign(eddy=number_eddies(crossings, moorings))
