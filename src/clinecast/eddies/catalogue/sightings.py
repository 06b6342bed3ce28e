"""Follows each marked core along the track, measures it, and gathers the evidence on it.

An anticyclone is a lens: surfaces rise above its core and sink below it, so the layer between them
thickens, and it holds water from elsewhere. A cyclone pinches the layer. The search here is lax;
`eddy_odds` weighs what it turns up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clinecast.eddies.catalogue.cast_runs import EDGE_SHARE, CastRun, grow_run
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.layer_changes import LayerChanges
from clinecast.eddies.catalogue.lens_evidence import lens_evidence, lone_lobe_evidence
from clinecast.eddies.catalogue.lens_profile import LensProfile, lens_profile
from clinecast.eddies.catalogue.marked_cores import ANTICYCLONE, CYCLONE, MarkedCore

_MOST_OFF_CENTRE = 0.3
"""A core lies within this share of its layer's height from the layer's middle."""
_SECOND_PASS_SHARE = 0.7
"""A crest beside a higher one is a pass of its own if the signal dips to this share between."""
_WIDEST_KM = 80
_LOBE_REACH_PER_DEPTH, _LOBE_REACH_M = 0.4, 15
"""How far from its core a lobe is sought. A deeper lens is thicker."""
_SAME_CORE_PER_DEPTH = 0.15
_TOP_SEEN_SHARE = 0.75
"""A cast shows a lens's top if it rises this share of the thickness above the core."""
_UNSTALLED_M = 50
"""A cast that rises above this depth has not stalled, however shallow the lens."""


@dataclass(frozen=True)
class Sighting:
    """A possible crossing. What was not sampled is NaN."""

    section: DensitySection
    run: CastRun
    sign: int
    """`ANTICYCLONE` or `CYCLONE`."""
    core_m: float
    thickness_m: float
    thickening_m: float
    warmth_degc: float
    whole: bool
    """Seen above and below, on both sides, and in two casts or more, of which none is fouled."""
    evidence: dict[str, float]


def sight_cores(layers: LayerChanges, cores: Sequence[MarkedCore]) -> Iterator[Sighting]:
    """A sighting for each core, unless an earlier one has taken in its place."""
    section = layers.section
    tried = {sign: np.zeros(layers.shift_m.shape, bool) for sign in (ANTICYCLONE, CYCLONE)}
    for core in cores:
        off_m = np.abs(section.level_m - core.depth_m)
        taken = tried[core.sign][:, off_m.argmin()]
        if taken[core.cast]:
            continue
        layer = _layer_about(layers, core)
        signal_m = (
            _lone_lobe_m(layers, core) if layer is None else layers.following(layer, core.sign)
        )
        if not signal_m[core.cast] > 0:
            continue
        run = grow_run(section, signal_m, core.cast, EDGE_SHARE, core.within_days)
        if taken[run.crest]:
            run = grow_run(section, signal_m, core.cast, _SECOND_PASS_SHARE, core.within_days)
        if not taken[run.crest] and run.width_km <= _WIDEST_KM:
            yield (
                _half_seen(layers, run, core) if layer is None else _lens(layers, run, core, layer)
            )
        same_core = off_m <= _SAME_CORE_PER_DEPTH * core.depth_m + section.step_m
        tried[core.sign][np.ix_(run.casts, same_core)] = True


def _layer_about(layers: LayerChanges, core: MarkedCore) -> int | None:
    """The layer about a core that has changed most plainly; None if none was seen to change."""
    level_m = layers.section.level_m
    top_m, bottom_m = level_m[layers.top], level_m[layers.bottom]
    off_m = np.abs((top_m + bottom_m) / 2 - core.depth_m)
    about = off_m <= np.maximum(_MOST_OFF_CENTRE * (bottom_m - top_m), layers.section.step_m)
    plainness = core.sign * layers.signal_to_noise[core.cast] * about
    return int(plainness.argmax()) if plainness.max() > 0 else None


def _lone_lobe_m(layers: LayerChanges, core: MarkedCore) -> np.ndarray:
    """At each cast, how far the surfaces under a core have moved away from it, or those over it.

    Only one lobe shows where the profiler stalled or turned, or where the other is in mixed water.
    """
    below_m = layers.section.level_m - core.depth_m
    reached = np.abs(below_m) <= _LOBE_REACH_PER_DEPTH * core.depth_m + _LOBE_REACH_M
    away = core.sign * np.sign(below_m) * reached
    level = np.nan_to_num(away * layers.shift_m[core.cast]).argmax()
    return away[level] * layers.shift_m[:, level]


def _lens(layers: LayerChanges, run: CastRun, core: MarkedCore, layer: int) -> Sighting:
    lens = lens_profile(layers, run, layer, core.sign)
    evidence = lens_evidence(layers, run, core, lens, layer)
    # The casts at its rim would make a strong eddy out to be a thin one.
    stalled = _mostly_stalled(layers.section, run, layers.top[layer])
    stalled |= _crest_stalled(layers.section, run, lens)
    fouled = layers.section.fouled[run.casts].any()
    return Sighting(
        section=layers.section,
        run=run,
        sign=core.sign,
        core_m=lens.core_m,
        thickness_m=np.nan if stalled else lens.thickness_m,
        thickening_m=lens.thickening_m,
        warmth_degc=lens.warmth_degc,
        whole=not (stalled or fouled or evidence["one_side"]) and run.held_m > 0,
        evidence=evidence,
    )


def _mostly_stalled(section: DensitySection, run: CastRun, level: int) -> bool:
    """Whether half of the casts inside a crossing failed to rise to `level`."""
    risen = np.isfinite(section.density[run.casts[0] : run.casts[-1] + 1, : level + 1]).any(1)
    return bool(risen.mean() <= 0.5)


def _crest_stalled(section: DensitySection, run: CastRun, lens: LensProfile) -> bool:
    """Whether the strongest cast stopped so near the lens's top that it may lie higher still."""
    highest_m = section.level_m[np.isfinite(section.density[run.crest]).argmax()]
    return bool(highest_m > max(lens.core_m - _TOP_SEEN_SHARE * lens.thickness_m, _UNSTALLED_M))


def _half_seen(layers: LayerChanges, run: CastRun, core: MarkedCore) -> Sighting:
    return Sighting(
        section=layers.section,
        run=run,
        sign=core.sign,
        core_m=core.depth_m,
        thickness_m=np.nan,
        thickening_m=run.peak_m,
        warmth_degc=np.nan,
        whole=False,
        evidence=lone_lobe_evidence(layers.section, run, core),
    )
