"""The report of a forecast. A hindcast's shows one of its forecasts in the same way."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.record import notes, variables
from clinecast.forecast.engine.place_past import PlacePast, PlacePasts
from clinecast.report.depth_text import level_name, metres
from clinecast.report.facts import FROZEN_DEGC, evenly, render_result, shown_place, values_by_place
from clinecast.report.maps import can_map, map_figure
from clinecast.report.page import Section, figure_style
from clinecast.report.predictor_text import predictor_paragraphs
from clinecast.report.profile_panels import bands_figure, gradients_figure, profiles_figure
from clinecast.report.sections import section_figure
from clinecast.report.shown_levels import (
    has_one_level_a_place,
    is_profile,
    levels_with_values,
    shows_layers,
)
from clinecast.report.skill import skill_by_lead
from clinecast.report.step_text import span_label, step_labels, unit_of
from clinecast.report.time_series import TimeSeriesFigure, has_day_range, interval_sentence
from clinecast.report.verdict import verdicts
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
_LIVE_STEPS = 3
"""By default a page shows a place that was observed in so many last steps."""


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
    live = result["temperature_last_observed"].compute() >= record["time"].values[-_LIVE_STEPS]
    place = shown_place(sites, first.where(live) if live.any() else first, at)
    wet = values_by_place(first, sites) > 0
    outlook = _outlook(_column(result, sites, place), sites.name(place))
    summary = [
        f"Forecast for {span_label(result)}. {outlook}",
        interval_sentence(result),
        *verdicts(scores),
        *predictor_paragraphs(result, scores, _column(result, sites, place), sites.name(place)),
    ]
    sections = forecast_sections(result, None, sites, wet, place, histories(place))
    if scores is not None:
        summary.insert(2, "The model was tested by forecasting the last years of the same record.")
        sections.append(skill_by_lead(scores))
        result = result.assign_attrs({**scores.attrs, **result.attrs})
    render_result(path, "Forecast", without_unshown_notes(result, record), summary, sections)


def forecast_sections(
    forecast: xr.Dataset,
    truth: xr.Dataset | None,
    sites: Sites,
    wet: np.ndarray,
    place: int,
    history: PlacePast,
) -> list[Section]:
    """The figures of one forecast on `time`, beside the observed Record `truth` if there is one."""
    column, where = _column(forecast, sites, place), sites.name(place)
    sections = _series_sections(column, history, where)
    if sections and sites.count > 1:
        text = f"{sections[0].text} Choose another place with `at`."
        sections[0] = replace(sections[0], text=text)
    if is_profile(column):
        observed = None if truth is None else truth.isel(sites.index(place)).compute()
        sections += _profile_sections(column, observed, where)
    return sections + (_maps(forecast, truth, sites, wet, place) if can_map(sites) else [])


def without_unshown_notes(result: xr.Dataset, record: xr.Dataset) -> xr.Dataset:
    """A page that shows no layers need not say what they lack."""
    if shows_layers(result):
        return result
    unshown = limits(record, criteria_of(result))
    return result.assign_attrs(
        notes="\n".join(note for note in notes(result) if note not in unshown)
    )


def _series_sections(column: xr.Dataset, history: PlacePast, where: str) -> list[Section]:
    """Every level of a few. Of a profile, the top one: its temperature, and any range of days."""
    sections = []
    for name in variables(column):
        levels = levels_with_values(column[name])
        if is_profile(column) and is_profile(column, name):
            if name != "temperature" and not has_day_range(column, name):
                continue
            levels = levels[:1]
        sections += [
            TimeSeriesFigure(column, history, name, level).section(where) for level in levels
        ]
    return sections


def _profile_sections(column: xr.Dataset, observed: xr.Dataset | None, where: str) -> list[Section]:
    columns, layered, unit = {"Forecast": column}, shows_layers(column), unit_of(column)
    if observed is not None:
        if layered:
            observed = observed.assign(layers(observed, criteria_of(column)))
        observed["temperature_anomaly"] = _observed_anomaly(column, observed)
        columns["Observed"] = observed

    text = "The thermocline is drawn in where one is more likely than not." * layered
    sections = [Section(f"Temperature at {where}", text, section_figure("temperature", columns))]
    if layered:
        text = (
            "The chance is the share of whole drawn profiles that have a thermocline, and the "
            "bands hold 80% of those. Depth is the middle of the steepest interval between two "
            "levels, so it moves in steps."
        )
        figure = bands_figure(column, observed)
        sections.append(Section(f"Thermocline at {where}", text, figure, _table(column)))
    sections.append(Section("Profiles", f"At {where}.", profiles_figure(column, observed)))
    if layered:
        text = (
            "Water right of the dotted line is steep enough for a thermocline. The forecast is a "
            "mean, so its peak is lower and broader than that of any one year."
        )
        sections.append(Section("Gradients", text, gradients_figure(column, observed)))
    salted = "salinity" in column and is_profile(column, "salinity")
    if salted:
        sections.append(Section(f"Salinity at {where}", "", section_figure("salinity", columns)))
    if salted and "sound_speed" in column:
        text = (
            "The surface duct (white bar) traps sound higher than its cut-off frequency. Below "
            f"it, sound bends towards the slowest water. A {unit} without a bar has no duct."
        )
        figure = section_figure("sound_speed", columns)
        sections.append(Section(f"Sound speed at {where}", text, figure))
    figure = section_figure("temperature_anomaly", columns)
    text = "Red is warmer than the seasonal average."
    return [*sections, Section(f"Anomaly at {where}", text, figure)]


def criteria_of(result: xr.Dataset) -> Criteria:
    """The rule that the result's own thermocline was found by."""
    attrs = result.attrs
    return Criteria(attrs.get("critical_gradient"), attrs.get("thermocline_bounds", "gradient"))


