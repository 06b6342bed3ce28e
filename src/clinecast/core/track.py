"""The Track: casts of one moving platform, on `profile` and `pressure`."""

from types import ModuleType
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.dates import DAY_S
from clinecast.core.errors import InputError
from clinecast.core.months import DAY
from clinecast.core.record import ATTRS, MEASURED

EARTH_RADIUS_KM = 6371.0
KM_PER_DEG = EARTH_RADIUS_KM * np.pi / 180
"""Along a great circle, such as a meridian."""
DEEPEST_DBAR = 12_000
MOST_CELLS = 200_000_000
"""Casts times levels: ten times what the busiest buoy has gathered."""
FASTEST_KM_PER_DAY = 100.0
"""Over a metre a second, which drifting ice does not keep up."""
USUAL_KM_PER_DAY = 6.0
FIX_ERROR_KM = 2.0
FOULED_SALINITY = "fouled_salinity"
"""What the screen took out of `salinity`, if a sensor was fouled."""
_UNCOUNTED = "The input did not number its casts."

_ATTRIBUTES: dict[str, dict[str, str]] = {
    **{name: ATTRS[name] for name in (*MEASURED, "time", "lon", "lat")},
    "east_velocity": {"standard_name": "eastward_sea_water_velocity", "units": "m s-1"},
    "north_velocity": {"standard_name": "northward_sea_water_velocity", "units": "m s-1"},
    "pressure": {"standard_name": "sea_water_pressure", "units": "dbar", "positive": "down"},
    "profile": {"long_name": "cast number"},
}


def is_track(dataset: xr.Dataset) -> bool:
    """Whether `dataset` has a Track's dimensions."""
    return {"profile", "pressure"} <= set(dataset.dims)


def is_counted(track: xr.Dataset) -> bool:
    """Whether `profile` holds the input's own cast numbers."""
    return track.profile.attrs.get("comment") != _UNCOUNTED


def has_fouled_salinity(track: xr.Dataset) -> np.ndarray:
    """Marks the casts of a screened Track that have `FOULED_SALINITY`."""
    if FOULED_SALINITY not in track:
        return np.zeros(track.sizes["profile"], bool)
    return track[FOULED_SALINITY].notnull().any("pressure").values


def mostly_rises(days: np.ndarray) -> bool:
    """Whether casts are in order of time, but for what a few bad clocks would explain."""
    backwards = np.diff(days) < 0
    return bool(backwards.sum() <= max(1, 0.2 * len(backwards)))


def make_track(
    *,
    time: np.ndarray,
    lon_deg: np.ndarray,
    lat_deg: np.ndarray,
    pressure_dbar: np.ndarray,
    values: dict[str, np.ndarray],
    profile: np.ndarray | None = None,
) -> xr.Dataset:
    """A Track, in order of time, from `values` on (cast, level). Temperature is in situ."""
    coordinates = {
        "profile": ("profile", np.arange(1, len(time) + 1) if profile is None else profile),
        "pressure": ("pressure", np.asarray(pressure_dbar, float)),
        "time": ("profile", np.asarray(time, "datetime64[ns]")),
        "lon": ("profile", np.asarray(lon_deg, float)),
        "lat": ("profile", np.asarray(lat_deg, float)),
    }
    cells = {n: (("profile", "pressure"), np.asarray(v, np.float32)) for n, v in values.items()}
    track = xr.Dataset(cells, coordinates)
    for name, variable in track.variables.items():
        variable.attrs.update(_ATTRIBUTES.get(str(name), {}))
    if profile is None:
        track.profile.attrs["comment"] = _UNCOUNTED
    order = np.argsort(track.time.values, kind="stable")
    return track if (np.diff(order) > 0).all() else track.isel(profile=order)


def track_from_samples(
    *,
    time: np.ndarray,
    lon_deg: np.ndarray,
    lat_deg: np.ndarray,
    cast: np.ndarray,
    pressure_dbar: np.ndarray,
    values: dict[str, np.ndarray],
    profile: np.ndarray | None = None,
) -> xr.Dataset:
    """A Track from loose samples, averaged into the nearest whole dbar and never interpolated.

    `time`, `lon_deg`, `lat_deg` and `profile` have an entry a cast. `pressure_dbar`, `values` and
    `cast`, the position of a sample's cast in those four, have an entry a sample.
    """
    wet = (pressure_dbar >= -0.5) & (pressure_dbar <= DEEPEST_DBAR)
    whole_dbar = np.floor(pressure_dbar[wet] + 0.5).astype(np.intp)
    is_level = np.bincount(whole_dbar) > 0
    shape = (len(time), int(is_level.sum()))
    if shape[0] * shape[1] > MOST_CELLS:
        raise InputError(
            f"expected at most {MOST_CELLS:,} values in a Track, found {shape[0]:,} casts of "
            f"{shape[1]:,} levels. Give one platform, or part of its drift, at a time."
        )
    cell = cast[wet] * shape[1] + (np.cumsum(is_level) - 1)[whole_dbar]

    def binned(samples: np.ndarray) -> np.ndarray:
        seen = np.isfinite(samples)
        total = np.bincount(cell, np.where(seen, samples, 0), shape[0] * shape[1])
        with np.errstate(invalid="ignore"):
            return (total / np.bincount(cell, seen, len(total))).reshape(shape)

    return make_track(
        time=time,
        lon_deg=lon_deg,
        lat_deg=lat_deg,
        pressure_dbar=np.flatnonzero(is_level),
        values={name: binned(samples[wet]) for name, samples in values.items()},
        profile=profile,
    )


def days_since_1970(time: Any) -> np.ndarray:
    """Times as float64 days."""
    return (np.asarray(time, "datetime64[ns]") - np.datetime64(0, "s")) / DAY


def time_from_days(days: Any) -> np.ndarray:
    """The inverse of `days_since_1970`, to the nearest second."""
    return np.round(np.asarray(days, float) * DAY_S).astype("datetime64[s]")


def within_half_turn(angle_deg: Any) -> Any:
    """The same longitude, or difference of longitudes, from -180 up to 180."""
    return (angle_deg + 180) % 360 - 180


def position_km(lon_deg: Any, lat_deg: Any, xp: ModuleType = np) -> Any:
    """Earth-centred x, y and z on a last axis: they have no seam at the date line or the pole."""
    lon, lat = lon_deg * (np.pi / 180), lat_deg * (np.pi / 180)
    ring = xp.cos(lat)
    return EARTH_RADIUS_KM * xp.stack([ring * xp.cos(lon), ring * xp.sin(lon), xp.sin(lat)], -1)


def distance_km(lon_a: Any, lat_a: Any, lon_b: Any, lat_b: Any) -> np.ndarray:
    """Great-circle distance between positions in degrees."""
    chord = np.linalg.norm(position_km(lon_a, lat_a) - position_km(lon_b, lat_b), axis=-1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))


def along_track_km(track: xr.Dataset) -> np.ndarray:
    """Distance drifted at each cast. Casts with no position are placed by their time."""
    days, lon, lat = days_since_1970(track.time), track.lon.values, track.lat.values
    fixed = np.isfinite(lon + lat)
    if not fixed.any():
        return np.full(len(days), np.nan)
    lon, lat = lon[fixed], lat[fixed]
    legs = distance_km(lon[:-1], lat[:-1], lon[1:], lat[1:])
    return np.interp(days, days[fixed], np.concatenate([[0], np.cumsum(legs)]))
