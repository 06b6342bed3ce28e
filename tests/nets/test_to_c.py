"""Traced code, built by gcc, against NumPy running the same lines on random arrays."""

import ctypes
import math
import subprocess
from typing import NamedTuple

import numpy as np
import pytest

from clinecast.nets.arrays import like, namespace
from clinecast.nets.to_c.elementwise import SPELLINGS
from clinecast.nets.to_c.program import c_source
from clinecast.nets.to_c.spelling import c_type
from clinecast.nets.to_c.structs import (
    comment,
    struct_dtype,
    subscripts,
    traced_argument,
    typedef,
)

INCLUDES = "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n"
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
ODD_VALUES = [np.nan, np.inf, -np.inf, 0, 1, -1, 0.5, 2.5]


@pytest.fixture(autouse=True)
def gcc(need_programs):
    need_programs("gcc")


def built(source, folder):
    (folder / "code.c").write_text(INCLUDES + source + "\n")
    command = ["gcc", *STRICT, "-shared", "-fPIC", "code.c", "-o", "code.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    return ctypes.CDLL(str(folder / "code.so"))


def assert_c_matches_numpy(cases, folder):
    """Each case is a function of a namespace and arrays, followed by those arrays."""
    given, results, expected = {}, {}, {}
    for number, (function, *arrays) in enumerate(cases):
        own = {f"in{number}_{place}": array for place, array in enumerate(arrays)}
        arguments = [traced_argument(array, name) for name, array in own.items()]
        given |= own
        results[f"out{number}"] = function(namespace(arguments[0]), *arguments)
        with np.errstate(all="ignore"):
            expected[f"out{number}"] = np.asarray(function(np, *arrays))
    variables = [
        f"{c_type(x.dtype)} {name}{subscripts(x.shape)};" for name, x in (given | results).items()
    ]
    code = built("\n".join([*variables, c_source({"void run(void)": results}).text]), folder)

    def variable(name, array):
        dtype = struct_dtype(array)
        memory = (ctypes.c_char * dtype.itemsize).in_dll(code, name)
        return np.frombuffer(memory, dtype.base).reshape(array.shape)

    for name, array in given.items():
        variable(name, array)[...] = array
    code.run()
    for name, array in expected.items():
        assert (results[name].shape, results[name].dtype) == (array.shape, array.dtype), name
        tolerance = 1e-5 if array.dtype == np.float32 else 1e-12
        np.testing.assert_allclose(variable(name, array), array, tolerance, tolerance, err_msg=name)


def values(rng, shape, dtype=np.float32, odd=0.3):
    if dtype in (bool, int):
        return rng.integers(-3, 4, shape).astype(dtype) if dtype is int else rng.random(shape) < 0.5
    plain = rng.normal(size=shape)
    return np.where(rng.random(shape) < odd, rng.choice(ODD_VALUES, shape), plain).astype(dtype)


def any_shape(rng):
    return tuple(rng.choice([1, 2, 3, 4, 6], rng.integers(1, 4)).tolist())


def test_each_elementwise_function_with_each_mix_of_types(tmp_path):
    rng, cases = np.random.default_rng(0), []
    mixes = [("f4", "f4"), ("f8", "f4"), (int, int), ("f4", int)]
    for name in SPELLINGS:
        count = getattr(np, name).nin
        for types in [(bool, bool)] if name.startswith("logical") else mixes:
            if types != (int, int) or name not in ("pow", "floor", "ceil"):
                arrays = [values(rng, (9, 7), types[0]), values(rng, (7,), types[1])]
                cases.append((lambda xp, *x, name=name: getattr(xp, name)(*x), *arrays[:count]))
    assert_c_matches_numpy(cases, tmp_path)


def test_operators_constants_and_conversions(tmp_path):
    rng, row = np.random.default_rng(1), np.float32([0.1, -0.0, np.nan, -np.inf, 1e-30])
    functions = [
        lambda xp, x: (2 - x) / 3 + 0.1 / x * -x - abs(x) ** 0.6,
        lambda xp, x: ((x > 0) & ~(x >= 1)) | (x == -1) | ((x != x) & (0 <= x)),  # noqa: SIM300
        lambda xp, x: row * x + np.float64(0.1),
        lambda xp, x: x - like(row.astype(float), x) + xp.zeros_like(x),
        lambda xp, x: xp.where(x < 0, xp.nan, x),
        lambda xp, x: xp.where(x < 0, 1, 2) * xp.arange(5),
        lambda xp, x: xp.clip(x, -0.5, None) + xp.clip(x, 0.0, 1.0) + xp.round(x),
        lambda xp, x: xp.astype(xp.where(xp.isfinite(x), 3 * x, 0.0), xp.int64),
        lambda xp, x: xp.astype(xp.astype(x, xp.bool), xp.float64),
        lambda xp, x: xp.stack([x, xp.astype(x, xp.float64)], -1),
    ]
    assert_c_matches_numpy([(f, values(rng, (12, 5))) for f in functions], tmp_path)


def test_each_function_along_an_axis(tmp_path):
    rng, cases = np.random.default_rng(2), []
    for name in ("sum", "mean", "max", "min", "any", "all", "sort", "argsort"):
        for dtype in ("f4", "f8", int) * 2:
            x = values(rng, any_shape(rng), dtype)
            options = {"axis": int(rng.integers(-x.ndim, x.ndim))}
            options |= {"stable": True} if "sort" in name else {"keepdims": rng.random() < 0.5}
            cases.append((lambda xp, x, name=name, own=options: getattr(xp, name)(x, **own), x))
    for dtype in ("f4", int, int):
        ordered, x = np.sort(values(rng, 9, dtype, odd=0)), values(rng, (3, 4), dtype, odd=0)
        cases += [
            (lambda xp, a, x: xp.searchsorted(a, x, side="left"), ordered, x),
            (lambda xp, a, x: xp.searchsorted(a, x, side="right"), ordered, x),
            (lambda xp, x: xp.argmin(x), values(rng, 9, dtype)),
            (lambda xp, x: xp.sum(x > 0), x),
            (
                lambda xp, a: xp.cumulative_sum(a) + xp.cumulative_sum(a, include_initial=True)[1:],
                ordered,
            ),
        ]
    for left, right in [((4,), (4,)), ((3, 4), (4,)), ((4,), (2, 4, 3)), ((2, 1, 3, 4), (5, 4, 2))]:
        cases.append((lambda xp, a, b: a @ b, values(rng, left, odd=0), values(rng, right, odd=0)))
    assert_c_matches_numpy(cases, tmp_path)


def rearranged(xp, x, rng):
    """`x` after one random function that moves its elements, or mixes them."""
    axis = int(rng.integers(x.ndim))
    length, before = x.shape[axis], (slice(None),) * axis
    match int(rng.integers(9)):
        case 0 | 1:
            first = int(rng.choice([n for n in range(1, x.size + 1) if x.size % n == 0]))
            return xp.reshape(x, (-1, math.gcd(x.size // first, 6), first))
        case 2:
            return xp.permute_dims(x, tuple(rng.permutation(x.ndim).tolist()))
        case 3:
            return x[(*before, slice(int(rng.integers(length)), None, int(rng.choice([1, 2, -1]))))]
        case 4:
            return x[(*before, int(rng.integers(-length, length)))][..., None]
        case 5:
            return x[(*before, rng.integers(-length, length, 3))]
        case 6:
            return xp.concat([x, 2 * x[(*before, slice(1))], x[(*before, slice(1, 3))]], axis=axis)
        case 7:
            return xp.take_along_axis(x, xp.argsort(-x, axis=axis, stable=True), axis=axis)
    return xp.stack(xp.unstack(x - xp.max(x, axis=axis, keepdims=True), axis=axis), axis=-1)


def test_random_chains_that_share_one_arena(tmp_path):
    def chain(xp, x, seed):
        rng = np.random.default_rng(seed)
        for _ in range(6):
            x = rearranged(xp, x, rng)
        return x

    rng = np.random.default_rng(3)
    cases = [
        (lambda xp, x, seed=seed: chain(xp, x, seed), values(rng, any_shape(rng), odd=0))
        for seed in range(150)
    ]
    assert_c_matches_numpy(cases, tmp_path)


def test_memory_is_reused_and_a_large_product_is_never_stored():
    x = traced_argument(np.zeros(200, np.float32), "x")
    xp = namespace(x)
    for _ in range(20):
        x = xp.sum(xp.tanh(x[:, None] * x), axis=-1)
    assert c_source({"void run(void)": {"y": x}}).arena_bytes == 2 * 200 * 4


def test_what_cannot_be_traced_is_refused():
    x = traced_argument(np.zeros((3, 3)), "x")
    with pytest.raises(TypeError, match="branch"):
        bool(x[0, 0] > 0)
    with pytest.raises(TypeError, match="booleans"):
        x & x
    with pytest.raises(TypeError, match="beside slices"):
        x[0, np.arange(2)]
    with pytest.raises(AttributeError, match="cannot be traced"):
        namespace(x).fft  # noqa: B018


class Inner(NamedTuple):
    flag: np.ndarray
    """Ends */ no comment ??/"""
    wide: np.ndarray


class Outer(NamedTuple):
    count: np.ndarray
    inner: Inner
    table: np.ndarray


def test_a_struct_has_the_layout_that_gcc_gives_it(tmp_path):
    inner = Inner(np.True_, np.float64(0))
    outer, names = Outer(np.int64(0), inner, np.zeros((3, 1), "f4")), {Inner: "in", Outer: "out"}
    filled = "out value = {7, {true, 2.5}, {{1}, {2}, {3}}}; int size = sizeof value;"
    text = [typedef(inner, names), typedef(outer, names), comment("*/ é\n#error \\"), filled]
    code, dtype = built("\n".join(text), tmp_path), struct_dtype(outer)
    assert "no comment" in text[0]
    assert ctypes.c_int.in_dll(code, "size").value == dtype.itemsize
    (value,) = np.frombuffer((ctypes.c_char * dtype.itemsize).in_dll(code, "value"), dtype)
    assert (value["count"], value["inner"].item(), value["table"].sum()) == (7, (True, 2.5), 6)
