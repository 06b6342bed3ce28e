"""The water that lies far from any sample of a profile, and how a second profile fills it."""

import numpy as np

from clinecast.acoustics.water_column import WaterColumn, interpolated
from clinecast.water.threshold_depths import DEEPEST_START_M

_EXTRAPOLATED_SHARE = 0.5
"""A sample stands for the water down to this share of its own depth below it."""
_SMALL_GAP_M = 100.0
"""A straight line may always bridge this much between two samples."""
_SHORTEST_FADE_M = 100.0


def unsampled(sampled_m: np.ndarray, floor_m: float) -> list[tuple[float, float]]:
    """The top and bottom of each stretch above the floor that no sample stands for."""
    stretches = [(0.0, min(sampled_m[0], floor_m))] if sampled_m[0] > DEEPEST_START_M else []
    upper_m, lower_m = sampled_m[:-1], np.minimum(sampled_m[1:], floor_m)
    # The sample below a gap reaches up as far as the one above reaches down, for its depth.
    is_wide = lower_m * (1 - _EXTRAPOLATED_SHARE) > upper_m * (1 + _EXTRAPOLATED_SHARE)
    is_wide &= lower_m - upper_m > _SMALL_GAP_M
    stretches += zip(upper_m[is_wide], lower_m[is_wide], strict=True)
    if floor_m > sampled_m[-1] * (1 + _EXTRAPOLATED_SHARE):
        stretches.append((sampled_m[-1], floor_m))
    return stretches


def _fade_end_m(join_m: float) -> float:
    """The depth at which a profile that ends at `join_m` has given way to the water below."""
    return join_m + max(join_m, _SHORTEST_FADE_M)


def fading(depth_m: np.ndarray, join_m: float) -> np.ndarray:
    """1 down to the join, then falling evenly to 0."""
    return np.interp(depth_m, [join_m, _fade_end_m(join_m)], [1, 0])


def completed(own: WaterColumn, other: WaterColumn, floor_m: float) -> WaterColumn:
    """`own`, with the shape of `other` below it and wherever else it is `unsampled`.

    `own` is on (depth, member), and `other` on (depth). `other` is shifted to meet `own` without
    a jump, which would act as a false duct or mirror.
    """
    join_m = own.depth_m[-1]
    depth_m = np.union1d(other.depth_m, _fade_end_m(join_m))
    wanted = depth_m > join_m
    for top_m, bottom_m in unsampled(own.depth_m, floor_m):
        wanted |= (depth_m >= top_m) & (depth_m < bottom_m)
    depth_m = np.setdiff1d(depth_m[wanted], own.depth_m)
    values = other.at(depth_m)[:, None].repeat(own.values.shape[1], 1)

    shift = WaterColumn.valid(own.depth_m, own.values - other.at(own.depth_m)[:, None])
    if shift.depth_m.size:
        values += interpolated(depth_m, *shift) * fading(depth_m, join_m)[:, None]
    depth_m, values = np.append(own.depth_m, depth_m), np.concatenate([own.values, values])
    order = depth_m.argsort()
    return WaterColumn.valid(depth_m[order], values[order])
