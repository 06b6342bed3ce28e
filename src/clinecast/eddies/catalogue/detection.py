"""Finds the eddies that a buoy crossed, from how density surfaces bend.

An anticyclone is a lens: surfaces rise above its core and sink below it, so the layer between them
thickens. A cyclone pinches the layer. Waves, fronts and sensor offsets mostly move all surfaces
one way, or do not last, or never come back.

The edge of an eddy is where that change of thickness is half of its peak along the track. For a
Gaussian lens this is close to the radius of fastest flow.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from clinecast.core.track import distance_km, time_from_days
from clinecast.eddies.catalogue.density_section import DensitySection, anomalies, make_section
from clinecast.eddies.catalogue.isopycnals import LEVEL_M, LEVELS

EDGE_SHARE = 0.5
LEAST_THICKENING_M = 18.0
_LEAST_HELD_M = 12.0
"""Thickening that two casts, hours apart, must agree on."""
HELD_DAYS = (4 / 24, 2.1)
_LEAST_LOBE_SHARES = {1: (1 / 7, 1 / 3), -1: (1 / 4, 1 / 3)}
"""Upper and lower. The surface squeezes a lens's upper lobe; alone, that one is a mixed layer."""
_LOBE_REACH_LEVELS = 21
_LEAST_SIGNAL_TO_NOISE = {1: 4.25, -1: 6.25}
"""Cyclones are rare and meanders pinch layers too, so a pinch needs more evidence."""
_UNDER_MIXED_LAYER_M = 12
_DEEPEST_CORE_M = 270
_CHORD_KM = (1.5, 60.0)
_FLANK_KM = 30
_NOISE_KM = 200
_POLARITY = {1: "anticyclone", -1: "cyclone"}

COLUMNS: dict[str, Any] = {
    "start": "datetime64[s]",
    "centre": "datetime64[s]",
    "end": "datetime64[s]",
    "core_depth": float,
    "thickness": float,
    "thickening": float,
    "core_temperature_anomaly": float,
    "polarity": str,
    "chord_length": float,
    "confidence": float,
    "longitude": float,
    "latitude": float,
    "casts": int,
    "profile": object,
}


@dataclass(frozen=True)
class Catalogue:
    """Crossings, a row each, and the section in which they were found."""

    crossings: pd.DataFrame
    section: DensitySection
    displacement_m: np.ndarray
    temperature_anomaly: np.ndarray


def find_crossings(track: xr.Dataset) -> Catalogue:
    """The crossings of a screened Track. Depths are in m, chords in km, times in UTC."""
    section = make_section(track)
    fields = anomalies(section)
    # An eddy drags its own background towards it, so a first, laxer look says what to leave out.
    _, suspect = _search(section, *fields, LEAST_THICKENING_M - 2)
    if suspect.any() and (~suspect).sum() > 1:
        fields = anomalies(section, ~suspect)
    rows, _ = _search(section, *fields, LEAST_THICKENING_M)
    crossings = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return Catalogue(crossings.sort_values("centre", ignore_index=True), section, *fields)


def _search(
    section: DensitySection, shift_m: np.ndarray, warmth: np.ndarray, least_m: float
) -> tuple[list[dict[str, Any]], np.ndarray]:
    """Try seeds from the strongest down; each crossing claims its casts."""
    shift_m = _smoothed(shift_m)
    days = section.days
    partner = np.minimum(np.searchsorted(days, days + HELD_DAYS[0]), len(days) - 1)
    apart = days[partner] - days
    paired = (apart >= HELD_DAYS[0]) & (apart <= HELD_DAYS[1])
    seeds = []
    for sign in _POLARITY:
        pair = np.stack([sign * shift_m, sign * shift_m[partner]])
        above, below = np.nan_to_num(-pair.max(0)), np.nan_to_num(pair.min(0))
        above, below = _within_reach(above, -1), _within_reach(below, 1)
        upper, lower = above.max(-1), below.max(-1)
        shares = _LEAST_LOBE_SHARES[sign]
        held = np.minimum(upper + lower, np.minimum(upper / shares[0], lower / shares[1]))
        for cast in np.flatnonzero(paired & (held.max(1) >= _LEAST_HELD_M)).tolist():
            split = held[cast].argmax()
            lobes = split - above[cast, split].argmax(), split + below[cast, split].argmax()
            seeds.append((held[cast, split], cast, sign, lobes))
    rows, claimed = [], np.zeros(len(days), bool)
    for _, cast, sign, (top, bottom) in sorted(seeds, reverse=True):
        if claimed[cast] or claimed[partner[cast]]:
            continue
        reach = [section.passed_km[cast] - _NOISE_KM, section.passed_km[cast] + _NOISE_KM]
        first, last = np.searchsorted(section.passed_km, reach)
        casts = np.arange(first, last)
        change = sign * (_lobe(shift_m[casts], bottom) - _lobe(shift_m[casts], top))
        casts, change = casts[np.isfinite(change)], change[np.isfinite(change)]
        run = _run(section, casts, change, cast, partner[cast], claimed, least_m)
        if run and run.signal_to_noise >= _LEAST_SIGNAL_TO_NOISE[sign]:
            row = _describe(section, run, sign * shift_m, warmth, top, bottom)
            around = np.abs(section.passed_km - section.passed_km[cast]) < _FLANK_KM
            mixed_m = np.quantile(LEVEL_M[np.isfinite(shift_m[around]).argmax(1)], 0.5)
            if row and mixed_m + _UNDER_MIXED_LAYER_M <= row["core_depth"] <= _DEEPEST_CORE_M:
                rows.append(row | {"polarity": _POLARITY[sign]})
                claimed[run.casts[0] : run.casts[-1] + 1] = True
    return rows, claimed


