"""Fits a torch network to labelled windows of casts."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import Tensor, nn

from clinecast.nets.training import LearningCurve, Schedule, train_network

Windows = Callable[[Tensor], Tensor]
"""From example numbers to inputs on (example, step, feature)."""

_VALIDATION_BATCH = 256


def fit_network(
    net: nn.Module,
    windows: Windows,
    labels: np.ndarray,
    held_back: np.ndarray,
    schedule: Schedule,
    *,
    bfloat16: bool = False,
) -> LearningCurve:
    """Binary cross-entropy over the labels that are not NaN; `held_back` examples validate."""
    device = schedule.device
    net.to(device)
    targets = torch.from_numpy(labels)
    training = torch.from_numpy(np.flatnonzero(~held_back))
    validation = torch.from_numpy(np.flatnonzero(held_back))

    def loss(examples: Tensor) -> Tensor:
        with precision(device, bfloat16):
            logits = net(windows(examples).to(device))
        wanted = targets[examples].to(device)
        return nn.functional.binary_cross_entropy_with_logits(
            logits.float(), wanted.nan_to_num(), weight=wanted.isfinite().float()
        )

    def validation_loss() -> float:
        total = sum(loss(part).item() * len(part) for part in validation.split(_VALIDATION_BATCH))
        return total / len(validation)

    history = train_network(
        net, lambda batch: loss(training[batch]), len(training), validation_loss, schedule
    )
    net.cpu()
    return history


def precision(device: str, bfloat16: bool) -> AbstractContextManager[object]:
    """Inside this, networks on `device` multiply in bfloat16 if that is asked for."""
    return torch.autocast(torch.device(device).type, torch.bfloat16) if bfloat16 else nullcontext()
