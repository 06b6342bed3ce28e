"""The plane that a map is drawn on: its projection, its extent, and the land within it."""

import math
from typing import Any

import numpy as np
import shapely

from clinecast.core.track import within_half_turn
from clinecast.report.charts.marks import parted
from clinecast.report.charts.ticks import multiples, round_step
from clinecast.report.words.phrases import degrees_east, degrees_north
from clinecast.water.coast import land

_POLAR_FROM_DEG, _RING_POLAR_FROM_DEG = 68, 45
"""Places that all lie beyond the first latitude are drawn from above the pole. So are places that
ring it, beyond the second."""
_LEAST_HEIGHT_DEG = 0.5
"""Loggers in one bay still get some coast to find them by."""
_TALLNESS = 0.35, 1.0
"""The least and the most of a map's height over its width."""
_LONGEST_EDGE_DEG = 2.0
"""Straight edges are cut to this, so that they bend round a pole."""
_LINES_OF_GRATICULE, _FINEST_GRATICULE_DEG = 6, 0.001
_SAMPLES_A_SIDE = 41
_WORLD_DEG, _WORLD_MERIDIANS_DEG, _POLAR_MERIDIANS_DEG = 240, 60, 45
_WIDEST_CELL = 0.25
"""Of the map. A wider cell lies on a seam of its grid, such as the fold of a tripolar one."""


