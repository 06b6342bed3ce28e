"""Depth-time sections of one place, with its layers drawn in."""

import numpy as np
import xarray as xr

from clinecast.core.time_axis import WeekAxis
from clinecast.report.charts.chart import Chart, Plot, depth_axis, time_axis
from clinecast.report.charts.colours import INK, NO_DATA, WHITE
from clinecast.report.charts.marks import LineMark, Mark, PointMark, columns_image, uprights
from clinecast.report.charts.ticks import time_positions
from clinecast.report.shared.field_styles import colour_scale

_LAYER_MARKS = {
    "temperature": {
        "thermocline_top": ("thermocline top", "down"),
        "thermocline_depth": ("steepest gradient", "circle"),
        "thermocline_bottom": ("thermocline bottom", "up"),
    },
    "sound_speed": {
        "sonic_layer_depth": ("base of the surface duct", "circle"),
        "sound_speed_minimum_depth": ("slowest sound", "diamond"),
    },
}
"""Among many times, only the circles are drawn."""
_ROWS = 240
_FEW_TIMES = WeekAxis.most_leads
_USUAL_STEP_QUANTILE = 0.8


def depth_time_chart(name: str, columns: dict[str, xr.Dataset]) -> Chart:
    """A plot of the variable `name` for each titled column, on the same axes and colours."""
    first = next(iter(columns.values()))
    times, top_m = first["time"].values, float(first["depth"][0])
    sampled_m = [
        each["temperature"].dropna("depth", how="all")["depth"] for each in columns.values()
    ]
    bottom_m = np.concatenate([[top_m + 1], *sampled_m]).max()
    edges_m = np.linspace(top_m, bottom_m, _ROWS + 1)
    rows_m = (edges_m[1:] + edges_m[:-1]) / 2

    x = time_positions(times)
    spans = _spans(x)
    axes = time_axis(times, spans[0][0], spans[1][-1]), depth_axis(bottom_m)
    scale = colour_scale(name, *(column[name].values for column in columns.values()))
    plots = []
    for title, column in columns.items():
        image = columns_image(spans, (top_m, bottom_m), _at_depths(column[name], rows_m), scale)
        plots.append(Plot(*axes, [image, *_layer_marks(name, column, x)], title, ground=NO_DATA))
    return Chart(plots, colour_scales=[scale])


def _spans(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From and to where each time is drawn. Nothing is spread over long gaps."""
    steps = np.diff(np.unique(x))
    usual = np.quantile(steps, _USUAL_STEP_QUANTILE) if steps.size else 1.0
    halves = np.minimum(np.diff(x, prepend=x[0] - usual, append=x[-1] + usual), 2 * usual) / 2
    return x - halves[:-1], x + halves[1:]


def _at_depths(field: xr.DataArray, rows_m: np.ndarray) -> np.ndarray:
    """On (row, time), by straight lines between levels, as the layers assume."""
    depth_m = field["depth"].values
    image = np.full((len(rows_m), field.sizes["time"]), np.nan, np.float32)
    for step, profile in enumerate(field.transpose("time", "depth").values):
        if (valid := ~np.isnan(profile)).any():
            image[:, step] = np.interp(rows_m, depth_m[valid], profile[valid], np.nan, np.nan)
    return image


def _layer_marks(name: str, column: xr.Dataset, x: np.ndarray) -> list[Mark]:
    is_few = len(x) <= _FEW_TIMES
    marks: list[Mark] = []
    for layer, (label, shape) in _LAYER_MARKS.get(name, {}).items():
        if layer not in column:
            continue
        depth_m = column[layer].values
        if layer == "sonic_layer_depth":
            depth_m = np.where(depth_m > 0, depth_m, np.nan)
        if shape == "circle":
            marks.append(PointMark(x, depth_m, WHITE, label, size=9 if is_few else 4, edge=INK))
        elif is_few:
            marks.append(PointMark(x, depth_m, INK, label, shape=shape, size=10, edge=WHITE))
        if is_few and layer == "thermocline_depth":
            marks.append(LineMark(x, depth_m, WHITE, halo=INK))
        if is_few and layer == "sonic_layer_depth":
            marks.append(LineMark(*uprights(x, 0, depth_m), WHITE, width=6, halo=INK))
    return marks
