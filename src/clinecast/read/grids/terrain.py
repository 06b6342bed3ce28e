"""From terrain-following levels to fixed depths below the moving surface."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, on_demand, take
from clinecast.core.record import ATTRS, TEMPERATURE_KINDS
from clinecast.read.depths import standard_levels
from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.formulas import Formula, read_levels
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stated_levels import StatedLevels
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions

LAND_MASKS = ("mask_rho",)
_WET_MASKS = ("wetdry_mask_rho", "wet_nodes")
_SLIGHT_EBB = 0.02
"""A fall of the surface by this share of the column does not empty the level at the floor."""


@dataclass
class _Field:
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
class _TerrainColumns:
    """What the variables of a file share: its levels, its floor and its surface."""

    formula: Formula
    dim: str
    time_dims: tuple[Hashable, ...]
    place_dims: tuple[Hashable, ...]
    floor: _Field
    surface: _Field
    downward: np.ndarray
    """The order of the file's levels from the surface."""


@dataclass
class _Interpolation:
    all_depths_m: np.ndarray
    has_top: bool
    has_bottom: bool
    """The end cells reach the surface and the floor, unless the file holds only some levels."""

    def __call__(
        self, values: np.ndarray, level_m: np.ndarray, water_m: np.ndarray, depths_m: np.ndarray
    ) -> np.ndarray:
        count, width = values.shape
        result = np.full((len(depths_m), width), np.nan, np.float32)
        deepest_onward_m = np.fmax.accumulate(water_m[::-1])
        for out, depth_m in zip(result, depths_m.astype(np.float32), strict=True):
            n = np.count_nonzero(deepest_onward_m >= depth_m)
            above = (level_m[:, :n] < depth_m).sum(0, np.uint16).astype(np.intp)
            upper = np.maximum(above - 1, 0) * width + np.arange(n)
            lower = np.minimum(above, count - 1) * width + np.arange(n)
            upper_m, start = level_m.take(upper), values.take(upper)
            gap_m = level_m.take(lower) - upper_m
            weight = np.divide(depth_m - upper_m, gap_m, np.zeros_like(gap_m), where=gap_m > 0)
            out[:n] = start + weight * (values.take(lower) - start)
            known = water_m[:n] >= depth_m
            if not (self.has_top and self.has_bottom):
                reach_m = np.sort(np.abs(np.append(self.all_depths_m, 1e9) - depth_m))[1] / 2
                known &= self.has_top | (depth_m > level_m[0, :n] - reach_m)
                known &= self.has_bottom | (depth_m <= level_m[-1, :n] + reach_m)
            out[:n][~known] = np.nan
        return result


@dataclass
class _OnDepths:
    """Interpolates one variable in depth, a time and a block of columns at a go."""

    columns: _TerrainColumns
    source: xr.Variable
    interpolate: _Interpolation

    def __call__(self, part: Part) -> np.ndarray:
        columns, depths_m = self.columns, self.interpolate.all_depths_m[part["depth"]]
        places = {dim: part[dim] for dim in columns.place_dims}
        times = {dim: part[dim] for dim in columns.time_dims}
        result = np.full([len(index) for index in part.values()], np.nan, np.float32)
        floor_m = columns.floor(places).ravel()
        # Ground above the datum is a tidal flat only in a model that says when it is wet.
        lowest_m = 0 if columns.surface.mask is None else -np.inf
        # Deepest first, so that the columns that reach any one depth are a leading run.
        wet = np.argsort(-floor_m)[: np.count_nonzero(floor_m > lowest_m)]
        if not wet.size:
            return result
        count, width, floor_m = len(columns.downward), floor_m.size, floor_m[wet]
        block = {columns.dim: np.arange(count), **places}
        rest_m, rise, cells = self._levels(block, wet, floor_m)
        values = take(self.source, times | block).reshape(-1, count * width)
        surface_m = columns.surface(times | places).reshape(-1, width)[:, wet]
        outs = result.reshape(len(values), len(depths_m), width)
        for out, field, zeta_m in zip(outs, values, surface_m, strict=True):
            water_m = floor_m + zeta_m
            water_m[~(water_m > 0)] = np.nan
            water_m = np.maximum(water_m, np.minimum(floor_m, water_m * (1 + _SLIGHT_EBB)))
            level_m = rise * zeta_m
            level_m += rest_m
            out[:, wet] = self.interpolate(field.take(cells), level_m, water_m, depths_m)
        return result

    def _levels(self, block: Part, wet: np.ndarray, floor_m: np.ndarray) -> list[np.ndarray]:
        """From the surface down: depths at rest, their rise, and where in a block each cell is."""
        formula, downward = self.columns.formula, self.columns.downward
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
class _StatedColumns:
    """Levels that a variable places, which may lie in another order in every column."""

    levels: StatedLevels
    time_dims: tuple[Hashable, ...]
    place_dims: tuple[Hashable, ...]
    count: int
    stated: _Field
    floor: _Field
    surface: _Field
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


