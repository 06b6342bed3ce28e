"""What speaks for and against a possible eddy. `eddy_odds` has a weight for each name.

Most measures are logarithms, and are capped where more would say nothing new.
"""

from math import log, log1p

import numpy as np

from clinecast.eddies.catalogue.cast_runs import CastRun, path_km
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.isopycnals import LEAST_KG_M4
from clinecast.eddies.catalogue.layer_changes import LayerChanges
from clinecast.eddies.catalogue.lens_profile import LensProfile
from clinecast.eddies.catalogue.marked_cores import MarkedCore

_PLAIN_LOG_RATIO = 2.0
"""A sevenfold signal is plain. Only faults go far beyond it."""
_COVER_LEVELS = 6
_USUAL_CORE_M, _HALOCLINE_M, _ATLANTIC_M = 80, 120, 270
_MARKED_DEGC = 0.1
_MARKED_KG_M3 = 0.03
_MARKED_SALINITY = 0.03
_MARKED_KG_M2 = 0.1
_MARKED_LOBE_M = 10
_LENS_WIGGLE = 1.5
"""Through a lone lens, displacement travels about this many times its range."""
_WEAKEST_SHARE = 0.1
"""Stratification under this share of the usual counts as none."""
_USUAL_STRAIGHTNESS = 0.7
_STALLED_PER_CORE_DEPTH = 0.6
_PLAIN_LOG_ODDS = 8.0
_NEIGHBOURS = 2


def lens_evidence(
    layers: LayerChanges, run: CastRun, core: MarkedCore, lens: LensProfile, layer: int
) -> dict[str, float]:
    """For a layer that was seen from above and below. `run` was found in `layer`."""
    section = layers.section
    noise_m = float(layers.scatter_m[run.crest, layer])
    span = lens.bottom - lens.top
    around = slice(max(0, lens.top - span), lens.bottom + span + 1)
    usual_kg_m4 = np.fmax(np.gradient(layers.usual_density[run.crest]) / section.step_m, 0)
    total_m = float(np.fmax(lens.spread_m[lens.bottom] - lens.spread_m[lens.top], 1))
    raised_m = -np.nan_to_num(lens.spread_m[around.start : lens.core + 1])
    # The weight of the water that the upper lobe lifts: what a swirl has to balance.
    lifted_kg_m2 = raised_m @ (usual_kg_m4 + LEAST_KG_M4)[around.start : lens.core + 1]
    warmth_degc = float(np.nan_to_num(lens.warmth_degc))
    warmth_to_noise = warmth_degc / layers.scatter_degc[run.crest, lens.core]
    atlantic = lens.core_m > _ATLANTIC_M
    wiggle_m = np.nansum(np.abs(np.diff(layers.shift_m[run.crest, around])))
    cover = lens.core - int(np.isfinite(lens.spread_m).argmax())
    return _of_either(section, run, core) | {
        "lens": 1.0,
        "signal_to_noise": min(log(run.peak_m / noise_m), _PLAIN_LOG_RATIO),
        "held_signal_to_noise": log1p(run.held_m / noise_m),
        "stretch": min(total_m / max(lens.thickness_m, section.step_m), 1),
        "weak_core": _weak_core(lens, usual_kg_m4, section.step_m),
        "temperature_anomaly": log1p(abs(warmth_degc) / _MARKED_DEGC),
        "warm_core": log1p(max(warmth_to_noise, 0)),
        "upper_lobe": log1p(max(lifted_kg_m2 * section.step_m, 0) / _MARKED_KG_M2),
        "lower_lobe": float(
            np.clip(np.nan_to_num(lens.spread_m[lens.bottom]) / total_m, -0.5, 0.5)
        ),
        "cover": log1p(min(max(cover, 0), _COVER_LEVELS)),
        "depth": log(min(lens.core_m, _HALOCLINE_M) / _USUAL_CORE_M),
        "atlantic": float(atlantic),
        "atlantic_anomaly": atlantic * log1p(abs(warmth_degc) / _MARKED_DEGC),
        "lone_deep_cast": 0.0 if run.held_m else log(max(lens.core_m / _USUAL_CORE_M, 1)),
        "straight_track": _straightness(section, run),
        "lasting_change": _lasting_change(layers, run, lens, layer),
        "one_side": float(len(run.flanks) < 2),
        "interleaving": log(max(wiggle_m / total_m / _LENS_WIGGLE, 1)),
    }


