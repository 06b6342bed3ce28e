"""Observed water at one place: a few levels through time, or one cast."""

from itertools import cycle

import xarray as xr

from clinecast.report.charts.chart import Chart, ChartAxis, Plot, depth_axis, time_axis
from clinecast.report.charts.colours import BLUE, GREEN, ORANGE, PALETTE, PURPLE, RED
from clinecast.report.charts.marks import ACROSS, DASHED, AreaMark, LineMark, Mark, boxes, extremes
from clinecast.report.charts.ticks import time_positions
from clinecast.report.shared.field_styles import FIELD_STYLES
from clinecast.report.shared.shown_levels import levels_with_values
from clinecast.report.words.phrases import level_name, metres

_MOST_LARGE_DOTS, _MOST_DOTTED_LEVELS = 700, 40
_LAYER_LINES = {
    "mixed_layer_depth": (0, GREEN),
    "thermocline_depth": (0, ORANGE),
    "second_thermocline_depth": (0, RED),
    "sonic_layer_depth": (-1, PURPLE),
}
"""Each is drawn in the first plot or the last, in its colour."""


def levels_chart(field: xr.DataArray) -> Chart:
    """A line for each level. Dots keep a value between two gaps in sight."""
    times = field["time"].values
    dots = 4 if len(times) <= _MOST_LARGE_DOTS else 1.5
    lines = []
    for level, colour in zip(levels_with_values(field), cycle(PALETTE)):
        series = field.isel(depth=level)
        points = extremes(time_positions(times), series)
        label = f"at {level_name(series['depth'])}"
        lines.append(LineMark(*points, colour, label, width=0.8, dots=dots))
    return Chart([Plot(time_axis(times), ChartAxis(FIELD_STYLES[str(field.name)].label), lines)])


def cast_chart(cast: xr.Dataset, names: tuple[str, ...]) -> Chart:
    """A plot against depth for each variable, with any layers that `cast` holds."""
    marks: list[list[Mark]] = []
    for name in names:
        profile = cast[name].dropna("depth")
        dots = 5 if profile.size < _MOST_DOTTED_LEVELS else 0
        marks.append([LineMark(profile, profile["depth"], BLUE, dots=dots)])
    for name, (plot, colour) in _LAYER_LINES.items():
        if name in cast and cast[name] > 0:
            label = f"{name.replace('_', ' ')}, {metres(float(cast[name]))}"
            marks[plot].append(LineMark(ACROSS, cast[name], colour, label, dashes=DASHED))
    if "thermocline_top" in cast and cast["thermocline_top"].notnull():
        ends = float(cast["thermocline_top"]), float(cast["thermocline_bottom"])
        marks[0].append(AreaMark(*boxes(*ACROSS, *ends), ORANGE, "thermocline", opacity=0.15))
    down = depth_axis()
    plots = [
        Plot(ChartAxis(FIELD_STYLES[name].label), down, own, height_px=340)
        for name, own in zip(names, marks, strict=True)
    ]
    return Chart(plots, len(plots))
