"""Both steps of a cline that has two.

A cline's depth is the steepest interval of its largest layer. It jumps when another layer becomes
the largest, or another peak of the gradient the steepest. The second step is the nearer of those
two rivals, so that such a jump is only the two steps changing places.
"""

import numpy as np

from clinecast.water.clines import (
    PAUSE_M,
    Bounds,
    Cline,
    Intervals,
    Stretch,
    find_intervals,
    largest_layer,
    measure,
)
from clinecast.water.profiles import Profiles, at, first, last, level_numbers

LEAST_SHARE_OF_FALL = 1 / 3
"""Another layer is a step if it falls by this share of the main layer's fall."""
LEAST_SHARE_OF_GRADIENT = 1 / 2
"""Another peak is a step if it has this share of the main peak's gradient."""
PAUSE_SHARE_OF_GRADIENT = 0.85
"""A pause sets a peak apart if no interval in it has more than this share of its gradient."""
FINE_STRUCTURE_SHARE_OF_FALL = 1 / 20
"""A peak that holds less of the main layer's fall than this is fine structure, however steep."""


def find_steps(
    profiles: Profiles, critical_per_m: np.ndarray, least_fall: float, bounds: Bounds = "gradient"
) -> tuple[Cline, Cline]:
    """The cline of `find_cline`, and its second step, which may lie above, below or inside it."""
    intervals = find_intervals(profiles, critical_per_m)
    main = largest_layer(intervals, intervals.fallen)
    layer, peak = _other_layer(intervals, main), _other_peak(intervals, main, least_fall)

    # The shares fall / main fall and gradient / main gradient, compared without dividing by 0.
    layer_share = layer.fall * at(intervals.gradient, main.steepest)
    peak_share = at(intervals.gradient, peak.steepest) * main.fall
    peak_is_nearer = (peak.fall > 0) & (peak_share > layer_share)
    second = Stretch(*(np.where(peak_is_nearer, *parts) for parts in zip(peak, layer, strict=True)))

    cline = measure(intervals, main, least_fall, bounds)
    second = second._replace(fall=second.fall * ~np.isnan(cline.depth))
    return cline, measure(intervals, second, least_fall, bounds)


def _other_layer(intervals: Intervals, main: Stretch) -> Stretch:
    """The layer with the next largest fall; its fall is 0 if it is no step."""
    levels = level_numbers(len(intervals.fallen))
    outside = (levels < main.top) | (levels >= main.bottom)
    layer = largest_layer(intervals, intervals.fallen * outside)
    return layer._replace(fall=layer.fall * (layer.fall >= LEAST_SHARE_OF_FALL * main.fall))


def _other_peak(intervals: Intervals, main: Stretch, least_fall: float) -> Stretch:
    """The steepest water beyond a pause from the main peak; its fall is 0 if it is no step."""
    values, depth_m = intervals.profiles
    gradient, levels = intervals.gradient, level_numbers(len(intervals.gradient))
    pause = _weakest_pause(intervals, main.steepest)
    set_apart = gradient * (intervals.steep & (pause <= PAUSE_SHARE_OF_GRADIENT * gradient))
    peak_per_m = set_apart.max(0)
    steepest = first(set_apart == peak_per_m)
    pause_per_m = np.minimum(at(pause, steepest), peak_per_m)

    # In the main layer a peak ends half way down to the pause. In another, it is that layer.
    in_main = (steepest >= main.top) & (steepest < main.bottom)
    eased = (gradient < (peak_per_m + pause_per_m) / 2) & in_main
    beyond = eased | ~intervals.steep
    top, bottom = last(beyond & (levels < steepest)) + 1, first(beyond & (levels > steepest))

    fall = at(values, top) - at(values, bottom)
    excess = fall - pause_per_m * (at(depth_m, bottom) - at(depth_m, top))
    is_step = (
        (peak_per_m > 0)
        & (peak_per_m >= LEAST_SHARE_OF_GRADIENT * at(gradient, main.steepest))
        & (fall >= FINE_STRUCTURE_SHARE_OF_FALL * main.fall)
        & (excess >= least_fall)
    )
    return Stretch(top, bottom, steepest, np.where(is_step, fall, np.float32(0)))


def _weakest_pause(intervals: Intervals, steepest: np.ndarray) -> np.ndarray:
    """For each interval, the gradient of the weakest `PAUSE_M` of water on the way to `steepest`.

    That water counts by its steepest interval, so the treads of a staircase are no pause.
    """
    gradient, thickness_m = intervals.gradient, np.abs(intervals.thickness_m)
    stretch, covered_m = gradient.copy(), thickness_m.copy()
    for shift in range(1, len(gradient)):
        too_thin = covered_m[:-shift] < PAUSE_M
        if not too_thin.any():
            break
        np.maximum(stretch[:-shift], gradient[shift:] * too_thin, out=stretch[:-shift])
        covered_m[:-shift] += thickness_m[shift:]

    levels = level_numbers(len(gradient))
    below = np.where(levels > steepest, stretch, np.inf)
    above = np.where(levels < steepest, stretch, np.inf)
    for level in range(1, len(gradient)):
        np.minimum(below[level], below[level - 1], out=below[level])
        np.minimum(above[-1 - level], above[-level], out=above[-1 - level])
    return np.minimum(below, above)
