"""The casts in and around one crossing, and what each shows of the lens."""

from dataclasses import dataclass
from typing import NamedTuple

import gsw
import numpy as np
import xarray as xr

from clinecast.core.track import along_track_km, days_since_1970, position_km
from clinecast.eddies.catalogue.isopycnals import M_PER_DBAR
from clinecast.eddies.catalogue.lens_height import Bell, fit_bell
from clinecast.eddies.catalogue.vortex import running_integral

GRAVITY_M_S2 = 9.82
DENSITY_KG_M3 = 1027.0
HEAT_CAPACITY_J_KG_K = 3991.868
"""TEOS-10's, which turns Conservative Temperature into heat."""
REFERENCE_SALINITY = 34.8
"""The Arctic's usual reference for freshwater."""
EDDY_DRIFT_KM_PER_DAY = 1.3
"""The spread of an eddy's own drift, east and north: 1.5 cm/s."""

_FLANK_KM, _FLANK_CHORDS = 25.0, 1.5
"""Background is taken this far beyond each edge: the sum of the two."""
_MOST_INSIDE, _MOST_A_FLANK = 24, 18
"""More casts than these tell nothing new, as the error of shape is then the greater."""
_NEAR_FLANK_SHARE = 0.25
"""Of the flanks' casts, those that may still lie in the lens's skirt."""
_STRONG_QUANTILE = 0.7
_LEVELS = 61
_REACH, _LEAST_REACH = 1.5, 0.6
"""In thicknesses from the core: where the swirl has died away, and how far a cast must go."""
_TOP_SHARE = 0.3
"""Of the core's depth. Above it, the mixed layer's own changes would drown the lens."""
_WIDEST_GAP_M, _WIDEST_GAP_SHARE = 10.0, 0.3
"""A cast may skip this many metres, or this share of the thickness."""


class NoVortexFit(Exception):
    """The track cannot fix the vortex. The message is the reason, as the table gives it."""


@dataclass(frozen=True)
class Passage:
    """Where and when a crossing was. Times are days since 1970."""

    start: float
    centre: float
    end: float
    core_m: float
    thickness_m: float
    sign: int
    """1 for an anticyclone and -1 for a cyclone."""


class TrackArrays:
    """A Track as plain arrays, made once for all of its crossings."""

    def __init__(self, track: xr.Dataset) -> None:
        self.days = days_since_1970(track.time)
        self.depth_m = track.pressure.values * M_PER_DBAR
        self.temperature = track.temperature.transpose("profile", "pressure").values
        self.salinity = track.salinity.transpose("profile", "pressure").values
        self.place_km = position_km(track.lon.values, track.lat.values)
        self.placed = np.isfinite(self.place_km).all(1)
        # Water passes a stalled buoy too.
        drifted_km = np.nan_to_num(along_track_km(track))
        self.passed_km = drifted_km + EDDY_DRIFT_KM_PER_DAY * (self.days - self.days[0])

    def sampled(self, casts: np.ndarray) -> np.ndarray:
        """On (cast, level): whether there is both a temperature and a salinity."""
        return np.isfinite(self.temperature[casts] + self.salinity[casts])

    def water(
        self, casts: np.ndarray, depth_m: np.ndarray, widest_gap_m: float = _WIDEST_GAP_M
    ) -> tuple[np.ndarray, np.ndarray]:
        """Reference Salinity and Conservative Temperature on (cast, depth). NaN if unsampled."""
        salinity, temperature = np.full((2, len(casts), len(depth_m)), np.nan)
        for row, (cast, seen) in enumerate(zip(casts, self.sampled(casts), strict=True)):
            at_m = self.depth_m[seen]
            if len(at_m) < 2:
                continue
            below = np.searchsorted(at_m, depth_m).clip(1, len(at_m) - 1)
            known = (depth_m >= at_m[0]) & (depth_m <= at_m[-1])
            known &= at_m[below] - at_m[below - 1] <= widest_gap_m
            salinity[row, known] = np.interp(depth_m[known], at_m, self.salinity[cast, seen])
            temperature[row, known] = np.interp(depth_m[known], at_m, self.temperature[cast, seen])
        salinity = gsw.SR_from_SP(salinity)
        return salinity, gsw.CT_from_t(salinity, temperature, depth_m / M_PER_DBAR)


