"""The forecast protocol: the records and ERSST boxes, their training years and their starts."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.panel import Panel

RECORDS = ("yellow_sea", "korea_strait", "equatorial_pacific", "black_sea")
_BOTH = ("temperature", "salinity")
POOL = {
    "yellow_sea": _BOTH,
    "korea_strait": _BOTH,
    "equatorial_pacific": ("temperature",),
    "black_sea": ("temperature",),
    "scotian_shelf": _BOTH,
    "hawaii": ("temperature",),
    "cariaco": _BOTH,
    "port_hacking": ("temperature",),
    "bc_lighthouses": _BOTH,
    "vancouver_shelf": _BOTH,
}
"""The rows of the pool. Black Sea salinity is left out: it is all drift."""
TRAINING_SHARE = 0.7

BOXES = {
    "Kuroshio Extension": (36, 160),
    "Gulf of Alaska": (48, 214),
    "West Pacific warm pool": (6, 156),
    "East equatorial Pacific": (0, 240),
    "Tasman Sea": (-38, 162),
    "Southeast Pacific": (-30, 260),
    "Subpolar North Atlantic": (54, 330),
    "Tropical North Atlantic": (16, 316),
    "South Atlantic": (-26, 350),
    "Arabian Sea": (12, 64),
    "South Indian Ocean": (-24, 86),
    "Southern Ocean": (-50, 30),
}
"""Centres in degrees north and east. Spread over the ice-free basins before any was scored."""
BOX_REACH_DEG = 4
"""From the centre, which gives five by five of ERSST's cells."""
LAST_ERSST_TRAINING_YEAR = "2000"
SEA_LEVEL_DEGC_PER_M = 10.0
"""Gives sea level about the spread of the thermocline's temperature, which it stands for."""


def record_path(name):
    return Path(os.environ["CLINECAST_DATA"], "records", f"{name}.nc")


def climate_path(file):
    return Path(os.environ["CLINECAST_DATA"], "climate", file)


def panel_of(record):
    """Without clinecast's readers and screens, so that truth is the file as it is."""
    names = tuple(name for name in MEASURED if name in record)
    record = record.transpose("time", ..., "depth")
    values = np.stack([record[name].values for name in names], -1)
    values = values.reshape(len(values), -1, *values.shape[-2:])
    months = (record.time.dt.year * 12 + record.time.dt.month - 1).values.tolist()
    lat, lon = (each.values.ravel() for each in xr.broadcast(record.lat, record.lon))
    axis = MonthAxis(months[0], months[1] - months[0])
    return Panel(values, axis, names, record.depth.values, lat, lon)


def load_panel(name):
    return panel_of(xr.load_dataset(record_path(name)))


def training_steps(count):
    return int(TRAINING_SHARE * count)


def last_training_step(panel):
    return training_steps(len(panel.values)) - 1


def scored_starts(panel):
    """Every step from the end of training whose twelve months fit in the record."""
    return np.arange(last_training_step(panel), len(panel.values) - panel.axis.per_year)


@dataclass(frozen=True)
class Case:
    """A record to hindcast, and which of its variables and steps are scored."""

    name: str
    record: xr.Dataset
    variables: tuple[str, ...]
    training_steps: int
    year_ahead: int = 1
    """Whose leads are scored. Forecasts run to its end."""

    @classmethod
    def of_record(cls, name):
        record = xr.load_dataset(record_path(name))
        return cls(name, record, POOL[name], training_steps(record.sizes["time"]))

    @cached_property
    def panel(self):
        return panel_of(self.record)

    @property
    def leads(self):
        return self.year_ahead * self.panel.axis.per_year

    @property
    def starts(self):
        return np.arange(self.training_steps - 1, self.record.sizes["time"] - self.leads)

    @property
    def targets(self):
        return self.panel.axis.targets(self.starts, self.leads)

    def within_training(self):
        """The same protocol inside the training years, on which designs may be chosen."""
        return self._cut(slice(self.training_steps))

    def last_years(self, years):
        return self._cut(slice(-years * self.panel.axis.per_year, None))

    def single_columns(self):
        for at in range(self.record.sizes["station"]):
            yield replace(self, record=self.record.isel(station=[at]))

    def _cut(self, steps):
        record = self.record.isel(time=steps)
        return replace(self, record=record, training_steps=training_steps(record.sizes["time"]))


def box_cases(file="ersst5.nc", variable="sst"):
    """Of ERSST, or of another global field that then stands for a temperature."""
    with xr.open_dataset(climate_path(file)) as dataset:
        globe = dataset[variable].load().sortby("lat").expand_dims(depth=[0.0], axis=1)
    known_steps = globe.sel(time=slice(LAST_ERSST_TRAINING_YEAR)).sizes["time"]
    for name, centre in BOXES.items():
        lat, lon = (slice(deg - BOX_REACH_DEG, deg + BOX_REACH_DEG) for deg in centre)
        box = globe.sel(lat=lat, lon=lon).astype(np.float32).to_dataset(name="temperature")
        yield Case(name, box, ("temperature",), known_steps)
