"""The run of casts over which a signal stands above half of its peak, and where that lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clinecast.core.track import position_km, time_from_days
from clinecast.eddies.catalogue.density_section import DensitySection

EDGE_SHARE = 0.5
_HELD_DAYS = 4 / 24
"""Casts this far apart see different internal waves."""
_LONGEST_GAP_DAYS = 4.0
"""Casts further apart than this are not taken for one crossing."""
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
    """The casts within 20 km beyond each edge. A side with none is left out."""
    width_km: float
    """How much water passed between the edges."""


def grow_run(
    section: DensitySection, signal_m: np.ndarray, seed: int, edge_share: float
) -> CastRun:
    """Grow from the cast `seed` out to the edges. Casts whose signal is NaN are passed over."""
    casts = np.flatnonzero(np.isfinite(signal_m))
    days, km, signal_m = section.days[casts], section.passed_km[casts], signal_m[casts]
    breaks = np.flatnonzero(np.diff(days) > _LONGEST_GAP_DAYS)
    crest = int(np.searchsorted(casts, seed))
    while True:
        outside = np.flatnonzero(signal_m < edge_share * signal_m[crest])
        first = max(
            outside[outside < crest].max(initial=-1), breaks[breaks < crest].max(initial=-1)
        )
        stop = min(
            outside[outside > crest].min(initial=len(casts)),
            breaks[breaks >= crest].min(initial=len(casts)) + 1,
        )
        first, last = first + 1, stop - 1
        highest = first + int(signal_m[first:stop].argmax())
        if signal_m[highest] <= signal_m[crest]:
            break
        crest = highest
    peak_m = float(signal_m[crest])

    def edge(within: int, without: int) -> float:
        if without in (-1, len(casts)) or signal_m[without] >= edge_share * peak_m:
            return days[within]
        share = (signal_m[within] - edge_share * peak_m) / (signal_m[within] - signal_m[without])
        return days[within] + share * np.clip(days[without] - days[within], -2, 2)

    edge_days = edge(first, first - 1), edge(last, stop)
    since, until = np.searchsorted(km, [km[first] - _FLANK_KM, km[last] + _FLANK_KM])
    behind = casts[max(0, min(since, first - _FLANK_CASTS)) : first]
    ahead = casts[stop : max(until, stop + _FLANK_CASTS)]
    apart = np.abs(days[first:stop] - days[crest]) >= _HELD_DAYS
    return CastRun(
        casts=casts[first:stop],
        signal_m=signal_m[first:stop],
        crest=int(casts[crest]),
        peak_m=peak_m,
        held_m=float(signal_m[first:stop][apart].max(initial=0)),
        edge_days=edge_days,
        flanks=[side for side in (behind, ahead) if len(side)],
        width_km=float(np.ptp(np.interp(edge_days, days, km))),
    )


def path_km(section: DensitySection, days: np.ndarray) -> np.ndarray:
    """Earth-centred positions at `days`, or NaN where they are not known."""
    return position_km(*_position(section, days))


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
    lon, lat = _position(section, np.array([centre]))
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


def _position(section: DensitySection, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Longitude and latitude at `days`, interpolated on a plane about the pole, or NaN."""
    fixed = np.isfinite(section.lon_deg + section.lat_deg)
    pole = np.sign(section.lat_deg[fixed][0]) or 1
    plane = (90 - pole * section.lat_deg[fixed]) * np.exp(1j * np.radians(section.lon_deg[fixed]))
    point = np.interp(days, section.days[fixed], plane)
    point[np.interp(days, section.days, ~section.placed) > 0] = np.nan
    return np.angle(point, deg=True), pole * (90 - np.abs(point))
