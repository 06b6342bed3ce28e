"""The catalogue's other sign of a lens: a stretched layer that holds water from elsewhere.

Layers here are centred on each level, and as thin as 8 m, which the bands of `lobes` cannot show.
"""

from clinecast.eddies.warning.cast_screen import DEPTH_M
from clinecast.nets.arrays import Array, like, namespace

_REACHES = ((1, 1), (1, 2), (2, 3), (4, 4), (6, 6))
"""Levels from a layer's middle up to its top, and down to its bottom."""
_NOISE_PER_SCATTER, _LEAST_NOISE_M = 2.0, 3.0
_MARKED_DEGC = 0.1
# The signal is a product of signal to noise, stretch, anomaly and balance, each to some power.
_ANOMALY_POWER = 0.6
_BALANCE_WEIGHT = 2.0
_LEAST_CHANGE_M = 1.0


def lens_likeness(displacement_m: Array, warming_degc: Array, scatter_m: Array) -> Array:
    """On (answer, step, level), as are the arguments: 0 in plain water, and 2 or so in a lens."""
    xp = namespace(displacement_m)
    strongest_m = xp.zeros_like(displacement_m)
    for up, down in _REACHES:
        strongest_m = xp.maximum(strongest_m, _lens_like_m(displacement_m, up, down))
    anomaly = xp.where(xp.isnan(warming_degc), 0.0, xp.abs(warming_degc)) / _MARKED_DEGC
    noise_m = _NOISE_PER_SCATTER * scatter_m + _LEAST_NOISE_M
    return xp.log(1 + strongest_m / noise_m * (1 + anomaly) ** _ANOMALY_POWER)


def _lens_like_m(displacement_m: Array, up: int, down: int) -> Array:
    """The thickening about each level: worth more in a thin layer, and with a lobe on each side."""
    xp, span = namespace(displacement_m), up + down
    raised_m, lowered_m = -displacement_m[..., :-span], displacement_m[..., span:]
    change_m = xp.clip(raised_m + lowered_m, 0.0, None)
    stretch = xp.clip(change_m / like(DEPTH_M[span:] - DEPTH_M[:-span], change_m), None, 1.0)
    lesser_share = xp.minimum(raised_m, lowered_m) / xp.clip(change_m, _LEAST_CHANGE_M, None)
    balance = xp.exp(_BALANCE_WEIGHT * xp.clip(lesser_share, -0.5, 0.5))
    weighted_m = change_m * xp.sqrt(stretch) * balance
    edge = xp.zeros_like(displacement_m)
    seen_m = xp.where(xp.isnan(raised_m + lowered_m), 0.0, weighted_m)
    return xp.concat([edge[..., :up], seen_m, edge[..., :down]], axis=-1)
