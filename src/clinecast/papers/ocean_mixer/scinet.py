"""SCINet (Liu et al. 2022): a binary tree that splits, convolves and lets the halves interact."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_KERNEL = 3


def _convolution(channels: int, hidden: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.ReplicationPad1d(_KERNEL - 1),
        nn.Conv1d(channels, hidden, _KERNEL),
        nn.LeakyReLU(),
        nn.Dropout(dropout),
        nn.Conv1d(hidden, channels, _KERNEL),
        nn.Tanh(),
    )


class SCITree(nn.Module):
    """A SCI-Block and the `levels` - 1 below it, on (example, channel, step)."""

    def __init__(self, channels: int, hidden: int, levels: int, dropout: float) -> None:
        super().__init__()
        self.phi, self.psi, self.rho, self.eta = (
            _convolution(channels, hidden, dropout) for _ in range(4)
        )
        self.below_even, self.below_odd = (
            SCITree(channels, hidden, levels - 1, dropout) if levels > 1 else nn.Identity()
            for _ in range(2)
        )

    def forward(self, series: Tensor) -> Tensor:
        even, odd = series[..., ::2], series[..., 1::2]
        even, odd = even * self.psi(odd).exp(), odd * self.phi(even).exp()
        even, odd = even + self.eta(odd), odd - self.rho(even)
        return torch.stack([self.below_even(even), self.below_odd(odd)], 3).flatten(2)


class SCINet(nn.Module):
    """One stack, from (example, step, channel) to (example, lead, variable).

    The first `variables` channels are forecast; the rest act on them through the tree.
    """

    def __init__(
        self,
        steps: int,
        channels: int,
        leads: int,
        variables: int,
        hidden: int,
        levels: int,
        dropout: float = 0.25,
    ) -> None:
        super().__init__()
        self.variables = variables
        self.padding = -steps % 2**levels
        self.tree = SCITree(channels, hidden, levels, dropout)
        self.decoder = nn.Linear(steps + self.padding, leads, bias=False)

    def forward(self, window: Tensor) -> Tensor:
        series = functional.pad(window.mT, (self.padding, 0), mode="replicate")
        return self.decoder((series + self.tree(series))[:, : self.variables]).mT
