"""The default warning: a small TSMixer on features that carry over from one buoy to another."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.cast_features import DEFAULT_SIGNAL, FEATURES, SIGNALS, network_inputs
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.eddies.warning.logistic import sigmoid
from clinecast.eddies.warning.screened_casts import at_every_cast
from clinecast.nets.arrays import CPU, Array, like
from clinecast.nets.tsmixer import tsmixer_logits


@dataclass
class SmallMixer:
    """Trains with PyTorch on any device. It is so small that it always answers with NumPy."""

    sizes: dict[str, float] = field(default_factory=dict)
    """Any of TSMixer's."""
    features: list[str] = field(default_factory=lambda: list(FEATURES))
    """Like sizes, others than the shipped ones must first learn from simulations."""
    signal: str = DEFAULT_SIGNAL
    epochs: int = 3
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def fit(self, buoys: Sequence[Buoy], seed: int, device: str = CPU) -> list[np.ndarray]:
        from clinecast.eddies.warning.mixer_training import fit_to_buoys

        self.arrays, predicted = fit_to_buoys(
            buoys,
            self.sizes,
            self.features,
            self.signal,
            epochs=self.epochs,
            seed=seed,
            device=device,
        )
        return predicted

    def predict(self, track: xr.Dataset, device: str = CPU) -> np.ndarray:
        return at_every_cast(track, self.answer)

    def answer(self, window: CastWindow) -> Array:
        """Probabilities on (answer, `OUTPUTS`): the network's, weighed with the plain signal."""
        inputs = network_inputs(window, self.features)
        weights = {name: like(array, inputs) for name, array in self.arrays.items()}
        logits = tsmixer_logits(weights, inputs, pooled=False)
        return sigmoid(logits + weights["signal"] * SIGNALS[self.signal](window))
