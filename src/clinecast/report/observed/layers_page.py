"""The report of `layers`."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.months import month_of_year
from clinecast.report.observed.observed_water import ObservedWater
from clinecast.report.shared.page import Section
from clinecast.report.shared.result_page import render_result
from clinecast.report.words.phrases import capitalised, metres
from clinecast.report.words.step_text import month_name
from clinecast.water.locate import Where

_TABLE = {
    "thermocline_depth": "Thermocline depth (m)",
    "thermocline_span": "Span (m)",
    "thermocline_strength": "Strength (°C/m)",
    "second_thermocline_depth": "Second step (m)",
    "mixed_layer_depth": "Mixed layer (m)",
    "sonic_layer_depth": "Surface duct (m)",
}


def write_layers_page(
    path: Path, result: xr.Dataset, source: xr.Dataset, at: Where | None = None
) -> None:
    """`result` holds the layers of the Record or Track `source`."""
    observed = ObservedWater(source.assign(result.drop_vars(list(result.coords)).data_vars), at)
    column, sections = observed.column, observed.sections("temperature", "sound_speed")
    if column.sizes["depth"] == 1:
        sections += observed.latest_map("sound_speed")
        render_result(path, "Sound speed", result, [observed.extent()], sections)
        return
    if column["time"].dtype.kind == "M":
        text = f"Medians {observed.where}."
        sections.append(Section("Layers by month", text, table=_by_month(column)))
    # The time of the strongest thermocline at the place shown, else the first.
    step = int(np.nan_to_num(column["thermocline_strength"].values).argmax())
    text = "Blank water has none, or was not sampled then."
    sections += observed.map_at(step, ["thermocline_depth", "mixed_layer_depth"], text)
    summary = [observed.extent(), _finding(column, observed.where)]
    render_result(path, "Layers", result, summary, sections)


def _finding(column: xr.Dataset, where: str) -> str:
    present = column["thermocline_present"]
    share = f"{int(present.sum()):,} of {int(present.count()):,} profiles have a"
    if present.count() == 1:
        share = "the profile has a" if present.sum() else "the profile has no"
    text = f"{capitalised(where)}, {share} thermocline"
    if present.sum() > 0:
        critical = float(column["thermocline_critical_gradient"].max())
        median_m = float(column["thermocline_depth"].median())
        text += f" of {critical:.2g} °C/m or more, at a median depth of {metres(median_m)}"
    second_m = column["second_thermocline_depth"].dropna("time")
    if second_m.size:
        text += (
            f". Profiles with a second step: {second_m.size:,}, at a median depth of "
            f"{metres(float(second_m.median()))}"
        )
    return f"{text}."


def _by_month(column: xr.Dataset) -> pd.DataFrame:
    months = month_of_year(column["time"])
    titles = {name: title for name, title in _TABLE.items() if name in column}
    table = pd.DataFrame({title: column[name].values for name, title in titles.items()})
    medians = table.groupby(months).median()
    present = pd.Series(column["thermocline_present"].values).groupby(months)
    medians.insert(0, "With a thermocline", present.sum().astype(int))
    medians.insert(0, "Profiles", present.count())
    medians.insert(0, "Month", list(map(month_name, medians.index)))
    return medians.dropna(axis=1, how="all")
