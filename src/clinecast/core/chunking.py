"""Cuts a Record into Dask blocks that follow the way its input is stored."""

import math
import uuid
from collections.abc import Hashable, Iterable

import xarray as xr

BLOCK_BYTES = 32e6


def storage_chunks(record: xr.Dataset) -> dict[Hashable, int]:
    """The piece of the input that is best read whole, its slowest dimension first."""
    temperature = record.temperature.variable
    if temperature.chunks:
        return {dim: max(sizes) for dim, sizes in temperature.chunksizes.items()}
    stored, sizes = temperature.encoding.get("preferred_chunks", {}), temperature.sizes
    return {dim: min(sizes[dim], stored.get(dim, 1)) for dim in {**stored, **sizes} if dim in sizes}


def in_blocks(
    record: xr.Dataset, whole: Iterable[Hashable] = ("depth",), block_bytes: float = BLOCK_BYTES
) -> xr.Dataset:
    """`record` in Dask blocks that span the `whole` dimensions and follow the input's layout."""
    sizes, whole = dict(record.temperature.sizes), set(whole)
    stored = storage_chunks(record)
    free = [dim for dim in stored if dim not in whole]
    block = sizes | {dim: stored[dim] for dim in free}

    def room() -> float:
        return block_bytes / (4 * math.prod(block.values()))

    for dim in free:
        # A stored chunk is split, and so read more than once, only when far too large.
        if room() < 1 / 4:
            block[dim] = max(1, int(block[dim] * room() * 4))
    for dim in reversed(free):
        block[dim] = min(sizes[dim], block[dim] * max(1, int(room())))
    # Naming the blocks by a hash would mean reading or pickling the whole input.
    blocks = record.drop_vars(list(record.coords)).chunk(block, token=uuid.uuid4().hex)
    return record.assign({name: blocks[name].variable for name in record.data_vars})
