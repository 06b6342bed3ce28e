"""The sections that show one forecast, on a forecast's page or a hindcast's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.record import notes
from clinecast.forecast.engine.place_past import PlacePast
from clinecast.report.forecast.forecast_map import map_sections, observed_anomaly
from clinecast.report.forecast.forecast_text import average_name
from clinecast.report.forecast.profile_charts import (
    gradients_chart,
    profiles_chart,
    thermocline_chart,
)
from clinecast.report.forecast.time_series import LevelSeries, has_day_range
from clinecast.report.shared.depth_time import depth_time_chart
from clinecast.report.shared.page import Folds, Section
from clinecast.report.shared.shown_levels import is_profile, levels_with_values, shows_layers
from clinecast.report.words.phrases import percent
from clinecast.report.words.step_text import step_labels, unit_of
from clinecast.water.criteria import Criteria
from clinecast.water.layers import layers, limits
from clinecast.water.locate import Sites

_TABLE = {
    "thermocline_probability": "Chance of a thermocline",
    "thermocline_depth": "Thermocline depth (m)",
    "thermocline_strength": "Strength (°C/m)",
    "mixed_layer_depth": "Mixed layer (m)",
    "sonic_layer_depth": "Surface duct (m)",
    "duct_cutoff_frequency": "Duct cut-off (Hz)",
}


def forecast_sections(
    forecast: xr.Dataset,
    truth: xr.Dataset | None,
    scores: xr.Dataset | None,
    sites: Sites,
    place: int,
    history: PlacePast,
) -> tuple[list[Section], Folds]:
    """The open and the folded parts of one forecast on `time`, beside any observed `truth`."""
    column, where = column_at(forecast, sites, place), sites.name(place)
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
    return [LevelSeries(column, history, name, level).section(where) for level in levels]


def _profile_folds(column: xr.Dataset, observed: xr.Dataset | None, where: str) -> Folds:
    columns, layered = {"Forecast": column}, shows_layers(column)
    if observed is not None:
        if layered:
            observed = observed.assign(layers(observed, criteria_of(column)))
        observed["temperature_anomaly"] = observed_anomaly(column, observed)
        columns["Observed"] = observed

    def section(name: str, title: str, text: str = "") -> Section:
        return Section(f"{title} at {where}", text, depth_time_chart(name, columns))

    drawn_in = "The thermocline is drawn in where one is more likely than not." * layered
    by_depth = [
        section("temperature", "Temperature", drawn_in),
        section("temperature_anomaly", "Anomaly", f"Red is warmer than {average_name(column)}."),
    ]
    # Without observations to lay over them, profiles only repeat the sections.
    if observed is not None:
        by_depth.append(Section("Profiles", f"At {where}.", profiles_chart(column, observed)))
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
    bands = Section(
        f"Thermocline at {where}", text, thermocline_chart(column, observed), _table(column)
    )
    if observed is None:
        return [bands]
    text = (
        "Water right of the dotted line is steep enough for a thermocline. The forecast is a "
        "mean, so its peak is lower and broader than that of any one year."
    )
    return [bands, Section("Gradients", text, gradients_chart(column, observed))]


def criteria_of(result: xr.Dataset) -> Criteria:
    """The rule that the result's own thermocline was found by."""
    attrs = result.attrs
    return Criteria(attrs.get("critical_gradient"), attrs.get("thermocline_bounds", "gradient"))


def column_at(forecast: xr.Dataset, sites: Sites, place: int) -> xr.Dataset:
    return forecast.drop_dims("member", errors="ignore").isel(sites.index(place)).compute()


def _table(column: xr.Dataset) -> pd.DataFrame:
    table = {title: column[name].values for name, title in _TABLE.items() if name in column}
    chance = _TABLE["thermocline_probability"]
    table[chance] = np.array(
        [None if np.isnan(p) else percent(p, in_table=True) for p in table[chance]], object
    )
    steps = {unit_of(column).capitalize(): step_labels(column)}
    return pd.DataFrame(steps | table).dropna(axis=1, how="all")
