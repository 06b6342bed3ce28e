"""Depths at which a profile passes a value: the base of the mixed layer, and an isotherm."""

import numpy as np

from clinecast.water.profiles import Profiles, at, deepest_m, first, interpolate_depth

REFERENCE_DEPTH_M = 10.0
"""Below the skin that the sun warms each day."""
DEEPEST_START_M = 25.0
"""A profile that starts deeper than this says nothing about the surface layer."""


def mixed_layer(
    profiles: Profiles, threshold: float, *, either_way: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Depth (m) where values first exceed those at 10 m by `threshold`, and 1 where none do.

    A column that is mixed throughout gets its deepest level. One that does not hold 10 m is
    compared with its top level. `either_way` counts a fall as well as a rise.
    """
    values, depth_m = profiles
    bottom_m = deepest_m(profiles)
    reference_m = np.where(bottom_m > REFERENCE_DEPTH_M, np.float32(REFERENCE_DEPTH_M), depth_m[0])
    reference_m = np.maximum(reference_m, depth_m[0])
    deeper = depth_m > reference_m
    below = first(deeper)
    # Interpolation with the axes swapped gives the value at a depth.
    reference = interpolate_depth(Profiles(depth_m, values), below, reference_m)

    change = values - reference
    base = first(deeper & ((np.abs(change) if either_way else change) >= threshold))
    base_m = interpolate_depth(profiles, base, reference + np.copysign(threshold, at(change, base)))
    throughout = base == len(values)
    known = (depth_m[0] <= DEEPEST_START_M) & ~np.isnan(values[1])
    blank = np.where(known, np.float32(0), np.float32("nan"))
    return np.where(throughout, bottom_m, base_m) + blank, throughout + blank


def isotherm_depth(temperature: Profiles, isotherm_degc: float) -> np.ndarray:
    """Shallowest depth (m) at which the profile has this temperature; NaN if it never does."""
    excess = temperature.values - np.float32(isotherm_degc)
    below = first(excess[:-1] * excess[1:] <= 0) + 1
    depth_m = interpolate_depth(Profiles(excess, temperature.depth_m), below, np.zeros(1, "f4"))
    return np.where(below < len(excess), depth_m, np.nan)
