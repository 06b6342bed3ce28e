"""The sea floor along a path, and profiles of sound speed made to reach it."""

import numpy as np

from clinecast.acoustics.unsampled_water import fading
from clinecast.acoustics.water_column import WaterColumn, along_first, interpolated
from clinecast.core.errors import InputError
from clinecast.water.criteria import checked_sea_floor

SAME_DEPTH_M = 0.01
_PRESSURE_GRADIENT_PER_S = 0.0165
"""How fast sound speed (m/s) rises with depth (m) in uniform water."""


def floor_along(
    source: str, range_km: np.ndarray, in_file_m: np.ndarray, given_m: list[float] | None
) -> tuple[np.ndarray, np.ndarray]:
    """Ranges and depths of the sea floor. The deepest level is never taken for it."""
    if given_m is None:
        known = in_file_m > 0
        if not (known[0] and known[-1]):
            raise InputError(
                f"{source}: expected the depth of the sea floor, found none in the input. "
                "Give it in metres with `sea_floor`."
            )
        return range_km[known], in_file_m[known].round(2)
    floor_m = np.round(checked_sea_floor(given_m), 2)
    if len(range_km) == 1 and len(floor_m) > 1:
        raise InputError("`sea_floor`: expected one depth for one place. For a slope, give `to`.")
    floor_m = np.resize(floor_m, max(len(floor_m), min(len(range_km), 2)))
    return np.linspace(0, range_km[-1], len(floor_m)), floor_m


def fit_to_floor(
    levels_m: np.ndarray, speed_m_s: np.ndarray, floor_m: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Depths from 0 to `floor_m`, the speed on them, and where that is an extension.

    `speed_m_s` is on (level, profile), and perhaps members. Gaps are bridged by straight lines.
    Above and below the data the water is taken to stay the same: only pressure changes the speed.
    """
    columns = [WaterColumn.valid(levels_m, profile) for profile in speed_m_s.swapaxes(0, 1)]
    sampled_m = np.concatenate([column.depth_m for column in columns]).astype(float)
    depth_m = np.unique(np.concatenate([[0, floor_m], sampled_m.clip(0, floor_m)]).round(2))
    speeds, extended = [], []
    for column in columns:
        beyond_m = depth_m - depth_m.clip(*column.depth_m[[0, -1]])
        by_pressure_m_s = _PRESSURE_GRADIENT_PER_S * along_first(beyond_m, column.values)
        speeds.append(interpolated(depth_m, *column) + by_pressure_m_s)
        extended.append(abs(beyond_m) > SAME_DEPTH_M)
    return depth_m, np.stack(speeds, 1), np.stack(extended, 1)


def follow_deeper_neighbours(
    depth_m: np.ndarray, speed_m_s: np.ndarray, range_km: np.ndarray, ends_m: np.ndarray
) -> None:
    """Below its own floor and data, let each profile turn into the nearest deeper one.

    Bellhop interpolates along the path at each depth. Shelf water carried down under the shelf
    would otherwise be mixed into the deep water over the slope.
    """
    for column in np.argsort(-ends_m):
        end_m = ends_m[column]
        deeper = np.flatnonzero(ends_m > end_m)
        if deeper.size:
            neighbour = speed_m_s[:, deeper[abs(range_km[deeper] - range_km[column]).argmin()]]
            shift = interpolated(end_m, depth_m, speed_m_s[:, column] - neighbour)
            below = depth_m > end_m
            speed_m_s[below, column] = (neighbour + shift * fading(depth_m, end_m)[:, None])[below]
