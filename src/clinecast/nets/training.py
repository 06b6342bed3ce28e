"""The training loop that every network goes through."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor, nn

from clinecast.core.progress import watched

_FIRST_RATE_SHARE = 0.05
_WARM_UP_SHARE = 0.03


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train."""

    epochs: int
    batch_size: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    patience_epochs: int | None = None
    """Stop after this many epochs without a better validation loss; None runs them all."""
    anneal: bool = False
    """Warm the learning rate up and let it fall along a cosine, instead of holding it."""
    max_gradient_norm: float = math.inf
    seed: int = 0
    device: str = "cpu"
    """Where the caller puts the network and its batches."""


@dataclass
class LearningCurve:
    """Losses by epoch. `validation[0]` is that of the starting weights."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    best_epoch: int = 0


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch inside the block, and leave the caller's random state as it was."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def weights_of(net: nn.Module) -> dict[str, np.ndarray]:
    """A network's weights as plain arrays."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in net.state_dict().items()}


def with_weights(net: nn.Module, arrays: Mapping[str, np.ndarray]) -> nn.Module:
    """`net` in evaluation mode, with its weights taken from `arrays`."""
    net.load_state_dict({name: torch.tensor(arrays[name]) for name in net.state_dict()})
    return net.eval()


def train_network(
    net: nn.Module,
    batch_loss: Callable[[Tensor], Tensor],
    examples: int,
    validation_loss: Callable[[], float],
    schedule: Schedule,
) -> LearningCurve:
    """Train `net` with Adam, and leave it in evaluation mode with its best validated weights.

    `batch_loss` takes a tensor of example numbers below `examples` and gathers its own batch. The
    starting weights compete too, so tuning that does not help changes nothing.
    """
    optimiser = torch.optim.AdamW(
        net.parameters(), lr=schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    updates = max(1, schedule.epochs * math.ceil(examples / schedule.batch_size))
    pace = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda update: _annealed(update / updates) if schedule.anneal else 1.0
    )

    def validate() -> float:
        net.eval()
        with torch.no_grad():
            return validation_loss()

    curve = LearningCurve(validation=[validate()])
    best_weights = copy.deepcopy(net.state_dict())
    with seeded(schedule.seed):
        for epoch in watched(range(1, schedule.epochs + 1), "Training"):
            net.train()
            total = 0.0
            for batch in torch.randperm(examples).split(schedule.batch_size):
                optimiser.zero_grad()
                loss = batch_loss(batch)
                loss.backward()
                if math.isfinite(schedule.max_gradient_norm):
                    nn.utils.clip_grad_norm_(net.parameters(), schedule.max_gradient_norm)
                optimiser.step()
                pace.step()
                total += loss.item() * len(batch)
            curve.training.append(total / examples)
            curve.validation.append(validate())
            # NaN compares false, so weights that diverged are never kept.
            if curve.validation[-1] < curve.validation[curve.best_epoch]:
                curve.best_epoch = epoch
                best_weights = copy.deepcopy(net.state_dict())
            elif epoch - curve.best_epoch == schedule.patience_epochs:
                break
    net.load_state_dict(best_weights)
    return curve


def _annealed(share_done: float) -> float:
    warmed = min(1.0, _FIRST_RATE_SHARE + share_done / _WARM_UP_SHARE)
    return warmed * (1 + math.cos(math.pi * share_done)) / 2
