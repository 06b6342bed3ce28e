"""Finds a Record's places by name or position, and those that lie along a path."""

import math
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import label, place_dims, station_key
from clinecast.core.track import distance_km, position_km, within_half_turn

Where = str | int | tuple[float, float]
"""A station's name or number, or longitude and latitude in degrees, as a pair or as "LON,LAT"."""

_STATION_REACH_KM = 30.0
_USUAL_DECIMALS, _MOST_DECIMALS = 2, 6


class Site(NamedTuple):
    """A position, and the number of the place whose water stands for it."""

    place: int
    lon: float
    lat: float


class Sites:
    """The places of a Record, numbered row by row."""

    def __init__(self, record: xr.Dataset) -> None:
        self._label = label(record)
        self.sizes = {dim: record.sizes[dim] for dim in place_dims(record)}
        self.count = math.prod(self.sizes.values())
        self.is_grid = len(self.sizes) == 2
        self.lon, self.lat = (self._position(record, name) for name in ("lon", "lat"))
        named = "station" in record.variables and record["station"].size == self.count
        self.stations = [str(name) for name in record["station"].values.ravel()] if named else []

    def _position(self, record: xr.Dataset, name: str) -> np.ndarray:
        variable = record.variables.get(name, xr.Variable((), np.nan))
        variable = variable.mean([dim for dim in variable.dims if dim not in self.sizes])
        return variable.set_dims(self.sizes).values.astype(float).ravel()

    def index(self, place: int) -> dict:
        """What `isel` needs to pick this place."""
        positions = np.unravel_index(place, tuple(self.sizes.values())) if self.sizes else ()
        return dict(zip(self.sizes, map(int, positions), strict=True))

    def points(self, places: list[int]) -> dict:
        """What `isel` needs to line these places up on a dimension `point`."""
        indices = [self.index(place) for place in places]
        return {dim: xr.Variable("point", [index[dim] for index in indices]) for dim in self.sizes}

    def name(self, place: int) -> str:
        """The station's name, else its position."""
        if self.stations:
            return f"station {self.stations[place]}"
        return self._position_name(place, _USUAL_DECIMALS)

    def labels(self, places: np.ndarray) -> list[str]:
        """For a table: stations' names as given, or positions fine enough to tell cells apart."""
        if self.stations:
            return [self.stations[place] for place in places]
        spots = (self.lon + 1j * self.lat)[places]
        apart = [
            len(np.unique(spots.round(more))) for more in range(_USUAL_DECIMALS, _MOST_DECIMALS)
        ]
        decimals = _USUAL_DECIMALS + int(np.argmax(apart))
        return [self._position_name(place, decimals) for place in places.tolist()]

    def _position_name(self, place: int, decimals: int) -> str:
        lon, lat = within_half_turn(self.lon.item(place)), self.lat.item(place)
        if math.isnan(lon + lat):
            return "the one column" if self.count == 1 else f"place {place + 1}"
        return f"{abs(lat):.{decimals}f}{'NS'[lat < 0]} {abs(lon):.{decimals}f}{'EW'[lon < 0]}"

    def extent(self) -> str | None:
        """The box that the places lie in, if they have positions."""
        if np.isnan(self.lon + self.lat).all():
            return None
        west, east, south, north = (
            extreme(angle) for angle in (self.lon, self.lat) for extreme in (np.nanmin, np.nanmax)
        )
        return f"{west:g} to {east:g} E, {south:g} to {north:g} N"

    def find(self, where: Where | None) -> Site:
        """The station named, or the place nearest a position. A Record's only place needs none."""
        if where is None and self.count == 1:
            return Site(0, self.lon[0], self.lat[0])
        typed = "" if where is None else ",".join(map(str, np.ravel(where)))
        for spelt in (str, str.casefold, station_key):
            if (name := spelt(typed)) in (names := list(map(spelt, self.stations))):
                place = names.index(name)
                return Site(place, self.lon[place], self.lat[place])
        try:
            lon, lat = map(float, typed.split(","))
        except ValueError:
            raise self._unknown(repr(typed) if typed else "none") from None
        away_km = distance_km(lon, lat, self.lon, self.lat)
        if abs(lat) > 90 or np.isnan(away_km).all():
            raise self._unknown(f"longitude {lon:g}, latitude {lat:g}")
        place = int(np.nanargmin(away_km))
        if away_km[place] > self._reach_km(place):
            raise self._unknown(f"longitude {lon:g}, latitude {lat:g}, {away_km[place]:.0f} km off")
        return Site(place, lon, lat)

    def around(self, lon_deg: np.ndarray, lat_deg: np.ndarray, spare: int) -> dict:
        """What `isel` needs to keep the places among some positions, and `spare` more each way."""
        if np.isnan(self.lon + self.lat).all():
            return {}
        away_km = distance_km(lon_deg[:, None], lat_deg[:, None], self.lon, self.lat)
        apart_km = distance_km(lon_deg[:, None], lat_deg[:, None], lon_deg, lat_deg)
        # No point between two of the positions is farther than this from both.
        among = np.fmin.reduce(away_km) <= apart_km.max() / 2
        among[np.nanargmin(away_km, 1)] = True
        if not self.is_grid:
            nearest = np.argsort(away_km)[:, : spare**2]
            return dict.fromkeys(self.sizes, np.union1d(np.flatnonzero(among), nearest))
        positions = np.nonzero(among.reshape(tuple(self.sizes.values())))
        return {
            dim: slice(max(each.min() - spare, 0), each.max() + spare + 1)
            for dim, each in zip(self.sizes, positions, strict=True)
        }

    def along(self, start: Site, end: Site) -> tuple[list[int], np.ndarray]:
        """The places that the great circle from `start` to `end` passes, and their range (km)."""
        length_km = float(distance_km(start.lon, start.lat, end.lon, end.lat))
        if not length_km >= 0.001:
            raise InputError(
                f"{self._label}: expected a path between two known positions, found a length of "
                f"{length_km:g} km. For one place, leave out `to` and give `range`."
            )
        from_start = distance_km(start.lon, start.lat, self.lon, self.lat)
        from_end = distance_km(end.lon, end.lat, self.lon, self.lat)
        reach_km = max(self._reach_km(start.place), self._reach_km(end.place))
        near = np.flatnonzero(from_start + from_end <= length_km + 2 * reach_km)
        ends = position_km(np.array([start.lon, end.lon]), np.array([start.lat, end.lat]))
        places = position_km(self.lon, self.lat)
        share = np.linspace(0, 1, int(np.clip(8 * length_km / reach_km, 50, 4000)))
        # Every point of the chord lies under a point of the great circle.
        nearest = [near[(places[near] @ ((1 - s) * ends[0] + s * ends[1])).argmax()] for s in share]
        range_km = (from_start**2 - from_end**2 + length_km**2) / (2 * length_km)
        between = {
            round(float(range_km[place]), 3): int(place)
            for place in set(nearest) - {start.place, end.place}
            if 0.001 < range_km[place] < length_km - 0.001
        }
        stops = sorted({**between, 0.0: start.place, round(length_km, 4): end.place}.items())
        return [place for _, place in stops], np.array([km for km, _ in stops])

    def _reach_km(self, place: int) -> float:
        """How far from a place its water still stands for the sea: on a grid, a cell's diagonal."""
        if not self.is_grid or self.count == 1:
            return _STATION_REACH_KM
        shape = tuple(self.sizes.values())
        row, column = self.index(place).values()
        around = slice(max(row - 1, 0), row + 2), slice(max(column - 1, 0), column + 2)
        lon, lat = self.lon.reshape(shape)[around], self.lat.reshape(shape)[around]
        return float(np.nanmax(distance_km(self.lon[place], self.lat[place], lon, lat)))

    def _unknown(self, found: str) -> InputError:
        choices = []
        if self.stations:
            choices.append(
                f"a station ({', '.join(self.stations[:5])}{', ...' * (self.count > 5)})"
            )
        if extent := self.extent():
            choices.append(f"LON,LAT near {extent}")
        expected = " or ".join(choices) or "no place, as the input gives no positions"
        return InputError(f"{self._label}: expected {expected}; found {found}. Set it with `at`.")
