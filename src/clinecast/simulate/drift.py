"""A seeded, synthetic buoy: an ice drift over a halocline with waves, fronts and lenses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import (
    KM_PER_DEG,
    along_track_km,
    days_since_1970,
    make_track,
    time_from_days,
)
from clinecast.simulate.drift_lenses import Lens, Shape, lay_lenses, random_lenses
from clinecast.simulate.track_edits import displaced, with_water

_FIRST_DAY = float(days_since_1970(np.datetime64("2020-10-01")))
# Round figures for the two Arctic basins; each drift is a random blend of them.
_DEPTH_M = np.array([0, 25, 40, 60, 100, 150, 200, 250, 300, 400, 800])
_CANADA_SALINITY = np.array([28, 28.6, 29.9, 31.2, 32.2, 32.8, 33.6, 34.35, 34.62, 34.8, 34.87])
_EURASIA_SALINITY = np.array([32, 32.3, 33, 33.7, 34.2, 34.55, 34.76, 34.82, 34.85, 34.87, 34.9])
_CANADA_DEGC = np.array([-1.5, -1.4, -0.9, -0.3, -1.1, -1.5, -1.2, -0.3, 0.3, 0.7, 0.2])
_EURASIA_DEGC = np.array([-1.75, -1.75, -1.75, -1.7, -1.3, 0, 0.9, 1.2, 1.2, 0.9, 0])
_MODES = 7


def synthetic_drift(
    *,
    seed: int = 0,
    days: float = 180,
    hours_apart: float | Sequence[float] = (6, 18),
    lenses: Sequence[Lens] | None = None,
    lens_every_km: float = 120,
    shape: Shape = "gaussian",
    unedited: bool = False,
    bottom_dbar: int = 400,
) -> tuple[xr.Dataset, pd.DataFrame]:
    """A synthetic Track and its true crossings, the faint ones too.

    `hours_apart` is repeated in turn. `lenses` are random unless given. `unedited` adds the faults
    of real-time casts. A seed gives the same sea and path whatever the spacing.
    """
    path_rng, water_rng, lens_rng, sensor_rng = np.random.default_rng(seed).spawn(4)
    hourly = np.arange(int(days * 24) + 1) / 24
    lon, lat, km = _path(hourly, path_rng)
    gaps = np.resize(hours_apart, int(days * 24 / np.min(hours_apart)))
    casts = np.unique(np.rint(np.concatenate([[0], np.cumsum(gaps)])).astype(int))
    casts = casts[casts < len(hourly)]
    dbar = np.arange(8.0, bottom_dbar + 1, 2)
    temperature, salinity = _water(hourly[casts], km[casts], km[-1], dbar, water_rng)
    time = time_from_days(_FIRST_DAY + hourly)
    track = make_track(
        time=time[casts],
        lon_deg=lon[casts],
        lat_deg=lat[casts],
        pressure_dbar=dbar,
        values={"temperature": temperature, "salinity": salinity},
        profile=np.arange(1, len(casts) + 1),
    ).assign_attrs(
        title="A synthetic buoy", platform=f"synthetic buoy {seed}", source="synthetic drift"
    )
    if lenses is None:
        route = make_track(time=time, lon_deg=lon, lat_deg=lat, pressure_dbar=dbar[:0], values={})
        lenses = random_lenses(route, lens_rng, every_km=lens_every_km, shape=shape)
    track, truth = lay_lenses(track, lenses)
    for name in ("temperature", "salinity"):
        track[name] += 0.002 * sensor_rng.standard_normal(temperature.shape, np.float32)
    return (add_faults(track, sensor_rng) if unedited else track), truth


def add_faults(track: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """Up/down bias, sensor drift, fouling, spikes and casts that end early."""
    days, dbar = days_since_1970(track.time), track.pressure.values
    count = len(days)
    upward = np.resize([1.0, -1.0], (count, 1))
    # Sensors lag, and ride in the profiler's wake on the way down.
    temperature, salinity = displaced(track, upward * rng.normal(0, 0.9) * np.ones(len(dbar)))
    offset = upward[:, 0] * rng.normal(0, 0.006) + rng.normal(0, 3e-4) * (days - days[0])
    for first in rng.choice(days, rng.poisson(np.ptp(days) / 80)):
        since = days - first
        fading = np.exp(-np.abs(since) / np.exp(rng.uniform(-2, 1.5)))
        offset -= (since >= 0) * np.exp(rng.uniform(-3, 0.5)) * fading
    salinity += offset[:, None].astype(np.float32)
    for cast in rng.integers(count, size=rng.poisson(count / 150)):
        below = dbar - rng.uniform(0, 250)
        salinity[cast, (below > 0) & (below < rng.exponential(60))] -= rng.exponential(0.5)
    spikes = rng.integers(salinity.size, size=rng.poisson(count / 30))
    salinity.flat[spikes] += rng.normal(0, 1.5, len(spikes))
    # A fast drift tilts the wire, and the profiler cannot climb it.
    speed = np.gradient(along_track_km(track), days + 1e-6 * np.arange(count))
    stuck = rng.random(count) < 0.01 + rng.uniform(0, 0.6) * (speed > 17)
    top = np.where(stuck, rng.exponential(70, count), rng.exponential(4, count))
    bottom = np.where(rng.random(count) < 0.015, rng.uniform(0, 300, count), np.inf)
    bottom = np.minimum(bottom, rng.choice([200, 250, np.inf], p=[0.15, 0.1, 0.75]))
    missed = (dbar < top[:, None]) | (dbar > bottom[:, None])
    temperature[missed] = salinity[missed] = np.nan
    return with_water(track, temperature, salinity)


def _smooth_noise(
    along: np.ndarray, periods: tuple[float, float], rng: np.random.Generator, count: int = 1
) -> np.ndarray:
    """`count` smooth random series of unit variance, on (point, series)."""
    waves = 24
    period = np.exp(rng.uniform(np.log(periods[0]), np.log(periods[1]), (count, waves)))
    turns = along[:, None, None] / period + rng.random((count, waves))
    return np.sin((2 * np.pi * turns).astype(np.float32)).sum(-1) * np.float32((2 / waves) ** 0.5)


def _path(days: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Longitude, latitude and distance of wind-blown ice, with its loops and stalls."""
    wind = _smooth_noise(days, (2.5, 40), rng, 2) @ np.array([1, 1j])
    mobility = np.clip(1 + 0.55 * _smooth_noise(days, (15, 90), rng)[:, 0], 0.02, None)
    km_per_day = (rng.uniform(4.5, 7.5) * wind + 3 * np.exp(2j * np.pi * rng.random())) * mobility
    steps = km_per_day * np.diff(days, prepend=0)
    plane = rng.uniform(300, 1500) * np.exp(2j * np.pi * rng.random()) + np.cumsum(steps)
    return np.angle(plane, deg=True), 90 - np.abs(plane) / KM_PER_DEG, np.cumsum(np.abs(steps))


