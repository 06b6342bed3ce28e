"""Every vortex that could have made a crossing's casts, each with its weight.

A straight pass beside a strong eddy looks like a pass through a weak one, so no single best fit is
sought. The centre, radius, shape and drift are sampled, and the strength and the background are
solved for each sample. The samples are quasi-random and fixed, so the result never varies.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, softmax

from clinecast.eddies.catalogue.lens_casts import EDDY_DRIFT_KM_PER_DAY, LensCasts
from clinecast.eddies.catalogue.track_regression import TrackRegression
from clinecast.eddies.catalogue.vortex import VortexShapes

_SAMPLES, _ROUNDS = 1536, 4
_UNKNOWNS = 7
"""The radius, and two each of place, drift and shape."""
_HEAVIEST = 50
_WIDENING = 1.25
"""Each round draws from a normal law this much wider than the posterior so far."""

# What is believed before the casts are read. Spreads are of natural logarithms.
_HEIGHT_SHARE, _RADIUS_SPREAD = 0.6, 0.7
"""Eddies that are met have a radius near N H / f, where H is this share of their thickness."""
_USUAL_SWIRL_M_S, _SWIRL_SPREAD = 0.12, 1.0
"""Arctic eddies swirl at 0.05 to 0.4 m/s (Zhao et al. 2014)."""
_PEAKS, _FALLS, _SHAPE_STEPS = (1.7, 8.0), (2.5, 25.0), 12
"""From rounder than a Gaussian eddy to nearly Rankine's, and from a wide skirt to next to none."""
_LIMIT_SOFTNESS = 0.15
"""How far a limit of balance or of stability may seem to be passed, through error."""


@dataclass(frozen=True)
class Vortices:
    """Samples of the posterior. Places are complex km, along the track and to its left."""

    weight: np.ndarray
    centre_km: np.ndarray
    """At the time of the crossing's centre."""
    radius_km: np.ndarray
    swirl_m_s: np.ndarray
    strength: np.ndarray
    """The pressure anomaly as a share of that on the axis, on (sample, cast)."""
    mean_strength: np.ndarray
    """Within the radius."""
    errors: np.ndarray
    """Spare standard normal numbers on (4, sample), for errors that the casts cannot show."""


class _Samples(NamedTuple):
    """What the unknowns of each sample stand for."""

    log_posterior: np.ndarray
    centre_km: np.ndarray
    radius_km: np.ndarray
    swirl_m_s: np.ndarray
    strength: np.ndarray
    shape: np.ndarray
    rossby: np.ndarray


