"""The water that a buoy met before and after each cast, and how the cast differs from it."""

import numpy as np

from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.isopycnals import displacement

_BACKGROUND_KM = np.linspace(-60, 60, 25)
_LONGEST_STEP_KM = 20
"""The cast beside a wider gap would fill half of its own background."""
_BLOCK_CASTS = 64
_BLOCK_VALUES = 150_000
"""Blocks of these sizes stay in a processor's cache."""


def anomalies(
    section: DensitySection, calm: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Displacement (m, positive down) and temperature anomaly (degC) on (cast, level).

    The background is the median of the `calm` casts within 60 km either way. It is sampled evenly
    in distance, so a stalled buoy does not outvote its surroundings, and a median keeps a front
    as a step, where a mean would leave a lobe on each side.
    """
    pool = np.arange(len(section.days)) if calm is None else np.flatnonzero(calm)
    # Closing the gaps that crossings leave keeps the window balanced about each of them.
    step_km = np.diff(section.passed_km, prepend=0).clip(max=_LONGEST_STEP_KM)
    closed_km = np.cumsum(step_km if calm is None else step_km * calm)
    nearest = pool[nearest_casts(closed_km[pool], closed_km[:, None] + _BACKGROUND_KM)]
    usual_density = group_medians(section.density, nearest)
    usual_degc = group_medians(section.temperature, nearest)

    shift_m, warmth_degc = np.empty_like(section.density), np.empty_like(section.temperature)
    for first in range(0, len(nearest), _BLOCK_CASTS):
        casts = slice(first, first + _BLOCK_CASTS)
        shift_m[casts, None], warmth_degc[casts, None] = displacement(
            section.density[casts, None],
            section.temperature[casts, None],
            usual_density[casts],
            usual_degc[casts],
            section.level_m,
            section.mixed_kg_m3,
        )
    return shift_m, warmth_degc


def nearest_casts(cast_km: np.ndarray, wanted_km: np.ndarray) -> np.ndarray:
    """The cast nearest each place. Past an end of the drift, places fold back into it."""
    wanted_km = cast_km[0] + np.abs(wanted_km - cast_km[0])
    wanted_km = cast_km[-1] - np.abs(cast_km[-1] - wanted_km)
    return np.rint(np.interp(wanted_km, cast_km, np.arange(len(cast_km), dtype=float))).astype(int)


def group_medians(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """On (group, column): the median of `values`, on (cast, column), over each row of `groups`.

    It equals `isopycnals.median`, which has to run on a buoy too, and takes twice as long.
    """
    by_column = np.ascontiguousarray(values.T)
    medians = np.empty((len(by_column), len(groups)), values.dtype)
    block_groups = max(1, _BLOCK_VALUES // (len(by_column) * groups.shape[1]))
    for first in range(0, len(groups), block_groups):
        block = slice(first, first + block_groups)
        ranked = by_column.take(groups[block], axis=1)
        ranked.sort()  # NaN goes last.
        present = groups.shape[1] - np.isnan(ranked).sum(axis=-1, keepdims=True, dtype=np.int16)
        medians[:, block] = np.take_along_axis(ranked, (present - 1) // 2, axis=-1)[..., 0]
    return medians.T
