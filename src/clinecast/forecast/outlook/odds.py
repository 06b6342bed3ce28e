"""From a subject's timeline to the numbers of its rows: mean, interval, normal and odds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.core.nan_math import mean_observed
from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.layers.ensemble import Ensemble
from clinecast.forecast.layers.member_layers import LIKELY
from clinecast.forecast.outlook.baseline import BaselineYears
from clinecast.forecast.outlook.chances import Odds, chance_beyond, share_of_members
from clinecast.forecast.outlook.day_odds import DayEvents
from clinecast.forecast.outlook.events import DAY_LIMITS, LIMITS, SPELLS, TERCILES, Event
from clinecast.forecast.outlook.missed_values import LEAST_SHARE, filled
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.outlook.question import THERMOCLINE_DEPTH, Subject
from clinecast.forecast.outlook.references import reference_odds
from clinecast.forecast.outlook.timeline import Timeline
from clinecast.forecast.seasons import seasonal_mean_of

ROW_DIMS = ("init", "period", "place")
_EARLIER_PERIODS = 36
"""So many are kept for a bulletin to draw."""


class _PeriodValues(NamedTuple):
    observed: np.ndarray
    """On (period, place). NaN unless every step of the period was observed."""
    estimated: np.ndarray
    """The same with missed steps filled. It sets thresholds, but is never taken for what came."""
    forecast: Distribution
    members: np.ndarray | None = None
    """If the odds come from them."""


@dataclass(frozen=True)
class RowMaker:
    """What turns any timeline of one run into rows."""

    periods: Periods
    baseline: BaselineYears
    tested: bool
    """Whether rows also say what came, and what the references' odds were."""

    def means(self, subject: Subject, timeline: Timeline) -> xr.Dataset:
        """Only what the skill of the mean needs."""
        observed, _estimated, forecast, _members = self._in_periods(subject, timeline)
        return self._means(forecast, observed, self._normal(subject, timeline))

    def rows(self, subject: Subject, timeline: Timeline) -> xr.Dataset:
        """As a Finding's, without coordinates."""
        periods, asked = self.periods, self.periods.asked
        observed, estimated, forecast, members = self._in_periods(subject, timeline)
        normal = self._normal(subject, timeline)
        rows = self._means(forecast, observed, normal)
        rows["lower"], rows["upper"] = (ROW_DIMS, forecast.lower), (ROW_DIMS, forecast.upper)
        rows["past"] = ("earlier", "place"), estimated[self.earlier]
        rows["past_normal"] = ("earlier", "place"), normal[self.earlier]

        events = {}
        for event, threshold in self._thresholds(subject, estimated, normal).items():
            excess = event.side * (observed - threshold)
            outcome = np.where(np.isnan(excess), excess, excess > 0)
            if members is None:
                chance = chance_beyond(forecast, threshold[asked], event.side)
            else:
                excess = event.side * (members - threshold[asked])
                chance = share_of_members(excess > 0, ~np.isnan(excess + forecast.mean))
            # Ties leave a quantity that moves in steps with less than the nominal share.
            fixed = event.fixed_odds if members is None else None
            events[event] = Odds(chance, outcome, threshold, fixed)
        if timeline.days:
            of_days = DayEvents(subject, timeline.days, periods, self.baseline)
            for name, days in of_days.under_way(len(timeline.past) - 1).items():
                rows[f"{name}_days"] = ("init", "place"), days
            if isinstance(periods.axis, WeekAxis):
                events |= of_days.in_weeks(forecast, observed[: periods.asked.max() + 1])
                _keep_days_coherent(events)

        for event, odds in events.items():
            rows[f"p_{event.name}"] = ROW_DIMS, odds.chance
            if event.quantile:
                rows[f"{event.name}_threshold"] = ROW_DIMS, odds.threshold[asked]
            if self.tested:
                references = reference_odds(event, odds, periods, self.baseline)
                for name, values in {"outcome": odds.outcome[asked], **references}.items():
                    rows[f"{name}_{event.name}"] = ROW_DIMS, values
        return rows

    @property
    def earlier(self) -> slice:
        """The periods that a bulletin draws before the first start's."""
        ended = self.periods.ended[0]
        return slice(max(ended - _EARLIER_PERIODS, 0), ended)

    def _means(
        self, forecast: Distribution, observed: np.ndarray, normal: np.ndarray
    ) -> xr.Dataset:
        asked = self.periods.asked
        parts = {"mean": forecast.mean, "normal": normal[asked], "observed": observed[asked]}
        return xr.Dataset({name: (ROW_DIMS, values) for name, values in parts.items()})

    def _normal(self, subject: Subject, timeline: Timeline) -> np.ndarray:
        normal = self.baseline.normal(timeline.past, self.periods)
        # The smooth cycle of weeks can dip below the nothing that a pool has in winter.
        return normal if subject.quantity.is_linear else normal.clip(min=0)

    def _thresholds(
        self, subject: Subject, observed: np.ndarray, normal: np.ndarray
    ) -> dict[Event, np.ndarray]:
        """On (period, place)."""
        thresholds: dict[Event, np.ndarray] = {}
        for pair in (TERCILES, SPELLS) if subject.quantity.has_spells else (TERCILES,):
            both = normal + self.baseline.thresholds(observed - normal, self.periods, pair)
            thresholds |= dict(zip(pair, both, strict=True))
        for event in LIMITS:
            if (limit := subject.limit(event.side)) is not None:
                thresholds[event] = np.broadcast_to(np.float32(limit), observed.shape)
        return thresholds

    def _in_periods(self, subject: Subject, timeline: Timeline) -> _PeriodValues:
        periods, ahead = self.periods, timeline.forecast
        unknown = [(0, max(periods.ends[-1] + 1 - len(timeline.past), 0)), (0, 0)]
        past = np.pad(timeline.past, unknown, constant_values=np.nan)
        observed = estimated = past[periods.steps].mean(1)
        if periods.season:
            estimated, ahead = _season_means(past, np.asarray(ahead), periods)
        if isinstance(ahead, Distribution):
            return _PeriodValues(observed, estimated, ahead)
        if subject.quantity.is_linear:
            return _PeriodValues(
                observed, estimated, Distribution.normal(ahead.mean(0), ahead.std(0))
            )
        ensemble = Ensemble.of(np.moveaxis(ahead, 0, -1).copy())
        is_depth = subject.quantity == THERMOCLINE_DEPTH
        centre = ensemble.median() if is_depth else mean_observed(ahead, 0)
        lower, upper = ensemble.band(stepped=is_depth)
        # Where nearly all members agree, the few others can carry the mean outside their band.
        parts = centre, np.minimum(lower, centre), np.maximum(upper, centre)
        likely = ensemble.share >= LIKELY
        forecast = Distribution(*(np.where(likely, part, np.nan) for part in parts))
        return _PeriodValues(observed, estimated, forecast, ahead)