def _within_reach(values: np.ndarray, direction: int) -> np.ndarray:
    """On (cast, level, step): the values from each level upwards (-1) or downwards (1)."""
    padded = np.pad(values[:, ::direction], ((0, 0), (0, _LOBE_REACH_LEVELS - 1)))
    return sliding_window_view(padded, _LOBE_REACH_LEVELS, axis=1)[:, ::direction]


def _smoothed(shift_m: np.ndarray) -> np.ndarray:
    """Weights 1, 2, 1 in depth, which take out fine structure."""
    padded = np.pad(shift_m, ((0, 0), (1, 1)), mode="edge")
    sides = [np.where(np.isnan(side), shift_m, side) for side in (padded[:, :-2], padded[:, 2:])]
    return (sides[0] + sides[1] + 2 * shift_m) / 4


def _lobe(shift_m: np.ndarray, level: int) -> np.ndarray:
    """Displacement at `level`, or just beside it where a cast or its mixed layer ends there."""
    found = shift_m[:, level]
    for offset in (1, -1, 2, -2):
        found = np.where(np.isnan(found), shift_m[:, np.clip(level + offset, 0, LEVELS - 1)], found)
    return found


@dataclass(frozen=True)
class _CastRun:
    """The casts inside one crossing."""

    casts: np.ndarray
    change_m: np.ndarray
    edge_days: tuple[float, float]
    chord_km: float
    signal_to_noise: float
    whole: bool
    """False where the casts begin or end inside the eddy."""


def _run(
    section: DensitySection,
    casts: np.ndarray,
    change_m: np.ndarray,
    seed: int,
    partner: int,
    claimed: np.ndarray,
    least_m: float,
) -> _CastRun | None:
    """Grow a seed out to its edges, given the layer's change of thickness at nearby `casts`."""
    days, passed_km = section.days[casts], section.passed_km[casts]
    # Casts within two hours are averaged, so that edges do not depend on how often the buoy casts.
    since, until = np.searchsorted(days, [days - 2 / 24, days + 2 / 24])
    totals = np.concatenate([[0], np.cumsum(change_m, dtype=float)])
    change_m = (totals[until] - totals[since]) / (until - since)
    first, last = np.searchsorted(casts, [seed, partner])
    peak = change_m[first : last + 1].max()
    while True:
        outside = np.flatnonzero(change_m < EDGE_SHARE * peak)
        crest = first + change_m[first : last + 1].argmax()
        first = outside[outside < crest].max(initial=-1) + 1
        last = outside[outside > crest].min(initial=len(casts)) - 1
        if change_m[first : last + 1].max() <= peak:
            break
        peak = change_m[first : last + 1].max()
    inside = slice(first, last + 1)
    if first == last or peak < least_m or claimed[casts[first] : casts[last] + 1].any():
        return None

    # A front leaves the layer changed; past an eddy it comes back on both sides.
    calm = ~claimed[casts]
    behind = calm & (passed_km < passed_km[first]) & (passed_km > passed_km[first] - _FLANK_KM)
    ahead = calm & (passed_km > passed_km[last]) & (passed_km < passed_km[last] + _FLANK_KM)
    behind[max(0, first - 3) : first] = ahead[last + 1 : last + 4] = True
    flanks = [change_m[flank] for flank in (behind, ahead) if flank.any()]
    calm[inside] = False
    if not calm.any() or max(np.quantile(flank, 0.25) for flank in flanks) > peak / 3:
        return None
    shares = np.gradient(passed_km)[calm] + 1e-9
    typical = np.quantile(np.abs(change_m[calm]), 0.5, weights=shares, method="inverted_cdf")
    noise_m = max(1.0, 1.48 * float(typical))

    def edge(within: int, without: int) -> float:
        if without in (-1, len(casts)):
            return days[within]
        share = (change_m[within] - EDGE_SHARE * peak) / (change_m[within] - change_m[without])
        return days[within] + share * np.clip(days[without] - days[within], -2, 2)

    edge_days = edge(first, first - 1), edge(last, last + 1)
    lon, lat = _position(section, np.linspace(*edge_days, 16))
    chord_km = float(distance_km(lon[:, None], lat[:, None], lon, lat).max())
    # A chord that is not known rules nothing out.
    if chord_km < _CHORD_KM[0] or chord_km > _CHORD_KM[1]:
        return None
    return _CastRun(
        casts[inside], change_m[inside], edge_days, chord_km, peak / noise_m, len(flanks) == 2
    )


