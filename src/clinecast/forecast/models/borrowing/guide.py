"""Ties weak series to their donors, by the steps that they have in common.

Past values are on (year, season, series) and, for the donors, a last axis of donors.
"""

import numpy as np

from clinecast.core.nan_math import mean_observed, ratio, without_gaps
from clinecast.forecast.models.borrowing.remainder import (
    Estimate,
    forecast_remainder,
    seasonal_cycle,
)

_RIDGE_STEPS = 3
"""Donors' differences count as unrelated, as if that had been seen over this many steps."""
_SLOPE_DEVIATION = 0.2
"""How far from one a series' anomaly over its guide's is expected to be."""
_STEEPEST_SLOPE = 1.5
_INTERPOLATION_ERROR = 0.35
"""Half the interval of a straight line between two levels, over their difference."""


def follow_donors(
    past: np.ndarray, donor_past: np.ndarray, donor_mean: np.ndarray, donor_half_width: np.ndarray
) -> Estimate:
    """Forecast each series as a weighted mean of its donors, its guide, plus what that misses.

    The donors' forecasts are on (year ahead, season, series, donor). An absent donor is all NaN.
    """
    weights = _kriging_weights(past[..., None] - donor_past)

    def blend(of_donors: np.ndarray) -> np.ndarray:
        return np.where(weights == 0, 0, weights * of_donors).sum(-1)

    donor_normal = mean_observed(donor_past, 0)
    donor_anomaly = donor_past - donor_normal
    present = blend(~np.isnan(donor_anomaly))
    anomaly = blend(without_gaps(donor_anomaly)) / np.where(present > 0.5, present, np.nan)
    normal = blend(donor_normal)
    slope = _slope(past - normal - anomaly, anomaly)
    spread, donor_spread = (np.sqrt(mean_observed(x**2, (0, 1))) for x in (anomaly, donor_anomaly))
    # A difference much larger than the donors' own anomalies must belong to the seasons.
    remainder = forecast_remainder(
        past - normal - slope * anomaly, len(donor_mean), blend(donor_spread) ** 2
    )

    # The donors' errors cancel in part, as their anomalies do.
    in_step = np.fmin(ratio(spread, blend(donor_spread)), 1)
    return Estimate(
        normal + remainder.normal,
        normal + remainder.mean + slope * blend(donor_mean - donor_normal),
        np.hypot(slope * in_step * blend(donor_half_width), remainder.half_width),
    )


def interpolate_donors(
    share_above: np.ndarray, past: np.ndarray, mean: np.ndarray, half_width: np.ndarray
) -> Estimate:
    """For seasons with nothing in common: the line between two donors, above and below."""
    shares = np.stack([share_above, 1 - share_above], -1)
    doubt = _INTERPOLATION_ERROR * (mean[..., 0] - mean[..., 1])
    return Estimate(
        (shares * mean_observed(past, 0)).sum(-1),
        (shares * mean).sum(-1),
        np.hypot((shares * half_width).sum(-1), doubt),
    )


def _kriging_weights(differences: np.ndarray) -> np.ndarray:
    """On (series, donor): positive weights that sum to one and make the difference steadiest."""
    _cycle, misses = seasonal_cycle(differences)
    misses = misses.reshape(-1, *misses.shape[2:]).transpose(1, 2, 0).astype(float)
    steps = (~np.isnan(misses)).sum(-1)
    misses = without_gaps(misses) / np.sqrt(steps.clip(min=1))[..., None]
    covariance = misses @ misses.mT
    ridge = covariance.diagonal(axis1=1, axis2=2) * _RIDGE_STEPS / steps.clip(min=1) + 1e-10
    covariance += ridge[..., None] * np.eye(steps.shape[1])
    weights = np.linalg.solve(covariance, (steps > 0)[..., None])[..., 0].clip(min=0)
    return ratio(weights, weights.sum(1, keepdims=True))


def _slope(difference: np.ndarray, anomaly: np.ndarray) -> np.ndarray:
    """The regression of a series on its guide's `anomaly`, held near one by little evidence."""
    difference, anomaly = (x - seasonal_cycle(x)[0] for x in (difference, anomaly + 0 * difference))
    prior = mean_observed(difference**2, (0, 1)) / _SLOPE_DEVIATION**2 + 1e-12
    products, squares = (without_gaps(anomaly * x).sum((0, 1)) for x in (difference, anomaly))
    return (1 + products / (squares + prior)).clip(0, _STEEPEST_SLOPE)
