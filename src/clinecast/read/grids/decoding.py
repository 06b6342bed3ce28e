"""Stored numbers to real ones: packing and fill values."""

from collections.abc import Mapping
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from clinecast.read.grids.stored import Stored


def unpacked(raw: np.ndarray, attrs: Mapping[Any, Any], dtype: Any = np.float32) -> np.ndarray:
    """A new array of `raw`, scaled, with declared and default fill values as NaN."""
    fills = [v for key in ("_FillValue", "missing_value") for v in np.ravel(attrs.get(key, []))]
    if "_FillValue" not in attrs and raw.dtype.itemsize > 1:
        fills.append(netCDF4.default_fillvals.get(raw.dtype.str[1:], np.nan))
    unsigned = attrs.get("_Unsigned") == "true" and raw.dtype.kind == "i"
    signed = raw.view(raw.dtype.str.replace("i", "u")) if unsigned else raw
    with np.errstate(over="ignore", invalid="ignore"):
        values = np.array(signed, dtype)
        for fill in {fill for fill in fills if not isinstance(fill, str | bytes) and fill == fill}:
            filled = raw == (raw.dtype.type(fill) if raw.dtype.kind == "f" else fill)
            if filled.any():
                np.copyto(values, np.nan, where=filled)
    if "scale_factor" in attrs:
        values *= float(attrs["scale_factor"])
    if "add_offset" in attrs:
        values += float(attrs["add_offset"])
    return values


def numbers(stored: Stored, name: str) -> xr.Variable:
    """A small variable, read now, as float64."""
    variable = stored.variables[name]
    return xr.Variable(variable.dims, unpacked(variable.values, variable.attrs, np.float64))
