"""The LSTM, SCINet and the published Ocean-Mixer, all trained alike."""

import copy
import math
from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from clinecast.forecast.models.forecaster import Arrays
from clinecast.nets.arrays import CPU
from clinecast.nets.training import Schedule, seeded, train_network, weights_of, with_weights
from clinecast.papers.ocean_mixer.rival import Rival, Settings, Shape, squared_error
from clinecast.papers.ocean_mixer.scinet import SCINet
from clinecast.papers.ocean_mixer.window_nets import PaperOceanMixerNet, WindowLSTM
from clinecast.papers.ocean_mixer.windows import WindowExamples

UPDATES = 2500
_MOST_EPOCHS = 200
_BATCH_SIZE = 128
_LEARNING_RATE = 1e-2
# Every network tries this too: where years are few, the faster rate can overfit within an epoch.
_SLOWLY = {"learning_rate": 1e-3}
_EMBEDDING_L2 = 1e-4
_PIECE_WINDOWS = 512


class _NetworkLearner:
    def __init__(
        self, net: nn.Module, epochs: int | None, updates: int, rate: float, seed: int
    ) -> None:
        self.net, self.epochs, self.updates = net.eval(), epochs, updates
        self.rate, self.seed = rate, seed
        self.device = CPU

    def on(self, device: str) -> Self:
        """A copy there, so that other forecasters which hold this one keep their own device."""
        moved = copy.deepcopy(self)
        moved.net.to(device)
        moved.device = device
        return moved

    def learn(self, training: WindowExamples, validation: WindowExamples) -> None:
        inputs = torch.as_tensor(training.inputs, device=self.device)
        targets = torch.as_tensor(training.targets, device=self.device)
        seen, targets = targets.isfinite(), targets.nan_to_num(0.0)

        def batch_loss(batch: Tensor) -> Tensor:
            errors = (self.net(inputs[batch]) - targets[batch]) * seen[batch]
            loss = errors.square().sum() / seen[batch].sum()
            if isinstance(self.net, PaperOceanMixerNet):
                return loss + _EMBEDDING_L2 * self.net.embedding_penalty()
            return loss

        epochs = self.epochs
        if epochs is None:
            batches = math.ceil(len(inputs) / _BATCH_SIZE)
            epochs = min(max(round(self.updates / batches), 1), _MOST_EPOCHS)
        schedule = Schedule(
            epochs,
            _BATCH_SIZE,
            self.rate,
            anneal=True,
            max_gradient_norm=1.0,
            seed=self.seed,
            device=self.device,
        )
        train_network(
            self.net, batch_loss, len(inputs), lambda: squared_error(self, validation), schedule
        )

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            pieces = torch.from_numpy(inputs).split(_PIECE_WINDOWS)
            return torch.cat([self.net(piece.to(self.device)) for piece in pieces]).cpu().numpy()

    def arrays(self) -> Arrays:
        return weights_of(self.net)

    def load(self, arrays: Arrays) -> None:
        with_weights(self.net, arrays)


class NetworkRival(Rival):
    """Trains each candidate for `epochs`, or else for as many as make about `updates` batches."""

    network: ClassVar[Callable[..., nn.Module]]

    def __init__(self, epochs: int | None = None, updates: int = UPDATES) -> None:
        self.epochs, self.updates = epochs, updates
        self._device = CPU

    @property
    def device(self) -> str:
        """Where networks are trained and run. Setting it moves one that is already fitted."""
        return self._device

    @device.setter
    def device(self, device: str) -> None:
        self._device = device
        if isinstance(learner := getattr(self, "learner", None), _NetworkLearner):
            self.learner = learner.on(device)

    def new_learner(self, shape: Shape, settings: Settings, seed: int) -> _NetworkLearner:
        sizes = dict(settings)
        rate = sizes.pop("learning_rate", _LEARNING_RATE)
        with seeded(seed):
            net = type(self).network(*shape, **sizes)
        return _NetworkLearner(net, self.epochs, self.updates, rate, seed).on(self.device)


class LSTMForecaster(NetworkRival):
    name = "lstm"
    network = WindowLSTM
    candidates = ({"hidden": 8}, {"hidden": 32}, {"hidden": 32} | _SLOWLY)


class SCINetForecaster(NetworkRival):
    name = "scinet"
    network = SCINet
    candidates = (
        {"hidden": 4, "levels": 1},
        {"hidden": 8, "levels": 2},
        {"hidden": 16, "levels": 1} | _SLOWLY,
    )


class PaperOceanMixer(NetworkRival):
    name = "ocean-mixer-paper"
    network = PaperOceanMixerNet
    # These divide a window of monthly, two-monthly and quarterly steps alike.
    candidates = ({"subsequences": 3}, {"subsequences": 6}, {"subsequences": 2} | _SLOWLY)
