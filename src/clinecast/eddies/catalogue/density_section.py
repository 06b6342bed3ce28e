"""A Track's density and temperature on even levels, with how much water has passed each cast."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import gsw
import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.track import (
    FOULED_SALINITY,
    USUAL_KM_PER_DAY,
    along_track_km,
    days_since_1970,
    has_fouled_salinity,
    position_km,
)
from clinecast.eddies.buoy_track import check_track
from clinecast.eddies.catalogue.isopycnals import (
    LEVEL_DBAR,
    LEVEL_M,
    M_PER_DBAR,
    MIXED_LAYER_KG_M3,
    layer_means,
    on_whole_dbar,
)
from clinecast.eddies.catalogue.search_coverage import is_moored

LEAST_LEVELS = 15
"""A cast needs density at this many 4-dbar levels to show a lens."""
_STRIDE_KM = 20
_KM_PER_DAY_AT_REST = 1.0
"""Water passes a stalled buoy too, so a day counts as this much drift on top of the real one."""
_KM_PER_DAY_PAST_A_MOORING = 2.5
"""About 3 cm/s, a usual current in the Arctic halocline."""
_DEEP_STEP_DBAR = 16
_DEEP_LEVEL_DBAR = np.arange(18.0, 750, _DEEP_STEP_DBAR)
"""Coarse levels, as far down as an ITP goes."""
_DEEP_CAST_DBAR = 450
"""A cast must reach this to show the underside of a deep core."""
_SHALLOWEST_DEEP_CORE_M = 200
_STEADY_DBAR = 550
_STEADY_SALINITY, _STEADY_SALINITY_PER_DEGC = 0.02, 0.15
"""How far salinity below `_STEADY_DBAR` may truly stray: by itself, and with temperature."""
_OFFSET_WINDOW = "60D"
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
    cast: np.ndarray
    """Where each cast stands among the Track's."""
    salinity_offset: np.ndarray
    """The sensor's error in salinity, which has been taken out of `density`."""
    fouled: np.ndarray
    """Whether the screen set the cast's salinity aside. Its offset is only part of its error."""
    moored: bool
    """Whether the platform stays in one place, so that the water must come to it."""
    level_m: np.ndarray = field(default_factory=LEVEL_M.copy)
    mixed_kg_m3: float = MIXED_LAYER_KG_M3
    shallowest_core_m: float = 0.0
    """Cores above this are left to a section with finer levels."""

    @property
    def step_m(self) -> float:
        """From one level to the next."""
        return float(self.level_m[1] - self.level_m[0])

    def position_deg(self, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Longitude and latitude at `days`, or NaN where they are not known."""
        return self._path.at(days)

    @cached_property
    def _path(self) -> "_PolarPath":
        return _PolarPath(self)


class _PolarPath:
    """The drift on a plane about the nearer pole, where straight lines between fixes are sound."""

    def __init__(self, section: DensitySection) -> None:
        fixed = np.isfinite(section.lon_deg + section.lat_deg)
        lon_deg, lat_deg = section.lon_deg[fixed], section.lat_deg[fixed]
        self._pole = np.sign(lat_deg[0]) or 1
        self._fix_days = section.days[fixed]
        self._fixes = (90 - self._pole * lat_deg) * np.exp(1j * np.radians(lon_deg))
        self._cast_days = section.days
        self._unplaced = (~section.placed).astype(float)

    def at(self, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        point = np.interp(days, self._fix_days, self._fixes)
        point[np.interp(days, self._cast_days, self._unplaced) > 0] = np.nan
        return np.angle(point, deg=True), self._pole * (90 - np.abs(point))


def make_sections(track: xr.Dataset) -> list[DensitySection]:
    """Density by TEOS-10 on 4-dbar levels; then on coarse ones to 746 dbar, if casts go deep."""
    check_track(track)
    days = days_since_1970(track.time)
    fouled = has_fouled_salinity(track)
    if fouled.any():
        track = track.assign(salinity=track.salinity.fillna(track[FOULED_SALINITY]))
    deep_salinity, deep_degc = (_coarse(track, name) for name in ("salinity", "temperature"))
    offset = _salinity_offset(track, deep_salinity, deep_degc)[:, None]
    # A fouled cast is of no use unless deep water shows how far off it is.
    offset[fouled & (offset[:, 0] == 0)] = np.nan
    density, temperature = _seawater(
        layer_means(on_whole_dbar(track, "salinity")) - offset,
        layer_means(on_whole_dbar(track, "temperature")),
        LEVEL_DBAR,
    )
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
    moored = is_moored(track)
    placed = _placed(days, fixed) | moored
    if moored:
        passed_km = _KM_PER_DAY_PAST_A_MOORING * (days - days[0])
    else:
        headway_km = _assume_headway(_headway_km(track, along_track_km(track)), days, placed)
        passed_km = headway_km + _KM_PER_DAY_AT_REST * (days - days[0])

    def section_of(
        casts: np.ndarray, density: np.ndarray, temperature: np.ndarray
    ) -> DensitySection:
        return DensitySection(
            days=days[casts],
            lon_deg=track.lon.values[casts],
            lat_deg=track.lat.values[casts],
            placed=placed[casts],
            profile=track.profile.values[casts],
            passed_km=passed_km[casts],
            density=density[casts],
            temperature=temperature[casts],
            cast=np.flatnonzero(casts),
            salinity_offset=offset[casts, 0],
            fouled=fouled[casts],
            moored=moored,
        )

    upper = section_of(usable, density, temperature)
    density, temperature = _seawater(deep_salinity - offset, deep_degc, _DEEP_LEVEL_DBAR)
    deep = np.isfinite(density[:, _DEEP_LEVEL_DBAR >= _DEEP_CAST_DBAR]).any(1)
    if (deep & fixed).sum() < 2:
        return [upper]
    # A cast that stalled has no mixed layer to leave out: its lightest water is wanted too.
    level_m = (_DEEP_LEVEL_DBAR * M_PER_DBAR).astype(np.float32)
    coarse = replace(
        section_of(deep, density, temperature),
        level_m=level_m,
        mixed_kg_m3=0.0,
        shallowest_core_m=_SHALLOWEST_DEEP_CORE_M,
    )
    return [upper, coarse]


def _seawater(
    practical_salinity: np.ndarray, in_situ_degc: np.ndarray, dbar: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    salinity = gsw.SR_from_SP(practical_salinity)
    temperature = gsw.CT_from_t(salinity, in_situ_degc, dbar)
    return gsw.sigma0(salinity, temperature).astype(np.float32), temperature.astype(np.float32)


def _coarse(track: xr.Dataset, name: str) -> np.ndarray:
    """Means about each of the deep section's levels."""
    above_dbar = _DEEP_LEVEL_DBAR - track.pressure.values[:, None]
    half_step = _DEEP_STEP_DBAR / 2
    members = ((above_dbar > -half_step) & (above_dbar <= half_step)).astype("f4")
    values = track[name].transpose("profile", "pressure").values
    seen = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return (np.where(seen, values, 0) @ members) / (seen.astype("f4") @ members)


def _salinity_offset(track: xr.Dataset, salinity: np.ndarray, degc: np.ndarray) -> np.ndarray:
    """Each cast's sensor offset, where it reaches deep water, whose salinity hardly changes.

    Left in, an offset lowers surfaces more the deeper they lie, much as a lens does.
    """
    steady = _DEEP_LEVEL_DBAR >= _STEADY_DBAR

    def departure(values: np.ndarray) -> np.ndarray:
        deep = pd.DataFrame(values[:, steady], track.time.to_index())
        return (deep - deep.rolling(_OFFSET_WINDOW, center=True).median()).mean(axis=1).to_numpy()

    offset = departure(salinity)
    natural = _STEADY_SALINITY + _STEADY_SALINITY_PER_DEGC * np.abs(departure(degc))
    return np.where(np.abs(offset) > natural, offset, 0)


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
