"""ROMS and CROCO: from terrain-following levels to depths below the moving surface."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import xarray as xr

from clinecast.errors import InputError
from clinecast.lazy import Part, on_demand, take
from clinecast.read.grids.axes import standard_levels
from clinecast.read.grids.decoding import numbers, unpacked
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.options import Options
from clinecast.record import ATTRS, TEMPERATURE_KINDS

_USUAL = {"s": "s_rho sc_r", "C": "Cs_r Cs_rho", "depth_c": "hc", "depth": "h", "eta": "zeta"}


def terrain_dim(stored: Stored, roles: Roles) -> str | None:
    """The dimension of terrain-following levels, if the values lie on one."""
    for dim in map(str, stored.dims(roles.main)):
        standard = stored.attr(dim, "standard_name") if dim in stored.variables else ""
        if dim == "s_rho" or re.match("ocean_s_coordinate_g|ocean_sigma_coordinate", standard):
            return dim
    return None


@dataclass
class _Levels:
    """Interpolates one variable in depth, a time and a block of columns at a go."""

    source: xr.Variable
    dim: str
    time_dims: tuple[Hashable, ...]
    depths_m: np.ndarray
    s: np.ndarray
    stretching: np.ndarray
    critical_m: float
    vtransform: int
    floor: xr.Variable
    surface: xr.Variable | None

    def __call__(self, part: Part) -> np.ndarray:
        places = {dim: part[dim] for dim in self.floor.dims}
        floor_m = take(self.floor, places).ravel()
        # Deepest first, so that the columns that reach any one depth are a leading run.
        wet = np.argsort(-floor_m)[: np.count_nonzero(floor_m > 0)]
        floor_m, depths_m = floor_m[wet], self.depths_m[part["depth"]]
        share = self.share_of_column(floor_m)
        outer = {dim: part[dim] for dim in self.time_dims}
        shape = [len(index) for index in part.values()]
        result = np.full(shape, np.nan, np.float32)
        if not wet.size:
            return result
        values = take(self.source, {**outer, self.dim: np.arange(len(self.s)), **places})
        values = values.reshape(-1, len(self.s), result.size // len(depths_m) // _count(outer))
        zeta_m = np.zeros((1, values.shape[-1]), np.float32)
        if self.surface is not None:
            zeta_m = unpacked(take(self.surface, outer | places), self.surface.attrs)
        zeta_m = np.broadcast_to(zeta_m.reshape(-1, values.shape[-1]), values[:, 0].shape)
        downward = np.argsort(-self.s)
        for out, column, zeta in zip(
            result.reshape(len(values), len(depths_m), -1), values, zeta_m, strict=True
        ):
            level_m = share[downward] * (floor_m + zeta[wet])
            out[:, wet] = self._interpolate(column[downward][:, wet], level_m, floor_m, depths_m)
        return result

    def share_of_column(self, floor_m: np.ndarray) -> np.ndarray:
        """Depth below the surface over (h + zeta), which neither transform lets vary in time."""
        s, stretching, critical_m = self.s[:, None], self.stretching[:, None], self.critical_m
        if self.vtransform == 1:
            share = (critical_m * (s - stretching) + floor_m * stretching) / floor_m
        else:
            share = (critical_m * s + floor_m * stretching) / (critical_m + floor_m)
        return -share.astype(np.float32)

    def _interpolate(
        self, values: np.ndarray, level_m: np.ndarray, floor_m: np.ndarray, depths_m: np.ndarray
    ) -> np.ndarray:
        count, columns = values.shape
        result = np.full((len(depths_m), columns), np.nan, np.float32)
        # The end cells reach the surface and the floor, unless the file holds only some levels.
        half = np.abs(np.diff(self.s)).max(initial=0) / 2 + 1e-4
        has_top, has_bottom = self.s.max() >= -half, self.s.min() <= half - 1
        level_m, values = np.ascontiguousarray(level_m), np.ascontiguousarray(values)
        for out, depth_m in zip(result, depths_m.astype(np.float32), strict=True):
            n = np.count_nonzero(floor_m >= depth_m)
            above = (level_m[:, :n] < depth_m).sum(0, np.uint16).astype(np.intp)
            upper = np.maximum(above - 1, 0) * columns + np.arange(n)
            lower = np.minimum(above, count - 1) * columns + np.arange(n)
            upper_m, start = level_m.take(upper), values.take(upper)
            gap_m = level_m.take(lower) - upper_m
            weight = np.divide(depth_m - upper_m, gap_m, np.zeros_like(gap_m), where=gap_m > 0)
            out[:n] = start + weight * (values.take(lower) - start)
            known = level_m[0, :n] > 0
            if not (has_top and has_bottom):
                reach_m = np.sort(np.abs(np.append(self.depths_m, 1e9) - depth_m))[1] / 2
                known &= has_top | (depth_m > level_m[0, :n] - reach_m)
                known &= has_bottom | (depth_m <= level_m[-1, :n] + reach_m)
            out[:n][~known] = np.nan
        return result


def _count(part: Part) -> int:
    return int(np.prod([len(index) for index in part.values()]))


@dataclass
class _Floor:
    depth: xr.Variable
    mask: xr.Variable | None

    def __call__(self, part: Part) -> np.ndarray:
        depth_m = unpacked(take(self.depth, part), self.depth.attrs)
        if self.mask is not None:
            np.copyto(depth_m, np.nan, where=take(self.mask, part) != 1)
        return depth_m


def on_depth_levels(
    stored: Stored, roles: Roles, values: dict[str, xr.Variable], dim: str, options: Options
) -> tuple[dict[str, xr.Variable], xr.Variable]:
    """`values` with `dim` replaced by `depth`, beside `sea_floor_depth`; and those depths."""
    formula = stored.attr(dim, "formula_terms") if dim in stored.variables else ""
    terms = dict(re.findall(r"(\w+): *(\w+)", formula))

    @cache
    def find(term: str) -> str | None:
        names = [terms.get(term), *_USUAL[term].split()]
        return next((n for n in names if n in stored.variables or n in stored.attrs), None)

    def constant(term: str) -> Any:
        name = find(term)
        if name in stored.variables:
            return numbers(stored, name).values.ravel()
        return np.asarray(stored.attrs[name], float).ravel() if name else None

    sigma = "sigma" in terms
    missing = [
        _USUAL[term].split()[0]
        for term in (["depth"] if sigma else ["s", "C", "depth_c", "depth"])
        if not find(term)
    ]
    count = stored.variables[roles.main].sizes[dim]
    if not missing and not sigma and not len(constant("s")) == len(constant("C")) == count:
        missing = [f"Cs_r for its {count} levels"]
    if missing:
        raise InputError(
            f"{stored.name}: expected the terms that give its levels their depths, found no "
            f"{' and no '.join(missing)}. Give the run's grid file too, or extract it with them."
        )
    s = numbers(stored, dim).values if sigma else constant("s")
    stretching, critical_m = (s, 0.0) if sigma else (constant("C"), float(constant("depth_c")[0]))
    vtransform = 2 if sigma else _vtransform(stored, dim, options)
    time_dims = tuple(d for d in stored.dims(roles.main) if d in stored.dims(roles.time))
    time_dims = time_dims or stored.dims(roles.main)[: stored.dims(roles.main).index(dim)]
    depth, mask = (
        None if v is None else v.isel(dict.fromkeys(time_dims, 0), missing_dims="ignore")
        for v in (stored.variables[str(find("depth"))], stored.variables.get("mask_rho"))
    )
    sizes = stored.variables[roles.main].sizes
    places = {d: size for d, size in sizes.items() if d != dim and d not in time_dims}
    if depth is None or dict(depth.sizes) != places:
        raise InputError(f"{stored.name}: expected h on {places}, found it on another grid.")
    floor = on_demand(places, _Floor(depth, mask), ATTRS["sea_floor_depth"])
    deepest_m = float(np.fmax.reduce(floor.copy().values, None, initial=0))
    depths_m = np.array(options.levels) if options.levels else standard_levels(deepest_m)
    surface = stored.variables.get(find("eta") or "")
    if surface is None:
        stored.notes.append("Took the sea surface as level: the file has no zeta.")
    stored.notes.append(
        f"Interpolated {count} terrain-following levels (Vtransform {vtransform}) to depths "
        "below the surface."
    )
    results = {"sea_floor_depth": floor}
    for role, source in values.items():
        terrain = (s, stretching, critical_m, vtransform, floor, surface)
        attrs, encoding = dict(source.attrs), dict(source.encoding)
        if attrs["standard_name"] == TEMPERATURE_KINDS["in_situ"]:
            attrs["standard_name"] = TEMPERATURE_KINDS["potential"]
        layout = source.encoding["preferred_chunks"].items()
        encoding["preferred_chunks"] = {"depth" if d == dim else d: n for d, n in layout}
        encoding["preferred_chunks"]["depth"] = len(depths_m)
        shape = {**{d: sizes[d] for d in time_dims}, "depth": len(depths_m), **places}
        read = _Levels(source, dim, time_dims, depths_m, *terrain)
        results[role] = on_demand(shape, read, attrs, encoding)
    return results, xr.Variable("depth", depths_m)


def _vtransform(stored: Stored, dim: str, options: Options) -> int:
    standard = stored.attr(dim, "standard_name") if dim in stored.variables else ""
    stated = [
        options.vtransform,
        numbers(stored, "Vtransform").values.flat[0] if "Vtransform" in stored.variables else None,
        stored.attrs.get("Vtransform"),
        {"NEW": 2, "OLD": 1}.get(str(stored.attrs.get("VertCoordType")).strip()),
        {"g1": 1, "g2": 2}.get(standard[-2:]),
    ]
    for value in stated:
        if value in (1, 2):
            return int(value)
    raise InputError(
        f"{stored.name}: expected Vtransform, which sets the depths of the levels, found none. "
        "Give --vtransform 1 (the original ROMS transform) or --vtransform 2 (UCLA's and CROCO's)."
    )
