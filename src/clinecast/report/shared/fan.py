"""The last observations running into a forecast's fan, and the same as departures from normal."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinecast.core.months import DAY
from clinecast.report.shared.depth_time import time_axis
from clinecast.report.shared.page import BLUE, GREY, PURPLE, RED, new_figure

HORIZONS_BACK = 2
"""The past that is drawn, in horizons: the forecast's own or the usual one, if that is longer."""
_MOST_TICKS = 6
"""So many fit a phone."""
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


def fan_figure(fan: Fan) -> Figure:
    """The seasons can dwarf a forecast's news, so a second panel takes the normal out."""
    has_cycle = len(np.unique(fan.normal[np.isfinite(fan.normal)])) > 1
    figure = new_figure(5.2 if has_cycle else 3.8)
    heights = (3, 2) if has_cycle else (1,)
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    x = time_axis(panels[-1], fan.times, _MOST_TICKS)

    _draw(panels[0], fan, x, np.zeros(len(x)))
    panels[0].set_ylabel(fan.label)
    if fan.days is not None:
        dates, values = fan.days
        dots = {"ms": 5, "mew": 0, "alpha": 0.35, "label": "observed days"}
        panels[0].plot((dates - fan.times[0]) / DAY, values, ".", color=RED, **dots)
    for name, limit in fan.limits.items():
        panels[0].axhline(limit, color=PURPLE, lw=1.5, ls=":", label=name)
    if has_cycle:
        _draw(panels[1], fan, x, fan.normal)
        panels[1].set_ylabel("Less the average")
    panels[0].margins(x=0.035)
    figure.align_ylabels()
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=2, fontsize=9.5, columnspacing=1)
    return figure


def _draw(axes: Axes, fan: Fan, x: np.ndarray, zero: np.ndarray) -> None:
    axes.plot(x, fan.observed - zero, "o-", color=RED, lw=1.4, ms=4, label="observed", zorder=4)
    axes.plot(x, fan.normal - zero, "--", color=GREY, lw=1.2, label=fan.normal_name)
    mean = _from_last_observed(fan, fan.mean) - zero
    ahead = np.isfinite(fan.mean)
    style = "o-" if fan.is_unbroken else "o"
    axes.plot(x, mean, style, color=BLUE, lw=2, ms=4, markevery=ahead, label="forecast")

    has_neighbour = np.convolve(np.isfinite(mean), [1, 0, 1])[1:-1] > 0
    lone = ahead & ~(has_neighbour & fan.is_unbroken)
    for (name, ends), opacity in zip(fan.bands.items(), _OPACITIES, strict=False):
        lower, upper = (_from_last_observed(fan, end) - zero for end in ends)
        axes.fill_between(x, lower, upper, ~lone, color=BLUE, alpha=opacity, lw=0, label=name)
        axes.vlines(x[lone], lower[lone], upper[lone], color=BLUE, alpha=opacity, lw=10)
    axes.grid(axis="y", alpha=0.3)


def _from_last_observed(fan: Fan, values: np.ndarray) -> np.ndarray:
    """The fan opens from the observation just before it, if there is one."""
    first = int(np.isfinite(fan.mean).argmax())
    joined = values.astype(float)
    if first and fan.is_unbroken:
        joined[first - 1] = fan.observed[first - 1]
    return joined
