"""Dropout for the eddy classifiers, which train on a CPU."""

import torch
from torch import Tensor, nn


class FastDropout(nn.Dropout):
    """Takes four decisions from each random number. On a CPU, torch's own is far slower."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.p):
            return x
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=x.device)
        draws = words.random_(-(2**63), None).view(torch.int16)[: x.numel()].view(x.shape)
        return x * (draws >= round(2**16 * (self.p - 0.5))).to(x.dtype).div_(1 - self.p)
