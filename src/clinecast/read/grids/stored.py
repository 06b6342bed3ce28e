"""Opens netCDF and Zarr as they are stored: nothing decoded, nothing large read, no file held."""

import math
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
from xarray.backends.netCDF4_ import NETCDF4_PYTHON_LOCK

from clinecast.errors import InputError
from clinecast.lazy import Part, as_slice, on_demand, take
from clinecast.read.sources import Source

NETCDF_MAGIC = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")
_READ_AT_ONCE_VALUES = 20_000
_SLAB_VALUES = 16_000_000
_TAIL_BYTES = 8192


@dataclass
class Stored:
    """The variables and attributes of one file, before any meaning is given to them."""

    name: str
    variables: dict[str, xr.Variable]
    attrs: dict[str, Any]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, dataset: xr.Dataset, name: str) -> "Stored":
        variables = {str(key): v.to_base_variable() for key, v in dataset.variables.items()}
        return cls(name, variables, {str(key): value for key, value in dataset.attrs.items()})

    @cached_property
    def sizes(self) -> dict[Hashable, int]:
        return {dim: size for v in self.variables.values() for dim, size in v.sizes.items()}

    @cached_property
    def is_ragged(self) -> bool:
        links = {"sample_dimension", "instance_dimension"}
        return any(links & set(variable.attrs) for variable in self.variables.values())

    def attr(self, name: str, key: str) -> str:
        """A variable's attribute as text, whether or not xarray has decoded it away."""
        variable = self.variables[name]
        return str(variable.attrs.get(key, variable.encoding.get(key, ""))).strip()

    def dims(self, name: str | None) -> tuple[Hashable, ...]:
        return self.variables[name].dims if name else ()

    def strings(self, name: str) -> xr.Variable:
        """A variable of labels as text, with any dimension of characters joined."""
        variable = self.variables[name]
        values, dims = variable.values, variable.dims
        if values.dtype == "S1" and dims:
            values, dims = np.ascontiguousarray(values).view(f"S{values.shape[-1]}"), dims[:-1]
            values = values[..., 0]
        texts = [
            v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values.flat
        ]
        return xr.Variable(dims, np.char.strip(np.array(texts, str)).reshape(values.shape))


def open_zarr(source: Source) -> Stored:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*consolidated")
            dataset = xr.open_dataset(source.path, engine="zarr", decode_cf=False, cache=False)
    except (OSError, ValueError, KeyError, TypeError) as fault:
        raise _broken(source, "Zarr store that xarray can open", fault) from fault
    stored = Stored.of(dataset, source.name)
    for name, raw in stored.variables.items():
        if name not in dataset.indexes:
            read = partial(_read_zarr, source, raw)
            stored.variables[name] = on_demand(raw.sizes, read, raw.attrs, raw.encoding, raw.dtype)
    return stored


def _read_zarr(source: Source, raw: xr.Variable, part: Part) -> np.ndarray:
    try:
        return take(raw, part)
    except (OSError, RuntimeError, ValueError) as fault:
        raise _broken(source, "whole Zarr store", fault) from fault


def open_netcdf(source: Source) -> Stored:
    with _opened(source) as file:
        if file.data_model.startswith("NETCDF3"):
            _check_length(source, file)
        variables = {name: _variable(source, v) for name, v in file.variables.items()}
        return Stored(source.name, variables, file.__dict__)


@contextmanager
def _opened(source: Source) -> Iterator[netCDF4.Dataset]:
    # The library reads a classic header in blocks, and fails in memory if one runs past the end.
    classic = source.content and source.content.startswith(b"CDF")
    memory = source.content + bytes(_TAIL_BYTES) if classic and source.content else source.content
    try:
        with NETCDF4_PYTHON_LOCK, netCDF4.Dataset(source.path, memory=memory) as file:
            file.set_auto_maskandscale(False)
            file.set_auto_chartostring(False)
            yield file
    except (OSError, RuntimeError, UnicodeError, AttributeError) as fault:
        raise _broken(source, "whole netCDF file", getattr(fault, "strerror", fault)) from fault


def _broken(source: Source, expected: str, fault: object) -> InputError:
    return InputError(
        f"{source.name}: expected a {expected}, found one that is damaged or cut short ({fault}). "
        "Download or copy it again."
    )


def _check_length(source: Source, file: netCDF4.Dataset) -> None:
    """A classic file that is cut short opens without complaint, and reads as zeros."""

    def padded(size_bytes: int) -> int:
        return -(-size_bytes // 4) * 4

    def attribute_bytes(owner: Any) -> int:
        sizes = {
            k: len(v) if isinstance(v, str | bytes) else v.nbytes for k, v in vars(owner).items()
        }
        return sum(12 + padded(len(key)) + padded(size) for key, size in sizes.items())

    offset_bytes = 4 if file.data_model == "NETCDF3_CLASSIC" else 8
    needed = 32 + attribute_bytes(file) + sum(8 + padded(len(name)) for name in file.dimensions)
    for name, variable in file.variables.items():
        needed += 24 + offset_bytes + padded(len(name)) + 4 * variable.ndim
        needed += attribute_bytes(variable) + math.prod(variable.shape) * variable.dtype.itemsize
    found = source.path.stat().st_size if source.content is None else len(source.content)
    if found < needed:
        raise _broken(source, "whole netCDF file", f"{found:,} of {needed:,} bytes")


def _variable(source: Source, stored: netCDF4.Variable) -> xr.Variable:
    dims, shape = stored.dimensions, stored.shape
    # A square matrix may name one dimension twice, which xarray cannot hold.
    dims = tuple(dim + "'" * dims[:i].count(dim) for i, dim in enumerate(dims))
    if math.prod(shape) <= _READ_AT_ONCE_VALUES or stored.dtype is str:
        return xr.Variable(dims, np.asarray(stored[...]), stored.__dict__)
    chunking = stored.chunking()
    chunks = chunking if isinstance(chunking, list) else [1] * len(dims)
    encoding = {"preferred_chunks": dict(zip(dims, chunks, strict=True))}
    read = partial(_read, source, stored.name)
    sizes: dict[Hashable, int] = dict(zip(dims, shape, strict=True))
    return on_demand(sizes, read, stored.__dict__, encoding, stored.dtype)


def _read(source: Source, name: str, part: Part) -> np.ndarray:
    with _opened(source) as file:
        variable = file[name]
        if file.data_model.startswith("NETCDF4"):
            # Each chunk is met once, and with no cache an uncompressed one is read only in part.
            variable.set_var_chunk_cache(0)
        return _slabs(variable, list(part.values()))


def _slabs(variable: netCDF4.Variable, indices: list[np.ndarray]) -> np.ndarray:
    """Scattered values through their bounding box, which is far faster than one by one."""
    spans = [int(index[-1] - index[0]) + 1 for index in indices]
    wanted = math.prod(map(len, indices))
    if math.prod(spans) > max(_SLAB_VALUES, wanted):
        axis = next(axis for axis, span in enumerate(spans) if span > 1)
        halves = np.split(indices[axis], [max(1, len(indices[axis]) // 2)])
        parts = [_slabs(variable, [*indices[:axis], h, *indices[axis + 1 :]]) for h in halves]
        return np.concatenate(parts, axis)
    values = variable[tuple(slice(index[0], index[-1] + 1) for index in indices)]
    for axis, index in enumerate(indices):
        values = values[(slice(None),) * axis + (as_slice(index - index[0]),)]
    return values
