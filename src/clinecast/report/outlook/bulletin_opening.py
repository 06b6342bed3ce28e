"""The plain sentences that a bulletin opens with. They claim only what the intervals allow."""

from typing import SupportsInt

import numpy as np
import xarray as xr

from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.outlook.events import LIMITS, SPELLS, TERCILES, Event
from clinecast.forecast.outlook.question import SURFACE
from clinecast.report.outlook.subject_words import SubjectWords, events_of
from clinecast.report.shared.shown_place import LIVE_STEPS
from clinecast.report.words.phrases import capitalised, listed, metres, percent, span
from clinecast.report.words.step_text import leads_in_words

_LIKELY = 0.5
_NOTABLE_COLD_SPELL = 0.2
"""Twice its usual odds. Below that, the table alone gives them."""
_NOTABLE_RISE = 0.05
"""A later period's odds are told only if they top the first's by so much."""
_COVERAGE_SLACK, _CASES_TO_JUDGE_COVERAGE = 0.1, 100
"""Further than this from its promise, over so many cases, an interval is too narrow or wide."""
_ODDS_VERDICTS = {
    (True, True): "beat both guesses",
    (True, False): "beat the first guess, but are not shown to beat the second",
    (False, True): "beat the second guess, but are not shown to beat the first",
    (False, False): "are not shown to beat either guess",
}
"""By whether the interval of Brier skill lies above zero, against each reference."""


def expectation_paragraph(words: SubjectWords, series: xr.Dataset, where: str) -> str:
    """`series` is one place's rows from one start. `where` is as in "at station P5"."""
    known = np.flatnonzero(series["mean"].notnull().values)
    if not known.size:
        return f"There is no outlook for the {words.name} {where}."
    periods, name = words.periods(series), words.name
    is_one_depth = words.subject.level == SURFACE or not words.is_of_areas
    if isinstance(words.subject.level, str) and series["depth"] > 0 and is_one_depth:
        # The surface and the bottom are a place's top and lowest levels.
        name = name.replace("the surface", "the top level")
        name += f" ({metres(float(series['depth']))})"
    first, last = (series.isel(period=period) for period in known[[0, -1]])
    text = (
        f"{capitalised(where)}, the {name} {words.during(periods[known[0]])} is expected to "
        f"be {_beside(words, first)}. {_interval(words, first)}"
    )
    if first["first_day"] <= series["init"]:
        text += " That season has begun, so only the rest of it is forecast."
    if not series["past"][-LIVE_STEPS:].count() and words.subject.quantity.is_linear:
        text += f" It was not observed in the last {words.period}s, so this is less sure."
    if first["observed"].notnull():
        text += f" What came was {words.amount(first['observed'])}."
    if len(known) > 1:
        when = capitalised(words.during(periods[known[-1]]))
        text += f" {when} it is expected to be {_beside(words, last)}."
    return text


def opening_events(series: xr.Dataset) -> list[Event]:
    """Those that the opening gives odds of."""
    return [
        event
        for event in events_of(series)
        if event.name != "cold_spell" or series["p_cold_spell"].max() >= _NOTABLE_COLD_SPELL
    ]


def odds_paragraphs(words: SubjectWords, series: xr.Dataset, baseline: str) -> list[str]:
    """A paragraph for the user's limits, and one for the thirds and the spells."""
    events = opening_events(series)
    own = [_odds_through_time(words, series, event) for event in events if not event.quantile]
    others = [_thirds(words, series, baseline)] if TERCILES[0] in events else []
    others += [_odds_through_time(words, series, event) for event in events if event in SPELLS]
    paragraphs = own, others + _under_way(words, series)
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def all_places_paragraphs(words: SubjectWords, rows: xr.Dataset, noun: str) -> list[str]:
    """One paragraph on all the places of one start's `rows`, or none if there is just one."""
    anomaly = (rows["mean"] - rows["normal"]).dropna("period", how="all")
    count = int(anomaly.count("place").max()) if anomaly.size else 0
    if count < 2:
        return []
    first = anomaly.isel(period=0)
    when = words.during(words.periods(anomaly.to_dataset(name="anomaly"))[0])
    text = (
        f"Of the {int(first.count()):,} {noun}s, {_some(first > 0, first.count())} expected to be "
        f"{words.beyond(1)} the {words.average} {when}."
    )
    for event in events_of(rows):
        if event in LIMITS:
            likely = (rows[f"p_{event.name}"] > _LIKELY).any("period")
            text += f" In {'at least one' if likely.any() else 'any'} {words.period}, "
            text += f"{_some(likely, count)} more likely than not to be {words.event(event)}."
    for spell in SPELLS:
        if f"{spell.name}_days" in rows and (held := int((rows[f"{spell.name}_days"] > 0).sum())):
            text += f" A {words.event(spell)} is under way at {held:,} of them."
    return [text]


