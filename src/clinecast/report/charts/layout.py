"""Places a chart's marks and labels for templates/chart.html, as shares of each plot's size."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from clinecast.report.charts.chart import Chart, ChartAxis, Plot
from clinecast.report.charts.colours import NO_DATA, ColourScale, shades
from clinecast.report.charts.marks import ImageMark, Mark
from clinecast.report.charts.svg_path import svg_path
from clinecast.report.charts.ticks import Ticks, date_ticks, number_ticks

UNITS = 4000
"""Across and down a plot, for its paths."""
_MARGIN = 0.04
"""Of the marks' extent, beyond each end that is not given."""
_FLAT = 1e-6
"""Values that differ by a smaller share differ only by rounding."""
_FARTHEST = 1000
"""From a plot, in its own widths. Browsers fail to draw lines that run much further."""
_PAGE_PX, _LETTER_PX, _LABEL_GAP_PX = 860, 7.5, 10
_PX_A_STEP_ACROSS, _PX_A_STEP_DOWN, _FEWEST_STEPS = 70, 34, 4
_WIDTH_CLASSES_PX = (60, 100, 150, 200, 260, 340, 450, 600, 800)
"""chart.css hides the class `from-N` in a plot narrower than N pixels."""
_COLOUR_BAR_PX = 14


class AxisTick(NamedTuple):
    percent: float
    lines: list[str]
    least_plot_width: float


class _Span:
    """An axis with both its ends known."""

    def __init__(self, axis: ChartAxis, values: Sequence[np.ndarray]) -> None:
        self.axis = axis
        given = [end for end in (axis.low, axis.high) if end is not None]
        known = np.concatenate([given, *(each[np.isfinite(each)] for each in values)])
        least, most = (known.min(), known.max()) if known.size else (0.0, 1.0)
        margin = _MARGIN * (most - least) if most - least > _FLAT * abs(most) else 0.5
        self.low = least - margin if axis.low is None else axis.low
        self.high = most + margin if axis.high is None else axis.high

    def shares(self, values: np.ndarray) -> np.ndarray:
        """0 at the low end and 1 at the high one, which is also where infinities go."""
        shares = (values - self.low) / (self.high - self.low)
        return np.nan_to_num(shares, nan=np.nan, neginf=0, posinf=1).clip(-_FARTHEST, _FARTHEST)

    def ticks(self, most_steps: float) -> Ticks:
        if self.axis.ticks is not None:
            return self.axis.ticks
        choose = date_ticks if self.axis.is_dates else number_ticks
        return choose(self.low, self.high, max(int(most_steps), _FEWEST_STEPS))


class PlotLayout:
    """Percentages count from the plot's top left corner."""

    def __init__(self, plot: Plot, chart: Chart, *, has_x_labels: bool = True) -> None:
        self.plot, self.has_x_labels = plot, has_x_labels
        xs = [mark.x for each in chart.plots if each.x is plot.x for mark in each.marks]
        ys = [mark.y for each in chart.plots if each.y is plot.y for mark in each.marks]
        self._x, self._y = _Span(plot.x, xs), _Span(plot.y, ys)
        self.tallness = (self._y.high - self._y.low) / (self._x.high - self._x.low)

        across = self._x.ticks(_PAGE_PX / chart.columns / _PX_A_STEP_ACROSS)
        down = self._y.ticks(plot.height_px / _PX_A_STEP_DOWN)
        self.x_ticks = _thinnable(100 * self._x.shares(np.array([*across])), [*across.values()])
        self.y_ticks = [
            AxisTick(round(100 * share, 2), [label], 0)
            for share, label in zip(self._down(np.array([*down])), down.values(), strict=True)
        ]

    def path(self, mark: Mark) -> str:
        return svg_path(UNITS * self._x.shares(mark.x), UNITS * self._down(mark.y))

    def places(self, mark: Mark) -> list[list[float]]:
        """The percentages across and down of those points that lie in the plot."""
        percents = np.round(100 * np.c_[self._x.shares(mark.x), self._down(mark.y)], 2)
        return percents[((percents >= 0) & (percents <= 100)).all(-1)].tolist()

    def image(self, mark: ImageMark) -> dict[str, object]:
        """The attributes of its element."""
        left, right = np.sort(UNITS * self._x.shares(mark.x)).round(1)
        top, bottom = np.sort(UNITS * self._down(mark.y)).round(1)
        size = {"width": round(right - left, 1), "height": round(bottom - top, 1)}
        return {"x": left, "y": top, **size, "href": _png(mark.values, mark.scale)}

    def _down(self, values: np.ndarray) -> np.ndarray:
        shares = self._y.shares(values)
        return shares if self.plot.y.is_downward else 1 - shares