@dataclass
class _OnStatedDepths:
    columns: _StatedColumns
    source: xr.Variable
    interpolate: _Interpolation

    def __call__(self, part: Part) -> np.ndarray:
        columns, interpolate = self.columns, self.interpolate
        block, depths_m = columns.block(part), interpolate.all_depths_m[part["depth"]]
        level_m, water_m = columns.depths(part)
        values = take(self.source, block).reshape(level_m.shape)
        # Levels under the floor are blank, or repeat its depth with no value.
        order = np.lexsort((np.isnan(values), level_m), axis=0)
        is_new = np.diff(np.take_along_axis(level_m, order, 0), axis=0, prepend=-np.inf) > 0
        rows = np.maximum.accumulate(np.where(is_new, np.arange(columns.count)[:, None], 0))
        order = np.take_along_axis(order, rows, 0)
        values, level_m = (np.take_along_axis(array, order, 0) for array in (values, level_m))
        result = interpolate(values, level_m, water_m, depths_m)
        shape = [len(depths_m), *map(len, list(block.values())[1:])]
        return np.moveaxis(result.reshape(shape), 0, len(columns.time_dims))


def on_depth_levels(
    stored: Stored, roles: Roles, values: dict[str, xr.Variable], dim: str, options: ReadOptions
) -> tuple[dict[str, xr.Variable], xr.Variable]:
    """`values` with `dim` replaced by `depth`, beside `sea_floor_depth`; and those depths."""
    levels = read_levels(stored, roles, dim, options)
    sizes = stored.variables[roles.main].sizes
    time_dims = tuple(d for d in sizes if d in stored.dims(roles.time))
    horizontal = stored.dims(levels.floor) if levels.floor else tuple(sizes)
    time_dims = time_dims or tuple(
        d for d in sizes if d != dim and ("time" in str(d) or d not in horizontal)
    )
    places = {d: size for d, size in sizes.items() if d != dim and d not in time_dims}
    floor = _field(stored, levels.floor, LAND_MASKS, places, time_dims)
    surface = _field(stored, levels.surface, _WET_MASKS, places, ())
    everywhere = {d: np.arange(size) for d, size in places.items()}
    floor_m = floor(everywhere)
    if levels.floor and (not (floor_m > 0).any() or stored.attr(levels.floor, "positive") == "up"):
        floor.scale *= -1 if np.nansum(floor_m) < 0 else 1
        floor_m = np.abs(floor_m)
    deepest_m = float(np.fmax.reduce(floor_m, None, initial=0))
    reader: Callable[..., Callable[[Part], np.ndarray]]
    if isinstance(levels, StatedLevels):
        stated = _field(stored, levels.name, (), places, ())
        own = _StatedColumns(levels, time_dims, tuple(places), sizes[dim], stated, floor, surface)
        # A reservoir may start nearly empty, and its one column is cheap to read whole.
        is_lake = levels.kind == "top" and floor_m.size == 1
        first = everywhere | {d: np.arange(sizes[d] if is_lake else 1) for d in time_dims}
        # SELFE's and SCHISM's top level is the surface, and no other rises above the datum.
        own.top_is_surface = not levels.surface and bool((stated(own.block(first)) > 0).any())
        level_m, water_m = own.depths(first)
        deepest_m = deepest_m or float(np.fmax.reduce(water_m, initial=0))
        ends, basis = _ends_reached(level_m, water_m), levels.name
        is_level = levels.kind == "height" and not (levels.surface or own.top_is_surface)
        reader = partial(_OnStatedDepths, own)
    else:
        shares = _shares(levels, dim, deepest_m)
        half = np.abs(np.diff(shares)).max(initial=0) / 2 + 1e-4
        ends, basis = (bool(shares.min() <= half), bool(shares.max() >= 1 - half)), levels.kind
        is_level = levels.surface is None
        columns = _TerrainColumns(
            levels, dim, time_dims, tuple(places), floor, surface, np.argsort(shares)
        )
        reader = partial(_OnDepths, columns)

    depths_m = np.array(options.levels) if options.levels else standard_levels(deepest_m)
    interpolate = _Interpolation(depths_m, *ends)
    if is_level:
        stored.notes.append("Took the sea surface as level: the file does not give its height.")
    stored.notes.append(
        f"Interpolated {sizes[dim]} terrain-following levels ({basis}) to depths below the "
        f"surface{'' if all(ends) else '; they span only part of the water column'}."
    )
    results = {}
    if levels.floor:
        results["sea_floor_depth"] = on_demand(
            places, floor.at_least_zero, ATTRS["sea_floor_depth"]
        )
    shape = {**{d: sizes[d] for d in time_dims}, "depth": len(depths_m), **places}
    for role, source in values.items():
        attrs, encoding = dict(source.attrs), dict(source.encoding)
        if attrs["standard_name"] == TEMPERATURE_KINDS["in_situ"]:
            attrs["standard_name"] = TEMPERATURE_KINDS["potential"]
        layout = source.encoding["preferred_chunks"].items()
        encoding["preferred_chunks"] = {"depth" if d == dim else d: n for d, n in layout}
        encoding["preferred_chunks"]["depth"] = len(depths_m)
        results[role] = on_demand(shape, reader(source, interpolate), attrs, encoding)
    return results, xr.Variable("depth", depths_m)


