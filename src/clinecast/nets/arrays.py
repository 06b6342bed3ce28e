"""Lets one piece of array code run on NumPy, or on PyTorch for training and on a GPU."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.extras import require_extra
from clinecast.core.nan_math import without_gaps

Array = Any
"""A NumPy array or a PyTorch tensor. Code that takes one keeps to the array API standard."""
Weights = Mapping[str, Array]

CPU = "cpu"
_CUDA = re.compile(r"cuda(?::(\d+))?")


def namespace(array: Array) -> Any:
    """The standard's functions for `array`."""
    # NumPy follows the standard itself, and its wrapper is slow to import and to call.
    if isinstance(array, np.ndarray | np.generic):
        return np
    from array_api_compat import array_namespace

    return array_namespace(array)


def zero_in_gaps(values: Array) -> Array:
    """`values` with zero for NaN."""
    return without_gaps(values) if isinstance(values, np.ndarray) else values.nan_to_num()


def like(values: Any, other: Array) -> Array:
    """Constant `values`, as an array of the kind, type and device of `other`."""
    return namespace(other).asarray(values, dtype=other.dtype, device=other.device)


def on_device(array: np.ndarray, device: str) -> Array:
    """`array` itself for the CPU, else a tensor on that device."""
    if device == CPU:
        return array
    import torch

    return torch.tensor(array, device=device)


def to_numpy(array: Array) -> np.ndarray:
    """`array` in the main memory."""
    return array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()


def check_device(device: str) -> None:
    """Refuse a device that this machine lacks."""
    if device == CPU:
        return
    if not (cuda := _CUDA.fullmatch(device)):
        raise InputError(f"`device`: expected cpu, cuda or cuda:NUMBER, found {device!r}.")
    require_extra("torch", "A GPU")
    import torch

    if int(cuda[1] or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"`device`: expected {device}, but PyTorch {torch.__version__} sees {count} GPUs.",
            {"device": CPU},
        )
