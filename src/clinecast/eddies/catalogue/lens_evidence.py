"""What speaks for and against a possible eddy. `eddy_odds` has a weight for each name.

Most measures are logarithms, and are capped where more would say nothing new.
"""

from math import log, log1p

import numpy as np

from clinecast.eddies.catalogue.cast_runs import USUAL_STRAIGHTNESS, CastRun, straightness
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.layer_changes import LayerChanges
from clinecast.eddies.catalogue.lens_profile import LensProfile
from clinecast.eddies.catalogue.marked_cores import MarkedCore
from clinecast.eddies.catalogue.section_image import MARKED_KG_M3, MARKED_SALINITY

_PLAIN_LOG_RATIO = 2.0
"""A sevenfold signal is plain. Only faults go far beyond it."""
_PLAIN_LOG_ODDS = 8.0
_FRONT_LOG_ODDS = 3.0
"""Against its background, a strong front looks like a lens. The finder is trusted no further."""
_LEAST_RETURN = 0.25
"""Of the layer's return on its other side."""
_LEAST_MARGIN_DAYS = 0.25
_TRACK_POINTS = 12
_NEIGHBOURS = 2


def lens_evidence(
    layers: LayerChanges, run: CastRun, core: MarkedCore, lens: LensProfile, layer: int
) -> dict[str, float]:
    """For a layer that was seen from above and below. `run` was found in `layer`."""
    noise_m = float(layers.scatter_m[run.crest, layer])
    warmth_to_noise = np.nan_to_num(lens.warmth_degc) / layers.scatter_degc[run.crest, lens.core]
    one_side = not _comes_back(layers, run, core.sign, layer)
    most_log_odds = _FRONT_LOG_ODDS if one_side else _PLAIN_LOG_ODDS
    return _of_either(layers.section, run) | {
        "core_finder": min(core.log_odds, most_log_odds),
        "lens": 1.0,
        "signal_to_noise": min(log(run.peak_m / noise_m), _PLAIN_LOG_RATIO),
        "held_signal_to_noise": log1p(run.held_m / noise_m),
        "warm_core": min(log1p(max(warmth_to_noise, 0)), _PLAIN_LOG_RATIO),
        "straight_track": _straight_track(layers.section, run),
        "one_side": float(one_side),
    }


def lone_lobe_evidence(section: DensitySection, run: CastRun, core: MarkedCore) -> dict[str, float]:
    """For surfaces that were seen on one side of the core alone."""
    return _of_either(section, run) | {
        "core_finder": min(core.log_odds, _PLAIN_LOG_ODDS),
        "lone_lobe": 1.0,
    }


def _of_either(section: DensitySection, run: CastRun) -> dict[str, float]:
    inverted_kg_m3 = np.nansum(np.maximum(-np.diff(section.density[run.crest]), 0))
    return {
        "inversions": log1p(inverted_kg_m3 / MARKED_KG_M3),
        "sensor_offset": _sensor_offset(section, run),
    }


def _comes_back(layers: LayerChanges, run: CastRun, sign: int, layer: int) -> bool:
    """Whether the layer is seen to return on both sides, as it does not at a front.

    It is judged by the step in density across the layer, as the background too shifts at a front.
    """
    density, top, bottom = layers.section.density, layers.top[layer], layers.bottom[layer]

    def step(casts: np.ndarray) -> np.ndarray:
        return sign * (density[casts, bottom] - density[casts, top])

    inside = np.fmin.reduce(step(run.casts))
    # The upper third of each side, as the buoy may well meet the same eddy again.
    sides = [np.sort(side[np.isfinite(side)]) for side in map(step, run.flanks)]
    returns = [side[2 * len(side) // 3] - inside for side in sides if len(side)]
    return len(returns) == 2 and min(returns) > _LEAST_RETURN * max(returns)


def _straight_track(section: DensitySection, run: CastRun) -> float:
    first, last = run.edge_days
    margin_days = max((last - first) / 2, _LEAST_MARGIN_DAYS)
    days = np.linspace(first - margin_days, last + margin_days, _TRACK_POINTS)
    return float(np.nan_to_num(straightness(section, days), nan=USUAL_STRAIGHTNESS))


def _sensor_offset(section: DensitySection, run: CastRun) -> float:
    """A cell that is off at depth, in or beside these casts, may be off by more or less above."""
    casts = slice(max(0, run.casts[0] - _NEIGHBOURS), run.casts[-1] + 1 + _NEIGHBOURS)
    return log1p(np.abs(section.salinity_offset[casts]).mean() / MARKED_SALINITY)
