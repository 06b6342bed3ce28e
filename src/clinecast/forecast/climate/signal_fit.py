"""Splits series into a signal, which follows the climate, and a remainder; and forecasts both."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from clinecast.core.predictor import Predictor
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.climate.climate_state import ClimateState
from clinecast.forecast.climate.nearby_sea import box_weights, nearby_sea
from clinecast.forecast.climate.own_past import OwnPast
from clinecast.forecast.climate.regressors import Regressors, delayed, modes
from clinecast.forecast.climate.response import local_slope, modal_slopes, sparse_slopes
from clinecast.forecast.climate.seasonal_anomalies import SeasonalAnomalies
from clinecast.forecast.panel import Panel

FEWEST_SHARED_YEARS = 4
"""Of observations while there are predictors. A series with fewer is left as it was."""
_TRUST = 0.75
"""Of the signal's forecast. Two forecasts of like skill are better blended than swapped."""
_HALF_TRUSTED_SIGNAL_YEARS = 6
"""A few years show how a series follows the climate from month to month, not from year to year."""
_HALF_TRUSTED_TREND_YEARS = 15
_MOST_TRIALS = 96
"""Past starts on which the size of the errors is measured."""
_TINY = 1e-12


class FlatSeries(NamedTuple):
    """Series side by side."""

    values: np.ndarray
    """On (step, series)."""
    variable: np.ndarray
    lat_deg: np.ndarray
    lon_deg: np.ndarray

    @classmethod
    def of(cls, panel: Panel) -> Self:
        place, _depth, variable = np.indices(panel.values.shape[1:]).reshape(3, -1)
        values = panel.values.reshape(len(panel.values), -1)
        return cls(values, variable, panel.lat_deg[place], panel.lon_deg[place])

    def at(self, series: np.ndarray) -> "FlatSeries":
        return FlatSeries(*(part[..., series] for part in self))

    def followed_by(self, other: "FlatSeries") -> "FlatSeries":
        return FlatSeries(*(np.concatenate(pair, -1) for pair in zip(self, other, strict=True)))

    def long_enough(self, axis: MonthAxis, state: ClimateState) -> np.ndarray:
        """The numbers of the series that can be fitted to `state`."""
        steps = np.arange(*_fitted_steps(axis, state))
        count = (~np.isnan(self.values[steps[_have_predictors(steps, axis, state)]])).sum(0)
        return np.flatnonzero(count >= FEWEST_SHARED_YEARS * axis.per_year)


class SignalForecast(NamedTuple):
    """What the predictors say of some series, in their own units. Series are on the last axis."""

    change: np.ndarray
    """On (start, lead, series): from the signal's forecast by its own past to the climate's."""
    normal: np.ndarray
    plain: np.ndarray
    """The series' departure from `normal`, as forecast from its own past alone."""
    share: np.ndarray
    """Of each series' variance: the signal's."""
    error: np.ndarray
    """The root mean square error that the plain forecast has had after such a change."""
    error_ratio: np.ndarray
    """On (lead, series): that error over the one before the change."""


