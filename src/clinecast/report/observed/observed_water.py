"""What the pages of observed water show: one place through time, and a map."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.report.maps.field_map import MapLayer, field_map
from clinecast.report.observed.observed_charts import cast_chart, levels_chart
from clinecast.report.shared.depth_time import depth_time_chart
from clinecast.report.shared.field_styles import FIELD_STYLES, map_layer
from clinecast.report.shared.page import Section
from clinecast.report.shared.shown_levels import is_profile
from clinecast.report.shared.shown_place import evenly, shown_place, values_by_place
from clinecast.report.words.phrases import level_name, metres
from clinecast.water.layers import as_record
from clinecast.water.locate import Sites, Where

_MOST_TIMES = 700
_MOST_SAMPLED_VALUES, _FEWEST_SAMPLED_TIMES = 20_000_000, 3
_NEARLY_FULL = 0.9
"""Of the most levels that any profile has."""


class ObservedWater:
    """A Record or Track as one place's column through time, and a few times of every place."""

    def __init__(self, water: xr.Dataset, at: Where | None) -> None:
        is_moving = "pressure" in water.dims
        self.water = as_record(water).drop_vars(["lat", "lon"] if is_moving else [])
        self.sites = Sites(self.water)
        temperature, times = self.water["temperature"], self.water.sizes["time"]
        affordable = max(_MOST_SAMPLED_VALUES * times // temperature.size, _FEWEST_SAMPLED_TIMES)
        self.sample = temperature.isel(time=evenly(times, affordable)).compute()
        self.place = shown_place(self.sites, self.sample, at)
        self.where = "along the track" if is_moving else f"at {self.sites.name(self.place)}"
        self.column = self.water.isel(self.sites.index(self.place)).compute()

    def extent(self) -> str:
        """Its places, times and levels, in words."""
        times, depth_m = self.water["time"].values, self.water["depth"].values
        places = ""
        if self.sites.count > 1:
            places = f"Places with data: {(values_by_place(self.sample, self.sites) > 0).sum():,}. "
        first, last = _date(times[0]), _date(times[-1])
        when = f"Times: {len(times):,}, from {first} to {last}" if len(times) > 1 else f"At {first}"
        if len(depth_m) == 1:
            return f"{places}{when}. One level, at {level_name(depth_m[0])}."
        return f"{places}{when}. Levels: {len(depth_m):,}, from {metres(depth_m[0], depth_m[-1])}."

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

    def latest_map(self, name: str) -> list[Section]:
        """Of a single level, at the last time that the place shown has a value."""
        steps = np.flatnonzero(self.column[name].count("depth").values)
        return (
            self.map_at(steps[-1], [name], "Blank water was not sampled then.")
            if steps.size
            else []
        )

    def map_at(self, step: int, names: list[str], text: str) -> list[Section]:
        """Of some variables at one time."""
        layers = [map_layer(name, self.water[name].isel(time=[step])) for name in names]
        return self.map("Map", text, layers, _date(self.water["time"].values[step]))

    def map(self, heading: str, text: str, layers: list[MapLayer], when: str = "") -> list[Section]:
        """One section, or none if the places cannot be mapped. The `layers` hold one time."""
        drawn = field_map(layers, self.sites, [when], "time", marked=self.place)
        if drawn is None:
            return []
        return [Section(heading, f"{text} The ring marks the place shown above.", map=drawn)]

    def _through_time(self, name: str) -> Section:
        heading, column = f"{name.replace('_', ' ').capitalize()} {self.where}", self.column
        if not is_profile(column, name):
            return Section(heading, "", levels_chart(column[name]))
        shown = column.isel(time=evenly(column.sizes["time"], _MOST_TIMES))
        return Section(heading, "Grey has no data.", depth_time_chart(name, {"": shown}))

    def _profile(self, names: tuple[str, ...]) -> Section:
        levels = self.column["temperature"].count("depth").values
        step = np.flatnonzero(levels >= _NEARLY_FULL * levels.max())[-1]
        cast = self.column.isel(time=step)
        when = f"{self.where}, {_date(self.column['time'].values[step])}"
        if levels[step] > 1:
            return Section(f"Profile {when}", "", cast_chart(cast, names))
        values = {FIELD_STYLES[name].label: [f"{float(cast[name].max()):.2f}"] for name in names}
        return Section(f"Water {when}", table=pd.DataFrame(values))


def _date(time: np.generic) -> str:
    return str(time)[:10] if isinstance(time, np.datetime64) else f"step {time}"
