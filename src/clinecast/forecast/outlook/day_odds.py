"""What a daily record adds: spells that are under way, and the odds of what single days decide."""

import numpy as np

from clinecast.core.time_axis import DAYS_IN_WEEK
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.outlook.baseline import BaselineYears
from clinecast.forecast.outlook.chances import Odds, share_of_members
from clinecast.forecast.outlook.day_paths import LEAD_IN_DAYS, DayPaths
from clinecast.forecast.outlook.events import DAY_LIMITS, SPELLS, Event
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.outlook.question import Subject
from clinecast.forecast.outlook.spells import bridged, daily_thresholds, days_under_way, in_spell
from clinecast.forecast.panel import Days

_LONGEST_SPELL_DAYS = 1000
"""One that is under way is followed back so far."""


class DayEvents:
    """The events of one subject's days."""

    def __init__(
        self, subject: Subject, days: Days, periods: Periods, baseline: BaselineYears
    ) -> None:
        axis, self._periods = periods.axis, periods
        first_days, last_days = (ends.astype("datetime64[D]") for ends in periods.days)
        before = max(-int(days.rows(first_days[0])), 0)
        after = max(int(days.rows(last_days[-1])) + 1 - len(days.values), 0)
        values = np.pad(days.values, [(before, after), (0, 0)], constant_values=np.nan)
        self._days = days = Days(values, days.first - before)
        self._last_row = len(values) - after - 1
        self._thresholds: dict[Event, np.ndarray] = {}
        if subject.quantity.has_spells:
            in_baseline = baseline.holds_days(axis, days.dates)
            pair = daily_thresholds(days, in_baseline, days.dates)
            self._thresholds = dict(zip(SPELLS, pair, strict=True))
        for event in DAY_LIMITS:
            if (limit := subject.limit(event.side)) is not None:
                self._thresholds[event] = np.broadcast_to(np.float32(limit), values.shape)

    def under_way(self, last_step: int) -> dict[str, np.ndarray]:
        """On (start, place): each spell's days so far. The Record's `last_step` knows every day."""
        starts = self._periods.starts
        todays = self._days.rows(self._periods.axis.last_days(starts))
        todays = np.where(starts == last_step, self._last_row, todays)
        spans = [slice(max(today - _LONGEST_SPELL_DAYS, 0), today + 1) for today in todays]
        lengths = {}
        for spell in [spell for spell in SPELLS if spell in self._thresholds]:
            excess = spell.side * (self._days.values - self._thresholds[spell])
            lengths[spell.name] = np.array([days_under_way(excess[span]) for span in spans], "f4")
        return lengths

    def in_weeks(self, forecast: Distribution, observed: np.ndarray) -> dict[Event, Odds]:
        """Of a week's holding any day of each event. `observed` are the weeks' past means."""
        if not self._thresholds:
            return {}
        days, periods = self._days, self._periods
        todays = days.rows(periods.axis.last_days(periods.starts))
        paths = DayPaths(days, todays[0])
        chances = np.empty((len(self._thresholds), *forecast.mean.shape), np.float32)
        for start, today in enumerate(todays):
            drawn = paths.draw(today, forecast.mean[start], forecast.deviation[start])
            weeks = slice(LEAD_IN_DAYS, -DAYS_IN_WEEK)
            seen = _any_day(~np.isnan(drawn[weeks]))
            for chance, (event, threshold) in zip(chances, self._thresholds.items(), strict=True):
                on_path = threshold[today + 1 - LEAD_IN_DAYS :][: len(drawn), None]
                held = _any_day(_event_days(event, drawn, on_path)[weeks])
                chance[start] = share_of_members(held.swapaxes(0, 1), seen.swapaxes(0, 1))

        first = days.rows(periods.axis.first_days(0)).item()
        weeks, values = slice(first, first + len(observed) * DAYS_IN_WEEK), bridged(days.values)
        odds = {}
        for chance, (event, threshold) in zip(chances, self._thresholds.items(), strict=True):
            by_week = threshold[weeks].reshape(len(observed), DAYS_IN_WEEK, -1).mean(1)
            held = _any_day(_event_days(event, values, threshold)[weeks])
            outcome = np.where(np.isnan(observed + by_week), np.float32("nan"), held)
            chance[np.isnan(by_week[periods.asked])] = np.nan
            odds[event] = Odds(chance, outcome, by_week, None)
        return odds


def _event_days(event: Event, values: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    beyond = values > threshold if event.side > 0 else values < threshold
    return in_spell(beyond) if event in SPELLS else beyond


def _any_day(days: np.ndarray) -> np.ndarray:
    return np.logical_or.reduce(days.reshape(-1, DAYS_IN_WEEK, *days.shape[1:]), 1)
