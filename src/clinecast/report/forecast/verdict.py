"""Says in words whether a forecast beats its baselines, claiming only what the intervals allow."""

import numpy as np
import xarray as xr

from clinecast.core.wording import counted
from clinecast.report.words.step_text import lead_lengths, leads_in_words, unit_of

_RULES = {
    "climatology": "the seasonal average",
    "recent-climatology": "expecting the average of the last ten years",
    "persistence": "expecting the present anomaly to last",
    "damped-persistence": "expecting the present anomaly to fade",
}
"""The baselines, for a reader who has not met their names."""


def trust_paragraph(scores: xr.Dataset | None) -> str:
    """The same claims as `verdicts`, for temperature, with no score in them."""
    if scores is None:
        return verdicts(None)[0]
    own, names = scores.isel(model=0), model_names(scores)
    if np.isnan(own["temperature_skill"]):
        return "The last years of the record have too few observations to test this forecast."
    years = int(scores.attrs["scored_years"])
    test = f"The method was tested on {counted(years, 'year')} that it had not seen."
    pooled = " over all places" * (scores.attrs["scored_places"] > 1)
    inside = f"{float(own['temperature_coverage']):.0%} of observations fell in its 80% intervals."
    if np.isnan(own["temperature_skill_low"]):
        return f"{test} That is too few to tell whether it beats the seasonal average. {inside}"
    claims = ["is the seasonal average"]
    if names[0] != "climatology":
        claims = [_plain_claim(own, "temperature_skill", "the seasonal average")]
    best = names[int(own["temperature_best_baseline"])]
    if best != "climatology":
        rule = f"the best rule of thumb ({_RULES.get(best, best)})"
        claims.append(_plain_claim(own, "temperature_gain", rule))
    return f"{test} For temperature{pooled}, it {'. It '.join(claims)}. {inside}"


def verdicts(scores: xr.Dataset | None) -> list[str]:
    """A short paragraph for each variable scored."""
    if scores is None:
        return ["The record is too short to test whether this forecast beats the seasonal average."]
    return [_verdict(scores, name) for name in scored_variables(scores)]


def scored_variables(scores: xr.Dataset) -> list[str]:
    return [name for name in ("temperature", "salinity") if f"{name}_skill" in scores]


def model_names(scores: xr.Dataset) -> list[str]:
    """The forecast's own name, then its baselines'."""
    return [str(name) for name in scores["model_name"].values]


def _verdict(scores: xr.Dataset, name: str) -> str:
    own, names = scores.isel(model=0), model_names(scores)
    subject = f"{name.capitalize()}: {names[0]}"
    if np.isnan(own[f"{name}_skill"]):
        return f"{subject} could not be scored, for lack of observations."
    best = names[int(own[f"{name}_best_baseline"])].replace("-", " ")
    if np.isnan(own[f"{name}_skill_low"]):
        return (
            f"{subject} has skill {float(own[f'{name}_skill']):.2f}, but there are too few years "
            f"to tell whether it beats the seasonal average or the best simple baseline ({best})."
        )
    over_average = (
        "is the seasonal average"
        if names[0] == "climatology"
        else _claim(own, f"{name}_skill", "the seasonal average", "skill")
    )
    over_best = _claim(own, f"{name}_gain", f"the best simple baseline ({best})", "gain in skill")
    return f"{subject} {over_average}. It {over_best}."


def _plain_claim(own: xr.Dataset, score: str, rival: str) -> str:
    low, high = (float(own[f"{score}_{end}"]) for end in ("low", "high"))
    leads = _winning_leads(own[f"{score}_low_by_lead"].values > 0, own)
    if low > 0:
        return f"beats {rival} {leads or 'on the whole'}"
    if leads:
        return f"beats {rival} only {leads}"
    return f"{'does worse than' if high < 0 else 'is not shown to beat'} {rival}"


def _claim(own: xr.Dataset, score: str, rival: str, measure: str) -> str:
    value, low, high = (float(own[score + end]) for end in ("", "_low", "_high"))
    figures = f"({measure} {value:.3f}, 95% interval {low:.3f} to {high:.3f})"
    leads = _winning_leads(own[f"{score}_low_by_lead"].values > 0, own)
    if low > 0:
        where = leads or "over all leads together, though no single lead shows it"
        return f"beats {rival} {where} {figures.replace(',', ' over all leads,', 1)}"
    if leads:
        overall = "it is worse" if high < 0 else "the difference could be chance"
        return f"beats {rival} {leads}. Over all leads together, {overall} {figures}"
    return f"{'is worse than' if high < 0 else 'is not shown to beat'} {rival} {figures}"


def _winning_leads(wins: np.ndarray, scores: xr.Dataset) -> str:
    return leads_in_words(wins, lead_lengths(scores), unit_of(scores))
