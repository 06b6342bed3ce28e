"""A model's levels whose heights, depths or thicknesses a variable gives for every value."""

import re
from dataclasses import dataclass

import numpy as np

from clinecast.read.grids.decoding import unpacked
from clinecast.read.grids.heights import says_up
from clinecast.read.grids.roles import Roles
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary.units import is_unit

_HEIGHT = re.compile(r"^(zval|zcor|zcoordinates|zc|zcn) |\bz.coordinate")
_THICKNESS = re.compile(r"^(thknss|thkcello|layer thickness) |(cell|ocean layer) thickness")
"""These are stored from the surface down, which GOTM's and GETM's `h` is not."""
_TOPS = re.compile(r"\blayer heights?\b")
"""Lake models stack layers from the bed, and the top of the last one is the surface."""
_FLOORS = ("h", "depth", "bathymetry", "deptho")
_SURFACES = ("zeta", "elev", "elevation", "ssh", "zos")


@dataclass
class StatedLevels:
    name: str
    dim: str
    kind: str
    """Height above the datum, depth below the surface, thickness, or top above the bed."""
    floor: str | None
    surface: str | None


def find_stated_levels(stored: Stored, roles: Roles) -> StatedLevels | None:
    """None for observations, whose depths are kept as they were measured."""
    own, time = set(stored.dims(roles.main)), set(stored.dims(roles.time))
    places = {*stored.dims(roles.lat), *stored.dims(roles.lon)} - time
    if len(own) < 3 or len(time) > 1 or "featureType" in stored.attrs:
        return None

    def horizontal(names: tuple[str, ...]) -> str | None:
        held = [n for n in names if n in stored.variables and _is_length(stored, n)]
        return next((n for n in held if n not in own and set(stored.dims(n)) < own), None)

    floor, surface = horizontal(_FLOORS), horizontal(_SURFACES)
    places = (places or {*stored.dims(floor), *stored.dims(surface)}) & own - time
    if len(levels := own - places - time) != 1 or not places:
        return None
    dim = str(levels.pop())
    if stored.sizes[dim] == 1 and roles.depth_m is not None:
        return None
    floor = None if dim in stored.dims(floor) else floor
    if dim in stored.variables and stored.dims(dim) == (dim,):
        if is_unit(stored.attr(dim, "units"), "depth") or dim.lower().startswith(("dep", "pres")):
            return None
    elif stored.dims(roles.vertical) == (dim,):
        return None
    is_model = bool(surface) or sum(stored.sizes[place] > 1 for place in places) > 1
    kinds = {
        name: "top"
        if not (floor or surface) and _are_tops(stored, name, dim)
        else _kind(stored, name, dim, is_model)
        for name, variable in stored.variables.items()
        if set(variable.dims) | time == own | time and _is_length(stored, name)
    }
    found = [StatedLevels(n, dim, kind, floor, surface) for n, kind in kinds.items() if kind]
    return min(found, key=lambda one: one.kind == "thickness", default=None)


def _is_length(stored: Stored, name: str) -> bool:
    unit = stored.attr(name, "units")
    return stored.is_numeric(name) and (not unit or is_unit(unit, "depth"))


def _are_tops(stored: Stored, name: str, dim: str) -> bool:
    if not _TOPS.search(stored.description(name)):
        return False
    raw = stored.variables[name]
    column = unpacked(raw.isel({d: 0 for d in raw.dims if d != dim}).values, raw.attrs)
    return bool((np.diff(column[np.isfinite(column)], prepend=0) > 0).all())


def _kind(stored: Stored, name: str, dim: str, is_model: bool) -> str:
    about, found = stored.description(name), stored.meaning(name)
    if _THICKNESS.search(about):
        return "thickness" if _starts_at_surface(stored, dim) else ""
    is_depth = found.role == "depth" and stored.attr(name, "units")
    is_vertical = _HEIGHT.search(about) or (is_model and is_depth)
    if not is_vertical or re.search("bottom|floor|bed", about):
        return ""
    values = stored.sample(name)
    is_up = says_up(stored, name) or (_HEIGHT.search(about) and not stored.attr(name, "positive"))
    return "height" if is_up or (values < 0).sum() > (values > 0).sum() else "depth"


def _starts_at_surface(stored: Stored, dim: str) -> bool:
    """Thicknesses give no depths once the layers above them have been cut away."""
    if dim not in stored.variables:
        return True
    numbers = stored.sample(dim)
    is_cut = (numbers % 1 == 0).all() and (numbers != range(1, len(numbers) + 1)).any()
    from_zero = (numbers == range(len(numbers))).all()
    return bool(from_zero or not is_cut) and stored.attr(dim, "positive") != "up"