def _ends_reached(level_m: np.ndarray, water_m: np.ndarray) -> tuple[bool, bool]:
    """Whether most columns have a level within one spacing of the surface, and of the floor."""
    wet = np.isfinite(water_m)
    level_m, water_m = np.sort(level_m[:, wet], 0), water_m[wet]
    spacing_m = np.fmax.reduce(np.diff(level_m, axis=0), initial=0)
    top, bottom = level_m[0] <= spacing_m, water_m - np.fmax.reduce(level_m) <= spacing_m
    return bool(2 * top.sum() > top.size), bool(2 * bottom.sum() > bottom.size)


def _shares(formula: Formula, dim: str, deepest_m: float) -> np.ndarray:
    """How far each level is on the way from the surface, 0, to the floor, 1."""
    terms = {
        name: term.median(set(term.dims) - {dim}).values if term.ndim > 1 else term.values
        for name, term in formula.terms.items()
    }
    if "s" in terms:
        return np.abs(terms["s"])
    floor_m = np.array(max(deepest_m, 1.0))
    return formula.depths(terms, floor_m)[0] / floor_m


def _field(
    stored: Stored,
    name: str | None,
    masks: tuple[str, ...],
    places: dict[Hashable, int],
    held_still: tuple[Hashable, ...],
) -> _Field:
    names = name, next((mask for mask in masks if mask in stored.variables), None)
    raw, mask = (
        stored.variables[n].isel(dict.fromkeys(held_still, 0), missing_dims="ignore") if n else None
        for n in names
    )
    if raw is not None and raw.ndim and not places.items() <= raw.sizes.items():
        raise InputError(f"{stored.name}: expected {name} on {places}, found it on another grid.")
    scale = stored.metres_per_unit(name) if name else None
    return _Field(raw, scale or 1.0, mask)
