"""The run of casts over which a signal stands above half of its peak, and where that lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clinecast.core.track import position_km, time_from_days
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.search_coverage import LONGEST_LEG_DAYS

EDGE_SHARE = 0.5
USUAL_STRAIGHTNESS = 0.7
_HELD_DAYS = 4 / 24
"""Casts this far apart see different internal waves."""
_LONGEST_GAP_DAYS = 4.0
"""Casts further apart than this are not taken for one crossing."""
_EDGE_REACH_DAYS = 2.0
"""An edge lies no further than this beyond the last cast inside."""
_FLANK_KM = 20
_FLANK_CASTS = 2


@dataclass(frozen=True)
class CastRun:
    """The casts inside one crossing."""

    casts: np.ndarray
    signal_m: np.ndarray
    """At each of those casts."""
    crest: int
    """The cast with the greatest signal."""
    peak_m: float
    held_m: float
    """As much of the peak as two casts, hours apart, agree on. 0 for a single cast."""
    edge_days: tuple[float, float]
    flanks: list[np.ndarray]
    """The casts within 20 km beyond each edge. A side with none, or past a gap, is left out."""
    width_km: float
    """How much water passed between the edges."""


def grow_run(
    section: DensitySection,
    signal_m: np.ndarray,
    seed: int,
    edge_share: float,
    within_days: tuple[float, float],
) -> CastRun:
    """Grow from the cast `seed` to the edges, or to `within_days`. A NaN signal is passed over."""
    casts = np.flatnonzero(np.isfinite(signal_m))
    days, km, signal_m = section.days[casts], section.passed_km[casts], signal_m[casts]
    allowed_m = np.where((days > within_days[0]) & (days < within_days[1]), signal_m, 0)
    first, crest, last = _extent(days, allowed_m, int(np.searchsorted(casts, seed)), edge_share)
    inside, peak_m = slice(first, last + 1), float(signal_m[crest])

    def edge_day(within: int, without: int) -> float:
        if without in (-1, len(casts)) or signal_m[without] >= edge_share * peak_m:
            return days[within]
        share = (signal_m[within] - edge_share * peak_m) / (signal_m[within] - signal_m[without])
        gap_days = np.clip(days[without] - days[within], -_EDGE_REACH_DAYS, _EDGE_REACH_DAYS)
        return days[within] + share * gap_days

    edge_days = edge_day(first, first - 1), edge_day(last, last + 1)
    first_km, last_km = np.interp(edge_days, days, km)
    since, until = np.searchsorted(km, [km[first] - _FLANK_KM, km[last] + _FLANK_KM])
    behind = casts[max(0, min(since, first - _FLANK_CASTS)) : first]
    ahead = casts[last + 1 : max(until, last + 1 + _FLANK_CASTS)]
    sides = (behind, casts[first]), (ahead, casts[last])
    apart = np.abs(days[inside] - days[crest]) >= _HELD_DAYS
    # Copies, so that thousands of short runs do not each keep a whole drift's arrays in memory.
    return CastRun(
        casts=casts[inside].copy(),
        signal_m=signal_m[inside].copy(),
        crest=int(casts[crest]),
        peak_m=peak_m,
        held_m=float(signal_m[inside][apart].max(initial=0)),
        edge_days=edge_days,
        flanks=[side.copy() for side, edge in sides if _adjoins(section, side, edge)],
        width_km=float(abs(last_km - first_km)),
    )


def _adjoins(section: DensitySection, casts: np.ndarray, cast: int) -> bool:
    return bool((np.abs(section.days[casts] - section.days[cast]) <= LONGEST_LEG_DAYS).any())


def _extent(
    days: np.ndarray, signal_m: np.ndarray, crest: int, edge_share: float
) -> tuple[int, int, int]:
    """The first cast of a run, its crest and its last. A higher crest within it takes over."""

    def furthest_inside(step: int) -> int:
        cast, edge_m = crest, edge_share * signal_m[crest]
        while (
            0 <= cast + step < len(days)
            and signal_m[cast + step] >= edge_m
            and abs(days[cast + step] - days[cast]) <= _LONGEST_GAP_DAYS
        ):
            cast += step
        return cast

    while True:
        first, last = furthest_inside(-1), furthest_inside(1)
        highest = first + int(signal_m[first : last + 1].argmax())
        if signal_m[highest] <= signal_m[crest]:
            return first, crest, last
        crest = highest


def path_km(section: DensitySection, days: np.ndarray) -> np.ndarray:
    """Earth-centred positions at `days`, or NaN where they are not known."""
    return position_km(*section.position_deg(days))


def straightness(section: DensitySection, days: np.ndarray) -> np.ndarray:
    """Headway over distance drifted, through the times on the last axis; NaN if it is not known.

    A buoy that doubles back may have crossed one front twice.
    """
    if section.moored:
        return np.full(days.shape[:-1], np.nan)
    path = path_km(section, days.ravel()).reshape(*days.shape, -1)
    drifted_km = np.linalg.norm(np.diff(path, axis=-2), axis=-1).sum(-1)
    with np.errstate(invalid="ignore"):
        return np.linalg.norm(path[..., -1, :] - path[..., 0, :], axis=-1) / drifted_km


def _chord_km(section: DensitySection, run: CastRun) -> float:
    """The widest span of the track inside. NaN for a mooring, or where positions are missing."""
    if section.moored:
        return np.nan
    points = path_km(section, np.linspace(*run.edge_days, 16))
    return float(np.linalg.norm(points[:, None] - points, axis=-1).max())


def when_and_where(section: DensitySection, run: CastRun) -> dict[str, Any]:
    """The columns of a crossing that its run of casts settles."""
    days = section.days[run.casts]
    bounds = np.concatenate([run.edge_days[:1], (days[1:] + days[:-1]) / 2, run.edge_days[1:]])
    weights = run.signal_m * (np.diff(bounds) + 1e-9)
    centre = np.average((bounds[1:] + bounds[:-1]) / 2, weights=weights)
    lon, lat = section.position_deg(np.array([centre]))
    return {
        "start": time_from_days(run.edge_days[0])[()],
        "centre": time_from_days(centre)[()],
        "end": time_from_days(run.edge_days[1])[()],
        "chord_length": round(_chord_km(section, run), 1),
        "longitude": round(float(lon[0]), 4),
        "latitude": round(float(lat[0]), 4),
        "casts": len(run.casts),
        "profile": section.profile[run.casts[np.abs(days - centre).argmin()]],
    }
