"""The timeline of a subject at some places: its past, and its forecast."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.layers.member_layers import MemberLayers
from clinecast.forecast.outlook.column import SubjectColumns
from clinecast.forecast.outlook.question import THERMOCLINE_DEPTH, Subject
from clinecast.forecast.panel import Days
from clinecast.forecast.seasons import seasonal_mean_of

MEMBERS = 96
"""Behind whatever joins levels, places or months, and behind an extent."""


class Timeline(NamedTuple):
    """Places lie along the last axis of every array."""

    past: np.ndarray
    """On (step, place): the whole Record, of which a start may read only its own past."""
    days: Days | None
    """On (day, place)."""
    forecast: Distribution | np.ndarray
    """On (start, lead, place); or members, on a further first axis."""


class SeasonalMeans:
    """The seasonal mean up to the first start. It stands in for what was missed."""

    def __init__(self, past: np.ndarray, axis: TimeAxis, starts: np.ndarray, leads: int) -> None:
        self._axis, self._targets, self._count = axis, axis.targets(starts, leads), len(past)
        steps = np.arange(max(len(past), starts[-1] + leads) + 1)
        self._of_steps = seasonal_mean_of(axis, past[: starts[0] + 1], steps)

    @property
    def past(self) -> np.ndarray:
        return self._of_steps[: self._count]

    @property
    def ahead(self) -> np.ndarray:
        """On (start, lead, ...)."""
        return self._of_steps[self._targets]

    def on(self, days: Days) -> np.ndarray:
        """For each day, that of its step."""
        later_firsts = self._axis.first_days(np.arange(1, len(self._of_steps)))
        return self._of_steps[np.searchsorted(later_firsts, days.dates, side="right")]


class BlockTimelines:
    """Gives the timeline of any subject from one block's forecast. Subjects share its members."""

    def __init__(self, layers: MemberLayers) -> None:
        self._layers, self._water = layers, layers.members.water

    def of(self, subject: Subject, *, joined: bool) -> tuple[Timeline, np.ndarray]:
        """With the subject's depth at each place.

        It has members if it will be `joined` over places or months, whose errors move together.
        """
        water, quantity = self._water, subject.quantity
        panel, past = water.block, water.block.pick(quantity.variable)
        if quantity == THERMOCLINE_DEPTH:
            past_m = self._layers.thermocline_of(past)[0].depth.reshape(past.shape[:2])
            return Timeline(past_m, None, self._layers.thermocline_members_m()), past_m[0] * np.nan

        known = past[: water.starts[0] + 1]
        columns = SubjectColumns(subject, known, panel.depth_m, panel.axis.per_year)
        usual = SeasonalMeans(past, panel.axis, water.starts, water.leads)

        def measure(values: np.ndarray, normal: np.ndarray) -> np.ndarray:
            return columns.measure(panel.pick(quantity.variable, values), normal)

        ahead: Distribution | np.ndarray
        if joined or subject.needs_members:
            ahead = measure(self._exact if quantity.is_linear else self._possible, usual.ahead)
        else:
            ahead = Distribution(*(measure(part, usual.ahead) for part in self._layers.forecast))
        days = None
        if panel.days and quantity.is_linear:
            days = Days(measure(panel.days.values, usual.on(panel.days)), panel.days.first)
        return Timeline(columns.measure(past, usual.past), days, ahead), columns.depth_m

    @cached_property
    def _exact(self) -> np.ndarray:
        return self._layers.members.with_exact_moments(self._layers.forecast, MEMBERS)

    @cached_property
    def _possible(self) -> np.ndarray:
        return self._layers.members.draw(self._layers.forecast, MEMBERS)
