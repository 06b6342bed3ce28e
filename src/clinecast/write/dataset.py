"""Writes a result as netCDF or Zarr, streaming any Dask arrays in one pass."""

import errno
import math
import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from clinecast.core.netcdf_lock import netcdf_lock
from clinecast.write.atomic import atomic_output, check_output
from clinecast.write.cluster import active_client, dask_work, scratch_folder
from clinecast.write.conventions import as_cf
from clinecast.write.own_store import SEAL, seal

_CHUNK_BYTES = 4e6


def write_result(result: xr.Dataset, path: Path) -> None:
    """Write `result`, computing its lazy parts on the cluster or on this machine's threads."""
    if result.chunks and active_client():
        with scratch_folder(path):
            pass  # Making one refuses, before any work, a folder that the workers cannot see.
    with dask_work(f"Writing {path.name}") if result.chunks else nullcontext():
        write_dataset(result, path)


def write_dataset(dataset: xr.Dataset, path: str | os.PathLike[str]) -> None:
    """Write CF netCDF or, if `path` ends in .zarr, Zarr: whole or not at all."""
    path = Path(path)
    check_output(path, size_bytes=dataset.nbytes)
    dataset = as_cf(dataset)
    dataset.attrs.pop(SEAL, None)  # That of an input, which says nothing of this result.
    lazy = [name for name, variable in dataset.variables.items() if variable.chunks is not None]
    with atomic_output(path) as draft:
        if path.suffix.lower() == ".zarr":
            _write_zarr(dataset, draft)
            seal(draft)
        elif lazy and active_client():
            # Workers cannot share an HDF5 file. They write Zarr, which this process then copies.
            store = draft.with_name(f"{draft.name}.zarr")
            _write_zarr(dataset, store, compressors=None)
            stored = xr.open_zarr(store, decode_cf=False, consolidated=False)
            for name in lazy:
                dataset[name].data = stored[name].data
            _write_netcdf(dataset, draft, scheduler="threads")
        else:
            _write_netcdf(dataset, draft)


@contextmanager
def _own_threads() -> Iterator[None]:
    """After an error or Ctrl-C, waits for running tasks, so that none writes to what is cleared."""
    import dask
    from dask.system import CPU_COUNT

    threads = ThreadPoolExecutor(dask.config.get("num_workers", None) or CPU_COUNT)
    with threads, dask.config.set(pool=dask.config.get("pool", None) or threads):
        yield


def _write_zarr(dataset: xr.Dataset, path: Path, **array_options: Any) -> None:
    from clinecast.write.shared_store import SharedStore

    dataset = dataset.copy()
    for name, variable in dataset.variables.items():
        if variable.dtype.kind == "U":
            dataset[name] = variable.astype(object)
        elif variable.chunks:
            # Equal blocks, a stored chunk each, let workers write side by side with no lock.
            dataset[name] = variable.chunk({d: max(c) for d, c in variable.chunksizes.items()})
            dataset[name].encoding = dict(array_options)
        elif name in dataset.dims:
            variable.encoding = {"_FillValue": None}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Consolidated metadata")
        with _own_threads():
            dataset.to_zarr(SharedStore(path), mode="w-", zarr_format=3)


def _write_netcdf(dataset: xr.Dataset, path: Path, **compute: Any) -> None:
    # `to_netcdf` takes twice as long, and defines variables without holding the library's lock.
    try:
        with netcdf_lock():
            file = netCDF4.Dataset(path, "w")
        try:
            with netcdf_lock():
                pending = _lay_out(dataset, file)
            if pending:
                import dask.array

                sources, targets = zip(*pending, strict=True)
                with _own_threads():
                    dask.array.store(list(sources), list(targets), lock=netcdf_lock(), **compute)
        finally:
            with netcdf_lock():
                file.close()
    except RuntimeError as fault:
        if not str(fault).startswith("NetCDF"):
            raise
        message = f"could not write {path.name} ({fault}). Is the disk full?"
        raise OSError(errno.EIO, message) from fault


class _Target:
    """Hides a netCDF variable from Dask, which would try to pickle it to name its tasks."""

    def __init__(self, variable: netCDF4.Variable) -> None:
        self.variable = variable

    def __setitem__(self, key: Any, values: np.ndarray) -> None:
        self.variable[key or ...] = values

    def __dask_tokenize__(self) -> int:
        return id(self)


def _lay_out(dataset: xr.Dataset, file: netCDF4.Dataset) -> list[tuple[Any, _Target]]:
    """Write all that is in memory, and return each Dask array with its place in the file."""
    file.setncatts(dataset.attrs)
    # NCO and CDO append along an unlimited dimension, and CF lets any other follow it.
    growing = next((dim for dim in ("init", "time") if dim in dataset.dims), None)
    for dim, size in dataset.sizes.items():
        file.createDimension(str(dim), None if dim == growing else size)
    pending: list[tuple[Any, _Target]] = []
    ready: list[tuple[Any, _Target]] = []
    for name, variable in dataset.variables.items():
        dims, data, attrs = list(map(str, variable.dims)), variable.data, variable.attrs
        if variable.dtype.kind == "U":
            encoded = np.asarray(np.char.encode(data, "utf-8"))
            data = encoded[..., np.newaxis].view("S1")
            dims.append(file.createDimension(f"{name}_length", data.shape[-1]).name)
            attrs = attrs | {"_Encoding": "utf-8"}
        lazy = not isinstance(data, np.ndarray | np.generic)
        chunked = (lazy and dims) or growing in dims
        gaps = data.dtype.kind == "f" and name not in dataset.dims
        target = file.createVariable(
            str(name),
            data.dtype.str[1:],
            dims,
            fill_value=False,  # Every value is written, so filling first would double the work.
            chunksizes=_chunk_shape(data) if chunked else None,
        )
        target.set_auto_maskandscale(False)
        target.set_auto_chartostring(False)
        target.setncatts(attrs | ({"_FillValue": data.dtype.type(np.nan)} if gaps else {}))
        # Whole chunks are written, so a cache would only hold memory. Zero means the default.
        if chunked:
            target.set_var_chunk_cache(1)
        (pending if lazy else ready).append((data, _Target(target)))
    # Defining a variable after a write makes the library flush the file.
    for data, place in ready:
        place[tuple(map(slice, data.shape))] = data
    return pending


def _chunk_shape(data: Any) -> list[int]:
    """One block, cut along its first dimensions until it is small."""
    shape = [max(size, 1) for size in getattr(data, "chunksize", data.shape)]
    for axis in range(len(shape)):
        excess = math.prod(shape) * data.dtype.itemsize / _CHUNK_BYTES
        if excess > 1:
            # Only a divisor lets every block fill whole chunks.
            sizes = range(1, int(shape[axis] / excess) + 1)
            shape[axis] = max((size for size in sizes if shape[axis] % size == 0), default=1)
    return shape
