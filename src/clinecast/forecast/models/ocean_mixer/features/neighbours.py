"""What other series say of each one: the anchors that it correlates with, and its partner.

Correlations and weights are on (anchor, start, series). Anchors may lie at any depth and be of
either variable. A series' partner is the other variable at its own point.
"""

from clinecast.forecast.models.ocean_mixer.history import Anomalies
from clinecast.forecast.models.ocean_mixer.sums import (
    product_by_start,
    sum_of_products,
    sum_of_squares,
    total,
)
from clinecast.nets.arrays import Array, namespace

_LENGTH_FLOOR = 1e-6
"""Added to a squared length, it leaves an empty series empty."""
_SAME_SERIES_RESIDUAL = 1 / 200
"""An anchor that leaves less of a series' variance unexplained is taken for that series itself."""
_CLOSE_WEIGHT_FLOOR = 1e-5
"""The weight of one anchor that correlates by 0.15. With less in all, the mean fades to zero."""
_BROAD_WEIGHT_FLOOR = 1e-2
"""The same for the broad mean: one anchor that correlates by 0.1."""
_WINDOW_PRIOR_WEIGHT = 0.05
"""So much weight on no anomaly lets a step's mean fall to zero when few anchors saw it."""
_LEAST_SMOOTHED_WEIGHT = 0.2
"""A step at which less of the weight was seen is a gap in the smoothed series."""
_CONCENTRATION_FLOOR = 1e-3
"""Below the 1/160 of equal weights on all anchors; finite for a series with no neighbour."""


def unit_anomaly(anomaly: Array) -> Array:
    """Each series at unit length, so that the sums of their products are correlations."""
    return anomaly * (sum_of_squares(anomaly) + _LENGTH_FLOOR) ** -0.5


def correlation(of_anchors: Array, unit_anomaly: Array) -> Array:
    """Of each anchor with each series, given both at unit length."""
    by_anchor = namespace(of_anchors).permute_dims(of_anchors, (2, 1, 0))
    return product_by_start(by_anchor, unit_anomaly)


def correlation_with_others(correlation: Array) -> Array:
    """Fades to zero for a series that is itself an anchor, so that it gains no more than others."""
    residual = 1 - correlation * correlation
    residual *= 1 / _SAME_SERIES_RESIDUAL
    return correlation * namespace(correlation).clip(residual, 0, 1)


def close_weights(correlation: Array) -> Array:
    """The signed sixth power of the correlation, which picks out the few most alike."""
    squared = correlation * correlation
    weights = _signed_square(correlation)
    weights *= squared
    weights *= squared
    return _to_unit_sum(weights, _CLOSE_WEIGHT_FLOOR)


def broad_weights(correlation: Array) -> Array:
    """The signed square of the correlation, which averages the noise of many away."""
    return _to_unit_sum(_signed_square(correlation), _BROAD_WEIGHT_FLOOR)


def variable_flags(is_salinity: Array) -> Array:
    """One for a series' own variable and zero for the other, on (variable, start, series)."""
    return namespace(is_salinity).stack([1 - is_salinity, is_salinity])


def regional_weights(variable_flags: Array, anomaly: Array) -> Array:
    """Equal for all the anchors of a variable that vary, on (anchor, start, variable)."""
    xp = namespace(anomaly)
    counted = variable_flags * xp.astype(sum_of_squares(anomaly) > 0, anomaly.dtype)
    weights = counted / xp.clip(xp.sum(counted, axis=-1, keepdims=True), min=1)
    return xp.permute_dims(weights, (2, 1, 0))


def stacked(*quantities: Array) -> Array:
    """Along a new first axis."""
    return namespace(quantities[0]).stack(quantities)


def weighted_mean(of_anchors: Array, weights: Array) -> Array:
    """A quantity of the anchors, averaged with each series' weights.

    Signed weights suit a predictor: a warm anchor that mirrors the series speaks for cold.
    Statistics take their absolute values.
    """
    return product_by_start(of_anchors, weights)


def regional_mean(of_anchors: Array, regional_weights: Array, variable_flags: Array) -> Array:
    """A quantity of the anchors, averaged over all those of each series' own variable."""
    return product_by_start(product_by_start(of_anchors, regional_weights), variable_flags)


def mean_of_seen(mean_anomaly: Array, mean_seen: Array) -> Array:
    """A mean in which gaps counted as zero, as the mean of the anchors that were seen."""
    return mean_anomaly / (mean_seen + _WINDOW_PRIOR_WEIGHT)


def smoothed(mean_anomaly: Array, mean_seen: Array, series: Anomalies) -> Anomalies:
    """The neighbours' mean as a series. It shows slow signals that noise hides in any one."""
    xp = namespace(mean_anomaly)
    seen = xp.astype(mean_seen > _LEAST_SMOOTHED_WEIGHT, mean_seen.dtype)
    anomaly = mean_anomaly * seen / xp.clip(mean_seen, min=_LEAST_SMOOTHED_WEIGHT)
    return Anomalies(anomaly, seen, series.per_year)


def mean_correlation(correlation: Array, weights: Array) -> Array:
    """The weighted mean of the absolute correlation: how like the series its neighbours are."""
    return sum_of_products(correlation, weights)


def regional_correlation(
    correlation: Array, regional_weights: Array, variable_flags: Array
) -> Array:
    """The mean correlation with the anchors of the series' variable: does it follow the region?"""
    by_anchor = namespace(correlation).permute_dims(regional_weights, (2, 1, 0))
    return sum_of_products(product_by_start(by_anchor, correlation), variable_flags)


def concentration(weights: Array) -> Array:
    """log of the sum of squared weights, which is minus that of the effective number of anchors."""
    return namespace(weights).log(sum_of_squares(weights) + _CONCENTRATION_FLOOR)


def partner_correlation(unit_anomaly: Array, variables: int) -> Array:
    """Between the two variables at each point; zero if there is only one."""
    if variables == 1:
        return namespace(unit_anomaly).zeros_like(unit_anomaly[0])
    firsts, seconds = unit_anomaly[..., ::2], unit_anomaly[..., 1::2]
    return namespace(firsts).repeat(sum_of_products(firsts, seconds), 2, axis=-1)


def from_partner(values: Array, partner_correlation: Array, variables: int) -> Array:
    """The other variable's `values` times the correlation: the regression on its anomaly."""
    xp = namespace(values)
    by_point = xp.reshape(values, (*values.shape[:-1], -1, variables))
    return xp.reshape(xp.flip(by_point, axis=-1), values.shape) * partner_correlation


def _signed_square(values: Array) -> Array:
    return values * abs(values)


def _to_unit_sum(weights: Array, floor: float) -> Array:
    return weights * (1 / (total(abs(weights)) + floor))
