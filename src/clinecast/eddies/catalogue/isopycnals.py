"""How far density surfaces lie from their background depth.

The catalogue, the warning and its ONNX export all run this code, so it keeps to the array API.
Missing values are NaN.
"""

import numpy as np
import xarray as xr

from clinecast.nets.arrays import Array, like, namespace

TOP_DBAR = 10
STEP_DBAR = 4
LEVELS = 72
COLUMNS = TOP_DBAR + STEP_DBAR * LEVELS
"""Casts come in with a column for each whole dbar from 0 up to this."""
LEVEL_DBAR = (TOP_DBAR + 1.5 + STEP_DBAR * np.arange(LEVELS)).astype(np.float32)
M_PER_DBAR = 0.989
LEVEL_M = LEVEL_DBAR * np.float32(M_PER_DBAR)

# A slight stratification, added to cast and background alike, keeps mixed water from turning
# sensor noise into tens of metres.
LEAST_KG_M4 = 3e-4
MIXED_LAYER_KG_M3 = 0.1
"""Water this little denser than the lightest is the mixed layer."""
_ABSENT = 1e3
"""Stands in for NaN where values are ranked: no density or temperature comes near it."""
_LEAST_STEP_KG_M3 = 1e-4
_MOST_GAP_SHARE = 0.01
"""Water that matches the background this close to a sampled level still counts as sampled."""


def on_whole_dbar(track: xr.Dataset, name: str) -> np.ndarray:
    """A variable of a Track as float32 on (cast, `COLUMNS`)."""
    column = np.floor(track.pressure.values + 0.5).astype(int)
    wanted = (column >= 0) & (column < COLUMNS)
    values = np.full((track.sizes["profile"], COLUMNS), np.nan, np.float32)
    values[:, column[wanted]] = track[name].transpose("profile", "pressure").values[:, wanted]
    return values


def layer_means(values: Array) -> Array:
    """From (..., `COLUMNS`) to (..., `LEVELS`). A lone empty layer takes its neighbours' mean."""
    xp = namespace(values)
    layers = xp.reshape(values[..., TOP_DBAR:], (-1, STEP_DBAR))
    missing = xp.isnan(layers)
    # A matrix product adds up so short an axis several times as fast as a sum does.
    ones = like(np.ones((STEP_DBAR, 1)), values)
    with np.errstate(invalid="ignore"):
        means = (xp.where(missing, 0.0, layers) @ ones) / (xp.astype(~missing, ones.dtype) @ ones)
    means = xp.reshape(means, (*values.shape[:-1], LEVELS))
    between = (means[..., :-2] + means[..., 2:]) * 0.5
    inner = xp.where(xp.isnan(means[..., 1:-1]), between, means[..., 1:-1])
    return xp.concat([means[..., :1], inner, means[..., -1:]], axis=-1)


def median(values: Array) -> Array:
    """The median over the last axis of the values that are there; the lower of two middles."""
    xp = namespace(values)
    missing = xp.isnan(values)
    ranked = xp.sort(xp.where(missing, _ABSENT, values), axis=-1, stable=False)
    present = xp.sum(xp.astype(~missing, values.dtype), axis=-1, keepdims=True)
    lower_half = like(2 * np.arange(values.shape[-1]), values) < present
    middle = xp.max(xp.where(lower_half, ranked, -_ABSENT), axis=-1)
    return xp.where(middle > -_ABSENT, middle, xp.nan)


def displacement(
    density: Array,
    temperature: Array,
    usual_density: Array,
    usual_temperature: Array,
    depth_m: np.ndarray = LEVEL_M,
    mixed_kg_m3: float = MIXED_LAYER_KG_M3,
) -> tuple[Array, Array]:
    """Metres by which each level's water lies below its usual depth, and degC it is warmer.

    Casts are on (n, cast, level) and their backgrounds on (n, level). Water is matched by density;
    that of the mixed layer, and any that the background did not sample, is NaN.
    """
    xp = namespace(density)
    least, depth = like(LEAST_KG_M4 * depth_m, density), like(depth_m, density)
    hide_deeper = np.triu(np.full((len(depth_m),) * 2, -2 * _ABSENT, np.float32), 1)
    absent = xp.isnan(usual_density)
    lightest = xp.min(xp.where(absent, _ABSENT, usual_density), axis=-1, keepdims=True)
    usual = xp.where(absent, -_ABSENT, usual_density + least)
    usual = xp.max(usual[:, None, :] + like(hide_deeper, usual), axis=-1)[:, None, None, :]
    # Interpolation as a sum over the background's steps, of the share of each that lies above.
    per_density = 1 / xp.clip(usual[..., 1:] - usual[..., :-1], _LEAST_STEP_KG_M3, None)
    passed = xp.clip(((density + least)[..., None] - usual[..., :-1]) * per_density, 0.0, 1.0)
    gap = xp.astype(absent, density.dtype)
    columns = xp.stack(
        [xp.broadcast_to(depth, gap.shape), xp.where(absent, 0.0, usual_temperature), gap], axis=-1
    )[:, None]
    matched = columns[:, :, :1] + passed @ (columns[:, :, 1:] - columns[:, :, :-1])
    usual_depth, usual_warmth, gap_share = xp.unstack(matched, axis=-1)
    own_lightest = xp.min(xp.where(xp.isnan(density), _ABSENT, density), axis=-1, keepdims=True)
    mixed_below = xp.maximum(own_lightest, lightest[:, None]) + mixed_kg_m3
    known = (gap_share < _MOST_GAP_SHARE) & (density > mixed_below)
    return (
        xp.where(known, depth - usual_depth, xp.nan),
        xp.where(known, temperature - usual_warmth, xp.nan),
    )
