"""How well a vortex explains one value a cast, over a background that wanders along the track."""

import numpy as np

from clinecast.eddies.catalogue.lens_casts import LensCasts, NoVortexFit

_SHAPE_ERROR = 0.06
"""The share of its anomaly by which a cast may depart from any circular vortex."""
_BACKGROUND_KM = 20.0
"""The distance over which the background wanders."""
_NOISE_FREEDOM = 8
"""The noise is itself a guess: degrees of freedom of Student's t."""
_LEAST_SIGNAL_TO_NOISE = 2.0
_SD_PER_MAD = 1.4826


class TrackRegression:
    """Generalised least squares of one value a cast on a vortex's strength, over a background."""

    def __init__(self, casts: LensCasts, values: np.ndarray) -> None:
        km = casts.passed_km - casts.passed_km[casts.inside].mean()
        trend = np.stack([np.ones_like(km), km], 1)
        anomaly = values - trend @ np.linalg.lstsq(trend[casts.far], values[casts.far])[0]
        calm = anomaly[casts.far]
        least = 0.01 * np.abs(anomaly).max() + 1e-12
        wave_noise = max(_SD_PER_MAD * np.median(np.abs(np.diff(calm))) / np.sqrt(2), least)
        self.noise = max(_SD_PER_MAD * np.median(np.abs(calm)), wave_noise)
        self.anomaly = anomaly

        apart_km = np.abs(km[:, None] - km)
        lens = np.where(casts.far, 0, np.abs(anomaly))
        lens_km = max(np.ptp(km[casts.inside]) / 2, 1.0)
        covariance = (
            wave_noise**2 * np.eye(len(km))
            + self.noise**2 * np.exp(-apart_km / _BACKGROUND_KM)
            + _SHAPE_ERROR**2 * np.outer(lens, lens) * np.exp(-apart_km / lens_km)
        )
        whiten = np.linalg.inv(np.linalg.cholesky(covariance))
        # Only what a straight background cannot explain is kept.
        rest = np.linalg.qr(whiten @ trend, mode="complete")[0][:, 2:]
        self._whiten = whiten.T @ rest
        self._values = anomaly @ self._whiten

    def fit(self, strength: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each sample: the value on the axis, its standard error, and the log likelihood."""
        shapes = strength @ self._whiten
        precision = np.einsum("ij,ij->i", shapes, shapes) + 1e-30
        axis = shapes @ self._values / precision
        misfit = np.maximum(self._values @ self._values - axis**2 * precision, 0)
        freedom = _NOISE_FREEDOM + len(self._values) - 1
        error = np.sqrt((_NOISE_FREEDOM + misfit) / freedom / precision)
        return axis, error, -freedom / 2 * np.log1p(misfit / _NOISE_FREEDOM) - np.log(precision) / 2


def check_signal(casts: LensCasts, sign: int) -> None:
    """Refuse a lens whose pressure anomaly does not stand out of the background."""
    regression = TrackRegression(casts, sign * casts.bell.geopotential)
    if regression.anomaly[casts.inside].max() < _LEAST_SIGNAL_TO_NOISE * regression.noise:
        raise NoVortexFit("weak signal")
