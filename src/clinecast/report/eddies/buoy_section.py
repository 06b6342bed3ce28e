"""A buoy's section as the reports show it: its fields, density surfaces and depths."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import crossing_days, within
from clinecast.eddies.catalogue.detection import Catalogue
from clinecast.eddies.catalogue.isopycnals import LEVEL_M
from clinecast.report.charts.colours import ORANGE_TO_PURPLE, ColourScale

_WIDEST_CAST_DAYS = 1.0
_SURFACE_EVERY_LEVELS = 6
USUAL_BOTTOM_M, _LEAST_BOTTOM_M = 300.0, 150.0
_DEEP_CORE_M = 220.0
"""A lens with a deeper core reaches below the usual bottom."""
_LEAST_MARGIN_DAYS = 3


DISPLACEMENT = "displacement_m"
SECTION_FIELDS = {
    "temperature_anomaly": ColourScale("Temperature anomaly (°C)", "balance", -0.4, 0.4),
    DISPLACEMENT: ColourScale("Displacement (m, down)", ORANGE_TO_PURPLE, -30, 30),
}
"""By their names in a BuoySection."""


@dataclass(frozen=True)
class BuoySection:
    """A buoy's fields on (cast, level)."""

    days: np.ndarray
    depth_m: np.ndarray
    density: np.ndarray
    displacement_m: np.ndarray
    temperature_anomaly: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        """Fouled casts are left out but for those in a crossing: their errors look like signal."""
        section, (start, _, end) = catalogue.section, crossing_days(catalogue.crossings)
        shown = ~section.fouled | within(section.days, start, end).any(1)
        return cls._of_every_cast(catalogue).only(shown)

    @classmethod
    def _of_every_cast(cls, catalogue: Catalogue) -> Self:
        section = catalogue.section
        fields = section.density, catalogue.displacement_m, catalogue.temperature_anomaly
        upper = cls(section.days, LEVEL_M.astype(float), *fields)
        if catalogue.deep is None or not _has_deep_core(catalogue.crossings):
            return upper
        deep, *deep_fields = catalogue.deep
        below = deep.level_m > LEVEL_M[-1]

        def with_deep(values: np.ndarray, deep_values: np.ndarray) -> np.ndarray:
            by_cast = pd.DataFrame(deep_values[:, below], deep.cast).reindex(section.cast)
            return np.hstack([values, by_cast.to_numpy()])

        depth_m = np.append(upper.depth_m, deep.level_m[below])
        return cls(section.days, depth_m, *map(with_deep, fields, [deep.density, *deep_fields]))

    def only(self, casts: Any) -> Self:
        fields = self.density, self.displacement_m, self.temperature_anomaly
        return type(self)(self.days[casts], self.depth_m, *(field[casts] for field in fields))

    def cast_spans(self, thinning: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The days from and to which each cast is drawn. Long gaps stay blank."""
        gaps = np.diff(self.days, prepend=self.days[0] - 0.25, append=self.days[-1] + 0.25)
        halves = np.minimum(gaps / 2, _WIDEST_CAST_DAYS * thinning)
        return self.days - halves[:-1], self.days + halves[1:]

    def depth_edges_m(self) -> np.ndarray:
        beyond = np.pad(self.depth_m, 1, mode="reflect", reflect_type="odd")
        return (beyond[1:] + beyond[:-1]) / 2

    def surface_depths_m(self) -> np.ndarray:
        """On (cast, surface), for densities that usually lie a few levels apart."""
        levels = slice(_SURFACE_EVERY_LEVELS - 1, None, _SURFACE_EVERY_LEVELS)
        surfaces = np.unique(pd.DataFrame(self.density[:, levels]).median().dropna())
        depths = np.full((len(self.days), len(surfaces)), np.nan)
        for cast, density in enumerate(self.density):
            if (seen := np.isfinite(density)).any():
                rising = np.maximum.accumulate(density[seen])
                depths[cast] = np.interp(surfaces, rising, self.depth_m[seen], np.nan, np.nan)
        return depths

    def bottom_m(self, crossings: pd.DataFrame) -> float:
        """The halocline, or all the water if a crossing's core lies below it."""
        return float(self.depth_edges_m()[-1]) if _has_deep_core(crossings) else USUAL_BOTTOM_M


def _has_deep_core(crossings: pd.DataFrame | pd.Series) -> bool:
    return bool(np.any(crossings.core_depth > _DEEP_CORE_M))


def crossing_window(section: BuoySection, row: pd.Series) -> tuple[float, float, float]:
    """The first day, the last day and the depth to which to show a crossing."""
    start, end = days_since_1970([row.start, row.end])
    margin = max(_LEAST_MARGIN_DAYS, end - start)
    wanted_m = max(2 * row.core_depth + np.nan_to_num(row.thickness), _LEAST_BOTTOM_M)
    deep = _has_deep_core(row)
    bottom_m = section.depth_edges_m()[-1] if deep else min(wanted_m, USUAL_BOTTOM_M)
    return start - margin, end + margin, round(float(bottom_m))
