"""NamedTuples of arrays as C structs. An example of each gives its fields' types and shapes."""

import ast
import inspect
import itertools
import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np

from clinecast.nets.to_c.spelling import Index, Shape, c_type, item_bytes
from clinecast.nets.to_c.traced import Traced

_COMMENT_WIDTH = 92


def is_struct(value: Any) -> bool:
    """Whether it is a NamedTuple."""
    return hasattr(value, "_fields")


def subscripts(at: Index | Shape) -> str:
    """As in `[2][48]`."""
    return "".join(f"[{position}]" for position in at)


def traced_argument(example: Any, place: str, rows: int | None = None) -> Any:
    """Like `example`, but read from the C variable at `place`.

    With `rows`, that is an array of structs, with {} for the row. Each field gains a first axis.
    """
    if is_struct(example):
        fields = example._asdict().items()
        return type(example)(*(traced_argument(x, f"{place}.{name}", rows) for name, x in fields))
    first = () if rows is None else (rows,)

    def formula(_read: Any, at: Index) -> str:
        return place.format(*at[: len(first)]) + subscripts(at[len(first) :])

    return Traced((*first, *np.shape(example)), np.asarray(example).dtype, formula, is_free=True)


def leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """Each array within `value`, with its name in C."""
    if is_struct(value):
        for name, field in value._asdict().items():
            yield from leaves(field, f"{place}.{name}")
    else:
        yield place, value


def typedef(example: Any, names: dict[type, str]) -> str:
    """Its declaration, with each field's docstring. `names` has C's name for every struct."""
    lines, notes = ["typedef struct {"], _field_notes(type(example))
    for name, value in example._asdict().items():
        if name in notes:
            lines.append(textwrap.indent(comment(notes[name]), "    "))
        if is_struct(value):
            lines.append(f"    {names[type(value)]} {name};")
        else:
            array = np.asarray(value)
            lines.append(f"    {c_type(array.dtype)} {name}{subscripts(array.shape)};")
    return "\n".join([*lines, f"}} {names[type(example)]};"])


def struct_dtype(example: Any) -> np.dtype:
    """The bytes of the struct, as compilers for ARM and for 64-bit PCs lay them out."""
    if is_struct(example):
        fields = [(name, struct_dtype(value)) for name, value in example._asdict().items()]
        return np.dtype(fields, align=True)
    array = np.asarray(example)
    return np.dtype((f"{array.dtype.kind}{item_bytes(array.dtype)}", array.shape))


def comment(text: str) -> str:
    """Any text as a C comment. What could end it, or be read as a trigraph, becomes `_`."""
    plain = "".join(
        c if " " <= c <= "~" and c not in "*?\\" else "_" for c in " ".join(text.split())
    )
    return "/* " + "\n * ".join(textwrap.wrap(plain, _COMMENT_WIDTH)) + " */"


def _field_notes(kind: type) -> dict[str, str]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): ast.literal_eval(note.value)
        for field, note in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(note, ast.Expr)
    }