def _water(
    days: np.ndarray, km: np.ndarray, last_km: float, dbar: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Temperature and salinity on (cast, level), with everything in them but eddies."""
    eurasian = np.clip(rng.uniform(-0.7, 1.2), 0, 1)
    rest_m = np.arange(800.0)
    knots_m = _DEPTH_M * rng.uniform(0.8, 1.15) * np.exp(rng.normal(0, 0.05, len(_DEPTH_M)))

    def usual(canada: np.ndarray, eurasia: np.ndarray) -> np.ndarray:
        profile = np.interp(rest_m, knots_m, canada + eurasian * (eurasia - canada))
        return np.convolve(np.pad(profile, 8, mode="edge"), np.ones(17) / 17, "valid")

    order = np.arange(_MODES)
    stretched = np.sqrt(np.minimum(dbar, 400) / 300)
    modes = np.cos(np.pi * order[:, None] * stretched + rng.uniform(0, 6.3, (_MODES, 1)))
    modes[0] = 1
    # Surfaces cannot move through the ice, and move most where the water is least stratified.
    modes *= np.tanh(dbar / 45) * (1 + (0.2 + eurasian) * np.minimum(dbar, 300) / 300)
    spectrum = 1 / (1 + order) ** 0.8
    weather = np.exp(0.3 * _smooth_noise(km, (60, 500), rng))
    waves = _smooth_noise(days, (0.08, 0.55), rng, _MODES) * rng.uniform(0.6, 1.6)
    meanders = _smooth_noise(km + days, (15, 160), rng, _MODES) * rng.uniform(0.9, 2.2)
    height = (waves + meanders) * weather + 4 * _smooth_noise(km, (300, 2000), rng, _MODES)
    fronts_km = np.cumsum(rng.uniform(90, 600, int(last_km / 90) + 1))
    sides = rng.normal(0, 5, (len(fronts_km) + 1, _MODES))
    crossed = np.tanh((km[:, None] - fronts_km) / rng.uniform(1, 10, len(fronts_km))) / 2 + 0.5
    height += sides[0] + crossed @ np.diff(sides, axis=0)
    # Eddies far below the halocline lift or lower all of it together.
    domes_km = rng.uniform(0, last_km, rng.poisson(last_km / 300))
    domes = np.exp(-(((km[:, None] - domes_km) / rng.uniform(3, 12, len(domes_km))) ** 2))
    height[:, 0] += domes @ rng.normal(0, 7, len(domes_km))
    origin_m = np.maximum.accumulate(dbar - (height * spectrum) @ modes, axis=1)

    season = np.cos(2 * np.pi * (days[:, None] / 365 + rng.random()))
    mixed_m = rng.uniform(20, 34) + 8 * season + 2.5 * _smooth_noise(km + 3 * days, (15, 200), rng)
    mixed = (1 - np.tanh((dbar - mixed_m) / 2.5)) / 2
    profile = usual(_CANADA_SALINITY, _EURASIA_SALINITY)
    salinity = np.interp(origin_m, rest_m, profile)
    surface = np.interp(0.6 * mixed_m, rest_m, profile) - rng.uniform(0.1, 0.6)
    surface = surface + 0.15 * _smooth_noise(km, (15, 400), rng)
    salinity = np.maximum.accumulate(salinity + mixed * (surface - salinity), axis=1)
    spice = _smooth_noise(km, (10, 300), rng, _MODES) @ np.sin(np.outer(order + 1, 4 * stretched))
    spice *= rng.uniform(0.015, 0.05) * (1 + 2.5 * np.exp(-(((dbar - 60) / 35) ** 2)))
    temperature = np.interp(origin_m, rest_m, usual(_CANADA_DEGC, _EURASIA_DEGC)) + spice
    freezing = -0.055 * salinity
    temperature = np.maximum(temperature + mixed * (freezing - temperature), freezing)
    return temperature, salinity + 0.04 * spice * (1 - mixed)
