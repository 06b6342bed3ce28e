"""Products of features, which a small network would be slow to learn for itself."""

from clinecast.nets.arrays import Array, namespace


def skew_alignment(skewness: Array, anomaly: Array) -> Array:
    """Their product: positive if the anomaly lies on the side of the extremes, which pass soon."""
    return skewness * anomaly


def level_agreement(short_term: Array, long_term: Array) -> Array:
    """tanh of their product: positive if the anomaly lies on the side of the last years."""
    return namespace(short_term).tanh(short_term * long_term)


def damped_persistence(anomaly: Array, autocorrelation: Array) -> Array:
    """Their product: the best forecast of red noise."""
    return anomaly * autocorrelation


def magnitude(predictor: Array) -> Array:
    """Its absolute value. A large anomaly may last differently, and it widens the interval."""
    return abs(predictor)
