"""The range of single days: the interval of a step's mean, widened by the days' scatter about it.

The scatter is that of the same season in the last years. It is taken about each step's own mean,
so it holds the season's change within the step as well as the weather.
"""

import numpy as np

from clinecast.core.months import DAY
from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.forecast.days.flat_days import between, series_batches
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import DAILY_YEARS, Days, Panel
from clinecast.forecast.seasons import NEARBY_WEEKS

_YEARS = DAILY_YEARS - 1
"""That the scatter is taken from. The weeks nearby reach a little further back."""
_PRIOR_DAYS = 5.0
"""The scatter of all seasons counts for so many days, and serves a season that has none."""
_HALF_RANGE = 1.606
"""Of the central 80% of a normal variable, in mean absolute deviations. These mind a wild reading
less than a variance does."""


def day_range(forecast: Distribution, block: Panel, starts: np.ndarray) -> Distribution:
    """`forecast` with the interval of one day of each step. NaN for a series without days."""
    axis, shape = block.axis, forecast.mean.shape
    scatter = np.full((*shape[:2], block.values[0].size), np.nan, np.float32)
    # The steps whose days are tallied.
    steps = np.arange(starts[0] + 1 - DAILY_YEARS * axis.per_year, starts[-1] + shape[1] + 1)
    weights = _season_weights(axis, shape[1])
    has_begun = block.last_known_days(starts) > axis.last_days(starts)
    for series, days in series_batches(block):
        tallies = _departures(days, axis.first_days(np.append(steps, steps[-1] + 1)))
        for row, start in enumerate(starts):
            ahead = start + 1 - steps[0]
            past = tallies[:, ahead - weights.shape[1] : ahead]
            sums, counts = weights @ past
            usual = (sums + _PRIOR_DAYS * ratio(*past.sum(1))) / (counts + _PRIOR_DAYS)
            if has_begun[row]:
                targets = start + np.arange(1, shape[1] + 1)
                usual = _with_own_days(usual, tallies[:, ahead:], axis, targets)
            scatter[row][:, series] = usual
    half_range = _HALF_RANGE * scatter.reshape(shape)
    mean, lower, upper = forecast
    below, above = np.hypot(mean - lower, half_range), np.hypot(upper - mean, half_range)
    return Distribution(mean, mean - below, mean + above)


def _departures(days: Days, first_days: np.ndarray) -> np.ndarray:
    """On (2, step, series): the sum of the days' distances from their step's mean, and their count.

    A step with one day, such as a survey's, counts for nothing.
    """
    values = between(days, first_days[0], first_days[-1])
    edges = (first_days - first_days[0]) // DAY
    tallies = np.zeros((2, len(edges) - 1, values.shape[1]), np.float32)
    for step, own in enumerate(np.split(values, edges[1:-1])):
        seen = ~np.isnan(own)
        count = seen.sum(0, np.float32)
        distances = abs(own - ratio(without_gaps(own).sum(0), count))
        tallies[:, step] = np.fmax(distances, 0).sum(0), count * (count > 1)
    return tallies


def _season_weights(axis: TimeAxis, leads: int) -> np.ndarray:
    """On (lead, past step up to the start): one for the steps in that lead's season."""
    near = NEARBY_WEEKS if isinstance(axis, WeekAxis) else 0
    same_season = axis.years_before(0, _YEARS)[:, np.arange(leads) % axis.per_year]
    past = np.arange(same_season.min() - near, 1)
    return (abs(same_season[..., None] - past) <= near).any(0).astype(np.float32)


def _with_own_days(
    usual: np.ndarray, tallies: np.ndarray, axis: TimeAxis, steps: np.ndarray
) -> np.ndarray:
    """A step that has begun shows its own scatter, the more so the fuller it is."""
    sums, counts = tallies
    length = ((axis.first_days(steps + 1) - axis.first_days(steps)) // DAY)[:, None]
    # Part of a step scatters less than the whole will, so it counts for less than its share.
    own_weight = (counts / length) ** 2
    return (1 - own_weight) * usual + own_weight * sums / counts.clip(min=1)
