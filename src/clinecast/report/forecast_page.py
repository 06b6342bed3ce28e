"""The report of a forecast. A hindcast's shows one of its forecasts in the same way."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.report.depth_text import metres
from clinecast.report.facts import evenly, render_result, shown_place, values_by_place
from clinecast.report.maps import can_map, map_figure
from clinecast.report.page import Section, figure_style
from clinecast.report.profile_panels import bands_figure, gradients_figure, profiles_figure
from clinecast.report.sections import month_label, section_figure
from clinecast.report.skill import skill_by_lead
from clinecast.report.verdict import verdicts
from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers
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
    scores: xr.Dataset | None,
    at: Where | None = None,
) -> None:
    """`scores` come from a hindcast of the record's last years. `at` picks the place shown."""
    sites = Sites(record)
    counts = values_by_place(result["temperature"].isel(time=0), sites)
    place = shown_place(sites, counts, at)
    first, last = map(month_label, result["time"].values[[0, -1]])
    outlook = _outlook(_column(result, sites, place), sites.name(place))
    summary = [
        f"Forecast for {first}{f' to {last}' * (first != last)}. {outlook}",
        *verdicts(scores),
    ]
    sections = forecast_sections(result, None, sites, counts > 0, place)
    if scores is not None:
        summary.insert(1, "The model was tested by forecasting the last years of the same record.")
        sections.append(skill_by_lead(scores))
        result = result.assign_attrs({**scores.attrs, **result.attrs})
    render_result(path, "Forecast", result, summary, sections)


def forecast_sections(
    forecast: xr.Dataset, truth: xr.Dataset | None, sites: Sites, wet: np.ndarray, place: int
) -> list[Section]:
    """The figures of one forecast on `time`, beside the observed Record `truth` if there is one."""
    column, where = _column(forecast, sites, place), sites.name(place)
    columns, observed, layered = {"Forecast": column}, None, _has_layers(forecast)
    if truth is not None:
        observed = truth.isel(sites.index(place)).compute()
        if layered:
            observed = observed.assign(layers(observed, criteria_of(forecast)))
        observed["temperature_anomaly"] = _observed_anomaly(column, observed)
        columns["Observed"] = observed

    text = "The thermocline is drawn in where one is more likely than not." * layered
    text += " Choose another place with `at`." * (sites.count > 1)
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
    if "salinity" in column:
        sections.append(Section(f"Salinity at {where}", "", section_figure("salinity", columns)))
    if "sound_speed" in column:
        text = (
            "The surface duct (white bar) traps sound higher than its cut-off frequency. Below "
            "it, sound bends towards the slowest water. Months without a bar have no duct."
        )
        figure = section_figure("sound_speed", columns)
        sections.append(Section(f"Sound speed at {where}", text, figure))
    figure = section_figure("temperature_anomaly", columns)
    text = "Red is warmer than the seasonal average."
    sections.append(Section(f"Anomaly at {where}", text, figure))
    return sections + (_maps(forecast, truth, sites, wet, place) if can_map(sites) else [])


def _has_layers(forecast: xr.Dataset) -> bool:
    return "thermocline_depth" in forecast


def criteria_of(result: xr.Dataset) -> Criteria:
    """The rule that the result's own thermocline was found by."""
    attrs = result.attrs
    return Criteria(attrs.get("critical_gradient"), attrs.get("thermocline_bounds", "gradient"))


def _column(forecast: xr.Dataset, sites: Sites, place: int) -> xr.Dataset:
    return forecast.drop_dims("member", errors="ignore").isel(sites.index(place)).compute()


def _observed_anomaly(forecast: xr.Dataset, truth: xr.Dataset) -> xr.DataArray:
    average = forecast["temperature"].variable - forecast["temperature_anomaly"].variable
    return truth["temperature"] - average


def _outlook(column: xr.Dataset, where: str) -> str:
    """The forecast for one place in a sentence."""
    anomaly = column["temperature_anomaly"].dropna("depth", how="all").mean("time")
    if not anomaly.size:
        return f"There is no forecast at {where}, which has no observations."
    text = (
        f"At {where}, water at {metres(anomaly['depth'].values[0])} averages "
        f"{anomaly.values[0]:+z.1f} °C against the seasonal average"
    )
    if not _has_layers(column):
        return f"{text}."
    strength = column["thermocline_strength"].values
    if np.isnan(strength).all():
        return f"{text}, and no month is likely to have a thermocline."
    step = np.nanargmax(strength)
    peak = column.isel(time=step)
    # A band of one depth is no certainty: it stands for the whole interval between two levels.
    levels_m = anomaly["depth"].values
    upper_m = levels_m[levels_m < peak["thermocline_depth_lower"].item()][-1]
    lower_m = levels_m[levels_m > peak["thermocline_depth_upper"].item()][0]
    return (
        f"{text}. The thermocline is strongest in {month_label(column['time'].values[step])}, "
        f"and then likely steepest between {metres(upper_m, lower_m, joined_by='and')}."
    )


def _maps(
    forecast: xr.Dataset, truth: xr.Dataset | None, sites: Sites, wet: np.ndarray, place: int
) -> list[Section]:
    times = forecast["time"].values
    anomaly = forecast["temperature_anomaly"]
    filled = anomaly.isel(time=0).count(list(sites.sizes)).values
    level = int((filled >= 0.9 * filled.max()).argmax())
    fields = {}
    for step in evenly(len(times), 4) if truth is None else sorted({0, len(times) // 2}):
        here, month = {"time": step, "depth": level}, month_label(times[step])
        fields[month] = anomaly.isel(here)
        if truth is not None:
            fields[f"{month}, observed"] = _observed_anomaly(forecast.isel(here), truth.isel(here))
    sections = [
        Section(
            f"Anomaly map at {metres(forecast['depth'].values[level])}",
            "Forecast temperature less the seasonal average. The ring marks the place shown above.",
            map_figure("temperature_anomaly", fields, sites, wet, place),
        )
    ]
    if not _has_layers(forecast):
        return sections
    depth = forecast["thermocline_depth"].compute()
    found = depth.count(list(sites.sizes)).values
    stratified = np.flatnonzero(found > 0.6 * found.max())
    if stratified.size:
        steps = stratified[evenly(stratified.size, 4)]
        fields = {month_label(times[k]): depth.isel(time=k) for k in steps}
        figure = map_figure("thermocline_depth", fields, sites, wet, place)
        text = "In months when it is widespread. White water is more likely to have none."
        sections.append(Section("Thermocline map", text, figure))
    return sections


def _table(column: xr.Dataset) -> pd.DataFrame:
    table = {title: column[name].values for name, title in _TABLE.items() if name in column}
    table[_TABLE["thermocline_probability"]] = table[_TABLE["thermocline_probability"]].round(2)
    months = map(month_label, column["time"].values)
    return pd.DataFrame({"Month": months, **table}).dropna(axis=1, how="all")
