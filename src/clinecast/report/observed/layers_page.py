"""The reports of observed water: its layers, or just what an input holds."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from clinecast.core.months import month_of_year
from clinecast.report.maps.base_map import can_map, map_figure
from clinecast.report.shared.depth_time import FIELDS, section_figure, time_axis
from clinecast.report.shared.page import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    RED,
    Section,
    figure_style,
    new_figure,
)
from clinecast.report.shared.result_page import evenly, render_result, shown_place, values_by_place
from clinecast.report.shared.shown_levels import FEW_LEVELS, is_profile, levels_with_values
from clinecast.report.words.phrases import level_name, metres
from clinecast.report.words.step_text import month_label
from clinecast.water.layers import as_record
from clinecast.water.locate import Sites, Where

_MOST_TIMES = 700
_MOST_SAMPLED_VALUES = 2e7
_TABLE = {
    "thermocline_depth": "Thermocline depth (m)",
    "thermocline_span": "Span (m)",
    "thermocline_strength": "Strength (°C/m)",
    "second_thermocline_depth": "Second step (m)",
    "mixed_layer_depth": "Mixed layer (m)",
    "sonic_layer_depth": "Surface duct (m)",
}


class _View:
    """A Record or Track as one place's column through time, and a few times of every place."""

    def __init__(self, water: xr.Dataset, at: Where | None) -> None:
        moving = "pressure" in water.dims
        water = as_record(water).drop_vars(["lat", "lon"] if moving else [])
        self.sites = Sites(water)
        self.water, times = water, water.sizes["time"]
        affordable = _MOST_SAMPLED_VALUES * times // water["temperature"].size
        self.sample = water["temperature"].isel(time=evenly(times, max(int(affordable), 3)))
        self.sample = self.sample.compute()
        self.counts = values_by_place(self.sample, self.sites)
        self.place = shown_place(self.sites, self.sample, at)
        self.where = "along the track" if moving else f"at {self.sites.name(self.place)}"
        self.column = water.isel(self.sites.index(self.place)).compute()

    def sections(self, *names: str) -> list[Section]:
        """Each variable that is there through time, and the fullest profile."""
        column = self.column
        names = tuple(name for name in names if name in column and column[name].count())
        if not names:
            return []
        if column.sizes["time"] == 1:
            return [self._profile(names)]
        sections = [self._through_time(name) for name in names]
        return [*sections, self._profile(names)] if is_profile(column) else sections

    def _through_time(self, name: str) -> Section:
        heading, column = f"{name.replace('_', ' ').capitalize()} {self.where}", self.column
        if not is_profile(column, name):
            return Section(heading, "", _series_figure(column[name]))
        shown = column.isel(time=evenly(column.sizes["time"], _MOST_TIMES))
        return Section(heading, "Grey has no data.", section_figure(name, {"": shown}))

    def _profile(self, names: tuple[str, ...]) -> Section:
        levels = self.column["temperature"].count("depth").values
        step = len(levels) - 1 - int((levels[::-1] >= 0.9 * levels.max()).argmax())
        cast = self.column.isel(time=step)
        when = f"{self.where}, {_date(self.column['time'].values[step])}"
        if levels[step] > 1:
            return Section(f"Profile {when}", "", _profile_figure(cast, names))
        values = {FIELDS[name][0]: [f"{float(cast[name].max()):.2f}"] for name in names}
        return Section(f"Water {when}", table=pd.DataFrame(values))

    def latest_map(self, name: str) -> list[Section]:
        """Of a single level, at the last time that the place shown has a value."""
        steps = np.flatnonzero(self.column[name].count("depth").values)
        if not (can_map(self.sites) and steps.size):
            return []
        field = self.water[name].isel(time=steps[-1], depth=0)
        heading = (
            f"{name.replace('_', ' ').capitalize()}, {_date(self.water['time'].values[steps[-1]])}"
        )
        return [self.map(name, heading, "White water was not sampled then.", field)]

    def map(self, name: str, heading: str, text: str, field: xr.DataArray) -> Section:
        figure = map_figure(name, {"": field}, self.sites, self.counts > 0, self.place)
        return Section(heading, f"{text} The ring marks the place shown above.", figure)

    def extent(self) -> str:
        times, depth_m = self.water["time"].values, self.water["depth"].values
        places = f"Places with data: {(self.counts > 0).sum():,}. " * (self.sites.count > 1)
        first, last = _date(times[0]), _date(times[-1])
        when = f"Times: {len(times):,}, from {first} to {last}" if len(times) > 1 else f"At {first}"
        if len(depth_m) == 1:
            return f"{places}{when}. One level, at {level_name(depth_m[0])}."
        return f"{places}{when}. Levels: {len(depth_m):,}, from {metres(depth_m[0], depth_m[-1])}."


