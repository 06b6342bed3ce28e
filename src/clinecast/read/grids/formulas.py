"""The depths of terrain-following levels: CF's appendix D, and the usual names of its terms.

In every formula a level's depth below the surface is a depth at rest plus a share of the surface's
rise, so both are worked out once for a block of columns. cf-xarray's decoder is not used: it makes
the heights of all times at once, and needs the standard names that many model files lack.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stated_levels import StatedLevels, find_stated_levels
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions

Terms = dict[str, np.ndarray]
"""Each on (level, column), or able to broadcast to that."""
Depths = tuple[np.ndarray, np.ndarray]
"""Metres below a surface at rest, and the metres added for each metre that the surface rises."""

_LEVEL_NAMES = {"s_rho": "", "siglay": "sigma", "siglev": "sigma", "sigma": "sigma"}
_STANDARD_NAME = re.compile(r"ocean_(s|sigma|sigma_z|double_sigma)(?:/general)?_coordinate(_g\d)?")
_USUAL_NAMES = {
    "s": ("s_rho", "sc_r"),
    "C": ("Cs_r", "Cs_rho"),
    "a": ("theta_s",),
    "b": ("theta_b",),
    "depth_c": ("hc",),
    "depth": ("h", "depth"),
    "eta": ("zeta", "elev"),
}
_ON_LEVELS = ("s", "sigma", "C", "zlev")


def _sigma(terms: Terms, floor_m: np.ndarray) -> Depths:
    share = np.abs(terms["sigma"])
    return share * floor_m, share


def _s(terms: Terms, floor_m: np.ndarray) -> Depths:
    s, a, b, critical_m = terms["s"], terms["a"], terms["b"], terms["depth_c"]
    stretching = s
    if a:
        bottom_heavy = np.tanh(a * (s + 0.5)) / (2 * np.tanh(0.5 * a)) - 0.5
        stretching = (1 - b) * np.sinh(a * s) / np.sinh(a) + b * bottom_heavy
    return -(critical_m * s + (floor_m - critical_m) * stretching), -s


def _s_g1(terms: Terms, floor_m: np.ndarray) -> Depths:
    rest_m = -(terms["depth_c"] * (terms["s"] - terms["C"]) + floor_m * terms["C"])
    return rest_m, rest_m / floor_m


def _s_g2(terms: Terms, floor_m: np.ndarray) -> Depths:
    critical_m = terms["depth_c"]
    share = -(critical_m * terms["s"] + floor_m * terms["C"]) / (critical_m + floor_m)
    return share * floor_m, share


def _sigma_z(terms: Terms, floor_m: np.ndarray) -> Depths:
    share, is_flat = np.abs(terms["sigma"]), np.isnan(terms["sigma"])
    following_m = share * np.minimum(terms["depth_c"], floor_m)
    return np.where(is_flat, np.abs(terms["zlev"]), following_m), np.where(is_flat, 1, share)


def _double_sigma(terms: Terms, floor_m: np.ndarray) -> Depths:
    """Sigma runs from 0 to 1 above an interface, and from 1 to 2 below it."""
    sigma, z1, z2 = np.abs(terms["sigma"]), terms["z1"], terms["z2"]
    bend = np.tanh(2 * terms["a"] / (z1 - z2) * (floor_m - terms["href"])) if z1 != z2 else 0
    interface_m = np.abs((z1 + z2) / 2 + (z1 - z2) / 2 * bend)
    lower_m = interface_m + (sigma - 1) * (floor_m - interface_m)
    return np.where(sigma <= 1, sigma * interface_m, lower_m), np.ones_like(sigma)


_FORMULAS: dict[str, tuple[Callable[[Terms, np.ndarray], Depths], tuple[str, ...]]] = {
    "sigma": (_sigma, ("sigma",)),
    "s": (_s, ("s", "a", "b", "depth_c")),
    "s_g1": (_s_g1, ("s", "C", "depth_c")),
    "s_g2": (_s_g2, ("s", "C", "depth_c")),
    "sigma_z": (_sigma_z, ("sigma", "depth_c", "zlev")),
    "double_sigma": (_double_sigma, ("sigma", "z1", "z2", "a", "href")),
}


@dataclass
class Formula:
    """One file's terrain-following coordinate."""

    kind: str
    terms: dict[str, xr.Variable]
    floor: str
    surface: str | None
    """The names of the variables that hold the depth of the floor and the height of the sea."""

    def depths(self, terms: Terms, floor_m: np.ndarray) -> Depths:
        with np.errstate(divide="ignore", invalid="ignore"):
            rest_m, rise = np.broadcast_arrays(*_FORMULAS[self.kind][0](terms, floor_m))
        return rest_m.astype(np.float32), rise.astype(np.float32)


