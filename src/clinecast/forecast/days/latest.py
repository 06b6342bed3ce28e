"""Moves a forecast of months by what the latest days say, which the step means hide.

Red noise fitted to each series forecasts the coming steps twice: from the step means alone, as a
forecaster does, and from the days too. What the forecaster knew beyond the first is added to the
second, and shrinks as the spread does. So a step that is filling with days closes in on their mean.
"""

from functools import cache

import numpy as np

from clinecast.core.months import DAY
from clinecast.core.nan_math import mean_observed
from clinecast.core.time_axis import YEAR_DAYS, share_of_year
from clinecast.forecast.days import red_noise
from clinecast.forecast.days.flat_days import between, padded_rows, series_batches
from clinecast.forecast.days.lone_readings import LONE_DEVIATIONS, neighbours, shrunk_outliers
from clinecast.forecast.days.red_noise import FITTED_DAYS, Means
from clinecast.forecast.days.silent_levels import shared_with_silent_levels
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import Days, Panel
from clinecast.forecast.seasons import HARMONICS, fit_terms, harmonics

_PAST_STEPS = 4
"""Whose means are read. Earlier ones say the same to both forecasts."""
_MOST_STEPS_BEGUN = 2
"""Days are read so far past the start's step."""
_SPAN_EDGES_DAYS = np.array([0, 1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 192])
"""Counted back from the last day known. The days between two edges are read as their mean."""
_CYCLE_BLOCK_DAYS = 32
"""Means of so many days join the steps in the cycle's fit, as long steps hide its harmonics."""
_CYCLE_RIDGE_STEPS = 0.03
"""Holds a harmonic that a long gap leaves free."""
_SEASON_FOCUS = 2.0
"""In the fit of the variances, a day three months from the start's date weighs e to the -2."""
_FEWEST_DAYS_RUNNING, _LOGGED_WITHIN_DAYS = 3, 365
"""So many days that follow another, of late, tell a logger from the survey that came before it."""
_SILENT_AFTER_DAYS = 7


def with_latest_days(forecast: Distribution, block: Panel, starts: np.ndarray) -> Distribution:
    """`forecast`, which was made from `block`'s steps of months, given its days too."""
    shape = forecast.mean.shape
    steps = block.values.reshape(len(block.values), -1)
    offset = np.zeros((*shape[:2], steps.shape[1]), np.float32)
    gain = np.ones_like(offset)
    is_live = np.zeros((len(starts), steps.shape[1]), bool)
    calendars = [_StartCalendar(block, start, leads=shape[1]) for start in starts]
    for series, days in series_batches(block):
        own_steps = steps[:, series]
        for row, calendar in enumerate(calendars):
            correction = calendar.correction(own_steps, days)
            offset[row][:, series], gain[row][:, series], is_live[row, series] = correction
    moved = Distribution(*(offset.reshape(shape) + gain.reshape(shape) * part for part in forecast))
    shifts = [
        shared_with_silent_levels(shift, live.reshape(shape[2:]), block, start)
        for shift, live, start in zip(moved.mean - forecast.mean, is_live, starts, strict=True)
    ]
    return moved.moved_to(forecast.mean + np.stack(shifts))


