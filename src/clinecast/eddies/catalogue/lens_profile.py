"""A possible lens from top to bottom, as the casts nearest its axis show it."""

from dataclasses import dataclass

import numpy as np

from clinecast.eddies.catalogue.cast_runs import CastRun
from clinecast.eddies.catalogue.layer_changes import LayerChanges

_CENTRAL_SHARE = 0.8
"""Casts with this share of the peak signal are averaged."""
_LOBE_SHARES = np.array([0.03, 0.97])
"""The lobes are flat-topped, so their depths are taken a little way in from their extremes."""
_CORE_REACH_M = 6


@dataclass(frozen=True)
class LensProfile:
    core: int
    """The section's level that is nearest to `core_m`."""
    core_m: float
    thickness_m: float
    thickening_m: float
    warmth_degc: float


def lens_profile(layers: LayerChanges, run: CastRun, layer: int, sign: int) -> LensProfile:
    """Widen the layer in which a run was found out to its lobes, and measure it."""
    level_m = layers.section.level_m
    central_casts = run.casts[run.signal_m >= _CENTRAL_SHARE * run.peak_m]
    spread_m = sign * _mean(layers.shift_m[central_casts])
    top, bottom = _lobes(spread_m, layers.top[layer], layers.bottom[layer])
    depth_m, seen = level_m[top : bottom + 1], np.isfinite(spread_m)
    shape_m = np.interp(depth_m, level_m[seen], spread_m[seen])
    core_m = np.average(depth_m, weights=np.maximum(np.gradient(shape_m), 0) ** 2 + 1e-9)
    rising_m = np.maximum.accumulate(shape_m)
    upper_m, lower_m = np.interp(rising_m[0] + np.ptp(rising_m) * _LOBE_SHARES, rising_m, depth_m)
    change_m = sign * (layers.shift_m[run.casts, bottom] - layers.shift_m[run.casts, top])
    in_core = np.abs(level_m - core_m) <= max(_CORE_REACH_M, layers.section.step_m)
    return LensProfile(
        core=int(np.abs(level_m - core_m).argmin()),
        core_m=float(core_m),
        thickness_m=float(lower_m - upper_m),
        thickening_m=float(np.fmax.reduce(change_m, initial=run.peak_m)),
        warmth_degc=float(_mean(layers.warmth_degc[central_casts][:, in_core].ravel())),
    )


def _lobes(spread_m: np.ndarray, top: int, bottom: int) -> tuple[int, int]:
    """The extremes from a level inside the layer to half its height outside."""
    reach = (bottom - top + 1) // 2
    highest, lowest_start = max(top - reach, 0), max(bottom - 1, top + 2)
    upper = np.nan_to_num(spread_m[highest : top + 2], nan=np.inf).argmin()
    lower = np.nan_to_num(spread_m[lowest_start : bottom + reach + 1], nan=-np.inf).argmax()
    return highest + int(upper), lowest_start + int(lower)


def _mean(values: np.ndarray) -> np.ndarray:
    """Over the first axis, of the values that are there."""
    seen = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.where(seen, values, 0).sum(0) / seen.sum(0)
