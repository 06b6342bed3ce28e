"""A Track's density surfaces against the water that the buoy met before and after each cast."""

import math
from dataclasses import dataclass

import gsw
import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import USUAL_KM_PER_DAY, along_track_km, days_since_1970, position_km
from clinecast.eddies.buoy_track import check_track
from clinecast.eddies.catalogue.isopycnals import (
    LEVEL_DBAR,
    displacement,
    layer_means,
    median,
    on_whole_dbar,
)

LEAST_LEVELS = 15
"""A cast needs density at this many 4-dbar levels to show a lens."""
_BACKGROUND_KM = np.linspace(-60, 60, 25)
_BLOCK_CASTS = 64
_STRIDE_KM = 20
_KM_PER_DAY_AT_REST = 1.0
"""Water passes a stalled buoy too, so a day counts as this much drift on top of the real one."""
_BRIDGED_DAYS = 3.0
"""Between fixes no further apart than this, a straight line is close to the drift."""


@dataclass(frozen=True)
class DensitySection:
    """The casts that have density, on (cast, level) where not on cast alone."""

    days: np.ndarray
    lon_deg: np.ndarray
    lat_deg: np.ndarray
    placed: np.ndarray
    """Whether the cast has a position, or lies in a short gap between two."""
    profile: np.ndarray
    passed_km: np.ndarray
    """Headway plus an allowance for time: roughly how much water has gone by."""
    density: np.ndarray
    """Potential density less 1000 kg/m3."""
    temperature: np.ndarray
    """Conservative Temperature, degC."""


def make_section(track: xr.Dataset) -> DensitySection:
    """Density by TEOS-10 on 4-dbar levels."""
    check_track(track)
    salinity = gsw.SR_from_SP(layer_means(on_whole_dbar(track, "salinity")))
    in_situ = layer_means(on_whole_dbar(track, "temperature"))
    temperature = gsw.CT_from_t(salinity, in_situ, LEVEL_DBAR)
    density = gsw.sigma0(salinity, temperature)
    days, drift_km = days_since_1970(track.time), along_track_km(track)
    usable = np.isfinite(density).sum(1) >= LEAST_LEVELS
    name = track.attrs.get("platform", "input")
    if not usable.any():
        raise InputError(
            f"{name}: expected casts with temperature and salinity over at least 60 of the top "
            "300 dbar, at most 8 dbar apart, found none. Give finer or deeper casts."
        )
    fixed = np.isfinite(track.lon.values + track.lat.values)
    if not (fixed & usable).any():
        raise InputError(f"{name}: expected the casts' positions, found none. Add them.")
    placed = _placed(days, fixed)
    headway_km = _assume_headway(_headway_km(track, drift_km), days, placed)
    return DensitySection(
        days=days[usable],
        lon_deg=track.lon.values[usable],
        lat_deg=track.lat.values[usable],
        placed=placed[usable],
        profile=track.profile.values[usable],
        passed_km=(headway_km + _KM_PER_DAY_AT_REST * (days - days[0]))[usable],
        density=density[usable].astype(np.float32),
        temperature=temperature[usable].astype(np.float32),
    )


def _placed(days: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    last_fix = np.maximum.accumulate(np.where(fixed, days, -np.inf))
    next_fix = np.minimum.accumulate(np.where(fixed, days, np.inf)[::-1])[::-1]
    return next_fix - last_fix <= _BRIDGED_DAYS


def _assume_headway(headway_km: np.ndarray, days: np.ndarray, placed: np.ndarray) -> np.ndarray:
    """Where positions are unknown, the buoy is taken to make at least its usual headway."""
    steps_km, gaps, known = np.diff(headway_km), np.diff(days), placed[:-1] & placed[1:]
    # The usual drift stands in for the buoy's own while little of that has been seen.
    km_per_day = (steps_km[known].sum() + USUAL_KM_PER_DAY * _BRIDGED_DAYS) / (
        gaps[known].sum() + _BRIDGED_DAYS
    )
    unseen_km = np.where(known, 0, np.maximum(km_per_day * gaps - steps_km, 0))
    return headway_km + np.append(0, np.cumsum(unseen_km))


def _headway_km(track: xr.Dataset, drift_km: np.ndarray) -> np.ndarray:
    """Distance walked with dividers wider than an eddy, so that loops within one add nothing."""
    fixed = np.isfinite(track.lon.values + track.lat.values)
    points = position_km(track.lon.values[fixed], track.lat.values[fixed]).tolist()
    anchor, at_km, made_km = points[0], [0.0], [0.0]
    for count, (point, km) in enumerate(zip(points, drift_km[fixed], strict=True), 1):
        stride = math.dist(anchor, point)
        if stride >= _STRIDE_KM or count == len(points):
            anchor = point
            at_km.append(km)
            made_km.append(made_km[-1] + stride)
    return np.interp(drift_km, at_km, made_km)


def anomalies(
    section: DensitySection, calm: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Displacement (m, positive down) and temperature anomaly (degC) on (cast, level).

    The background is the median of the `calm` casts within 60 km either way. It is sampled evenly
    in distance, so a stalled buoy does not outvote its surroundings, and a median keeps a front
    as a step, where a mean would leave a lobe on each side.
    """
    pool = np.arange(len(section.days)) if calm is None else np.flatnonzero(calm)
    # Closing the gaps that crossings leave keeps the window balanced about each of them.
    step_km = np.diff(section.passed_km, prepend=0)
    closed_km = np.cumsum(step_km if calm is None else step_km * calm)
    pool_km = closed_km[pool]
    wanted_km = closed_km[:, None] + _BACKGROUND_KM
    # Past an end of the drift, the window folds back rather than repeat the last cast.
    wanted_km = pool_km[0] + np.abs(wanted_km - pool_km[0])
    wanted_km = pool_km[-1] - np.abs(pool_km[-1] - wanted_km)
    nearest = pool[np.rint(np.interp(wanted_km, pool_km, np.arange(len(pool)))).astype(int)]
    fields = (section.density, section.temperature)
    blocks = []
    for first in range(0, len(nearest), _BLOCK_CASTS):
        casts = slice(first, first + _BLOCK_CASTS)
        usual = [median(field[nearest[casts]].swapaxes(1, 2)) for field in fields]
        blocks.append(displacement(fields[0][casts, None], fields[1][casts, None], *usual))
    shift_m, warmth = (np.concatenate(part)[:, 0] for part in zip(*blocks, strict=True))
    return shift_m, warmth
