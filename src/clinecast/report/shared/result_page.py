"""What every page about water shares: its frame, and the choice of the place that it shows."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast.core.record import notes
from clinecast.report.shared.page import Folds, Section, render_page
from clinecast.simulate.label import is_synthetic
from clinecast.water.locate import Sites, Where

_FACTS = {
    "input_files": "Input",
    "source": "Source",
    "predictors": "Predictors",
    "model": "Model",
    "start": "Starts after",
    "baseline": "Baseline",
    "last_training_date": "Trained until",
    "scored_years": "Years scored",
    "scored_places": "Places scored",
}
_LONGEST_FACT = 600
LIVE_STEPS = 3
"""By default a page shows a place that was observed in so many last steps."""
FROZEN_DEGC = -1.5
"""Analyses hold the sea under ice at about -1.8 degC."""


def render_result(
    path: Path,
    kind: str,
    result: xr.Dataset,
    summary: Sequence[str],
    sections: list[Section],
    folds: Folds | None = None,
) -> None:
    """Write a page titled by `kind` and the data's own title, with the result's provenance."""
    facts = {label: str(result.attrs[key]) for key, label in _FACTS.items() if key in result.attrs}
    options = json.loads(result.attrs.get("clinecast_options", "{}"))
    if options:
        facts["Options"] = "; ".join(f"{name} {value}" for name, value in options.items())
    title = str(result.attrs.get("title") or "clinecast")
    render_page(
        path,
        title=kind if title.startswith("clinecast") else f"{kind}: {title[:200]}",
        summary=summary,
        sections=sections,
        folds=folds,
        facts={
            label: fact if len(fact) <= _LONGEST_FACT else fact[:_LONGEST_FACT] + " ..."
            for label, fact in facts.items()
        },
        notes=notes(result),
        synthetic=is_synthetic(result.attrs),
    )


def values_by_place(temperature: xr.DataArray, sites: Sites) -> np.ndarray:
    """How many valid values each place holds."""
    others = [dim for dim in temperature.dims if dim not in sites.sizes]
    return temperature.count(others).transpose(*sites.sizes).values.ravel()


def shown_place(sites: Sites, temperature: xr.DataArray, at: Where | None) -> int:
    """The place asked for, else the most central of the fullest ones, in open water if any is."""
    if at is not None:
        return sites.find(at).place
    counts = values_by_place(temperature, sites)
    thawed = values_by_place(temperature.where(temperature > FROZEN_DEGC), sites) > 0
    if thawed.any():
        counts = counts * thawed
    fullest = np.flatnonzero(counts >= np.quantile(counts[counts >= min(counts.max(), 1)], 0.75))
    position = np.nan_to_num(np.stack([np.exp(1j * np.radians(sites.lon)), np.radians(sites.lat)]))
    away = (abs(position[:, fullest] - position[:, fullest].mean(1, keepdims=True)) ** 2).sum(0)
    return int(fullest[away.argmin()])


def evenly(count: int, most: int) -> np.ndarray:
    """Up to `most` of the positions below `count`, evenly spread, the last among them."""
    return np.unique(np.linspace(count - 1, 0, min(count, most)).round().astype(int))