def lone_lobe_evidence(section: DensitySection, run: CastRun, core: MarkedCore) -> dict[str, float]:
    """For surfaces that were seen on one side of the core alone."""
    sampled = np.isfinite(section.density[run.casts])
    stalled = section.level_m[sampled.argmax(1)] > _STALLED_PER_CORE_DEPTH * core.depth_m
    return _of_either(section, run, core) | {
        "lone_lobe": 1.0,
        "lobe_height": log1p(run.peak_m / _MARKED_LOBE_M),
        "stalled_casts": log1p(stalled.sum()),
    }


def _of_either(section: DensitySection, run: CastRun, core: MarkedCore) -> dict[str, float]:
    inverted_kg_m3 = np.nansum(np.maximum(-np.diff(section.density[run.crest]), 0))
    return {
        "core_finder": min(core.log_odds, _PLAIN_LOG_ODDS),
        "cyclone": float(core.sign < 0),
        "inversions": log1p(inverted_kg_m3 / _MARKED_KG_M3),
        "sensor_offset": _sensor_offset(section, run),
    }


def _weak_core(lens: LensProfile, usual_kg_m4: np.ndarray, step_m: float) -> float:
    """How many times weaker than usual the core's stratification is; stronger, for a cyclone."""
    layer = slice(lens.top, lens.bottom + 1)
    own_kg_m4 = np.fmax(np.gradient(lens.density)[layer] / step_m, 0)
    floor_kg_m4 = _WEAKEST_SHARE * usual_kg_m4[layer] + LEAST_KG_M4 / 2
    weaker = lens.sign * np.log((usual_kg_m4[layer] + floor_kg_m4) / (own_kg_m4 + floor_kg_m4))
    if len(weaker) > _COVER_LEVELS:  # In a thick layer, one step of a staircase is no core.
        weaker = np.convolve(weaker, np.ones(3) / 3, "valid")
    return min(float(weaker.max()), _PLAIN_LOG_RATIO)


def _lasting_change(layers: LayerChanges, run: CastRun, lens: LensProfile, layer: int) -> float:
    """0 where the layer comes back alike on both sides, and 1 where it stays changed on one.

    It is judged by the step in density across the layer, as the background too shifts at a front.
    """
    density, top, bottom = layers.section.density, layers.top[layer], layers.bottom[layer]

    def step(casts: np.ndarray) -> np.ndarray:
        return lens.sign * (density[casts, bottom] - density[casts, top])

    inside = np.fmin.reduce(step(run.casts))
    # The upper third of each side, as the buoy may well meet the same eddy again.
    sides = [np.sort(side[np.isfinite(side)]) for side in map(step, run.flanks)]
    returns = np.array([side[2 * len(side) // 3] - inside for side in sides if len(side)])
    if not len(returns) or not returns.max() > 0:
        return 1.0
    return float(np.clip(1 - returns.min() / returns.max(), 0, 1)) ** 2


def _straightness(section: DensitySection, run: CastRun) -> float:
    """Headway over distance drifted. A buoy that doubles back may have crossed one front twice."""
    first, last = run.edge_days
    margin_days = max((last - first) / 2, 0.25)
    path = path_km(section, np.linspace(first - margin_days, last + margin_days, 12))
    drifted_km = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    if section.moored or not drifted_km > 0:
        return _USUAL_STRAIGHTNESS
    return float(np.linalg.norm(path[-1] - path[0]) / drifted_km)


def _sensor_offset(section: DensitySection, run: CastRun) -> float:
    """A cell that is off at depth, in or beside these casts, may be off by more or less above."""
    casts = slice(max(0, run.casts[0] - _NEIGHBOURS), run.casts[-1] + 1 + _NEIGHBOURS)
    return log1p(np.abs(section.salinity_offset[casts]).mean() / _MARKED_SALINITY)
