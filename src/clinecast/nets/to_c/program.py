"""Traced results as the text of one C function, with its constants and its arena."""

import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from clinecast.nets.to_c.elementwise import HELPERS
from clinecast.nets.to_c.spelling import Index, c_type, item_bytes, literal, strides, weighted_sum
from clinecast.nets.to_c.storage import arena_offsets, lifetimes, size_bytes
from clinecast.nets.to_c.structs import subscripts
from clinecast.nets.to_c.traced import Traced

_LINE_WIDTH = 100
_INDENT = "    "


class CFunction(NamedTuple):
    """It needs math.h, stdbool.h and stdint.h."""

    source: str
    arena_bytes: int
    constant_bytes: int


def c_function(signature: str, results: Mapping[str, Traced]) -> CFunction:
    """A function that puts each of `results` in the C variable that is its key.

    Those must not overlap its arguments. Its arena is static, so it is not re-entrant.
    """
    places = {_copy(array): place for place, array in results.items()}
    offsets = arena_offsets(lifetimes(list(places)))
    tables: dict[tuple[np.dtype, bytes], str] = {}

    def read(array: Traced, at: Index) -> str:
        if array.table is not None:
            name = tables.setdefault((array.dtype, array.table.tobytes()), f"table{len(tables)}")
            return f"{name}[{weighted_sum(at, strides(array.shape))}]"
        if array in offsets:
            start = offsets[array] // item_bytes(array.dtype)
            return f"arena.{c_type(array.dtype)}s[{weighted_sum(at, strides(array.shape), start)}]"
        return array.formula(read, at)

    body = []
    for array in sorted([*offsets, *places], key=lambda array: array.serial):
        at = tuple("0" if size == 1 else f"i{axis}" for axis, size in enumerate(array.shape))
        target = places[array] + subscripts(at) if array in places else read(array, at)
        value = array.formula(read, (*at, "k") if array.fold else at)
        body += _loops(array, at, target, value)

    arena_bytes = max((start + size_bytes(array) for array, start in offsets.items()), default=0)
    code = "\n".join(_wrapped(_INDENT + line) for line in body)
    words = set(re.findall(r"\w+", code))
    constants = {
        name: np.frombuffer(data, dtype) for (dtype, data), name in tables.items() if name in words
    }
    constant_bytes = sum(values.size * item_bytes(values.dtype) for values in constants.values())
    parts = [
        *(f"static inline {helper}" for helper in HELPERS if re.split(r"\W", helper)[1] in words),
        *(_table(name, values) for name, values in constants.items()),
        _arena(list(offsets), arena_bytes),
        f"{signature}\n{{\n{code}\n}}",
    ]
    return CFunction("\n\n".join(filter(None, parts)), arena_bytes, constant_bytes)


def _copy(array: Traced) -> Traced:
    return Traced(array.shape, array.dtype, lambda read, at: read(array, at), (array,))


def _loops(array: Traced, at: Index, target: str, value: str) -> list[str]:
    """The statements that fill `array`. In a fold, `value` is one term."""
    lines = [f"{target} = {value};"]
    if fold := array.fold:
        lines = [
            "{",
            f"{_INDENT}{c_type(array.dtype)} so_far = {fold.start};",
            _INDENT + _loop("k", fold.terms),
            f"{_INDENT * 2}so_far = {fold.combine('so_far', value)};",
            f"{_INDENT}{target} = so_far;",
            "}",
        ]
    for counter, size in reversed(list(zip(at, array.shape, strict=True))):
        if size != 1:
            lines = [_loop(counter, size), *(_INDENT + line for line in lines)]
    return lines


def _loop(counter: str, size: int) -> str:
    return f"for (int32_t {counter} = 0; {counter} < {size}; {counter}++)"


def _table(name: str, values: np.ndarray) -> str:
    numbers = ", ".join(literal(value, values.dtype) for value in values)
    heading = f"static const {c_type(values.dtype)} {name}[{values.size}]"
    return f"{heading} = {{\n{_wrapped(_INDENT + numbers, hanging='')}\n}};"


def _arena(stored: list[Traced], arena_bytes: int) -> str:
    lengths = {c_type(array.dtype): arena_bytes // item_bytes(array.dtype) for array in stored}
    members = [f"{_INDENT}{kind} {kind}s[{length}];" for kind, length in sorted(lengths.items())]
    return "\n".join(["static union {", *members, "} arena;"]) if members else ""


def _wrapped(line: str, hanging: str = _INDENT) -> str:
    indent = line[: len(line) - len(line.lstrip())] + hanging
    return textwrap.fill(
        line, _LINE_WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
