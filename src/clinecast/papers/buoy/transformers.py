"""Transformer encoders as classifiers: one with a token a step, one with a token a feature."""

import math

import torch
from torch import Tensor, nn

from clinecast.nets.dropout import FastDropout
from clinecast.nets.ocean_mixer import sinusoidal_positions

_HEADS = 4


def _encoder(width: int, layers: int, hidden: int, dropout: float, activation: str) -> nn.Module:
    """On (token, batch, width): batch first, torch would infer with the whole attention matrix."""
    stack = nn.Sequential(FastDropout(dropout))
    for _ in range(layers):
        layer = nn.TransformerEncoderLayer(width, math.gcd(width, _HEADS), hidden, 0.0, activation)
        # Dropout on each sublayer's output, as first published, and none on attention weights.
        layer.dropout1 = layer.dropout2 = FastDropout(dropout)
        stack.append(layer)
    return stack


class Transformer(nn.Module):
    """Vaswani et al. (2017): from (batch, steps, features) to logits, by the mean over steps."""

    positions: Tensor

    def __init__(
        self,
        steps: int,
        features: int,
        outputs: int,
        *,
        width: int = 64,
        layers: int = 2,
        feature_hidden: int = 256,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        positions = torch.tensor(sinusoidal_positions(steps, width))
        self.register_buffer("positions", positions, persistent=False)
        self.input = nn.Linear(features, width)
        self.encoder = _encoder(width, layers, feature_hidden, dropout, "relu")
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.input(x) + self.positions
        return self.head(self.encoder(tokens.transpose(0, 1)).mean(0))


class InvertedTransformer(nn.Module):
    """iTransformer (Liu et al. 2024): a feature's whole series is a token, with no position code.

    Attention runs across features, and the head reads every token, as in its authors' classifier.
    """

    def __init__(
        self,
        steps: int,
        features: int,
        outputs: int,
        *,
        width: int = 64,
        layers: int = 2,
        feature_hidden: int = 256,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        self.input = nn.Linear(steps, width)
        self.encoder = _encoder(width, layers, feature_hidden, dropout, "gelu")
        self.norm = nn.LayerNorm(width)
        self.head = nn.Sequential(
            nn.GELU(), FastDropout(dropout), nn.Flatten(), nn.Linear(features * width, outputs)
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.encoder(self.input(x.permute(2, 0, 1)))
        return self.head(self.norm(tokens).transpose(0, 1))
