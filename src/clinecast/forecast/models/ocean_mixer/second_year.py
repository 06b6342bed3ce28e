"""Carries the network's year on into a second one.

By then the weather is forgotten. What is left is the slow level and the season's own change. So
the anomaly relaxes from its last step to a weighted sum of a few terms, and so does the log of its
width. Only a series that drift rules keeps its last anomaly, and drifts on.
`benchmarks/weights/second_year.py` fits the weights on simulations.

Arrays are on (lead, start, series), in seasonal spreads.
"""

from typing import NamedTuple

import numpy as np

from clinecast.forecast.models.ocean_mixer.features.recipe import Quantities
from clinecast.nets.arrays import Array, like, namespace

ANOMALY_WEIGHTS = {
    "same_season": 0.35,
    "late": 0.3,
    "season_fading_mean_8y": 0.44,
    "adjacent_seasons_fading_mean_8y": 0.39,
    "climatology_noise": -0.23,
}
LOG_WIDTH_WEIGHTS = {
    "constant": 0.09,
    "late": 0.84,
    "wide_season": 1.24,
    "narrow_season": 0.29,
    "late_by_lead": -0.08,
    "growth_by_lead": 2.39,
}

_FEATURES = ("season_fading_mean_8y", "adjacent_seasons_fading_mean_8y", "climatology_noise")
_RELAXATION_YEARS = 0.15
"""The simulations' error is least, and flat, from 0.1 to 0.2."""
_LASTING_POWER = 2
"""Only a level that explains nearly all the variance, as in a drift, is carried on whole."""
CLIMATE_HALF_WIDTH = 1.28
"""In spreads: that of a Gaussian forecast which explains nothing."""


class Blend(NamedTuple):
    """A second year is what the first leaves it, plus a weighted sum of terms."""

    carried_over: Array
    terms: dict[str, Array]


def both_years(anomaly: Array, log_width: Array, known: Quantities) -> tuple[Array, Array]:
    """The network's year on (lead, example), with a second after it."""
    xp, shape = namespace(anomaly), known["history"].spread.shape
    anomaly, log_width = xp.reshape(anomaly, shape), xp.reshape(log_width, shape)

    def extended(first_year: Array, blend: Blend, weights: dict[str, float]) -> Array:
        fitted = sum(weight * blend.terms[name] for name, weight in weights.items())
        both = xp.concat([first_year, blend.carried_over + fitted])
        return xp.reshape(both, (both.shape[0], -1))

    return (
        extended(anomaly, anomaly_blend(anomaly, log_width, known), ANOMALY_WEIGHTS),
        extended(log_width, log_width_blend(log_width), LOG_WIDTH_WEIGHTS),
    )


def factors_up_to(leads: int, factors: np.ndarray) -> np.ndarray:
    """Calibration's factors on (start, lead, variable). Each season keeps its first year's."""
    first_year = factors.swapaxes(0, 1)
    kept = _share_kept(first_year)
    second_year = kept * first_year[-1] + (1 - kept) * first_year
    return np.concatenate([first_year, second_year])[:leads].swapaxes(0, 1)


def anomaly_blend(anomaly: Array, log_width: Array, known: Quantities) -> Blend:
    """Its terms are of the first year's forecast, and of the past."""
    xp, history = namespace(anomaly), known["history"]
    lasting = _lasting_share(log_width)
    # A season's mean is a year older than it was for the first year, so a year's drift is added at
    # once. The trend is the rise over the later half of the record.
    drift = 2 * known["trend"] / xp.clip(history.count / history.per_year, min=1)
    kept = 1 - (1 - lasting**_LASTING_POWER) * (1 - _share_kept(anomaly))
    levels = {"same_season": anomaly, "late": _late(anomaly)}
    levels |= {name: known[name] for name in _FEATURES}
    terms = {name: (1 - kept) * level for name, level in levels.items()}
    return Blend(kept * anomaly[-1] + lasting * drift, terms)


def log_width_blend(log_width: Array) -> Blend:
    """Its terms are of the first year's widths."""
    xp, late = namespace(log_width), _late(log_width)
    kept, years_on, lasting = (
        _share_kept(log_width),
        _years_on(log_width),
        _lasting_share(log_width),
    )
    terms = {
        "constant": xp.ones_like(late),
        "late": late,
        # An early lead is wide because of its season, but may be narrow just for being early.
        "wide_season": xp.clip(log_width - late, min=0),
        "narrow_season": xp.clip(log_width - late, max=0) * (1 - lasting),
        "late_by_lead": late * years_on,
        "growth_by_lead": (late - xp.mean(log_width, axis=0)) * lasting * years_on,
    }
    return Blend(kept * log_width[-1], {name: (1 - kept) * term for name, term in terms.items()})


def _lasting_share(log_width: Array) -> Array:
    """Of the variance: what the forecast still explains late in its first year."""
    xp = namespace(log_width)
    return xp.clip(1 - xp.exp(2 * _late(log_width)) / CLIMATE_HALF_WIDTH**2, min=0)


def _share_kept(first_year: Array) -> Array:
    return namespace(first_year).exp(-_years_on(first_year) / _RELAXATION_YEARS)


def _late(first_year: Array) -> Array:
    """The mean of its second half."""
    return namespace(first_year).mean(first_year[first_year.shape[0] // 2 :], axis=0)


def _years_on(first_year: Array) -> Array:
    """From its end to each lead of the second year."""
    per_year = first_year.shape[0]
    return like(np.arange(1, per_year + 1)[:, None, None] / per_year, first_year)
