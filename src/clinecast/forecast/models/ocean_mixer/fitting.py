"""The network's loss, for pretraining and for fine-tuning on a record."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.models.ocean_mixer.history import History
from clinecast.nets.ocean_mixer import Inputs, OceanMixerNet
from clinecast.nets.training import Schedule, train_network

_EMBEDDING_PENALTY = 1e-4
_WIDTH_WEIGHT = 0.3
_VALIDATION_BATCH = 2048


class Examples(NamedTuple):
    """Inputs, and what followed on (example, lead): standardised anomalies, NaN in gaps."""

    inputs: Inputs
    targets: Tensor


def standardised(future: Tensor, history: History) -> Tensor:
    """Values on (case, lead, series) as targets on (example, lead)."""
    targets = ((future - history.climatology) / history.spread).clamp(-20, 20)
    return targets.where(history.counts > 1, torch.nan).mT.flatten(0, 1)


def fit_network(
    net: OceanMixerNet, training: Examples, validation: Examples, schedule: Schedule
) -> list[float]:
    """Train `net` in place, keep the weights that do best on `validation`, and give its losses."""
    device = torch.device(schedule.device)
    net.to(device)

    def outcome(examples: Examples, rows: Tensor | slice) -> tuple[Tensor, Tensor]:
        mean, log_width = net(examples.inputs.rows(rows, device))
        targets = examples.targets[rows].to(device, torch.float32)
        seen = targets.isfinite()
        return (mean - targets.nan_to_num(0.0))[seen], log_width[seen]

    def batch_loss(rows: Tensor) -> Tensor:
        error, log_width = outcome(training, rows)
        # Dividing by the width makes small errors count where a series is easy to predict.
        weight = (-log_width.detach()).exp().clamp(max=20)
        loss = weight * _squared(error) + _WIDTH_WEIGHT * _pinball(error.detach(), log_width)
        return loss.sum() / max(len(loss), 1) + _EMBEDDING_PENALTY * net.embedding_penalty()

    def validation_loss() -> float:
        firsts = range(0, len(validation.targets), _VALIDATION_BATCH)
        batches = (slice(first, first + _VALIDATION_BATCH) for first in firsts)
        return _squared(torch.cat([outcome(validation, rows)[0] for rows in batches])).mean().item()

    return train_network(
        net, batch_loss, len(training.targets), validation_loss, schedule
    ).validation


def _squared(error: Tensor) -> Tensor:
    """The squared error, turning linear where only a spike could be the cause."""
    return 2 * functional.huber_loss(error, torch.zeros_like(error), reduction="none", delta=4.0)


def _pinball(error: Tensor, log_width: Tensor) -> Tensor:
    """Least when the width holds the intended share of errors, whatever their scale."""
    excess = (error.abs() + 1e-4).log() - log_width
    return torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)
