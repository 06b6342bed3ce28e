"""Synthetic lenses of known size, depth and offset, laid into any Track."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import along_track_km, days_since_1970, position_km, time_from_days
from clinecast.simulate.track_edits import displaced, marked_as_changed, with_water

Shape = Literal["gaussian", "rankine"]

_FAINTEST_M = 4.0
_APART_KM = 25
_FREEZING_DEGC_PER_SALINITY = -0.056
_SALT_PER_DEGC = 0.04
"""In cold water this much salt offsets a degree of warmth, and leaves density as it was."""
_TRUTH = ["start", "centre", "end", "core_depth", "thickness", "thickening", "polarity"]
_TRUTH += ["chord_length", "thickening_over_three_casts", "lens", "radius_km", "offset_km"]
_TRUTH += ["kind", "casts", "thickening_over_two_casts"]
_STALLING_STRENGTH = 0.3
"""The current of a lens that stalls a profiler does so out to a little past its radius."""


@dataclass(frozen=True)
class Lens:
    """An eddy that stands still while the buoy drifts over it."""

    day: float
    """Days after the first cast at which the buoy passes closest."""
    core_depth_m: float = 100.0
    thickness_m: float = 80.0
    """From the most raised surface to the most lowered."""
    thickening_m: float = 30.0
    """At the eddy's axis. Negative for a cyclone."""
    radius_km: float = 6.0
    """Where the thickening has halved."""
    offset_km: float = 0.0
    temperature_anomaly_degc: float = -0.2
    upper_share: float = 0.5
    """How much of the thickening lies above the core."""
    tail: float = 1.0
    """How much more slowly than a Gaussian's the lower lobe fades with depth."""
    sharpness: float = 2.0
    """The power of distance in the Gaussian shape."""
    shape: Shape = "gaussian"
    """A Rankine lens has a solid core, a wide skirt, and one sine wave in depth."""
    kind: str = "halocline"
    """A name for the truth table. It changes nothing in the water."""
    stalls_at_m: float = 0.0
    """The depth above which its current stops the profiler from climbing."""

    def across(self, distance_km: np.ndarray) -> np.ndarray:
        """Strength, from 1 on the axis."""
        r = distance_km / self.radius_km
        if self.shape == "rankine":
            return np.where(r < 1, 1 - r**2 / 2, 0.5 / np.maximum(r, 1) ** 2)
        return 0.5 ** (r**self.sharpness)

    def down(self, depth_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Displacement (m, positive down) and temperature anomaly on the axis."""
        upper_m = min(self.thickness_m * self.upper_share, 0.45 * self.core_depth_m)
        below = depth_m > self.core_depth_m
        x = (depth_m - self.core_depth_m) / np.where(below, self.thickness_m - upper_m, upper_m)
        if self.shape == "rankine":
            lobes = np.sin(np.pi / 2 * np.clip(x, -2, 2))
        else:
            slow = np.where(x > 1, 1 + (x - 1) / self.tail, x)
            lobes = slow * np.exp((1 - slow**2) / 2)
        share = upper_m / self.thickness_m
        shift_m = self.thickening_m * lobes * np.where(below, 1 - share, share)
        return shift_m, self.temperature_anomaly_degc * np.exp(-1.5 * x**2)


def random_lenses(
    track: xr.Dataset, rng: np.random.Generator, *, every_km: float, shape: Shape = "gaussian"
) -> list[Lens]:
    """Mostly cold anticyclones, many too faint or too far off to count, `every_km` on average."""
    days, km = days_since_1970(track.time), along_track_km(track)
    path = position_km(track.lon.values, track.lat.values)
    lenses, taken = [], np.full((1, 3), np.inf)
    for at_km in np.sort(rng.uniform(0, km[-1], rng.poisson(km[-1] / every_km))):
        place = path[np.searchsorted(km, at_km)]
        # Two eddies cannot hold the same water.
        if not np.linalg.norm(taken - place, axis=1).min() > _APART_KM:
            continue
        taken = np.vstack([taken, place])
        core_m = float(np.exp(rng.uniform(np.log(42), np.log(250))))
        thickness_m = min(core_m * rng.uniform(0.5, 1.1), rng.uniform(70, 140))
        radius_km = float(np.exp(rng.normal(np.log(5.5), 0.35)))
        cyclone = rng.random() < 0.12
        lenses.append(
            Lens(
                day=float(np.interp(at_km, km, days) - days[0]),
                core_depth_m=core_m,
                thickness_m=thickness_m * (0.7 if cyclone else 1),
                thickening_m=thickness_m * rng.uniform(0.2, 0.7) * (-1 if cyclone else 1),
                radius_km=radius_km,
                offset_km=radius_km * rng.uniform(-1.2, 1.2),
                temperature_anomaly_degc=rng.exponential(0.25) * rng.choice([-1, -1, -0.3, 1.5]),
                upper_share=rng.uniform(0.25, 0.6),
                tail=float(np.exp(rng.uniform(-0.3, 1.3))),
                sharpness=rng.uniform(1.6, 3.2),
                shape=shape,
            )
        )
    return lenses


def lay_lenses(track: xr.Dataset, lenses: Sequence[Lens]) -> tuple[xr.Dataset, pd.DataFrame]:
    """The Track with `lenses` in it, and their true crossings in the catalogue's terms."""
    track = track.isel(profile=np.isfinite(track.lon.values + track.lat.values))
    days, dbar = days_since_1970(track.time), track.pressure.values
    path = position_km(track.lon.values, track.lat.values)
    fine_days = np.arange(days[0], days[-1], 1 / 48)

    def path_at(when: Any) -> np.ndarray:
        return np.stack([np.interp(when, days, axis) for axis in path.T], axis=-1)

    fine_path = path_at(fine_days)
    shift = np.zeros((len(days), len(dbar)), np.float32)
    warmth = np.zeros_like(shift)
    missed = np.zeros(shift.shape, bool)
    rows = []
    for number, lens in enumerate(lenses):
        before, here, after = path_at(days[0] + lens.day + np.array([-0.25, 0, 0.25]))
        side = np.cross(here, after - before)
        axis = here + lens.offset_km * side / (np.linalg.norm(side) + 1e-9)
        strength = lens.across(np.linalg.norm(path - axis, axis=1))
        near = strength > 0.005
        for field, profile in zip((shift, warmth), lens.down(dbar), strict=True):
            field[near] += np.outer(strength[near], profile)
        missed |= np.outer(strength > _STALLING_STRENGTH, dbar < lens.stalls_at_m)
        fine_m = abs(lens.thickening_m) * lens.across(np.linalg.norm(fine_path - axis, axis=1))
        for run in _runs(fine_m):
            start, end = fine_days[run][[0, -1]]
            close = (days > 2 * start - end) & (days < 2 * end - start)
            seen_m = np.sort(np.append(abs(lens.thickening_m) * strength[close], [0, 0, 0]))
            ends = fine_path[run][:: max(1, len(fine_m[run]) // 24)]
            rows.append(
                asdict(lens)
                | {
                    "lens": number,
                    "start": start,
                    "centre": np.average(fine_days[run], weights=fine_m[run]),
                    "end": end,
                    "core_depth": lens.core_depth_m,
                    "thickness": lens.thickness_m,
                    "thickening": fine_m[run].max(),
                    "polarity": "anticyclone" if lens.thickening_m > 0 else "cyclone",
                    "chord_length": np.linalg.norm(ends[:, None] - ends, axis=-1).max(),
                    "thickening_over_three_casts": seen_m[-3],
                    "thickening_over_two_casts": seen_m[-2],
                    "casts": ((days >= start) & (days <= end)).sum(),
                }
            )
    truth = pd.DataFrame(rows, columns=_TRUTH).sort_values("centre", ignore_index=True)
    for name in ("start", "centre", "end"):
        truth[name] = time_from_days(truth[name])
    temperature, salinity = displaced(track, shift)
    temperature[missed] = salinity[missed] = np.nan
    temperature = np.maximum(temperature + warmth, _FREEZING_DEGC_PER_SALINITY * salinity)
    laid = with_water(track, temperature, salinity + _SALT_PER_DEGC * warmth)
    return marked_as_changed(laid), truth


def _runs(thickening_m: np.ndarray) -> Iterator[slice]:
    """Each pass over a lens, out to half of that pass's peak. A looping buoy makes several."""
    rises = np.diff(thickening_m, prepend=0, append=0) > 0
    crests = np.flatnonzero(rises[:-1] & ~rises[1:] & (thickening_m >= _FAINTEST_M))
    for crest in crests:
        outside = np.flatnonzero(thickening_m < thickening_m[crest] / 2)
        first = outside[outside < crest].max(initial=-1) + 1
        stop = outside[outside > crest].min(initial=len(thickening_m))
        if first + thickening_m[first:stop].argmax() == crest:
            yield slice(first, stop)