@figure_style()
def write_layers_page(
    path: Path, result: xr.Dataset, source: xr.Dataset, at: Where | None = None
) -> None:
    """`result` holds the layers of the Record or Track `source`."""
    view = _View(source.assign(result.drop_vars(list(result.coords)).data_vars), at)
    column = view.column
    if column.sizes["depth"] == 1:
        sections = view.sections("temperature", "sound_speed") + view.latest_map("sound_speed")
        render_result(path, "Sound speed", result, [view.extent()], sections)
        return
    present = column["thermocline_present"]
    share = f"{int(present.sum()):,} of {int(present.count()):,} profiles have a"
    if present.count() == 1:
        share = "the profile has a" if present.sum() else "the profile has no"
    finding = f"{view.where[0].upper()}{view.where[1:]}, {share} thermocline"
    if present.sum() > 0:
        critical = float(column["thermocline_critical_gradient"].max())
        median_m = float(column["thermocline_depth"].median())
        finding += f" of {critical:.2g} °C/m or more, at a median depth of {metres(median_m)}"
    second_m = column["second_thermocline_depth"].dropna("time")
    if second_m.size:
        finding += (
            f". Profiles with a second step: {second_m.size:,}, at a median depth of "
            f"{metres(float(second_m.median()))}"
        )
    sections = view.sections("temperature", "sound_speed")
    if column["time"].dtype.kind == "M":
        sections.append(
            Section("Layers by month", f"Medians {view.where}.", table=_by_month(column))
        )
    if can_map(view.sites):
        name = "thermocline_depth" if present.sum() > 0 else "mixed_layer_depth"
        # The time of the strongest thermocline at the place shown, else the first.
        step = int(np.nan_to_num(column["thermocline_strength"].values).argmax())
        heading = f"{FIELDS[name][0][:-4]}, {_date(column['time'].values[step])}"
        text = "White water has none, or was not sampled then."
        if (field := view.water[name].isel(time=step).compute()).count():
            sections.append(view.map(name, heading, text, field))
    render_result(path, "Layers", result, [view.extent(), finding + "."], sections)


@figure_style()
def write_input_page(path: Path, source: xr.Dataset) -> None:
    """Show a Record or Track as it was understood, so that a misread stands out."""
    view = _View(source, None)
    sections = view.sections("temperature", "salinity")
    if view.water.sizes["depth"] == 1:
        sections += view.latest_map("temperature")
    if can_map(view.sites):
        share = 100 * view.sample.notnull().any("depth").mean("time")
        text = "How often each place has a temperature."
        sections.append(view.map("observed_share", "Coverage", text, share.where(share > 0)))
    render_result(path, "Input", source, [view.extent()], sections)


def _series_figure(field: xr.DataArray) -> Figure:
    """A line for each level. Dots keep a value between two gaps in sight."""
    figure = new_figure(3.2)
    axes = figure.subplots()
    x = time_axis(axes, field["time"].values)
    for level in levels_with_values(field):
        series = field.isel(depth=level)
        size = 4 if series.size <= _MOST_TIMES else 1
        axes.plot(x, series, ".-", lw=0.6, ms=size, label=f"at {level_name(series['depth'])}")
    axes.set_ylabel(FIELDS[str(field.name)][0])
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=FEW_LEVELS)
    return figure


def _profile_figure(cast: xr.Dataset, names: tuple[str, ...]) -> Figure:
    figure = new_figure(4.2)
    panels = figure.subplots(1, len(names), squeeze=False, sharey=True)[0]
    for axes, name in zip(panels, names, strict=True):
        profile = cast[name].dropna("depth")
        axes.plot(profile, profile["depth"], "o-" if profile.size < 40 else "-", color=BLUE, ms=4)
        axes.set_xlabel(FIELDS[name][0])
        axes.locator_params(axis="x", nbins=5)
    lines = {
        "mixed_layer_depth": (0, GREEN),
        "thermocline_depth": (0, ORANGE),
        "second_thermocline_depth": (0, RED),
        "sonic_layer_depth": (-1, PURPLE),
    }
    for name, (panel, colour) in lines.items():
        if name in cast and cast[name] > 0:
            label = f"{name.replace('_', ' ')}, {metres(float(cast[name]))}"
            panels[panel].axhline(float(cast[name]), color=colour, ls="--", label=label)
    if "thermocline_top" in cast and cast["thermocline_top"].notnull():
        ends = float(cast["thermocline_top"]), float(cast["thermocline_bottom"])
        panels[0].axhspan(*ends, color=ORANGE, alpha=0.15, lw=0, label="thermocline")
    panels[0].set(ylabel="Depth (m)", ylim=(panels[0].get_ylim()[1], 0))
    if any(axes.get_legend_handles_labels()[0] for axes in panels):
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def _by_month(column: xr.Dataset) -> pd.DataFrame:
    months = month_of_year(column["time"])
    titles = {name: title for name, title in _TABLE.items() if name in column}
    table = pd.DataFrame({title: column[name].values for name, title in titles.items()})
    medians = table.groupby(months).median()
    present = pd.Series(column["thermocline_present"].values).groupby(months)
    medians.insert(0, "With a thermocline", present.sum().astype(int))
    medians.insert(0, "Profiles", present.count())
    medians.insert(0, "Month", [month_label(np.datetime64(k, "M"))[:3] for k in medians.index])
    return medians.dropna(axis=1, how="all")


def _date(time: np.generic) -> str:
    return str(time)[:10] if isinstance(time, np.datetime64) else f"step {time}"
