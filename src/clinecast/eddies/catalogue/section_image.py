"""A section as the picture that the core finder reads: a column for each few hours of casts.

Every channel is about one in an eddy, is zero where nothing is known, and reads the same whichever
way the platform went.
"""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.catalogue.cast_runs import USUAL_STRAIGHTNESS, straightness
from clinecast.eddies.catalogue.core_finder import LEVELS_PER_ROW
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.isopycnals import LEAST_KG_M4
from clinecast.eddies.catalogue.layer_changes import LayerChanges, scatter_m, time_averaged

_COLUMN_DAYS, _COLUMN_KM = 4 / 24, 4.0
"""Casts that are closer than this in both share a column."""
_MARKED_DEGC = 0.1
MARKED_SALINITY = 0.03
MARKED_KG_M3 = 0.03
_USUAL_KG_M4 = 0.007
_USUAL_DEPTH_M = 100
_USUAL_STEP_DAYS, _USUAL_STEP_KM = 0.4, 3.0
_TURN_DAYS = (1.0, 3.0)
"""Half-lengths of the stretches of track whose straightness is given."""
_LARGEST = 4.0


class SectionImage(NamedTuple):
    casts: np.ndarray
    """The section's cast at each column."""
    channels: np.ndarray
    """On (column, level, channel)."""


def section_image(layers: LayerChanges) -> SectionImage:
    """The section's water against its background, and how the platform moved over it."""
    section = layers.section
    progress = (section.days - section.days[0]) / _COLUMN_DAYS + section.passed_km / _COLUMN_KM
    casts = np.flatnonzero(np.diff(np.floor(progress), prepend=-1))
    channels = [*_water(layers, casts), *(each[:, None] for each in _motion(section, casts))]
    stacked = np.stack(np.broadcast_arrays(*channels), axis=-1, dtype=np.float32)
    stacked[np.isnan(stacked)] = 0
    return SectionImage(casts, stacked.clip(-_LARGEST, _LARGEST, out=stacked))


def row_depths_m(section: DensitySection) -> np.ndarray:
    """The depth of each row of the core finder's answer."""
    return section.level_m.reshape(-1, LEVELS_PER_ROW).mean(1)


def _water(layers: LayerChanges, casts: np.ndarray) -> list[np.ndarray]:
    section, step_m = layers.section, layers.section.step_m
    shift_m, warmth_degc, density = (
        time_averaged(section.days, values)[casts]
        for values in (layers.shift_m, layers.warmth_degc, section.density)
    )
    noise_m = scatter_m(section, layers.shift_m)[casts]
    noise_degc = layers.scatter_degc[casts]
    own_kg_m4 = np.gradient(density, step_m, axis=1)
    usual_kg_m4 = np.gradient(layers.usual_density[casts], step_m, axis=1).clip(0) + LEAST_KG_M4
    inverted_kg_m3 = np.diff(density, prepend=np.float32("nan")).clip(max=0)
    return [
        np.arcsinh(shift_m / step_m) / 2,
        np.arcsinh(shift_m / noise_m) / 2,
        3 * np.gradient(shift_m, step_m, axis=1).clip(-1, 1),
        np.arcsinh(warmth_degc / _MARKED_DEGC),
        np.arcsinh(warmth_degc / noise_degc) / 2,
        np.log((own_kg_m4.clip(0) + LEAST_KG_M4) / usual_kg_m4),
        np.arcsinh(inverted_kg_m3 / MARKED_KG_M3),
        np.log(usual_kg_m4 / _USUAL_KG_M4) / 2,
        np.log(noise_m / step_m),
        np.isnan(shift_m),
        np.isnan(density),
        np.log(section.level_m / _USUAL_DEPTH_M),
    ]


def _motion(section: DensitySection, casts: np.ndarray) -> list[np.ndarray]:
    days = section.days[casts]
    stretches = [days[:, None] + np.linspace(-half, half, 7) for half in _TURN_DAYS]

    def spacing(along: np.ndarray, usual: float) -> np.ndarray:
        steps = np.diff(along, prepend=along[0] - usual, append=along[-1] + usual)
        return np.log((steps[1:] + steps[:-1]) / (2 * usual) + 0.1)

    return [
        spacing(days, _USUAL_STEP_DAYS),
        spacing(section.passed_km[casts], _USUAL_STEP_KM),
        *(3 * (straightness(section, when) - USUAL_STRAIGHTNESS) for when in stretches),
        np.arcsinh(np.abs(section.salinity_offset[casts]) / MARKED_SALINITY),
        # Also tells a column from the zeros that pad the picture.
        np.full(len(casts), np.log(section.step_m) - 2),
    ]
