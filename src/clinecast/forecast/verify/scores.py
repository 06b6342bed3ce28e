"""The one scorer. Each block of places gives sums, which add up to the scores of the whole."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from clinecast.core.nan_math import ratio
from clinecast.core.resampling import CONFIDENCE, ratio_interval
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.models.forecaster import Arrays

MIN_YEARS = 5
"""With fewer scored years than this, resampling them says nothing, and intervals are NaN."""
TERMS = ("count", "weight", "absolute", "square", "cross", "predicted", "observed", "covered")
_MEANINGS = {
    "mae": "mean absolute error",
    "rmse": "root mean square error",
    "acc": "anomaly correlation",
    "skill": "skill over the training years' seasonal mean",
    "coverage": f"share of observations inside the {COVERAGE:.0%} interval",
    "count": "number of pairs of forecast and observation",
    "skill_low": f"lower end of the {CONFIDENCE:.0%} interval of skill",
    "skill_high": f"upper end of the {CONFIDENCE:.0%} interval of skill",
    "gain": "skill minus that of the best other baseline",
    "gain_low": f"lower end of the {CONFIDENCE:.0%} interval of gain",
    "gain_high": f"upper end of the {CONFIDENCE:.0%} interval of gain",
    "best_baseline": "position along model of the best other baseline",
}


def score_sums(
    forecasts: Sequence[Distribution],
    observed: np.ndarray,
    normal: np.ndarray,
    area: np.ndarray,
    years: np.ndarray,
) -> Arrays:
    """Area-weighted sums for each forecast. A missing forecast counts as the seasonal mean.

    `observed` and the seasonal mean `normal` are on (start, lead, place, depth, variable), and
    `years`, the year that each forecast is for, on (start, lead).
    """
    anomaly = observed - normal
    scored = ~np.isnan(anomaly)
    anomaly = np.where(scored, anomaly, 0)
    weights = area.astype(np.float32)

    def total(term: np.ndarray) -> np.ndarray:
        return (weights @ term.reshape(*years.shape, len(area), -1)).astype(float)

    shared = {"weight": total(scored), "observed": total(anomaly**2)}
    shared["count"] = scored.sum(2).reshape(shared["weight"].shape)
    sums = []
    for mean, lower, upper in forecasts:
        predicted = np.where(scored & ~np.isnan(mean), mean - normal, 0)
        error = predicted - anomaly
        terms = shared | {
            "absolute": total(abs(error)),
            "square": total(error**2),
            "cross": total(predicted * anomaly),
            "predicted": total(predicted**2),
            "covered": total(scored & (lower <= observed) & (observed <= upper)),
        }
        sums.append([terms[name] for name in TERMS])
    stacked = np.reshape(sums, (len(sums), len(TERMS), *years.shape, *observed.shape[3:]))
    return {
        "by_year": np.einsum("mtslv,sly->vtmyl", stacked.sum(4), in_year(years)),
        "by_depth": np.einsum("mtsldv->vtmd", stacked),
    }


def in_year(years: np.ndarray) -> np.ndarray:
    """On (start, lead, year): 1 for the year that a forecast is for, else 0."""
    return (years[..., None] == np.unique(years)).astype(float)


def scores_from_sums(sums: Arrays, units: dict[str, str]) -> xr.Dataset:
    """The scores of each variable named in `units`: pooled, by lead and by depth.

    Skill is 1 - MSE / MSE of the seasonal mean. The anomaly correlation is uncentred:
    sum(f o) / sqrt(sum(f f) sum(o o)), for anomalies f and o from that mean.
    """
    variables = {}
    for (name, unit), by_year, by_depth in zip(
        units.items(), sums["by_year"], sums["by_depth"], strict=True
    ):
        pooled = by_year.sum(3, keepdims=True)
        overall = _metrics(pooled.sum(2)) | _resampled(pooled)
        views = {
            (): {metric: values[..., 0] for metric, values in overall.items()},
            ("lead",): _metrics(by_year.sum(2)) | _resampled(by_year),
            ("depth",): _metrics(by_depth),
        }
        for dims, metrics in views.items():
            for metric, values in metrics.items():
                attrs = {
                    "long_name": " by ".join((f"{name}: {_MEANINGS[metric]}", *dims)),
                    "units": unit if metric in ("mae", "rmse") else "1",
                }
                all_dims = ("model", *dims)[-values.ndim :] if values.ndim else ()
                variables["_by_".join((f"{name}_{metric}", *dims))] = (all_dims, values, attrs)
    return xr.Dataset(variables)


def _metrics(sums: np.ndarray) -> Arrays:
    """From sums on (term, model, x)."""
    count, weight, absolute, square, cross, predicted, observed, covered = sums
    return {
        "mae": ratio(absolute, weight),
        "rmse": np.sqrt(ratio(square, weight)),
        "acc": ratio(cross, np.sqrt(predicted * observed)),
        "skill": 1 - ratio(square, observed),
        "coverage": ratio(covered, weight),
        "count": count[0],
    }


def _resampled(sums: np.ndarray) -> Arrays:
    """Intervals of skill, and the gain over the best baseline, from (term, model, year, x)."""
    square, reference = sums[TERMS.index("square")], sums[TERMS.index("observed"), 0]
    best = 1 + square[1:].sum(1).argmin(0)
    saved = np.take_along_axis(square, best[None, None], 0)[0] - square[0]
    skill_low, skill_high = resampled_interval(reference - square, reference)
    gain_low, gain_high = resampled_interval(saved, reference)
    return {
        "skill_low": skill_low,
        "skill_high": skill_high,
        "gain": ratio(saved.sum(0), reference.sum(0)),
        "gain_low": gain_low,
        "gain_high": gain_high,
        "best_baseline": best.astype(np.int32),
    }


def resampled_interval(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Both ends for sum(top) / sum(bottom) over years, from (..., year, x) and (year, x)."""
    ends = np.full((2, *top.shape[:-2], top.shape[-1]), np.nan)
    for column, seen in enumerate((bottom > 0).T):
        if seen.sum() >= MIN_YEARS:
            ends[..., column] = ratio_interval(top[..., seen, column], bottom[seen, column])
    return ends
