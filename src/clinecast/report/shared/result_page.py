"""The page of a result that is a Dataset, with the title, notes and provenance that it holds."""

import json
from collections.abc import Sequence
from pathlib import Path

import xarray as xr

from clinecast.core.record import notes
from clinecast.report.shared.page import Folds, Section, render_page
from clinecast.simulate.label import is_synthetic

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
