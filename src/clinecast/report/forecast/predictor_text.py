"""Says in words which predictors a forecast read, and what they added."""

import numpy as np
import xarray as xr

from clinecast.report.forecast.verdict import scored_variables
from clinecast.report.words.phrases import level_name
from clinecast.report.words.step_text import step_labels

_LEAST_GAIN = 0.0005
"""A smaller one would be shown as zero."""


def predictor_paragraphs(
    result: xr.Dataset, scores: xr.Dataset | None, column: xr.Dataset | None = None, where: str = ""
) -> list[str]:
    """One, or none without predictors. `column` is a forecast at the place `where`."""
    if "predictors" not in result.attrs:
        return []
    labels = "; ".join(result.attrs["predictors"].splitlines())
    sentences = [f"The predictors were {labels}. Nothing after a forecast's start was read."]
    if column is not None:
        sentences += _change(column, where)
    if scores is not None:
        sentences += [text for name in scored_variables(scores) for text in _gain(scores, name)]
    return [" ".join(sentences)]


def _change(column: xr.Dataset, where: str) -> list[str]:
    """The most that they move the temperature of the top level."""
    changes = column["temperature_from_predictors"].dropna("depth", how="all")
    if not changes.size:
        return []
    top = changes.isel(depth=0)
    step = int(np.nanargmax(abs(top.values)))
    change_degc, subject = float(top[step]), f"the forecast at {where}, {level_name(top['depth'])},"
    if not round(change_degc, 2):
        return [f"They leave {subject} as it was."]
    return [
        f"They {'raise' if change_degc > 0 else 'lower'} {subject} by up to "
        f"{abs(change_degc):.2f} °C, in {step_labels(column)[step]}."
    ]


def _gain(scores: xr.Dataset, name: str) -> list[str]:
    gain, low, high = (float(scores[f"{name}_predictor_gain{e}"]) for e in ("", "_low", "_high"))
    before = float(scores[f"{name}_skill_without_predictors"])
    if np.isnan(gain):
        return []
    if abs(gain) < _LEAST_GAIN:
        return [f"In the test, they left the skill for {name} at {before:z.3f}."]
    change = (
        f"In the test, they {'raised' if gain > 0 else 'lowered'} the skill for {name} from "
        f"{before:z.3f} to {before + gain:z.3f}"
    )
    if np.isnan(low):
        return [f"{change}, but there are too few years to tell that from chance."]
    doubt = ", which could be chance" * (low <= 0 <= high)
    return [f"{change}{doubt} (95% interval of the change {low:z.3f} to {high:z.3f})."]
