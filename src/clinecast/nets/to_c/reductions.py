"""Functions along an axis. All are made of one kind of loop, which combines terms in order.

So sorting and searching take the square of an axis's length, which suits a few hundred at most.
"""

from typing import Any

import numpy as np

from clinecast.nets.to_c.elementwise import apply, astype, spelling, where
from clinecast.nets.to_c.spelling import literal
from clinecast.nets.to_c.traced import Fold, Traced, constant, traced
from clinecast.nets.to_c.views import expand_dims, moveaxis, reshape

_LARGEST_INTEGER = 2**31 - 1


def _reduced(name: str, start: Any, x: Traced, axis: int | None, keepdims: bool) -> Traced:
    terms = reshape(x, (-1,)) if axis is None else moveaxis(x, axis, -1)
    fold = Fold(terms.shape[-1], literal(start, x.dtype), spelling(name, x.dtype))
    result = Traced(
        terms.shape[:-1], x.dtype, lambda read, at: read(terms, at), (terms,), fold=fold
    )
    if not keepdims:
        return result
    return reshape(result, (1,) * x.ndim) if axis is None else expand_dims(result, axis)


def _largest(x: Traced) -> float:
    return np.inf if x.dtype.kind == "f" else _LARGEST_INTEGER


def sum(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return _reduced("add", 0, x if x.dtype.kind == "f" else astype(x, int), axis, keepdims)


def max(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return _reduced("maximum", -_largest(x), x, axis, keepdims)


def min(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return _reduced("minimum", _largest(x), x, axis, keepdims)


def any(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return _reduced("logical_or", False, astype(x, bool), axis, keepdims)


def all(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return _reduced("logical_and", True, astype(x, bool), axis, keepdims)


def mean(x: Traced, axis: int | None = None, keepdims: bool = False) -> Traced:
    return sum(x, axis, keepdims) / (x.size if axis is None else x.shape[axis])


def matmul(left: Any, right: Any) -> Traced:
    left, right = traced(left), traced(right)
    if right.ndim == 1:
        return sum(left * right, axis=-1)
    if left.ndim == 1:
        return sum(left[:, None] * right, axis=-2)
    return sum(left[..., None] * right[..., None, :, :], axis=-2)


def arange(stop: int, device: None = None) -> Traced:
    return Traced((stop,), np.dtype(int), lambda read, at: at[0], is_free=True)


def cumulative_sum(x: Traced, include_initial: bool = False) -> Traced:
    """Of a vector."""
    (length,) = x.shape
    counts = arange(length + 1) if include_initial else arange(length) + 1
    return sum(where(arange(length) < counts[:, None], x, constant(0, x.dtype)), axis=-1)


def searchsorted(ordered: Traced, values: Any, side: str = "left") -> Traced:
    """Neither may hold NaN."""
    before = {"left": "less", "right": "less_equal"}[side]
    return sum(apply(before, ordered, traced(values)[..., None]), axis=-1)


def argmin(x: Traced) -> Traced:
    """Of a vector: the first of equals, or the first NaN."""
    (length,) = x.shape
    return min(where((x == min(x)) | apply("isnan", x), arange(length), length))


def argsort(x: Traced, axis: int = -1, stable: bool = True) -> Traced:
    """Always stable, with NaN last."""
    keys = moveaxis(x, axis, -1)
    return moveaxis(_in_order(arange(keys.shape[-1]), keys), -1, axis)


def sort(x: Traced, axis: int = -1, stable: bool = True) -> Traced:
    keys = moveaxis(x, axis, -1)
    return moveaxis(_in_order(keys, keys), -1, axis)


def _in_order(values: Traced, keys: Traced) -> Traced:
    """Along the last axis. A key's rank is the count of those that go ahead of it."""
    places = arange(keys.shape[-1])
    own, other = keys[..., None], keys[..., None, :]
    ahead_if_earlier, ahead_if_later = other <= own, other < own
    if keys.dtype.kind == "f":
        is_last = apply("isnan", own)
        ahead_if_earlier |= is_last
        ahead_if_later |= is_last & ~apply("isnan", other)
    rank = sum(where(places < places[:, None], ahead_if_earlier, ahead_if_later), axis=-1)
    return sum(where(rank[..., None, :] == places[:, None], values[..., None, :], 0), axis=-1)
