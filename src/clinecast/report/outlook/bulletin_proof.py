"""The scores behind a bulletin: Brier skills and reliability diagrams."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.outlook.events import Event
from clinecast.report.charts.chart import Chart, ChartAxis, Plot, even_columns
from clinecast.report.charts.colours import BLUE, RED, WHITE
from clinecast.report.charts.marks import ACROSS, DASHED, LineMark, PointMark, diagonal
from clinecast.report.outlook.subject_words import SubjectWords
from clinecast.report.shared.page import Section
from clinecast.report.words.phrases import capitalised

_REFERENCES = {"fixed": "fixed odds", "recent": "the last ten years"}
_PLOTS_IN_ROW, _FEWEST_IN_ROW = 4, 3
_SOLID_CASES = 100
"""With fewer, chance alone can put a bin a tenth off the diagonal."""


def proof_sections(
    words: SubjectWords, proof: xr.Dataset | None, events: list[Event]
) -> list[Section]:
    """For one subject, pooled over its places."""
    if proof is None:
        return []
    text = (
        f"Over {int(proof['count']):,} cases, the expected value has a skill of "
        f"{_with_interval(proof, 'skill')}: that is the share of the seasonal average's squared "
        f"error that it removes. The {COVERAGE:.0%} interval held {float(proof['coverage']):.0%}. "
        f"The average and all thresholds are those of {proof.attrs['baseline']}."
    )
    if not np.isnan(proof["skill_low"]):
        text += " Brackets give 95% intervals, from resampling whole years."
    scores = {capitalised(words.event(event)): proof.sel(event=event.name) for event in events}
    scores = {name: own for name, own in scores.items() if own["cases"]}
    if not scores:
        return [Section(words.title, text)]
    meaning = (
        "Brier skill is 0 for odds that are no better than the reference, and 1 for perfect ones. "
        "Fixed odds are the event's share of the baseline. The other reference is how often it "
        "came in the ten years before each start, which is the harder to beat in a warming sea."
    )
    diagrams = (
        "Reliable odds lie on the diagonal: of the times that they said 30%, the event came in "
        f"30%. A hollow point has fewer than {_SOLID_CASES} cases. The dashed line is how often "
        "the event came in all."
    )
    sections = [
        Section(words.title, text, table=_brier_table(scores), footnote=meaning),
        Section("Reliability", diagrams, _reliability_chart(scores)),
    ]
    if proof.sizes["lead"] > 1:
        text = "Each Brier skill is against fixed odds, then against the last ten years."
        sections.append(
            Section("Skill by lead", text, table=_lead_table(proof, scores, words.axis))
        )
    return sections


def _score(value: xr.DataArray | float) -> str:
    return "\N{EN DASH}" if np.isnan(value) else f"{float(value):z.2f}"


def _with_interval(scores: xr.Dataset, name: str) -> str:
    if np.isnan(scores[f"{name}_low"]):
        return _score(scores[name])
    low, high = (_score(scores[f"{name}_{end}"]) for end in ("low", "high"))
    return f"{_score(scores[name])} ({low} to {high})"


def _brier_table(scores: dict[str, xr.Dataset]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Event": name}
        | {
            f"Brier skill against {title}": _with_interval(own.sel(reference=key), "brier_skill")
            for key, title in _REFERENCES.items()
        }
        | {
            "Brier score": f"{float(own['brier']):.3f}",
            "Cases": f"{int(own['cases']):,}",
            "Came in": f"{float(own['frequency']):.0%}",
        }
        for name, own in scores.items()
    )


def _lead_table(proof: xr.Dataset, scores: dict[str, xr.Dataset], axis: TimeAxis) -> pd.DataFrame:
    table = {
        f"{axis.unit.capitalize()}s ahead": proof["lead"].values * axis.step_units,
        "Skill of the expected value": list(map(_score, proof["skill_by_lead"].values)),
    }
    for name, own in scores.items():
        pairs = own["brier_skill_by_lead"].sel(reference=list(_REFERENCES)).transpose("lead", ...)
        table[name] = [" / ".join(map(_score, pair)) for pair in pairs.values]
    return pd.DataFrame(table)


def _reliability_chart(scores: dict[str, xr.Dataset]) -> Chart:
    axes = ChartAxis("Odds given (%)", 0, 100), ChartAxis("Came (%)", 0, 100)
    plots = []
    for name, own in scores.items():
        cases = own["bin_cases"].values
        said, came = 100 * own["bin_probability"].values, 100 * own["bin_frequency"].values
        filled, solid = cases > 0, cases >= _SOLID_CASES
        marks = [
            diagonal(100),
            LineMark(ACROSS, 100 * own["frequency"], RED, width=1, dashes=DASHED),
            LineMark(said[filled], came[filled], BLUE),
            PointMark(said[filled], came[filled], WHITE, edge=BLUE),
            PointMark(said[solid], came[solid], BLUE),
        ]
        plots.append(Plot(*axes, marks, name, height_px=200))
    return Chart(plots, max(even_columns(len(plots), _PLOTS_IN_ROW), _FEWEST_IN_ROW))
