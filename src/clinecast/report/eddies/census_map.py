"""One map of every buoy's track and crossings."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from clinecast.core.runs import runs
from clinecast.eddies.catalogue.buoy_search import BuoySearch
from clinecast.report.charts.chart import Chart
from clinecast.report.charts.colours import BLUE, GREY, RED, WHITE
from clinecast.report.charts.marks import LineMark, Mark, PointMark, TextMark, parted
from clinecast.report.maps.base_map import BaseMap
from clinecast.report.maps.map_frame import MapFrame

_TRACK_COLOURS = ("#333333", "#009e73", "#882255", "#997700", "#332288", "#117777", "#aa4499")
_MOST_NAMED_BUOYS, _LONGEST_NAME = 16, 20
_MOST_NUMBERED_CROSSINGS, _MANY_CROSSINGS = 25, 1000
_TALLNESS, _LEAST_HEIGHT_DEG = (0.7, 0.7), 0.7
_MARGINS = (0.06, 0.3, 0.6, 1.2)
"""The map takes the first that brings in a coast, by which the reader can place it."""
_CROWDED_SHARE = 0.03
"""Of the map's width: about the width of a number."""

Place = tuple[float, float]


def census_map(searches: Sequence[BuoySearch], crossings: pd.DataFrame) -> Chart | None:
    """Tracks are pale where they could not be searched. None if no cast has a position."""
    lon, lat = (np.concatenate([s.track[name].values for s in searches]) for name in ("lon", "lat"))
    if np.isnan(lon + lat).all():
        return None
    base = _with_coast(lon, lat)
    marks = [*base.graticule(), *base.scale_bar(), *_crossing_marks(base.frame, crossings)]
    is_named = len(searches) <= _MOST_NAMED_BUOYS
    for search, colour in zip(searches, cycle(_TRACK_COLOURS if is_named else [GREY])):
        marks += _track_marks(base, search, colour, is_named=is_named)
    return Chart([base.plot(marks)])


def _with_coast(lon_deg: np.ndarray, lat_deg: np.ndarray) -> BaseMap:
    """The closest map that shows land, else the closest of all."""
    tried = []
    for margin in _MARGINS:
        tried.append(BaseMap(MapFrame(lon_deg, lat_deg, margin, _LEAST_HEIGHT_DEG, _TALLNESS)))
        if tried[-1].shows_land:
            return tried[-1]
    return tried[0]


def _track_marks(base: BaseMap, search: BuoySearch, colour: str, *, is_named: bool) -> list[Mark]:
    points = base.frame.points(search.track.lon, search.track.lat).T
    fixes = points[np.isfinite(points).all(axis=1)]
    if not len(fixes):
        return []
    searched = [points[first : last + 1] for first, last in runs(search.coverage.searched)]
    x, y = fixes[0]
    marks: list[Mark] = [
        LineMark(fixes[:, 0], fixes[:, 1], colour, width=1, opacity=0.25),
        LineMark(*parted(searched), colour, width=1.2),
        PointMark(x, y, colour, "first cast", shape="square"),
    ]
    if is_named:
        name, anchor = search.name[:_LONGEST_NAME], base.anchor(x)
        marks.append(TextMark(x, y, colour, text=name, shift=(0, -13), anchor=anchor, is_bold=True))
    return marks


def _crossing_marks(frame: MapFrame, crossings: pd.DataFrame) -> list[Mark]:
    x, y = frame.points(crossings.longitude, crossings.latitude)
    clear, cyclone = crossings.grade == "clear", crossings.polarity == "cyclone"
    is_few = len(crossings) <= _MOST_NUMBERED_CROSSINGS
    size = 9 if is_few else 6 if len(crossings) < _MANY_CROSSINGS else 3
    marks: list[Mark] = [
        PointMark(x[~clear], y[~clear], WHITE, "candidate", size=size - 1, edge=GREY)
    ]
    for label, own, shape, colour in (
        ("clear anticyclone", clear & ~cyclone, "circle", RED),
        ("clear cyclone", clear & cyclone, "down", BLUE),
    ):
        marks.append(PointMark(x[own], y[own], colour, label, shape=shape, size=size))
    if is_few:
        for place, text in shared_numbers(x, y, _CROWDED_SHARE * (frame.right - frame.left)):
            marks.append(TextMark(*place, text=text, shift=(5, 9), anchor="start", size=11))
    return marks


def shared_numbers(x: np.ndarray, y: np.ndarray, reach: float) -> list[tuple[Place, str]]:
    """Labels that count from 1. Points within `reach` of an earlier label are named in it."""
    numbers: dict[Place, list[str]] = {}
    for number, place in enumerate(zip(x.tolist(), y.tolist(), strict=True), 1):
        near = (other for other in numbers if math.dist(place, other) < reach)
        numbers.setdefault(next(near, place), []).append(str(number))
    return [(place, ", ".join(shared)) for place, shared in numbers.items()]
