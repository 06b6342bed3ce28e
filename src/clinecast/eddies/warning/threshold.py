"""The baseline: the plainest lens in the latest cast, against past casts alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.cast_features import DEFAULT_SIGNAL, SIGNALS
from clinecast.eddies.warning.cast_window import CastWindow
from clinecast.eddies.warning.logistic import fit_calibration, sigmoid
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import label_casts
from clinecast.nets.arrays import CPU

_PRIOR_WEIGHT = 0.1
"""Only enough to keep the fit finite where the signal parts the classes cleanly."""


@dataclass
class LensThreshold:
    """Each probability is a logistic curve of that signal, so its alarm is a plain threshold."""

    signal: str = DEFAULT_SIGNAL
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def fit(self, buoys: Sequence[Buoy], seed: int, device: str = CPU) -> None:
        casts = [ScreenedCasts.of(buoy.track) for buoy in buoys]
        signal = [SIGNALS[self.signal](block) for own in casts for block in own.windows()]
        labels = [label_casts(days_since_1970(b.track.time), b.chances()) for b in buoys]
        fitted = fit_calibration([np.concatenate(signal)], np.concatenate(labels), _PRIOR_WEIGHT)
        self.arrays = {"calibration": fitted}

    def predict(self, track: xr.Dataset, device: str = CPU) -> np.ndarray:
        return np.concatenate([self.answer(block) for block in ScreenedCasts.of(track).windows()])

    def answer(self, window: CastWindow) -> np.ndarray:
        """Probabilities on (answer, `OUTPUTS`)."""
        slope, offset = self.arrays["calibration"]
        return sigmoid(slope * SIGNALS[self.signal](window) + offset)
