"""The warning's own screening, which looks at one cast at a time and so never ahead."""

import numpy as np

from clinecast.eddies.catalogue.isopycnals import LEVEL_M, LEVELS, layer_means
from clinecast.nets.arrays import Array, namespace

_THIN_LENS_LEVELS = 24
_KEPT_LEVELS = np.r_[:_THIN_LENS_LEVELS, _THIN_LENS_LEVELS + 1 : LEVELS : 2]
"""Every level near the surface, where lenses are thin, and every other one below."""
DEPTH_M = LEVEL_M[_KEPT_LEVELS]

LEAST_SAMPLES = 24
_WET_SALINITY = 2.0
"""A conductivity cell that reads less is dry or frozen."""
_USUAL_SALINITY = 34.0
_POSSIBLE_SALINITY = (16.0, 40.0)
_POSSIBLE_DEGC = (-2.6, 35.0)
_INVERSION_KG_M3 = 0.03


def density(temperature: Array, salinity: Array) -> Array:
    """Potential density less 1027.3 kg/m3: a fit to TEOS-10 for 24-36, -2-12 degC, 0-300 dbar."""
    t, s = temperature, salinity - _USUAL_SALINITY
    return s * (0.805934 - 0.00266467 * t) + t * (-0.0494921 + t * (-0.00682866 + 5.33061e-5 * t))


def usable_casts(salinity: Array) -> Array:
    """Which raw casts, on (cast, `COLUMNS`), are more than stubs."""
    xp = namespace(salinity)
    return xp.sum(xp.astype(salinity > _WET_SALINITY, xp.float32), axis=-1) >= LEAST_SAMPLES


def screened_levels(temperature: Array, salinity: Array) -> Array:
    """Density and temperature on (2, cast, level), less impossible values and inversions."""
    xp = namespace(salinity)
    # Less 34, salinities add up exactly in float32, in whatever order a runtime takes them.
    means = layer_means(xp.stack([temperature, salinity - _USUAL_SALINITY]))
    t, s = xp.unstack(xp.take(means, xp.asarray(_KEPT_LEVELS, device=means.device), axis=-1))
    s = s + _USUAL_SALINITY
    possible = _between(s, *_POSSIBLE_SALINITY) & _between(t, *_POSSIBLE_DEGC)
    rho = xp.where(possible, density(t, s), xp.nan)
    # A spike, or the top of a fouled stretch, leaves light water under heavy.
    inverted = rho[:, :-1] - rho[:, 1:] > _INVERSION_KG_M3
    bad = xp.concat([inverted[:, :1], inverted[:, 1:] | inverted[:, :-1], inverted[:, -1:]], axis=1)
    return xp.where(bad | xp.isnan(rho), xp.nan, xp.stack([rho, t]))


def _between(values: Array, least: float, most: float) -> Array:
    return (values > least) & (values < most)
