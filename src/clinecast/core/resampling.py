"""The bootstrap behind every interval of a score."""

from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from clinecast.core.student import student_quantile

CONFIDENCE = 0.95


def bootstrap_interval(
    score: Callable[[np.ndarray], np.ndarray], groups: int, *, resamples: int = 2000, seed: int = 0
) -> np.ndarray:
    """The low and high end of a score, on (2, ...), from resampling two or more `groups`.

    A group holds errors that move together, such as a year's, so it is drawn whole. `score` takes
    how often each is drawn, on (group, resample), and answers on (..., resample). Resamples in
    which it is NaN are left out.

    Plain percentiles of a few groups are too narrow, so they are moved out to where Student's t
    would put them: the expanded percentile interval.
    """
    ranked = np.sort(score(_times_drawn(groups, resamples, seed)))
    defined = np.sum(~np.isnan(ranked), axis=-1, keepdims=True)
    reach = student_quantile((1 + CONFIDENCE) / 2, groups - 1) * np.sqrt(groups / (groups - 1))
    in_each_tail = (NormalDist().cdf(-reach) * defined).astype(int)
    ranks = np.concatenate([in_each_tail, defined - 1 - in_each_tail], axis=-1)
    return np.moveaxis(np.take_along_axis(ranked, ranks, axis=-1), -1, 0)


def ratio_interval(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`bootstrap_interval` of sum(top) / sum(bottom), from (..., group) and (group,)."""
    return bootstrap_interval(lambda drawn: top @ drawn / (bottom @ drawn), len(bottom))


@lru_cache(maxsize=8)
def _times_drawn(groups: int, resamples: int, seed: int) -> np.ndarray:
    shares = np.full(groups, 1 / groups)
    return np.random.default_rng(seed).multinomial(groups, shares, resamples).T.astype(float)
