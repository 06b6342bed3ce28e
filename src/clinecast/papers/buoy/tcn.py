"""The temporal convolutional network of Bai, Kolter and Koltun (2018) as a classifier."""

import math

from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm

from clinecast.nets.dropout import FastDropout

_KERNEL = 3


def _causal_convolution(inputs: int, width: int, dilation: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.ZeroPad1d(((_KERNEL - 1) * dilation, 0)),
        weight_norm(nn.Conv1d(inputs, width, _KERNEL, dilation=dilation)),
        nn.ReLU(),
        FastDropout(dropout),
    )


class _ResidualBlock(nn.Module):
    def __init__(self, inputs: int, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.convolutions = nn.Sequential(
            *(_causal_convolution(size, width, dilation, dropout) for size in (inputs, width))
        )
        self.skip = nn.Identity() if inputs == width else nn.Conv1d(inputs, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return (self.convolutions(x) + self.skip(x)).relu()


class TCN(nn.Module):
    """From (batch, steps, features) to logits, read from the last step.

    Dilation doubles from block to block. By default there are just enough to reach the first step.
    """

    def __init__(
        self,
        steps: int,
        features: int,
        outputs: int,
        *,
        width: int = 64,
        layers: int | None = None,
        dropout: float = 0.1,
    ) -> None:
        super().__init__()
        layers = layers or max(1, math.ceil(math.log2(1 + (steps - 1) / (2 * (_KERNEL - 1)))))
        self.layers = nn.Sequential(
            *(
                # Any dilation past the window reads only padding, so more would only cost memory.
                _ResidualBlock(width if block else features, width, min(2**block, steps), dropout)
                for block in range(layers)
            )
        )
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.layers(x.mT)[..., -1])
