"""An outlook's limits, and the starts, places and levels that its proof and its maps take."""

import math
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.forecast.engine.plan import tested_places
from clinecast.forecast.engine.run import Run
from clinecast.forecast.outlook.periods import Periods
from clinecast.forecast.outlook.question import (
    BOTTOM,
    SURFACE,
    TEMPERATURE,
    THERMOCLINE_DEPTH,
    Level,
    Subject,
)
from clinecast.forecast.outlook.timeline import MEMBERS
from clinecast.write.table import MOST_ROWS, check_rows

if TYPE_CHECKING:
    from clinecast.forecast.outlook.area_weights import AreaPlaces

_MOST_AREA_MEMBERS = 100_000_000
"""Over all rows. Each takes about 40 bytes at the peak."""
_MOST_PROOF_STARTS = 300
_MAPPED_DEPTHS = 4
"""Beside the surface, the bottom and the level asked for."""


def check_suits(subject: Subject, run: Run) -> None:
    """Refuse a subject that the Record cannot give."""
    quantity, levels_m = subject.quantity, run.depth_m
    if quantity.variable not in run.record:
        raise InputError(f"{run.source}: expected {quantity.variable} for `quantity`, found none.")
    if len(levels_m) == 1 and (quantity.of_layer or quantity == THERMOCLINE_DEPTH):
        raise InputError(
            f"{run.source}: expected several levels for the {quantity.name.replace('_', ' ')}, "
            f"found one, at {levels_m[0]:g} m."
        )


def check_size(
    run: Run, periods: Periods, areas: "list[AreaPlaces] | None", places: int, subjects: int
) -> None:
    """Refuse before the work if the rows would be too many."""
    rows = periods.asked.size * (len(areas) if areas else places) * subjects
    drawn = MEMBERS * len(periods.starts) * periods.leads * len(areas or ())
    if rows > MOST_ROWS or drawn > _MOST_AREA_MEMBERS:
        most = _MOST_AREA_MEMBERS * rows // drawn if areas else MOST_ROWS
        raise InputError(
            f"{run.source}: expected an outlook of at most {most:,} rows, found {rows:,}. Ask for "
            "fewer with `area`, `region`, `horizon` or a later `train_until`."
        )
    if run.output:
        check_rows(run.output, rows)


def check_answered(run: Run, subject: Subject, rows: xr.Dataset) -> None:
    """Refuse to write a table with no rows."""
    if rows["mean"].isnull().all():
        levels = ", ".join(f"{depth_m:.4g}" for depth_m in run.depth_m)
        is_other_level = len(run.depth_m) == 1 and not isinstance(subject.level, str)
        advice = " To use that one, leave out `level`." * is_other_level
        raise InputError(
            f"{run.source}: expected a forecast of {subject.title}, found none at any place or "
            f"time. The record's levels are at {levels} m.{advice}"
        )


def proof_starts(starts: np.ndarray, issued: Periods) -> np.ndarray:
    """Those of `starts` that test the outlook `issued`.

    A named season is tested from the same time of year, as the lead decides the skill.
    """
    axis = issued.axis
    if issued.season:
        return starts[axis.season(starts) == axis.season(issued.starts[0])]
    # A stride that divides the year would start in some seasons only.
    stride = math.ceil(len(starts) / _MOST_PROOF_STARTS)
    while math.gcd(stride, axis.per_year) > 1:
        stride += 1
    return starts[::stride]


def sampled_areas(areas: "list[AreaPlaces]", starts: int, series_each: int) -> "list[AreaPlaces]":
    """Each area by a sample of its places, which together weigh what all do."""
    sampled = []
    for area in areas:
        some = tested_places(np.arange(len(area.places)), series_each * len(areas), starts)
        weights = area.weights[some] * (area.weights.sum() / area.weights[some].sum())
        sampled.append(area._replace(places=area.places[some], weights=weights))
    return sampled


def map_subjects(asked: Subject, levels_m: np.ndarray) -> list[Subject]:
    """Temperature from the surface down, with the user's limits where they are temperatures."""
    levels: list[Level] = [SURFACE]
    if len(levels_m) > 1:
        inner_m = levels_m[1:-1]
        spread = np.linspace(0, len(inner_m) - 1, min(len(inner_m), _MAPPED_DEPTHS))
        own_m = [] if isinstance(asked.level, str) else [asked.level]
        levels += [*sorted({*inner_m[spread.round().astype(int)].tolist(), *own_m}), BOTTOM]
    in_degrees = asked.quantity == TEMPERATURE or asked.quantity.is_extent
    limits = (asked.above, asked.below) if in_degrees else (None, None)
    return [Subject(TEMPERATURE, level, *limits, asked.top_m) for level in levels]