@dataclass(frozen=True)
class LensCasts:
    """A value for each cast that spans the lens, in order of time."""

    days: np.ndarray
    """From the crossing's centre."""
    place_km: np.ndarray
    """Earth-centred, on (cast, 3)."""
    passed_km: np.ndarray
    inside: np.ndarray
    far: np.ndarray
    """Whether the cast is clear of the lens's skirt, and so shows the background's noise."""
    bell: Bell
    heat_j_m2: np.ndarray
    freshwater_m: np.ndarray
    buoyancy_frequency: float
    """Of the background at the lens's depths, in 1/s."""
    stratification_lost: float
    """The share of the background's that is missing from the core, in the strongest casts."""


def lens_casts(
    drift: TrackArrays, passage: Passage, elsewhere: np.ndarray, least: int
) -> LensCasts:
    """Leaves out the casts that are `elsewhere`, in other eddies. `least` must lie inside."""
    casts, inside, far, depth_m, salinity, temperature = _choose_casts(
        drift, passage, elsewhere, least
    )
    sigma = gsw.sigma0(salinity, temperature)
    usual_sigma = np.maximum.accumulate(np.median(sigma[far], 0))
    if usual_sigma[-1] <= usual_sigma[0]:
        raise NoVortexFit("weak signal")
    density = gsw.rho(salinity, temperature, depth_m / M_PER_DBAR)
    excess = (density - np.median(density[far], 0)) / DENSITY_KG_M3
    bell = fit_bell(
        GRAVITY_M_S2 * running_integral(excess, depth_m),
        inside,
        depth_m,
        usual_sigma,
        core_m=passage.core_m,
        thickness_m=passage.thickness_m,
        sign=passage.sign,
    )
    below_m = depth_m - bell.core_m
    layer = (below_m >= -2 * bell.upper_m) & (below_m <= 2 * bell.lower_m)

    def column_anomaly(values: np.ndarray) -> np.ndarray:
        """Against background water of the same density, summed through the lens."""
        anomaly = values - np.interp(sigma, usual_sigma, np.median(values[far], 0))
        return np.trapezoid(anomaly[:, layer], depth_m[layer])

    core_edges_m = bell.core_m + np.array([-bell.upper_m, bell.lower_m]) / 2
    strongest = inside & (
        bell.geopotential >= np.quantile(bell.geopotential[inside], _STRONG_QUANTILE)
    )
    step, usual_step = (
        np.diff(np.interp(core_edges_m, depth_m, profile))[0]
        for profile in (sigma[strongest].mean(0), usual_sigma)
    )
    gradient = np.ptp(usual_sigma) / np.ptp(depth_m)
    return LensCasts(
        days=drift.days[casts] - passage.centre,
        place_km=drift.place_km[casts],
        passed_km=drift.passed_km[casts],
        inside=inside,
        far=far,
        bell=bell,
        heat_j_m2=DENSITY_KG_M3 * HEAT_CAPACITY_J_KG_K * column_anomaly(temperature),
        freshwater_m=-column_anomaly(salinity) / gsw.SR_from_SP(REFERENCE_SALINITY),
        buoyancy_frequency=float(np.sqrt(GRAVITY_M_S2 / DENSITY_KG_M3 * gradient)),
        stratification_lost=float(1 - step / max(usual_step, 1e-6)),
    )


class _ChosenCasts(NamedTuple):
    casts: np.ndarray
    inside: np.ndarray
    far: np.ndarray
    depth_m: np.ndarray
    salinity: np.ndarray
    temperature: np.ndarray


