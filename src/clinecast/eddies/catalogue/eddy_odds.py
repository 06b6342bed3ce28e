"""The probability that a sighting is a real eddy: a logistic model of its evidence.

`python -m benchmarks.eddies.confidence` fits the weights, and checks them on buoys left out.
"""

from collections.abc import Mapping
from math import tanh

WEIGHTS = {
    # A layer seen from above and below.
    "lens": -3.96,
    "signal_to_noise": 0.59,  # of the change of thickness
    "held_signal_to_noise": 0.34,  # as much of it as a second cast shows
    "warm_core": -0.60,  # for the usual scatter there; warm patches with no swirl are common
    "straight_track": 0.85,
    "one_side": -0.07,  # the layer does not come back, or the casts end first
    # Surfaces seen on one side of the core alone.
    "lone_lobe": -2.03,
    # Either.
    "core_finder": 0.60,  # the network's log odds
    "inversions": -0.40,  # of density, which only a faulty sensor shows
    "sensor_offset": -0.09,
}


def confidence(evidence: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> float:
    """The logistic function of the weighted sum."""
    log_odds = sum(weights[name] * value for name, value in evidence.items())
    return (1 + tanh(log_odds / 2)) / 2
