"""A chart is one or more plots, each with two axes and some marks."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from clinecast.report.charts.colours import ColourScale
from clinecast.report.charts.marks import Mark
from clinecast.report.charts.ticks import Ticks, date_label, time_positions

_MOST_LABELLED_MONTHS = 13
_SHORTEST_MONTH_DAYS = 28


@dataclass(frozen=True, eq=False)
class ChartAxis:
    """An end that is not given fits the marks of all the plots that share this axis."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    _: KW_ONLY
    ticks: Ticks | None = None
    """By default, round numbers or dates."""
    is_dates: bool = False
    """Whether it runs in `time_positions`."""
    is_downward: bool = False


@dataclass(frozen=True)
class Plot:
    x: ChartAxis
    y: ChartAxis
    marks: Sequence[Mark]
    """Later ones lie over earlier ones, but points and text lie over all the rest."""
    title: str = ""
    height_px: int = 260
    ground: str = ""
    """A colour to take the place of the grid lines."""
    is_map: bool = False
    """A map has no ticks, and takes the height at which its axes' units are equal."""


@dataclass(frozen=True)
class Chart:
    plots: Sequence[Plot]
    columns: int = 1
    """Up to six. A phone shows half as many."""
    colour_scales: Sequence[ColourScale] = ()


def depth_axis(bottom_m: float | None = None) -> ChartAxis:
    return ChartAxis("Depth (m)", 0, bottom_m, is_downward=True)


def time_axis(times: np.ndarray, low: float | None = None, high: float | None = None) -> ChartAxis:
    """For marks at the `time_positions` of `times`. Each of a few months gets its own label."""
    if times.dtype.kind != "M":
        return ChartAxis("Time step", low, high)
    days = time_positions(times)
    if len(days) <= _MOST_LABELLED_MONTHS and (np.diff(days) >= _SHORTEST_MONTH_DAYS).all():
        labels = map(date_label, times.astype("M8[M]"))
        return ChartAxis("", low, high, ticks=dict(zip(days, labels, strict=True)))
    return ChartAxis("", low, high, is_dates=True)


def even_columns(plots: int, most: int) -> int:
    """How many columns fill the fewest rows most evenly."""
    return math.ceil(plots / math.ceil(plots / most))
