"""The columns that a fitted vortex adds to each crossing, with their 80% intervals."""

from typing import Any

import gsw
import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from clinecast.core.track import has_fouled_salinity
from clinecast.eddies.catalogue.crossings import crossing_days, within
from clinecast.eddies.catalogue.lens_casts import (
    EDDY_DRIFT_KM_PER_DAY,
    LensCasts,
    NoVortexFit,
    Passage,
    TrackArrays,
    lens_casts,
)
from clinecast.eddies.catalogue.track_regression import TrackRegression, check_signal
from clinecast.eddies.catalogue.vortex_fit import Vortices, fit_vortices

FITTED, FOULED = "fitted", "fouled sensor"
_QUANTILES = {"": 0.5, "_lower": 0.1, "_upper": 0.9}
_DECIMALS = {
    "radius": 1,
    "swirl_speed": 3,
    "rossby_number": 3,
    "core_salinity": 3,
    "core_density": 3,
    "heat_anomaly": 2,
    "freshwater_anomaly": 3,
    "centre_offset": 1,
}
PHYSICS_COLUMNS: dict[str, Any] = {
    "vortex_fit": str,
    **{name + end: float for name in _DECIMALS for end in _QUANTILES},
    "swirl_depth": float,
    "centre_side": object,
    "centre_longitude": float,
    "centre_latitude": float,
    "centre_error": float,
}

_LEAST_CASTS = 3
"""Inside the crossing. Two cannot tell a narrow, strong eddy from a wide, weak one."""
_WATCH_CIRCLE_KM = 1.0
"""A mooring swings this far."""
_LEAST_LATITUDE_DEG = 5.0
"""Nearer the equator, the Coriolis force is too weak and too uneven for this balance."""
_WIDEST_INTERVAL = 4.0
"""A radius whose upper end is more times its lower end than this is not fixed by the casts."""
_WIDEST_CROSSING = 3.0
"""In radii. Casts inside that lie further apart than this are not explained by the fit."""
_SURE_OF_SIDE = 0.95
# Errors that no cast shows, as spreads of the logarithm: a profile that is none of those fitted,
# swirl above and below the depths that were read, and a core's water that ends unlike its pressure.
_RADIUS_ERROR, _SWIRL_ERROR, _CONTENT_ERROR = 0.08, 0.12, 0.25
_FITTED_CORE_ERROR, _LISTED_CORE_ERROR = 0.12, 0.2
"""Of the core's depth, as a share of the thickness."""
_SENSOR_ERROR = 0.005
"""In salinity, and near enough in kg/m3."""
_J_PER_PJ, _M3_PER_MILLION = 1e15, 1e6


def with_physics(track: xr.Dataset, crossings: pd.DataFrame) -> pd.DataFrame:
    """`crossings` of a screened Track, with `PHYSICS_COLUMNS` added. What is not fixed is NaN.

    It reads `start`, `centre`, `end`, `core_depth`, `thickness` and `polarity`.
    """
    drift = TrackArrays(track)
    start, centre, end = crossing_days(crossings)
    core_m, thickness_m = crossings.core_depth.to_numpy(), crossings.thickness.to_numpy()
    signs = np.where(crossings.polarity == "cyclone", -1, 1)
    margin = (end - start) / 4
    disturbed = within(drift.days, start - margin, end + margin)
    fouled_casts = within(drift.days[has_fouled_salinity(track)], start, end).sum(0)
    passages = map(Passage, start, centre, end, core_m, thickness_m, signs)
    rows = []
    for number, passage in enumerate(passages):
        others = np.abs(core_m - passage.core_m) < thickness_m + passage.thickness_m
        others[number] = False
        # The sound casts of such a crossing may all lie at its rim.
        if fouled_casts[number]:
            rows.append({"vortex_fit": FOULED})
        else:
            rows.append(_row(drift, passage, disturbed @ others))
    physics = pd.DataFrame(rows, crossings.index, list(PHYSICS_COLUMNS)).astype(PHYSICS_COLUMNS)
    return crossings.assign(**physics)


def _row(drift: TrackArrays, passage: Passage, elsewhere: np.ndarray) -> dict[str, Any]:
    if not (passage.thickness_m > 0 and passage.core_m > 0):
        return {"vortex_fit": "no thickness"}
    row: dict[str, Any] = {}
    core_m, error_m = passage.core_m, _LISTED_CORE_ERROR * passage.thickness_m
    try:
        casts = lens_casts(drift, passage, elsewhere, _LEAST_CASTS)
        check_signal(casts, passage.sign)
        core_m, error_m = casts.bell.core_m, _FITTED_CORE_ERROR * passage.thickness_m
        row["swirl_depth"] = round(core_m, 1)
        row |= _vortex_columns(casts, passage.sign)
    except NoVortexFit as reason:
        row["vortex_fit"] = str(reason)
    return row | _core_water(drift, passage, core_m, error_m)


