"""The network's inputs: how recent casts differ from a background of earlier ones.

Like `history`, this is array code that exports to ONNX. Nothing in it tells one buoy or basin from
another but the water's stratification and restlessness.
"""

from types import ModuleType

import numpy as np

from clinecast.eddies.catalogue.isopycnals import Array, displacement, median
from clinecast.eddies.warning.cast_choice import DEPTH_M, STEPS, Choice

SCALE_M = 20.0
_LEVELS, _BLOCKS = len(DEPTH_M), 12
_BLOCK, _SPLITS = _LEVELS // _BLOCKS, _BLOCKS - 1
_PINCH_WEIGHT = 0.7
"""The catalogue asks about half as much evidence again of a cyclone."""
_SAMPLED = slice(6 + 3 + 2 * _SPLITS, 6 + 3 + 2 * _SPLITS + _BLOCKS)
FEATURES = _SAMPLED.stop + 3 * _BLOCKS + 2

_POOL = np.repeat(np.eye(_BLOCKS, dtype=np.float32), _BLOCK, axis=1) / _BLOCK
_SMOOTH = np.mean([np.eye(_LEVELS, k=k, dtype=np.float32) for k in (-1, 0, 0, 1)], 0) / SCALE_M
_GRADIENT = np.array(np.gradient(np.eye(_LEVELS, dtype=np.float32), DEPTH_M, axis=0))
_BESIDE_SPLIT = (_POOL[1:] + _POOL[:-1]) @ _POOL.T * _BLOCK
_ABOVE_M = (_POOL @ DEPTH_M)[:-1] - (_POOL @ DEPTH_M)[:, None]
# On (block, lobe and split): added to a block's peak, this hides it from all but nearby splits.
_OUT_OF_REACH = np.where(
    np.hstack([(_ABOVE_M >= 0) & (_ABOVE_M < 70), (_ABOVE_M < 0) & (_ABOVE_M > -100)]), 0, -9
).astype(np.float32)
_STEP_BEFORE = np.eye(STEPS, k=-1, dtype=np.float32)


def window_inputs(levels: Array, choice: Choice, xp: ModuleType = np) -> Array:
    """Inputs on (answer, `STEPS`, `FEATURES`) from the chosen casts' `screened_levels`."""
    levels = xp.where(choice.found[..., None], levels, xp.nan)
    past = xp.matrix_transpose(levels[:, :, STEPS:])
    usual = median(past, xp)
    density, temperature = xp.unstack(levels[:, :, :STEPS])
    usual_density, usual_temperature = xp.unstack(usual)
    shift_m, warmth = displacement(
        density, temperature, usual_density, usual_temperature, DEPTH_M, xp
    )
    missing = xp.isnan(shift_m)

    def mixed(matrix: np.ndarray, values: Array) -> Array:
        """Levels mixed into features. From here on these come first, where reducing is fastest."""
        flat = xp.asarray(matrix) @ xp.reshape(values, (-1, _LEVELS)).T
        return xp.reshape(flat, (len(matrix), values.shape[0], -1))

    # How stratified the background is, and how far its surfaces stray.
    absent = xp.isnan(usual_density)
    rise = xp.where(absent, 0.0, usual_density) @ xp.asarray(_GRADIENT.T)
    rise = mixed(_POOL, xp.where(absent, 0.0, xp.clip(rise, 0.0, 0.2)) + 3e-4)
    stray = xp.abs(past[0] - usual_density[..., None])
    stray = xp.mean(xp.where(xp.isnan(stray), 0.0, stray), axis=-1)
    noise = mixed(_POOL * (3 / SCALE_M), stray) / rise
    setting = xp.concat([noise, xp.log(rise) * 0.3 + 1.5])

    shift = mixed(_SMOOTH, xp.where(missing, 0.0, shift_m))
    inputs = xp.concat(
        [
            *_lenses(shift, noise, xp),
            mixed(_POOL, xp.astype(~missing, xp.float32)),
            mixed(_POOL * 4, xp.where(missing, 0.0, warmth)),
            xp.broadcast_to(setting, (2 * _BLOCKS, *shift.shape[1:])),
            xp.sqrt(xp.stack([choice.age_days, choice.away_km * 0.2])),
        ]
    )
    found = xp.astype(choice.found[:, :STEPS], xp.float32)
    return xp.permute_dims(xp.tanh(inputs * (1 / 3)) * (3.0 * found), (1, 2, 0))


def _lenses(shift: Array, noise: Array, xp: ModuleType) -> list[Array]:
    """The catalogue's measures of a lens and a pinch, from displacement on (level, answer, step).

    A lens is raised water just above a split in depth and lowered water just below it.
    """
    tail = (-1, STEPS)
    signed = xp.stack([-shift, shift], axis=1)
    held = xp.minimum(signed, signed @ xp.asarray(_STEP_BEFORE))
    peaks = xp.max(xp.reshape(xp.stack([signed, held], axis=1), (_BLOCKS, _BLOCK, 1, -1)), axis=1)
    lobes = xp.max(peaks + xp.asarray(_OUT_OF_REACH[..., None]), axis=0)
    upper, lower = xp.unstack(xp.reshape(lobes, (2, _SPLITS, 2, 2, *tail)))
    lower = xp.flip(lower, axis=2)
    # On (split, alone or held with the step before, lens or pinch, answer, step).
    spread = upper + lower
    lens = xp.clip(xp.minimum(spread, xp.minimum(6.0 * upper, 3.0 * lower)), 0.0, None)
    local_noise = xp.asarray(_BESIDE_SPLIT * 2) @ noise[..., 0] + 0.3
    measures = xp.concat([lens, lens[:, :1] / local_noise[:, None, None, :, None]], axis=1)
    strongest = xp.reshape(xp.max(measures, axis=0), (6, *tail))

    # The past of whatever is strongest now shows whether it is growing or fading.
    latest = lens[:, :1, ..., :1]
    is_best = xp.astype(latest >= xp.max(latest, axis=(0, 2), keepdims=True), xp.float32)
    followed = xp.max(measures * is_best, axis=(0, 2))
    return [strongest, followed, xp.reshape(spread[:, 0], (2 * _SPLITS, *tail))]


def lens_signal(inputs: Array, xp: ModuleType = np) -> Array:
    """The latest cast's strongest thickening or thinning, in `SCALE_M`, on (answer, 1)."""
    return xp.maximum(inputs[:, 0, :1], _PINCH_WEIGHT * inputs[:, 0, 1:2])


def has_signal(inputs: np.ndarray) -> bool:
    """Whether one answer's latest cast could be compared with a background over some depth."""
    return bool(inputs[0, _SAMPLED].sum() >= 2)
