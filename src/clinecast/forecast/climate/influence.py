"""Moves any forecaster's answer by what the predictors foresee and the record's past could not.

A series is taken as a signal, which follows the climate, and a remainder. The forecaster has
already carried the signal forward, much as `OwnPast` would. That is taken out, and the climate's
own forecast of the signal is put in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from clinecast.core.months import month_text
from clinecast.core.predictor import FEWEST_YEARS, Predictor
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.climate.anomalies import Departures
from clinecast.forecast.climate.nearby_sea import nearby_sea, nearest_boxes
from clinecast.forecast.climate.own_past import OwnPast
from clinecast.forecast.climate.patterns import FORGOTTEN_AFTER_MONTHS
from clinecast.forecast.climate.response import local_slope, modal_slopes
from clinecast.forecast.climate.state import ClimateState, climate_state, last_december
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.nan_math import ratio, without_gaps
from clinecast.forecast.panel import Panel

FEWEST_SHARED_YEARS = 4
"""Of observations while there are predictors. A series with fewer is left as it was."""
_TRUST = 0.7
"""Of the signal's forecast. Two forecasts of like skill are better blended than swapped."""
_SUPERSEDED = 0.5
"""Of what the forecaster saw beyond the plain forecast, in a series that is all signal."""
_LEAST_VARIANCE_LEFT = 0.7
"""A sound shift takes its square from the error's variance, but no shift is sure to be sound."""
_HALF_TRUSTED_TREND_YEARS = 15
_ANCHORS = 64
"""Series of the sample that share their evidence with those that they correlate with."""
_SERIES_AT_ONCE = 2048


class FlatSeries(NamedTuple):
    """Series side by side."""

    values: np.ndarray
    """On (step, series)."""
    variable: np.ndarray
    boxes: np.ndarray
    """On (predictor, series): the nearest, or -1."""

    @classmethod
    def of(cls, panel: Panel, predictors: Sequence[Predictor]) -> Self:
        place, _depth, variable = np.indices(panel.values.shape[1:]).reshape(3, -1)
        boxes = [nearest_boxes(one, panel.lat_deg, panel.lon_deg)[place] for one in predictors]
        return cls(panel.values.reshape(len(panel.values), -1), variable, np.array(boxes))

    def at(self, series: np.ndarray) -> "FlatSeries":
        return FlatSeries(*(part[..., series] for part in self))

    def followed_by(self, other: "FlatSeries") -> "FlatSeries":
        return FlatSeries(*(np.concatenate(pair, -1) for pair in zip(self, other, strict=True)))


class Change(NamedTuple):
    """What the predictors say of some series, in their own units."""

    foreseen: np.ndarray
    """On (start, lead, series): the signal's forecast, less what its own past gives."""
    plain: np.ndarray
    """The series' forecast from its own past alone."""
    share: np.ndarray
    """Of each series' variance: the signal's."""


@dataclass(frozen=True)
class Influence:
    """The climate at a job's starts. Its size does not grow with the Record's places."""

    predictors: Sequence[Predictor]
    years: list[tuple[ClimateState, FlatSeries]]
    """Each with its anchors. Years in which no predictor is of use are left out."""

    @classmethod
    def of(
        cls, predictors: Sequence[Predictor], sample: Panel, starts: np.ndarray, leads: int
    ) -> Self:
        axis, columns, years = _months(sample), FlatSeries.of(sample, predictors), []
        for december in np.unique(last_december(axis.month(starts))).tolist():
            if state := climate_state(predictors, december, leads * axis.step_months):
                able = _long_enough(columns.values, axis, state)
                draw = np.linspace(0, len(able), min(len(able), _ANCHORS), endpoint=False)
                years.append((state, columns.at(able[draw.astype(int)])))
        return cls(predictors, years)

    def notes(self, sample: Panel, starts: np.ndarray) -> list[str]:
        """Of each predictor that ends before one of `starts`, or is of no use at one."""
        axis, notes = _months(sample), []
        months = axis.month(starts)
        for number, predictor in enumerate(self.predictors):
            decembers = [
                state.last_fitted_month
                for state, anchors in self.years
                if number in state.used and len(anchors.variable)
            ]
            unused = ~np.isin(last_december(months), decembers)
            if predictor.last_month < months[-1] and not unused.all():
                notes.append(
                    f"{predictor.name} ends in {month_text(predictor.last_month)}, so its part "
                    f"fades in forecasts from later months, such as {month_text(months[-1])}."
                )
            if unused.all() or (unused & (months <= predictor.last_month)).any():
                where = "" if unused.all() else f" at {unused.sum()} of {len(starts)} starts"
                notes.append(
                    f"Could not use {predictor.label}{where}. By the December before a start, a "
                    f"predictor needs {FEWEST_YEARS} years of changing values, "
                    f"{FEWEST_SHARED_YEARS} years in common with the record, and a value from the "
                    f"last {FORGOTTEN_AFTER_MONTHS} months."
                )
        return notes

    def on(
        self, forecast: Distribution, block: Panel, starts: np.ndarray, weak: np.ndarray
    ) -> Distribution:
        """`forecast` of `block`, given the predictors. Series that are `weak` at a start stay."""
        axis, columns, shape = (
            _months(block),
            FlatSeries.of(block, self.predictors),
            forecast.mean.shape,
        )
        mean = forecast.mean.reshape(*shape[:2], -1)
        shift = np.zeros_like(mean)
        for state, anchors in self.years:
            months_on = axis.month(starts) - state.last_fitted_month
            rows = np.flatnonzero((months_on >= 0) & (months_on < len(state.known)))
            known = state.known[months_on[rows], None, None]
            able = _long_enough(columns.values, axis, state)
            for first in range(0, len(able), _SERIES_AT_ONCE):
                series = able[first : first + _SERIES_AT_ONCE]
                at = np.ix_(rows, np.arange(shape[1]), series)
                fit = _Fit(anchors.followed_by(columns.at(series)), axis, state, self.predictors)
                whole = fit.change(starts[rows], shape[1], len(anchors.variable))
                foreseen, plain, share = (part[..., -len(series) :] for part in whole)
                superseded = _SUPERSEDED * share * (mean[at] - plain)
                shift[at] = known * without_gaps(_TRUST * foreseen - superseded)
        return _shifted(forecast, shift.reshape(shape) * ~weak[:, None])


