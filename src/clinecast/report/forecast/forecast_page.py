"""The report of a forecast. A hindcast's shows one of its forecasts in the same way."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.record import notes
from clinecast.forecast.engine.place_past import PlacePast, PlacePasts
from clinecast.report.forecast.forecast_map import map_sections, observed_anomaly
from clinecast.report.forecast.forecast_text import average_name, beside_average
from clinecast.report.forecast.predictor_text import predictor_paragraphs
from clinecast.report.forecast.profile_charts import bands_figure, gradients_figure, profiles_figure
from clinecast.report.forecast.skill_sections import skill_by_lead
from clinecast.report.forecast.time_series import TimeSeriesFigure, has_day_range
from clinecast.report.forecast.verdict import trust_paragraph, verdicts
from clinecast.report.shared.depth_time import section_figure
from clinecast.report.shared.page import Folds, Section, figure_style, paragraphs
from clinecast.report.shared.result_page import LIVE_STEPS, render_result, shown_place
from clinecast.report.shared.shown_levels import is_profile, levels_with_values, shows_layers
from clinecast.report.words.phrases import level_name, metres
from clinecast.report.words.step_text import span_label, step_labels, unit_of
from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers, limits
from clinecast.water.locate import Sites, Where

_TABLE = {
    "thermocline_probability": "Chance of a thermocline",
    "thermocline_depth": "Thermocline depth (m)",
    "thermocline_strength": "Strength (°C/m)",
    "mixed_layer_depth": "Mixed layer (m)",
    "sonic_layer_depth": "Surface duct (m)",
    "duct_cutoff_frequency": "Duct cut-off (Hz)",
}


@figure_style()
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
    column, where = _column(result, sites, place), sites.name(place)
    summary = [
        f"Forecast for {span_label(result)}. {_outlook(column, where)}",
        trust_paragraph(scores),
    ]
    sections, folds = forecast_sections(result, None, scores, sites, place, histories(place))
    folds = {
        **folds,
        "Predictors": paragraphs(predictor_paragraphs(result, scores, column, where)),
    }
    if scores is not None:
        folds["Skill in detail"] = [*paragraphs(verdicts(scores)), skill_by_lead(scores)]
        result = result.assign_attrs({**scores.attrs, **result.attrs})
    render_result(path, "Forecast", without_unshown_notes(result, record), summary, sections, folds)


def forecast_sections(
    forecast: xr.Dataset,
    truth: xr.Dataset | None,
    scores: xr.Dataset | None,
    sites: Sites,
    place: int,
    history: PlacePast,
) -> tuple[list[Section], Folds]:
    """The open and the folded parts of one forecast on `time`, beside any observed `truth`."""
    column, where = _column(forecast, sites, place), sites.name(place)
    sections = _series_sections(column, "temperature", history, where)
    if sections and sites.count > 1:
        text = f"{sections[0].footnote} Choose another place with `at`."
        sections[0] = replace(sections[0], footnote=text)
    folds: dict[str, list[Section]] = {"Temperature by depth": [], "Salinity": []}
    if "salinity" in column:
        folds["Salinity"] = _series_sections(column, "salinity", history, where)
    if is_profile(column):
        observed = None if truth is None else truth.isel(sites.index(place)).compute()
        for heading, parts in _profile_folds(column, observed, where).items():
            folds.setdefault(heading, []).extend(parts)
    return sections + map_sections(forecast, truth, scores, sites, place), folds


def without_unshown_notes(result: xr.Dataset, record: xr.Dataset) -> xr.Dataset:
    """A page that shows no layers need not say what they lack."""
    if shows_layers(result):
        return result
    unshown = limits(record, criteria_of(result))
    return result.assign_attrs(
        notes="\n".join(note for note in notes(result) if note not in unshown)
    )


def _series_sections(
    column: xr.Dataset, name: str, history: PlacePast, where: str
) -> list[Section]:
    """Every level of a few. Of a profile, the top one: its temperature, and any range of days."""
    levels = levels_with_values(column[name])
    if is_profile(column) and is_profile(column, name):
        levels = levels[: int(name == "temperature" or has_day_range(column, name))]
    return [TimeSeriesFigure(column, history, name, level).section(where) for level in levels]


def _profile_folds(column: xr.Dataset, observed: xr.Dataset | None, where: str) -> Folds:
    columns, layered = {"Forecast": column}, shows_layers(column)
    if observed is not None:
        if layered:
            observed = observed.assign(layers(observed, criteria_of(column)))
        observed["temperature_anomaly"] = observed_anomaly(column, observed)
        columns["Observed"] = observed

    def section(name: str, title: str, text: str = "") -> Section:
        return Section(f"{title} at {where}", text, section_figure(name, columns))

    drawn_in = "The thermocline is drawn in where one is more likely than not." * layered
    by_depth = [
        section("temperature", "Temperature", drawn_in),
        section("temperature_anomaly", "Anomaly", f"Red is warmer than {average_name(column)}."),
    ]
    # Without observations to lay over them, profiles only repeat the sections.
    if observed is not None:
        by_depth.append(Section("Profiles", f"At {where}.", profiles_figure(column, observed)))
    folds = {"Temperature by depth": by_depth}
    if layered:
        folds["Thermocline"] = _thermocline_sections(column, observed, where)
    if "salinity" in column and is_profile(column, "salinity"):
        folds["Salinity"] = [section("salinity", "Salinity")]
        if "sound_speed" in column:
            text = (
                "The surface duct (white bar) traps sound higher than its cut-off frequency. "
                f"Below it, sound bends towards the slowest water. A {unit_of(column)} without a "
                "bar has no duct."
            )
            folds["Sound speed"] = [section("sound_speed", "Sound speed", text)]
    return folds


def _thermocline_sections(
    column: xr.Dataset, observed: xr.Dataset | None, where: str
) -> list[Section]:
    text = (
        "The chance is the share of whole drawn profiles that have a thermocline, and the "
        "bands hold 80% of those. Depth is the middle of the steepest interval between two "
        "levels, so it moves in steps."
    )
    bands = Section(f"Thermocline at {where}", text, bands_figure(column, observed), _table(column))
    if observed is None:
        return [bands]
    text = (
        "Water right of the dotted line is steep enough for a thermocline. The forecast is a "
        "mean, so its peak is lower and broader than that of any one year."
    )
    return [bands, Section("Gradients", text, gradients_figure(column, observed))]


def criteria_of(result: xr.Dataset) -> Criteria:
    """The rule that the result's own thermocline was found by."""
    attrs = result.attrs
    return Criteria(attrs.get("critical_gradient"), attrs.get("thermocline_bounds", "gradient"))


