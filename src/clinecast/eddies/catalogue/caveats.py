"""Tells the user where a drift could not be searched well."""

import logging

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.buoy_track import noted
from clinecast.eddies.catalogue.detection import HELD_DAYS, Catalogue


def note_spacing(track: xr.Dataset) -> None:
    """Say when an empty result would mean only that the casts are too far apart."""
    gaps = np.diff(days_since_1970(track.time))
    if gaps.size and np.median(gaps) > HELD_DAYS[1]:
        logging.getLogger("clinecast").warning(
            f"These casts are {np.median(gaps):.0f} days apart, but an eddy is known by two casts "
            "within two days. Most eddies will be missed, and probabilities are not calibrated."
        )


def note_unplaced(track: xr.Dataset, catalogue: Catalogue) -> xr.Dataset:
    """`track`, with a note on any casts whose position had to be assumed."""
    if catalogue.section.placed.all():
        return track
    return noted(
        track,
        f"Where {(~catalogue.section.placed).sum():,} casts have no position near in time, the "
        "buoy's usual headway is assumed, and a marginal crossing may be missed. Crossings "
        f"listed with an empty place or chord: {catalogue.crossings.chord_length.isna().sum()}.",
    )
