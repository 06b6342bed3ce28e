"""Which four cells stand around each cell of a grid."""

from typing import NamedTuple

import numpy as np

from clinecast.core.track import distance_km, within_half_turn
from clinecast.forecast.panel import NO_CELL

_LEAST_CELLS_APART = 3
"""Adjacent cells of a smooth field differ by too little to say what is on its way."""
_LEAST_KM_APART = 50.0
"""About as far as an eddy drifts in a month."""
_MOST_SHARE_APART = 0.25
"""Of the grid's length, so that half of its cells have both sides."""


class _AxisOrder(NamedTuple):
    """Of a grid's rows, or of its columns, as they lie on the globe."""

    stored: np.ndarray
    """Where each one is stored. A repeated one counts once."""
    rank: np.ndarray
    """Of each one that is stored."""


class Stencil:
    """Of a grid whose positions are on (row, column), and NaN where unknown."""

    def __init__(self, lat_deg: np.ndarray, lon_deg: np.ndarray) -> None:
        self.shape = lat_deg.shape
        self._orders = [_order(lat_deg, lon_deg, axis) for axis in (0, 1)]
        in_order = np.ix_(*(order.stored for order in self._orders))
        lat_deg, lon_deg = lat_deg[in_order], lon_deg[in_order]
        self.cells_apart = [_cells_apart(lat_deg, lon_deg, axis) for axis in (0, 1)]
        self.wraps = [_circles_the_globe(lon_deg, axis) for axis in (0, 1)]

    def sides(self, places: np.ndarray) -> np.ndarray:
        """On (side, place): the cells back and forth along each axis, or NO_CELL off the grid."""
        sides = []
        for axis, order in enumerate(self._orders):
            for sign in (-1, 1):
                cells = list(np.unravel_index(places, self.shape))
                rank = order.rank[cells[axis]] + sign * self.cells_apart[axis]
                inside = self.wraps[axis] | ((rank >= 0) & (rank < len(order.stored)))
                cells[axis] = order.stored.take(rank, mode="wrap")
                sides.append(np.where(inside, np.ravel_multi_index(cells, self.shape), NO_CELL))
        return np.stack(sides)


def _order(lat_deg: np.ndarray, lon_deg: np.ndarray, axis: int) -> _AxisOrder:
    """By latitude or longitude, if the axis is one of those. A curved grid keeps its own order."""
    for degrees in (lat_deg, lon_deg):
        lines = np.moveaxis(degrees, axis, 0)
        if (lines == lines[:, :1]).all() and np.ptp(lines) > 0:
            angles = np.unique(lines[:, 0] % 360)
            # A box across the date line or the equator starts after the widest gap.
            first = angles[np.diff(angles, prepend=angles[-1] - 360).argmax()]
            from_first = (lines[:, 0] % 360 - first) % 360
            return _AxisOrder(*np.unique(from_first, return_index=True, return_inverse=True)[1:])
    return _AxisOrder(*[np.arange(lat_deg.shape[axis])] * 2)


def _cells_apart(lat_deg: np.ndarray, lon_deg: np.ndarray, axis: int) -> int:
    lon, lat = np.moveaxis(lon_deg, axis, 0), np.moveaxis(lat_deg, axis, 0)
    steps_km = distance_km(lon[:-1], lat[:-1], lon[1:], lat[1:])
    known_km = steps_km[steps_km > 0]
    cells = round(_LEAST_KM_APART / np.median(known_km)) if known_km.size else 0
    most = int(_MOST_SHARE_APART * lat_deg.shape[axis])
    return max(min(max(cells, _LEAST_CELLS_APART), most), 1)


def _circles_the_globe(lon_deg: np.ndarray, axis: int) -> bool:
    """Whether one more step would come back to the first cell."""
    steps_deg, size = within_half_turn(np.diff(lon_deg, axis=axis)), lon_deg.shape[axis]
    known_deg = steps_deg[np.isfinite(steps_deg)]
    step_deg = abs(np.median(known_deg)) if known_deg.size else 0
    return bool(abs(step_deg * size - 360) < step_deg / 2)