def _choose_casts(
    drift: TrackArrays, passage: Passage, elsewhere: np.ndarray, least: int
) -> _ChosenCasts:
    """The casts inside and on each flank that span the lens, with their water on its levels."""
    inside = (drift.days >= passage.start) & (drift.days <= passage.end)
    if inside.sum() < least:
        raise NoVortexFit("few casts")
    # Without positions there is no vortex to fit, but the core can still be found.
    usable = drift.placed if (inside & drift.placed).sum() >= least else np.ones_like(inside)
    inside &= usable
    depth_m = _levels(drift, np.flatnonzero(inside), passage, least)

    first_km, last_km = np.interp([passage.start, passage.end], drift.days, drift.passed_km)
    beyond_km = np.maximum(first_km - drift.passed_km, drift.passed_km - last_km)
    flank = usable & ~inside & ~elsewhere
    flank &= beyond_km < _FLANK_KM + _FLANK_CHORDS * (last_km - first_km)
    before = drift.days < passage.centre
    parts = (
        (flank & before, _MOST_A_FLANK),
        (inside, _MOST_INSIDE),
        (flank & ~before, _MOST_A_FLANK),
    )
    casts = np.concatenate([_spanning(drift, part, depth_m, most) for part, most in parts])
    widest_gap_m = max(_WIDEST_GAP_M, _WIDEST_GAP_SHARE * passage.thickness_m)
    salinity, temperature = drift.water(casts, depth_m, widest_gap_m)
    whole = np.isfinite(temperature).all(1)
    casts, salinity, temperature = casts[whole], salinity[whole], temperature[whole]
    inside, before = inside[casts], before[casts]
    if inside.sum() < least:
        raise NoVortexFit("few casts")
    if min((~inside & before).sum(), (~inside & ~before).sum()) < 2:
        raise NoVortexFit("one side unseen")

    far = ~inside & (beyond_km[casts] >= np.quantile(beyond_km[casts][~inside], _NEAR_FLANK_SHARE))
    return _ChosenCasts(casts, inside, far, depth_m, salinity, temperature)


def _levels(drift: TrackArrays, inside: np.ndarray, passage: Passage, least: int) -> np.ndarray:
    """Depths from above the lens to below it, as far as the casts inside it go."""
    sampled = drift.sampled(inside)
    tops_m = np.where(sampled, drift.depth_m, np.inf).min(1)
    bottoms_m = np.where(sampled, drift.depth_m, -np.inf).max(1)
    core_m, thickness_m = passage.core_m, passage.thickness_m
    wanted_top_m = max(core_m - _REACH * thickness_m, _TOP_SHARE * core_m)
    high = tops_m <= max(core_m - _LEAST_REACH * thickness_m, wanted_top_m)
    low = bottoms_m >= core_m + _LEAST_REACH * thickness_m
    if high.sum() < least:
        raise NoVortexFit("top unsampled" if sampled.any(1).sum() >= least else "few casts")
    if (high & low).sum() < least:
        raise NoVortexFit("bottom unsampled")
    top_m = max(wanted_top_m, tops_m[high & low].max())
    bottom_m = min(core_m + _REACH * thickness_m, bottoms_m[high & low].min())
    return np.linspace(top_m, bottom_m, _LEVELS)


def _spanning(drift: TrackArrays, among: np.ndarray, depth_m: np.ndarray, most: int) -> np.ndarray:
    """At most `most` casts that reach both ends of `depth_m`, spread evenly along the track."""
    casts = np.flatnonzero(among)
    sampled = drift.sampled(casts)
    high, low = drift.depth_m <= depth_m[0], drift.depth_m >= depth_m[-1]
    casts = casts[sampled[:, high].any(1) & sampled[:, low].any(1)]
    if len(casts) <= most:
        return casts
    passed_km = drift.passed_km[casts]
    wanted_km = np.linspace(passed_km[0], passed_km[-1], most)
    return casts[np.unique(np.abs(passed_km - wanted_km[:, None]).argmin(1))]