class _StartCalendar:
    """The calendar about one start. Day 0 is the first after the start's step."""

    def __init__(self, block: Panel, start: int, leads: int) -> None:
        self._axis, self._start = block.axis, start
        self._day_zero = block.axis.first_days(np.array(start + 1))[()]
        self._past = self._spans(start + np.arange(1 - _PAST_STEPS, 1))
        self._targets = self._spans(start + np.arange(1, leads + 1))

        begun = self._spans(start + np.arange(_MOST_STEPS_BEGUN + 1))
        known = (block.last_known_days(np.array(start)) - self._day_zero) // DAY + 1
        self._end = min(known, begun.max())
        edges = np.union1d(self._end - _SPAN_EDGES_DAYS, begun)
        self._latest = _adjoining(edges[(begun.min() <= edges) & (edges <= self._end)])

        blocks = _adjoining(np.arange(-FITTED_DAYS, 1, _CYCLE_BLOCK_DAYS))
        self._fitted_terms = self._terms(
            np.concatenate([self._spans(np.arange(start + 1)), blocks])
        )
        days = self._day_zero + np.arange(-FITTED_DAYS, self._end) * DAY
        self._daily_terms = harmonics(2 * np.pi * share_of_year(days).astype(np.float32))

    def correction(self, steps: np.ndarray, days: Days) -> tuple[np.ndarray, ...]:
        """An offset and a gain for a forecast on (lead, series), and which series are live.

        Both inputs may run on later.
        """
        steps = steps[: self._start + 1]
        values = between(days, self._day_zero - FITTED_DAYS * DAY, self._day_zero + self._end * DAY)
        amplitudes = self._cycle(steps, values[:FITTED_DAYS])
        anomalies = values - self._daily_terms @ amplitudes
        variances = red_noise.fit_variances(anomalies[:FITTED_DAYS], _season_weights())

        past = padded_rows(steps, len(steps) - _PAST_STEPS, len(steps))
        past -= self._terms(self._past) @ amplitudes
        of_steps = Means(self._past, past, np.zeros_like(past))
        latest = _without_lone_readings(anomalies[FITTED_DAYS + self._latest[0, 0] :], variances)
        of_days = red_noise.means_over(self._latest, latest, variances)
        # The days take the place of the start's own step.
        pairs = zip(of_steps, of_days, strict=True)
        of_both = Means(*(np.concatenate([earlier[:-1], later]) for earlier, later in pairs))

        coarse = red_noise.expected(variances, of_steps, self._targets)
        fine = red_noise.expected(variances, of_both, self._targets)
        gain = np.sqrt(fine.error_variance / coarse.error_variance).clip(max=1)
        cycle = self._terms(self._targets) @ amplitudes
        offset = cycle + fine.values - gain * (cycle + coarse.values)
        seen = ~np.isnan(values[-_LOGGED_WITHIN_DAYS:])
        is_logged = (seen[1:] & seen[:-1]).sum(0) >= _FEWEST_DAYS_RUNNING
        usable = is_logged & ~np.isnan(latest).all(0) & self._seen_in_season(steps)
        is_live = usable.any(0) & seen[-_SILENT_AFTER_DAYS:].any(0)
        return np.where(usable, offset, 0), np.where(usable, gain, 1), is_live

    def _cycle(self, steps: np.ndarray, values: np.ndarray) -> np.ndarray:
        """On (term, series): the harmonics whose means best fit those of the steps and days."""
        blocks = mean_observed(values.reshape(-1, _CYCLE_BLOCK_DAYS, values.shape[1]), 1)
        ridges = [_CYCLE_RIDGE_STEPS] * 2 * HARMONICS
        means = np.concatenate([steps, blocks])
        return fit_terms(self._fitted_terms, ridges, means).astype(np.float32)

    def _seen_in_season(self, steps: np.ndarray) -> np.ndarray:
        """On (lead, series). Elsewhere the cycle is a guess."""
        per_year = self._axis.per_year
        seen = ~np.isnan(padded_rows(steps, -(-len(steps) % per_year), len(steps)))
        by_season = seen.reshape(-1, per_year, steps.shape[1]).any(0)
        return by_season[np.arange(len(self._targets)) % per_year]

    def _spans(self, steps: np.ndarray) -> np.ndarray:
        return (self._axis.first_days(np.stack([steps, steps + 1], -1)) - self._day_zero) // DAY

    def _terms(self, spans: np.ndarray) -> np.ndarray:
        """On (span, term): the means of the year's harmonics."""
        years = share_of_year(self._day_zero) + (spans.mean(1) - 0.5) / YEAR_DAYS
        cycles = np.r_[0, np.tile(np.arange(1, HARMONICS + 1), 2)] * np.diff(spans) / YEAR_DAYS
        return harmonics(2 * np.pi * years) * np.sinc(cycles)


def _adjoining(edges: np.ndarray) -> np.ndarray:
    """The spans from each edge to the next."""
    return np.stack([edges[:-1], edges[1:]], -1)


@cache
def _season_weights() -> np.ndarray:
    phase = 2 * np.pi * np.arange(-FITTED_DAYS, 0, dtype=np.float32) / YEAR_DAYS
    return np.exp(_SEASON_FOCUS * (np.cos(phase) - 1))


def _without_lone_readings(anomalies: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """On (day, series). A far reading is shrunk, unless a day near it bears it out."""
    reach = LONE_DEVIATIONS * np.sqrt(red_noise.change_variance()[:, 0] @ variances)
    # A reading with no neighbour is held to the series' whole spread.
    usual = LONE_DEVIATIONS * np.sqrt(variances.sum(0))
    return shrunk_outliers(anomalies, neighbours(anomalies), (-usual, usual), reach)
