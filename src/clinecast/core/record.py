"""The Record: fixed places through time, on (`time`, `depth`, *places)."""

import math
import re
from collections.abc import Hashable

import numpy as np
import xarray as xr

from clinecast.core.months import DAY

TEMPERATURE_KINDS = {
    "in_situ": "sea_water_temperature",
    "potential": "sea_water_potential_temperature",
    "conservative": "sea_water_conservative_temperature",
}
ATTRS: dict[str, dict[str, str]] = {
    "temperature": {"standard_name": "sea_water_temperature", "units": "degC"},
    "salinity": {"standard_name": "sea_water_practical_salinity", "units": "1"},
    "time": {"standard_name": "time"},
    "depth": {"standard_name": "depth", "units": "m", "positive": "down"},
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
    "station": {"long_name": "station name"},
    "sea_floor_depth": {"standard_name": "sea_floor_depth_below_sea_surface", "units": "m"},
    "observed_time": {"long_name": "mean time of the casts in the step"},
}
MEASURED = ("temperature", "salinity")
FORECAST_START = "forecast_start"
"""The attribute that dates the last step seen, in a Record that was read from a forecast."""


def variables(record: xr.Dataset) -> list[str]:
    """`temperature` and, if the Record has it, `salinity`."""
    return [name for name in MEASURED if name in record]


def place_dims(record: xr.Dataset) -> tuple[Hashable, ...]:
    """The horizontal dimensions: two, one or none."""
    return tuple(dim for dim in record.temperature.dims if dim not in ("time", "depth", "member"))


def temperature_kind(record: xr.Dataset) -> str:
    """One of "in_situ", "potential" and "conservative"."""
    return kind_of_standard_name(record.temperature.attrs.get("standard_name", ""))


def kind_of_standard_name(standard_name: str) -> str:
    """Any temperature that is not called potential or conservative is in situ."""
    kinds = {name: kind for kind, name in TEMPERATURE_KINDS.items()}
    return kinds.get(standard_name, "in_situ")


def label(record: xr.Dataset) -> str:
    """What to call the input in a message."""
    return str(record.encoding.get("label") or record.attrs.get("input_files") or "the dataset")


def notes(record: xr.Dataset) -> list[str]:
    """What was assumed or dropped on the way here."""
    return str(record.attrs.get("notes", "")).splitlines()


def with_note(record: xr.Dataset, *texts: str) -> xr.Dataset:
    """`record` with more notes, each kept once."""
    lines = dict.fromkeys([*notes(record), *texts])
    return record.assign_attrs(notes="\n".join(lines)) if lines else record


def station_key(name: str) -> str:
    """What the spellings of one station share: "HL2", "hl 2" and "HL-02" all give "hl2"."""
    return re.sub(r"(?<=[^\W\d_])[ _.-]*0*(?=\d)", "", name.strip().casefold())


def usual_spacing_days(times: np.ndarray) -> float:
    """The median gap between increasing times; NaN for a single time."""
    return float(np.median(np.diff(times) / DAY)) if len(times) > 1 else math.nan
