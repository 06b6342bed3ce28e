"""Charts and tables of a hindcast's scores, each beside its baselines."""

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.report.charts.chart import Chart, ChartAxis, Plot, depth_axis
from clinecast.report.charts.colours import BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from clinecast.report.charts.marks import AreaMark, LineMark, Mark, band
from clinecast.report.forecast.verdict import model_names, scored_variables
from clinecast.report.shared.page import Section
from clinecast.report.shared.shown_levels import has_few_levels
from clinecast.report.words.phrases import metres
from clinecast.report.words.step_text import lead_lengths, unit_of

_COLOURS = {
    "climatology": GREY,
    "recent-climatology": GREEN,
    "persistence": PURPLE,
    "damped-persistence": ORANGE,
}
_MOST_TICKS = 13
_UNITS = {"temperature": "°C", "salinity": "PSS-78"}
_LAYER_COLUMNS = {
    "thermocline_presence_brier": "Presence: Brier score",
    "thermocline_presence_accuracy": "Presence: called rightly",
    "thermocline_depth_crps": "Depth: CRPS (m)",
    "thermocline_depth_coverage": "Depth: inside 80% band",
    "thermocline_depth_width": "Depth: band width (m)",
    "thermocline_strength_crps": "Strength: CRPS (°C/m)",
    "thermocline_strength_coverage": "Strength: inside 80% band",
    "sound_speed_rmse": "Sound speed: RMSE (m/s)",
}


def skill_by_lead(scores: xr.Dataset) -> Section:
    """Skill against lead, and the pooled scores as a table."""
    meaning = (
        "Skill is the share of the seasonal average's squared error that a forecast removes: 0 is "
        "no better, 1 is perfect. An honest 80% interval holds 0.8 of the observations."
    )
    if scores.sizes["lead"] == 1:
        return Section("Skill", meaning, table=_score_table(scores))
    names, leads = scored_variables(scores), lead_lengths(scores)
    ticks = leads[2::3] if len(leads) > _MOST_TICKS else leads
    across = ChartAxis(f"Lead ({unit_of(scores)}s)", ticks={lead: str(lead) for lead in ticks})
    plots = []
    for name in names:
        skill = scores[f"{name}_skill_by_lead"].values
        low, high = (scores[f"{name}_skill_{end}_by_lead"].values[0] for end in ("low", "high"))
        marks = _model_lines(scores, [leads] * len(skill), list(skill))
        if np.isfinite(low).any():
            marks.insert(0, AreaMark(*band(leads, low, high), BLUE, "95% interval", opacity=0.15))
        down = ChartAxis("Skill", *_limits(skill, low, high))
        plots.append(Plot(across, down, marks, name.capitalize()))
    text = (
        f"{meaning} The interval of skill comes from resampling whole years. A baseline far below "
        "the others runs off the chart."
    )
    return Section("Skill by lead", text, Chart(plots, len(plots)), _score_table(scores))


def skill_by_depth(scores: xr.Dataset) -> Section:
    """Where in the water column the forecast helps."""
    if has_few_levels(scores):
        text = "Over all leads. Above zero, the seasonal average is beaten."
        return Section("Skill by depth", text, table=_depth_table(scores))
    names, depth_m = scored_variables(scores), scores["depth"].values
    down, plots = depth_axis(), []
    for name in names:
        skill = scores[f"{name}_skill_by_depth"].values
        seen = np.isfinite(skill[0])
        marks = _model_lines(scores, list(skill[:, seen]), [depth_m[seen]] * len(skill))
        across = ChartAxis("Skill, all leads", *_limits(skill))
        plots.append(Plot(across, down, marks, name.capitalize(), height_px=300))
    text = "Right of zero, the seasonal average is beaten."
    return Section("Skill by depth", text, Chart(plots, len(plots)))


def layer_table(scores: xr.Dataset) -> pd.DataFrame:
    """Scores of the thermocline and of sound speed, a row a model."""
    columns = {
        title: scores[name].values for name, title in _LAYER_COLUMNS.items() if name in scores
    }
    return pd.DataFrame({"Model": model_names(scores), **columns})


def _score_table(scores: xr.Dataset) -> pd.DataFrame:
    titles = {
        "skill": "Skill",
        "acc": "Anomaly correlation",
        "mae": "MAE",
        "rmse": "RMSE",
        "coverage": "Inside 80% interval",
    }
    rows = [
        {"Variable": f"{name} ({_UNITS[name]})", "Model": model}
        | {title: _fixed(float(scores[f"{name}_{key}"][at])) for key, title in titles.items()}
        for name in scored_variables(scores)
        for at, model in enumerate(model_names(scores))
    ]
    return pd.DataFrame(rows)


def _depth_table(scores: xr.Dataset) -> pd.DataFrame:
    rows = [
        {"Variable": name, "Depth": metres(depth_m)}
        | dict(zip(model_names(scores), map(_fixed, skills), strict=True))
        for name in scored_variables(scores)
        for depth_m, skills in zip(
            scores["depth"].values, scores[f"{name}_skill_by_depth"].values.T, strict=True
        )
    ]
    return pd.DataFrame(rows)


def _fixed(value: float) -> str | None:
    return None if np.isnan(value) else f"{value:z.3f}"


def _model_lines(scores: xr.Dataset, xs: list[np.ndarray], ys: list[np.ndarray]) -> list[Mark]:
    """The forecast's own is bold, and lies over its baselines'."""
    own, *baselines = model_names(scores)
    lines: list[Mark] = [
        LineMark(x, y, _COLOURS.get(name, RED), name, width=1.5, dots=4)
        for name, x, y in zip(baselines, xs[1:], ys[1:], strict=True)
    ]
    return [*lines, LineMark(xs[0], ys[0], BLUE, own, width=3, dots=7)]


def _limits(skill: np.ndarray, *own: np.ndarray) -> tuple[float, float]:
    """Room for the forecast and its near rivals, which persistence at -1 would squeeze."""
    kept = np.concatenate([[0, 0.02], skill[0], *own, skill[skill > -0.25]])
    low, high = np.nanmin(kept), np.nanmax(kept)
    return low - 0.07 * (high - low), high + 0.07 * (high - low)
