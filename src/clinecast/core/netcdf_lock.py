"""The netCDF library is not thread-safe, so every call into it is made under one lock."""

from functools import cache
from typing import Any

from xarray.backends import NetCDF4DataStore

_EMPTY_FILE = b"CDF\x01" + bytes(8192)


@cache
def netcdf_lock() -> Any:
    """xarray's own, since the caller's Datasets may be reading in other threads meanwhile."""
    store = NetCDF4DataStore.open(_EMPTY_FILE)
    store.close()
    return store.lock
