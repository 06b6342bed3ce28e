"""The loss along one link, by depth and range."""

import numpy as np
from contourpy import contour_generator

from clinecast.acoustics.network.loss_section import LossSection
from clinecast.acoustics.network.network_plan import NetworkPlan
from clinecast.report.charts.chart import Chart, ChartAxis, Plot, depth_axis
from clinecast.report.charts.colours import INK, RED, WHITE, ColourScale, shades
from clinecast.report.charts.marks import DASHED, AreaMark, LineMark, Mark, PointMark, band, parted
from clinecast.report.links.plan_text import time_names

_DB_BELOW_BEARABLE, _DB_PAST_BEARABLE, _DB_A_SHADE, _ROUND_DB = 27.5, 17.5, 2.5, 5
_SEDIMENT = "#b9ad93"
_BOTTOM_OVER_FLOOR = 1.06


def loss_chart(plan: NetworkPlan, pair: tuple[int, int], by_time: dict[int, LossSection]) -> Chart:
    """A plot for each time, on one scale about the loss that the modem bears."""
    bearable_db = plan.channel.bearable_db
    middle_db = _ROUND_DB * round(bearable_db[list(by_time)].mean() / _ROUND_DB)
    low_db, high_db = middle_db - _DB_BELOW_BEARABLE, middle_db + _DB_PAST_BEARABLE
    scale = ColourScale(
        "Loss (dB)", "deep", low_db, high_db, round((high_db - low_db) / _DB_A_SHADE)
    )
    length_km = max(section.range_km[-1] for section in by_time.values())
    across = ChartAxis(f"Range from {plan.names[pair[0]]} (km)", 0, length_km)

    plots = []
    for time, section in by_time.items():
        bottom_m = _BOTTOM_OVER_FLOOR * section.floor_m.max()
        floor = band(section.range_km, section.floor_m, np.full_like(section.floor_m, bottom_m))
        marks = [
            *_contours(section, scale, bearable_db[time]),
            AreaMark(*floor, _SEDIMENT, "sea floor"),
            *(_thermocline(length_km, *ends_m) for ends_m in section.thermocline_m),
            PointMark((0, length_km), plan.depths_m[list(pair)], WHITE, "node", size=9, edge=INK),
        ]
        title = time_names(plan.times)[time].removeprefix("the ")
        if np.isnan(section.thermocline_m).all():
            title += ", no thermocline"
        plots.append(Plot(across, depth_axis(bottom_m), marks, title, 200, ground=WHITE))
    return Chart(plots, colour_scales=[scale])


def _contours(section: LossSection, scale: ColourScale, limit_db: float) -> list[Mark]:
    """Each shade covers all greater losses too, so that no seam shows between two."""
    contours = contour_generator(
        np.broadcast_to(section.range_km, section.depth_m.shape),
        section.depth_m,
        section.loss_db,
        fill_type="OuterOffset",
        line_type="Separate",
    )
    from_db = np.linspace(scale.low, scale.high, scale.count, endpoint=False)
    from_db[0] = -np.inf
    marks: list[Mark] = []
    for least_db, colour in zip(from_db, shades(scale.colours, scale.count), strict=True):
        outlines = zip(*contours.filled(least_db, np.inf), strict=True)
        rings = [ring for points, starts in outlines for ring in np.split(points, starts[1:-1])]
        marks.append(AreaMark(*parted(rings), colour))
    limit = parted(contours.lines(limit_db))
    return [*marks, LineMark(*limit, RED, "the modem's limit", width=2)]


def _thermocline(length_km: float, start_m: float, end_m: float) -> LineMark:
    """Its top or its bottom. One that is at one end alone is drawn half way."""
    middle_m = (np.fmin(start_m, end_m) + np.fmax(start_m, end_m)) / 2
    range_km, depth_m = np.linspace(0, length_km, 3), (start_m, middle_m, end_m)
    return LineMark(range_km, depth_m, INK, "thermocline", width=1.4, dashes=DASHED, halo=WHITE)
