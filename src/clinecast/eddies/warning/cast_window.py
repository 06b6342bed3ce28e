"""Recent casts beside a background of earlier ones: what every feature is computed from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from clinecast.eddies.catalogue.isopycnals import LEAST_KG_M4, displacement, median
from clinecast.eddies.warning.cast_choice import STEPS, Choice
from clinecast.eddies.warning.cast_screen import DEPTH_M
from clinecast.eddies.warning.lobes import BAND_MEAN, LayerChange, Peaks, band_peaks, layer_change
from clinecast.eddies.warning.water_mass import lens_likeness
from clinecast.nets.arrays import Array, like, namespace

_STEEPEST_KG_M4 = 0.2
_DEPTH_GRADIENT = np.array(np.gradient(np.eye(len(DEPTH_M)), DEPTH_M.astype(float), axis=0))
_SMOOTHING = np.mean([np.eye(len(DEPTH_M), k=offset) for offset in (-1, 0, 0, 1)], axis=0)
"""Weights 1, 2, 1 in depth, which take out fine structure."""


@dataclass(frozen=True)
class CastWindow:
    """Steps are recent casts, newest first. What is not known is NaN."""

    displacement_m: Array
    """On (answer, step, level): how far water lies below its depth in the background."""
    warming_degc: Array
    """Likewise, against background water of the same density."""
    background_density: Array
    """On (answer, 1, level): the median of `past_density`, in kg/m3."""
    past_density: Array
    """On (answer, background cast, level)."""
    found: Array
    """On (answer, step), as are the rest: whether there is a cast for this step."""
    age_days: Array
    away_km: Array

    @classmethod
    def of(cls, levels: Array, choice: Choice) -> Self:
        """From the chosen casts' `screened_levels`, on (2, answer, cast, level)."""
        xp = namespace(levels)
        levels = xp.where(choice.found[..., None], levels, xp.nan)
        density, temperature = xp.unstack(levels[:, :, :STEPS])
        past = levels[:, :, STEPS:]
        usual_density, usual_temperature = xp.unstack(median(past.mT))
        past_density, _ = xp.unstack(past)
        return cls(
            *displacement(density, temperature, usual_density, usual_temperature, DEPTH_M),
            background_density=usual_density[:, None],
            past_density=past_density,
            found=choice.found[:, :STEPS],
            age_days=choice.age_days,
            away_km=choice.away_km,
        )

    @cached_property
    def stratification_kg_m4(self) -> Array:
        """On (band, answer, 1): how fast the background's density rises with depth."""
        xp, density = namespace(self.found), self.background_density
        rise = _zero_filled(density) @ like(_DEPTH_GRADIENT.T, density)
        rise = xp.where(xp.isnan(density), 0.0, xp.clip(rise, 0.0, _STEEPEST_KG_M4))
        return band_means(rise) + LEAST_KG_M4

    @cached_property
    def scatter_m(self) -> Array:
        """On (band, answer, 1): the mean absolute displacement of the background's own casts."""
        xp = namespace(self.found)
        deviation = _zero_filled(xp.abs(self.past_density - self.background_density))
        return band_means(xp.mean(deviation, axis=1, keepdims=True)) / self.stratification_kg_m4

    @cached_property
    def lens(self) -> LayerChange:
        """Thickening, as in an anticyclone."""
        raised, lowered = self._peaks
        return layer_change(raised, lowered, self.scatter_m)

    @cached_property
    def pinch(self) -> LayerChange:
        """Thinning, as in a cyclone."""
        raised, lowered = self._peaks
        return layer_change(lowered, raised, self.scatter_m)

    @cached_property
    def water_mass(self) -> Peaks:
        """The peak of `lens_likeness` in each band."""
        xp = namespace(self.found)
        scatter_m = xp.permute_dims(self.scatter_m, (1, 2, 0)) @ like(BAND_MEAN > 0, self.scatter_m)
        signal = lens_likeness(self.displacement_m, self.warming_degc, scatter_m)
        return band_peaks(xp.permute_dims(signal, (2, 0, 1)))

    @cached_property
    def _peaks(self) -> tuple[Peaks, Peaks]:
        lowered_m = _mixed(_SMOOTHING, self.displacement_m)
        return band_peaks(-lowered_m), band_peaks(lowered_m)


def band_means(values: Array) -> Array:
    """From (answer, step, level) to (band, answer, step). NaN counts as zero."""
    return _mixed(BAND_MEAN, values)


def _mixed(matrix: np.ndarray, values: Array) -> Array:
    """Levels, from the last axis, weighted by each row of `matrix` into a new first axis."""
    xp = namespace(values)
    flat = like(matrix, values) @ xp.reshape(_zero_filled(values), (-1, len(DEPTH_M))).T
    return xp.reshape(flat, (len(matrix), *values.shape[:-1]))


def _zero_filled(values: Array) -> Array:
    xp = namespace(values)
    return xp.where(xp.isnan(values), 0.0, values)
