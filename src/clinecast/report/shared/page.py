"""The one self-contained HTML page that every report is poured into."""

import base64
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from clinecast.core.version import __version__
from clinecast.core.wording import for_caller
from clinecast.report.charts.chart import Chart
from clinecast.report.charts.layout import UNITS, ChartLayout, width_class
from clinecast.write.atomic import atomic_output


@dataclass(frozen=True)
class Section:
    """A heading, then any of: a paragraph, a chart, a map, a table (no index), a footnote."""

    heading: str
    text: str = ""
    chart: Chart | None = None
    table: pd.DataFrame | None = None
    map: Mapping[str, Any] | None = None
    """From `field_map`."""
    footnote: str = ""
    viewer: Mapping[str, Any] | None = None
    """From `section_viewer`."""


Folds = Mapping[str, Sequence[Section]]
"""Sections that stay folded away under a heading, until the reader opens it."""


def paragraphs(texts: Iterable[str]) -> list[Section]:
    return [Section("", text) for text in texts]


def render_page(
    path: Path,
    *,
    title: str,
    summary: Sequence[str],
    sections: Iterable[Section],
    folds: Folds | None = None,
    facts: Mapping[str, object] | None = None,
    notes: Sequence[str] = (),
    synthetic: bool = False,
) -> None:
    """Write the page, whole or not at all. All text is escaped.

    `summary` holds the findings, `notes` the caveats and `facts` how the result was made. A page
    with `folds` is meant to be skimmed, so its notes follow its open sections.
    """
    sections = list(sections)
    folds = {heading: parts for heading, parts in (folds or {}).items() if parts}
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("clinecast.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals["UNITS"] = UNITS
    pages.filters.update(
        laid_out=ChartLayout,
        width_class=width_class,
        cell=_cell,
        digest=_digest,
        for_caller=for_caller,
    )
    html = pages.get_template("page.html").render(
        title=title,
        summary=summary,
        sections=sections,
        folds=folds,
        style=_template_text("page.css") + _template_text("chart.css"),
        script=_script([part for parts in (sections, *folds.values()) for part in parts]),
        facts=facts or {},
        notes=notes,
        synthetic=synthetic,
        version=__version__,
    )
    with atomic_output(Path(path)) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def _script(sections: Sequence[Section]) -> str:
    """Only what these sections need."""
    names = ["map.js"] * any(part.map for part in sections)
    names += ["section.js"] * any(part.viewer for part in sections)
    return "\n".join(map(_template_text, ["unpack.js", *names])) if names else ""


def _template_text(name: str) -> str:
    return (files("clinecast.report") / "templates" / name).read_text("utf-8")


def _digest(text: str) -> str:
    """By which the page's policy allows its own style and script, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _cell(value: object) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
