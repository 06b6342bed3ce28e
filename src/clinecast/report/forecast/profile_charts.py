"""Step-by-step figures of one place's forecast, with the observations where there are some."""

import math

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinecast.report.forecast.time_series import has_day_range
from clinecast.report.shared.depth_time import time_axis
from clinecast.report.shared.page import BLUE, GREY, RED, new_figure
from clinecast.report.words.step_text import panel_titles

MOST_PANELS = 12


def profiles_figure(forecast: xr.Dataset, observed: xr.Dataset | None) -> Figure:
    """Temperature against depth, a panel a step."""
    figure, panels = _panels(forecast)
    for step, axes in panels.items():
        now = forecast.isel(time=step).dropna("depth", subset=["temperature"])
        depth_m, degc = now["depth"].values, now["temperature"].values
        band = now["temperature_lower"].values, now["temperature_upper"].values
        axes.fill_betweenx(depth_m, *band, color=BLUE, alpha=0.2, lw=0, label="80% interval")
        if has_day_range(now):
            band = now["temperature_day_lower"].values, now["temperature_day_upper"].values
            axes.fill_betweenx(depth_m, *band, color=BLUE, alpha=0.1, lw=0, label="single days")
        average = degc - now["temperature_anomaly"].values
        axes.plot(average, depth_m, "--", color=GREY, lw=1, label="seasonal average")
        axes.plot(degc, depth_m, color=BLUE, lw=1.8, label="forecast")
        if observed is not None:
            seen = observed["temperature"].isel(time=step).dropna("depth")
            axes.plot(seen, seen["depth"], "o-", color=RED, lw=1, ms=3, label="observed")
    return _finished(figure, panels, "Temperature (°C)")


def gradients_figure(forecast: xr.Dataset, observed: xr.Dataset | None) -> Figure:
    """Cooling with depth between levels, against the critical gradient."""
    figure, panels = _panels(forecast)
    critical = forecast["thermocline_critical_gradient"].max().item()
    for step, axes in panels.items():
        axes.axvline(critical, color=GREY, ls=":", label=f"critical gradient, {critical:.2g} °C/m")
        for column, colour, label in ((forecast, BLUE, "forecast"), (observed, RED, "observed")):
            if column is not None:
                profile = column["temperature"].isel(time=step).dropna("depth")
                depth_m = profile["depth"].values
                cooling = -np.diff(profile.values) / np.diff(depth_m)
                axes.plot(cooling.repeat(2), depth_m.repeat(2)[1:-1], color=colour, label=label)
    return _finished(figure, panels, "Cooling with depth (°C/m)")


def bands_figure(forecast: xr.Dataset, observed: xr.Dataset | None) -> Figure:
    """Chance, depth and strength of the thermocline, step by step."""
    figure = new_figure(6.0)
    chance, depth, strength = figure.subplots(3, sharex=True, height_ratios=(1, 2, 2))
    x = time_axis(strength, forecast["time"].values)
    width = 0.5 * np.diff(x).min(initial=90)
    chance.bar(x, 100 * forecast["thermocline_probability"], width, color=BLUE, alpha=0.6)
    chance.set(ylabel="Chance (%)", ylim=(0, 100), yticks=(0, 50, 100))
    for axes, part, label in (
        (depth, "depth", "Depth (m)"),
        (strength, "strength", "Strength (°C/m)"),
    ):
        name = f"thermocline_{part}"
        band = forecast[f"{name}_lower"], forecast[f"{name}_upper"]
        axes.vlines(x, *band, color=BLUE, alpha=0.3, lw=14, label="80% band")
        axes.plot(x, forecast[name], "o-", color=BLUE, label="forecast (median of members)")
        if observed is not None:
            axes.plot(x, observed[name], "x", color=RED, ms=8, mew=2, label="observed")
        axes.set(ylabel=label, ylim=(0, 1.05 * max(axes.get_ylim()[1], 0.1)))
        axes.grid(axis="y", alpha=0.3)
    if observed is not None:
        chance.plot(
            x, 100 * observed["thermocline_present"], "x", c=RED, ms=8, mew=2, clip_on=False
        )
    depth.invert_yaxis()
    figure.align_ylabels()
    figure.legend(*depth.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _panels(forecast: xr.Dataset) -> tuple[Figure, dict[int, Axes]]:
    """A panel for each step, or for every second or third if they are many."""
    count = forecast.sizes["time"]
    shown = range(0, count, math.ceil(count / MOST_PANELS))
    steps = len(shown)
    rows = math.ceil(steps / 6)
    height_inches = 1.3 + 2.3 * rows
    figure = new_figure(height_inches)
    # Fixed margins: laying out twelve panels automatically takes longer than drawing them.
    figure.set_layout_engine("none")
    margins = {"left": 0.075, "right": 0.99, "top": 1 - 0.35 / height_inches, "wspace": 0.12}
    grid = figure.subplots(
        rows,
        math.ceil(steps / rows),
        squeeze=False,
        sharex=True,
        sharey=True,
        gridspec_kw=margins | {"bottom": 0.95 / height_inches, "hspace": 0.2},
    )
    for axes in grid[:, 0]:
        axes.set_ylabel("Depth (m)")
    for axes in grid.flat[steps:]:
        axes.set_visible(False)
    panels, titles = dict(zip(shown, grid.flat, strict=False)), panel_titles(forecast)
    for step, axes in panels.items():
        axes.set_title(titles[step], y=1)
    return figure, panels


def _finished(figure: Figure, panels: dict[int, Axes], label: str) -> Figure:
    panels[0].set_ylim(panels[0].get_ylim()[1], 0)
    panels[0].locator_params(axis="x", nbins=3)
    figure.supxlabel(label, y=0.42 / figure.get_figheight(), fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="lower center", ncols=5)
    return figure
