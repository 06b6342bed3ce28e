"""The scores behind a bulletin: Brier skills and reliability diagrams."""

import math
import textwrap

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.distribution import COVERAGE
from clinecast.forecast.outlook.events import Event
from clinecast.report.outlook.subject_words import SubjectWords, capitalised
from clinecast.report.shared.page import BLUE, GREY, RED, Section, new_figure

_REFERENCES = {"fixed": "fixed odds", "recent": "the last ten years"}
_PANELS_IN_ROW = 4
_PANEL_INCHES = 2.05
_TITLE_CHARACTERS = 22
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
        "Brackets give 95% intervals, from resampling whole years."
    )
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
        Section("Reliability", diagrams, _reliability_figure(scores)),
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


def _reliability_figure(scores: dict[str, xr.Dataset]) -> Figure:
    rows = math.ceil(len(scores) / _PANELS_IN_ROW)
    columns = math.ceil(len(scores) / rows)
    height_inches = rows * (_PANEL_INCHES + 0.85) + 0.25
    figure = new_figure(height_inches)
    # Fixed margins: laying out eight panels automatically takes longer than drawing them.
    figure.set_layout_engine("none")
    margins = {"left": 0.075, "right": 0.075 + 0.905 * columns / _PANELS_IN_ROW, "hspace": 0.42}
    margins |= {"top": 1 - 0.55 / height_inches, "bottom": 0.55 / height_inches, "wspace": 0.18}
    grid = figure.subplots(rows, columns, squeeze=False, sharey=True, gridspec_kw=margins)
    for axes, (name, own) in zip(grid.flat, scores.items(), strict=False):
        filled = own["bin_cases"].values > 0
        said, came = (
            100 * own[f"bin_{part}"].values[filled] for part in ("probability", "frequency")
        )
        faces = np.where(own["bin_cases"].values[filled] >= _SOLID_CASES, BLUE, "white")
        axes.plot([0, 100], [0, 100], color=GREY, lw=0.8)
        axes.axhline(100 * float(own["frequency"]), color=RED, lw=0.8, ls="--")
        axes.plot(said, came, color=BLUE, lw=1.2)
        axes.scatter(said, came, 28, faces, edgecolors=BLUE, zorder=3, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100), xticks=(0, 50, 100), yticks=(0, 50, 100))
        axes.set_title(textwrap.fill(name, _TITLE_CHARACTERS), y=1.02)
    for axes in grid.flat[len(scores) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Came (%)")
    for axes in grid[-1]:
        axes.set_xlabel("Odds given (%)")
    return figure