def _core_water(
    drift: TrackArrays, passage: Passage, core_m: float, error_m: float
) -> dict[str, Any]:
    """Practical salinity and potential density in the middle casts. They need no positions."""
    inside = np.flatnonzero((drift.days >= passage.start) & (drift.days <= passage.end))
    inside = inside[np.argsort(np.abs(drift.days[inside] - passage.centre), kind="stable")]
    salinity, temperature = drift.water(inside, core_m + error_m * np.arange(-2, 3))
    seen = np.flatnonzero(np.isfinite(temperature[:, 1:-1]).all(1))
    if not seen.size:
        return {}
    middle = seen[: max(2, len(seen) // 3)]
    row: dict[str, Any] = {}
    for name, values in (
        ("core_salinity", gsw.SP_from_SR(salinity[middle])),
        ("core_density", gsw.sigma0(salinity[middle], temperature[middle])),
    ):
        _, above, core, below, _ = values.mean(0)
        error = np.sqrt(((below - above) / 2) ** 2 + values[:, 2].var() + _SENSOR_ERROR**2)
        # Where the profile bends, an even spread would reach beyond any water that is there.
        ends = np.nanquantile(values, [0, 1]) + _SENSOR_ERROR * np.array([-2, 2])
        row |= _interval(name, np.clip(core + error * ndtri(list(_QUANTILES.values())), *ends))
    return row


def _vortex_columns(casts: LensCasts, sign: int) -> dict[str, Any]:
    if not np.isfinite(casts.place_km).all():
        raise NoVortexFit("no positions")
    plane = _TrackPlane(casts)
    crossed_km, days = plane.track_km[casts.inside], casts.days[casts.inside]
    span_km = np.abs(crossed_km[:, None] - crossed_km).max()
    if span_km <= max(EDDY_DRIFT_KM_PER_DAY * np.ptp(days), _WATCH_CIRCLE_KM):
        # The eddy came to the platform, at a speed that nothing here measures.
        raise NoVortexFit("platform at rest")
    latitude = plane.degrees(0j)[1]
    if abs(latitude) < _LEAST_LATITUDE_DEG:
        raise NoVortexFit("near the equator")
    coriolis = float(gsw.f(latitude))
    fit = fit_vortices(
        casts,
        plane.track_km,
        chord_km=span_km * (1 + 1 / len(days)),
        sign=sign,
        coriolis=coriolis,
    )
    radius_m = 1000 * fit.radius_km * np.exp(_RADIUS_ERROR * fit.errors[0])
    swirl = fit.swirl_m_s * np.exp(_SWIRL_ERROR * fit.errors[1])
    _, least_m, most_m = _quantiles(fit, radius_m)
    if most_m > _WIDEST_INTERVAL * least_m:
        raise NoVortexFit("size not fixed")
    if span_km > _WIDEST_CROSSING * most_m / 1000 + EDDY_DRIFT_KM_PER_DAY * np.ptp(days):
        raise NoVortexFit("not one vortex")

    def content(per_m2: np.ndarray) -> np.ndarray:
        axis, error, _ = TrackRegression(casts, per_m2).fit(fit.strength)
        area_m2 = np.pi * radius_m**2 * np.exp(_CONTENT_ERROR * fit.errors[3])
        return (axis + error * fit.errors[2]) * fit.mean_strength * area_m2

    samples = {
        "radius": radius_m / 1000,
        "swirl_speed": swirl,
        "rossby_number": swirl / (abs(coriolis) * radius_m),
        "heat_anomaly": content(casts.heat_j_m2) / _J_PER_PJ,
        "freshwater_anomaly": content(casts.freshwater_m) / _M3_PER_MILLION,
        "centre_offset": np.abs(fit.centre_km),
    }
    row = {"vortex_fit": FITTED} | _centre(fit, plane)
    for name, values in samples.items():
        row |= _interval(name, _quantiles(fit, values))
    return row


class _TrackPlane:
    """Complex km from the buoy's place at the crossing's centre: ahead, and to the left."""

    def __init__(self, casts: LensCasts) -> None:
        self._origin = np.array([np.interp(0, casts.days, axis) for axis in casts.place_km.T])
        up = self._origin / np.linalg.norm(self._origin)
        # The main axis of the casts inside, which a buoy that doubles back has too.
        crossed = casts.place_km[casts.inside]
        ahead = np.linalg.svd(crossed - crossed.mean(0))[2][0]
        ahead = ahead if ahead @ (crossed[-1] - crossed[0]) >= 0 else -ahead
        self._axes = ahead + 1j * np.cross(up, ahead)
        self.track_km = (casts.place_km - self._origin) @ self._axes

    def degrees(self, place_km: complex) -> tuple[float, float]:
        """Longitude and latitude."""
        x, y, z = self._origin + (np.conj(place_km) * self._axes).real
        return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def _centre(fit: Vortices, plane: _TrackPlane) -> dict[str, Any]:
    """Where the side is unknown, the centre is put on the track, between the two places."""
    left = fit.weight @ (fit.centre_km.imag > 0)
    centre_km = complex(fit.weight @ fit.centre_km)
    if max(left, 1 - left) >= _SURE_OF_SIDE:
        side = "left" if left > 0.5 else "right"
    else:
        side, centre_km = "unknown", complex(centre_km.real)
    longitude, latitude = plane.degrees(centre_km)
    error_km = _quantiles(fit, np.abs(fit.centre_km - centre_km), [0.8])[0]
    return {
        "centre_side": side,
        "centre_longitude": round(longitude, 4),
        "centre_latitude": round(latitude, 4),
        "centre_error": round(error_km, 1),
    }


def _quantiles(fit: Vortices, values: np.ndarray, shares: list[float] | None = None) -> np.ndarray:
    shares = shares or list(_QUANTILES.values())
    return np.quantile(values, shares, weights=fit.weight, method="inverted_cdf")


def _interval(name: str, quantiles: np.ndarray) -> dict[str, Any]:
    rounded = np.round(quantiles, _DECIMALS[name])
    return {name + end: value for end, value in zip(_QUANTILES, rounded, strict=True)}
