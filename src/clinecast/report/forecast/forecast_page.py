"""The report of a forecast."""

from pathlib import Path

import xarray as xr

from clinecast.forecast.engine.place_past import PlacePasts
from clinecast.report.forecast.forecast_sections import (
    column_at,
    forecast_sections,
    without_unshown_notes,
)
from clinecast.report.forecast.forecast_text import forecast_sentences
from clinecast.report.forecast.predictor_text import predictor_paragraphs
from clinecast.report.forecast.skill_sections import skill_by_lead
from clinecast.report.forecast.verdict import trust_paragraph, verdicts
from clinecast.report.shared.page import paragraphs
from clinecast.report.shared.result_page import render_result
from clinecast.report.shared.shown_place import LIVE_STEPS, shown_place
from clinecast.report.words.step_text import span_label
from clinecast.water.locate import Sites, Where


def write_forecast_page(
    path: Path,
    result: xr.Dataset,
    record: xr.Dataset,
    histories: PlacePasts,
    scores: xr.Dataset | None,
    at: Where | None = None,
) -> None:
    """`scores` come from a hindcast of the record's last years. `at` picks the place shown."""
    sites = Sites(record)
    first = result["temperature"].isel(time=0).compute()
    live = result["temperature_last_observed"].compute() >= record["time"].values[-LIVE_STEPS]
    place = shown_place(sites, first.where(live) if live.any() else first, at)
    column, where = column_at(result, sites, place), sites.name(place)
    summary = [
        f"Forecast for {span_label(result)}. {forecast_sentences(column, where)}",
        trust_paragraph(scores),
    ]
    sections, folds = forecast_sections(result, None, scores, sites, place, histories(place))
    folds = {
        **folds,
        "Predictors": paragraphs(predictor_paragraphs(result, scores, column, where)),
    }
    if scores is not None:
        folds["Skill in detail"] = [*paragraphs(verdicts(scores)), skill_by_lead(scores)]
        # The test's baseline ends with its training years.
        baseline = result["temperature_anomaly"].attrs["baseline"]
        result = result.assign_attrs({**scores.attrs, **result.attrs, "baseline": baseline})
    render_result(path, "Forecast", without_unshown_notes(result, record), summary, sections, folds)
