"""How each variable is titled and coloured."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from clinecast.report.charts.colours import ColourScale
from clinecast.report.maps.field_map import MapLayer

_LEAST_ANOMALY_LIMIT = 0.05


class FieldStyle(NamedTuple):
    title: str
    unit: str
    colours: str
    """The name of a cmocean map."""
    decimals: int
    """On a map."""

    @property
    def label(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


FIELD_STYLES = {
    "temperature": FieldStyle("Temperature", "°C", "thermal", 1),
    "temperature_anomaly": FieldStyle("Temperature anomaly", "°C", "balance", 2),
    "salinity": FieldStyle("Practical salinity", "", "haline", 2),
    "salinity_anomaly": FieldStyle("Salinity anomaly", "", "balance", 2),
    "sound_speed": FieldStyle("Sound speed", "m/s", "speed", 1),
    "thermocline_depth": FieldStyle("Thermocline depth", "m", "deep", 0),
    "mixed_layer_depth": FieldStyle("Mixed layer depth", "m", "deep", 0),
}


def colour_scale(name: str, *fields: np.ndarray) -> ColourScale:
    """One scale for several plots of the variable `name`. Anomalies centre on zero."""
    values = np.concatenate([field[np.isfinite(field)] for field in fields])
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    if name.endswith("anomaly"):
        high = max(-low, high, _LEAST_ANOMALY_LIMIT)
        low = -high
    elif low == high:
        low, high = low - 0.5, high + 0.5
    style = FIELD_STYLES[name]
    return ColourScale(style.label, style.colours, low, high)


def map_layer(name: str, field: xr.DataArray, unskilled: xr.Variable | None = None) -> MapLayer:
    """Of the variable `name`."""
    title, unit, colours, decimals = FIELD_STYLES[name]
    return MapLayer(title, field, unit, colours, decimals, name.endswith("anomaly"), unskilled)
