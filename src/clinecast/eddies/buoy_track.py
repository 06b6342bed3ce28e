"""One buoy's Track, made ready for any eddy job."""

import logging
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import label, notes, with_note
from clinecast.read.tracks.positions import mend_positions
from clinecast.read.tracks.screen import dated_once


def buoy_name(track: xr.Dataset) -> str:
    """What to call a buoy in results."""
    return str(track.attrs.get("platform") or Path(label(track)).name)


def check_track(track: xr.Dataset) -> None:
    """Refuse a Track in which no eddy could be seen."""
    name = track.attrs.get("platform", "input")
    if "salinity" not in track or not np.isfinite(track.salinity.values).any():
        raise InputError(
            f"{name}: expected temperature and salinity, since eddies are found from density, "
            "but found no salinity. Give casts that have both."
        )


def at_true_times_and_places(given: xr.Dataset, now: np.datetime64 | None = None) -> xr.Dataset:
    """Each cast once, with bad clocks and positions put right. Values are left as they came."""
    track, changes = mend_positions(at_true_times(given, now))
    return noted(track, *changes)


def at_true_times(given: xr.Dataset, now: np.datetime64 | None = None) -> xr.Dataset:
    """Each cast once, with bad clocks put right."""
    check_track(given)
    track, changes = dated_once(given, now)
    if not track.sizes["profile"]:
        raise InputError(f"{label(given)}: expected dated casts, found none. Check their dates.")
    return noted(track, *changes).assign_attrs(platform=buoy_name(given))


def noted(track: xr.Dataset, *texts: str) -> xr.Dataset:
    """Tell the user what was dropped or assumed, and keep it for the report."""
    for text in texts:
        if text not in notes(track):
            logging.getLogger("clinecast").warning(text)
    return with_note(track, *texts)
