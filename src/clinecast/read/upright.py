"""Refuses a result that is upside down, where its file did not say which way is down."""

import re

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, take
from clinecast.core.record import MEASURED
from clinecast.read.reading import ReadOptions

SAYS_DOWN = re.compile(r"(?i)dep|pres|dbar")
_TIMES, _PLACES = 24, 16
_LIGHTER_KG_M3 = 0.3
_WARMER_DEGC, _WARM_DEGC = 4.0, 14.0
"""Salt keeps warm water under cold in polar seas, fjords and shelf winters, but none this warm."""


def check_upright(result: xr.Dataset, name: str, title: str, options: ReadOptions) -> None:
    """`title` is that of the variable or column that was taken for depth."""
    vertical = "pressure" if "pressure" in result.dims else "depth"
    if {"depth", "pressure"} & set(options.names) or result.sizes[vertical] < 2:
        return
    part = {vertical: np.arange(result.sizes[vertical])} | _some_columns(result, vertical)
    degc, *salinity = (
        take(result[role].variable, part).reshape(result.sizes[vertical], -1).astype(float)
        for role in MEASURED
        if role in result
    )
    if salinity and np.isfinite(degc + salinity[0]).any():
        import gsw

        top, bottom = _ends(gsw.sigma0(gsw.SR_from_SP(salinity[0]), degc))
        is_upside_down = top - bottom > _LIGHTER_KG_M3
        found = f"{top - bottom:.1f} kg/m3 lighter"
    else:
        top, bottom = _ends(degc)
        is_upside_down = bottom - top > _WARMER_DEGC and bottom > _WARM_DEGC
        found = f"{bottom - top:.1f} degC warmer"
    if is_upside_down:
        raise InputError(
            f"{name}: expected {title} to be a depth, found that the water would then be {found} "
            "at the bottom than at the top. It is likely a height above the bed or a datum: "
            "subtract it from the height of the surface first.",
            choices={"it is a depth after all": {"names": {"depth": title}}},
        )


def _some_columns(result: xr.Dataset, vertical: str) -> Part:
    """Times from the whole span, and a block of places in the middle."""
    part: Part = {}
    for dim, size in result["temperature"].sizes.items():
        if dim in ("time", "profile"):
            part[dim] = np.unique(np.linspace(0, size - 1, _TIMES).astype(int))
        elif dim != vertical:
            part[dim] = np.arange(size)[max(size - _PLACES, 0) // 2 :][:_PLACES]
    return part


def _ends(values: np.ndarray) -> tuple[float, float]:
    """The means of the first and of the last value of each column that has two."""
    values = values[:, np.isfinite(values).sum(0) > 1]
    if not values.size:
        return np.nan, np.nan
    top, bottom = (
        np.take_along_axis(rows, np.isfinite(rows).argmax(0)[None], 0).mean()
        for rows in (values, values[::-1])
    )
    return float(top), float(bottom)
