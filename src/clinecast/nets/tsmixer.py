"""TSMixer as a classifier: MLPs that mix along the casts, then along the features."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from clinecast.core.errors import InputError
from clinecast.nets.arrays import Array, Weights, namespace
from clinecast.nets.network_layers import layer_norm, linear, relu

_LARGEST_SIZES = {"width": 2048, "layers": 16, "time_hidden": 4096, "feature_hidden": 8192}
_MOST_DROPOUT = 0.9


class Kernels(NamedTuple):
    """What the network is put together from. Training puts in dropout, and faster equivalents."""

    linear: Callable[[Weights, str, Array], Array] = linear
    layer_norm: Callable[[Weights, str, Array], Array] = layer_norm
    activation: Callable[[Array], Array] = relu


_PORTABLE = Kernels()


def tsmixer_logits(
    weights: Weights, x: Array, *, pooled: bool, kernels: Kernels = _PORTABLE
) -> Array:
    """From (batch, step, feature) to logits on (batch, output).

    The head reads the mean over steps if `pooled`, else the first step.
    """
    linear, layer_norm, activation = kernels

    def mlp(name: str, x: Array) -> Array:
        return linear(weights, f"{name}.3", activation(linear(weights, f"{name}.0", x)))

    x = linear(weights, "input", x)
    for number in range(sum(name.endswith("time_norm.weight") for name in weights)):
        layer = f"layers.{number}"
        x = layer_norm(weights, f"{layer}.time_norm", x + mlp(f"{layer}.time", x.mT).mT)
        x = layer_norm(weights, f"{layer}.feature_norm", x + mlp(f"{layer}.feature", x))
    return linear(weights, "head", namespace(x).mean(x, axis=1) if pooled else x[:, 0])


def checked_sizes(sizes: Mapping[str, float]) -> dict[str, float]:
    """Sizes that a user gave for a TSMixer."""
    for name, size in sizes.items():
        whole = name in _LARGEST_SIZES and 1 <= size <= _LARGEST_SIZES[name] and size == int(size)
        if not (whole or (name == "dropout" and 0 <= size <= _MOST_DROPOUT)):
            limits = ", ".join(f"{name} 1 to {most}" for name, most in _LARGEST_SIZES.items())
            raise InputError(
                f"`size`: expected {limits} or dropout 0 to {_MOST_DROPOUT}, found {name}={size:g}."
            )
    return {name: int(size) if name in _LARGEST_SIZES else size for name, size in sizes.items()}