def _shifted(forecast: Distribution, shift: np.ndarray) -> Distribution:
    explained = without_gaps(ratio(shift, forecast.deviation)) ** 2
    narrowing = 1 - np.sqrt((1 - explained).clip(min=_LEAST_VARIANCE_LEFT))
    lower, upper = (end + narrowing * (forecast.mean - end) for end in forecast[1:])
    return Distribution(forecast.mean + shift, lower + shift, upper + shift)


class _Fit:
    """Of some series, on the steps that they share with one year's ClimateState."""

    def __init__(
        self,
        columns: FlatSeries,
        axis: MonthAxis,
        state: ClimateState,
        predictors: Sequence[Predictor],
    ) -> None:
        self._columns, self._axis, self._state = columns, axis, state
        self._first, fitted_end = _fitted_steps(axis, state)
        end = min(axis.last_in(state.months[-1]) + 1, len(columns.values))
        steps = np.arange(self._first, end)
        self._rows = axis.month(steps) - state.months[0]
        self._seasons, self._fitted = axis.season(steps), fitted_end - self._first
        self._series = Departures(columns.values[steps], self._seasons, self._fitted)
        self._spread = self._series.even_out()
        self._seas = [
            nearby_sea(predictors[number], columns.boxes[number], state)
            for number in state.used
            if (columns.boxes[number] >= 0).any()
        ]

    def change(self, starts: np.ndarray, leads: int, anchors: int) -> Change:
        """The first series are `anchors`."""
        series, axis, fitted = self._series, self._axis, slice(self._fitted)
        seasons, rows = axis.season(axis.targets(starts, leads)), starts - self._first
        ahead = np.ix_(
            axis.month(starts) - self._state.last_fitted_month,
            np.arange(1, leads + 1) * axis.step_months - 1,
        )
        trend, seen = series.trend(), series.seen[fitted]
        detrended = (series.values - trend)[fitted] * seen

        rest, signal, foreseen = detrended, 0.0, 0.0
        for sea in self._seas:
            local = self._regressors(sea.values)
            past = local.detrended()[fitted]
            slope = local_slope(rest, seen, past)
            rest = rest - slope * past * seen
            signal = signal + slope * local.values
            foreseen = foreseen + slope * (sea.forecasts[ahead] - local.normal[seasons])
        modes = self._regressors(self._state.modes)
        past = modes.detrended()[fitted]
        slopes = modal_slopes(rest, seen, past, self._likeness(detrended, anchors))
        rest = rest - past @ slopes * seen
        signal = signal + modes.values @ slopes
        foreseen = foreseen + (self._state.forecasts[ahead] - modes.normal[seasons]) @ slopes
        share = 1 - (rest**2).sum(0) / (detrended**2).sum(0).clip(min=np.finfo(float).tiny)

        # The trend of a short record is mostly chance.
        years = series.count * axis.step_years
        trend *= years**2 / (years**2 + _HALF_TRUSTED_TREND_YEARS**2)
        about_trend = (series.values - trend) * series.seen
        own = OwnPast(about_trend, series.seen, self._fitted, axis.step_months, leads)
        plain = own.forecast(about_trend, rows) + trend[rows, None]
        return Change(
            (foreseen - own.forecast(np.asarray(signal), rows)) * self._spread[seasons],
            series.normal[seasons] + plain * self._spread[seasons],
            np.where(detrended.any(0), share.clip(0, 1), 0),
        )

    def _regressors(self, monthly: np.ndarray) -> Departures:
        """Over the same steps as the series, so that both have the same base."""
        return Departures(monthly[self._rows], self._seasons, self._fitted)

    def _likeness(self, anomalies: np.ndarray, anchors: int) -> np.ndarray:
        """On (anchor, series): the squared correlation, within a variable."""
        unit = anomalies / np.linalg.norm(anomalies, axis=0).clip(min=np.finfo(np.float32).tiny)
        variable = self._columns.variable
        return np.asarray(
            (unit[:, :anchors].T @ unit) ** 2 * (variable[:anchors, None] == variable)
        )


def _months(panel: Panel) -> MonthAxis:
    assert isinstance(panel.axis, MonthAxis), "predictors are refused for weeks"
    return panel.axis


def _fitted_steps(axis: MonthAxis, state: ClimateState) -> tuple[int, int]:
    """The first, and the one after the last."""
    first = max(axis.first_from(state.months[0]), 0)
    return first, max(axis.last_in(state.last_fitted_month) + 1, first)


def _long_enough(values: np.ndarray, axis: MonthAxis, state: ClimateState) -> np.ndarray:
    """The numbers of the series that can be fitted to `state`."""
    count = (~np.isnan(values[slice(*_fitted_steps(axis, state))])).sum(0)
    return np.flatnonzero(count >= FEWEST_SHARED_YEARS * axis.per_year)
