"""The probability that a sighting is a real eddy: a logistic model of its evidence.

`python -m benchmarks.eddies.confidence` fits the weights, and checks them on buoys left out.
"""

from collections.abc import Mapping
from math import tanh

WEIGHTS = {
    # A layer seen from above and below.
    "lens": -15.64,
    "signal_to_noise": 0.98,  # of the change of thickness
    "held_signal_to_noise": 0.21,  # as much of it as a second cast shows
    "stretch": 3.1,  # the change, as a share of the layer
    "weak_core": 1.7,
    "temperature_anomaly": 1.25,  # on the core's density surfaces
    "warm_core": -0.56,  # for the usual scatter there; warm patches with no swirl are common
    "upper_lobe": 0.38,
    "lower_lobe": 2.45,
    "cover": 3.11,  # stratified water over the core; without it, this is a mixed layer
    "depth": -0.87,
    "atlantic": -0.8,
    "atlantic_anomaly": 1.44,  # so weakly stratified a lens shows best in its temperature
    "lone_deep_cast": -0.6,
    "cyclone": -2.55,
    "straight_track": 2.22,
    "lasting_change": -0.1,  # the layer does not come back, as at a front
    "one_side": -1.44,  # the casts begin or end inside
    "interleaving": -0.58,
    "inversions": -3.63,  # of density, which only a faulty sensor shows
    # Lowered surfaces under casts that stalled.
    "underside": -1.85,
    "lowering": 1.04,
    "stalled_casts": 0.99,
    "deep_stall": -1.73,
    # Either.
    "sensor_offset": -1.3,
}


def confidence(evidence: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> float:
    """The logistic function of the weighted sum."""
    log_odds = sum(weights[name] * value for name, value in evidence.items())
    return (1 + tanh(log_odds / 2)) / 2
