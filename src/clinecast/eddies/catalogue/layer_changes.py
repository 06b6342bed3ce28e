"""How much thicker than usual each layer of a section is, and how much it usually varies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clinecast.eddies.catalogue.background import anomalies, group_medians, nearest_casts
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.isopycnals import LEAST_KG_M4

_SPANS = (2, 3, 4, 6, 8, 11, 15, 20, 26, 34)
"""Levels from a layer's top to its bottom: 8 to 135 m in the upper section."""
_SCATTER_KM = np.linspace(-120, 120, 81)
_SCATTER_EVERY_KM = 20
_SCATTER_PER_MEDIAN = 1.48
"""A normal variable's standard deviation, over its median size."""
_LEAST_SCATTER_LEVELS = 0.2
"""No change of thickness is known to better than this share of a level."""
_LEAST_SCATTER_KG_M3 = 0.004
"""Nor to better than this in density, which is many metres where stratification is weak."""
_LEAST_SCATTER_DEGC = 0.02
_SAME_WATER_DAYS = 1 / 12
_SUSPECT_SIGNAL_TO_NOISE = 5.0


@dataclass(frozen=True)
class LayerChanges:
    """A section against its background. A layer lies between any two levels."""

    section: DensitySection
    shift_m: np.ndarray
    """On (cast, level): how far below its usual depth the water lies."""
    warmth_degc: np.ndarray
    """On (cast, level): how much warmer it is than usual for its density."""
    top: np.ndarray
    bottom: np.ndarray
    """Each layer's two levels."""
    change_m: np.ndarray
    """On (cast, layer): positive where the layer is thicker than usual."""
    scatter_m: np.ndarray
    """On (cast, layer): the usual size of that change hereabouts."""
    usual_density: np.ndarray
    """On (cast, level): the median within 120 km."""

    @cached_property
    def signal_to_noise(self) -> np.ndarray:
        """On (cast, layer), signed like the change; 0 where the layer was not sampled."""
        ratio = self.change_m / self.scatter_m
        ratio[np.isnan(ratio)] = 0
        return ratio

    def following(self, layer: int, sign: int) -> np.ndarray:
        """`sign` times a layer's change at each cast. Waves may carry it a level up or down."""
        span = self.bottom - self.top
        beside = (span == span[layer]) & (np.abs(self.top - self.top[layer]) <= 1)
        return np.fmax.reduce(sign * self.change_m[:, beside], axis=1)

    @cached_property
    def scatter_degc(self) -> np.ndarray:
        """On (cast, level): the usual size of the temperature anomaly hereabouts."""
        stretches = _Stretches(self.section)
        usual_degc = stretches.usual_size(self.warmth_degc)
        return stretches.at_each_cast(np.fmax(usual_degc, _LEAST_SCATTER_DEGC))


class _Stretches:
    """The drift in pieces of 20 km. The casts of each share their statistics of 120 km around."""

    def __init__(self, section: DensitySection) -> None:
        self._section = section
        numbers = np.rint(section.passed_km / _SCATTER_EVERY_KM)
        numbers, self._of_cast = np.unique(numbers, return_inverse=True)
        self._casts_about = _casts_about(section, numbers * _SCATTER_EVERY_KM)

    @cached_property
    def usual_density(self) -> np.ndarray:
        """On (stretch, level)."""
        return group_medians(self._section.density, self._casts_about)

    def usual_size(self, values: np.ndarray) -> np.ndarray:
        """From values on (cast, any) to their standard deviation on (stretch, any), by medians."""
        return _SCATTER_PER_MEDIAN * group_medians(np.abs(values), self._casts_about)

    def scatter_m(self, values_m: np.ndarray) -> np.ndarray:
        """`usual_size`, but never less than the levels can resolve."""
        return np.hypot(self.usual_size(values_m), _LEAST_SCATTER_LEVELS * self._section.step_m)

    def at_each_cast(self, by_stretch: np.ndarray) -> np.ndarray:
        """On (cast, any), with casts adjacent in memory as they are in `change_m`."""
        return by_stretch.T.take(self._of_cast, axis=1).T


def measure_layers(section: DensitySection) -> LayerChanges:
    """An eddy drags its own background towards it, so a first look says what to leave out."""
    stretches = _Stretches(section)
    layers = _measured(section, stretches, None)
    calm = np.abs(layers.signal_to_noise).max(1) < _SUSPECT_SIGNAL_TO_NOISE
    return _measured(section, stretches, calm) if 1 < calm.sum() < len(calm) else layers


def _measured(
    section: DensitySection, stretches: _Stretches, calm: np.ndarray | None
) -> LayerChanges:
    shift_m, warmth_degc = anomalies(section, calm)
    levels = len(section.level_m)
    top = np.concatenate([np.arange(levels - span) for span in _SPANS])
    bottom = np.concatenate([np.arange(span, levels) for span in _SPANS])
    steady_m = time_averaged(section.days, shift_m)
    change_m = steady_m[:, bottom] - steady_m[:, top]

    usual = stretches.usual_density
    height_m = section.level_m[bottom] - section.level_m[top]
    kg_m4 = np.fmax((usual[:, bottom] - usual[:, top]) / height_m, 0) + LEAST_KG_M4
    noise_m = np.hypot(stretches.scatter_m(change_m), _LEAST_SCATTER_KG_M3 / kg_m4)
    return LayerChanges(
        section=section,
        shift_m=shift_m,
        warmth_degc=warmth_degc,
        top=top,
        bottom=bottom,
        change_m=change_m,
        scatter_m=stretches.at_each_cast(noise_m),
        usual_density=stretches.at_each_cast(usual),
    )


def scatter_m(section: DensitySection, values_m: np.ndarray) -> np.ndarray:
    """The usual size of `values_m`, on (cast, any), within 120 km of each cast."""
    stretches = _Stretches(section)
    return stretches.at_each_cast(stretches.scatter_m(values_m))


def _casts_about(section: DensitySection, at_km: np.ndarray) -> np.ndarray:
    """Casts spread evenly in distance about each place, folded back at the ends of the drift."""
    return nearest_casts(section.passed_km, at_km[:, None] + _SCATTER_KM)


def time_averaged(days: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Means over casts within two hours, so that little depends on how often a platform casts."""
    since, until = np.searchsorted(days, [days - _SAME_WATER_DAYS, days + _SAME_WATER_DAYS])
    if (until - since).max() == 1:
        return values
    seen = np.isfinite(values)
    totals, counts = (
        np.pad(np.cumsum(part, 0, float), ((1, 0), (0, 0)))
        for part in (np.nan_to_num(values), seen)
    )
    means = (totals[until] - totals[since]) / np.maximum(counts[until] - counts[since], 1)
    return np.where(seen, means, np.nan).astype(np.float32)
