"""Where a model's levels lie in each column, as a formula or a variable of its file says."""

import math
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.core.lazy import Part, take
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.formulas import Formula
from clinecast.read.grids.interpolation import DepthInterpolation
from clinecast.read.grids.stated_levels import StatedLevels

_SLIGHT_EBB = 0.02
"""A fall of the surface by this share of the column does not empty the level at the floor."""


@dataclass
class MaskedField:
    """A horizontal field in metres; NaN where its mask says that there is no water."""

    raw: xr.Variable | None
    scale: float
    mask: xr.Variable | None

    def __call__(self, part: Part) -> np.ndarray:
        metres = np.zeros([len(index) for index in part.values()], np.float32)
        if self.raw is not None:
            metres += unpacked(take(self.raw, part), self.raw.attrs) * self.scale
        if self.mask is not None:
            # A packed mask unpacks to nearly 1, and an averaged one to the share of time wet.
            is_water = unpacked(take(self.mask, part), self.mask.attrs) > 0.5
            np.copyto(metres, np.nan, where=~is_water)
        return metres

    def at_least_zero(self, part: Part) -> np.ndarray:
        return np.maximum(self(part), 0)


@dataclass
class FormulaColumns:
    """Levels that a formula places between the floor and the surface."""

    formula: Formula
    dim: str
    time_dims: tuple[Hashable, ...]
    place_dims: tuple[Hashable, ...]
    floor: MaskedField
    surface: MaskedField
    downward: np.ndarray
    """The order of the file's levels from the surface."""

    def on_depths(
        self, source: xr.Variable, interpolate: DepthInterpolation, part: Part
    ) -> np.ndarray:
        """Interpolates one variable in depth, a time and a block of columns at a go."""
        depths_m = interpolate.all_depths_m[part["depth"]]
        places = {dim: part[dim] for dim in self.place_dims}
        times = {dim: part[dim] for dim in self.time_dims}
        result = np.full([len(index) for index in part.values()], np.nan, np.float32)
        floor_m = self.floor(places).ravel()
        # Ground above the datum is a tidal flat only in a model that says when it is wet.
        lowest_m = 0 if self.surface.mask is None else -np.inf
        # Deepest first, so that the columns that reach any one depth are a leading run.
        wet = np.argsort(-floor_m)[: np.count_nonzero(floor_m > lowest_m)]
        if not wet.size:
            return result
        count, width, floor_m = len(self.downward), floor_m.size, floor_m[wet]
        block = {self.dim: np.arange(count), **places}
        rest_m, rise, cells = self._levels(block, wet, floor_m)
        values = take(source, times | block).reshape(-1, count * width)
        surface_m = self.surface(times | places).reshape(-1, width)[:, wet]
        outs = result.reshape(len(values), len(depths_m), width)
        for out, field, zeta_m in zip(outs, values, surface_m, strict=True):
            water_m = floor_m + zeta_m
            water_m[~(water_m > 0)] = np.nan
            water_m = np.maximum(water_m, np.minimum(floor_m, water_m * (1 + _SLIGHT_EBB)))
            level_m = rise * zeta_m
            level_m += rest_m
            out[:, wet] = interpolate(field.take(cells), level_m, water_m, depths_m)
        return result

    def _levels(self, block: Part, wet: np.ndarray, floor_m: np.ndarray) -> list[np.ndarray]:
        """From the surface down: depths at rest, their rise, and where in a block each cell is."""
        formula, downward = self.formula, self.downward
        shape = [len(index) for index in block.values()]
        terms = {}
        for name, term in formula.terms.items():
            if term.ndim > 1:
                spread = np.broadcast_to(take(term, block), shape).reshape(len(downward), -1)
                terms[name] = spread[np.ix_(downward, wet)]
            else:
                terms[name] = term.values[downward, None] if term.ndim else term.values
        cells = downward[:, None] * math.prod(shape[1:]) + wet
        levels = [*formula.depths(terms, floor_m), cells]
        if formula.kind in ("sigma_z", "double_sigma"):
            # These have levels under the floor, for which the last one in the water stands in.
            rows = np.where(levels[0] > floor_m, 0, np.arange(len(downward))[:, None])
            levels = [np.take_along_axis(a, np.maximum.accumulate(rows), 0) for a in levels]
        return levels


@dataclass
class StatedColumns:
    """Levels that a variable places, which may lie in another order in every column."""

    levels: StatedLevels
    time_dims: tuple[Hashable, ...]
    place_dims: tuple[Hashable, ...]
    count: int
    stated: MaskedField
    floor: MaskedField
    surface: MaskedField
    top_is_surface: bool = False

    def block(self, part: Part) -> Part:
        block = {self.levels.dim: np.arange(self.count)}
        return block | {dim: part[dim] for dim in (*self.time_dims, *self.place_dims)}

    def depths(self, part: Part) -> tuple[np.ndarray, np.ndarray]:
        """Metres below the surface of each (level, column), and the length of each column."""
        block = self.block(part)
        stated_m = self.stated(block).reshape(self.count, -1)
        if self.levels.kind == "thickness":
            bottoms_m = np.nancumsum(stated_m, 0)
            level_m = np.where(stated_m > 0, bottoms_m - stated_m / 2, np.nan)
            return level_m, np.where(bottoms_m[-1] > 0, bottoms_m[-1], np.nan)
        if self.levels.kind == "top":
            water_m = np.fmax.reduce(stated_m)
            return water_m - stated_m + np.diff(stated_m, axis=0, prepend=0) / 2, water_m
        del block[self.levels.dim]
        surface_m, level_m = self.surface(block).ravel(), stated_m
        if self.levels.kind == "height":
            surface_m += np.fmax.reduce(stated_m) if self.top_is_surface else 0
            level_m = surface_m - stated_m
        last_m = np.fmax.reduce(level_m)
        gap_m = last_m - np.fmax.reduce(np.where(level_m < last_m, level_m, np.nan))
        water_m = self.floor(block).ravel() + surface_m if self.levels.floor else last_m + gap_m / 2
        # The levels of a dry column all lie at one height.
        is_wet = (water_m > 0) & ((gap_m > 0) | (self.count == 1))
        return level_m, np.where(is_wet, water_m, np.nan)

    def on_depths(
        self, source: xr.Variable, interpolate: DepthInterpolation, part: Part
    ) -> np.ndarray:
        block, depths_m = self.block(part), interpolate.all_depths_m[part["depth"]]
        level_m, water_m = self.depths(part)
        values = take(source, block).reshape(level_m.shape)
        # Levels under the floor are blank, or repeat its depth with no value.
        order = np.lexsort((np.isnan(values), level_m), axis=0)
        is_new = np.diff(np.take_along_axis(level_m, order, 0), axis=0, prepend=-np.inf) > 0
        rows = np.maximum.accumulate(np.where(is_new, np.arange(self.count)[:, None], 0))
        order = np.take_along_axis(order, rows, 0)
        values, level_m = (np.take_along_axis(array, order, 0) for array in (values, level_m))
        result = interpolate(values, level_m, water_m, depths_m)
        shape = [len(depths_m), *map(len, list(block.values())[1:])]
        return np.moveaxis(result.reshape(shape), 0, len(self.time_dims))
