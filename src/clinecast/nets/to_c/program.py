"""Traced results as the text of C functions, with their constants and their arena."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from clinecast.nets.to_c.elementwise import HELPERS
from clinecast.nets.to_c.spelling import Index, c_type, item_bytes, literal, strides, weighted_sum
from clinecast.nets.to_c.storage import arena_offsets, lifetimes, size_bytes
from clinecast.nets.to_c.structs import subscripts
from clinecast.nets.to_c.traced import Traced, traced

_LINE_WIDTH = 100
_INDENT = "    "


Tables = dict[tuple[np.dtype, bytes], str]
"""The name of each constant, by its type and contents."""


class CSource(NamedTuple):
    """Its text needs math.h, stdbool.h and stdint.h."""

    text: str
    arena_bytes: int
    constant_bytes: int


def c_source(functions: Mapping[str, Mapping[str, Any]]) -> CSource:
    """A function for each signature, which puts each result in the C variable that is its key.

    Those must not overlap its arguments. The arena is static, so only one may run at a time.
    """
    tables: Tables = {}
    stored: dict[Traced, int] = {}
    definitions = []
    for signature, results in functions.items():
        places = {_copy(traced(array)): place for place, array in results.items()}
        offsets = arena_offsets(lifetimes(list(places)))
        stored |= offsets
        body = [_wrapped(_INDENT + line) for line in _statements(places, offsets, tables)]
        definitions.append("\n".join([signature, "{", *body, "}"]))

    words = set(re.findall(r"\w+", "\n".join(definitions)))
    constants = {
        name: np.frombuffer(data, dtype) for (dtype, data), name in tables.items() if name in words
    }
    arena_bytes = max((start + size_bytes(array) for array, start in stored.items()), default=0)
    parts = [
        *(f"static inline {helper}" for helper in HELPERS if re.split(r"\W", helper)[1] in words),
        *(_table(name, values) for name, values in constants.items()),
        _arena(list(stored), arena_bytes),
        *definitions,
    ]
    constant_bytes = sum(values.size * item_bytes(values.dtype) for values in constants.values())
    return CSource("\n\n".join(filter(None, parts)), arena_bytes, constant_bytes)


def _statements(places: dict[Traced, str], offsets: dict[Traced, int], tables: Tables) -> list[str]:
    """Fill the arena's arrays and the results. Constants that they read are added to `tables`."""

    def read(array: Traced, at: Index) -> str:
        if array.table is not None:
            name = tables.setdefault((array.dtype, array.table.tobytes()), f"table{len(tables)}")
            return f"{name}[{weighted_sum(at, strides(array.shape))}]"
        if array in offsets:
            start = offsets[array] // item_bytes(array.dtype)
            return f"arena.{c_type(array.dtype)}s[{weighted_sum(at, strides(array.shape), start)}]"
        return array.formula(read, at)

    lines = []
    for array in sorted([*offsets, *places], key=lambda array: array.serial):
        at = tuple("0" if size == 1 else f"i{axis}" for axis, size in enumerate(array.shape))
        target = places[array] + subscripts(at) if array in places else read(array, at)
        lines += _loops(array, at, target, array.formula(read, (*at, "k") if array.fold else at))
    return lines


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
