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
from clinecast.eddies.warning.screened_casts import at_every_cast
from clinecast.eddies.warning.targets import label_casts
from clinecast.nets.arrays import CPU

_PRIOR_WEIGHT = 0.1
"""Only enough to keep the fit finite where the signal parts the classes cleanly."""


@dataclass
class LensThreshold:
    """Each probability is a logistic curve of that signal, so its alarm is a plain threshold."""

    signal: str = DEFAULT_SIGNAL
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def fit(self, buoys: Sequence[Buoy], seed: int, device: str = CPU) -> list[np.ndarray]:
        signals = [at_every_cast(buoy.track, SIGNALS[self.signal]) for buoy in buoys]
        labels = [label_casts(days_since_1970(b.track.time), b.chances()) for b in buoys]
        fitted = fit_calibration([np.concatenate(signals)], np.concatenate(labels), _PRIOR_WEIGHT)
        self.arrays = {"calibration": fitted}
        return [self._probabilities(signal) for signal in signals]

    def predict(self, track: xr.Dataset, device: str = CPU) -> np.ndarray:
        return at_every_cast(track, self.answer)

    def answer(self, window: CastWindow) -> np.ndarray:
        """Probabilities on (answer, `OUTPUTS`)."""
        return self._probabilities(SIGNALS[self.signal](window))

    def _probabilities(self, signal: np.ndarray) -> np.ndarray:
        slope, offset = self.arrays["calibration"]
        return sigmoid(slope * signal + offset)