def _position(section: DensitySection, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Longitude and latitude at `days`, interpolated on a plane about the pole, or NaN."""
    fixed = np.isfinite(section.lon_deg + section.lat_deg)
    pole = np.sign(section.lat_deg[fixed][0]) or 1
    plane = (90 - pole * section.lat_deg[fixed]) * np.exp(1j * np.radians(section.lon_deg[fixed]))
    point = np.interp(days, section.days[fixed], plane)
    point[np.interp(days, section.days, ~section.placed) > 0] = np.nan
    return np.angle(point, deg=True), pole * (90 - np.abs(point))


def _describe(
    section: DensitySection,
    run: _CastRun,
    spread_m: np.ndarray,
    warmth: np.ndarray,
    top: int,
    bottom: int,
) -> dict[str, Any] | None:
    """A crossing's row. `spread_m` is displacement, signed to grow downwards through the core."""
    days = section.days[run.casts]
    bounds = np.concatenate([run.edge_days[:1], (days[1:] + days[:-1]) / 2, run.edge_days[1:]])
    centre = np.average((bounds[1:] + bounds[:-1]) / 2, weights=run.change_m * np.diff(bounds))
    peak = run.change_m.max()
    heart = run.casts[run.change_m >= 0.8 * peak]
    layer = slice(top, bottom + 1)
    mean_m = pd.DataFrame(spread_m[heart, layer]).mean()
    shape = mean_m.interpolate(limit_direction="both").to_numpy()
    stretch = np.clip(np.gradient(shape), 0, None) ** 2 + 1e-9
    core_m = np.average(LEVEL_M[layer], weights=stretch)
    # The lobes are flat-topped, so their depths are taken a little way in from their extremes.
    rising = np.maximum.accumulate(shape)
    ends = np.interp(rising[0] + np.ptp(rising) * np.array([0.03, 0.97]), rising, LEVEL_M[layer])
    core_warmth = pd.Series(warmth[heart][:, np.abs(LEVEL_M - core_m) <= 6].ravel()).mean()
    lon, lat = _position(section, np.array([centre]))
    balance = min(-shape[0], shape[-1]) / peak
    if not run.whole and balance < 0.25:
        return None  # Seen from one side only, a lopsided lens cannot be told from a front.
    evidence = (
        (1 - np.exp(-((run.signal_to_noise / 5) ** 2)))
        * (1 - 0.45 ** len(run.casts))
        * np.clip(0.5 + 2 * balance, 0.5, 1)
        * (1 if run.whole else 0.5)
    )
    return {
        "start": time_from_days(run.edge_days[0])[()],
        "centre": time_from_days(centre)[()],
        "end": time_from_days(run.edge_days[1])[()],
        "core_depth": round(float(core_m), 1),
        "thickness": round(float(ends[1] - ends[0]), 1),
        "thickening": round(float(peak), 1),
        "core_temperature_anomaly": round(float(core_warmth), 3),
        "chord_length": round(run.chord_km, 1),
        "confidence": round(float(evidence), 2),
        "longitude": round(float(lon[0]), 4),
        "latitude": round(float(lat[0]), 4),
        "casts": len(run.casts),
        "profile": section.profile[run.casts[np.abs(days - centre).argmin()]],
    }
