"""Opens netCDF and Zarr as they are stored: nothing decoded, nothing large read, no file held."""

import io
import math
import mmap
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends import CachingFileManager, NetCDF4DataStore

from clinecast.core.errors import InputError
from clinecast.core.lazy import Part, on_demand, take
from clinecast.core.netcdf_lock import netcdf_lock
from clinecast.read.grids.classic_length import needed_bytes
from clinecast.read.grids.stored import Stored
from clinecast.read.sources import Source

_HDF5_MAGIC = b"\x89HDF"
NETCDF_MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", _HDF5_MAGIC)
_READ_AT_ONCE_VALUES = 20_000
_SLAB_VALUES = 16_000_000
_TAIL_BYTES = 8192
_CHECKED_PER_AXIS = 5


def open_arrays(source: Source) -> Stored:
    is_store = not source.address and source.path.is_dir()
    return _open_zarr(source) if is_store else open_netcdf(source)


def _open_zarr(source: Source) -> Stored:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*consolidated")
            datasets = xr.open_groups(source.path, engine="zarr", decode_cf=False, cache=False)
    except (OSError, ValueError, KeyError, TypeError) as fault:
        raise _broken(source, "Zarr store that xarray can open", fault) from fault
    groups = {path: Stored.of(dataset, source.name) for path, dataset in datasets.items()}
    for path, group in groups.items():
        for name in set(group.variables) - set(datasets[path].indexes):
            raw = group.variables[name]
            read = partial(_read_zarr, source, raw)
            # `on_demand` holds neither text nor times, which xarray itself reads late.
            if raw.dtype.kind not in "TMm":
                lazy = on_demand(raw.sizes, read, raw.attrs, raw.encoding, raw.dtype)
                group.variables[name] = lazy
    return _rooted(groups)


def _read_zarr(source: Source, raw: xr.Variable, part: Part) -> np.ndarray:
    try:
        return take(raw, part)
    except (OSError, RuntimeError, ValueError) as fault:
        raise _broken(source, "whole Zarr store", fault) from fault


def open_netcdf(source: Source) -> Stored:
    """From a path, from the bytes of an archive's member, or from an OPeNDAP address."""
    memory = source.content or None
    if memory and memory.startswith(b"CDF"):
        # The library reads a classic header in blocks, and fails if one runs past the end.
        memory += bytes(_TAIL_BYTES)
    place = source.address or str(source.path)
    opener: Any = netCDF4.Dataset if memory or source.address else _open_unshared
    file = CachingFileManager(opener, place, mode="r", kwargs={"memory": memory})
    groups = {}
    with _reading(source, file), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate dimension names")
        root = file.acquire()
        if root.data_model.startswith("NETCDF3") and not source.address:
            _check_length(source)
        for path in _group_paths(root):
            raws, attrs = NetCDF4DataStore(file, group=path, mode="r", lock=False).load()
            variables = {name: _variable(source, file, raw) for name, raw in raws.items()}
            groups[path] = Stored(source.name, variables, dict(attrs))
    return _rooted(groups)


def _open_unshared(path: str, mode: str, memory: None) -> netCDF4.Dataset:
    """HDF5 shares a file among all that have it open, and one with text crashes when any closes it.

    The caller may well have it open in xarray (HDFGroup/hdf5 issue 5359). Mapped, it is not shared.
    """
    with Path(path).open("rb") as file:
        if file.read(len(_HDF5_MAGIC)) != _HDF5_MAGIC:
            return netCDF4.Dataset(path)
        mapped: Any = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return netCDF4.Dataset(path, memory=mapped)


def _group_paths(group: netCDF4.Dataset) -> list[str]:
    return [group.path, *(path for child in group.groups.values() for path in _group_paths(child))]


def _rooted(groups: dict[str, Stored]) -> Stored:
    root = groups.pop("/")
    root.groups = groups
    return root


@contextmanager
def _reading(source: Source, file: CachingFileManager) -> Iterator[None]:
    """xarray locks reads of values only, and would keep 128 files open, each with its caches."""
    try:
        with netcdf_lock(), _no_chunk_cache(), closing(file):
            yield
    except (OSError, RuntimeError, UnicodeError, AttributeError) as fault:
        cause = getattr(fault, "strerror", fault)
        if source.address:
            raise InputError(
                f"{source.name}: expected an OPeNDAP data set, but the server failed to give it "
                f"({cause}). Try again later, or ask for less with `region` and `period`."
            ) from fault
        raise _broken(source, "whole netCDF file", cause) from fault


@contextmanager
def _no_chunk_cache() -> Iterator[None]:
    """Each chunk is met once, and with no cache an uncompressed one is read only in part."""
    usual = netCDF4.get_chunk_cache()
    netCDF4.set_chunk_cache(1)  # Zero means the default.
    try:
        yield
    finally:
        netCDF4.set_chunk_cache(*usual)


def _broken(source: Source, expected: str, fault: object) -> InputError:
    return InputError(
        f"{source.name}: expected a {expected}, found one that is damaged or cut short ({fault}). "
        "Download or copy it again."
    )


def _check_length(source: Source) -> None:
    with io.BytesIO(source.content) if source.content else source.path.open("rb") as file:
        needed, found = needed_bytes(file), file.seek(0, io.SEEK_END)
    if found < needed:
        raise _broken(source, "whole netCDF file", f"{found:,} of {needed:,} bytes")


def _variable(source: Source, file: CachingFileManager, raw: xr.Variable) -> xr.Variable:
    # A square matrix may name one dimension twice, which xarray cannot work with.
    raw.dims = tuple(f"{dim}" + "'" * raw.dims[:i].count(dim) for i, dim in enumerate(raw.dims))
    if raw.size <= _READ_AT_ONCE_VALUES or raw.dtype.kind == "O":
        return xr.Variable(raw.dims, _values(source, raw), raw.attrs)
    chunks = raw.encoding.get("chunksizes") or [1] * raw.ndim
    encoding = {"preferred_chunks": dict(zip(raw.dims, chunks, strict=True))}
    return on_demand(raw.sizes, partial(_read, source, file, raw), raw.attrs, encoding, raw.dtype)


def _read(source: Source, file: CachingFileManager, raw: xr.Variable, part: Part) -> np.ndarray:
    with _reading(source, file):
        return _slabs(source, raw, part)


def _slabs(source: Source, raw: xr.Variable, part: Part) -> np.ndarray:
    """Scattered values through their bounding box: the library would read them one by one."""
    box = {dim: slice(index[0], index[-1] + 1) for dim, index in part.items()}
    wanted = math.prod(map(len, part.values()))
    slab = raw[box]
    if slab.size > max(_SLAB_VALUES, wanted):
        dim = next(dim for dim in box if len(part[dim]) > 1)
        halves = [_slabs(source, raw, {**part, dim: half}) for half in np.array_split(part[dim], 2)]
        return np.concatenate(halves, raw.get_axis_num(dim))
    values = _values(source, slab)
    for axis, index in enumerate(part.values()):
        if len(index) < values.shape[axis]:
            values = values.take(index - index[0], axis)
    return values


def _values(source: Source, raw: xr.Variable) -> np.ndarray:
    """If a server's answer is cut short, the library gives stray memory and no error.

    So a thin sample of the values is asked for again, and must agree.
    """
    values = raw.values
    if source.address and values.size and values.dtype.kind in "iuf":
        sample = tuple(slice(None, None, -(-size // _CHECKED_PER_AXIS)) for size in raw.shape)
        if not np.array_equal(raw[sample].values, values[sample], equal_nan=True):
            raise OSError(0, "its answer was cut short")
    return values
