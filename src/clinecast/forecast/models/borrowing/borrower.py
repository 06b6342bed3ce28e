"""Replaces a forecaster's answers for the weak series of a block."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.models.borrowing.donors import NONE, Neighbourhood
from clinecast.forecast.models.borrowing.guide import follow_donors, interpolate_donors
from clinecast.forecast.models.borrowing.remainder import Estimate, forecast_remainder
from clinecast.forecast.panel import Panel
from clinecast.forecast.standing import Standing

FEWEST_YEARS_ALONE = 3
"""A stale series without donors needs this many years to show how far it wanders."""
_LONGEST_YEARS = 60
_SERIES_AT_ONCE = 512


class Borrowed(NamedTuple):
    forecast: Distribution
    normal: np.ndarray
    """The seasonal mean that weak series took from their donors; NaN for all others."""


def borrow(
    forecast: Distribution,
    block: Panel,
    starts: np.ndarray,
    weak: np.ndarray,
    sample: Panel,
    longest_years: np.ndarray,
    predict: Callable[[Panel], Distribution],
) -> Borrowed:
    """`forecast` with new answers for the `weak` series, on (start, place, depth, variable).

    Donors come from a series' own place and from `sample`. `predict` forecasts any places.
    """
    places = np.flatnonzero(weak.any((0, 2, 3)))
    around = Neighbourhood.around(block.at(places), sample)
    of_others = predict(around.panel.at(np.arange(len(places), len(around.panel.lat_deg))))
    mean, lower, upper = (
        np.concatenate([own[:, :, places], others], 2).reshape(*own.shape[:2], -1)
        for own, others in zip(forecast, of_others, strict=True)
    )
    standing = Standing.of(around.panel, starts)
    strong = standing.strong(longest_years).reshape(len(starts), -1)

    whole = np.stack([*forecast, np.full_like(forecast.mean, np.nan)])
    for row, start in enumerate(starts):
        lender = _Lender(around, start, strong[row], mean[row], (upper[row] - lower[row]) / 2)
        every = np.flatnonzero(weak[row, places])
        for first in range(0, len(every), _SERIES_AT_ONCE):
            series = every[first : first + _SERIES_AT_ONCE]
            stale, years = (part[row].ravel()[series] for part in (standing.stale, standing.years))
            normal, expected, half_width = lender.estimate(series, stale, years)
            place, level, variable = np.unravel_index(series, block.values.shape[1:])
            answers = expected, expected - half_width, expected + half_width, normal
            whole[:, row][:, :, places[place], level, variable] = answers
    return Borrowed(Distribution(*whole[:3]), whole[3])


class _Lender(NamedTuple):
    """A neighbourhood at one start, with the forecaster's answers on (lead, series)."""

    around: Neighbourhood
    start: int
    strong: np.ndarray
    mean: np.ndarray
    half_width: np.ndarray

    def estimate(self, series: np.ndarray, stale: np.ndarray, years: np.ndarray) -> np.ndarray:
        """The parts of an Estimate, stacked: from the first method that has an answer."""
        past = self._past(series)
        donors = self.around.donors(series, self.strong, self.start)
        can_stand_alone = stale & (years >= FEWEST_YEARS_ALONE)
        methods = (
            lambda: follow_donors(past, *self._of(donors)),
            lambda: self._interpolated(series),
            lambda: forecast_remainder(np.where(can_stand_alone, past, np.nan), self._years_ahead),
            lambda: self._as_forecast(np.where(stale, NONE, series)),
        )
        answers = np.full((3, len(self.mean), len(series)), np.nan)
        for method in methods:
            missing = np.isnan(answers[1] + answers[2])
            if missing.any():
                answers = np.where(missing, self._by_lead(method()), answers)
        return answers

    @property
    def _years_ahead(self) -> int:
        return math.ceil(len(self.mean) / self.around.panel.axis.per_year)

    def _by_lead(self, estimate: Estimate) -> np.ndarray:
        by_year = np.stack(np.broadcast_arrays(*estimate))
        return by_year.reshape(len(estimate), -1, by_year.shape[-1])[:, : len(self.mean)]

    def _interpolated(self, series: np.ndarray) -> Estimate:
        donors = self.around.above_and_below(series, self.strong[self.around.column(series)])
        _, _, depths, variables = self.around.panel.values.shape
        here_m, above_m, below_m = (
            self.around.panel.depth_m[numbers // variables % depths]
            for numbers in (series, *donors.T)
        )
        share_above = (below_m - here_m) / np.where(below_m > above_m, below_m - above_m, np.nan)
        return interpolate_donors(share_above, *self._of(donors))

    def _as_forecast(self, series: np.ndarray) -> Estimate:
        _past, mean, half_width = self._of(series)
        return Estimate(mean * np.nan, mean, half_width)

    def _of(self, series: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The past of `series`, and whole years of their means and half-widths; NaN for NONE."""
        absent = np.where(series == NONE, np.float32("nan"), np.float32(0))
        shape = (2, self._years_ahead, self.around.panel.axis.per_year, *series.shape)
        ahead = np.full(shape, np.nan, np.float32)
        by_lead = ahead.reshape(2, -1, *series.shape)
        by_lead[:, : len(self.mean)] = self.mean[:, series], self.half_width[:, series]
        return self._past(series) + absent, ahead[0] + absent, ahead[1] + absent

    def _past(self, series: np.ndarray) -> np.ndarray:
        """On (year, season, ...), ending with the start."""
        panel = self.around.panel
        years = min(math.ceil((self.start + 1) / panel.axis.per_year), _LONGEST_YEARS)
        steps = panel.axis.years_before(self.start, years)
        values = panel.values.reshape(len(panel.values), -1)[:, series][steps.clip(min=0)]
        values[steps < 0] = np.nan
        return values
