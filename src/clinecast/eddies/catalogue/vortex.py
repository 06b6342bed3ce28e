"""A circular vortex in cyclogeostrophic balance: v^2 / r + f v = d(geopotential) / dr.

At the core's depth the geopotential anomaly is A (1 + k r^2 / 2 L^2)^(-1 / k). A skirt k of 0 is a
Gaussian of width L, a negative one ends at a sharp rim, and a positive one trails off slowly. All
turn as a solid body near the axis.
"""

import numpy as np

_RADII = np.linspace(0.5, 1.6, 23, dtype=np.float32)
"""In widths. The fastest swirl of any skirt that is fitted lies among them."""
_LEAST_SKIRT = 1e-3
"""This close to a Gaussian, the formula would divide by zero."""


def strength(squared_widths: np.ndarray, skirt: np.ndarray) -> np.ndarray:
    """The anomaly as a share of that on the axis, given (r / L)^2."""
    skirt = np.where(np.abs(skirt) < _LEAST_SKIRT, _LEAST_SKIRT, skirt)
    base = np.maximum(1 + skirt * squared_widths / 2, 1e-6)
    return np.exp(-np.log(base) / skirt)


def mean_strength(widths: np.ndarray, skirt: np.ndarray) -> np.ndarray:
    """The mean of `strength` over a disc of this radius."""
    rings = (np.arange(8) + 0.5) / 8
    return strength(widths[:, None] ** 2 * rings, skirt[:, None]).mean(1)


def loading(axis_m2_s2: np.ndarray, width_m: np.ndarray, coriolis: float) -> np.ndarray:
    """4 A / (f L)^2. Above 1 no anticyclone can balance its pressure; a cyclone's is negative."""
    return 4 * axis_m2_s2 / (coriolis * width_m) ** 2


def fastest_swirl(
    axis_m2_s2: np.ndarray, width_m: np.ndarray, skirt: np.ndarray, coriolis: float
) -> tuple[np.ndarray, np.ndarray]:
    """Radius (m) and speed (m/s) of the fastest swirl. The anomaly is positive in an anticyclone.

    Where the pressure is more than can be balanced, the water turns at the limit, f / 2.
    """
    skirt = skirt[:, None]
    slope = strength(_RADII**2, skirt) / np.maximum(1 + skirt * _RADII**2 / 2, 1e-6)
    load = loading(axis_m2_s2, width_m, coriolis)[:, None] * slope
    speed = _RADII * np.abs(1 - np.sqrt(np.maximum(1 - load, 0)))
    return width_m * _RADII[speed.argmax(1)], speed.max(1) * abs(coriolis) * width_m / 2
