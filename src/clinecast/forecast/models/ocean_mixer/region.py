"""A region as a fixed number of anchor series, which lend their past to those like them."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from clinecast.forecast.models.ocean_mixer import history as own
from clinecast.forecast.models.ocean_mixer.history import WINDOW_YEARS, History

ANCHORS = 160
_PATTERNS = 6
_PENALTIES = (0.15, 0.15, 1.0)


class Region(NamedTuple):
    """What the anchors knew at each start. Every tensor leads with the case."""

    shapes: Tensor
    """The anchors' anomalies at unit length, on (case, anchor, time)."""
    shares: Tensor
    """Weights of each variable's regional average, on (case, anchor, variable)."""
    typical_spread: Tensor
    recent: Tensor
    """Anomalies in the window, then whether each was seen, on (case, row, anchor)."""
    predictors: Tensor
    habits: Tensor
    analogues: Tensor
    """Weights on a series' past that regress each lead on the region's present state."""


def summarise_region(history: History, is_salinity: Tensor) -> Region:
    """Describe anchors, given their histories and variables on (case, anchor)."""
    shapes = unit_length(history.anomaly).mT
    likeness = shapes @ shapes.mT
    analogues, explained = _analogues(history, likeness)
    # Noise hides slow signals in one series that its neighbours' average shows plainly.
    weights = neighbour_weights(likeness)[0]
    seen = history.seen @ weights.abs()
    smooth = history.anomaly @ weights / seen.clamp(min=0.2)
    habits = [
        own.habits(history.anomaly, history.seen, history.steps_per_year),
        own.habits(smooth * (seen > 0.2), (seen > 0.2).float(), history.steps_per_year),
        own.season_habits(history).flatten(1, 2),
        explained,
    ]
    shares = (is_salinity[..., None] == torch.arange(2.0)) * shapes.any(2, keepdim=True)
    shares = shares / shares.sum(1, keepdim=True).clamp(min=1)
    window = slice(-WINDOW_YEARS * history.steps_per_year, None)
    return Region(
        shapes,
        shares,
        (history.spread.mean(1, keepdim=True) @ shares)[:, 0],
        torch.cat([history.anomaly[:, window], history.seen[:, window]], 1),
        predictors(history, analogues),
        torch.cat(habits, 1),
        analogues,
    )


def predictors(history: History, analogues: Tensor) -> Tensor:
    """On (case, row, series): skewness, the predictors for all leads, then those of each lead."""
    by_season = own.season_levels(history).flatten(1, 2)
    return torch.cat(
        [own.skewness(history), own.levels(history), by_season, analogues @ history.anomaly], 1
    )


def unit_length(anomaly: Tensor) -> Tensor:
    """Scale series so that their products are correlations."""
    return anomaly * (anomaly.square().sum(1, keepdim=True) + 1e-6).rsqrt()


def neighbour_weights(likeness: Tensor) -> tuple[Tensor, Tensor]:
    """Weights of the close and the broad average, from correlations on (case, anchor, series)."""
    # A series that is itself an anchor fades out, so that it gains no more than any other.
    others = likeness * (1 - likeness.square()).mul_(200).clamp_(0, 1)
    size = others.abs()
    broad = others * size
    close = broad * size.square_().square_()
    return _to_unit_sum(close, 1e-5), _to_unit_sum(broad, 1e-2)


def _to_unit_sum(weights: Tensor, floor: float) -> Tensor:
    return weights / (weights.abs().sum(1, keepdim=True) + floor)


def _analogues(history: History, likeness: Tensor) -> tuple[Tensor, Tensor]:
    """Ridge regressions on the leading patterns, now and lately, as weights on past steps.

    They draw on all seasons, on those near the start's, and on that one almost alone. The second
    result is how much of each anchor the first of them explains, by lead.
    """
    per_year = history.steps_per_year
    anchors, steps = likeness.shape[1], history.anomaly.shape[1]
    # A few rounds of subspace iteration cost far less than an eigendecomposition.
    patterns = torch.cos(torch.arange(anchors)[:, None] * torch.arange(_PATTERNS) * 0.7)
    for _ in range(4):
        patterns = (likeness @ patterns).double()
        overlap = patterns.mT @ patterns
        overlap += 1e-6 * torch.eye(_PATTERNS) * (1 + overlap.amax((1, 2), keepdim=True))
        root = torch.linalg.cholesky(overlap)
        patterns = torch.linalg.solve_triangular(root.mT, patterns, upper=True, left=False).float()
    now = history.anomaly @ patterns
    sums = pad(now.cumsum(1), (0, 0, per_year + 1, 0))
    half = per_year // 2
    lately = (sums[:, per_year:-1] - sums[:, per_year - half : -1 - half]) / half
    # The leading pattern's size lets its warm and cold phases end differently.
    active = history.seen.amax(2, keepdim=True)
    size = now[..., :1].abs()
    size = size - active * size.sum(1, True) / active.sum(1, True).clamp(min=1)
    state = torch.cat([now, lately, size], 2)

    age = own.ages_years(steps, per_year)
    in_season = torch.stack(
        [age**0, 0.1 + torch.cos(math.pi * age) ** 4, 0.02 + torch.cos(math.pi * age) ** 16]
    )
    weighted = state[:, None] * in_season[..., None]
    gram = weighted.mT @ state[:, None]
    penalty = torch.tensor(_PENALTIES) * gram.diagonal(dim1=2, dim2=3).mean(2) + 1e-3
    gram += penalty[..., None, None] * torch.eye(state.shape[2])
    whitening = torch.linalg.inv(torch.linalg.cholesky(gram)).mT
    whitened = weighted @ whitening
    weights = (whitened @ (state[:, None, -1:] @ whitening).mT)[..., 0]

    def by_lead(rows: Tensor) -> Tensor:
        return pad(rows, (per_year, 0)).unfold(2, steps, 1)[:, :, :-1].flip(2).flatten(1, 2)

    fitted = (by_lead(whitened[:, 0].mT) @ history.anomaly).square().unflatten(1, (-1, per_year))
    explained = fitted.sum(1) / (history.anomaly.square().sum(1, True) + 1)
    return torch.cat([by_lead(weights), _shared_seasons(history)], 1), 3 * explained


def _shared_seasons(history: History) -> Tensor:
    """Weights of each season's fading mean, kept to the ups and downs that the region shares."""
    by_season = history.by_year(history.anomaly).transpose(1, 2)
    years, per_year = by_season.shape[2], by_season.shape[1]
    gram = by_season @ by_season.mT
    total = gram.diagonal(dim1=2, dim2=3).sum(2)[..., None, None]
    seen = history.by_year(history.seen).amax(3).mT
    fading = own.fading_weights(own.ages_years(years, 1), (5.0,)) * seen
    fading = (fading / (fading.sum(2, keepdim=True) + 0.02))[..., None]
    weights = gram @ torch.linalg.solve(gram + (0.1 * total + 1e-3) * torch.eye(years), fading)
    return 2 * (weights * torch.eye(per_year)[:, None]).flatten(2)
