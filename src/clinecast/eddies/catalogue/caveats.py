"""Tells the user where a drift could not be searched well."""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.detection import Catalogue
from clinecast.eddies.catalogue.physics import FOULED
from clinecast.eddies.catalogue.search_coverage import (
    COARSE,
    FAR_APART,
    LONGEST_LEG_DAYS,
    NO_SALINITY,
    TOO_LITTLE,
    TOO_SHORT,
    TOO_WIDE,
    Coverage,
)

_MOST_UNREMARKED_SHARE = 0.1
"""The share of a track that may go unsearched with no word beyond the census."""
_LEAST_SHARE = 0.01
_EDDY_KM, _EDDY_DAYS = 10.0, 1.5
"""The usual width of an Arctic eddy, and the time that one takes to pass a mooring."""
_SHORTEST_KM, _SHORTEST_DAYS = 100, 20
"""A shorter search usually meets no eddy, even in the Beaufort Gyre."""
_REMEDIES = {
    FAR_APART: "Give casts that are closer in time.",
    TOO_WIDE: "Give casts that are closer together.",
    NO_SALINITY: "Give casts with temperature and salinity.",
    COARSE: "Give finer casts: a few fixed levels cannot show a lens.",
    TOO_SHORT: "Give casts that cover those depths.",
    TOO_LITTLE: "Give at least 24 km of drift, or ten days at a mooring, in stratified water.",
}


def note_spacing(track: xr.Dataset) -> None:
    """Say when a quiet warning would mean only that the casts are too far apart."""
    gaps = np.diff(days_since_1970(track.time))
    if gaps.size and np.median(gaps) > LONGEST_LEG_DAYS:
        logging.getLogger("clinecast").warning(
            f"These casts are {np.median(gaps):.0f} days apart, but an eddy is known by two casts "
            "within two days. Most eddies will be missed, and probabilities are not calibrated."
        )


def unsearchable(track: xr.Dataset, coverage: Coverage) -> InputError:
    """The refusal of a Track in which no leg could be searched."""
    expected = f"{track.platform}: expected casts that can be searched for eddies, found"
    if not coverage.leg_days.size:
        return InputError(f"{expected} only one cast. {_REMEDIES[TOO_LITTLE]}")
    obstacle = str(coverage.lost_shares().index[0])
    if obstacle == FAR_APART:
        found = f"casts {np.median(coverage.leg_days):.1f} days apart; two days is the most"
    else:
        found = f"none among {track.sizes['profile']:,}: {obstacle}"
    return InputError(f"{expected} {found}. {_REMEDIES[obstacle]}")


def search_caveats(coverage: Coverage) -> list[str]:
    """Why few crossings may not mean few eddies."""
    lost, caveats = coverage.lost_shares(), []
    if lost.sum() > _MOST_UNREMARKED_SHARE:
        why = "; ".join(f"{x:.0%} as {what}" for what, x in lost.items() if x >= _LEAST_SHARE)
        whole = "time" if coverage.moored else "track"
        caveats.append(f"{lost.sum():.0%} of the {whole} could not be searched: {why}.")
    days, km = coverage.leg_days[coverage.searched], coverage.leg_km[coverage.searched]
    if np.median(days) > _EDDY_DAYS or np.median(km) > _EDDY_KM:
        apart = f"{24 * np.median(days):.0f} h"
        apart += "" if coverage.moored else f" and {np.median(km):.0f} km"
        caveats.append(
            f"Casts are {apart} apart, so a usual eddy is seen once or not at all. Many will be "
            "missed or only candidates, and the rate is likely to be too low."
        )
    if coverage.moored and days.sum() < _SHORTEST_DAYS:
        caveats.append(f"Only {days.sum():.1f} days were searched, too few to expect an eddy.")
    elif not coverage.moored and km.sum() < _SHORTEST_KM:
        caveats.append(f"Only {km.sum():.0f} km were searched, too few to expect an eddy.")
    return caveats


def unplaced_caveats(catalogue: Catalogue) -> list[str]:
    """A line on any casts whose position had to be assumed."""
    if catalogue.section.placed.all():
        return []
    return [
        f"Where {(~catalogue.section.placed).sum():,} casts have no position near in time, the "
        "buoy's usual headway is assumed, and a marginal crossing may be missed. Crossings "
        f"listed with an empty place or chord: {catalogue.crossings.chord_length.isna().sum()}."
    ]


def fouling_caveats(crossings: pd.DataFrame) -> list[str]:
    """A line on any crossings that include casts of a fouled sensor."""
    count = (crossings.vortex_fit == FOULED).sum()
    if not count:
        return []
    return [
        f"Crossings with `vortex_fit` of {FOULED!r}: {count}. They include fouled casts, which can "
        "still show an eddy's shape, but give no physics and add nothing to the searchable track."
    ]
