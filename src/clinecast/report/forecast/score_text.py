"""A hindcast's scores as plain text, for a terminal."""

import math

import numpy as np
import xarray as xr

from clinecast.core.wording import counted
from clinecast.report.forecast.verdict import model_names
from clinecast.report.shared.shown_levels import has_few_levels
from clinecast.report.words.phrases import span
from clinecast.report.words.step_text import lead_lengths, unit_of

_COLUMNS = {"skill": "skill", "mae": "MAE", "rmse": "RMSE", "acc": "ACC", "coverage": "coverage"}
_OF_THERMOCLINE = {"skill": "skill", "mae": "MAE", "crps": "CRPS", "coverage": "coverage"}
_UNITS = {"temperature": "degC", "salinity": "practical"}
_SHORT_UNITS = {"month": "mo", "week": "wk"}
_MOST_LEADS_IN_ROW = 13
_NAME_WIDTH = 21


def score_text(scores: xr.Dataset) -> str:
    """For each variable, every model's pooled scores and its skill by lead."""
    names = model_names(scores)
    leads = [f"{length} {_SHORT_UNITS[unit_of(scores)]}" for length in lead_lengths(scores)]
    rows_of_leads = np.array_split(range(len(leads)), math.ceil(len(leads) / _MOST_LEADS_IN_ROW))
    lines = [_opening(scores)]
    for variable, unit in _UNITS.items():
        if f"{variable}_skill" not in scores:
            continue

        def of(score: str, variable: str = variable) -> np.ndarray:
            return scores[f"{variable}_{score}"].values

        lines += ["", _row(f"{variable} ({unit})", list(_COLUMNS.values()), 9) + "  95% for skill"]
        for row, name in enumerate(names):
            cells = [_number(of(score)[row], 3) for score in _COLUMNS]
            interval = _interval(of("skill_low")[row], of("skill_high")[row])
            lines.append(f"{_row(name, cells, 9)}  {interval}")
        lines.append(
            f"{names[0]} minus {names[int(of('best_baseline'))]}: {of('gain'):+.3f} "
            f"({_interval(of('gain_low'), of('gain_high'))})"
        )
        if f"{variable}_predictor_gain" in scores:
            lines.append(
                f"Skill without the predictors: {of('skill_without_predictors'):z.3f}. They add "
                f"{of('predictor_gain'):+z.3f} "
                f"({_interval(of('predictor_gain_low'), of('predictor_gain_high'))})"
            )
        for some in rows_of_leads:
            lines += ["", _row("skill by lead", [leads[lead] for lead in some], 6)]
            for name, skills in zip(names, of("skill_by_lead"), strict=True):
                lines.append(_row(name, [_number(skill, 2) for skill in skills[some]], 6))
    placed = "thermocline_depth_crps" in scores and not has_few_levels(scores)
    if placed and scores["thermocline_depth_count"].values.any():
        lines += ["", _row("thermocline depth (m)", list(_OF_THERMOCLINE.values()), 9)]
        for row, name in enumerate(names):
            values = [scores[f"thermocline_depth_{score}"].values[row] for score in _OF_THERMOCLINE]
            lines.append(_row(name, [_number(value, 3) for value in values], 9))
    return "\n".join(lines)


def _opening(scores: xr.Dataset) -> str:
    facts = scores.attrs
    if "scored_starts" not in facts:
        return (
            f"Trained until {facts['last_training_date']}, scored on {facts['scored_years']} later "
            "years. Skill 0 is the seasonal mean, 1 is perfect."
        )
    starts, places = facts["scored_starts"], facts["scored_places"]
    dates = span(facts["first_start"], facts["last_start"])
    return (
        f"Scored {counted(starts, 'start')} from {dates}, at {counted(places, 'place')}. "
        f"Skill 0 is the seasonal mean of {facts['baseline']}, 1 is perfect."
    )


def _row(name: str, cells: list[str], width: int) -> str:
    # A name too long for its column has a line to itself.
    title = f"{name}\n{'':<{_NAME_WIDTH}}" if len(name) > _NAME_WIDTH else f"{name:<{_NAME_WIDTH}}"
    return title + "".join(f" {cell:>{width - 1}}" for cell in cells)


def _number(value: float, decimals: int) -> str:
    return "-" if np.isnan(value) else f"{value:z.{decimals}f}"


def _interval(low: float | np.ndarray, high: float | np.ndarray) -> str:
    return "too few years to tell" if np.isnan(low) else f"{float(low):z.3f} to {float(high):z.3f}"
