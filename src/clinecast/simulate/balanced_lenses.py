"""Synthetic eddies in exact cyclogeostrophic balance, laid into any Track.

The swirl is prescribed. The pressure follows from v^2 / r + f v, and the density from that
pressure's change with depth. No formula is shared with the catalogue's fit.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import gsw
import numpy as np
import pandas as pd
import xarray as xr
from scipy.integrate import cumulative_trapezoid
from scipy.special import j1

from clinecast.core.track import along_track_km, days_since_1970, position_km
from clinecast.simulate.track_edits import marked_as_changed, with_water

Profile = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SwirlShape:
    """Speed as a share of the fastest."""

    across: Profile
    """Of distance in radii; greatest at 1."""
    down: Profile
    """Of height from the core in half thicknesses; steepest near 1."""
    taper: float = 0.0
    """How much the radius shrinks where the swirl has died away."""


SWIRL_SHAPES = {
    "gaussian": SwirlShape(lambda r: r * np.exp((1 - r**2) / 2), lambda z: np.exp(-(z**2) / 2)),
    # A solid core with an exponential skirt, flat-topped in depth.
    "exponential": SwirlShape(
        lambda r: np.minimum(r, np.exp((1 - r) / 0.8)),
        lambda z: np.exp(-0.6 * np.abs(z) ** 2.5),
        taper=0.2,
    ),
    # The first arch of J1, and still water beyond it; long tails in depth.
    "bessel": SwirlShape(
        lambda r: np.clip(j1(np.minimum(1.8412 * r, 4)) / j1(1.8412), 0, None),
        lambda z: (1 + z**2 / 5) ** -2,
        taper=0.1,
    ),
}
_RADII = np.linspace(0, 8, 321)
_GRAVITY_M_S2, _DENSITY_KG_M3, _HEAT_CAPACITY_J_KG_K = 9.82, 1027.0, 3991.868
_KM_DAY_PER_M_S = 86.4
_LIFE_DAYS = 40
"""An eddy is laid into the casts this long before and after it is passed."""


@dataclass(frozen=True)
class BalancedLens:
    """An eddy that drifts steadily while the buoy passes."""

    day: float
    """Days after the first cast at which it is abeam."""
    radius_km: float = 6.0
    swirl_m_s: float = 0.15
    cyclone: bool = False
    core_depth_m: float = 120.0
    upper_m: float = 35.0
    """From the core up to where the swirl fades fastest."""
    lower_m: float = 35.0
    offset_km: float = 0.0
    """To the left of the track."""
    drift_m_s: complex = 0j
    """Ahead, and to the left."""
    temperature_anomaly_degc: float = -0.2
    """On density surfaces, in the core."""
    shape: str = "gaussian"

    def _height(self, depth_m: np.ndarray) -> np.ndarray:
        below_m = depth_m - self.core_depth_m
        return below_m / np.where(below_m > 0, self.lower_m, self.upper_m)

    def density_anomaly(self, depth_m: np.ndarray, coriolis: float) -> np.ndarray:
        """kg/m3 on (`_RADII`, depth)."""
        shape = SWIRL_SHAPES[self.shape]
        share = shape.down(self._height(depth_m))
        speed = (
            self.swirl_m_s * share * shape.across(_RADII[:, None] / (1 - shape.taper * (1 - share)))
        )
        r_m = 1000 * self.radius_km * _RADII[:, None]
        outward = (
            speed**2 / np.maximum(r_m, 1) + (1 if self.cyclone else -1) * abs(coriolis) * speed
        )
        geopotential = cumulative_trapezoid(outward, r_m, axis=0, initial=0)
        geopotential -= geopotential[-1]
        return _DENSITY_KG_M3 / _GRAVITY_M_S2 * np.gradient(geopotential, depth_m, axis=1)

    def warmth(self, radii: np.ndarray, depth_m: np.ndarray) -> np.ndarray:
        """degC on (radius, depth). Trapped water ends near the fastest swirl."""
        across = 1 / (1 + (radii[:, None] / 1.1) ** 5)
        return self.temperature_anomaly_degc * across * np.exp(-(self._height(depth_m) ** 2))


def random_balanced_lenses(
    track: xr.Dataset, rng: np.random.Generator, *, every_km: float, shape: str
) -> list[BalancedLens]:
    """Eddies of the published sizes and speeds, `every_km` apart, that the water there can hold."""
    days, km = days_since_1970(track.time), along_track_km(track)
    path, dbar = position_km(track.lon.values, track.lat.values), track.pressure.values
    lenses, taken = [], np.full((1, 3), np.inf)
    for at_km in np.arange(rng.uniform(0.3, 1) * every_km, km[-1] - 0.3 * every_km, every_km):
        cast = int(np.searchsorted(km, at_km))
        usual = _usual_water(track, cast)
        if usual is None or not np.linalg.norm(taken - path[cast], axis=1).min() > every_km / 2:
            continue
        stratification = np.gradient(gsw.sigma0(*usual), dbar)
        coriolis = gsw.f(track.lat.values[cast])
        core_m, cyclone = _log_uniform(rng, 45, 260), rng.random() < 0.07
        for _ in range(50):
            upper_m = min(core_m * rng.uniform(0.15, 0.33), 55)
            radius_km = _log_uniform(rng, 3, 12)
            lens = BalancedLens(
                day=np.interp(at_km, km, days) - days[0],
                radius_km=radius_km,
                swirl_m_s=_log_uniform(rng, 0.05, 0.4),
                cyclone=cyclone,
                core_depth_m=core_m,
                upper_m=upper_m,
                lower_m=upper_m * rng.uniform(1, 1.8),
                offset_km=radius_km * rng.uniform(-1.5, 1.5),
                drift_m_s=rng.uniform(0, 0.035) * np.exp(2j * np.pi * rng.random()),
                temperature_anomaly_degc=rng.uniform(0.05, 0.5) * rng.choice([-1, -1, 1]),
                shape=shape,
            )
            # Stable to overturning, and to inertial instability.
            change = np.gradient(lens.density_anomaly(dbar, coriolis)[0], dbar)
            spin = lens.swirl_m_s * SWIRL_SHAPES[shape].across(_RADII[1]) / _RADII[1]
            upright = (stratification + change > 0)[np.abs(change) > 0.3 * np.abs(change).max()]
            if upright.all() and spin / (1000 * radius_km) < abs(coriolis) / 2:
                lenses.append(lens)
                taken = np.vstack([taken, path[cast]])
                break
    return lenses


def lay_balanced_lenses(
    track: xr.Dataset, lenses: Sequence[BalancedLens]
) -> tuple[xr.Dataset, pd.DataFrame]:
    """The Track with `lenses` in it, and their truth in the catalogue's names and units.

    `axis_km` and `velocity_km_day` are Earth-centred, and hold at `day`, in days since 1970.
    """
    track = track.isel(profile=np.isfinite(track.lon.values + track.lat.values))
    days, dbar = days_since_1970(track.time), track.pressure.values
    depth_m = -gsw.z_from_p(dbar, track.lat.values.mean())
    path = position_km(track.lon.values, track.lat.values)
    temperature, salinity = track.temperature.values.copy(), track.salinity.values.copy()
    rows = []
    for lens in lenses:
        day = days[0] + lens.day
        moments = day + np.array([-0.25, 0, 0.25])
        before, here, after = np.stack([np.interp(moments, days, axis) for axis in path.T], 1)
        up = here / np.linalg.norm(here)
        ahead = (after - before) / (np.linalg.norm(after - before) + 1e-9)
        left = np.cross(up, ahead)
        axis = here + lens.offset_km * left
        velocity = _KM_DAY_PER_M_S * (lens.drift_m_s.real * ahead + lens.drift_m_s.imag * left)
        radii = (
            np.linalg.norm(path - axis - np.outer(days - day, velocity), axis=1) / lens.radius_km
        )
        coriolis = gsw.f(np.degrees(np.arcsin(up[2])))
        anomaly = lens.density_anomaly(depth_m, coriolis)
        for cast in np.flatnonzero((radii < _RADII[-1]) & (np.abs(days - day) < _LIFE_DAYS)):
            ring, share = divmod(radii[cast] / _RADII[1], 1)
            heavier = (1 - share) * anomaly[int(ring)] + share * anomaly[int(ring) + 1]
            warmer = lens.warmth(radii[[cast]], depth_m)[0]
            _change_cast(temperature[cast], salinity[cast], dbar, heavier, warmer)
        rows.append(
            {
                "day": day,
                "axis_km": axis,
                "velocity_km_day": velocity,
                "polarity": "cyclone" if lens.cyclone else "anticyclone",
                "core_depth": lens.core_depth_m,
                "thickness": lens.upper_m + lens.lower_m,
                "radius": lens.radius_km,
                "swirl_speed": lens.swirl_m_s,
                "rossby_number": lens.swirl_m_s / (abs(coriolis) * 1000 * lens.radius_km),
            }
            | _true_water(lens, _usual_water(track, int(np.abs(days - day).argmin())), depth_m)
        )
    return marked_as_changed(with_water(track, temperature, salinity)), pd.DataFrame(rows)


def _change_cast(
    in_situ: np.ndarray,
    practical: np.ndarray,
    dbar: np.ndarray,
    heavier: np.ndarray,
    warmer: np.ndarray,
) -> None:
    """In place. Temperature moves with the density surfaces, and salt makes up the density."""
    seen = np.isfinite(in_situ + practical)
    if not seen.any():
        return
    dbar, heavier = dbar[seen], heavier[seen]
    salinity = gsw.SR_from_SP(practical[seen])
    temperature = gsw.CT_from_t(salinity, in_situ[seen], dbar)
    density = gsw.rho(salinity, temperature, dbar) + heavier
    sigma = np.sort(gsw.sigma0(salinity, temperature))
    moved = np.interp(sigma + heavier, sigma, temperature) - np.interp(sigma, sigma, temperature)
    temperature = temperature + moved + warmer[seen]
    salinity = gsw.SA_from_rho(density, temperature, dbar)
    in_situ[seen] = gsw.t_from_CT(salinity, temperature, dbar)
    practical[seen] = gsw.SP_from_SR(salinity)


def _usual_water(track: xr.Dataset, cast: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Reference Salinity and Conservative Temperature about a cast, smoothed. None if unsampled."""
    near = track.isel(profile=slice(max(cast - 4, 0), cast + 5))
    practical, in_situ = (
        pd.DataFrame(near[name].values).mean().rolling(9, center=True, min_periods=1).mean()
        for name in ("salinity", "temperature")
    )
    if practical.count() < len(practical) / 2:
        return None
    salinity = gsw.SR_from_SP(practical.interpolate(limit_direction="both").to_numpy())
    filled = in_situ.interpolate(limit_direction="both").to_numpy()
    return salinity, gsw.CT_from_t(salinity, filled, track.pressure.values)


def _true_water(
    lens: BalancedLens, usual: tuple[np.ndarray, np.ndarray] | None, depth_m: np.ndarray
) -> dict[str, float]:
    """The core's water, and the heat (PJ) and freshwater (million m3) within the radius."""
    if usual is None:
        return {}
    salinity, temperature = (np.interp(lens.core_depth_m, depth_m, part) for part in usual)
    salt_per_degc = gsw.alpha_on_beta(salinity, temperature + lens.temperature_anomaly_degc / 2, 0)
    rings = np.sqrt((np.arange(50) + 0.5) / 50)
    column = np.trapezoid(lens.warmth(rings, depth_m).mean(0), depth_m)
    degc_m3 = column * np.pi * (1000 * lens.radius_km) ** 2
    return {
        "core_salinity": gsw.SP_from_SR(salinity + salt_per_degc * lens.temperature_anomaly_degc),
        "core_density": gsw.sigma0(salinity, temperature),
        "heat_anomaly": _DENSITY_KG_M3 * _HEAT_CAPACITY_J_KG_K * degc_m3 / 1e15,
        "freshwater_anomaly": -salt_per_degc * degc_m3 / gsw.SR_from_SP(34.8) / 1e6,
    }


def _log_uniform(rng: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))
