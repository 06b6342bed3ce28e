"""Lets a forecast of weeks draw on a climate that is known, and foreseen, month by month.

The weeks are averaged to months, and foreseen from the last month that is over. What the
predictors say of the coming months is then spread over the weeks.
"""

import math
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from clinecast.core.months import DAY, MONTHS_IN_YEAR, month_numbers, month_start
from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.time_axis import DAYS_IN_WEEK, YEAR_DAYS, MonthAxis
from clinecast.forecast.climate.climate_state import last_december
from clinecast.forecast.climate.signal_fit import FlatSeries, SignalForecast
from clinecast.forecast.panel import Panel
from clinecast.forecast.seasons import fit_harmonics, harmonics

_MONTH_DAYS = YEAR_DAYS / MONTHS_IN_YEAR
_FEWEST_DAYS = 2 * DAYS_IN_WEEK
"""Of a month, in observed weeks. The mean of fewer would show the seasonal cycle."""
_HALF_LIFE_WEEKS = 4
"""Of the head start that the latest days give the forecaster over the last whole month."""


class InMonths(NamedTuple):
    """A Panel and the starts and leads of its forecasts, on steps of months."""

    flat: FlatSeries
    axis: MonthAxis
    starts: np.ndarray
    leads: int

    @classmethod
    def of(cls, panel: Panel, starts: np.ndarray, leads: int) -> Self:
        if isinstance(panel.axis, MonthAxis):
            return cls(FlatSeries.of(panel), panel.axis, starts, leads)
        axis = MonthAxis(int(month_numbers(panel.axis.first_days(0))), 1)
        months = replace(panel, values=_monthly_means(panel), axis=axis)
        # A start may lie a month after its last whole one, and a week needs the months either side.
        month_leads = math.ceil(leads * DAYS_IN_WEEK / _MONTH_DAYS) + 2
        whole = _last_whole_months(panel, starts) - axis.first_month
        return cls(FlatSeries.of(months), axis, whole, month_leads)


def over_weeks(
    monthly: SignalForecast, weeks: Panel, series: np.ndarray, starts: np.ndarray, leads: int
) -> SignalForecast:
    """`monthly`, of some `series` from the last whole months of `starts`, for each week ahead.

    The `starts` all follow the same December.
    """
    steps = starts[:, None] + np.arange(leads + 1)
    month_ends = month_start(_last_whole_months(weeks, starts) + 1)
    # Counted between the middles of months. The first column is the start's own week.
    month_leads = (weeks.axis.stamps(steps) - month_ends[:, None]) / DAY / _MONTH_DAYS + 0.5

    def at_targets(values: np.ndarray) -> np.ndarray:
        values = np.broadcast_to(values, monthly.change.shape)
        return _between(values, (month_leads[:, 1:] - 1).clip(min=0))

    # The forecaster has seen what came of the change up to the start, and carries that forward.
    change = _between(np.pad(monthly.change, [(0, 0), (1, 0), (0, 0)]), month_leads)
    kept = 0.5 ** (np.arange(1, leads + 1)[:, None] / _HALF_LIFE_WEEKS)
    return SignalForecast(
        change=change[:, 1:] - kept * change[:, :1],
        normal=_cycle(weeks, series, starts[0], steps[:, 1:]),
        plain=at_targets(monthly.plain),
        share=(1 - kept) * monthly.share,
        error=at_targets(monthly.error),
        error_ratio=kept + (1 - kept) * at_targets(monthly.error_ratio),
    )


def _last_whole_months(weeks: Panel, starts: np.ndarray) -> np.ndarray:
    return month_numbers(weeks.axis.first_days(starts + 1)) - 1


def _monthly_means(weeks: Panel) -> np.ndarray:
    """A week counts by its days in each month, so a month is known once it is over."""
    first_days = weeks.axis.first_days(np.arange(len(weeks.values)))
    months = month_numbers(first_days[:, None] + np.arange(DAYS_IN_WEEK) * DAY)
    means = []
    for month in np.unique(months):
        days = weeks.values[np.nonzero(months == month)[0]]
        count = (~np.isnan(days)).sum(0)
        means.append(ratio(without_gaps(days).sum(0, float), count * (count >= _FEWEST_DAYS)))
    return np.array(means, np.float32)


def _between(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values` on (start, month, series), interpolated to `places` on (start, week) among those."""
    starts, earlier = np.arange(len(values))[:, None], places.astype(int)
    share = (places - earlier)[..., None]
    return np.asarray((1 - share) * values[starts, earlier] + share * values[starts, earlier + 1])


def _cycle(weeks: Panel, series: np.ndarray, start: int, targets: np.ndarray) -> np.ndarray:
    """Fitted up to the December before `start`. Lines between months would cut off its peaks."""
    (new_year,) = month_start(last_december(_last_whole_months(weeks, np.array([start]))) + 1)
    known = weeks.values.reshape(len(weeks.values), -1)[: weeks.axis.holding(new_year), series]
    amplitudes = fit_harmonics(weeks.axis.phase(np.arange(len(known))), known)
    return np.asarray(harmonics(weeks.axis.phase(targets)) @ amplitudes)
