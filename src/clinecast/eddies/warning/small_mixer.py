"""The default warning: a small TSMixer on inputs that carry over from one buoy to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile

import numpy as np
import xarray as xr

from clinecast.eddies.warning.cast_features import lens_signal
from clinecast.eddies.warning.logistic import sigmoid
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import Buoy


@dataclass
class SmallMixer:
    """Trains with torch and answers with NumPy, which starts in a fraction of torch's time."""

    sizes: dict[str, float] = field(default_factory=dict)
    """Any of TSMixer's. Other sizes than the shipped ones must first learn from simulations."""
    epochs: int = 3
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def fit(self, buoys: Sequence[Buoy], seed: int) -> list[np.ndarray]:
        from clinecast.eddies.warning.mixer_training import fit_to_buoys

        self.arrays, said = fit_to_buoys(buoys, self.sizes, self.epochs, seed)
        return said

    def predict(self, track: xr.Dataset) -> np.ndarray:
        return np.concatenate([self.answer(block) for block in ScreenedCasts.of(track).inputs()])

    def answer(self, inputs: np.ndarray) -> np.ndarray:
        """Probabilities from the warning's inputs."""
        return sigmoid(
            mixer_logits(self.arrays, inputs) + self.arrays["signal"] * lens_signal(inputs)
        )


def mixer_logits(weights: dict[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    """What `nets.tsmixer.TSMixer` gives with these weights."""

    def linear(name: str, x: np.ndarray) -> np.ndarray:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def mlp(name: str, x: np.ndarray) -> np.ndarray:
        return linear(f"{name}.3", np.maximum(linear(f"{name}.0", x), 0))

    def norm(name: str, x: np.ndarray) -> np.ndarray:
        x = x - x.mean(-1, keepdims=True)
        x /= np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = linear("input", x)
    names = (f"layers.{number}" for number in count())
    for layer in takewhile(lambda name: f"{name}.time.0.bias" in weights, names):
        x = norm(f"{layer}.time_norm", x + mlp(f"{layer}.time", x.mT).mT)
        x = norm(f"{layer}.feature_norm", x + mlp(f"{layer}.feature", x))
    return linear("head", x[:, 0])
