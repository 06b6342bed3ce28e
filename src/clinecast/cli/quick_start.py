"""Spares a command the imports that a library makes for features which clinecast never uses."""

import functools
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def with_quick_start(command: Callable[..., Any]) -> Callable[..., Any]:
    """`command`, with Dask loaded just before it runs, so that `--help` does not wait."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        _import_dask_without_scipy()
        return command(**arguments)

    return run


def _import_dask_without_scipy() -> None:
    """xarray loads dask.array for its first variable, and that loads SciPy if it is installed.

    Dask wants it only for sparse arrays and Fourier transforms, yet it takes a seventh of a short
    command. A program that imports clinecast may want those, so only the command line does this.
    """
    if "scipy" in sys.modules:
        return
    sys.modules["scipy"] = None  # type: ignore[assignment]  # Python's way to refuse an import.
    try:
        import_module("dask.array")
    finally:
        del sys.modules["scipy"]