class SignalFit:
    """Of some series, on the steps that they share with one year's ClimateState."""

    def __init__(
        self, flat: FlatSeries, axis: MonthAxis, state: ClimateState, starts: np.ndarray, leads: int
    ) -> None:
        self._flat, self._axis, self._state = flat, axis, state
        first, fitted_end = _fitted_steps(axis, state)
        steps = np.arange(first, min(axis.last_in(state.months[-1]) + 1, len(flat.values)))
        self._months = axis.month(steps) - state.months[0]
        self._series = SeasonalAnomalies(flat.values[steps], axis.season(steps), fitted_end - first)
        self._spread = self._series.standardise()
        self._shared = np.flatnonzero(_have_predictors(steps[: self._series.fitted], axis, state))

        earliest = max(axis.first_from(state.first_start_month), first + axis.per_year)
        trials = np.linspace(earliest, fitted_end - 2, _MOST_TRIALS).round().astype(int)
        trials = np.unique(trials[trials >= earliest])
        self._own_starts, starts = slice(len(trials), None), np.concatenate([trials, starts])
        self._start_months, self._start_rows = axis.month(starts), starts - first
        self._target_seasons = axis.season(axis.targets(starts, leads))

    def forecast(self, predictors: Sequence[Predictor], anchors: int) -> SignalForecast:
        """The first series are `anchors`."""
        series, leads = self._series, self._target_seasons.shape[1]
        trend = series.trend()
        detrended = ((series.values - trend) * series.seen)[self._shared]
        signal, signal_ahead, rest = self._signal(detrended, predictors, anchors)
        explained = ((detrended**2).sum(0) - (rest**2).sum(0)).clip(min=0)

        # The trend of a short record is mostly chance.
        years = series.count * self._axis.step_years
        trend *= _shrinkage(years, _HALF_TRUSTED_TREND_YEARS)
        about_trend = (series.values - trend) * series.seen
        own = OwnPast(about_trend, series.seen, series.fitted, self._axis.step_months, leads)
        plain = own.forecast(about_trend, self._start_rows) + trend[self._start_rows, None]
        shared_years = series.seen[self._shared].sum(0) * self._axis.step_years
        trust = _TRUST * _shrinkage(shared_years, _HALF_TRUSTED_SIGNAL_YEARS)
        change = trust * (signal_ahead - own.forecast(signal, self._start_rows))
        before, after = (self._past_error(forecast) for forecast in (plain, plain + change))

        starts = self._own_starts
        seasons = self._target_seasons[starts]
        return SignalForecast(
            change[starts] * self._spread[seasons],
            series.normal[seasons],
            plain[starts] * self._spread[seasons],
            explained / ((detrended**2).sum(0) + _TINY),
            after * self._spread[seasons],
            after / before,
        )

    def _signal(
        self, detrended: np.ndarray, predictors: Sequence[Predictor], anchors: int
    ) -> tuple[np.ndarray, ...]:
        """The signal on every row, its forecasts, and what it leaves of the shared rows.

        Each kind of regressor is fitted to what the last one left.
        """
        state, seen = self._state, self._series.seen[self._shared]
        rest, signal = detrended.copy(), np.zeros_like(self._series.values)
        signal_ahead = np.zeros((*self._target_seasons.shape, rest.shape[1]), np.float32)
        for number in state.used:
            weights = box_weights(predictors[number], self._flat.lat_deg, self._flat.lon_deg)
            if weights.any():
                sea = nearby_sea(predictors[number], weights, state, self._start_months)
                past, values, forecasts = self._on_steps(sea)
                slope = local_slope(rest, seen, past)
                rest -= slope * past * seen
                signal += slope * values
                signal_ahead += slope * forecasts
        similarity = self._similarity(detrended, anchors)
        for kind, fit in (
            (modes, partial(modal_slopes, similarity=similarity)),
            (delayed, sparse_slopes),
        ):
            past, values, forecasts = self._on_steps(kind(state, self._start_months))
            slopes = fit(rest, seen, past)
            rest -= past @ slopes * seen
            signal += values @ slopes
            signal_ahead += np.tensordot(forecasts, slopes, 1)
        return signal, signal_ahead, rest

    def _on_steps(self, monthly: Regressors) -> tuple[np.ndarray, ...]:
        """From the same base as the series: the shared rows detrended, all rows, and forecasts."""
        series, step = self._series, self._axis.step_months
        found = SeasonalAnomalies(monthly.values[self._months], series.seasons, series.fitted)
        leads = slice(step - 1, self._target_seasons.shape[1] * step, step)
        forecasts = monthly.forecasts[:, leads] - found.normal.astype("f4")[self._target_seasons]
        return found.detrended()[self._shared], found.values, forecasts.astype("f4")

    def _past_error(self, forecasts: np.ndarray) -> np.ndarray:
        """On (lead, series): the root mean square over the trials, where they were observed."""
        series, trials = self._series, slice(self._own_starts.start)
        targets = self._axis.targets(self._start_rows[trials], forecasts.shape[1])
        fitted = targets < series.fitted
        seen = series.seen[targets * fitted] & fitted[..., None]
        squares = ((series.values[targets * fitted] - forecasts[trials]) ** 2 * seen).sum(0)
        # One more trial, with no skill, keeps a few from claiming too much.
        variance = (series.values[: series.fitted] ** 2).sum(0) / series.count.clip(min=1) + _TINY
        return np.asarray(np.sqrt((squares + variance) / (seen.sum(0) + 1)))

    def _similarity(self, anomalies: np.ndarray, anchors: int) -> np.ndarray:
        """On (anchor, series): the squared correlation, within a variable."""
        unit = anomalies / (np.linalg.norm(anomalies, axis=0) + _TINY)
        variable = self._flat.variable
        same_variable = variable[:anchors, None] == variable
        return np.asarray((unit[:, :anchors].T @ unit) ** 2 * same_variable)


def _shrinkage(years: np.ndarray, halfway_years: float) -> np.ndarray:
    """From zero with no years, to one with many."""
    return np.asarray(years**2 / (years**2 + halfway_years**2), np.float32)


def _have_predictors(steps: np.ndarray, axis: MonthAxis, state: ClimateState) -> np.ndarray:
    return np.asarray(state.has_values[axis.month(steps) - state.months[0]])


def _fitted_steps(axis: MonthAxis, state: ClimateState) -> tuple[int, int]:
    """The first, and the one after the last."""
    first = max(axis.first_from(state.months[0]), 0)
    return first, max(axis.last_in(state.last_fitted_month) + 1, first)
