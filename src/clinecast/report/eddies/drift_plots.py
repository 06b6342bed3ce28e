"""Plots along a buoy's drift, in days since 1970: its section, its crossings and its warning."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import crossing_days
from clinecast.report.charts.chart import Chart, ChartAxis, Plot, depth_axis
from clinecast.report.charts.colours import GREEN, INK, NO_DATA, RED, WHITE
from clinecast.report.charts.marks import (
    ACROSS,
    DASHED,
    AreaMark,
    LineMark,
    Mark,
    PointMark,
    boxes,
    columns_image,
    extremes,
    parted,
)
from clinecast.report.eddies.buoy_section import (
    DISPLACEMENT,
    SECTION_FIELDS,
    USUAL_BOTTOM_M,
    BuoySection,
    crossing_window,
)
from clinecast.report.shared.shown_place import evenly

_ROW_M = 2
_MOST_CASTS_FOR_BOLD_LINES, _MOST_CASTS_FOR_LINES = 200, 2000
_ALARM_HEIGHT, _TOP_OF_WARNING = 1.06, 1.12
_END_MARGIN_DAYS = 0.25
_CHANCE_TICKS = {0.0: "0", 0.5: "0.5", 1.0: "1"}


def drift_axis(track: xr.Dataset) -> ChartAxis:
    first, last = days_since_1970(track.time.values[[0, -1]])
    return ChartAxis("", first - _END_MARGIN_DAYS, last + _END_MARGIN_DAYS, is_dates=True)


def chance_axis(label: str, high: float = 1) -> ChartAxis:
    return ChartAxis(label, 0, high, ticks=_CHANCE_TICKS)


def displacement_plot(across: ChartAxis, section: BuoySection) -> Plot:
    """Of the halocline, in the colours of DISPLACEMENT."""
    marks = _section_marks(section, DISPLACEMENT, USUAL_BOTTOM_M)
    return Plot(across, depth_axis(USUAL_BOTTOM_M), marks, height_px=280, ground=NO_DATA)


def crossing_chart(section: BuoySection, row: pd.Series, *, with_key: bool) -> Chart:
    """One crossing, in each of the section's fields."""
    first, last, bottom_m = crossing_window(section, row)
    near = section.only(slice(*np.searchsorted(section.days, [first - 1, last + 1])))
    start, end = days_since_1970([row.start, row.end])
    outline = boxes(start, end, *(row.core_depth + row.thickness * np.array([-0.5, 0.5])))
    dashes = "" if row.grade == "clear" else DASHED
    box = LineMark(*outline, GREEN, width=2.4, dashes=dashes, halo=WHITE)
    axes = ChartAxis("", first, last, is_dates=True), depth_axis(bottom_m)
    plots = [
        Plot(*axes, [*_section_marks(near, field, bottom_m), box], height_px=170, ground=NO_DATA)
        for field in SECTION_FIELDS
    ]
    return Chart(plots, len(plots), list(SECTION_FIELDS.values()) if with_key else [])


def inside_marks(time: Any, p_inside: Any, crossings: pd.DataFrame) -> list[Mark]:
    """The chance of being inside an eddy, over a green band for each crossing."""
    start, _centre, end = crossing_days(crossings)
    return [
        AreaMark(*boxes(start, end, *ACROSS), GREEN, "crossing", opacity=0.3),
        chance_line(time, p_inside, INK, "p_inside"),
    ]


def chance_line(time: Any, chance: Any, colour: str, label: str) -> LineMark:
    return LineMark(*extremes(days_since_1970(time), chance), colour, label, width=1)


def warning_plot(
    across: ChartAxis,
    time: Any,
    p_inside: Any,
    alarm: Any,
    crossings: pd.DataFrame,
    title: str = "",
) -> Plot:
    """`inside_marks`, under a dot for each alarm."""
    alarms = PointMark(days_since_1970(time)[alarm], _ALARM_HEIGHT, RED, "alarm", size=4)
    marks = [*inside_marks(time, p_inside, crossings), alarms]
    return Plot(across, chance_axis("p_inside", _TOP_OF_WARNING), marks, title, height_px=120)


def _section_marks(section: BuoySection, field: str, bottom_m: float) -> list[Mark]:
    """One of SECTION_FIELDS in colour, under density surfaces."""
    if not len(section.days):
        return []
    rows = round(bottom_m / _ROW_M)
    rows_m = (np.arange(rows) + 0.5) * bottom_m / rows
    # Above the first level and below the last, the rows come from the padding.
    padded = np.pad(getattr(section, field).T, [(1, 1), (0, 0)], constant_values=np.nan)
    values = padded[np.searchsorted(section.depth_edges_m(), rows_m)]
    image = columns_image(section.cast_spans(), (0, bottom_m), values, SECTION_FIELDS[field])

    some = section.only(evenly(len(section.days), _MOST_CASTS_FOR_LINES))
    surfaces = parted(np.c_[some.days, depth_m] for depth_m in some.surface_depths_m().T)
    width = 0.7 if len(section.days) < _MOST_CASTS_FOR_BOLD_LINES else 0.35
    return [image, LineMark(*surfaces, width=width)]
