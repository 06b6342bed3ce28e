"""Circular vortices in cyclogeostrophic balance: v^2 / r + f v = d(geopotential) / dr.

At x radii from the axis, the swirl is V x ((p + 1) / (p + x^m))^((p + 1) / m). It turns as a solid
body near the axis, peaks at x = 1 and falls off as x^-p. A `peak` m of 2 and a steep `decay` p give
a Gaussian eddy, and a large m gives a Rankine vortex.

The Rossby number here is V / (|f| R), positive for an anticyclone and negative for a cyclone.
"""

import numpy as np

_STEP, _OUTERMOST = 0.02, 8
"""In radii. The pressure anomaly is taken as zero beyond."""


def running_integral(values: np.ndarray, along: np.ndarray) -> np.ndarray:
    """By trapezoids along each row, from 0. Importing SciPy's adds a tenth to the whole command."""
    areas = np.diff(along) * (values[:, 1:] + values[:, :-1]) / 2
    return np.pad(np.cumsum(areas, axis=1), ((0, 0), (1, 0)))


class VortexShapes:
    """Tables of the pressure under each shape. Methods take the `shape` of each of many samples."""

    def __init__(self, peak: np.ndarray, decay: np.ndarray) -> None:
        radii = np.arange(0, _OUTERMOST + _STEP / 2, _STEP)
        m, p = peak.reshape(-1, 1), decay.reshape(-1, 1)
        spin = ((p + 1) / (p + radii**m)) ** ((p + 1) / m)

        def from_outside(force: np.ndarray) -> np.ndarray:
            outwards = running_integral(force, radii)
            return outwards[:, -1:] - outwards

        # The geopotential of an anticyclone is f V R times the first, less V^2 times the second.
        self._coriolis = from_outside(radii * spin)
        self._centrifugal = from_outside(radii * spin**2)
        self._axis_spin = spin[:, 0]

    def strength(self, shape: np.ndarray, rossby: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """The pressure anomaly as a share of that on the axis, at `radii` on (sample, place)."""
        ring = np.minimum(radii / _STEP + 0.5, _OUTERMOST / _STEP).astype(np.intp)
        cell = ring + self._coriolis.shape[1] * shape[:, None]
        there = self._coriolis.take(cell) - rossby[:, None] * self._centrifugal.take(cell)
        return there / (self._coriolis[shape, 0] - rossby * self._centrifugal[shape, 0])[:, None]

    def mean_strength(self, shape: np.ndarray, rossby: np.ndarray) -> np.ndarray:
        """The mean of `strength` within the radius."""
        equal_areas = np.sqrt((np.arange(16) + 0.5) / 16)
        return self.strength(shape, rossby, equal_areas).mean(1)

    def rossby(self, shape: np.ndarray, pressure: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The Rossby number that balances `pressure`, and its derivative by that.

        `pressure` is the geopotential on the axis over (f R)^2. Where it is more than any swirl
        can balance, the answer is far past `stability`'s limit.
        """
        linear, square = self._coriolis[shape, 0], self._centrifugal[shape, 0]
        root = np.sqrt(np.maximum(linear**2 - 4 * square * pressure, (linear / 10) ** 2))
        return (linear - root) / (2 * square), 1 / root

    def stability(self, shape: np.ndarray, rossby: np.ndarray) -> np.ndarray:
        """Absolute vorticity on the axis over f. Below zero, the vortex is inertially unstable."""
        return 1 - 2 * rossby * self._axis_spin[shape]
