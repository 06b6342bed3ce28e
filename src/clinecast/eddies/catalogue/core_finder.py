"""A small convolutional network that marks the cores of eddies in the picture of a section.

`python -m benchmarks.weights.core_finder` trains it.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from clinecast.nets.arrays import Array, Weights
from clinecast.nets.model_file import load_model_file

SHIPPED_FINDER = Path(__file__).parents[2] / "weights" / "core_finder.safetensors"
LEVELS_PER_ROW = 2
DILATIONS = ((1, 1), (1, 2), (2, 1), (4, 4), (8, 2), (1, 1))
"""Of each block's 3 by 3 kernel, in columns and in rows."""
_REACH_COLUMNS = sum(columns for columns, _ in DILATIONS)
_BLOCK_COLUMNS = 400
"""A block of this size stays in a processor's cache."""

Look = Callable[[Array, Array, Array, tuple[int, int]], Array]
"""`rectified_convolution`, or PyTorch's own, which trains several times as fast."""


@cache
def shipped_finder() -> Weights:
    """The weights in the package."""
    return load_model_file(SHIPPED_FINDER, "eddies").arrays


def find_cores(weights: Weights, channels: np.ndarray) -> np.ndarray:
    """`core_log_odds` of one picture, of any length."""
    parts = []
    for first in range(0, len(channels), _BLOCK_COLUMNS):
        margin = min(first, _REACH_COLUMNS)
        block = channels[first - margin : first + _BLOCK_COLUMNS + _REACH_COLUMNS]
        parts.append(
            core_log_odds(weights, block, rectified_convolution)[margin : margin + _BLOCK_COLUMNS]
        )
    return np.concatenate(parts)


def core_log_odds(weights: Weights, channels: Array, look: Look) -> Array:
    """From (..., column, level, channel) to (..., column, row, anticyclone and cyclone)."""

    def linear(name: str, values: Array) -> Array:
        return values @ weights[f"{name}_weight"] + weights[f"{name}_bias"]

    rows = channels.reshape(*channels.shape[:-2], -1, LEVELS_PER_ROW * channels.shape[-1])
    state = linear("stem", rows)
    for block, dilation in enumerate(DILATIONS):
        seen = look(state, weights[f"look{block}_weight"], weights[f"look{block}_bias"], dilation)
        state = state + linear(f"mix{block}", seen)
    return linear("head", state)


def rectified_convolution(
    values: np.ndarray, kernel: np.ndarray, bias: np.ndarray, dilation: tuple[int, int]
) -> np.ndarray:
    """`values` on (column, row, in), padded with zeros, by a kernel on (3, 3, in, out)."""
    (columns, rows, _), (across, down) = values.shape, dilation
    padded = np.pad(values, ((across, across + 1), (down, down), (0, 0)))
    # Laid end to end, each of the nine shifted pictures is one unbroken slice.
    height, flat = padded.shape[1], padded.reshape(-1, padded.shape[-1])
    total = np.tile(bias, (columns * height, 1))
    for i, j in np.ndindex(3, 3):
        total += flat[i * across * height + j * down :][: len(total)] @ kernel[i, j]
    return total.clip(0).reshape(columns, height, -1)[:, :rows]
