"""DLinear (Zeng et al. 2023) as a classifier."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_TREND_STEPS = 25


class DLinear(nn.Module):
    """From (batch, steps, features) to logits, with no nonlinearity.

    Each series is split into its moving average and the rest. Each part has a linear map along
    time that all features share, and the head reads their sum.
    """

    smoothing: Tensor

    def __init__(self, steps: int, features: int, outputs: int) -> None:
        super().__init__()
        ends_repeated = functional.pad(torch.eye(steps), (_TREND_STEPS // 2,) * 2, "replicate")
        smoothing = functional.avg_pool1d(ends_repeated, _TREND_STEPS, stride=1)
        self.register_buffer("smoothing", smoothing, persistent=False)
        self.trend = nn.Linear(steps, steps)
        self.remainder = nn.Linear(steps, steps)
        self.head = nn.Linear(features * steps, outputs)

    def forward(self, x: Tensor) -> Tensor:
        series = x.mT.contiguous()
        trend = series @ self.smoothing
        return self.head((self.trend(trend) + self.remainder(series - trend)).flatten(1))