def terrain_dim(stored: Stored, roles: Roles) -> str | None:
    """The dimension of terrain-following levels, if the values lie on one."""
    if dim := next((d for d in map(str, stored.dims(roles.main)) if _coordinate(stored, d)), None):
        return dim
    stated = find_stated_levels(stored, roles)
    return stated.dim if stated else None


def read_levels(
    stored: Stored, roles: Roles, dim: str, options: ReadOptions
) -> Formula | StatedLevels:
    stated = None if _coordinate(stored, dim) else find_stated_levels(stored, roles)
    return stated or _read_formula(stored, dim, options)


def _coordinate(stored: Stored, dim: str) -> str | None:
    """The name of the dimensionless coordinate along `dim`, which old ROMS files leave out."""
    for name in dict.fromkeys([dim, *stored.variables]):
        if name in stored.variables and stored.dims(name)[:1] == (dim,):
            is_bounds = name != dim and stored.variables[name].shape[1:] == (2,)
            if _STANDARD_NAME.match(stored.attr(name, "standard_name")) and not is_bounds:
                return name
    return dim if dim in _LEVEL_NAMES else None


def _read_formula(stored: Stored, dim: str, options: ReadOptions) -> Formula:
    coordinate = _coordinate(stored, dim) or dim
    is_held = coordinate in stored.variables
    listed = stored.attr(coordinate, "formula_terms") if is_held else ""
    named = dict(re.findall(r"(\w+) *: *(\w+)", listed))

    def find(term: str) -> str | None:
        own = [coordinate] if term in ("s", "sigma") else []
        # FVCOM's siglev names siglay as its sigma.
        names = [named.get(term), *_USUAL_NAMES.get(term, ()), *own]
        names = own + names if coordinate == "siglev" else names
        held = stored.variables.keys() | (() if term in ("depth", "eta") else stored.attrs.keys())
        return next((name for name in names if name in held), None)

    declared = _STANDARD_NAME.match(stored.attr(coordinate, "standard_name") if is_held else "")
    kind = "".join(declared.groups("")) if declared else _LEVEL_NAMES[dim]
    if kind in ("", "s_g1", "s_g2") or (kind == "s" and find("C")):
        kind = _stated_transform(stored, options) or kind
    needed = _FORMULAS.get(kind, _FORMULAS["s_g2"])[1]
    if missing := [term for term in (*needed, "depth") if not find(term)]:
        names = [named.get(term) or _USUAL_NAMES.get(term, (term,))[0] for term in missing]
        raise _lacking(stored, f"no {' and no '.join(names)}")
    if kind not in _FORMULAS:
        raise InputError(
            f"{stored.name}: expected Vtransform, which sets the depths of the levels, found none. "
            "The run's input file has it.",
            choices={
                "it is the original ROMS transform": {"vtransform": 1},
                "it is UCLA's or CROCO's": {"vtransform": 2},
            },
        )
    terms = {term: _term(stored, str(find(term)), dim, term in _ON_LEVELS) for term in needed}
    if kind == "sigma_z" and (count := find("nsigma")) and not terms["sigma"].isnull().any():
        # Before CF 1.9 a count, and no gaps, said where the sigma levels end.
        following = np.arange(stored.sizes[dim]) < _term(stored, count, dim, False).values
        terms["sigma"] = terms["sigma"].where(xr.Variable(dim, following))
    largest = float(abs(terms[needed[0]]).max())
    if not largest <= (2.001 if kind == "double_sigma" else 1.001):
        raise InputError(
            f"{stored.name}: expected {coordinate} as shares of the water column, found values up "
            f"to {largest:g}. Put the file on depths first."
        )
    return Formula(kind, terms, str(find("depth")), find("eta"))


def _term(stored: Stored, name: str, dim: str, on_levels: bool) -> xr.Variable:
    if name in stored.variables:
        term = stored.numbers(name)
    else:
        term = xr.Variable(dim, np.asarray(stored.attrs[name], float).ravel())
    if not on_levels:
        return xr.Variable((), term.values.flat[0])
    if term.ndim <= 1:
        term = xr.Variable(dim, term.values.ravel())
    if term.sizes.get(dim) != stored.sizes[dim]:
        raise _lacking(stored, f"no {name} for its {stored.sizes[dim]} levels")
    return term


def _lacking(stored: Stored, found: str) -> InputError:
    return InputError(
        f"{stored.name}: expected the terms that give its terrain-following levels their depths, "
        f"found {found}. Give the run's grid file too, or extract it with them."
    )


def _stated_transform(stored: Stored, options: ReadOptions) -> str | None:
    """ROMS's own word, which outranks a standard name that some versions write regardless."""
    stated = [
        options.vtransform,
        stored.numbers("Vtransform").values.flat[0] if "Vtransform" in stored.variables else None,
        stored.attrs.get("Vtransform"),
        {"NEW": 2, "OLD": 1}.get(str(stored.attrs.get("VertCoordType")).strip()),
    ]
    return next((f"s_g{int(value)}" for value in stated if value in (1, 2)), None)
