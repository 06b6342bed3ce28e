"""The catalogue's measures of a lens, at each of a few depths that split the water in two.

A lens has a lobe of raised water just above a split, and one of lowered water just below it. A
pinch has the opposite. Depth is the first axis of every array, where reducing is fastest.
"""

from typing import NamedTuple

import numpy as np

from clinecast.eddies.warning.cast_screen import DEPTH_M
from clinecast.nets.arrays import Array, like, namespace

BANDS = 12
"""Of depth, each of as many levels. A split lies between each band and the next."""
BAND_MEAN = np.kron(np.eye(BANDS), np.full(len(DEPTH_M) // BANDS, BANDS / len(DEPTH_M)))
"""On (band, level)."""
BAND_DEPTH_M = BAND_MEAN @ DEPTH_M

_UPPER_REACH_M, _LOWER_REACH_M = 70, 100
_OUT_OF_REACH_M = 180.0
"""Taken off a band's peak, this hides it from a split that is too far away."""
_ABOVE_SPLIT_M = BAND_DEPTH_M[:-1] - BAND_DEPTH_M[:, None]
_REACHES_UP = (_ABOVE_SPLIT_M >= 0) & (_ABOVE_SPLIT_M < _UPPER_REACH_M)
_REACHES_DOWN = (_ABOVE_SPLIT_M < 0) & (_ABOVE_SPLIT_M > -_LOWER_REACH_M)
_HIDDEN_FROM_UPPER_M = np.where(_REACHES_UP, 0, _OUT_OF_REACH_M)
_HIDDEN_FROM_LOWER_M = np.where(_REACHES_DOWN, 0, _OUT_OF_REACH_M)
"""Both on (band, split)."""

_LEAST_UPPER_SHARE, _LEAST_LOWER_SHARE = 1 / 6, 1 / 3
"""Of the whole change. The surface squeezes a lens's upper lobe."""
_NOISE_PER_SCATTER = 6.0
_LEAST_NOISE_M = 6.0


class Peaks(NamedTuple):
    """The furthest that water has moved one way, in m, on (band, answer, step)."""

    alone: Array
    held: Array
    """As far as the cast of the step before agrees, level by level."""


class LayerChange(NamedTuple):
    """By how much a layer has thickened, or thinned, on (split, answer, step)."""

    lobe_sum_m: Array
    balanced_m: Array
    """As much of that sum as leaves each lobe its least share. Heave has one lobe, so none."""
    held_m: Array
    """The same, of what two steps agree on."""
    signal_to_noise: Array


def band_peaks(moved_m: Array) -> Peaks:
    """From how far water has moved one way, on (level, answer, step), newest step first."""
    xp = namespace(moved_m)
    before_m = xp.concat([moved_m[..., 1:], xp.zeros_like(moved_m[..., :1])], axis=-1)

    def peaks(values: Array) -> Array:
        return xp.max(xp.reshape(values, (BANDS, -1, *values.shape[1:])), axis=1)

    return Peaks(peaks(moved_m), peaks(xp.minimum(moved_m, before_m)))


def layer_change(above: Peaks, below: Peaks, scatter_m: Array) -> LayerChange:
    """From the peaks that count above a split, those that count below, and each band's scatter."""
    lobe_sum_m, balanced_m = _lobes(above.alone, below.alone)
    _, held_m = _lobes(above.held, below.held)
    noise_m = _NOISE_PER_SCATTER * (scatter_m[:-1] + scatter_m[1:]) + _LEAST_NOISE_M
    return LayerChange(lobe_sum_m, balanced_m, held_m, balanced_m / noise_m)


def _lobes(above_m: Array, below_m: Array) -> tuple[Array, Array]:
    """The sum of the two lobes at each split, and the balanced part of it."""
    xp = namespace(above_m)
    upper_m = _highest_in_reach(above_m, _HIDDEN_FROM_UPPER_M)
    lower_m = _highest_in_reach(below_m, _HIDDEN_FROM_LOWER_M)
    most_m = xp.minimum(upper_m / _LEAST_UPPER_SHARE, lower_m / _LEAST_LOWER_SHARE)
    sum_m = upper_m + lower_m
    return sum_m, xp.maximum(xp.minimum(sum_m, most_m), like(0, sum_m))


def _highest_in_reach(peaks_m: Array, hidden_m: np.ndarray) -> Array:
    seen_m = peaks_m[:, None] - like(hidden_m[..., None, None], peaks_m)
    return namespace(peaks_m).max(seen_m, axis=0)
