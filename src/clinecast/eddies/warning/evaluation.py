"""The one scorer of eddy warnings: by cast, by crossing and by day."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from clinecast.core.resampling import bootstrap_interval
from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import Buoy, crossing_days, within
from clinecast.eddies.warning.alarm import worst_by_quiet_day
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.screened_casts import find_usable
from clinecast.eddies.warning.targets import OUTPUTS, SOON_DAYS, sure_labels
from clinecast.nets.arrays import CPU

_RESAMPLES = 300
_FEWEST_STRETCHES = 3
"""Resampling fewer would give an interval that is narrow for want of variety."""
_LONGEST_ALARM_DAYS = 2.0
"""An alarm stands until the next cast, but is not counted through a longer silence."""


class Warned(NamedTuple):
    """What a model said over one buoy."""

    buoy: Buoy
    probabilities: np.ndarray
    alarm: np.ndarray


def warn_buoy(model: EddyModel, buoy: Buoy, device: str = CPU) -> Warned:
    """Run `model` over `buoy`."""
    probabilities = model.classifier.predict(buoy.track, device)
    return Warned(buoy, probabilities, model.alarm(probabilities))


def score_table(
    warned: Mapping[str, Sequence[Warned]], *, seed: int = 0, each_buoy: bool = True
) -> pd.DataFrame:
    """`score_warnings` for each `model`, over "all" and, if there are several, each `buoy`."""
    tables = {}
    for model, every in warned.items():
        alone = {one.buoy.name: [one] for one in every} if each_buoy and len(every) > 1 else {}
        for buoy, part in ({"all": every} | alone).items():
            tables[model, buoy] = score_warnings(part, seed=seed)
    return pd.concat(tables, names=["model", "buoy"]).reset_index([0, 1]).reset_index(drop=True)


def summary_table(scores: pd.DataFrame, buoy: str = "all") -> pd.DataFrame:
    """One buoy's part of a `score_table` as text: a row a score and a column a model."""

    def text(row: pd.Series) -> str:
        if np.isnan(row.value):
            return "-"
        interval = f" ({row.low:.3f} to {row.high:.3f})" if row.low < row.high else ""
        return f"{row.value:.0f}" if row.score == "crossings" else f"{row.value:.3f}{interval}"

    own = scores[scores.buoy == buoy]
    own = own.assign(text=own.apply(text, axis=1)).set_index(["output", "score"])
    return pd.DataFrame(dict(iter(own.groupby("model", sort=False).text))).reset_index()


def score_warnings(warned: Sequence[Warned], *, seed: int = 0) -> pd.DataFrame:
    """A row a score, pooled over buoys: `output`, `score`, `value` and a 95% `low` to `high`.

    Stubs are not scored, nor are candidates. Intervals come from resampling crossings, each with
    the stretch of drift that is nearer to it than to any other.
    """
    casts: list[pd.DataFrame] = []
    stretches: list[pd.DataFrame] = []
    for one in warned:
        own_casts, own_stretches = _tally(one)
        casts.append(own_casts.assign(stretch=own_casts.stretch + sum(map(len, stretches))))
        stretches.append(own_stretches)
    cast, stretch = pd.concat(casts), pd.concat(stretches)
    scores = _weighted_scores(cast, stretch, np.ones((1, len(stretch))))
    low = high = np.full(len(scores), np.nan)
    if len(stretch) >= _FEWEST_STRETCHES:
        low, high = bootstrap_interval(
            lambda drawn: np.array(list(_weighted_scores(cast, stretch, drawn.T).values())),
            len(stretch),
            resamples=_RESAMPLES,
            seed=seed,
        )
    table = pd.DataFrame(list(scores), columns=["output", "score"])
    return table.assign(value=np.concatenate(list(scores.values())), low=low, high=high)