def fit_vortices(
    casts: LensCasts,
    track_km: np.ndarray,
    *,
    chord_km: float,
    sign: int,
    coriolis: float,
) -> Vortices:
    """Adaptive importance sampling. `track_km` is each cast's place, from the crossing's centre."""
    regression = TrackRegression(casts, sign * casts.bell.geopotential)
    height_m = _HEIGHT_SHARE * (casts.bell.upper_m + casts.bell.lower_m)
    deformation_km = casts.buoyancy_frequency * height_m / abs(coriolis) / 1000
    normal, shapes = _normal_numbers(), _shapes()

    def weigh(unknowns: np.ndarray, standard_errors: np.ndarray) -> _Samples:
        """`unknowns` are scaled to about 1. Each strength is off by so many standard errors."""
        radius_km = chord_km / 2 * np.exp(0.6 * unknowns[:, 0])
        centre_km = radius_km * (0.5 * unknowns[:, 1] + 1j * unknowns[:, 2])
        velocity = EDDY_DRIFT_KM_PER_DAY * (unknowns[:, 3] + 1j * unknowns[:, 4])
        steps = np.minimum(ndtr(unknowns[:, 5:]) * _SHAPE_STEPS, _SHAPE_STEPS - 1).astype(int)
        shape = steps @ [_SHAPE_STEPS, 1]
        apart_km = track_km - centre_km[:, None] - velocity[:, None] * casts.days
        radii = np.sqrt(apart_km.real**2 + apart_km.imag**2) / radius_km[:, None]
        rim_m_s = abs(coriolis) * 1000 * radius_km

        # The swirl bends the pressure's shape a little, so a geostrophic fit comes first.
        rossby = np.zeros(len(unknowns))
        for _ in range(2):
            strength = shapes.strength(shape, rossby, radii)
            best, error, log_posterior = regression.fit(strength)
            axis_m2_s2 = np.maximum(best + error * standard_errors, 1e-9)
            rossby, slope = shapes.rossby(shape, sign * axis_m2_s2 / rim_m_s**2)

        # Any offset is as likely as another. A step along the track is worth a radius.
        log_posterior += np.log(radius_km) - (unknowns[:, 3:] ** 2).sum(1) / 2
        log_posterior -= (np.log(radius_km / deformation_km) / _RADIUS_SPREAD) ** 2 / 2
        swirl_m_s = np.maximum(np.abs(rossby) * rim_m_s, 1e-9)
        log_posterior -= (np.log(swirl_m_s / _USUAL_SWIRL_M_S) / _SWIRL_SPREAD) ** 2 / 2
        # That prior is on the swirl's logarithm, but it is the pressure that was drawn.
        log_posterior += np.log(slope / (rim_m_s * swirl_m_s))
        if sign > 0:
            # An anticyclone's axis keeps some of its absolute vorticity, and of its stratification.
            seen = np.maximum(strength[:, casts.inside].max(1), 1e-3)
            stratification = 1 - min(casts.stratification_lost, 1) / seen
            for kept_share in (shapes.stability(shape, rossby), stratification):
                log_posterior += log_ndtr(kept_share / _LIMIT_SOFTNESS)
        return _Samples(log_posterior, centre_km, radius_km, swirl_m_s, strength, shape, rossby)

    mean, root = np.zeros(_UNKNOWNS), np.eye(_UNKNOWNS)
    proposals, drawn, weighed = [], [], []
    for numbers in np.split(normal, _ROUNDS):
        proposals.append((mean, root))
        drawn.append(mean + numbers[:, :_UNKNOWNS] @ root.T)
        weighed.append(weigh(drawn[-1], numbers[:, _UNKNOWNS]))
        unknowns = np.concatenate(drawn)
        log_proposal = np.logaddexp.reduce([_log_normal(unknowns, *each) for each in proposals])
        log_posterior = np.concatenate([part.log_posterior for part in weighed])
        weight = _capped_weights(log_posterior - log_proposal)
        mean = weight @ unknowns
        covariance = (weight * (unknowns - mean).T) @ (unknowns - mean)
        root = _WIDENING * np.linalg.cholesky(covariance + 1e-4 * np.eye(_UNKNOWNS))
    # Most samples carry no weight, and need no more work.
    kept = weight > 0.01 / len(weight)
    samples = _Samples(*(np.concatenate(field)[kept] for field in zip(*weighed, strict=True)))
    return Vortices(
        weight=weight[kept] / weight[kept].sum(),
        centre_km=samples.centre_km,
        radius_km=samples.radius_km,
        swirl_m_s=samples.swirl_m_s,
        strength=samples.strength,
        mean_strength=shapes.mean_strength(samples.shape, samples.rossby),
        errors=normal[kept, _UNKNOWNS + 1 :].T,
    )


def _capped_weights(log_weight: np.ndarray) -> np.ndarray:
    """The heaviest samples share one weight, so that no interval collapses on a lucky few."""
    ceiling = np.partition(log_weight, -_HEAVIEST)[-_HEAVIEST]
    return softmax(np.minimum(log_weight, ceiling))


@cache
def _shapes() -> VortexShapes:
    peak, fall = np.meshgrid(
        np.geomspace(*_PEAKS, _SHAPE_STEPS), np.geomspace(*_FALLS, _SHAPE_STEPS)
    )
    # A sharp peak falls away at once, so it needs a gentler decay to leave a like skirt.
    return VortexShapes(peak, 1 + fall * (2 / peak) ** 1.2)


def _log_normal(points: np.ndarray, mean: np.ndarray, root: np.ndarray) -> np.ndarray:
    scaled = (points - mean) @ np.linalg.inv(root).T
    return -np.einsum("ij,ij->i", scaled, scaled) / 2 - np.log(np.diag(root)).sum()


@cache
def _normal_numbers() -> np.ndarray:
    """For each sample: the unknowns, one for the strength, and four to spare.

    Multiples of the square roots of primes fill a cube evenly (Richtmyer's sequence). SciPy's
    Sobol points would do as well, but importing scipy.stats takes longer than a buoy's fits.
    """
    roots = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37])
    return ndtri(np.outer(np.arange(1, _SAMPLES * _ROUNDS + 1), roots) % 1)
