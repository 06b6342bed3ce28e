"""Arithmetic on each element, with NumPy's rules for types and for NaN."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clinecast.nets.to_c.spelling import c_type
from clinecast.nets.to_c.traced import Traced, constant, traced
from clinecast.nets.to_c.views import broadcast_arrays

_LIBM = ("sqrt", "exp", "log", "log1p", "pow", "tanh", "sin", "cos", "asin", "floor", "ceil")
SPELLINGS = {
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "divide": "({0} / {1})",
    "negative": "(-{0})",
    "less": "({0} < {1})",
    "less_equal": "({0} <= {1})",
    "greater": "({0} > {1})",
    "greater_equal": "({0} >= {1})",
    "equal": "({0} == {1})",
    "not_equal": "({0} != {1})",
    "logical_and": "({0} && {1})",
    "logical_or": "({0} || {1})",
    "logical_not": "(!{0})",
    "isnan": "(isnan({0}) != 0)",
    "isfinite": "(isfinite({0}) != 0)",
    "abs": "abs_{type}({0})",
    "maximum": "maximum_{type}({0}, {1})",
    "minimum": "minimum_{type}({0}, {1})",
    "rint": "rint{f}({0})",
} | {name: name + ("{f}({0}, {1})" if name == "pow" else "{f}({0})") for name in _LIBM}
"""By NumPy's name for the function."""

_HELPERS = (
    "{0} abs_{0}({0} a) {{ return a < 0 ? -a : a; }}",
    # C's fmax and fmin would drop a NaN.
    "{0} maximum_{0}({0} a, {0} b) {{ return a > b ? a : a <= b ? b : a + b; }}",
    "{0} minimum_{0}({0} a, {0} b) {{ return a < b ? a : a >= b ? b : a + b; }}",
)
HELPERS = (
    *(helper.format(kind) for helper in _HELPERS for kind in ("float", "double", "int32_t")),
    # With these two, no input leads to undefined behaviour.
    "int32_t whole(double a) { return fabs(a) < 2e9 ? (int32_t)a : 0; }",
    "int32_t within(int32_t i, int32_t n) { return i >= n || i < -n ? 0 : i < 0 ? i + n : i; }",
)
"""C functions that formulas may call."""


def spelling(name: str, dtype: np.dtype) -> Callable[..., str]:
    """From the C of operands of `dtype` to the C of the function `name` of them."""
    suffix = "f" * (dtype == np.float32)
    return lambda *operands: SPELLINGS[name].format(*operands, type=c_type(dtype), f=suffix)


def apply(name: str, *operands: Any) -> Traced:
    """NumPy's function `name`."""
    kinds = [type(x) if _is_weak(x) else traced(x).dtype for x in operands]
    *wanted, result = getattr(np, name).resolve_dtypes((*kinds, None))
    if name.startswith("logical") and any(kind != np.bool for kind in kinds):
        raise TypeError(f"{name} is traced only for booleans.")
    if name.startswith("is") or name == "pow":
        wanted = [np.result_type(dtype, 1.0) for dtype in wanted]
    typed = [astype(x, dtype) for x, dtype in zip(operands, wanted, strict=True)]
    return _combined(spelling(name, wanted[0]), result, typed)


def astype(x: Any, dtype: Any) -> Traced:
    dtype = np.dtype(dtype)
    if not isinstance(x, Traced):
        return constant(x, dtype)
    if x.dtype == dtype:
        return x
    if dtype.kind == "b":
        return apply("not_equal", x, 0)
    convert = (
        "whole({})" if (x.dtype.kind, dtype.kind) == ("f", "i") else f"(({c_type(dtype)}){{}})"
    )
    return _combined(convert.format, dtype, [x])


def promoted(*operands: Any) -> list[Traced]:
    """All in the type that NumPy would give their sum."""
    dtype = np.result_type(*(x if _is_weak(x) else traced(x).dtype for x in operands))
    return [astype(x, dtype) for x in operands]


def where(condition: Any, if_true: Any, if_false: Any) -> Traced:
    choices = promoted(if_true, if_false)
    return _combined("({} ? {} : {})".format, choices[0].dtype, [astype(condition, bool), *choices])


def _is_weak(operand: Any) -> bool:
    """Python's numbers take the type of the array beside them."""
    return type(operand) in (int, float)


def _combined(spell: Callable[..., str], dtype: np.dtype, operands: list[Traced]) -> Traced:
    spread = tuple(broadcast_arrays(*operands))
    return Traced(
        spread[0].shape, dtype, lambda read, at: spell(*(read(x, at) for x in spread)), spread
    )
