"""The map of a forecast, or of one of a hindcast's beside what was observed."""

from dataclasses import replace

import numpy as np
import xarray as xr

from clinecast.report.forecast.forecast_text import average_name
from clinecast.report.maps.field_map import MapLayer, field_map
from clinecast.report.shared.field_styles import map_layer
from clinecast.report.shared.page import Section
from clinecast.report.shared.shown_levels import has_one_level_a_place, shows_layers
from clinecast.report.shared.shown_place import FROZEN_DEGC
from clinecast.report.words.step_text import step_labels, unit_of
from clinecast.water.locate import Sites


def observed_anomaly(forecast: xr.Dataset, truth: xr.Dataset) -> xr.DataArray:
    average = forecast["temperature"].variable - forecast["temperature_anomaly"].variable
    return truth["temperature"] - average


def map_sections(
    forecast: xr.Dataset,
    truth: xr.Dataset | None,
    scores: xr.Dataset | None,
    sites: Sites,
    place: int,
) -> list[Section]:
    """One, or none if the places cannot be mapped. The `scores` decide the hatching."""
    layers = _layers(forecast, truth, scores)
    unit = unit_of(forecast)
    drawn = field_map(layers, sites, step_labels(forecast), unit, marked=place)
    if drawn is None:
        return []
    text = (
        f"An anomaly is the difference from {average_name(forecast)} for that time of year. "
        "The ring marks the place shown above."
    )
    if (forecast["temperature"].isel(time=0, depth=0) < FROZEN_DEGC).any():
        text += " Water that is always under ice stays at its freezing point, and has no anomaly."
    footnote = "Nothing is hatched, as the record is too short to test the forecast."
    if scores is not None:
        footnote = (
            f"Temperature and salinity are hatched if the test does not show that they beat the "
            f"seasonal average so many {unit}s ahead, or if they did no better than it at that "
            "depth. Those scores pool all places, so they cannot tell one from another."
        )
        if scores["temperature_skill_low_by_lead"].isnull().all():
            footnote = (
                "Temperature and salinity are hatched where the test found them no better than the "
                "seasonal average. It had too few years to prove anything of the rest."
            )
    return [Section("Map", text, map=drawn, footnote=footnote)]


def _layers(
    forecast: xr.Dataset, truth: xr.Dataset | None, scores: xr.Dataset | None
) -> list[MapLayer]:
    fields = {"temperature_anomaly": forecast["temperature_anomaly"]}
    if truth is not None:
        fields["observed_temperature_anomaly"] = observed_anomaly(forecast, truth)
    fields["temperature"] = forecast["temperature"]
    if "salinity" in forecast:
        fields["salinity_anomaly"] = forecast["salinity_anomaly"]
    by_own_depth = forecast.sizes["depth"] > 1 and has_one_level_a_place(forecast)

    layers = []
    for name, field in fields.items():
        unskilled = _unskilled(scores, name.removesuffix("_anomaly"))
        if by_own_depth:
            if unskilled is not None:
                unskilled = (unskilled & field.notnull().variable).any("depth")
            field = field.mean("depth")
        layer = map_layer(name.removeprefix("observed_"), field, unskilled)
        title = name.replace("_", " ").capitalize() + " at each place's own depth" * by_own_depth
        layers.append(replace(layer, title=title))
    if shows_layers(forecast):
        layers.append(map_layer("thermocline_depth", forecast["thermocline_depth"]))
    return layers


def _unskilled(scores: xr.Dataset | None, name: str) -> xr.Variable | None:
    """On (time, depth). With too few years for an interval, the score itself decides."""
    if scores is None or f"{name}_skill" not in scores:
        return None
    skill, low, by_depth = (
        scores[f"{name}_skill_{view}"].values[0] for view in ("by_lead", "low_by_lead", "by_depth")
    )
    by_lead = np.where(np.isnan(low), skill, low)
    return xr.Variable(("time", "depth"), ~((by_lead[:, None] > 0) & (by_depth > 0)))
