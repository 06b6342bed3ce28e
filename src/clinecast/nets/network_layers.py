"""The layers of both networks. Each finds its weights under `name`, as PyTorch names them."""

from clinecast.nets.arrays import Array, Weights, namespace

_NORM_EPSILON = 1e-5
"""PyTorch's default, with which the released weights were trained."""
_LARGEST_EXPONENT = 30
"""Beyond it the logistic function is 0 or 1, and further on its gradient would overflow."""


def linear(weights: Weights, name: str, x: Array) -> Array:
    """An affine map of the last axis; a linear one if the layer has no bias."""
    xp, weight = namespace(x), weights[f"{name}.weight"]
    # One flat product is several times faster in NumPy than a stack of small ones.
    y = xp.reshape(xp.reshape(x, (-1, x.shape[-1])) @ weight.T, (*x.shape[:-1], weight.shape[0]))
    bias = weights.get(f"{name}.bias")
    return y if bias is None else y + bias


def layer_norm(weights: Weights, name: str, x: Array) -> Array:
    """Standardise the last axis, then scale and shift it (Ba et al. 2016)."""
    xp = namespace(x)
    centred = x - xp.mean(x, axis=-1, keepdims=True)
    variance = xp.mean(centred * centred, axis=-1, keepdims=True)
    standardised = centred / xp.sqrt(variance + _NORM_EPSILON)
    return standardised * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def relu(x: Array) -> Array:
    """`x` where it is positive, else zero."""
    return namespace(x).clip(x, min=0)


def linear_on_columns(weights: Weights, name: str, x: Array) -> Array:
    """`linear` for arrays that end in (feature, example)."""
    y = weights[f"{name}.weight"] @ x
    if (bias := weights.get(f"{name}.bias")) is not None:
        y += bias[:, None]
    return y


def silu(x: Array) -> Array:
    """`x` times its logistic function."""
    xp = namespace(x)
    return x / (1 + xp.exp(xp.clip(-x, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)))


def softmax(x: Array, axis: int) -> Array:
    """Weights in proportion to exp(`x`) that sum to one along `axis`."""
    xp = namespace(x)
    powers = xp.exp(x - xp.max(x, axis=axis, keepdims=True))
    return powers / xp.sum(powers, axis=axis, keepdims=True)
