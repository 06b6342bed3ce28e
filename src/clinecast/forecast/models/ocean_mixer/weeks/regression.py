"""How each series has followed its own past, its neighbours and its partner, lead by lead.

Ridge regressions are fitted at a few leads, and interpolated between them.
"""

from typing import NamedTuple

import numpy as np

from clinecast.forecast.models.ocean_mixer.sums import weighted_sum
from clinecast.forecast.models.ocean_mixer.weeks.cycle import season_kernel
from clinecast.forecast.models.ocean_mixer.weeks.recent import Signal
from clinecast.forecast.models.ocean_mixer.weeks.refits import (
    LATER_WEEKS,
    Starts,
    until_refit,
)
from clinecast.nets.arrays import Array, like, namespace

OWN_WEEKS = (1, 4, 16, 64)
"""The lengths of a series' own running means, which are the first terms."""
_OTHERS_WEEKS = (1, 4, 16)
_TARGETS = ((0, 1), (0, 2), (1, 5), (1, 8), (2, 22), (2, 34))
"""Each is one of the own running means, so many weeks later."""
_TARGET_LEADS = [later - (OWN_WEEKS[term] - 1) / 2 for term, later in _TARGETS]
_RIDGE_WEEKS = 40.0
"""Errors last for weeks, so a year's data say about as much as knowing that weights are small."""
_SEASON_RIDGE_WEEKS = 60.0
"""The same for a season's departure from the whole year's weights."""
_SEASON_WIDTH_WEEKS = 6.0
_SEEN_FLOOR = 0.25
"""A running mean with less of its weeks seen fades to zero."""


class Terms(NamedTuple):
    """The two sides of the regressions, on (refit, series, term or target, week)."""

    means: Array
    targets: Array
    """Up to the refit, like `known`. Zero where not known by then."""
    known: Array
    """Whether a week and its target were both seen."""


class Moments(NamedTuple):
    """Weighted sums over the weeks, on (refit, series, term, term or target)."""

    gram: Array
    cross: Array


def running_means(series: Signal, lengths: tuple[int, ...]) -> list[Array]:
    """Of the anomalies seen in each length of weeks, up to and including every week."""
    xp = namespace(series.seen)
    sums, reach, means = xp.stack([series.anomaly, series.seen], axis=1), 1, []
    for length in lengths:
        # Doubling is quicker than a cumulative sum, and loses no precision over decades.
        while reach < length:
            sums = xp.concat([sums[:reach], sums[reach:] + sums[:-reach]])
            reach *= 2
        means.append(sums[:, 0] / xp.clip(sums[:, 1], min=_SEEN_FLOOR * length))
    return means


def terms(own: Signal, *others: Signal) -> Terms:
    xp = namespace(own.seen)
    columns = running_means(own, OWN_WEEKS)
    for other in others:
        columns += running_means(other, _OTHERS_WEEKS)
    means = xp.stack([xp.moveaxis(column, 0, -1) for column in columns], axis=2)
    seen = xp.moveaxis(until_refit(own.seen), 0, -1)
    shape = (*seen.shape[:2], len(_TARGETS), seen.shape[-1])
    targets, known = (xp.zeros(shape, dtype=seen.dtype, device=seen.device) for _ in range(2))
    for row, (term, later) in enumerate(_TARGETS):
        known[:, :, row, :-later] = seen[..., :-later] * seen[..., later:]
        targets[:, :, row, :-later] = means[:, :, term, later:-LATER_WEEKS]
    return Terms(means, targets * known, known)


def moments(terms: Terms, *, in_season: bool) -> Moments:
    """Over all weeks, or over those at about the time of year of the refit's starts."""
    xp, count = namespace(terms.known), terms.known.shape[-1]
    kernel = season_kernel(count, _SEASON_WIDTH_WEEKS)[LATER_WEEKS // 2]
    weights = like(kernel if in_season else np.ones(count), terms.known)
    means = terms.means[..., :count]
    weighted = means * (terms.known[:, :, :1] * weights)
    # All leads share the first one's Gram matrix, so each is scaled to its number of pairs.
    pairs = terms.known @ weights + 1
    cross = weighted @ terms.targets.mT * (pairs[..., :1] / pairs)[:, :, None]
    return Moments(weighted @ xp.matrix_transpose(means), cross)


def coefficients(whole_year: Moments) -> Array:
    """On (refit, series, term, target)."""
    return _ridge(whole_year.gram, whole_year.cross, _RIDGE_WEEKS)


def season_departures(in_season: Moments, coefficients: Array) -> Array:
    """What the season adds to the whole year's coefficients."""
    unexplained = in_season.cross - in_season.gram @ coefficients
    return _ridge(in_season.gram, unexplained, _SEASON_RIDGE_WEEKS)


def prediction(
    terms: Terms, coefficients: Array, starts: Starts, leads: int, part: slice = slice(None)
) -> Array:
    """The sum of a `part` of the terms, on (lead, start, series)."""
    ahead = terms.means[:, :, part, -LATER_WEEKS - 1 :].mT @ coefficients[:, :, part]
    return _by_lead(ahead[starts.refit, :, starts.weeks_later], leads)


def explained(
    moments: Moments, coefficients: Array, leads: int, part: slice = slice(None)
) -> Array:
    """The root of the share of variance that a `part` explains, on (lead, refit, series)."""
    xp, chosen = namespace(coefficients), coefficients[:, :, part]
    variance = xp.sum(chosen * (moments.gram[:, :, part, part] @ chosen), axis=2)
    return _by_lead(xp.clip(variance / (moments.gram[:, :, 0, :1] + 1), min=0) ** 0.5, leads)


def autocorrelation(moments: Moments, leads: int) -> Array:
    """The slope of each lead's anomaly on the last week's, on (lead, refit, series)."""
    return _by_lead(moments.cross[:, :, 0] / (moments.gram[:, :, 0, :1] + 1), leads)


def _ridge(gram: Array, cross: Array, weeks: float) -> Array:
    penalty = like(weeks * np.eye(gram.shape[-1]), gram)
    return namespace(gram).linalg.solve(gram + penalty, cross)


def _by_lead(by_target: Array, leads: int) -> Array:
    """From (..., target) to (lead, ...), linearly in the log of the lead."""
    log_leads, knots = np.log(np.arange(1, leads + 1)), np.log(_TARGET_LEADS)
    weights = np.stack([np.interp(log_leads, knots, unit) for unit in np.eye(len(knots))], 1)
    return weighted_sum(weights, namespace(by_target).moveaxis(by_target, -1, 0))
