"""The report of a hindcast: its scores, then one of its forecasts beside what was observed."""

import math
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.months import month_of_year
from clinecast.core.record import variables
from clinecast.core.wording import counted
from clinecast.forecast.engine.place_past import PlacePasts
from clinecast.report.charts.chart import Chart, ChartAxis, Plot
from clinecast.report.charts.colours import BLUE, RED
from clinecast.report.charts.marks import AreaMark, Mark, TextMark, boxes
from clinecast.report.forecast.forecast_sections import (
    criteria_of,
    forecast_sections,
    without_unshown_notes,
)
from clinecast.report.forecast.predictor_text import predictor_paragraphs
from clinecast.report.forecast.skill_sections import layer_table, skill_by_depth, skill_by_lead
from clinecast.report.forecast.verdict import trust_paragraph, verdicts
from clinecast.report.shared.page import Section, paragraphs
from clinecast.report.shared.result_page import render_result
from clinecast.report.shared.shown_levels import shows_layers
from clinecast.report.shared.shown_place import evenly, shown_place
from clinecast.report.words.phrases import metres
from clinecast.report.words.step_text import month_name, start_labels
from clinecast.water.layers import layers
from clinecast.water.locate import Sites, Where

_MOST_PLACES = 400
_BAR_WIDTH, _PX_A_LABELLED_MONTH = 0.38, 48


def write_hindcast_page(
    path: Path,
    result: xr.Dataset,
    record: xr.Dataset,
    histories: PlacePasts,
    at: Where | None = None,
) -> None:
    """`record` holds the observations, on the hindcast's steps. `at` picks the place shown."""
    sites = Sites(record)
    tested = record.sel(time=np.unique(result["valid_time"]))
    some = tested["temperature"].isel(time=evenly(tested.sizes["time"], 7)).compute()
    place = shown_place(sites, some, at)

    column = tested[variables(record)].isel(sites.index(place)).compute()
    seen = column.to_dataarray().count(["variable", "depth"])
    fullness = seen.sel(time=result["valid_time"]).sum("lead").values
    start = len(fullness) - 1 - int(fullness[::-1].argmax())
    fields = result[[name for name in result.data_vars if "init" in result[name].dims]]
    example = fields.isel(init=start).swap_dims(lead="valid_time").rename(valid_time="time")
    truth = record.sel(time=example["time"].values)

    starts, sections = start_labels(result), [skill_by_lead(result), *paragraphs(verdicts(result))]
    if result.sizes["depth"] > 1:
        sections.append(skill_by_depth(result))
    if shows_layers(result):
        sections.append(_thermocline_scores(result, tested, sites))
    sections.append(
        Section(
            f"One forecast, from the record up to {starts[start]}",
            "The rest of this page shows the latest start with the fullest observations to compare "
            "with. It was not chosen for its accuracy.",
        )
    )
    shown, folds = forecast_sections(example, truth, result, sites, place, histories(place))
    scope = f"{counted(len(starts), 'forecast')}, started from {starts[0]} to {starts[-1]}."
    render_result(
        path,
        "Hindcast",
        without_unshown_notes(result, record),
        [scope, trust_paragraph(result), *predictor_paragraphs(result, result)],
        sections + shown,
        folds,
    )


def _thermocline_scores(result: xr.Dataset, tested: xr.Dataset, sites: Sites) -> Section:
    """How often a thermocline was forecast and seen in each month, and the table of scores."""
    stride = math.ceil((sites.count / _MOST_PLACES) ** (1 / max(len(sites.sizes), 1)))
    some = dict.fromkeys(sites.sizes, slice(None, None, stride))
    observed = layers(tested.isel(some).compute(), criteria_of(result))["thermocline_present"]
    chance = result["thermocline_probability"].isel(some).compute()
    present = observed.sel(time=result["valid_time"]).transpose(*chance.dims).values
    months = month_of_year(result["valid_time"])

    paired = ~np.isnan(present + chance.values)
    shares = {}
    for month in np.unique(months):
        cases = paired[months == month]
        if cases.any():
            both = chance.values[months == month][cases], present[months == month][cases]
            shares[month_name(month)] = 100 * np.mean(both, axis=1)

    spacing_m = float(result["thermocline_depth_level_spacing"][0])
    text = (
        "Lower is better for the Brier score and for CRPS, the mean error of a whole distribution."
    )
    if not math.isnan(spacing_m):
        text += (
            f" Levels lie {metres(spacing_m)} apart about the observed thermocline. A band of "
            "depth ends on such a step and includes its ends, so it can hold more than 80%."
        )
    return Section("Thermocline and sound speed", text, _shares_chart(shares), layer_table(result))


def _shares_chart(shares: dict[str, np.ndarray]) -> Chart:
    """`shares` holds the forecast's and the observed percentage of each named month."""
    months, marks = np.arange(len(shares)), list[Mark]()
    for side, (colour, label) in enumerate([(BLUE, "forecast chance"), (RED, "observed share")]):
        heights = np.array([pair[side] for pair in shares.values()])
        left = months + _BAR_WIDTH * (side - 1)
        marks.append(AreaMark(*boxes(left, left + _BAR_WIDTH, 0, heights), colour, label))
        room = _PX_A_LABELLED_MONTH * len(shares)
        for x, y in zip(left + _BAR_WIDTH / 2, heights, strict=True):
            marks.append(TextMark(x, y, text=f"{y:.0f}", shift=(0, -9), least_plot_width=room))
    across = ChartAxis(ticks=dict(enumerate(shares)))
    return Chart([Plot(across, ChartAxis("With a thermocline (%)", 0, 110), marks, height_px=220)])
