"""The array API namespace of traced arrays: as much of the standard as the buoy's code uses."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from clinecast.nets.to_c import elementwise, reductions, views
from clinecast.nets.to_c.elementwise import SPELLINGS, apply, astype, promoted
from clinecast.nets.to_c.spelling import Shape
from clinecast.nets.to_c.traced import Traced, constant, traced

_AS_IN_NUMPY = ("nan", "inf", "pi", "bool", "int32", "int64", "float32", "float64")


def __getattr__(name: str) -> Any:
    if name in _AS_IN_NUMPY:
        return getattr(np, name)
    if name in SPELLINGS:
        return partial(apply, name)
    for module in (reductions, views, elementwise):
        function = getattr(module, name, None)
        if getattr(function, "__module__", None) == module.__name__:
            return function
    raise AttributeError(f"{name} cannot be traced yet: add it to {__package__}.")


def asarray(values: Any, dtype: Any = None, device: None = None) -> Traced:
    return traced(values) if dtype is None else astype(values, dtype)


def full(shape: Shape, value: Any, dtype: Any = None, device: None = None) -> Traced:
    return views.broadcast_to(constant(value, dtype), shape)


def zeros_like(x: Traced) -> Traced:
    return full(x.shape, 0, x.dtype)


def clip(x: Traced, min: Any = None, max: Any = None) -> Traced:
    x = x if min is None else apply("maximum", x, min)
    return x if max is None else apply("minimum", x, max)


def round(x: Traced) -> Traced:
    return apply("rint", x)


def concat(arrays: Sequence[Any], axis: int = 0) -> Traced:
    return views.joined(promoted(*arrays), axis)


def stack(arrays: Sequence[Any], axis: int = 0) -> Traced:
    return concat([views.expand_dims(traced(x), axis) for x in arrays], axis)
