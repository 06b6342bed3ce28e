"""The network's loss, for pretraining and for fine-tuning on a record. Needs PyTorch."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from clinecast.forecast.distribution import COVERAGE
from clinecast.nets.arrays import Array
from clinecast.nets.ocean_mixer import Inputs
from clinecast.nets.ocean_mixer_modules import OceanMixerNet
from clinecast.nets.training import Schedule, train_network

_EMBEDDING_PENALTY = 1e-4
_WIDTH_WEIGHT = 0.3
"""Of the interval's loss beside the mean's. Both share the layers, and the mean comes first."""
_LARGEST_ERROR_WEIGHT = 20
"""Keeps a few very predictable series from ruling a batch."""
_SPIKE_SPREADS = 4.0
"""Only a spike gives a larger error, so beyond this the loss grows linearly."""
_ERROR_FLOOR = 1e-4
"""Keeps the log of a perfect forecast's error finite."""
_VALIDATION_BATCH = 2048

Penalty = Callable[[Inputs, Tensor, Tensor], Tensor]
"""From the inputs, the means and the log widths, a loss on (lead, example)."""


class Examples(NamedTuple):
    """Inputs and the anomalies that followed, with the example first, so that rows gather fast."""

    inputs: Inputs
    targets: Tensor
    """On (example, lead); NaN in gaps."""

    @classmethod
    def joined(cls, pieces: Iterable[tuple[Inputs, Array]]) -> "Examples":
        """From pieces that have the example last, as the network takes them."""
        by_piece = [
            [torch.asarray(part).movedim(-1, 0).contiguous() for part in (*inputs, targets)]
            for inputs, targets in pieces
        ]
        *parts, targets = map(torch.cat, zip(*by_piece, strict=True))
        return cls(Inputs(*parts), targets)

    def batch(self, rows: Tensor | slice, device: str) -> tuple[Inputs, Tensor]:
        """Some examples as the network takes them, in single precision."""
        *parts, targets = (
            part[rows].to(device, torch.float32).movedim(0, -1)
            for part in (*self.inputs, self.targets)
        )
        return Inputs(*parts), targets


def fit_network(
    net: OceanMixerNet,
    training: Examples,
    validation: Examples,
    schedule: Schedule,
    penalty: Penalty | None = None,
) -> list[float]:
    """Train `net` in place, keep the weights that do best on `validation`, and give its losses.

    A `penalty` counts as a further squared error, in training and validation alike.
    """
    net.to(schedule.device)

    def outcome(examples: Examples, rows: Tensor | slice) -> tuple[Tensor, Tensor, Tensor]:
        """The error, the mean's loss and the log width, wherever there is a target."""
        inputs, targets = examples.batch(rows, schedule.device)
        mean, log_width = net(inputs)
        error, seen = mean - targets.nan_to_num(0.0), targets.isfinite()
        of_mean = _squared(error) + (penalty(inputs, mean, log_width.detach()) if penalty else 0)
        return error[seen], of_mean[seen], log_width[seen]

    def batch_loss(rows: Tensor) -> Tensor:
        error, of_mean, log_width = outcome(training, rows)
        # Dividing by the width makes small errors count where a series is easy to predict.
        weight = (-log_width.detach()).exp().clamp(max=_LARGEST_ERROR_WEIGHT)
        loss = weight * of_mean + _WIDTH_WEIGHT * _pinball(error.detach(), log_width)
        return loss.sum() / max(len(loss), 1) + _EMBEDDING_PENALTY * net.embedding_penalty()

    def validation_loss() -> float:
        firsts = range(0, len(validation.targets), _VALIDATION_BATCH)
        batches = (slice(first, first + _VALIDATION_BATCH) for first in firsts)
        return torch.cat([outcome(validation, rows)[1] for rows in batches]).mean().item()

    return train_network(
        net, batch_loss, len(training.targets), validation_loss, schedule
    ).validation


def _squared(error: Tensor) -> Tensor:
    zero = torch.zeros_like(error)
    return 2 * functional.huber_loss(error, zero, reduction="none", delta=_SPIKE_SPREADS)


def _pinball(error: Tensor, log_width: Tensor) -> Tensor:
    """Least when the width holds the intended share of errors, whatever their scale."""
    excess = (error.abs() + _ERROR_FLOOR).log() - log_width
    return torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)
