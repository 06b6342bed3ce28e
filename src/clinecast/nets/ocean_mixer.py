"""Ocean-Mixer: a Conv1D embedding, attention within interleaved subsequences, and an MLP head.

Arrays end in (feature, example). With so few features, NumPy is fast only along the examples.
`ocean_mixer_modules.py` declares the weights for training.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clinecast.nets.arrays import Array, Weights, like, namespace
from clinecast.nets.network_layers import layer_norm, linear_on_columns, relu, silu, softmax

WINDOW_SLOTS = 36
"""The window's length, whatever the step: three years by the month."""
_POSITION_BASE = 10_000
"""The Transformer's (Vaswani et al. 2017)."""
_OUTPUT_GAIN = 0.2
"""Dozens of correlated predictors move together in each update, and overshoot at full gain."""


class Inputs(NamedTuple):
    """An example is one series at one start."""

    window: Array
    """On (slot, feature, example), oldest first."""
    setting: Array
    """Place and time of year, on (feature, example) like the next two."""
    statistics: Array
    """Tell how far each predictor can be trusted."""
    predictors: Array
    """Anomalies, of which the forecast is a weighted sum."""
    lead_code: Array
    """Tells the leads apart, on (lead, feature, example) like the next two."""
    lead_statistics: Array
    lead_predictors: Array


@dataclass(frozen=True)
class Sizes:
    """The network's shape, but for the numbers of features."""

    patch_months: int = 6
    """Slots of the window in each token."""
    embedding: int = 12
    subsequences: int = 2
    heads: int = 2
    hidden: int = 96
    head_hidden: int = 32


def ocean_mixer(weights: Weights, sizes: Sizes, inputs: Inputs) -> tuple[Array, Array]:
    """The anomaly and the log of its interval's half-width, each on (lead, example)."""
    return weigh_predictors(weights, inputs, _head(weights, inputs, _trunk(weights, sizes, inputs)))


def weigh_predictors(weights: Weights, inputs: Inputs, findings: Array) -> tuple[Array, Array]:
    """The output layer, given the head's `findings` on (lead, feature, example).

    Each predictor's weight, an offset and the width are all linear in the lead's code, which is
    the linear path, and in the findings, which correct it.
    """
    xp = namespace(findings)
    drivers = xp.concat([inputs.lead_code, findings], axis=1)
    # Summing over the predictors first is the same, and never forms each one's weight.
    by_driver = weights["lead_weights"] @ inputs.lead_predictors
    by_driver = by_driver + weights["common_weights"] @ inputs.predictors
    offset, log_width = xp.unstack(weights["offset_and_width"] @ drivers, axis=1)
    return _OUTPUT_GAIN * (xp.sum(drivers * by_driver, axis=1) + offset), log_width


def mixer_block(weights: Weights, name: str, tokens: Array, subsequences: int, heads: int) -> Array:
    """Equations 1 to 4 of the Ocean-Mixer paper, on (time, embedding, example)."""
    temporal = interleaved_attention(weights, name, tokens, subsequences, heads)
    hidden = relu(linear_on_columns(weights, f"{name}.channel.0", tokens + temporal))
    return temporal + linear_on_columns(weights, f"{name}.channel.2", hidden)


def interleaved_attention(
    weights: Weights, name: str, tokens: Array, subsequences: int, heads: int
) -> Array:
    """Self-attention in which subsequence i of s holds steps i, i + s, ..., merged in order."""
    xp = namespace(tokens)
    length, width, examples = tokens.shape
    positions = like(sinusoidal_positions(length, width)[..., None], tokens)
    coded = layer_norm(weights, f"{name}.norm", tokens.mT).mT + positions
    parts = linear_on_columns(weights, f"{name}.query_key_value", coded)
    # Each subsequence becomes extra heads, so that one product attends within all of them.
    by_head = (length // subsequences, subsequences * heads, 3, width // heads, examples)
    query, key, value = xp.unstack(xp.reshape(parts, by_head), axis=2)
    scores = xp.einsum("qhce,khce->kqhe", query / math.sqrt(width // heads), key)
    mixed = xp.einsum("kqhe,khce->qhce", softmax(scores, axis=0), value)
    return linear_on_columns(weights, f"{name}.join_heads", xp.reshape(mixed, tokens.shape))


def sinusoidal_positions(length: int, width: int) -> np.ndarray:
    """The Transformer's fixed position code, on (length, width)."""
    angles = np.arange(length)[:, None] / _POSITION_BASE ** (np.arange(0, width, 2) / width)
    pairs = np.stack([np.sin(angles), np.cos(angles)], axis=2, dtype=np.float32)
    return pairs.reshape(length, -1)[:, :width]


def check_weights(weights: Weights, sizes: Sizes, feature_counts: Inputs) -> None:
    """Run one blank example, so that weights which do not fit fail now, not in a forecast."""
    first_axes = Inputs((WINDOW_SLOTS,), (), (), (), (1,), (1,), (1,))
    shapes = [(*axes, count, 1) for axes, count in zip(first_axes, feature_counts, strict=True)]
    ocean_mixer(weights, sizes, Inputs(*(np.zeros(shape, np.float32) for shape in shapes)))


def _embedding(weights: Weights, sizes: Sizes, inputs: Inputs) -> Array:
    """Tokens on (time, embedding, example). The Conv1D's stride is its width: one product."""
    xp = namespace(inputs.window)
    kernel = xp.reshape(weights["embed_values.weight"].mT, (sizes.embedding, -1))
    tokens = WINDOW_SLOTS // sizes.patch_months
    patches = xp.reshape(inputs.window, (tokens, -1, inputs.window.shape[-1]))
    setting = linear_on_columns(weights, "embed_setting", inputs.setting)
    return kernel @ patches + (setting + weights["embed_values.bias"][:, None])


def _trunk(weights: Weights, sizes: Sizes, inputs: Inputs) -> Array:
    """What the window and the statistics say for all leads, on (feature, example)."""
    tokens = _embedding(weights, sizes, inputs)
    mixed = mixer_block(weights, "mixer", tokens, sizes.subsequences, sizes.heads)
    flat = namespace(mixed).reshape(mixed, (-1, mixed.shape[-1]))
    hidden = linear_on_columns(weights, "read_window", flat)
    hidden = hidden + linear_on_columns(weights, "read_statistics", inputs.statistics)
    hidden = linear_on_columns(weights, "trunk.1", silu(hidden))
    return linear_on_columns(weights, "trunk.3", silu(hidden))


def _head(weights: Weights, inputs: Inputs, trunk: Array) -> Array:
    by_lead = namespace(trunk).concat([inputs.lead_code, inputs.lead_statistics], axis=1)
    hidden = silu(linear_on_columns(weights, "read_lead", by_lead) + trunk)
    return silu(linear_on_columns(weights, "head", hidden))
