"""The plane that a map is drawn on: its projection, its extent, and the land within it."""

import math

import numpy as np
import shapely
from matplotlib.ticker import MaxNLocator

from clinecast.water.coast import land

_POLAR_FROM_DEG = 45
"""Places that ring a pole, and all lie beyond this latitude, are drawn from above it."""
_LEAST_HEIGHT_DEG = 0.5
"""Loggers in one bay still get some coast to find them by."""
_TALLNESS = 0.35, 1.0
"""The least and the most of a map's height over its width."""
_LONGEST_EDGE_DEG = 2.0
"""Straight edges are cut to this, so that they bend round a pole."""
_LINES_OF_GRATICULE = 6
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
    ) -> None:
        known = ~np.isnan(lon_deg + lat_deg)
        lon_deg, lat_deg = unbroken(lon_deg[known]), lat_deg[known]
        beyond = [pole for pole in (1, -1) if (pole * lat_deg > _POLAR_FROM_DEG).all()]
        self.pole = beyond[0] if beyond and np.ptp(lon_deg) > 180 else 0
        self.middle_deg = (lon_deg.min() + lon_deg.max()) / 2
        self.squeeze = max(math.cos(math.radians((lat_deg.min() + lat_deg.max()) / 2)), 0.05)

        x, y = self.project(lon_deg, lat_deg)
        height = max(np.ptp(y) * (1 + 2 * margin), least_height_deg)
        width = max(np.ptp(x) * (1 + 2 * margin), height / _TALLNESS[1])
        height = max(height, width * _TALLNESS[0])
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
        radius, turn = 90 - self.pole * lat_deg, np.radians(lon_deg)
        return np.stack([radius * np.sin(turn), -self.pole * radius * np.cos(turn)])

    def near(self, lon_deg: np.ndarray) -> np.ndarray:
        """The same meridians, within half a turn of the frame's middle."""
        return lon_deg - 360 * np.round((lon_deg - self.middle_deg) / 360)

    def cells(self, lon_deg: np.ndarray, lat_deg: np.ndarray) -> np.ndarray:
        """The corners of a grid's cells on (cell, corner, x and y), from centres on two axes."""
        # Unwrapped, neighbours are never a turn apart; each cell then moves back into the frame.
        running = np.unwrap(np.unwrap(lon_deg, period=360, axis=0), period=360, axis=1)
        centres = self.project(running, lat_deg)
        mesh = np.stack([cell_corners(values) for values in centres], -1)
        corners = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], 2)
        corners[..., 0] += (self.project(self.near(lon_deg), lat_deg)[0] - centres[0])[..., None]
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
        ticks = MaxNLocator(_LINES_OF_GRATICULE, steps=[1, 2, 3, 5, 10]).tick_values
        meridians = np.array(ticks(west, east))
        if east - west > _WORLD_DEG:
            step = _POLAR_MERIDIANS_DEG if self.pole else _WORLD_MERIDIANS_DEG
            meridians = np.arange(math.ceil(west / step) * step, east, step)
        rim = (north, south) if self.pole < 0 else (south, north)
        lines = [(degrees_east(lon), [(lon, lat) for lat in rim]) for lon in meridians]
        lines += [
            (degrees_north(lat), [(west, lat), (east, lat)])
            for lat in ticks(south, north)
            if abs(lat) < 90
        ]
        frame = shapely.box(self.left, self.bottom, self.right, self.top)
        inside = [(name, self.shape(shapely.LineString(ends)) & frame) for name, ends in lines]
        return [(name, line) for name, line in inside if line.length]

    def _box(self, beyond: float = 0) -> tuple[float, float, float, float]:
        """West, east, south and north of all that the frame shows."""
        more = beyond * (self.right - self.left)
        if self.pole:
            farthest = math.hypot(max(-self.left, self.right), max(-self.bottom, self.top))
            south, north = sorted((self.pole * (90 - farthest - more), self.pole * 90))
            return -180, 180, south, north
        west, east = np.array([self.left - more, self.right + more]) / self.squeeze
        south, north = max(self.bottom - more, -90), min(self.top + more, 90)
        return self.middle_deg + west, self.middle_deg + east, south, north


def cell_corners(centres: np.ndarray) -> np.ndarray:
    """One more each way than there are `centres`, on two axes."""
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (padded[1:, 1:] + padded[:-1, 1:] + padded[1:, :-1] + padded[:-1, :-1]) / 4


def unbroken(lon_deg: np.ndarray) -> np.ndarray:
    """Longitudes that do not jump at the date line or at Greenwich, whichever they cross."""
    ways = lon_deg, lon_deg % 360, (lon_deg + 180) % 360 - 180
    return min(ways, key=lambda lon: round((np.nanmax(lon) - np.nanmin(lon)) / 20))


def position_text(lon_deg: float, lat_deg: float) -> str:
    return f"{degrees_north(lat_deg)} {degrees_east(lon_deg)}"


def degrees_east(lon_deg: float) -> str:
    return _degrees((lon_deg + 180) % 360 - 180, "EW")


def degrees_north(lat_deg: float) -> str:
    return _degrees(lat_deg, "NS")


def _degrees(angle: float, sides: str) -> str:
    side = "" if round(angle, 3) in (0, -180) else sides[int(angle < 0)]
    return f"{abs(round(angle, 3)):g}°{side}"
