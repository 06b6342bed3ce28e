"""What real sections have and smooth synthetic ones lack. A network must learn to pass it by."""

import numpy as np
import xarray as xr

from clinecast.core.track import along_track_km, days_since_1970
from clinecast.simulate.track_edits import SALT_PER_DEGC, displaced, with_water

_LAYERS_PER_100_KM = 12
_WAVES = 10
_FAULT_EVERY_DAYS = 25


def with_fine_structure(track: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """The Track with the strain of short waves, and with layers that old mixing has left."""
    days, dbar = days_since_1970(track.time), track.pressure.values
    km = along_track_km(track) + days - days[0]
    shift_m, warmth_degc = np.zeros((2, len(km), len(dbar)), np.float32)
    roughness = rng.uniform(0.3, 1.5)
    for _ in range(_WAVES):
        height_m, length_km = np.exp(rng.uniform(np.log([9, 1]), np.log([80, 60])))
        turns = dbar / height_m + km[:, None] / length_km * rng.choice([-1, 1]) + rng.random()
        shift_m += 0.006 * roughness * height_m * np.sin(2 * np.pi * turns, dtype=np.float32)
    for _ in range(rng.poisson(_LAYERS_PER_100_KM * km[-1] / 100)):
        # Most lie just under the mixed layer. They are wide and weak, or narrow and weaker still.
        depth_m = 20 + rng.exponential(25 if rng.random() < 0.6 else 130)
        half_m, half_km = rng.uniform(3, 8 + depth_m / 12), np.exp(rng.uniform(0.7, 4))
        away = (km - rng.uniform(0, km[-1])) / half_km
        near, below = np.abs(away) < 2.5, (dbar - depth_m) / half_m
        bump = np.outer(np.exp(-(away[near] ** 2)), np.exp(-(below**2) / 2))
        strain = roughness * rng.normal(0, 0.13) * min(half_km / 12 + 0.4, 2)
        shift_m[near] += strain * half_m * bump * (below + rng.normal(0, 0.7))
        warmth_degc[near] += roughness * rng.laplace(0, 0.06) * bump
    temperature, salinity = displaced(track, shift_m)
    return with_water(track, temperature + warmth_degc, salinity + SALT_PER_DEGC * warmth_degc)


def with_failing_profiler(track: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """The Track with spells of a clogged pump, a cell that fouls part way, or a slipping wheel."""
    days, dbar = days_since_1970(track.time), track.pressure.values
    temperature, salinity = track.temperature.values.copy(), track.salinity.values.copy()
    for first in rng.choice(days, rng.poisson(np.ptp(days) / _FAULT_EVERY_DAYS)):
        spell = (days >= first) & (days <= first + np.exp(rng.uniform(-2, 2.5)))
        casts = np.flatnonzero(spell)[:: rng.choice([1, 2])]
        each = rng.uniform(0.5, 1.5, (len(casts), 1))
        fault = rng.choice(["pump", "cell", "wheel"])
        if fault == "pump":
            lag_m = each * rng.normal(0, 15) * np.ones(len(dbar))
            late_degc, late_salinity = displaced(track.isel(profile=casts), lag_m)
            # Salinity comes from two sensors, and spikes where they disagree on the water.
            mismatch = rng.uniform(0, 0.8) * (late_degc - temperature[casts])
            temperature[casts], salinity[casts] = late_degc, late_salinity + mismatch
        elif fault == "cell":
            past = rng.choice([-1, 1]) * (dbar - each * rng.uniform(20, 500))
            share = (1 + np.tanh(past / np.exp(rng.uniform(1, 5)))) / 2
            salinity[casts] -= each * np.exp(rng.uniform(-3.5, -0.5)) * share
        else:
            missed = dbar < each * rng.uniform(40, 300)
            for values in (temperature, salinity):
                values[casts] = np.where(missed, np.nan, values[casts])
    return with_water(track, temperature, salinity)
