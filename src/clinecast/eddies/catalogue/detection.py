"""Finds the eddies that a platform crossed, from their shape and from the water that they hold.

The edge of an eddy is where its layer's change of thickness is half of its peak along the track.
For a Gaussian lens this is close to the radius of fastest flow.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.eddies.catalogue.cast_runs import when_and_where
from clinecast.eddies.catalogue.core_finder import shipped_finder
from clinecast.eddies.catalogue.density_section import DensitySection, make_sections
from clinecast.eddies.catalogue.eddy_odds import WEIGHTS, confidence
from clinecast.eddies.catalogue.layer_changes import LayerChanges, measure_layers
from clinecast.eddies.catalogue.marked_cores import ANTICYCLONE, CYCLONE, mark_cores
from clinecast.eddies.catalogue.search_coverage import TYPICAL_WIDTH_KM
from clinecast.eddies.catalogue.sightings import Sighting, sight_cores
from clinecast.nets.arrays import Weights

CLEAR_CONFIDENCE = 0.65
"""About nine in ten of the rows above this were real on the buoys that set it."""
LEAST_CONFIDENCE = 0.11
"""On those buoys, this gives about two candidates for each clear row."""
_STACKED_M = 140
"""Anticyclones that share casts are two eddies if their cores are further apart than this."""
_TOUCHING_SHARE = 0.25
"""Two crossings only touch if they overlap by less than this share of the shorter one."""
_OTHER_CORE_SHARE = 0.3
"""Crossings that only touch are two eddies if their cores differ by this share of the deeper."""
_POLARITY = {ANTICYCLONE: "anticyclone", CYCLONE: "cyclone"}

# A typical lens, for judging where one could have been found.
_TYPICAL_THICKNESS_M = 60
_TYPICAL_THICKENING_M = 25
_TYPICAL_CORES_M = (70, 170)
_LEAST_BACKGROUND_KM = 2 * TYPICAL_WIDTH_KM
_FOUND_SIGNAL_TO_NOISE = 4

COLUMNS: dict[str, Any] = {
    "start": "datetime64[s]",
    "centre": "datetime64[s]",
    "end": "datetime64[s]",
    "core_depth": float,
    "thickness": float,
    "thickening": float,
    "core_temperature_anomaly": float,
    "polarity": str,
    "chord_length": float,
    "confidence": float,
    "longitude": float,
    "latitude": float,
    "casts": int,
    "profile": object,
    "grade": str,
}


class DeepSection(NamedTuple):
    """The coarse levels of the casts that go deep, against their background."""

    section: DensitySection
    displacement_m: np.ndarray
    temperature_anomaly: np.ndarray


@dataclass(frozen=True)
class Catalogue:
    """Crossings, a row each, and the top 300 dbar of the section in which they were found."""

    crossings: pd.DataFrame
    section: DensitySection
    displacement_m: np.ndarray
    temperature_anomaly: np.ndarray
    searchable: np.ndarray
    """For each of the Track's casts: could a typical lens have been found here?"""
    deep: DeepSection | None

    @property
    def clear(self) -> pd.DataFrame:
        """The crossings that are graded clear, numbered afresh."""
        return self.crossings[self.crossings.grade == "clear"].reset_index(drop=True)


def find_crossings(track: xr.Dataset) -> Catalogue:
    """The crossings of a screened Track. Depths are in m, chords in km, times in UTC."""
    measured, sightings = sight_eddies(track)
    upper, deep = measured[0], None
    if len(measured) > 1:
        deep = DeepSection(measured[1].section, measured[1].shift_m, measured[1].warmth_degc)
    searchable = np.zeros(track.sizes["profile"], bool)
    searchable[upper.section.cast] = _searchable(upper) & ~upper.section.fouled
    crossings = list_crossings(sightings)
    return Catalogue(crossings, upper.section, upper.shift_m, upper.warmth_degc, searchable, deep)


def sight_eddies(
    track: xr.Dataset, finder: Weights | None = None
) -> tuple[list[LayerChanges], list[Sighting]]:
    """Each section against its background, upper first, and all that might be an eddy in them."""
    measured = [measure_layers(section) for section in make_sections(track)]
    finder = finder or shipped_finder()
    upper, *deeper = (list(sight_cores(each, mark_cores(each, finder))) for each in measured)
    deep = deeper[0] if deeper else []
    return measured, [*(_seen_whole(each, deep) for each in upper), *deep]


