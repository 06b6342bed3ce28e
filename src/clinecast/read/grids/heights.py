"""Heights above the bed or a datum, which are depths only once the surface is known."""

import re

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.read.grids.stored import Stored
from clinecast.read.vocabulary import units

_HEIGHT = re.compile(r"height|elevation|altitude|\babove\b")
_FROM_BED = re.compile(r"bed\b|bottom|floor")
_WATER_DEPTH = re.compile(r"sea floor depth|\b(water|bottom) depth")
_WATER_LEVEL = re.compile(r"surface (height|elevation|altitude)|water level")
_STEADY_M, _STEADY_SHARE = 1.0, 0.1
"""A surface that moves by less than either, the second of the greatest depth, is taken as level."""


def says_up(stored: Stored, name: str) -> bool:
    if positive := stored.attr(name, "positive").lower():
        return positive == "up"
    about = stored.description(name)
    return bool(_HEIGHT.search(about)) and "depth" not in about


def is_raised(stored: Stored, name: str) -> bool:
    """Whether a variable holds heights, of which most are above their zero."""
    return says_up(stored, name) and bool(np.sign(stored.sample(name)).sum() > 0)


def is_above_bed(stored: Stored, name: str) -> bool:
    says = re.search(r"above (the )?(sea ?)?(bed|bottom|floor)", stored.description(name))
    return bool(says) and units.is_unit(stored.attr(name, "units"), "depth")


def below_surface(stored: Stored, name: str, height_m: xr.Variable) -> xr.Variable:
    """Depths in metres, by the file's water depth or water level."""
    about = stored.description(name)
    wanted = _WATER_DEPTH if _FROM_BED.search(about) else _WATER_LEVEL
    for other in stored.variables if "depth" not in about else ():
        scale = stored.metres_per_unit(other)
        if other == name or not scale or not wanted.search(stored.description(other)):
            continue
        if set(stored.dims(other)) <= set(height_m.dims):
            depth_m = -height_m + stored.numbers(other) * scale
        elif (surface_m := stored.sample(other) * scale).size:
            low_m, middle_m, high_m = np.percentile(surface_m, [5, 50, 95])
            depth_m = -height_m + middle_m
            if high_m - low_m > max(_STEADY_M, _STEADY_SHARE * float(depth_m.max())):
                continue
        else:
            continue
        # Otherwise the two are not measured from the same datum.
        if (depth_m >= 0).sum() > (depth_m < 0).sum():
            stored.notes.append(f"Turned the heights of {name} into depths below {other}.")
            return depth_m.where(depth_m >= 0)
    found = (
        f"{stored.where(name)}: expected depths below the surface, found heights above "
        f"the bed or a datum (up to {float(height_m.max()):g} m), and no steady water level or "
        "water depth to measure them from."
    )
    if "depth" in about:
        raise InputError(
            f"{found} If they are depths, and its positive = 'up' is wrong, say so.",
            remedy={"names": {"depth": name}},
        )
    raise InputError(f"{found} Subtract them from the height of the surface first.")
