"""How C spells types, numbers and positions in an array."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

Shape = tuple[int, ...]
Index = tuple[str, ...]
"""A C expression for each axis, which needs no further brackets."""

_TYPES = {"float64": "double", "float32": "float", "bool": "bool"}
_INTEGER = "int32_t"
"""Integers count and index, so 32 bits do for them all."""


def c_type(dtype: np.dtype) -> str:
    """What holds an element."""
    return _INTEGER if dtype.kind == "i" else _TYPES[dtype.name]


def item_bytes(dtype: np.dtype) -> int:
    """The size of `c_type`."""
    return 4 if dtype.kind == "i" else dtype.itemsize


def literal(value: Any, dtype: np.dtype) -> str:
    """A number, exactly."""
    if dtype.kind != "f":
        text = str(int(np.int32(int(value))))
    elif math.isfinite(value):
        text = str(dtype.type(value)) + "f" * (dtype == np.float32)
    else:
        word = "NAN" if math.isnan(value) else "-" * bool(value < 0) + "INFINITY"
        return f"(({c_type(dtype)}){word})"
    return f"({text})" if text.startswith("-") else text


def strides(shape: Shape) -> list[int]:
    """In elements, with the last axis fastest."""
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def weighted_sum(index: Sequence[str], weights: Sequence[int], start: int = 0) -> str:
    """`start` plus each position times its weight."""
    pairs = list(zip(index, weights, strict=True))
    start += sum(int(at) * weight for at, weight in pairs if at.isdigit())
    terms = [at if weight == 1 else f"{weight} * {at}" for at, weight in pairs if not at.isdigit()]
    if start or not terms:
        terms.append(str(start))
    text = " + ".join(terms).replace("+ -", "- ")
    return text if text.isalnum() else f"({text})"
