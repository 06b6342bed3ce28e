"""Moves any forecaster's answer by what the predictors foresee and the record's past could not.

A series is taken as a signal, which follows the climate, and a remainder. The forecaster has
already carried the signal forward, much as `OwnPast` would. That is taken out, and the climate's
own forecast of the signal is put in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clinecast.core.months import month_text
from clinecast.core.nan_math import ratio, without_gaps
from clinecast.core.predictor import FEWEST_YEARS, Predictor
from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.climate.climate_state import ClimateState, climate_state, last_december
from clinecast.forecast.climate.components import FORGOTTEN_AFTER_MONTHS
from clinecast.forecast.climate.signal_fit import (
    FEWEST_SHARED_YEARS,
    FlatSeries,
    SignalFit,
    SignalForecast,
)
from clinecast.forecast.climate.whole_months import InMonths, over_weeks
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import Panel

_SUPERSEDED = 0.5
"""Of what the forecaster saw beyond the plain forecast, in a series that is all signal."""
_ANCHORS = 64
"""Series of the sample that share their evidence with those that they correlate with."""
_SERIES_AT_ONCE = 2048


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
        flat, axis, starts, leads = InMonths.of(sample, starts, leads)
        years = []
        for december in np.unique(last_december(axis.month(starts))).tolist():
            if state := climate_state(predictors, december, leads * axis.step_months):
                fittable = flat.long_enough(axis, state)
                draw = np.linspace(0, len(fittable), min(len(fittable), _ANCHORS), endpoint=False)
                years.append((state, flat.at(fittable[draw.astype(int)])))
        return cls(predictors, years)

    def notes(self, sample: Panel, starts: np.ndarray) -> list[str]:
        """Of each predictor that is silent at the last of `starts`, or is of no use at one."""
        monthly, notes = InMonths.of(sample, starts, leads=0), []
        months = monthly.axis.month(monthly.starts)
        for number, predictor in enumerate(self.predictors):
            decembers = [
                state.last_fitted_month
                for state, anchors in self.years
                if number in state.used and len(anchors.variable)
            ]
            unused = ~np.isin(last_december(months), decembers)
            if not unused.all():
                notes += _silence_notes(predictor, months[-1])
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
        shape, leads = forecast.mean.shape, forecast.mean.shape[1]
        flat, axis, month_starts, month_leads = InMonths.of(block, starts, leads)
        mean, deviation = (a.reshape(*shape[:2], -1) for a in (forecast.mean, forecast.deviation))
        shift, narrowing = np.zeros_like(mean), np.zeros_like(mean)
        for state, anchors in self.years:
            months_on = axis.month(month_starts) - state.last_fitted_month
            rows = np.flatnonzero((months_on >= 0) & (months_on < len(state.known)))
            known, fittable = (
                state.known[months_on[rows], None, None],
                flat.long_enough(axis, state),
            )
            for first in range(0, len(fittable), _SERIES_AT_ONCE):
                series = fittable[first : first + _SERIES_AT_ONCE]
                together = anchors.followed_by(flat.at(series))
                fit = SignalFit(together, axis, state, month_starts[rows], month_leads)
                of_all = fit.forecast(self.predictors, len(anchors.variable))
                own = SignalForecast(*(part[..., -len(series) :] for part in of_all))
                if isinstance(block.axis, WeekAxis):
                    own = over_weeks(own, block, series, starts[rows], leads)
                at = np.ix_(rows, np.arange(leads), series)
                shift[at] = known * _shift(own, mean[at])
                narrowing[at] = known * _narrowing(own, deviation[at])
        shift, narrowing = (part.reshape(shape) * ~weak[:, None] for part in (shift, narrowing))
        return Distribution(*(end + shift + narrowing * (forecast.mean - end) for end in forecast))


def _silence_notes(predictor: Predictor, month: int) -> list[str]:
    if predictor.last_month < month:
        return [
            f"{predictor.name} ends in {month_text(predictor.last_month)}, so its part fades in "
            f"forecasts from later months, such as {month_text(month)}."
        ]
    if np.isnan(predictor.between(month, month)).all():
        return [
            f"{predictor.name} has a gap in {month_text(month)}, so its part fades in the forecast "
            "from that month."
        ]
    return []


def _shift(signal: SignalForecast, mean: np.ndarray) -> np.ndarray:
    superseded = _SUPERSEDED * signal.share * (mean - (signal.normal + signal.plain))
    return without_gaps(signal.change - superseded)


def _narrowing(signal: SignalForecast, deviation: np.ndarray) -> np.ndarray:
    """Down to the size of the past errors, but by no more than the predictors lessened those."""
    width = np.maximum(ratio(signal.error, deviation), signal.error_ratio)
    return without_gaps(1 - width.clip(max=1))
