"""What a sound-speed profile does to sound: the surface duct and the channel's axis."""

from typing import NamedTuple

import numpy as np

from clinecast.water.profiles import Profiles, at, first, level_numbers
from clinecast.water.threshold_depths import DEEPEST_START_M

NOISE_M_S = 0.25
"""A smaller dip in sound speed, worth under 0.1 degC, does not end the duct."""
_LEVELS_TO_RESOLVE = 3


class Duct(NamedTuple):
    sonic_layer_depth: np.ndarray
    duct_cutoff_frequency: np.ndarray
    sound_speed_minimum_depth: np.ndarray


def find_duct(sound_speed: Profiles) -> Duct:
    """Find the first maximum of sound speed below the surface, and the overall minimum.

    The cut-off (Hz) is where the first mode of a linear duct turns at its base:
    f = (9 c / 16 D) sqrt(c / 2 dc), for depth D and rise dc from the surface. It is given where
    three levels lie in the duct and slower water was seen below it.
    """
    speed, depth_m = sound_speed
    fastest = speed.copy()
    for level in range(1, len(speed)):
        np.fmax(fastest[level], fastest[level - 1], out=fastest[level])
    dip = first(speed < fastest - NOISE_M_S)
    peak = at(fastest, dip)
    base = first((speed == peak) & (level_numbers(len(speed)) < dip))
    base_m = at(depth_m, base) * (base > 0)

    profiled = ~np.isnan(speed[1])
    from_surface = profiled & (depth_m[0] <= DEEPEST_START_M)
    resolved = from_surface & (base >= _LEVELS_TO_RESOLVE - 1) & (dip < len(speed))
    duct_m = np.where(resolved, base_m, np.nan)
    rise = (peak - speed[0]) * duct_m / (duct_m - depth_m[0])
    slowest = first(speed == np.fmin.reduce(speed, 0))
    return Duct(
        np.where(from_surface, base_m, np.nan),
        9 * speed[0] / (16 * duct_m) * np.sqrt(speed[0] / (2 * rise)),
        np.where(profiled, at(depth_m, slowest), np.nan),
    )
