"""Between a Record's horizontal dimensions and the flat list of places that forecasters see."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import xarray as xr

from clinecast.core.dates import MEAN_YEAR
from clinecast.core.record import place_dims, variables
from clinecast.core.time_axis import MonthAxis, TimeAxis
from clinecast.core.track import EARTH_RADIUS_KM
from clinecast.forecast.engine.stencil import Stencil
from clinecast.forecast.panel import NO_CELL, Days, Panel

Box = dict[str, slice]
"""A part of a Record: a slice of each dimension named."""


@dataclass(frozen=True)
class Block:
    """Some places of a Record, with all that is known of them but their values."""

    places: np.ndarray
    """Their numbers, increasing."""
    axis: TimeAxis
    variables: tuple[str, ...]
    depth_m: np.ndarray
    lat_deg: np.ndarray
    lon_deg: np.ndarray
    area: np.ndarray
    sea_floor_depth_m: np.ndarray | None
    late_years: np.ndarray | None
    around: "Block | None" = None
    """On a grid: these places and the wet cells around them."""
    sides: np.ndarray | None = None
    """As a Halo's, in `around`."""

    def panel(self, values: np.ndarray, days: Days | None = None) -> Panel:
        """The Panel of these places' `values`."""
        where = self.depth_m, self.lat_deg, self.lon_deg
        return Panel(values, self.axis, self.variables, *where, self.late_years, days)


class Places:
    """The places of a Record on regular steps, numbered row by row."""

    def __init__(self, record: xr.Dataset, axis: TimeAxis) -> None:
        self.record, self.axis = record, axis
        self.variables = list(variables(record))
        self.sizes = {str(dim): record.sizes[dim] for dim in place_dims(record)}
        self.count = math.prod(self.sizes.values())
        self.series_each = record.sizes["depth"] * len(self.variables)

    def cuts(self, most_places: int) -> dict[str, tuple[int, ...]]:
        """Chunk sizes that give boxes of at most `most_places` places, in whole rows if any fit."""
        cuts = {}
        for dim, size in reversed(self.sizes.items()):
            length = math.ceil(size / math.ceil(size / max(1, most_places)))
            cuts[dim] = tuple(min(length, size - first) for first in range(0, size, length))
            most_places //= size
        return {dim: cuts[dim] for dim in self.sizes}

    def block(self, places: np.ndarray) -> Block:
        """What is known of `places`."""
        floor, late = self._sea_floor_depth_m, self._late_years
        return Block(
            places,
            self.axis,
            tuple(self.variables),
            self.record["depth"].values,
            self._lat_deg[places],
            self._lon_deg[places],
            self.area[places],
            None if floor is None else floor[places],
            None if late is None else late[:, places],
        )

    def block_to_forecast(self, places: np.ndarray, wet: np.ndarray) -> Block:
        """With the cells around them, of those that are `wet`. Only months read those."""
        if len(self.sizes) != 2 or self.count == 1 or not isinstance(self.axis, MonthAxis):
            return self.block(places)
        sides = self._stencil.sides(places)
        is_wet = (sides != NO_CELL) & wet[sides]
        around = np.union1d(places, sides[is_wet])
        numbers = np.where(is_wet, np.searchsorted(around, sides), NO_CELL)
        return replace(self.block(places), around=self.block(around), sides=numbers)

    @cached_property
    def _stencil(self) -> Stencil:
        shape = tuple(self.sizes.values())
        return Stencil(self._lat_deg.reshape(shape), self._lon_deg.reshape(shape))

    def _flat(self, name: str) -> np.ndarray:
        if name not in self.record.variables:
            return np.full(self.count, np.nan)
        variable = self.record.variables[name]
        if "time" in variable.dims:
            variable = variable.mean("time")
        return variable.set_dims(self.sizes).values.astype(float).ravel()

    @cached_property
    def _lat_deg(self) -> np.ndarray:
        return self._flat("lat")

    @cached_property
    def _lon_deg(self) -> np.ndarray:
        return self._flat("lon")

    @cached_property
    def _sea_floor_depth_m(self) -> np.ndarray | None:
        return self._flat("sea_floor_depth") if "sea_floor_depth" in self.record else None

    @cached_property
    def _late_years(self) -> np.ndarray | None:
        if "observed_time" not in self.record.variables:
            return None
        observed = self.record.variables["observed_time"].compute()
        late = observed - self.record.variables["time"].to_base_variable()
        years = (late / MEAN_YEAR).fillna(0).astype("float32")
        steps = self.record.sizes["time"]
        return years.set_dims({"time": steps, **self.sizes}).values.reshape(steps, self.count)

    @cached_property
    def area(self) -> np.ndarray:
        """Relative area of each cell of a grid; stations count alike."""
        if self.cell_km2 is not None:
            return self.cell_km2 / np.median(self.cell_km2)
        if len(self.sizes) != 2:
            return np.ones(self.count)
        return np.nan_to_num(np.cos(np.radians(self._lat_deg)), nan=1)

    @cached_property
    def cell_km2(self) -> np.ndarray | None:
        """Of each cell. None for stations, and for a grid that is one cell wide."""
        shape = tuple(self.sizes.values())
        if len(shape) != 2 or min(shape) == 1:
            return None
        lat, lon = (np.radians(angle).reshape(shape) for angle in (self._lat_deg, self._lon_deg))
        north = np.gradient(lat)
        east = [np.gradient(np.unwrap(lon, axis=axis), axis=axis) for axis in (0, 1)]
        km2 = EARTH_RADIUS_KM**2 * np.cos(lat) * abs(north[0] * east[1] - north[1] * east[0])
        # Some models give no position for land, which leaves the cells beside it without a size.
        known = km2[km2 > 0]
        return np.where(km2 > 0, km2, np.median(known)).ravel() if known.size else None


def place_numbers(sizes: dict[str, int], box: Box) -> np.ndarray:
    """The places within `box`, in increasing order, for horizontal dimensions of these `sizes`."""
    numbers = np.zeros(1, np.int64)
    for dim, size in sizes.items():
        numbers = (numbers[:, None] * size + np.arange(size)[box[dim]]).ravel()
    return numbers


def boxes(cuts: dict[str, tuple[int, ...]]) -> dict[tuple[int, ...], Box]:
    """Every box of the chunk sizes `cuts`, by its position."""
    edges = [np.cumsum((0, *lengths)).tolist() for lengths in cuts.values()]
    return {
        position: {
            dim: slice(edge[at], edge[at + 1])
            for dim, edge, at in zip(cuts, edges, position, strict=True)
        }
        for position in product(*(range(len(lengths)) for lengths in cuts.values()))
    }
