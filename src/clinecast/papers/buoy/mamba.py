"""Mamba (Gu and Dao 2023) as a classifier, in plain torch, so that it runs on a CPU."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

_STATES, _EXPANSION, _KERNEL = 16, 2, 4
_FIRST_INTERVALS = (1e-3, 1e-1)


def selective_scan(x: Tensor, interval: Tensor, a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    """y = c h, where at each step h becomes exp(interval a) h + interval b x.

    `x`, `interval` and y are on (batch, step, channel), `b` and `c` on (batch, step, state), and
    `a` on (state, channel). Step by step, the state stays in a CPU's cache.
    """
    state, outputs = x.new_zeros(len(x), *a.shape), []
    by_step = (part[:, :, None].unbind(1) for part in (interval, interval * x, b, c))
    for elapsed, drive, into, out_of in zip(*by_step, strict=True):
        state = torch.baddbmm((elapsed * a).exp() * state, into.mT, drive)
        outputs.append(torch.bmm(out_of, state))
    return torch.cat(outputs, 1)


class MambaBlock(nn.Module):
    """A gated state-space layer on (batch, step, width), whose dynamics depend on its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        channels, rank = _EXPANSION * width, math.ceil(width / 16)
        self.expand = nn.Linear(width, 2 * channels, bias=False)
        self.convolution = nn.Conv1d(channels, channels, _KERNEL, groups=channels)
        self.select = nn.Linear(channels, rank + 2 * _STATES, bias=False)
        self.interval = nn.Linear(rank, channels)
        self.log_decay = nn.Parameter(torch.arange(1.0, _STATES + 1).log().repeat(channels, 1))
        self.skip = nn.Parameter(torch.ones(channels))
        self.contract = nn.Linear(channels, width, bias=False)
        with torch.no_grad():
            first = torch.empty(channels).uniform_(*map(math.log, _FIRST_INTERVALS)).exp()
            self.interval.bias.copy_(first.expm1().log())  # the inverse of softplus

    def forward(self, x: Tensor) -> Tensor:
        x, gate = self.expand(x).chunk(2, -1)
        x = functional.silu(
            self.convolution(functional.pad(x.mT, (_KERNEL - 1, 0))).mT.contiguous()
        )
        low_rank, b, c = self.select(x).split([self.interval.in_features, _STATES, _STATES], -1)
        interval = functional.softplus(self.interval(low_rank))
        y = selective_scan(x, interval, -self.log_decay.exp().T.contiguous(), b, c)
        return self.contract((y + self.skip * x) * functional.silu(gate))


class Mamba(nn.Module):
    """From (batch, steps, features) to logits, read from the last step."""

    def __init__(
        self, steps: int, features: int, outputs: int, *, width: int = 64, layers: int = 2
    ) -> None:
        super().__init__()
        self.input = nn.Linear(features, width)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.RMSNorm(width, 1e-5), MambaBlock(width)) for _ in range(layers)
        )
        self.head = nn.Sequential(nn.RMSNorm(width, 1e-5), nn.Linear(width, outputs))

    def forward(self, x: Tensor) -> Tensor:
        x = self.input(x)
        for layer in self.layers:
            x = x + layer(x)
        return self.head(x[:, -1])
