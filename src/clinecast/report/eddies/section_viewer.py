"""Packs every buoy's section for templates/section.js, which draws a month or a crossing of it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.catalogue.crossings import crossing_days
from clinecast.report.charts.colours import shades
from clinecast.report.charts.packing import packed
from clinecast.report.eddies.buoy_section import SECTION_FIELDS, BuoySection, crossing_window
from clinecast.report.eddies.buoy_text import crossing_caption

MOST_CELLS = 3_000_000
"""Of each field, which makes some 5 MB in all. Past that, casts are thinned."""
_SHADES_EACH_WAY = 15
_DECIMALS_OF_DAYS = 3


def section_viewer(sections: dict[str, BuoySection], crossings: pd.DataFrame) -> dict[str, Any]:
    """`sections` are by buoy. `crossings` are numbered by their index."""
    cells = sum(section.density.size for section in sections.values())
    thinning = math.ceil(cells / MOST_CELLS)
    count = 2 * _SHADES_EACH_WAY + 1
    return {
        "thinning": thinning,
        "fields": [
            {"title": scale.label, "limit": scale.high, "colours": shades(scale.colours, count)}
            for scale in SECTION_FIELDS.values()
        ],
        "buoys": [
            _buoy(name, section, crossings[crossings.buoy == name], thinning)
            for name, section in sections.items()
        ],
    }


def _buoy(name: str, whole: BuoySection, crossings: pd.DataFrame, thinning: int) -> dict[str, Any]:
    centres = np.searchsorted(whole.days, days_since_1970(crossings.centre))
    kept = np.union1d(np.arange(0, len(whole.days), thinning), centres.clip(0, len(whole.days) - 1))
    section = whole.only(kept)
    from_middle = [
        np.clip(getattr(section, name) / scale.high, -1, 1) * _SHADES_EACH_WAY
        for name, scale in SECTION_FIELDS.items()
    ]
    periods = _periods(whole, crossings)
    return {
        "name": name,
        "days": _rounded(section.days),
        "spans": _rounded(np.transpose(section.cast_spans(thinning))),
        "depthEdges": section.depth_edges_m().round(1).tolist(),
        "shades": [packed(values + _SHADES_EACH_WAY) for values in from_middle],
        "surfaces": packed(section.surface_depths_m()),
        "periods": periods,
        "opening": max(range(1, len(periods)), key=lambda month: periods[month]["fullness"]),
        "crossings": [_crossing(whole, row) for _, row in crossings.iterrows()],
    }


def _periods(section: BuoySection, crossings: pd.DataFrame) -> list[dict[str, Any]]:
    """The whole drift, and each month that has casts."""
    first, last = section.days[[0, -1]]
    bottom_m = section.bottom_m(crossings)
    periods = [{"label": "Whole drift", "days": [first - 0.5, last + 0.5], "bottom": bottom_m}]
    months = pd.PeriodIndex(time_from_days(section.days), freq="M").unique()
    for month in months:
        own = crossings[crossings.centre.dt.to_period("M") == month]
        days = days_since_1970([month.start_time, (month + 1).start_time]).tolist()
        label = month.strftime("%B %Y") + (f" ({len(own)})" if len(own) else "")
        casts = int(np.diff(np.searchsorted(section.days, days))[0])
        fullness = int((own.grade == "clear").sum()), casts
        period = {"label": label, "days": days, "bottom": section.bottom_m(own)}
        periods.append(period | {"fullness": fullness})
    return periods


def _crossing(section: BuoySection, row: pd.Series) -> dict[str, Any]:
    one = row.to_frame().T
    *days, bottom_m = crossing_window(section, row)
    return {
        "number": row.name,
        "label": f"{row.name}: {row.centre:%d %b %Y}, {row.core_depth:.0f} m, {row.grade}",
        "days": _rounded(days),
        "bottom": bottom_m,
        "inside": _rounded(np.ravel(crossing_days(one))),
        "core": float(row.core_depth),
        "thickness": float(np.nan_to_num(row.thickness)),
        "clear": row.grade == "clear",
        "text": f"Crossing {row.name}. {crossing_caption(row)}",
    }


def _rounded(days: Sequence[float] | np.ndarray) -> list[Any]:
    return np.round(days, _DECIMALS_OF_DAYS).tolist()
