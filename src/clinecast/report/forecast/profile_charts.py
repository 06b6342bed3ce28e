"""Step-by-step charts of one place's forecast, with the observations where there are some."""

import math
from collections.abc import Callable

import numpy as np
import xarray as xr

from clinecast.report.charts.chart import (
    Chart,
    ChartAxis,
    Plot,
    depth_axis,
    even_columns,
    time_axis,
)
from clinecast.report.charts.colours import BLUE, GREY, RED
from clinecast.report.charts.marks import (
    ACROSS,
    DASHED,
    DOTTED,
    AreaMark,
    LineMark,
    Mark,
    PointMark,
    band,
    boxes,
)
from clinecast.report.charts.ticks import time_positions
from clinecast.report.words.step_text import plot_titles

_MOST_PLOTS, _PLOTS_IN_ROW = 12, 6
_BAR_SHARE_OF_STEP, _LONGEST_STEP_DAYS = 0.5, 90
_PROFILE_BANDS = {"temperature": ("80% interval", 0.2), "temperature_day": ("single days", 0.1)}
"""The label and the opacity of each."""


def profiles_chart(forecast: xr.Dataset, observed: xr.Dataset) -> Chart:
    """Temperature against depth, a plot a step."""

    def marks(step: int) -> list[Mark]:
        now = forecast.isel(time=step).dropna("depth", subset=["temperature"])
        depth_m, degc = now["depth"].values, now["temperature"].values
        drawn: list[Mark] = []
        for name, (label, opacity) in _PROFILE_BANDS.items():
            if f"{name}_lower" in now:
                y, x = band(depth_m, now[f"{name}_lower"].values, now[f"{name}_upper"].values)
                drawn.append(AreaMark(x, y, BLUE, label, opacity=opacity))
        average = degc - now["temperature_anomaly"].values
        seen = observed["temperature"].isel(time=step).dropna("depth")
        return [
            *drawn,
            LineMark(average, depth_m, GREY, "seasonal average", width=1.2, dashes=DASHED),
            LineMark(degc, depth_m, BLUE, "forecast", width=2.2),
            LineMark(seen, seen["depth"], RED, "observed", width=1.2, dots=4),
        ]

    return _step_by_step(forecast, marks, "Temperature (°C)")


def gradients_chart(forecast: xr.Dataset, observed: xr.Dataset) -> Chart:
    """Cooling with depth between levels, against the critical gradient."""
    critical = forecast["thermocline_critical_gradient"].max().item()
    label = f"critical gradient, {critical:.2g} °C/m"

    def marks(step: int) -> list[Mark]:
        drawn: list[Mark] = [LineMark(critical, ACROSS, GREY, label, dashes=DOTTED)]
        for column, colour, name in ((forecast, BLUE, "forecast"), (observed, RED, "observed")):
            profile = column["temperature"].isel(time=step).dropna("depth")
            depth_m = profile["depth"].values
            cooling = -np.diff(profile.values) / np.diff(depth_m)
            drawn.append(LineMark(cooling.repeat(2), depth_m.repeat(2)[1:-1], colour, name))
        return drawn

    return _step_by_step(forecast, marks, "Cooling with depth (°C/m)")


def thermocline_chart(forecast: xr.Dataset, observed: xr.Dataset | None) -> Chart:
    """Chance, depth and strength of the thermocline, step by step."""
    times = forecast["time"].values
    x, across = time_positions(times), time_axis(times)

    def seen(name: str, factor: float = 1) -> list[Mark]:
        if observed is None:
            return []
        return [PointMark(x, factor * observed[name], RED, "observed", shape="cross", size=12)]

    half = _BAR_SHARE_OF_STEP / 2 * np.diff(x).min(initial=_LONGEST_STEP_DAYS)
    bars = boxes(x - half, x + half, 0, 100 * forecast["thermocline_probability"].values)
    chance = [AreaMark(*bars, BLUE, opacity=0.6), *seen("thermocline_present", 100)]
    plots = [Plot(across, ChartAxis("Chance (%)", 0, 100), chance, height_px=90)]
    for name, down in (
        ("thermocline_depth", depth_axis()),
        ("thermocline_strength", ChartAxis("Strength (°C/m)", 0)),
    ):
        ends = forecast[f"{name}_lower"].values, forecast[f"{name}_upper"].values
        marks = [
            AreaMark(*boxes(x - half / 2, x + half / 2, *ends), BLUE, "80% band", opacity=0.3),
            LineMark(x, forecast[name], BLUE, "forecast (median of members)", dots=8),
            *seen(name),
        ]
        plots.append(Plot(across, down, marks, height_px=170))
    return Chart(plots)


def _step_by_step(forecast: xr.Dataset, marks: Callable[[int], list[Mark]], label: str) -> Chart:
    """A plot against depth for each step, or for every second or third if they are many."""
    count, titles = forecast.sizes["time"], plot_titles(forecast)
    steps = range(0, count, math.ceil(count / _MOST_PLOTS))
    axes = ChartAxis(label), depth_axis()
    plots = [Plot(*axes, marks(step), titles[step], height_px=210) for step in steps]
    return Chart(plots, even_columns(len(plots), _PLOTS_IN_ROW))