def _column(forecast: xr.Dataset, sites: Sites, place: int) -> xr.Dataset:
    return forecast.drop_dims("member", errors="ignore").isel(sites.index(place)).compute()


def _observed_anomaly(forecast: xr.Dataset, truth: xr.Dataset) -> xr.DataArray:
    average = forecast["temperature"].variable - forecast["temperature_anomaly"].variable
    return truth["temperature"] - average


def _beside_usual(anomaly_degc: float) -> str:
    if not round(anomaly_degc, 1):
        return "near the seasonal average"
    side = "above" if anomaly_degc > 0 else "below"
    return f"{abs(anomaly_degc):.1f} °C {side} the seasonal average"


def _outlook(column: xr.Dataset, where: str) -> str:
    """The forecast for one place in a sentence."""
    anomaly = column["temperature_anomaly"].dropna("depth", how="all").mean("time")
    if not anomaly.size:
        return f"There is no forecast at {where}, which has no observations."
    top, *deeper = anomaly
    text = (
        f"At {where}, water at {level_name(top['depth'])} is forecast {_beside_usual(float(top))}"
    )
    if not is_profile(column):
        for level in deeper:
            text += f". At {level_name(level['depth'])} it is {_beside_usual(float(level))}"
    if not shows_layers(column):
        return f"{text}."
    strength = column["thermocline_strength"].values
    if np.isnan(strength).all():
        return f"{text}, and no {unit_of(column)} is likely to have a thermocline."
    step = np.nanargmax(strength)
    peak = column.isel(time=step)
    # A band of one depth is no certainty: it stands for the whole interval between two levels.
    levels_m = anomaly["depth"].values
    upper_m = levels_m[levels_m < peak["thermocline_depth_lower"].item()][-1]
    lower_m = levels_m[levels_m > peak["thermocline_depth_upper"].item()][0]
    when = f"{'from' if unit_of(column) == 'week' else 'in'} {step_labels(column)[step]}"
    return (
        f"{text}. The thermocline is strongest {when}, "
        f"and then likely steepest between {metres(upper_m, lower_m, joined_by='and')}."
    )


def _maps(
    forecast: xr.Dataset, truth: xr.Dataset | None, sites: Sites, wet: np.ndarray, place: int
) -> list[Section]:
    labels = step_labels(forecast)
    anomaly = forecast["temperature_anomaly"]
    filled = anomaly.isel(time=0).count(list(sites.sizes)).values
    level = int((filled >= 0.9 * filled.max()).argmax())
    levels, depth_name = [level], level_name(forecast["depth"][level])
    if np.count_nonzero(filled) > 1 and has_one_level_a_place(forecast):
        levels, depth_name = np.flatnonzero(filled).tolist(), "each place's own depth"
    fields = {}
    for step in evenly(len(labels), 4) if truth is None else sorted({0, len(labels) // 2}):
        here = {"time": step, "depth": levels}
        fields[labels[step]] = anomaly.isel(here).mean("depth")
        if truth is not None:
            observed = _observed_anomaly(forecast.isel(here), truth.isel(here))
            fields[f"{labels[step]}, observed"] = observed.mean("depth")
    text = "Temperature less the seasonal average. The ring marks the place shown above."
    if (forecast["temperature"].isel(time=0, depth=level) < FROZEN_DEGC).any():
        text += " Water that is always under ice stays at its freezing point, and has no anomaly."
    sections = [
        Section(
            f"Anomaly map at {depth_name}",
            text,
            map_figure("temperature_anomaly", fields, sites, wet, place),
        )
    ]
    if not shows_layers(forecast):
        return sections
    depth = forecast["thermocline_depth"].compute()
    found = depth.count(list(sites.sizes)).values
    stratified = np.flatnonzero(found > 0.6 * found.max())
    if stratified.size:
        steps = stratified[evenly(stratified.size, 4)]
        fields = {labels[k]: depth.isel(time=k) for k in steps}
        figure = map_figure("thermocline_depth", fields, sites, wet, place)
        text = "At times when it is widespread. White water is more likely to have none."
        sections.append(Section("Thermocline map", text, figure))
    return sections


def _table(column: xr.Dataset) -> pd.DataFrame:
    table = {title: column[name].values for name, title in _TABLE.items() if name in column}
    table[_TABLE["thermocline_probability"]] = table[_TABLE["thermocline_probability"]].round(2)
    steps = {unit_of(column).capitalize(): step_labels(column)}
    return pd.DataFrame(steps | table).dropna(axis=1, how="all")
