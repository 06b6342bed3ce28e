"""Linear interpolation from levels that differ in each column to fixed depths."""

from dataclasses import dataclass

import numpy as np


@dataclass
class DepthInterpolation:
    all_depths_m: np.ndarray
    has_top: bool
    has_bottom: bool
    """The end cells reach the surface and the floor, unless the file holds only some levels."""

    def __call__(
        self, values: np.ndarray, level_m: np.ndarray, water_m: np.ndarray, depths_m: np.ndarray
    ) -> np.ndarray:
        """On (depth, column), from `values` and their `level_m` on (level, column).

        `water_m` is each column's length. It is quickest with the longest first.
        """
        count, width = values.shape
        result = np.full((len(depths_m), width), np.nan, np.float32)
        deepest_onward_m = np.fmax.accumulate(water_m[::-1])
        for out, depth_m in zip(result, depths_m.astype(np.float32), strict=True):
            n = np.count_nonzero(deepest_onward_m >= depth_m)
            above = (level_m[:, :n] < depth_m).sum(0, np.uint16).astype(np.intp)
            upper = np.maximum(above - 1, 0) * width + np.arange(n)
            lower = np.minimum(above, count - 1) * width + np.arange(n)
            upper_m, start = level_m.take(upper), values.take(upper)
            gap_m = level_m.take(lower) - upper_m
            weight = np.divide(depth_m - upper_m, gap_m, np.zeros_like(gap_m), where=gap_m > 0)
            out[:n] = start + weight * (values.take(lower) - start)
            known = water_m[:n] >= depth_m
            if not (self.has_top and self.has_bottom):
                reach_m = np.sort(np.abs(np.append(self.all_depths_m, 1e9) - depth_m))[1] / 2
                known &= self.has_top | (depth_m > level_m[0, :n] - reach_m)
                known &= self.has_bottom | (depth_m <= level_m[-1, :n] + reach_m)
            out[:n][~known] = np.nan
        return result