def _seen_whole(upper: Sighting, deep: Sequence[Sighting]) -> Sighting:
    """The top of a deep lens shows best in the upper section, but its core is in the deep one."""
    if not upper.core_m + upper.thickness_m > upper.section.level_m[-1]:
        return upper
    whole = [
        each
        for each in deep
        if each.sign == upper.sign
        and _at_once(each, upper)
        and 0 < each.core_m - upper.core_m < each.thickness_m / 2 + upper.thickness_m
    ]
    if not whole:
        return upper
    return replace(max(whole, key=lambda each: each.run.peak_m), evidence=upper.evidence)


def likeliest(
    sightings: Sequence[Sighting], weights: Mapping[str, float], least: float
) -> list[tuple[Sighting, float]]:
    """Sightings with a confidence of `least` or more. Of those that share water, only the best."""
    rated = [(each, confidence(each.evidence, weights)) for each in sightings]
    kept: list[tuple[Sighting, float]] = []
    for one, chance in sorted(rated, key=lambda pair: -pair[1]):
        if chance >= least and not any(_same_eddy(one, other) for other, _ in kept):
            kept.append((one, chance))
    return kept


def list_crossings(
    sightings: Sequence[Sighting],
    weights: Mapping[str, float] = WEIGHTS,
    least: float = LEAST_CONFIDENCE,
) -> pd.DataFrame:
    """The table of `likeliest` sightings, in order of time."""
    rows = [crossing_row(*pair) for pair in likeliest(sightings, weights, least)]
    crossings = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return crossings.sort_values("centre", ignore_index=True)


def crossing_row(sighting: Sighting, chance: float) -> dict[str, Any]:
    """One sighting in the catalogue's columns."""
    chance = round(chance, 2)
    return when_and_where(sighting.section, sighting.run) | {
        "core_depth": round(sighting.core_m, 1),
        "thickness": round(sighting.thickness_m, 1),
        "thickening": round(sighting.thickening_m, 1),
        "core_temperature_anomaly": round(sighting.warmth_degc, 3),
        "polarity": _POLARITY[sighting.sign],
        "confidence": chance,
        "grade": "clear" if sighting.whole and chance >= CLEAR_CONFIDENCE else "candidate",
    }


def _same_eddy(one: Sighting, other: Sighting) -> bool:
    """A lens squeezes the layers above and below it, so a pinch there is no second eddy."""
    if not _at_once(one, other):
        return False
    apart_m = abs(one.core_m - other.core_m)
    if _only_touch(one, other) and apart_m > _OTHER_CORE_SHARE * max(one.core_m, other.core_m):
        return False
    return CYCLONE in (one.sign, other.sign) or apart_m < _STACKED_M


def _only_touch(one: Sighting, other: Sighting) -> bool:
    starts, ends = np.transpose([one.run.edge_days, other.run.edge_days])
    return bool(ends.min() - starts.max() < _TOUCHING_SHARE * (ends - starts).min())


def _at_once(one: Sighting, other: Sighting) -> bool:
    (start, end), (other_start, other_end) = one.run.edge_days, other.run.edge_days
    return start <= other_end and end >= other_start


def _searchable(layers: LayerChanges) -> np.ndarray:
    """Casts that span the halocline, in quiet enough water, with others near and a background."""
    section, level_m = layers.section, layers.section.level_m
    if np.ptp(section.passed_km) < _LEAST_BACKGROUND_KM:
        return np.zeros(len(section.days), bool)
    top_m, bottom_m = level_m[layers.top], level_m[layers.bottom]
    middle_m = (top_m + bottom_m) / 2
    typical = np.abs(bottom_m - top_m - _TYPICAL_THICKNESS_M) < section.step_m
    typical &= (middle_m >= _TYPICAL_CORES_M[0]) & (middle_m <= _TYPICAL_CORES_M[1])
    quiet = layers.scatter_m[:, typical] * _FOUND_SIGNAL_TO_NOISE <= _TYPICAL_THICKENING_M
    seen = np.isfinite(layers.change_m[:, typical]) & quiet
    steps_km = np.diff(section.passed_km)
    # A cast beside a long silence still covers the water on its other side.
    nearest_km = np.minimum(np.append(steps_km, np.inf), np.append(np.inf, steps_km))
    return (seen.mean(1) >= 0.5) & (nearest_km <= TYPICAL_WIDTH_KM)
