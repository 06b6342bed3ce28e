"""What a plot can hold. Positions are in the units of its axes, and sizes in pixels."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from clinecast.core.runs import runs
from clinecast.report.charts.colours import GREY, INK, ColourScale

DASHED, DOTTED = "6 4", "2 3"
ACROSS = (-np.inf, np.inf)
"""From one edge of a plot to the other."""
_IMAGE_COLUMNS = 1400
_MOST_SPANS = 1000
"""Of a long series: one for each pixel across a page."""


@dataclass
class Mark:
    """`x` and `y` are numbers, or anything that NumPy makes an array of."""

    kind: ClassVar[str]
    x: Any
    y: Any
    colour: str = INK
    label: str = ""
    """For the chart's legend."""
    _: KW_ONLY
    opacity: float = 1

    def __post_init__(self) -> None:
        x, y = np.broadcast_arrays(np.asarray(self.x, float), np.asarray(self.y, float))
        self.x, self.y = x.ravel(), y.ravel()


@dataclass(kw_only=True)
class LineMark(Mark):
    """NaN breaks it."""

    kind = "line"
    width: float = 1.8
    dashes: str = ""
    dots: float = 0
    """The size of a dot on each point."""
    halo: str = ""
    """The colour of an edge, by which it shows on any ground."""


@dataclass(kw_only=True)
class AreaMark(Mark):
    """NaN parts its rings. A ring inside another is a hole."""

    kind = "area"
    edge: str = ""


@dataclass(kw_only=True)
class PointMark(Mark):
    kind = "points"
    shape: str = "circle"
    """Or "square", "diamond", "up", "down", "cross" or "star"."""
    size: float = 7
    edge: str = ""


@dataclass(kw_only=True)
class TextMark(Mark):
    """One line, with its middle `shift` to the right of its point and below it."""

    kind = "text"
    text: str
    shift: tuple[float, float] = (0, 0)
    anchor: str = "middle"
    """Or the "start" or the "end" of the line."""
    size: float = 12
    is_bold: bool = False
    least_plot_width: float = 0
    """In a narrower plot it is hidden."""


@dataclass(kw_only=True)
class ImageMark(Mark):
    """Equal cells that fill the box between two `x` and two `y`, from its top left corner."""

    kind = "image"
    values: np.ndarray
    """On (row, column)."""
    scale: ColourScale


def band(x: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The outline of the area between two lines, with a gap wherever either has one."""
    known = np.isfinite(lower + upper)
    xs: list[Any] = [[]]
    ys: list[Any] = [[]]
    for first, after in runs(known):
        run = slice(first, after)
        xs += [x[run], x[run][::-1], [np.nan]]
        ys += [lower[run], upper[run][::-1], [np.nan]]
    return np.concatenate(xs), np.concatenate(ys)


def boxes(left: Any, right: Any, bottom: Any, top: Any) -> tuple[np.ndarray, np.ndarray]:
    """The closed outlines of rectangles."""
    left, right, bottom, top, gap = np.broadcast_arrays(left, right, bottom, top, np.nan)
    x = np.stack([left, right, right, left, left, gap], -1)
    y = np.stack([bottom, bottom, top, top, bottom, gap], -1)
    return x, y


def uprights(x: Any, bottom: Any, top: Any) -> tuple[np.ndarray, np.ndarray]:
    """Vertical lines."""
    x, bottom, top, gap = np.broadcast_arrays(x, bottom, top, np.nan)
    return np.stack([x, x, gap], -1), np.stack([bottom, top, gap], -1)


def diagonal(end: float) -> LineMark:
    """Where reliable odds lie."""
    return LineMark((0, end), (0, end), GREY, width=1)


def extremes(x: np.ndarray, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """A long series, as the least and the most in each pixel of rising `x`. It looks the same."""
    y = np.asarray(y, float)
    if len(x) <= 2 * _MOST_SPANS:
        return x, y
    firsts = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], _MOST_SPANS)))
    ends = np.fmin.reduceat(y, firsts), np.fmax.reduceat(y, firsts)
    return x[firsts].repeat(2), np.stack(ends, -1).ravel()


def columns_image(
    spans: tuple[np.ndarray, np.ndarray], y: tuple[float, float], values: Any, scale: ColourScale
) -> ImageMark:
    """`values` on (row, column), where each column has its own span of x. Gaps hold no data."""
    starts, ends = spans
    x = starts[0] + (ends[-1] - starts[0]) * (np.arange(_IMAGE_COLUMNS) + 0.5) / _IMAGE_COLUMNS
    column = np.searchsorted(starts, x, "right") - 1
    cells = np.where(x <= ends[column], values[:, column], np.nan)
    return ImageMark((starts[0], ends[-1]), y, values=cells, scale=scale)


def parted(lines: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
    """Lines that are each on (point, x and y), as one with NaN after each."""
    gap = np.full((1, 2), np.nan)
    x, y = np.concatenate([gap, *(part for line in lines for part in (line, gap))]).T
    return x, y