def _column(forecast: xr.Dataset, sites: Sites, place: int) -> xr.Dataset:
    return forecast.drop_dims("member", errors="ignore").isel(sites.index(place)).compute()


def _outlook(column: xr.Dataset, where: str) -> str:
    """The forecast for one place in a sentence."""
    anomaly = column["temperature_anomaly"].dropna("depth", how="all").mean("time")
    if not anomaly.size:
        return f"There is no forecast at {where}, which has no observations."
    top, *deeper = anomaly
    degc = column["temperature"].sel(depth=top["depth"]).values
    first = int(np.isfinite(degc).argmax())
    now = column.sel(depth=top["depth"]).isel(time=first)
    lower, upper = float(now["temperature_lower"]), float(now["temperature_upper"])
    text = (
        f"At {where}, water at {level_name(top['depth'])} is expected to be {degc[first]:z.1f} °C "
        f"{_when(column, first)}, with an 80% chance of lying between {lower:z.1f} and "
        f"{upper:z.1f} °C. Averaged over the forecast, it is "
        f"{beside_average(float(top), average_name(column))}"
    )
    for level in deeper[-1:] if is_profile(column) else deeper:
        beside = beside_average(float(level), "average")
        text += f". At {level_name(level['depth'])} it is {beside}"
    if not shows_layers(column):
        return f"{text}."
    strength = column["thermocline_strength"].values
    if np.isnan(strength).all():
        return f"{text}. No {unit_of(column)} is likely to have a thermocline."
    step = np.nanargmax(strength)
    peak = column.isel(time=step)
    # A band of one depth is no certainty: it stands for the whole interval between two levels.
    levels_m = anomaly["depth"].values
    upper_m = levels_m[levels_m < peak["thermocline_depth_lower"].item()][-1]
    lower_m = levels_m[levels_m > peak["thermocline_depth_upper"].item()][0]
    return (
        f"{text}. The thermocline is strongest {_when(column, int(step))}, "
        f"and then likely steepest between {metres(upper_m, lower_m, joined_by='and')}."
    )


def _when(column: xr.Dataset, step: int) -> str:
    return f"{'from' if unit_of(column) == 'week' else 'in'} {step_labels(column)[step]}"


def _table(column: xr.Dataset) -> pd.DataFrame:
    table = {title: column[name].values for name, title in _TABLE.items() if name in column}
    table[_TABLE["thermocline_probability"]] = table[_TABLE["thermocline_probability"]].round(2)
    steps = {unit_of(column).capitalize(): step_labels(column)}
    return pd.DataFrame(steps | table).dropna(axis=1, how="all")
