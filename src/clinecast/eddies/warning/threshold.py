"""The baseline: the strongest lens or pinch in the latest cast, against past casts alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.warning.cast_features import lens_signal
from clinecast.eddies.warning.logistic import fit_calibration, sigmoid
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import Buoy, label_casts


@dataclass
class LensThreshold:
    """Each probability is a logistic curve of that signal, so its alarm is a plain threshold."""

    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def fit(self, buoys: Sequence[Buoy], seed: int) -> None:
        signal = [
            lens_signal(block) for buoy in buoys for block in ScreenedCasts.of(buoy.track).inputs()
        ]
        labels = [label_casts(days_since_1970(b.track.time), b.crossings) for b in buoys]
        fitted = fit_calibration([np.concatenate(signal)], np.concatenate(labels), 0.1)
        self.arrays = {"calibration": fitted}

    def predict(self, track: xr.Dataset) -> np.ndarray:
        return np.concatenate([self.answer(block) for block in ScreenedCasts.of(track).inputs()])

    def answer(self, inputs: np.ndarray) -> np.ndarray:
        """Probabilities from the warning's inputs."""
        slope, offset = self.arrays["calibration"]
        return sigmoid(slope * lens_signal(inputs) + offset)
