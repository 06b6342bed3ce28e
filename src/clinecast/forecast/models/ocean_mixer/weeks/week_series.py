"""A Panel of weeks as flat series, in pieces of a few refits each."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from clinecast.core.time_axis import DAYS_IN_WEEK, WeekAxis
from clinecast.forecast.days.lone_readings import weeks_without_lone_readings
from clinecast.forecast.models.forecaster import FIXED_DRAW
from clinecast.forecast.models.ocean_mixer.features.recipe import OF_ANCHORS, Quantities
from clinecast.forecast.models.ocean_mixer.inputs import FeatureNames, Region, by_input
from clinecast.forecast.models.ocean_mixer.series import Piece, Series
from clinecast.forecast.models.ocean_mixer.weeks.cycle import LARGEST_ANOMALY, Split, split_cycle
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    DAILY_WEEKS,
    LATER_WEEKS,
    Starts,
    at_targets,
    of_refit,
    refit_steps,
    weeks_held,
)
from clinecast.forecast.models.ocean_mixer.weeks.week_features import (
    BY_LEAD,
    BY_SERIES,
    BY_STEP,
    RECIPES,
)
from clinecast.forecast.panel import DAILY_YEARS
from clinecast.nets.arrays import Array, namespace, on_device

ANCHORS = 64
"""Fewer than for months, as each has four times the steps."""
_SERIES_OF_MONTHS = 20
"""A series at a refit takes about the memory of so many at a start of months."""


class WeekSeries(Series):
    """Its region is summarised at each refit, and not at each start."""

    choices = by_input(BY_STEP, BY_SERIES, BY_LEAD)
    look_back_years = DAILY_YEARS - 1
    """The last year of days is for the forecasts that are looked back on."""
    calibrates_seasons = False
    """One week of the year has too few errors to go by."""
    memory_each = _SERIES_OF_MONTHS

    def summarised_at(self, starts: np.ndarray) -> np.ndarray:
        return refit_steps(self.panel.axis, starts)

    def region(self, starts: np.ndarray, features: FeatureNames) -> Region:
        """The anomalies of the first series drawn at each refit."""
        refits = np.unique(self.summarised_at(starts))
        anchors = self._drawn(refits, FIXED_DRAW)[:, :ANCHORS]
        parts = [
            anchors_of(self._split(refits[some], anchors[some], starts[-1]))
            for some in self._slices(len(refits), _SERIES_OF_MONTHS * anchors.shape[1])
        ]
        return {
            name: on_device(np.concatenate([part[name] for part in parts], -2), self.device)
            for name in parts[0]
        }

    def _piece(self, starts: np.ndarray, region: Region, some: slice, columns: slice) -> Piece:
        own_refits = self.summarised_at(starts)
        refits, position = np.unique(own_refits, return_inverse=True)
        theirs = slice(*np.searchsorted(position, [some.start, some.stop]))
        chosen = np.tile(np.arange(self.count)[columns], (len(refits[some]), 1))
        split = self._split(refits[some], chosen, starts[-1])
        where = position[theirs] - some.start, (starts - own_refits)[theirs]
        known = week_quantities(
            Split(*self._on_device(split)),
            Starts(*self._on_device(where)),
            self.variables,
            {name: part[..., some, :] for name, part in region.items()},
        )
        return Piece(theirs, columns, known)

    @staticmethod
    def standardised(future: Array, known: Quantities) -> Array:
        xp, (normal, spread) = namespace(future), _normal_and_spread(known)
        anomaly = xp.clip((future - normal) / spread, -LARGEST_ANOMALY, LARGEST_ANOMALY)
        return xp.reshape(anomaly, (future.shape[0], -1))

    @staticmethod
    def in_units(anomaly: Array, log_width: Array, known: Quantities) -> Array:
        xp, (normal, spread) = namespace(anomaly), _normal_and_spread(known)
        shape = (-1, *spread.shape)
        mean = normal[: anomaly.shape[0]] + xp.reshape(anomaly, shape) * spread
        return xp.stack([mean, xp.reshape(xp.exp(log_width), shape) * spread])

    def _on_device(self, arrays: Any) -> list[Array]:
        return [on_device(array, self.device) for array in arrays]

    def _split(self, refits: np.ndarray, columns: np.ndarray, last_start: int) -> Split:
        """The series `columns`, on (refit, series), with nothing from after `last_start`."""
        ends = refits + LATER_WEEKS
        count = weeks_held(self.summarised_at(np.array([last_start]))[0])
        weeks = _rows_until(self.values[: last_start + 1], ends, count, columns)
        days = self._last_days(ends, columns, last_start)
        is_salinity = self.points.is_salinity[columns]
        return split_cycle(*weeks_without_lone_readings(weeks, days, is_salinity), is_salinity)

    def _last_days(self, ends: np.ndarray, columns: np.ndarray, last_start: int) -> np.ndarray:
        """Those of the `DAILY_WEEKS` up to each of the steps `ends`; NaN if there are none."""
        days, count = self.panel.days, DAILY_WEEKS * DAYS_IN_WEEK
        if days is None or not len(days.values):
            return np.full((count, *columns.shape), np.nan, np.float32)
        last_rows = days.rows(self.panel.axis.last_days(np.append(ends, last_start)))
        known = days.values.reshape(len(days.values), -1)[: max(last_rows[-1] + 1, 0)]
        point, variable = np.divmod(columns, self.variables)
        in_panel = self.wet[point] * self.variables + variable
        return _rows_until(known, last_rows[:-1], count, in_panel)


def anchors_of(split: Split) -> dict[str, Array]:
    """All that a series needs to know of these others."""
    return {OF_ANCHORS + name: getattr(split, name) for name in ("weeks", "days", "salinity_flags")}


def week_quantities(
    split: Split, starts: Starts, variables: int, region: Mapping[str, Array]
) -> Quantities:
    """Any feature of the series `split`, computed when it is looked up by name."""
    given = {"starts": starts, "variables": variables}
    return Quantities(RECIPES, {**split._asdict(), **given, **region, "leads": WeekAxis.most_leads})


def _normal_and_spread(known: Quantities) -> tuple[Array, Array]:
    starts = known["starts"]
    return at_targets(known["normal"], starts, known["leads"]), of_refit(known["spread"], starts)


def _rows_until(
    values: np.ndarray, ends: np.ndarray, count: int, columns: np.ndarray
) -> np.ndarray:
    """On (row, end, series): the `count` rows up to each of `ends`; NaN outside `values`."""
    rows = np.full((count, *columns.shape), np.nan, np.float32)
    for index, (end, chosen) in enumerate(zip(ends, columns, strict=True)):
        first = end + 1 - count
        held = values[max(first, 0) : max(end + 1, 0)]
        rows[max(-first, 0) :][: len(held), index] = held.take(chosen, axis=1)
    return rows