def proof_paragraph(
    words: SubjectWords, proof: xr.Dataset | None, events: list[Event], pooled: str
) -> str:
    """How the mean, the interval and the odds of `events` fared. `pooled` says over what."""
    if proof is None:
        return (
            "This outlook could not be tested on the record's later years, so treat it with care."
        )
    years = span(str(proof.attrs["first_year"]), str(proof.attrs["last_year"]))
    test = f"the method was tested on {years}{pooled}."
    if np.isnan(proof["skill_low"]):
        return (
            f"Treat this outlook with care: {test} That is too few years to tell whether it beats "
            f"the seasonal average. {_coverage(proof)}"
        )
    claim = "are not shown to beat"
    if proof["skill_low"] > 0 or proof["skill_high"] < 0:
        claim = "beat" if proof["skill_low"] > 0 else "do worse than"
    by_verdict: dict[str, list[str]] = {}
    for event in events:
        verdict = _odds_verdict(proof.sel(event=event.name))
        by_verdict.setdefault(verdict, []).append(words.of_event(event))

    fading = _leads_without_skill(words, proof) if claim == "beat" else ""
    has_won = claim == "beat" or _ODDS_VERDICTS[True, True] in by_verdict
    sentences = [
        f"{'How far to trust it' if has_won else 'Treat this outlook with care'}: {test}",
        f"Its expected values {claim} the seasonal average{fading}.",
        _coverage(proof),
    ]
    if events:
        sentences.append(
            "Its odds were set against two simple guesses: how often the event usually comes, and "
            "how often it came in the last ten years."
        )
    sentences += [f"The odds of {listed(names)} {how}." for how, names in by_verdict.items()]
    if (tested_baseline := proof.attrs["baseline"]) != words.baseline:
        sentences.append(
            f"The test could not look ahead, so it took {tested_baseline} as normal, "
            f"not {words.baseline}."
        )
    return " ".join(sentences)


def _beside(words: SubjectWords, row: xr.Dataset) -> str:
    if row["normal"].isnull():
        return words.amount(row["mean"])
    beside = words.beside_average(row["mean"], row["normal"])
    return f"{words.amount(row['mean'])}, which is {beside}"


def _interval(words: SubjectWords, row: xr.Dataset) -> str:
    lower, upper = words.number(row["lower"]), words.amount(row["upper"])
    if lower == words.number(row["upper"]):
        return f"Both ends of its {COVERAGE:.0%} interval come to {upper}."
    return f"There is an {COVERAGE:.0%} chance that it lies between {lower} and {upper}."


def _odds_through_time(words: SubjectWords, series: xr.Dataset, event: Event) -> str:
    chance, periods = series[f"p_{event.name}"].values, words.periods(series)
    first, peak = int(np.isfinite(chance).argmax()), int(np.nanargmax(chance.round(2)))
    subject = f"The chance of {words.of_event(event)}"
    if np.isfinite(chance).sum() > 1 and percent(np.nanmin(chance)) == percent(chance[peak]):
        return f"{subject} is {percent(chance[peak])} throughout."
    text = f"{subject} is {percent(chance[first])} {words.during(periods[first])}"
    if chance[peak] < chance[first] + _NOTABLE_RISE:
        return f"{text}."
    turn = int((chance > _LIKELY).argmax())
    if first < turn < peak and chance[turn] > _LIKELY:
        text += f", passes even odds {words.during(periods[turn])}"
    return f"{text}, and is highest {words.during(periods[peak])}, at {percent(chance[peak])}."


def _thirds(words: SubjectWords, series: xr.Dataset, baseline: str) -> str:
    low, high = (series[f"p_{event.name}"].values for event in TERCILES)
    first = int(np.isfinite(low).argmax())
    return (
        f"{capitalised(words.during(words.periods(series)[first]))}, the chance of being in the "
        f"{words.event(TERCILES[1])} of {baseline} for that time of year is "
        f"{percent(high[first])}, and in the {words.event(TERCILES[0])} {percent(low[first])}."
    )


def _under_way(words: SubjectWords, series: xr.Dataset) -> list[str]:
    """Only a daily record can tell."""
    if "heatwave_days" not in series:
        return []
    days = {spell: float(series[f"{spell.name}_days"]) for spell in SPELLS}
    for spell, length in days.items():
        if length > 0:
            return [f"A {words.event(spell)} has been under way for {length:.0f} days."]
    if np.isnan(list(days.values())).any():
        return ["There are too few observations to tell whether a heatwave is under way."]
    return ["The last days show no heatwave or cold spell under way."]


def _some(holds: xr.DataArray, among: SupportsInt) -> str:
    """How many places it `holds` for, with the verb."""
    count = int(holds.sum())
    every = "both are" if int(among) == 2 else "all are"
    return {0: "none is", 1: "one is", int(among): every}.get(count, f"{count:,} are")


def _leads_without_skill(words: SubjectWords, proof: xr.Dataset) -> str:
    """A win over all leads may hide some with no skill."""
    lacking = (proof["skill_by_lead"] <= 0).values
    if not lacking.any():
        return ""
    lengths = proof["lead"].values * words.axis.step_units
    return f", though not {leads_in_words(lacking, lengths, words.axis.unit)}"


def _odds_verdict(scores: xr.Dataset) -> str:
    if not scores["cases"] or scores["frequency"] in (0, 1):
        return "are untested, as the test had no mix of outcomes"
    low, high = (scores[f"brier_skill_{end}"] for end in ("low", "high"))
    if low.isnull().any():
        return "have too few years to be judged"
    for reference, name in ("recent", "second guess"), ("fixed", "first guess"):
        if high.sel(reference=reference) < 0:
            return f"do worse than the {name}"
    wins = low > 0
    return _ODDS_VERDICTS[bool(wins.sel(reference="fixed")), bool(wins.sel(reference="recent"))]


def _coverage(proof: xr.Dataset) -> str:
    share = float(proof["coverage"])
    text = f"Its {COVERAGE:.0%} intervals held {share:.0%} of what came"
    if proof["count"] >= _CASES_TO_JUDGE_COVERAGE and abs(share - COVERAGE) > _COVERAGE_SLACK:
        text += f", so they may be too {'narrow' if share < COVERAGE else 'wide'}"
    return f"{text}."
