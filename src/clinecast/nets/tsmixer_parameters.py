"""Declares and initialises a TSMixer's weights, so that PyTorch can train them."""

from torch import Tensor, nn
from torch.nn import functional

from clinecast.nets.arrays import Weights
from clinecast.nets.dropout import FastDropout
from clinecast.nets.tsmixer import Kernels, tsmixer_logits


class TSMixer(nn.Module):
    """`tsmixer_logits`, with weights of its own. The defaults are the buoy paper's.

    The input layer keeps the number of features unless `width` is given.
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
        self.dropout = FastDropout(dropout)
        self.input = nn.Linear(features, width)
        self.layers = nn.ModuleList(
            nn.ModuleDict(
                {
                    "time": _mlp(steps, time_hidden),
                    "time_norm": nn.LayerNorm(width),
                    "feature": _mlp(width, feature_hidden),
                    "feature_norm": nn.LayerNorm(width),
                }
            )
            for _ in range(layers)
        )
        self.head = nn.Linear(width, outputs)

    def forward(self, x: Tensor) -> Tensor:
        weights = dict(self.named_parameters())
        # Without PyTorch's fused kernels, a training step takes up to twice as long.
        kernels = Kernels(_linear, _layer_norm, lambda hidden: self.dropout(hidden.relu()))
        return tsmixer_logits(weights, x, pooled=self.pooled, kernels=kernels)


def _linear(weights: Weights, name: str, x: Tensor) -> Tensor:
    return functional.linear(x.contiguous(), weights[f"{name}.weight"], weights[f"{name}.bias"])


def _layer_norm(weights: Weights, name: str, x: Tensor) -> Tensor:
    return functional.layer_norm(
        x, x.shape[-1:], weights[f"{name}.weight"], weights[f"{name}.bias"]
    )


def _mlp(width: int, hidden: int) -> nn.ModuleDict:
    """Model files count the ReLU and the dropout between these two as layers 1 and 2."""
    return nn.ModuleDict({"0": nn.Linear(width, hidden), "3": nn.Linear(hidden, width)})
