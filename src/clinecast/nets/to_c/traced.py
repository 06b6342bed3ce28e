"""An array with no values, which knows how C would work out any one of its elements."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from clinecast.nets.to_c.spelling import Index, Shape, literal

Read = Callable[["Traced", Index], str]
"""Gives the C expression for an element of an operand."""
Formula = Callable[[Read, Index], str]


class Fold(NamedTuple):
    """A loop that combines terms. Their formula takes one more position than the result has."""

    terms: int
    start: str
    combine: Callable[[str, str], str]


def _operator(name: str, *, reflected: bool = False) -> Any:
    def method(self: "Traced", *others: Any) -> "Traced":
        operands = (*others, self) if reflected else (self, *others)
        return getattr(self.__array_namespace__(), name)(*operands)

    return method


def _both_ways(name: str) -> tuple[Any, Any]:
    return _operator(name), _operator(name, reflected=True)


@dataclass(frozen=True, eq=False, repr=False)
class Traced:
    """Follows the array API standard, as far as `functions` goes."""

    shape: Shape
    dtype: np.dtype
    formula: Formula
    operands: tuple["Traced", ...] = ()
    shares: tuple[float, ...] = ()
    """Of its elements, the share that read each operand. By default all read all."""
    is_free: bool = False
    """Whether an element costs no more to work out than to look up."""
    fold: Fold | None = None
    table: np.ndarray | None = None
    """The values of a constant that is kept in flash."""
    serial: int = field(default_factory=itertools.count().__next__)
    """Rises in the order of making, so operands come first."""

    device = None
    # NumPy then leaves `array * traced` to the reflected operator.
    __array_ufunc__ = None

    def __array_namespace__(self, api_version: str | None = None) -> Any:
        from clinecast.nets.to_c import functions

        return functions

    def __bool__(self) -> bool:
        raise TypeError("A traced array has no value to branch on: use `where`.")

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Any:
        return (self[row] for row in range(len(self)))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    T = mT = property(_operator("matrix_transpose"))
    __getitem__ = _operator("subscript")
    __neg__, __abs__, __invert__ = map(_operator, ("negative", "abs", "logical_not"))
    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways("divide")
    __pow__, __rpow__ = _both_ways("pow")
    __matmul__, __rmatmul__ = _both_ways("matmul")
    __and__, __rand__ = _both_ways("logical_and")
    __or__, __ror__ = _both_ways("logical_or")
    __lt__, __gt__ = _both_ways("less")
    __le__, __ge__ = _both_ways("less_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")
    __hash__ = object.__hash__


def constant(values: Any, dtype: Any = None) -> Traced:
    """Numbers that are known while tracing."""
    table = np.asarray(values, dtype)
    if table.tobytes() == table.flat[0].tobytes() * table.size:
        text = literal(table.flat[0], table.dtype)
        return Traced(table.shape, table.dtype, lambda read, at: text, is_free=True)
    return Traced(table.shape, table.dtype, lambda read, at: "", is_free=True, table=table)


def traced(values: Any) -> Traced:
    """`values`, whether they are traced already or constant."""
    return values if isinstance(values, Traced) else constant(values)
