"""TSMixer as a classifier: MLPs that mix along the casts, then along the features."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from clinecast.core.errors import InputError


class FastDropout(nn.Dropout):
    """Takes four decisions from each random number. On a CPU, torch's own is far slower."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p):
            return x
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=x.device)
        draws = words.random_(-(2**63), None).view(torch.int16)[: x.numel()].view(x.shape)
        return x * (draws >= round(2**16 * (self.p - 0.5))).to(x.dtype).div_(1 - self.p)


def _mlp(width: int, hidden: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(width, hidden), nn.ReLU(), FastDropout(dropout), nn.Linear(hidden, width)
    )


class _MixerLayer(nn.Module):
    def __init__(self, steps: int, width: int, time: int, feature: int, dropout: float) -> None:
        super().__init__()
        self.time = _mlp(steps, time, dropout)
        self.time_norm = nn.LayerNorm(width)
        self.feature = _mlp(width, feature, dropout)
        self.feature_norm = nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.time_norm(x + self.time(x.mT.contiguous()).mT)
        return self.feature_norm(x + self.feature(x))


class TSMixer(nn.Module):
    """From (batch, steps, features) to logits on (batch, outputs). The defaults are the paper's.

    The input layer keeps the number of features unless `width` is given. The head reads the mean
    over steps if `pooled`, else the first step.
    """

    def __init__(
        self,
        steps: int,
        features: int,
        outputs: int,
        *,
        width: int | None = None,
        layers: int = 2,
        time_hidden: int = 256,
        feature_hidden: int = 2048,
        dropout: float = 0.1,
        pooled: bool = True,
    ) -> None:
        super().__init__()
        width = width or features
        self.pooled = pooled
        self.input = nn.Linear(features, width)
        self.layers = nn.Sequential(
            *(
                _MixerLayer(steps, width, time_hidden, feature_hidden, dropout)
                for _ in range(layers)
            )
        )
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = self.layers(self.input(x))
        return self.head(x.mean(1) if self.pooled else x[:, 0])


def checked_sizes(sizes: Mapping[str, float]) -> dict[str, float]:
    """Sizes that a user gave for `TSMixer`."""
    most = {"width": 2048, "layers": 16, "time_hidden": 4096, "feature_hidden": 8192}
    for name, size in sizes.items():
        whole = name in most and 1 <= size <= most[name] and size == int(size)
        if not (whole or (name == "dropout" and 0 <= size <= 0.9)):
            limits = ", ".join(f"{name} 1 to {size}" for name, size in most.items())
            raise InputError(
                f"--size: expected {limits} or dropout 0 to 0.9, found {name}={size:g}."
            )
    return {name: int(size) if name in most else size for name, size in sizes.items()}
