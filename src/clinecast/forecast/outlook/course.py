"""The course of a subject at some places: its past, and its forecast."""

from typing import NamedTuple

import numpy as np

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.layers.member_layers import MemberLayers
from clinecast.forecast.distribution.members import Members
from clinecast.forecast.outlook.column import SubjectColumns
from clinecast.forecast.outlook.question import THERMOCLINE_DEPTH, Subject
from clinecast.forecast.panel import Days
from clinecast.forecast.seasons import seasonal_mean_of
from clinecast.core.time_axis import TimeAxis

MEMBERS = 96
"""Behind whatever joins levels, places or months, and behind an extent."""


class Course(NamedTuple):
    """Places lie along the last axis of every array."""

    past: np.ndarray
    """On (step, place): the whole Record, of which a start may read only its own past."""
    days: Days | None
    """On (day, place)."""
    forecast: Distribution | np.ndarray
    """On (start, lead, place); or members, on a further first axis."""


class UsualValues:
    """The seasonal mean up to the first start. It stands in for what was missed."""

    def __init__(
        self, past: np.ndarray, axis: TimeAxis, starts: np.ndarray, leads: int
    ) -> None:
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


def course_of(
    subject: Subject, forecast: Distribution, members: Members, layers: MemberLayers, *, joined: bool
) -> tuple[Course, np.ndarray]:
    """In one block, with the subject's depth at each place.

    It has members if it will be `joined` over places or months, as their errors move together.
    """
    water, quantity = members.water, subject.quantity
    panel = water.block
    if quantity == THERMOCLINE_DEPTH:
        course = Course(layers.observed_thermocline_m(), None, layers.members_thermocline_m())
        return course, np.full(course.past.shape[1], np.nan, np.float32)

    def own(values: np.ndarray) -> np.ndarray:
        return panel.pick(quantity.variable, values)

    past = own(panel.values)
    columns = SubjectColumns(subject, past[: water.starts[0] + 1], panel.depth_m)
    usual = UsualValues(past, panel.axis, water.starts, water.leads)
    ahead: Distribution | np.ndarray
    if not quantity.is_linear:
        ahead = columns.measure(own(members.draw(forecast, MEMBERS)), usual.ahead)
    elif joined or quantity.of_layer:
        ahead = columns.measure(own(members.with_exact_moments(forecast, MEMBERS)), usual.ahead)
    else:
        ahead = Distribution(*(columns.measure(own(part), usual.ahead) for part in forecast))
    days = None
    if panel.days and quantity.is_linear:
        days = Days(columns.measure(own(panel.days.values), usual.on(panel.days)), panel.days.first)
    return Course(columns.measure(past, usual.past), days, ahead), columns.depth_m
