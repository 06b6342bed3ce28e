"""Scores as a tidy table."""

import pandas as pd
import xarray as xr

_SCOPES = ("all", "lead", "depth")
_LEAD_LENGTHS = ("lead_months", "lead_weeks")


def score_table(scores: xr.Dataset) -> pd.DataFrame:
    """A row for each variable and model: over all cases, then for each lead and each depth."""
    names = [str(name) for name in scores.data_vars]
    subjects = [name.removesuffix("_count") for name in names if name.endswith("_count")]
    parts = [
        _rows(scores, subject, scope)
        for subject in subjects
        if f"{subject}_skill" in scores
        for scope in _SCOPES
    ]
    table = pd.concat(parts, ignore_index=True)
    keys = ["variable", "model", "over", "lead", *_LEAD_LENGTHS, "depth"]
    table = table[[key for key in keys if key in table] + [key for key in table if key not in keys]]
    whole = [key for key in ("lead", *_LEAD_LENGTHS, "count") if key in table]
    return table.astype(dict.fromkeys(whole, "Int64"))


def _rows(scores: xr.Dataset, subject: str, scope: str) -> pd.DataFrame:
    dims = ["model"] if scope == "all" else ["model", scope]
    ending = "" if scope == "all" else f"_by_{scope}"
    columns = {}
    for name, score in scores.data_vars.items():
        metric = str(name).removeprefix(f"{subject}_").removesuffix(ending)
        is_score = set(score.dims) <= set(dims) and "_by_" not in metric
        if name == f"{subject}_{metric}{ending}" and is_score:
            # A gain is the first model's alone.
            of_all = "model" in score.dims or metric == "count"
            columns[metric] = score if of_all else score.where(scores["model"] == 0)
    if not columns:
        return pd.DataFrame()
    labels = {"model_name", scope, *(_LEAD_LENGTHS if scope == "lead" else ())}
    table = xr.Dataset(columns).to_dataframe(dims).reset_index()
    table = table[[name for name in table if name in labels or name in columns]]
    if "best_baseline" in table:
        names = dict(enumerate(scores["model_name"].values))
        table["best_baseline"] = table["best_baseline"].map(names)
    table = table.rename(columns={"model_name": "model"}).assign(variable=subject, over=scope)
    return table[table["count"] > 0]
