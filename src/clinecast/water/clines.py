"""The layer of sharp change in a profile: thermocline, inversion, halocline or pycnocline."""

from typing import Literal, NamedTuple

import numpy as np

from clinecast.core.nan_math import without_gaps
from clinecast.water.profiles import Profiles, at, first, last, level_numbers

Bounds = Literal["gradient", "curvature"]

PAUSE_M = 5.0
"""Weak water this thick always parts two layers. Thinner pauses can be fine structure."""

# Single precision must not decide whether 2.0 degC over 10 m reaches 0.2 degC/m.
_ROUNDING = 1e-4


class Cline(NamedTuple):
    """One value for each profile; NaN where it has no such layer."""

    top: np.ndarray
    bottom: np.ndarray
    span: np.ndarray
    strength: np.ndarray
    depth: np.ndarray


class Intervals(NamedTuple):
    """The water between levels, on (interval, profile). A run of `steep` intervals is a layer."""

    profiles: Profiles
    critical_per_m: np.ndarray
    thickness_m: np.ndarray
    gradient: np.ndarray
    """Fall per metre; 0 below the last valid level."""
    steep: np.ndarray
    fallen: np.ndarray
    """The fall from the top of each layer through this interval; 0 outside layers."""


class Stretch(NamedTuple):
    """Some neighbouring intervals of each profile, by level number."""

    top: np.ndarray
    bottom: np.ndarray
    steepest: np.ndarray
    fall: np.ndarray


def find_cline(
    profiles: Profiles, critical_per_m: np.ndarray, least_fall: float, bounds: Bounds = "gradient"
) -> Cline:
    """Find the layer through which values fall with depth at the critical rate or faster.

    Of several such layers, the one with the largest fall counts, or the shallowest of equals. A
    fall under `least_fall` is noise. `strength` is fall / span, and `depth` the middle of the
    layer's steepest interval. `critical_per_m` is one value, or one for each profile.
    """
    intervals = find_intervals(profiles, critical_per_m)
    return measure(intervals, largest_layer(intervals, intervals.fallen), least_fall, bounds)


def find_intervals(profiles: Profiles, critical_per_m: np.ndarray) -> Intervals:
    """Mark where values fall with depth at the critical rate or faster."""
    values, depth_m = profiles
    critical_per_m = critical_per_m * (1 - _ROUNDING)
    thickness_m = depth_m[1:] - depth_m[:-1]
    fall = without_gaps(values[:-1] - values[1:])
    inside = fall >= thickness_m * critical_per_m
    # Padding below the last valid level of gap-closed profiles can have any thickness.
    inside &= thickness_m > 0
    if (np.abs(thickness_m) < PAUSE_M).any():
        _bridge_pauses(inside, fall, thickness_m, critical_per_m)

    fallen = fall * inside
    for level in range(1, len(fall)):
        fallen[level] += fallen[level - 1]
        fallen[level] *= inside[level]
    return Intervals(profiles, critical_per_m, thickness_m, fall / thickness_m, inside, fallen)


def largest_layer(intervals: Intervals, fallen: np.ndarray) -> Stretch:
    """The layer with the largest fall. `fallen` is that of `intervals`, 0 in layers to skip."""
    largest = fallen.max(0)
    end = first(fallen == largest)
    levels = level_numbers(len(fallen))
    above_end = levels <= end
    top = last(above_end > intervals.steep) + 1
    in_layer = intervals.gradient * (above_end & (levels >= top))
    return Stretch(top, end + 1, first(in_layer == in_layer.max(0)), largest)


def measure(intervals: Intervals, stretch: Stretch, least_fall: float, bounds: Bounds) -> Cline:
    """The stretch in metres; NaN where it falls by less than `least_fall`."""
    values, depth_m = intervals.profiles
    top, bottom, steepest, fall = stretch
    found = fall >= least_fall * (1 - _ROUNDING)
    if bounds == "curvature":
        top, bottom = _curvature_points(
            intervals.profiles, intervals.gradient, top, bottom, steepest
        )
        fall = at(values, top) - at(values, bottom)
        found &= fall >= intervals.critical_per_m * (at(depth_m, bottom) - at(depth_m, top))

    blank = np.where(found, np.float32(0), np.float32("nan"))
    top_m, bottom_m = at(depth_m, top) + blank, at(depth_m, bottom) + blank
    middle_m = at(depth_m[:-1] + intervals.thickness_m / 2, steepest) + blank
    return Cline(top_m, bottom_m, bottom_m - top_m, fall / (bottom_m - top_m), middle_m)


def presence(cline: Cline, profiles: Profiles) -> np.ndarray:
    """1 where the layer was found, 0 where not, and NaN where there are not two levels to tell."""
    return ~np.isnan(cline.depth) + 0 * profiles.values[1]


def _bridge_pauses(
    inside: np.ndarray, fall: np.ndarray, thickness_m: np.ndarray, critical_per_m: np.ndarray
) -> None:
    """Add to `inside` each thin pause whose shortfall both steep neighbours make up for.

    Without this, every wiggle of a finely sampled cast would cut its thermocline in two.
    """
    broken = np.flatnonzero(last(inside) - first(inside) >= inside.sum(0, dtype=np.int32))
    if not broken.size:
        return
    steep = inside.take(broken, 1)
    if thickness_m.shape[1] > 1:
        thickness_m = thickness_m.take(broken, 1)
    critical_per_m = np.broadcast_to(critical_per_m, inside.shape[1:])[broken]
    excess = fall.take(broken, 1) - critical_per_m * thickness_m

    gain, debt, pause_m = np.zeros((3, broken.size), fall.dtype)
    repaid, pending = np.zeros((2, *steep.shape), bool)
    for level in range(len(steep)):
        debt -= excess[level]
        repaid[level] = steep[level] & (debt <= 0)
        gain -= np.minimum(debt, 0)
        pause_m += thickness_m[level] * ~steep[level]
        pending[level] = (debt > 0) & (debt < gain) & (pause_m < PAUSE_M)
        debt *= pending[level]
        pause_m *= pending[level]
        gain *= pending[level] | repaid[level]
    for level in reversed(range(len(steep) - 1)):
        repaid[level] |= pending[level] & repaid[level + 1]
    inside[:, broken] = steep | repaid


def _curvature_points(
    profiles: Profiles,
    gradient: np.ndarray,
    top: np.ndarray,
    bottom: np.ndarray,
    steepest: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The levels of sharpest bend above and below the steepest interval.

    The search leaves the layer only for as long as the gradient keeps easing, so it cannot reach
    another step.
    """
    values, depth_m = profiles
    bend = np.zeros_like(values)
    bend[1:-1] = 2 * (gradient[1:] - gradient[:-1]) / (depth_m[2:] - depth_m[:-2])
    bend[:-1] *= ~np.isnan(values[1:])
    levels = level_numbers(len(values))
    highest, lowest = last((levels < top) & (bend <= 0)), first((levels > bottom) & (bend >= 0))

    def sharpest(bends: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        return np.where(bends.max(0) > 0, first(bends == bends.max(0)), otherwise)

    return (
        sharpest(bend * ((levels > highest) & (levels <= steepest)), top),
        sharpest(-bend * ((levels > steepest) & (levels < lowest)), bottom),
    )