def _weighted_scores(
    cast: pd.DataFrame, stretch: pd.DataFrame, weights: np.ndarray
) -> dict[tuple[str, str], np.ndarray]:
    """By output and score, a value for each row of `weights`, which is on (resample, stretch)."""
    scores: dict[tuple[str, str], np.ndarray] = {}
    with np.errstate(invalid="ignore", divide="ignore"):
        for output in OUTPUTS:
            asked = cast[cast[f"{output}_label"].notna()].sort_values(output, ascending=False)
            predicted, truth = (
                asked[output].to_numpy(float),
                asked[f"{output}_label"].to_numpy(float),
            )
            owner = asked.stretch.to_numpy()
            table = pd.DataFrame([cast_scores(predicted, truth, row[owner]) for row in weights])
            scores |= {(output, str(name)): table[name].to_numpy() for name in table}
        for name, values in _alarm_scores(stretch, weights).items():
            scores["alarm", name] = values
    return scores


def _tally(warned: Warned) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each scored cast, and one for each stretch of the drift."""
    buoy, usable = warned.buoy, find_usable(warned.buoy.track)
    days, alarm = days_since_1970(buoy.track.time)[usable], warned.alarm[usable]
    start, centre, _ = crossing_days(buoy.crossings.sort_values("centre"))
    borders = (centre[1:] + centre[:-1]) / 2
    owner = np.searchsorted(borders, days)
    by_cast = pd.DataFrame(warned.probabilities[usable], columns=OUTPUTS).assign(stretch=owner)
    by_cast[[f"{output}_label" for output in OUTPUTS]] = sure_labels(days, buoy)

    def summed(values: np.ndarray, owner: np.ndarray = owner) -> np.ndarray:
        return np.bincount(owner, values, len(borders) + 1)

    in_time = within(days, start - SOON_DAYS, centre) & alarm[:, None]
    first_alarm = np.where(in_time, days[:, None], np.inf).min(0, initial=np.inf)
    false = worst_by_quiet_day(days, alarm, buoy)
    day_owner = np.searchsorted(borders, np.unique(np.floor(days)))
    standing = np.minimum(np.diff(days, append=days[-1:]), _LONGEST_ALARM_DAYS)
    by_stretch = {
        "crossings": float(len(centre) > 0),
        "lead_hours": 24 * (centre - first_alarm) if len(centre) else -np.inf,
        "false_days": summed(false, day_owner),
        "days": summed(np.ones(len(false)), day_owner),
        "time": summed(standing),
        "alarm_time": summed(standing * alarm),
    }
    return by_cast, pd.DataFrame(by_stretch)


def cast_scores(predicted: np.ndarray, truth: np.ndarray, weight: np.ndarray) -> dict[str, float]:
    """The paper's scores, with a cut at one half. `predicted` is in falling order."""
    total, true_weight, yes = weight.sum(), weight * truth, predicted >= 0.5
    true, called, hits = true_weight.sum(), weight[yes].sum(), true_weight[yes].sum()
    base_rate, mse = true / total, weight @ (predicted - truth) ** 2 / total
    last_of_tie = np.diff(predicted, append=-1) != 0
    found, tried = np.cumsum(true_weight)[last_of_tie], np.cumsum(weight)[last_of_tie]
    return {
        "base_rate": base_rate,
        "average_precision": np.diff(found, prepend=0) @ (found / np.maximum(tried, 1)) / true,
        "accuracy": 1 - (true + called - 2 * hits) / total,
        "precision": hits / called,
        "recall": hits / true,
        "f1": 2 * hits / (true + called),
        "mse": mse,
        "r2": 1 - mse / (base_rate * (1 - base_rate)) if true else np.nan,
        "mean_probability": weight @ predicted / total,
    }


def _alarm_scores(stretch: pd.DataFrame, weights: np.ndarray) -> dict[str, np.ndarray]:
    lead = stretch.lead_hours.to_numpy()
    caught = np.isfinite(lead)
    leads = [
        pd.Series(np.repeat(lead[caught], row[caught].astype(int))).median() for row in weights
    ]

    def share(part: str, whole: str) -> np.ndarray:
        return weights @ stretch[part].to_numpy() / (weights @ stretch[whole].to_numpy())

    crossings = weights @ stretch.crossings.to_numpy()
    return {
        "crossings": np.full(len(weights), crossings[0]),
        "alarmed_before_centre": weights @ caught / crossings,
        "median_lead_hours": np.array(leads),
        "false_alarms_per_30_days": 30 * share("false_days", "days"),
        "time_under_alarm": share("alarm_time", "time"),
    }
