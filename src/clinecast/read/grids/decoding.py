"""Stored numbers to real ones: xarray unpacks them, once their fill values are put in order."""

from collections.abc import Mapping
from typing import Any

import netCDF4
import numpy as np
import xarray as xr


def unpacked(raw: np.ndarray, attrs: Mapping[Any, Any], dtype: Any = np.float32) -> np.ndarray:
    """A new array of `raw`, scaled, with declared and default fill values as NaN."""
    raw = np.asarray(raw)
    packing: dict[str, Any] = {}
    if attrs.get("_Unsigned") == "true" and raw.dtype.kind == "i":
        packing["_Unsigned"] = "true"
    if "scale_factor" in attrs or "add_offset" in attrs:
        # xarray works in the type of these two.
        packing["scale_factor"] = np.dtype(dtype).type(attrs.get("scale_factor", 1))
        packing["add_offset"] = np.dtype(dtype).type(attrs.get("add_offset", 0))
    values = raw
    if fills := [fill for fill in _fills(raw.dtype, attrs) if (raw == fill).any()]:
        packing["_FillValue"] = fills[0]
        for other in fills[1:]:  # xarray would warn of a second one at every read.
            values = np.where(values == other, fills[0], values)
    if packing:
        packed = xr.Dataset({"values": ("value", values.ravel(), packing)})
        values = xr.decode_cf(packed).variables["values"].values.reshape(raw.shape)
    with np.errstate(over="ignore"):
        return values.astype(dtype, copy=np.may_share_memory(values, raw))


def _fills(stored_as: np.dtype, attrs: Mapping[Any, Any]) -> np.ndarray:
    """xarray misses netCDF's default fill, and a 1e20 declared as double for single values."""
    if stored_as.kind not in "iuf":
        return np.array([])
    fills = [v for key in ("_FillValue", "missing_value") for v in np.ravel(attrs.get(key, []))]
    if "_FillValue" not in attrs and stored_as.itemsize > 1:
        fills.append(netCDF4.default_fillvals.get(stored_as.str[1:], np.nan))
    fills = [fill for fill in fills if not isinstance(fill, str | bytes) and fill == fill]
    with np.errstate(over="ignore", invalid="ignore"):
        typed = np.array([np.array(fill).astype(stored_as) for fill in fills], stored_as)
    return np.unique(typed if stored_as.kind == "f" else typed[typed == fills])