class ChartLayout:
    """What stands once for a whole chart, and the layout of each plot."""

    def __init__(self, chart: Chart) -> None:
        plots, self.columns = chart.plots, chart.columns
        self.plots = []
        for plot, below in zip(plots, [*plots[1:], None], strict=True):
            is_stacked = chart.columns == 1 and below is not None and below.x is plot.x
            self.plots.append(PlotLayout(plot, chart, has_x_labels=not is_stacked))
        is_grid = chart.columns > 1
        self.x_label = _shared([plot.x.label for plot in plots]) if is_grid else ""
        self.y_label = _shared([plot.y.label for plot in plots]) if is_grid else ""
        letters = [len(tick.lines[0]) for plot in self.plots for tick in plot.y_ticks]
        self.y_ticks_px = round(_LETTER_PX * max(letters, default=0)) + _LABEL_GAP_PX

        self.colour_bars = list(map(_colour_bar, chart.colour_scales))
        labelled: dict[str, Mark] = {}
        for mark in (mark for plot in plots for mark in plot.marks if mark.label):
            labelled.setdefault(mark.label, mark)
        self.legend = list(labelled.values())


def width_class(least_plot_width: float) -> str:
    """The CSS class that hides a label in a narrower plot."""
    if not least_plot_width:
        return ""
    wide_enough = [px for px in _WIDTH_CLASSES_PX if px >= least_plot_width]
    return f"from-{min(wide_enough, default=_WIDTH_CLASSES_PX[-1])}"


def _shared(labels: list[str]) -> str:
    return labels[0] if len(set(labels)) == 1 else ""


def _thinnable(percents: np.ndarray, labels: list[str]) -> list[AxisTick]:
    """As a plot narrows, every second label goes, and then every second of those left."""
    lines = [label.split("\n") for label in labels]
    letters = max((len(line) for each in lines for line in each), default=0)
    apart = np.diff(percents).min(initial=100) / 100
    width_for_all = (_LETTER_PX * letters + _LABEL_GAP_PX) / apart
    ticks = []
    for number, percent in enumerate(percents):
        # The largest power of two that divides its number.
        stride = number & -number
        least_width = width_for_all / stride if stride else 0
        ticks.append(AxisTick(round(percent, 2), lines[number], least_width))
    return ticks


def _colour_bar(scale: ColourScale) -> PlotLayout:
    edges = np.linspace(scale.low, scale.high, scale.count + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    image = ImageMark(edges[[0, -1]], (0, 1), values=middles[None], scale=scale)
    axes = ChartAxis(scale.label, scale.low, scale.high), ChartAxis("", 0, 1, ticks={})
    plot = Plot(*axes, [image], height_px=_COLOUR_BAR_PX, ground=NO_DATA)
    return PlotLayout(plot, Chart([plot], columns=2))


def _png(values: np.ndarray, scale: ColourScale) -> str:
    """As a data URL."""
    image = Image.fromarray(np.ascontiguousarray(scale.shade_numbers(values)))
    colours = [*shades(scale.colours, scale.count), NO_DATA]
    image.putpalette(bytes.fromhex("".join(colours).replace("#", "")))
    image.save(stored := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(stored.getvalue()).decode()