def _keep_days_coherent(events: dict[Event, Odds]) -> None:
    """A mean that passes a limit has a day that does, whatever the luck of the paths."""
    for of_mean, of_day in zip(LIMITS, DAY_LIMITS, strict=True):
        if of_day in events:
            np.maximum(events[of_day].chance, events[of_mean].chance, out=events[of_day].chance)


def _season_means(
    past: np.ndarray, members: np.ndarray, periods: Periods
) -> tuple[np.ndarray, np.ndarray]:
    """Of the past, and of the members. A season that has begun keeps the months that were seen."""
    usual = seasonal_mean_of(periods.axis, past[: periods.starts[0] + 1], periods.steps)
    alike = np.ones(periods.steps.shape[1], np.float32)

    def mean(values: np.ndarray, normal: np.ndarray, least_share: float) -> np.ndarray:
        return filled(values.swapaxes(-1, -2), normal.swapaxes(-1, -2), alike, least_share).mean(-1)

    steps = periods.steps[periods.asked]
    starts = np.arange(len(steps))[:, None, None]
    lead = steps - periods.starts[starts]
    ahead = members[:, starts, lead.clip(1, periods.leads) - 1]
    # Months that a silent station missed follow those forecast, with all of their doubt.
    ahead = mean(np.where((lead < 1)[..., None], past[steps], ahead), usual[periods.asked], 0)
    ahead[:, periods.lead > periods.leads] = np.nan
    return mean(past[periods.steps], usual, LEAST_SHARE), ahead
