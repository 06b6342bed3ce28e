"""Where a series stands at the start: the fading means of its last days, weeks and years."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from clinecast.core.time_axis import DAYS_IN_WEEK
from clinecast.forecast.models.ocean_mixer.features.neighbours import from_partner, weighted_mean
from clinecast.forecast.models.ocean_mixer.sums import fading_weights, weighted_sum
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    LATER_WEEKS,
    Starts,
    at_starts,
    up_to_starts,
)
from clinecast.nets.arrays import Array, namespace
from clinecast.nets.ocean_mixer import WINDOW_SLOTS

_FALLBACK_SHARE = 0.02
"""Of a full record's weight, so much goes to a slower mean, which takes over in a gap."""
_SEEN_FLOOR = 0.05
"""Lets the neighbours' mean fall to zero when few of them were seen."""
_ROUGHNESS_FLOOR = 1e-2
"""In spreads. Smaller changes are all alike."""


class Signal(NamedTuple):
    """Anomalies by week or by day, on (time, refit, series)."""

    anomaly: Array
    """Already multiplied by `seen`, so zero in gaps."""
    seen: Array
    """From zero to one: a mean of neighbours is partly seen."""
    per_week: int


def signal(with_gaps: Array, per_week: int) -> Signal:
    xp = namespace(with_gaps)
    gaps = xp.isnan(with_gaps)
    return Signal(xp.where(gaps, 0.0, with_gaps), xp.astype(~gaps, with_gaps.dtype), per_week)


def of_neighbours(anchors: Signal, weights: Array) -> Signal:
    """The anchors' mean, with each series' signed weights."""
    seen = weighted_mean(anchors.seen, abs(weights))
    return Signal(weighted_mean(anchors.anomaly, weights), seen, anchors.per_week)


def of_same_variable(correlation: Array, anchors_flags: Array, salinity_flags: Array) -> Array:
    """`correlation` on (anchor, refit, series), with zero between temperature and salinity."""
    return correlation * (anchors_flags.T[:, :, None] == salinity_flags)


def of_partner(own: Signal, correlation: Array, variables: int) -> Signal:
    """The other variable's anomaly times a correlation: the part of the series that it explains."""
    seen = from_partner(own.seen, 1, variables)
    return Signal(from_partner(own.anomaly, correlation, variables), seen, own.per_week)


def changes(series: Signal, lag: int = 1) -> Signal:
    """Over `lag` days or weeks, where both ends were seen."""
    xp, pairs = namespace(series.seen), series.seen[lag:] * series.seen[:-lag]
    change = (series.anomaly[lag:] - series.anomaly[:-lag]) * pairs
    blank = xp.zeros_like(pairs[:lag])
    return Signal(xp.concat([blank, change]), xp.concat([blank, pairs]), series.per_week)


def fading_mean(
    series: Signal, starts: Starts, fallback: Array | float = 0.0, *, half_life_days: float
) -> Array:
    """The exponentially weighted mean of the anomalies seen; `fallback` if none was of late."""
    total = _faded(series.anomaly, series.per_week, starts, half_life_days)
    seen = share_seen(series, starts, half_life_days)
    return (total + _FALLBACK_SHARE * fallback) / (seen + _FALLBACK_SHARE)


def share_seen(series: Signal, starts: Starts, half_life_days: float) -> Array:
    """How much of a fading mean's weight fell on values: one with no gaps, zero in a long one."""
    return _faded(series.seen, series.per_week, starts, half_life_days)


def roughness(series: Signal, starts: Starts, lag: int, half_life_days: float) -> Array:
    """log of the fading mean of the absolute change over `lag` days or weeks; zero if unknown.

    Noise changes as much in one day as in four, and a smooth series four times less.
    """
    xp, change = namespace(series.seen), changes(series, lag)
    absolute = change._replace(anomaly=abs(change.anomaly))
    size = fading_mean(absolute, starts, half_life_days=half_life_days)
    known = share_seen(change, starts, half_life_days)
    return xp.log(size + _ROUGHNESS_FLOOR) * known / (known + _FALLBACK_SHARE)


def window(series: Signal, starts: Starts) -> Array:
    """The last 36 weeks or days, oldest first; zero in gaps."""
    anomaly = up_to_starts(series.anomaly, starts, WINDOW_SLOTS, series.per_week)
    return anomaly / namespace(anomaly).clip(window_seen(series, starts), min=_SEEN_FLOOR)


def window_seen(series: Signal, starts: Starts) -> Array:
    return up_to_starts(series.seen, starts, WINDOW_SLOTS, series.per_week)


def _faded(values: Array, per_week: int, starts: Starts, half_life_days: float) -> Array:
    weights = _weights(values.shape[0], per_week, half_life_days)
    return at_starts(weighted_sum(weights, values[-weights.shape[1] :]), starts)


@lru_cache(maxsize=256)
def _weights(count: int, per_week: int, half_life_days: float) -> np.ndarray:
    """On (weeks after the refit, row), for the last rows that count at all.

    Those of an endless past would sum to one.
    """
    half_life_weeks = half_life_days / DAYS_IN_WEEK
    fading = fading_weights(count, per_week, half_life_weeks)
    fading *= 1 - 0.5 ** (1 / per_week / half_life_weeks)
    unseen = range(per_week * LATER_WEEKS, -1, -per_week)
    weights = np.stack([np.pad(fading[rows:], (0, rows)) for rows in unseen], dtype=np.float32)
    return weights[:, weights.any(0).argmax() :]
