"""What a buoy meets too seldom for a usual drift to teach it to a network."""

from dataclasses import replace

import numpy as np
import xarray as xr

from clinecast.core.track import along_track_km
from clinecast.simulate.drift_lenses import Lens
from clinecast.simulate.track_edits import displaced, with_water

_SHALLOW_CYCLONE_SHARE = 0.2
_VERY_WARM_SHARE = 0.35
_SLOW_SHARE = 0.2
_STRONG_FRONT_EVERY_KM = 500


def perhaps_rare(lens: Lens, rng: np.random.Generator) -> Lens:
    """Some thin and warm lenses become cyclones, and some warm ones as warm as shelf water."""
    if lens.kind in ("thin", "warm") and rng.random() < _SHALLOW_CYCLONE_SHARE:
        return replace(
            lens,
            thickening_m=-1.2 * lens.thickening_m,
            core_depth_m=lens.core_depth_m + rng.uniform(0, 30),
            temperature_anomaly_degc=rng.normal(0, 0.2),
        )
    if lens.kind == "warm" and rng.random() < _VERY_WARM_SHARE:
        return replace(lens, temperature_anomaly_degc=rng.uniform(2.5, 6))
    return lens


def perhaps_slow(track: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """Some paths shrink, as in thick winter ice, so that an eddy takes a week to cross."""
    if rng.random() >= _SLOW_SHARE:
        return track
    polar = (90 - track.lat.values) * np.exp(1j * np.radians(track.lon.values))
    polar = polar[0] + rng.uniform(0.25, 0.5) * (polar - polar[0])
    return track.assign_coords(
        lon=track.lon.copy(data=np.angle(polar, deg=True)),
        lat=track.lat.copy(data=90 - np.abs(polar)),
    )


def with_strong_fronts(track: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """The Track with steps in the whole upper halocline, as between two basins' waters."""
    km, dbar = along_track_km(track), track.pressure.values
    shift_m, saltier = np.zeros((2, len(km), len(dbar)), np.float32)
    for at_km in rng.uniform(0, km[-1], rng.poisson(km[-1] / _STRONG_FRONT_EVERY_KM)):
        # A front leans, so deeper water changes sooner or later than the surface.
        past_km = (km - at_km)[:, None] + rng.normal(0, 0.04) * np.minimum(dbar, 150)
        side = np.tanh(past_km / rng.uniform(0.5, 5)) * np.exp(-((past_km / 300) ** 2)) / 2
        down = dbar / rng.uniform(35, 140)
        shift_m += side * rng.normal(0, 0.35) * dbar * np.exp((1 - down**2) / 2)
        saltier += side * rng.normal(0, 0.6) * np.exp(-((dbar / rng.uniform(25, 70)) ** 3))
    temperature, salinity = displaced(track, shift_m)
    return with_water(track, temperature, salinity + _stable(salinity, saltier))


def _stable(salinity: np.ndarray, change: np.ndarray) -> np.ndarray:
    """As much of `change` as leaves salinity rising with depth."""
    rising = np.maximum.accumulate(salinity, axis=1)
    return np.minimum.accumulate((rising + change)[:, ::-1], axis=1)[:, ::-1] - rising
