"""Variables that read only the part asked for, with no task graph behind them."""

import copy
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import xarray as xr

Part = dict[Hashable, np.ndarray]
"""Increasing indices along each dimension."""
_NO_DECODING: dict[str, Any] = dict.fromkeys(
    ("mask_and_scale", "decode_times", "decode_timedelta", "concat_characters", "decode_coords"),
    False,
)


class _OnDemand:
    """The least of a duck array: NumPy's indexing, answered by `read`."""

    def __init__(
        self, sizes: Mapping[Hashable, int], read: Callable[[Part], np.ndarray], dtype: Any
    ) -> None:
        self.dims, self.shape, self.ndim = tuple(sizes), tuple(sizes.values()), len(sizes)
        self.read, self.dtype = read, np.dtype(dtype)

    def __array_function__(self, *_: Any) -> Any:
        return NotImplemented

    def __deepcopy__(self, _memo: Any) -> "_OnDemand":
        """Nothing here changes, and `read` may hold thousands of files."""
        return self

    def __getitem__(self, key: tuple[Any, ...]) -> np.ndarray:
        """Reads each row that `key` touches once, then puts the values in the order asked for."""
        key = tuple(index for index in key if index is not Ellipsis)
        part: Part = {}
        within: list[Any] = []
        for dim, size, index in zip(self.dims, self.shape, key, strict=True):
            if isinstance(index, slice):
                rows = range(size)[index]
                order = slice(None, None, 1 if rows.step > 0 else -1)
                part[dim] = np.arange(rows.start, rows.stop, rows.step)[order]
                within.append(order)
            else:
                wanted = _without_repeats(np.asarray(index)) % size
                part[dim] = np.unique(wanted)
                found = np.searchsorted(part[dim], wanted)
                within.append(np.broadcast_to(found, np.shape(index)) if found.ndim else found)
        shape = tuple(map(len, part.values()))
        values = np.empty(shape, self.dtype) if 0 in shape else self.read(part).reshape(shape)
        return np.asarray(values if _keeps_all(within, shape) else values[tuple(within)])


def _without_repeats(index: np.ndarray) -> np.ndarray:
    """A broadcast array as it was before: to transpose, xarray gives an index for every value."""
    return index[tuple(slice(None) if stride else slice(1) for stride in index.strides)]


def _keeps_all(key: list[Any], shape: tuple[int, ...]) -> bool:
    """Whether `key` takes everything in order, as `np.ix_` spells it, which needs no copy."""
    whole = np.ix_(*map(np.arange, shape))
    return all(map(np.array_equal, key, whole))


def on_demand(
    sizes: Mapping[Hashable, int],
    read: Callable[[Part], np.ndarray],
    attrs: Mapping[Any, Any] | None = None,
    encoding: Mapping[Any, Any] | None = None,
    dtype: Any = np.float32,
) -> xr.Variable:
    """A variable whose values `read` gives when they are needed. `read` must be picklable."""
    template, blank = _template(tuple(sizes.items()), np.dtype(dtype))
    # A copy with its own reader in the blank's place costs far less than a call of decode_cf.
    variable = copy.deepcopy(template, {id(blank): _OnDemand(sizes, read, dtype)})
    variable.attrs, variable.encoding = dict(attrs or {}), dict(encoding or {})
    return variable


@lru_cache(maxsize=64)
def _template(
    sizes: tuple[tuple[Hashable, int], ...], dtype: np.dtype
) -> tuple[xr.Variable, _OnDemand]:
    """With nothing to decode, decode_cf only puts off all indexing until values are asked for."""
    blank = _OnDemand(dict(sizes), _no_reader, dtype)
    dataset = xr.Dataset({"values": xr.Variable(blank.dims, blank)})
    return xr.decode_cf(dataset, **_NO_DECODING).variables["values"], blank


def _no_reader(_part: Part) -> np.ndarray:
    raise RuntimeError("A template of a lazy variable was read in place of its copy.")


def as_slice(index: np.ndarray) -> slice | np.ndarray:
    """`index` as a slice, which needs no copy, if it is one unbroken run."""
    unbroken = len(index) and (np.diff(index) == 1).all()
    return slice(int(index[0]), int(index[-1]) + 1) if unbroken else index


def _computed(variable: xr.Variable) -> xr.Variable:
    """Here and now, since this may be inside a Dask task; unless a cluster holds the data."""
    distributed = sys.modules.get("distributed")
    held = distributed and distributed.futures_of(variable.data)
    return variable.compute(scheduler=held[0].client if held else "synchronous")


def take(variable: xr.Variable, part: Part, dims: Sequence[Hashable] | None = None) -> np.ndarray:
    """The values of `variable` in `part`, ready to broadcast on `dims` (default: the part's)."""
    piece = variable[tuple(as_slice(part[d]) if d in part else slice(None) for d in variable.dims)]
    values = (_computed(piece) if piece.chunks else piece).values
    dims = list(part if dims is None else dims)
    values = values.transpose([variable.dims.index(d) for d in dims if d in variable.dims])
    return np.expand_dims(values, [i for i, d in enumerate(dims) if d not in variable.dims])
