"""Functions that only move elements about: each is a sum on positions, and copies nothing."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clinecast.nets.to_c.spelling import Index, Shape, strides, weighted_sum
from clinecast.nets.to_c.traced import Read, Traced, traced


def _view(x: Traced, shape: Shape, source: Callable[[Index], Sequence[str]]) -> Traced:
    return Traced(shape, x.dtype, lambda read, at: read(x, tuple(source(at))), (x,), is_free=True)


def _stand_in(shape: Shape) -> np.ndarray:
    """Takes no memory, and lets NumPy work out shapes and refuse bad ones."""
    return np.broadcast_to(False, shape)


def broadcast_to(x: Traced, shape: Shape) -> Traced:
    shape = np.broadcast_to(_stand_in(x.shape), shape).shape

    def source(at: Index) -> list[str]:
        own = at[len(shape) - x.ndim :]
        return ["0" if size == 1 else i for i, size in zip(own, x.shape, strict=True)]

    return x if shape == x.shape else _view(x, shape, source)


def broadcast_arrays(*arrays: Traced) -> list[Traced]:
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return [broadcast_to(x, shape) for x in arrays]


def permute_dims(x: Traced, axes: Sequence[int]) -> Traced:
    order = [axis % x.ndim for axis in axes]
    shape = tuple(x.shape[axis] for axis in order)
    return _view(x, shape, lambda at: [at[order.index(axis)] for axis in range(x.ndim)])


def moveaxis(x: Traced, source: int, destination: int) -> Traced:
    order = [axis for axis in range(x.ndim) if axis != source % x.ndim]
    order.insert(destination % x.ndim, source)
    return permute_dims(x, order)


def matrix_transpose(x: Traced) -> Traced:
    return moveaxis(x, -1, -2)


def reshape(x: Traced, shape: Shape) -> Traced:
    shape = _stand_in(x.shape).reshape(shape).shape

    def position(at: Index, size: int, stride: int) -> str:
        """Along one axis of `x`. New axes that lie wholly above or below it play no part."""
        overlapping = [
            (i, step, step * length)
            for i, step, length in zip(at, strides(shape), shape, strict=True)
            if length > 1 and step % (stride * size) and stride % (step * length)
        ]
        if size == 1:
            return "0"
        index, steps, ends = zip(*overlapping, strict=True)
        unit = math.gcd(stride, *steps)
        flat = weighted_sum(index, [step // unit for step in steps])
        flat = f"({flat} / {stride // unit})" if stride > unit else flat
        return f"({flat} % {size})" if ends[0] > stride * size else flat

    axes = list(zip(x.shape, strides(x.shape), strict=True))
    return _view(x, shape, lambda at: [position(at, *axis) for axis in axes])


def expand_dims(x: Traced, axis: int = 0) -> Traced:
    return reshape(x, np.expand_dims(_stand_in(x.shape), axis).shape)


def subscript(x: Traced, key: Any) -> Traced:
    """`x[key]`: whole numbers, slices, None and `...`, or else slices and one array of integers."""
    parts = list(key) if isinstance(key, tuple) else [key]
    if not any(part is ... for part in parts):
        parts.append(...)
    rest = next(place for place, part in enumerate(parts) if part is ...)
    named = sum(part is not None and part is not ... for part in parts)
    parts[rest : rest + 1] = [slice(None)] * (x.ndim - named)

    for axis, part in enumerate(parts):
        if isinstance(part, Traced | np.ndarray):
            parts[axis] = slice(None)
            if not all(isinstance(other, slice) for other in parts):
                raise TypeError("An array of positions can be traced only beside slices.")
            return take(subscript(x, tuple(parts)), part, axis=axis)

    shape = _stand_in(x.shape)[tuple(parts)].shape

    def source(at: Index) -> list[str]:
        positions, sizes, index = iter(at), iter(x.shape), []
        for part in parts:
            if part is None:
                next(positions)
            elif isinstance(part, slice):
                start, _, step = part.indices(next(sizes))
                index.append(weighted_sum([next(positions)], [step], start))
            else:
                index.append(str(part % next(sizes)))
        return index

    return _view(x, shape, source)


def unstack(x: Traced, axis: int = 0) -> tuple[Traced, ...]:
    return tuple(moveaxis(x, axis, 0))


def take(x: Traced, indices: Any, axis: int = 0) -> Traced:
    indices, first = traced(indices), axis % x.ndim
    last = first + indices.ndim
    shape = (*x.shape[:first], *indices.shape, *x.shape[first + 1 :])
    return _gathered(x, indices, shape, first, last, lambda at: at[first:last])


def take_along_axis(x: Traced, indices: Traced, axis: int = -1) -> Traced:
    axis %= x.ndim
    x = broadcast_to(x, (*indices.shape[:axis], x.shape[axis], *indices.shape[axis + 1 :]))
    return _gathered(x, indices, indices.shape, axis, axis + 1, lambda at: at)


def _gathered(
    x: Traced, indices: Traced, shape: Shape, first: int, last: int, own: Callable[[Index], Index]
) -> Traced:
    """The result's axes from `first` to `last` stand for one of `x`, which `indices` picks from."""
    if indices.dtype.kind != "i":
        raise TypeError(f"Positions must be integers, not {indices.dtype}.")

    def formula(read: Read, at: Index) -> str:
        picked = f"within({read(indices, own(at))}, {x.shape[first]})"
        return read(x, (*at[:first], picked, *at[last:]))

    return Traced(shape, x.dtype, formula, (x, indices))


def joined(arrays: Sequence[Traced], axis: int) -> Traced:
    """Arrays of one type, end to end along `axis`."""
    shape = np.concat([_stand_in(x.shape) for x in arrays], axis=axis).shape
    axis %= len(shape)
    arrays = [x for x in arrays if x.size]
    ends = np.cumsum([x.shape[axis] for x in arrays]).tolist()

    def formula(read: Read, at: Index) -> str:
        def piece(number: int) -> str:
            x, start = arrays[number], ends[number] - arrays[number].shape[axis]
            along = "0" if x.shape[axis] == 1 else weighted_sum([at[axis]], [1], -start)
            return read(x, (*at[:axis], along, *at[axis + 1 :]))

        if at[axis].isdigit():
            return piece(sum(end <= int(at[axis]) for end in ends))
        tests = [f"{at[axis]} < {end} ? {piece(number)} : " for number, end in enumerate(ends[:-1])]
        return f"({''.join(tests)}{piece(len(arrays) - 1)})"

    shares = tuple(x.shape[axis] / ends[-1] for x in arrays)
    return Traced(shape, arrays[0].dtype, formula, tuple(arrays), shares)
