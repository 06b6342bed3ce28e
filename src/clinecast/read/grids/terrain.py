"""From terrain-following levels to fixed depths below the moving surface."""

from collections.abc import Hashable
from functools import partial

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import on_demand
from clinecast.core.record import ATTRS, TEMPERATURE_KINDS
from clinecast.read.depths import standard_levels
from clinecast.read.grids.formulas import Formula, read_levels
from clinecast.read.grids.interpolation import DepthInterpolation
from clinecast.read.grids.model_columns import FormulaColumns, MaskedField, StatedColumns
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stated_levels import StatedLevels
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions

LAND_MASKS = ("mask_rho",)
_WET_MASKS = ("wetdry_mask_rho", "wet_nodes")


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
    columns: StatedColumns | FormulaColumns
    if isinstance(levels, StatedLevels):
        stated = _field(stored, levels.name, (), places, ())
        columns = StatedColumns(
            levels, time_dims, tuple(places), sizes[dim], stated, floor, surface
        )
        # A reservoir may start nearly empty, and its one column is cheap to read whole.
        is_lake = levels.kind == "top" and floor_m.size == 1
        first = everywhere | {d: np.arange(sizes[d] if is_lake else 1) for d in time_dims}
        # SELFE's and SCHISM's top level is the surface, and no other rises above the datum.
        columns.top_is_surface = not levels.surface and bool(
            (stated(columns.block(first)) > 0).any()
        )
        level_m, water_m = columns.depths(first)
        deepest_m = deepest_m or float(np.fmax.reduce(water_m, initial=0))
        ends, basis = _ends_reached(level_m, water_m), levels.name
        is_level = levels.kind == "height" and not (levels.surface or columns.top_is_surface)
    else:
        shares = _shares(levels, dim, deepest_m)
        half = np.abs(np.diff(shares)).max(initial=0) / 2 + 1e-4
        ends, basis = (bool(shares.min() <= half), bool(shares.max() >= 1 - half)), levels.kind
        is_level = levels.surface is None
        columns = FormulaColumns(
            levels, dim, time_dims, tuple(places), floor, surface, np.argsort(shares)
        )

    depths_m = np.array(options.levels) if options.levels else standard_levels(deepest_m)
    interpolate = DepthInterpolation(depths_m, *ends)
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
        read = partial(columns.on_depths, source, interpolate)
        results[role] = on_demand(shape, read, attrs, encoding)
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
) -> MaskedField:
    names = name, next((mask for mask in masks if mask in stored.variables), None)
    raw, mask = (
        stored.variables[n].isel(dict.fromkeys(held_still, 0), missing_dims="ignore") if n else None
        for n in names
    )
    if raw is not None and raw.ndim and not places.items() <= raw.sizes.items():
        raise InputError(f"{stored.name}: expected {name} on {places}, found it on another grid.")
    scale = stored.metres_per_unit(name) if name else None
    return MaskedField(raw, scale or 1.0, mask)
