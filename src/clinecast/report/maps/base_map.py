"""A map as a plot: land, graticule and scale, for tracks or links to be drawn on."""

from collections.abc import Sequence

import shapely

from clinecast.core.track import KM_PER_DEG
from clinecast.report.charts.chart import ChartAxis, Plot
from clinecast.report.charts.colours import GREY
from clinecast.report.charts.marks import AreaMark, LineMark, Mark, TextMark
from clinecast.report.charts.ticks import round_step
from clinecast.report.maps.map_frame import MapFrame, outline_points

_SEA, _LAND, _COAST, _GRATICULE = "#e9eff3", "#d9d3c5", "#645f55", "#c5ccd3"
_WIDTH_FOR_ALL_NAMES_PX = 450
# These are all shares of the map's width.
_FINEST_COAST = 1 / 2000
_LABEL_INSET, _NEAR_SIDE = 0.02, 0.1
_SHORTEST_SCALE, _SCALE_INSET = 0.1, 0.06


class BaseMap:
    def __init__(self, frame: MapFrame) -> None:
        self.frame, self._width = frame, frame.right - frame.left
        self._box = shapely.box(frame.left, frame.bottom, frame.right, frame.top)
        self._land = shapely.simplify(
            frame.land(), _FINEST_COAST * self._width, preserve_topology=False
        )

    @property
    def shows_land(self) -> bool:
        return bool(self._land.intersects(self._box))

    def plot(self, marks: Sequence[Mark], title: str = "") -> Plot:
        """`marks` lie on the frame's plane."""
        frame = self.frame
        land = AreaMark(*outline_points(self._land), _LAND, edge=_COAST)
        axes = ChartAxis("", frame.left, frame.right), ChartAxis("", frame.bottom, frame.top)
        return Plot(*axes, [land, *marks], title, ground=_SEA, is_map=True)

    def graticule(self) -> list[Mark]:
        """Each line is named where it enters the map. A phone names every second one."""
        marks: list[Mark] = []
        inner = self._box.buffer(-_LABEL_INSET * self._width)
        for number, (name, line) in enumerate(self.frame.graticule()):
            marks.append(LineMark(*outline_points(line), _GRATICULE, width=0.8))
            for x, y in shapely.get_coordinates(line & inner)[:1]:
                label = TextMark(x, y, GREY, text=name, anchor=self.anchor(x), size=11)
                label.least_plot_width = 0 if number % 2 else _WIDTH_FOR_ALL_NAMES_PX
                marks.append(label)
        return marks

    def anchor(self, x: float) -> str:
        """By which a label at `x` stays inside the map."""
        share = (x - self.frame.left) / self._width
        if share < _NEAR_SIDE:
            return "start"
        return "end" if share > 1 - _NEAR_SIDE else "middle"

    def scale_bar(self) -> list[Mark]:
        """True at the middle of the map."""
        km = round_step(_SHORTEST_SCALE * self._width * KM_PER_DEG)
        inset = _SCALE_INSET * self._width
        right, y = self.frame.right - inset, self.frame.bottom + inset
        left = right - km / KM_PER_DEG
        name = TextMark((left + right) / 2, y, text=f"{km:,g} km", shift=(0, -11))
        return [LineMark((left, right), y, width=2), name]