class MapFrame:
    """Holds the given places, and `margin` of their extent more on each side.

    Its plane is in degrees of latitude, with y to the north: an equirectangular projection that
    is true at the middle latitude, or an azimuthal equidistant one about a pole.
    """

    def __init__(
        self,
        lon_deg: np.ndarray,
        lat_deg: np.ndarray,
        margin: float,
        least_height_deg: float = _LEAST_HEIGHT_DEG,
        tallness: tuple[float, float] = _TALLNESS,
    ) -> None:
        known = ~np.isnan(lon_deg + lat_deg)
        lon_deg, lat_deg = _unbroken(lon_deg[known]), lat_deg[known]
        is_ring = np.ptp(lon_deg) > 180
        polar_from_deg = _RING_POLAR_FROM_DEG if is_ring else _POLAR_FROM_DEG
        self.pole = next((pole for pole in (1, -1) if (pole * lat_deg > polar_from_deg).all()), 0)
        self.middle_deg = 0 if self.pole and is_ring else (lon_deg.min() + lon_deg.max()) / 2
        """The meridian that runs straight up the map."""
        self.squeeze = max(math.cos(math.radians((lat_deg.min() + lat_deg.max()) / 2)), 0.05)

        x, y = self.project(lon_deg, lat_deg)
        height = max(np.ptp(y) * (1 + 2 * margin), least_height_deg)
        width = max(np.ptp(x) * (1 + 2 * margin), height / tallness[1])
        height = max(height, width * tallness[0])
        if not self.pole:
            width = min(width, 360 * self.squeeze)
        self.left, self.right = (x.min() + x.max() + np.array([-width, width])) / 2
        self.bottom, self.top = (y.min() + y.max() + np.array([-height, height])) / 2
        if not self.pole:
            self.bottom, self.top = max(self.bottom, -90), min(self.top, 90)

    def project(self, lon_deg: np.ndarray, lat_deg: np.ndarray) -> np.ndarray:
        """x and y, on a new first axis. Longitudes are taken as they are: see `near`."""
        if not self.pole:
            return np.stack([(lon_deg - self.middle_deg) * self.squeeze, lat_deg])
        radius, turn = 90 - self.pole * lat_deg, np.radians(lon_deg - self.middle_deg)
        return np.stack([radius * np.sin(turn), -self.pole * radius * np.cos(turn)])

    def near(self, lon_deg: np.ndarray) -> np.ndarray:
        """The same meridians, within half a turn of the frame's middle."""
        return lon_deg - 360 * np.round((lon_deg - self.middle_deg) / 360)

    def points(self, lon_deg: Any, lat_deg: Any) -> np.ndarray:
        """x and y of places, on a new first axis, at the turn of longitude that the frame shows."""
        return self.project(self.near(np.asarray(lon_deg, float)), np.asarray(lat_deg, float))

    def cells(self, lon_deg: np.ndarray, lat_deg: np.ndarray) -> np.ndarray:
        """The corners of a grid's cells on (cell, corner, x and y), from centres on two axes."""
        # Unwrapped, neighbours are never a turn apart; each cell then moves back into the frame.
        running = np.unwrap(np.unwrap(lon_deg, period=360, axis=0), period=360, axis=1)
        centres = self.project(running, lat_deg)
        mesh = np.stack([_cell_corners(values) for values in centres], -1)
        corners = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], 2)
        corners[..., 0] += (self.points(lon_deg, lat_deg)[0] - centres[0])[..., None]
        corners = corners.reshape(-1, 4, 2)
        widths = np.ptp(corners[..., 0], axis=1)
        torn = widths > max(_WIDEST_CELL * (self.right - self.left), 2 * np.median(widths))
        corners[torn] = corners[torn, :1]
        return corners

    def land(self) -> shapely.Geometry:
        """On the plane. It runs a little past the frame, so that no cut edge shows as a coast."""
        west, east, south, north = self._box(beyond=0.02)
        if not self.pole:
            return self.shape(land(west, east, south, north))
        # The two sides of the date line meet again on the plane.
        parts = shapely.make_valid(shapely.get_parts(self.shape(land(west, east, south, north))))
        return shapely.union_all(parts, grid_size=1e-4)

    def shape(self, geometry: shapely.Geometry) -> shapely.Geometry:
        """A geometry in degrees, on the plane."""
        if self.pole:
            geometry = shapely.segmentize(geometry, _LONGEST_EDGE_DEG)
        return shapely.transform(geometry, lambda points: self.project(*points.T).T)

    def graticule(self) -> list[tuple[str, shapely.Geometry]]:
        """Meridians and parallels on the plane, each with its name, from the south or the west."""
        west, east, south, north = self._box()
        meridians = _round_degrees(west, east)
        if east - west > _WORLD_DEG:
            step = _POLAR_MERIDIANS_DEG if self.pole else _WORLD_MERIDIANS_DEG
            meridians = np.arange(math.ceil(west / step) * step, east, step)
        rim = (north, south) if self.pole < 0 else (south, north)
        lines = [(degrees_east(lon), [(lon, lat) for lat in rim]) for lon in meridians]
        lines += [
            (degrees_north(lat), [(west, lat), (east, lat)])
            for lat in _round_degrees(south, north)
            if abs(lat) < 90
        ]
        frame = shapely.box(self.left, self.bottom, self.right, self.top)
        inside = [(name, self.shape(shapely.LineString(ends)) & frame) for name, ends in lines]
        return [(name, line) for name, line in inside if line.length]

    def _box(self, beyond: float = 0) -> tuple[float, float, float, float]:
        """West, east, south and north of all that the frame shows."""
        more = beyond * (self.right - self.left)
        if self.pole:
            return self._polar_box(more)
        west, east = np.array([self.left - more, self.right + more]) / self.squeeze
        south, north = max(self.bottom - more, -90), min(self.top + more, 90)
        return self.middle_deg + west, self.middle_deg + east, south, north

    def _polar_box(self, more: float) -> tuple[float, float, float, float]:
        x, y = np.meshgrid(
            np.linspace(self.left - more, self.right + more, _SAMPLES_A_SIDE),
            np.linspace(self.bottom - more, self.top + more, _SAMPLES_A_SIDE),
        )
        from_pole_deg = np.hypot(x, y)
        lon_deg = self.middle_deg + np.degrees(np.arctan2(x, -self.pole * y))
        west, east, nearest_deg = lon_deg.min(), lon_deg.max(), from_pole_deg.min()
        if x.min() < 0 < x.max() and y.min() < 0 < y.max():
            west, east, nearest_deg = self.middle_deg - 180, self.middle_deg + 180, 0
        south, north = sorted(self.pole * (90 - np.array([from_pole_deg.max(), nearest_deg])))
        return west, east, south, north


def outline_points(geometry: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of its rings and lines, with NaN between each two."""
    parts = shapely.get_parts(shapely.get_parts(geometry))
    lines = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
    return parted(map(shapely.get_coordinates, lines))


def _round_degrees(least: float, most: float) -> np.ndarray:
    least_step = max((most - least) / _LINES_OF_GRATICULE, _FINEST_GRATICULE_DEG)
    return multiples(round_step(least_step, (1, 2, 3, 5)), least, most)


def _cell_corners(centres: np.ndarray) -> np.ndarray:
    """One more each way than there are `centres`, on two axes."""
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (padded[1:, 1:] + padded[:-1, 1:] + padded[1:, :-1] + padded[:-1, :-1]) / 4


def _unbroken(lon_deg: np.ndarray) -> np.ndarray:
    """Longitudes that do not jump at the date line or at Greenwich, whichever they cross."""
    ways = lon_deg, lon_deg % 360, within_half_turn(lon_deg)
    return min(ways, key=lambda lon: round((np.nanmax(lon) - np.nanmin(lon)) / 20))
