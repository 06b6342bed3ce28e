"""Depths and pressures: which way they count, their standard levels, and TEOS-10 conversions."""

from collections.abc import Sequence

import numpy as np

from clinecast.core.errors import InputError

DEEPEST_M = 12_000
_LEVEL_SPACING_M = ((100, 5), (200, 10), (300, 25), (500, 50), (1500, 100), (DEEPEST_M, 250))
"""The bottom of each band of depths, and the spacing of its standard levels."""
ATMOSPHERE_DBAR = 10.1325
_IMPOSSIBLE_DBAR = 20_000
"""Far below any trench, in dbar or in metres."""


def standard_levels(deepest_m: float) -> np.ndarray:
    """Round depths down to `deepest_m`, closer together near the surface and in shallow water."""
    bands: Sequence[tuple[float, float]] = _LEVEL_SPACING_M
    if deepest_m <= 25:
        bands = [(25, 1)]
    elif deepest_m <= 50:
        bands = [(50, 2.5)]
    levels = [0.0]
    for bottom_m, spacing_m in bands:
        levels += [*np.arange(levels[-1] + spacing_m, bottom_m, spacing_m), bottom_m]
    return np.array([level for level in levels if level <= max(deepest_m, 0)], float)


def downward(vertical: np.ndarray, where: str) -> np.ndarray:
    """Depths, or heights that are negative below the surface, as depths."""
    known = vertical[np.isfinite(vertical)]
    upward = (known < 0).sum() > (known > 0).sum()
    if known.size and np.percentile(np.abs(known), 90) > DEEPEST_M:
        raise InputError(
            f"{where}: expected depths under {DEEPEST_M:,} m, found {np.abs(known).max():,.0f}. "
            "State the unit with `units={'depth': 'UNIT'}`."
        )
    return 0.0 - vertical if upward else vertical


def depth_from_pressure(pressure_dbar: np.ndarray, lat_deg: np.ndarray | float) -> np.ndarray:
    """Depth in metres. An unknown latitude is taken as 45 degrees, which errs by under 0.3%."""
    import gsw

    pressure_dbar = np.where(np.abs(pressure_dbar) < _IMPOSSIBLE_DBAR, pressure_dbar, np.nan)
    return -gsw.z_from_p(pressure_dbar, np.nan_to_num(lat_deg, nan=45.0)) + 0.0


def pressure_from_depth(depth_m: np.ndarray, lat_deg: np.ndarray | float) -> np.ndarray:
    """The inverse of `depth_from_pressure`, in dbar."""
    import gsw

    depth_m = np.where(depth_m < _IMPOSSIBLE_DBAR, depth_m, np.nan)
    return gsw.p_from_z(-np.maximum(depth_m, 0), np.nan_to_num(lat_deg, nan=45.0))


def practical_salinity(
    absolute_g_kg: np.ndarray, depth_m: np.ndarray, lon_deg: np.ndarray, lat_deg: np.ndarray
) -> np.ndarray:
    """From Absolute Salinity; with no position, as if the water had the reference composition."""
    import gsw

    local = gsw.SP_from_SA(absolute_g_kg, pressure_from_depth(depth_m, lat_deg), lon_deg, lat_deg)
    return np.where(np.isnan(local), gsw.SP_from_SR(absolute_g_kg), local)
