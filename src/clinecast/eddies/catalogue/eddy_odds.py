"""The probability that a sighting is a real eddy: a logistic model of its evidence.

`python -m benchmarks.eddies.confidence` fits the weights, and checks them on buoys left out.
"""

from collections.abc import Mapping
from math import tanh

WEIGHTS = {
    # A layer seen from above and below.
    "lens": -14.73,
    "signal_to_noise": 0.75,  # of the change of thickness
    "held_signal_to_noise": 0.33,  # as much of it as a second cast shows
    "stretch": 2.44,  # the change, as a share of the layer
    "weak_core": 1.63,
    "temperature_anomaly": 1.1,  # on the core's density surfaces
    "cold_core": 0.53,  # for the usual scatter there
    "upper_lobe": 0.41,
    "lower_lobe": 2.43,
    "cover": 2.74,  # stratified water over the core; without it, this is a mixed layer
    "depth": -0.92,
    "atlantic": 0.03,
    "lone_deep_cast": -0.94,
    "cyclone": -1.99,
    "straight_track": 2.1,
    "lasting_change": -0.55,  # the layer does not come back, as at a front
    "one_side": -1.65,  # the casts begin or end inside
    "interleaving": -0.62,
    "inversions": -2.85,  # of density, which only a faulty sensor shows
    # Lowered surfaces under casts that stalled.
    "underside": -1.95,
    "lowering": 1.08,
    "stalled_casts": 1.14,
    "deep_stall": -1.54,
    # Either.
    "sensor_offset": -1.69,
}


def confidence(evidence: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> float:
    """The logistic function of the weighted sum."""
    log_odds = sum(weights[name] * value for name, value in evidence.items())
    return (1 + tanh(log_odds / 2)) / 2
