"""Scores of the thermocline and of sound speed, as sums that add up over blocks of places."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from clinecast.core.nan_math import ratio, without_gaps
from clinecast.forecast.distribution import COVERAGE, Distribution
from clinecast.forecast.layers.member_layers import LIKELY, MemberLayers, Thermoclines
from clinecast.forecast.models.forecaster import Arrays
from clinecast.forecast.verify.scores import CONFIDENCE, in_year, resampled_interval
from clinecast.water.clines import presence
from clinecast.water.profiles import at, first
from clinecast.water.seawater import Seawater, Setting

_BAND = f"the {COVERAGE:.0%} band"
_SUBJECTS = {
    "thermocline_presence": ("1", ("brier", "accuracy")),
    "thermocline_depth": ("m", ("crps", "mae", "coverage", "width", "level_spacing")),
    "thermocline_strength": ("K m-1", ("crps", "mae", "coverage", "width")),
    "sound_speed": ("m s-1", ("rmse", "mae")),
}
"""Units and metrics of each; the first metric is the one that skill is taken from."""
_MEANINGS = {
    "brier": "Brier score",
    "accuracy": "share of profiles called rightly",
    "crps": "continuous ranked probability score",
    "mae": "mean absolute error",
    "rmse": "root mean square error",
    "coverage": f"share of observations inside {_BAND}, ends included",
    "width": f"mean width of {_BAND}",
    "level_spacing": "mean spacing of the levels about the observed depth",
    "count": "number of pairs of forecast and observation",
    "skill": "skill over climatology",
    "skill_low": f"lower end of the {CONFIDENCE:.0%} interval of skill",
    "skill_high": f"upper end of the {CONFIDENCE:.0%} interval of skill",
}
_IN_OWN_UNITS = ("crps", "mae", "rmse", "width", "level_spacing")


def layer_score_sums(
    layers: MemberLayers,
    forecasts: Sequence[Distribution],
    observed: np.ndarray,
    area: np.ndarray,
    years: np.ndarray,
) -> Arrays:
    """For each subject, sums on (term, model, year, lead). Arguments are those of `score_sums`.

    Depth and strength are scored where a thermocline was observed and every model has a member
    with one, on those members. Presence answers for the rest.
    """
    if observed.shape[3] < 2:
        return {}
    shape = observed.shape[:3]
    truth, profiles = layers.thermocline_of(layers.block.pick("temperature", observed))
    present = presence(truth, profiles).reshape(shape)
    below_m = at(profiles.depth_m, first(profiles.depth_m > truth.depth))
    spacing_m = 2 * (below_m - truth.depth).reshape(shape)

    terms: dict[str, list[list[np.ndarray]]] = {name: [] for name in list(_SUBJECTS)[:3]}
    for forecast in forecasts:
        members = layers.thermoclines(forecast)
        chance = members.probability
        terms["thermocline_presence"].append(
            [(chance - present) ** 2, (chance >= LIKELY) == present]
        )
        depth, strength = truth.depth.reshape(shape), truth.strength.reshape(shape)
        terms["thermocline_depth"].append([*_band_terms(members, "depth", depth), spacing_m])
        terms["thermocline_strength"].append(_band_terms(members, "strength", strength))
    sums = {name: _total(np.array(rows, "f4")[..., None], area) for name, rows in terms.items()}
    if layers.block.has_salinity:
        speeds = _sound_speeds(layers, [observed, *(each.mean for each in forecasts)])
        errors = speeds[1:] - speeds[0]
        sums["sound_speed"] = _total(np.stack([errors**2, abs(errors)], 1), area)
    return {name: np.einsum("mtsl,sly->tmyl", part, in_year(years)) for name, part in sums.items()}


def layer_scores_from_sums(sums: Arrays, climatology: int) -> xr.Dataset:
    """Scores on (model) and (model, lead). `climatology` is that model's position."""
    variables = {}
    for subject, (units, metrics) in _SUBJECTS.items():
        if subject not in sums:
            continue
        for dims, by_year in {
            (): sums[subject].sum(3, keepdims=True),
            ("lead",): sums[subject],
        }.items():
            count, weight, *totals = by_year.sum(2)
            scores = {name: ratio(top, weight) for name, top in zip(metrics, totals, strict=True)}
            if "rmse" in scores:
                scores["rmse"] = np.sqrt(scores["rmse"])
            loss = by_year[2]
            scores["skill"] = 1 - ratio(totals[0], totals[0][climatology])
            scores["skill_low"], scores["skill_high"] = resampled_interval(
                loss[climatology] - loss, loss[climatology]
            )
            for name, values in (scores | {"count": count}).items():
                meaning = f"{subject.replace('_', ' ')}: {_MEANINGS[name]}"
                variables["_by_".join((f"{subject}_{name}", *dims))] = (
                    ("model", *dims),
                    values if dims else values[:, 0],
                    {
                        "long_name": " by ".join((meaning, *dims)),
                        "units": units if name in _IN_OWN_UNITS else "1",
                    },
                )
    return xr.Dataset(variables)


def crps(sorted_members: np.ndarray, count: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """E|X - y| - E|X - X'| / 2 over the first `count` members of the last axis."""
    errors = sorted_members - observed[..., None]
    errors[np.isnan(errors)] = 0
    ranks = np.arange(errors.shape[-1], dtype="f4")
    ones = np.ones_like(ranks)
    half_spread = 2 * (errors @ ranks) - (count - 1) * (errors @ ones)
    return ratio(abs(errors) @ ones - ratio(half_spread, count), count) + 0 * observed


def _band_terms(thermoclines: Thermoclines, part: str, observed: np.ndarray) -> list[np.ndarray]:
    ensemble = getattr(thermoclines, part)
    lower, upper = thermoclines.band(part)
    return [
        crps(ensemble.members, ensemble.having, observed),
        abs(ensemble.median() - observed),
        (lower <= observed) & (observed <= upper),
        upper - lower,
    ]


def _total(terms: np.ndarray, area: np.ndarray) -> np.ndarray:
    """From (model, term, start, lead, place, level) to (model, 2 + term, start, lead).

    Count and weight come first. A case counts only if every model's first term has a value.
    """
    scored = ~np.isnan(terms[:, 0]).any(0)
    weights = scored * area[:, None].astype("f4")
    totals = np.einsum("mtslpd,slpd->mtsl", without_gaps(terms), weights).astype(float)
    shared = np.stack([scored.sum((2, 3)), weights.sum((2, 3), dtype=float)])
    return np.concatenate([np.broadcast_to(shared, (len(terms), *shared.shape)), totals], 1)


def _sound_speeds(layers: MemberLayers, fields: list[np.ndarray]) -> np.ndarray:
    """On (field, start, lead, place, depth), where the first field has values."""
    block = layers.block
    setting = Setting.of(block.depth_m, block.lat_deg, block.lon_deg)
    setting = Setting(*(part.T for part in setting))
    unseen = 0 * fields[0].sum(-1)
    waters = (
        Seawater(
            block.pick("temperature", each) + unseen,
            block.pick("salinity", each),
            layers.kind,
            setting,
        )
        for each in fields
    )
    return np.stack([water.sound_speed() for water in waters])
