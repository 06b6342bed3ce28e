"""A synthetic buoy that meets every kind of eddy, and the things that pass for one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.runs import runs
from clinecast.core.track import along_track_km, days_since_1970, position_km, time_from_days
from clinecast.simulate.drift import add_faults, synthetic_drift
from clinecast.simulate.drift_lenses import Lens, Shape, lay_lenses, random_lenses
from clinecast.simulate.drift_rarities import perhaps_rare, perhaps_slow, with_strong_fronts
from clinecast.simulate.drift_roughness import with_fine_structure
from clinecast.simulate.track_edits import SALT_PER_DEGC, displaced, with_water

_KIND_SHARES = {"halocline": 0.35, "thin": 0.3, "warm": 0.13, "deep": 0.1, "stalling": 0.12}
_FRONT_EVERY_KM, _INTERLEAVING_EVERY_KM, _PATCH_EVERY_KM = 400, 500, 250
_FOULING_EVERY_DAYS = 150
_MIXED_SALINITY = 0.15
"""The mixed layer ends where the water is this much saltier than at the top."""
_SENSOR_NOISE = 0.002


class ClutteredDrift(NamedTuple):
    """A synthetic Track with its two tables of truth."""

    track: xr.Dataset
    crossings: pd.DataFrame
    """As from `synthetic_drift`. `kind` is halocline, thin, warm, deep or stalling."""
    decoys: pd.DataFrame
    """`start`, `centre`, `end` and `kind`: front, interleaving, patch or fouling."""


class _Decoy(NamedTuple):
    kind: str
    casts: np.ndarray
    """Marks the casts that it touches most."""
    shift_m: np.ndarray
    warmth_degc: np.ndarray


def cluttered_drift(
    *,
    seed: int = 0,
    days: float = 180,
    hours_apart: float | Sequence[float] = (6, 18),
    lens_every_km: float = 120,
    shape: Shape = "gaussian",
    unedited: bool = False,
    bottom_dbar: int = 760,
    rough: bool = False,
    rarities: bool = False,
) -> ClutteredDrift:
    """The sea and path of `synthetic_drift`, with decoys and `varied_lenses` laid in.

    `unedited` adds the faults of real-time casts, and days of fouling. `rough` adds fine structure.
    `rarities` adds shallow cyclones, very warm lenses, strong fronts and slow drifts.
    """
    track, _ = synthetic_drift(
        seed=seed, days=days, hours_apart=hours_apart, lenses=[], bottom_dbar=bottom_dbar
    )
    decoy_rng, lens_rng, sensor_rng, rough_rng = np.random.default_rng([seed, 2]).spawn(4)
    if rarities:
        track = with_strong_fronts(perhaps_slow(track, rough_rng), rough_rng)
    if rough:
        track = with_fine_structure(track, rough_rng)
    track, decoys = lay_decoys(track, decoy_rng)
    lenses = varied_lenses(track, lens_rng, every_km=lens_every_km, shape=shape)
    if rarities:
        lenses = [perhaps_rare(lens, lens_rng) for lens in lenses]
    track, crossings = lay_lenses(track, lenses)
    # Stretching a cast smooths its noise, which would give a lens away.
    for name in ("temperature", "salinity"):
        track[name] += _SENSOR_NOISE * sensor_rng.standard_normal(track[name].shape, np.float32)
    if unedited:
        track, fouled = add_long_fouling(add_faults(track, sensor_rng), sensor_rng)
        decoys = pd.concat([decoys, fouled]).sort_values("centre", ignore_index=True)
    return ClutteredDrift(track, crossings, decoys)


def varied_lenses(
    track: xr.Dataset, rng: np.random.Generator, *, every_km: float, shape: Shape = "gaussian"
) -> list[Lens]:
    """`random_lenses`, most of them turned into one of the kinds that are hard to find."""
    days = days_since_1970(track.time)
    salinity = track.salinity.values
    mixed = ~(salinity > np.fmin.reduce(salinity, axis=1)[:, None] + _MIXED_SALINITY)
    mixed_m = pd.Series(track.pressure.values[mixed.argmin(1)]).rolling(9, 1, center=True).median()
    lenses = []
    for lens in random_lenses(track, rng, every_km=every_km, shape=shape):
        kind = rng.choice(list(_KIND_SHARES), p=list(_KIND_SHARES.values()))
        under_m = float(np.interp(lens.day, days - days[0], mixed_m))
        lenses.append(_of_kind(lens, str(kind), under_m, rng))
    return lenses


def _of_kind(lens: Lens, kind: str, mixed_m: float, rng: np.random.Generator) -> Lens:
    if kind == "halocline":
        return lens
    if kind == "thin":  # The sizes of Timmermans et al. (2008).
        thickness_m = rng.uniform(12, 35)
        core_m = mixed_m + thickness_m / 2 + rng.uniform(3, 25)
        stretch, degc, widening = rng.uniform(0.45, 0.7), -rng.uniform(0.15, 0.7), 0.8
    elif kind == "warm":  # Pacific Summer Water.
        thickness_m = rng.uniform(25, 60)
        core_m = mixed_m + thickness_m / 2 + rng.uniform(3, 25)
        stretch, degc, widening = rng.uniform(0.3, 0.6), rng.uniform(0.5, 2.5), 1.1
    elif kind == "deep":
        thickness_m, core_m = rng.uniform(180, 350), rng.uniform(280, 480)
        stretch, degc, widening = rng.uniform(0.3, 0.55), rng.choice([-1, 1]) * 0.3, 1.3
    else:  # Only a strong eddy has the current to stop a profiler.
        thickness_m, core_m = rng.uniform(100, 170), rng.uniform(120, 220)
        stretch, degc, widening = rng.uniform(0.45, 0.7), -rng.uniform(0.05, 0.4), 1.3
        lens = replace(lens, stalls_at_m=core_m + rng.uniform(-0.3, 0.3) * thickness_m)
    return replace(
        lens,
        kind=kind,
        core_depth_m=core_m,
        thickness_m=thickness_m,
        thickening_m=stretch * thickness_m,
        temperature_anomaly_degc=degc,
        radius_km=widening * lens.radius_km,
        offset_km=widening * lens.offset_km,
    )


def lay_decoys(track: xr.Dataset, rng: np.random.Generator) -> tuple[xr.Dataset, pd.DataFrame]:
    """The Track with fronts, interleaving and patches of other water, and when it meets them."""
    km = along_track_km(track)
    decoys = [
        make(track, int(np.searchsorted(km, at_km)), rng)
        for make, every_km in (
            (_front, _FRONT_EVERY_KM),
            (_interleaving, _INTERLEAVING_EVERY_KM),
            (_patch, _PATCH_EVERY_KM),
        )
        for at_km in rng.uniform(0, km[-1], rng.poisson(km[-1] / every_km))
    ]
    none = np.zeros(track.temperature.shape, np.float32)
    temperature, salinity = displaced(track, sum((decoy.shift_m for decoy in decoys), none))
    warmth = sum((decoy.warmth_degc for decoy in decoys), none)
    warmth = np.maximum(warmth, np.minimum(-0.055 * salinity - temperature, 0)).astype(np.float32)
    laid = with_water(track, temperature + warmth, salinity + SALT_PER_DEGC * warmth)
    return laid, _periods(track, [(decoy.kind, decoy.casts) for decoy in decoys])


def _front(track: xr.Dataset, cast: int, rng: np.random.Generator) -> _Decoy:
    """A straight front, just short of where the buoy turns back. Past it, a layer is thicker."""
    days, dbar = days_since_1970(track.time), track.pressure.values
    path = position_km(track.lon.values, track.lat.values)
    near = np.flatnonzero(np.abs(days - days[cast]) < 8)
    # The buoy goes out to the point furthest from the straight way between these ends, and back.
    way = path[near[-1]] - path[near[0]]
    across = np.cross(path[cast], way)
    across_km = (path - path[near[0]]) @ across / (np.linalg.norm(across) + 1e-9)
    apex = near[np.abs(across_km[near]).argmax()]
    past_km = np.sign(across_km[apex]) * (across_km - across_km[apex]) + rng.uniform(2, 8)
    side = (1 + np.tanh(past_km / rng.uniform(1, 4))) / 2
    side *= np.exp(-((np.linalg.norm(path - path[apex], axis=1) / 200) ** 2))
    layer = Lens(
        day=0,
        core_depth_m=rng.uniform(70, 200),
        thickness_m=rng.uniform(90, 160),
        thickening_m=rng.uniform(10, 28) * rng.choice([-1, 1]),
        temperature_anomaly_degc=rng.normal(0, 0.25),
        tail=2,
    )
    shift_m, warmth = layer.down(dbar)
    shift_m += rng.normal(0, 6) * np.tanh(dbar / 60)
    return _Decoy("front", side > 0.5, np.outer(side, shift_m), np.outer(side, warmth))


def _interleaving(track: xr.Dataset, cast: int, rng: np.random.Generator) -> _Decoy:
    """Stacked warm and cold layers that slope along the track, as over a continental slope."""
    km, dbar = along_track_km(track), track.pressure.values
    along = np.exp(-(((km - km[cast]) / rng.uniform(10, 35)) ** 4))
    down = np.exp(-(((dbar - rng.uniform(70, 280)) / rng.uniform(40, 100)) ** 2))
    envelope = np.outer(along, down * np.tanh(dbar / 50) ** 4)
    shift_m, warmth = np.zeros((2, *envelope.shape))
    for _ in range(3):
        height_m, length_km = rng.uniform(14, 50), rng.uniform(6, 40) * rng.choice([-1, 1])
        phase = 2 * np.pi * (dbar / height_m + km[:, None] / length_km + rng.random())
        warmth += rng.uniform(0.05, 0.3) * envelope * np.cos(phase)
        shift_m += rng.uniform(0.01, 0.04) * height_m * envelope * np.sin(phase)
    return _Decoy("interleaving", along > 0.5, shift_m, warmth)


def _patch(track: xr.Dataset, cast: int, rng: np.random.Generator) -> _Decoy:
    """Warm or cold water with no change of thickness, and so no swirl."""
    path = position_km(track.lon.values, track.lat.values)
    along = 0.5 ** ((np.linalg.norm(path - path[cast], axis=1) / rng.uniform(3, 12)) ** 2)
    down = np.exp(-(((track.pressure.values - rng.uniform(50, 120)) / rng.uniform(6, 20)) ** 2))
    warmth = rng.normal(0, 0.5) * np.outer(along, down)
    return _Decoy("patch", along > 0.5, 0 * warmth, warmth)


def add_long_fouling(
    track: xr.Dataset, rng: np.random.Generator
) -> tuple[xr.Dataset, pd.DataFrame]:
    """The Track with a cell that reads fresh and lags for days, then clears; and when it does."""
    days, dbar = days_since_1970(track.time), track.pressure.values
    upward = np.resize([1.0, -1.0], len(days))
    salinity, spells = track.salinity.values.copy(), []
    for first in rng.choice(days, rng.poisson(np.ptp(days) / _FOULING_EVERY_DAYS)):
        overdue = np.maximum(days - first - rng.uniform(2, 10), 0)
        fouling = (days >= first) * np.exp(-overdue / rng.uniform(0.2, 2))
        fouling *= rng.uniform(0.8, 1.2, len(days))
        lag_m = np.outer(fouling * upward * rng.uniform(0, 4), np.ones(len(dbar)))
        salinity += displaced(track, lag_m)[1] - track.salinity.values
        salinity -= np.exp(rng.uniform(np.log(0.05), np.log(1.5))) * fouling[:, None]
        spells.append(("fouling", fouling > 0.1))
    return track.assign(salinity=track.salinity.copy(data=salinity)), _periods(track, spells)


def _periods(track: xr.Dataset, marks: list[tuple[str, np.ndarray]]) -> pd.DataFrame:
    """A row for each unbroken run of marked casts."""
    days = days_since_1970(track.time)
    rows = [
        (days[first], (days[first] + days[stop - 1]) / 2, days[stop - 1], kind)
        for kind, casts in marks
        for first, stop in runs(casts)
    ]
    table = pd.DataFrame(rows, columns=["start", "centre", "end", "kind"])
    for name in ("start", "centre", "end"):
        table[name] = time_from_days(table[name])
    return table.sort_values("centre", ignore_index=True)
