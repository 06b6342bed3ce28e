"""The last observations running into a forecast's fan, and the same as departures from normal."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from clinecast.report.charts.chart import Chart, ChartAxis, Plot, time_axis
from clinecast.report.charts.colours import BLUE, GREY, PURPLE, RED
from clinecast.report.charts.marks import (
    ACROSS,
    DASHED,
    DOTTED,
    AreaMark,
    LineMark,
    Mark,
    PointMark,
    band,
    uprights,
)
from clinecast.report.charts.ticks import time_positions

HORIZONS_BACK = 2
"""The past that is drawn, in horizons: the forecast's own or the usual one, if that is longer."""
_OPACITIES = 0.28, 0.13
"""Of the inner and the outer band."""


@dataclass(frozen=True)
class Fan:
    """One series. Every array is on `times`, and NaN where it has nothing to say."""

    times: np.ndarray
    observed: np.ndarray
    normal: np.ndarray
    mean: np.ndarray
    bands: Mapping[str, tuple[np.ndarray, np.ndarray]]
    """By name, the lower and upper ends of one or two, the inner first."""
    label: str
    normal_name: str
    days: tuple[np.ndarray, np.ndarray] | None = None
    """The dates and values of single days."""
    limits: Mapping[str, float] = field(default_factory=dict)
    is_unbroken: bool = True
    """False for one season a year: each forecast is then a bar, joined to nothing."""


def fan_chart(fan: Fan) -> Chart:
    """The seasons can dwarf a forecast's news, so a second plot takes the normal out."""
    across, marks = time_axis(fan.times), _marks(fan, np.zeros(len(fan.times)))
    if fan.days is not None:
        dates, values = fan.days
        days = PointMark(time_positions(dates), values, RED, "observed days", size=4, opacity=0.35)
        marks.append(days)
    for name, limit in fan.limits.items():
        marks.append(LineMark(ACROSS, limit, PURPLE, name, width=2, dashes=DOTTED))
    plots = [Plot(across, ChartAxis(fan.label), marks)]
    has_cycle = len(np.unique(fan.normal[np.isfinite(fan.normal)])) > 1
    if has_cycle:
        departures = _marks(fan, fan.normal)
        plots.append(Plot(across, ChartAxis("Anomaly"), departures, height_px=170))
    return Chart(plots)


def _marks(fan: Fan, zero: np.ndarray) -> list[Mark]:
    x, mean = time_positions(fan.times), _from_last_observed(fan, fan.mean) - zero
    has_neighbour = np.convolve(np.isfinite(mean), [1, 0, 1])[1:-1] > 0
    lone = np.isfinite(fan.mean) & ~(has_neighbour & fan.is_unbroken)
    marks: list[Mark] = []
    for (name, ends), opacity in zip(fan.bands.items(), _OPACITIES, strict=False):
        lower, upper = (_from_last_observed(fan, end) - zero for end in ends)
        joined = band(x, np.where(lone, np.nan, lower), upper)
        marks.append(AreaMark(*joined, BLUE, name, opacity=opacity))
        bars = uprights(x[lone], lower[lone], upper[lone])
        marks.append(LineMark(*bars, BLUE, width=14, opacity=opacity))
    return [
        *marks,
        LineMark(x, fan.normal - zero, GREY, fan.normal_name, width=1.5, dashes=DASHED),
        LineMark(x, mean, BLUE, "forecast", width=2.6 if fan.is_unbroken else 0, dots=6),
        LineMark(x, fan.observed - zero, RED, "observed", dots=6),
    ]


def _from_last_observed(fan: Fan, values: np.ndarray) -> np.ndarray:
    """The fan opens from the observation just before it, if there is one."""
    first = int(np.isfinite(fan.mean).argmax())
    joined = values.astype(float)
    if first and fan.is_unbroken:
        joined[first - 1] = fan.observed[first - 1]
    return joined
