"""Everything in a section that might be an eddy, with the evidence for and against it.

An anticyclone is a lens: surfaces rise above its core and sink below it, so the layer between them
thickens, and it holds water from elsewhere. A cyclone pinches the layer. The search here is lax;
`eddy_odds` weighs what it turns up.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clinecast.eddies.catalogue.cast_runs import EDGE_SHARE, CastRun, grow_run
from clinecast.eddies.catalogue.density_section import DensitySection
from clinecast.eddies.catalogue.layer_changes import LayerChanges, scatter_m
from clinecast.eddies.catalogue.lens_evidence import lens_evidence, underside_evidence
from clinecast.eddies.catalogue.lens_profile import lens_profile

ANTICYCLONE, CYCLONE = 1, -1
_LEAST_SIGNAL_TO_NOISE = {ANTICYCLONE: 2.8, CYCLONE: 3.3}
_LEAST_CHANGE_PER_DEPTH, _DEEPEST_SCALED_M = 0.07, 250
"""Stratification weakens with depth, so a deeper eddy must move surfaces further."""
_MOST_HEAVE_SHARE = 0.3
"""A lobe may point the wrong way by this share of the change, as a lens may ride on a wave."""
_BANDS_M = (45, 70, 110, 170, 250, 380)
"""Each cast offers its best layer in each band, so that one core does not hide another."""
_SECOND_PASS_SHARE = 0.7
"""A crest beside a higher one is a pass of its own if the signal dips to this share between."""
_WIDEST_KM = 80
_STALLED_M = 40
"""A cast has stalled if it ends this far below the platform's usual top."""
_LEAST_LOWERING_TO_NOISE = 2.0
_CORE_PER_LOBE_DEPTH = 0.82
_CORE_UNDER_STALL_M = 20
"""The current is fastest at the core, so a climbing profiler seldom gets far past that."""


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
    """Seen above and below, on both sides, and in two casts or more."""
    evidence: dict[str, float]


def sight_lenses(layers: LayerChanges, middle_m: tuple[float, float]) -> Iterator[Sighting]:
    """Layers that thicken or thin, among those whose middle lies between two depths."""
    for sign in _LEAST_SIGNAL_TO_NOISE:
        tried = np.zeros(layers.shift_m.shape, bool)
        for cast, layer in _seeds(layers, sign, middle_m):
            top, bottom = layers.top[layer], layers.bottom[layer]
            taken = tried[:, (top + bottom) // 2]
            if taken[cast]:
                continue
            change_m = layers.following(layer, sign)
            run = grow_run(layers.section, change_m, cast, EDGE_SHARE)
            if taken[run.crest]:
                run = grow_run(layers.section, change_m, cast, _SECOND_PASS_SHARE)
            if not taken[run.crest] and run.width_km <= _WIDEST_KM:
                yield _lens(layers, run, layer, sign)
            rim = (bottom - top) // 6
            tried[run.casts, top + rim : bottom + 1 - rim] = True


def _seeds(
    layers: LayerChanges, sign: int, between_m: tuple[float, float]
) -> Iterator[tuple[int, int]]:
    """Casts and layers from which to grow a crossing, the plainest first."""
    level_m = layers.section.level_m
    middle_m = (level_m[layers.top] + level_m[layers.bottom]) / 2
    change_m, spread_m = sign * layers.change_m, sign * layers.shift_m
    lesser_lobe_m = np.minimum(-spread_m[:, layers.top], spread_m[:, layers.bottom])
    lens_like = (lesser_lobe_m >= -_MOST_HEAVE_SHARE * change_m) & (
        change_m >= _LEAST_CHANGE_PER_DEPTH * np.minimum(middle_m, _DEEPEST_SCALED_M)
    )
    score = sign * layers.signal_to_noise * lens_like
    band = np.digitize(middle_m, _BANDS_M)
    wanted = (middle_m >= between_m[0]) & (middle_m <= between_m[1])
    bands = [np.flatnonzero(wanted & (band == each)) for each in np.unique(band[wanted])]
    chosen = np.stack([each[score[:, each].argmax(1)] for each in bands], axis=1)
    best = np.take_along_axis(score, chosen, 1)
    strong = best >= _LEAST_SIGNAL_TO_NOISE[sign]
    order = np.argsort(-best[strong], kind="stable")
    return zip(np.nonzero(strong)[0][order].tolist(), chosen[strong][order].tolist(), strict=True)


def _lens(layers: LayerChanges, run: CastRun, layer: int, sign: int) -> Sighting:
    lens = lens_profile(layers, run, layer, sign)
    return Sighting(
        section=layers.section,
        run=run,
        sign=sign,
        core_m=lens.core_m,
        thickness_m=lens.thickness_m,
        thickening_m=lens.thickening_m,
        warmth_degc=lens.warmth_degc,
        whole=len(run.flanks) == 2 and run.held_m > 0,
        evidence=lens_evidence(layers, run, lens, layer),
    )


def sight_undersides(layers: LayerChanges) -> Iterator[Sighting]:
    """Lowered surfaces just under where the profiler stalled: the lower half of an anticyclone."""
    section, level_m = layers.section, layers.section.level_m
    top_m = level_m[np.isfinite(section.density).argmax(1)]
    stalled = top_m > np.quantile(top_m, 0.25) + _STALLED_M
    if not stalled.any():
        return
    # A deeper lens is thicker, and its lower lobe lies further down.
    just_under = stalled[:, None] & (level_m <= 1.2 * top_m[:, None] + _STALLED_M)
    score = np.nan_to_num(layers.shift_m / scatter_m(section, layers.shift_m)) * just_under
    best, tried = score.max(1), np.zeros(len(score), bool)
    for cast in np.argsort(-best)[: (best >= _LEAST_LOWERING_TO_NOISE).sum()].tolist():
        if tried[cast]:
            continue
        level = int(score[cast].argmax())
        run = grow_run(section, layers.shift_m[:, level], cast, EDGE_SHARE)
        tried[run.casts] = True
        stalls_m = top_m[run.casts][stalled[run.casts]]
        if run.width_km > _WIDEST_KM or not len(stalls_m):
            continue
        core_m = float(
            min(_CORE_PER_LOBE_DEPTH * level_m[level], np.median(stalls_m) + _CORE_UNDER_STALL_M)
        )
        yield Sighting(
            section=section,
            run=run,
            sign=ANTICYCLONE,
            core_m=core_m,
            thickness_m=np.nan,
            thickening_m=run.peak_m,
            warmth_degc=np.nan,
            whole=False,
            evidence=underside_evidence(section, run, core_m, len(stalls_m)),
        )
