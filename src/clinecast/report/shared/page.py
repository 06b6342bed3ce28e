"""The one self-contained HTML page that every report is poured into."""

import base64
import hashlib
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from clinecast.core.version import __version__
from clinecast.core.wording import for_caller
from clinecast.write.atomic import atomic_output

# Colours that stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, GREY = PALETTE = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#6b7280",
)
WIDTH_INCHES = 9.0
_PHONE_INCHES = 4.4
_KEY_INCHES = 0.6

_STYLE = {
    "text.parse_math": False,  # a "$" in a station's name stays a "$"
    "font.size": 10.5,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "date.converter": "concise",
}


@dataclass(frozen=True)
class Section:
    """A heading, then any of: a paragraph, a figure, a map, a table (no index), a footnote."""

    heading: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    map: Mapping[str, Any] | None = None
    """From `picker_map`."""
    footnote: str = ""
    fits_phone: bool = False
    """Whether the figure can be drawn again at a phone's width. Others scroll sideways there."""
    viewer: Mapping[str, Any] | None = None
    """From `section_viewer`."""


Folds = Mapping[str, Sequence[Section]]
"""Sections that stay folded away under a heading, until the reader opens it."""


def paragraphs(texts: Iterable[str]) -> list[Section]:
    return [Section("", text) for text in texts]


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw inside this, or under it as a decorator, to get the reports' look and literal labels."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The page's own text shows names in any script; the figures' font has only some.
        warnings.filterwarnings("ignore", message="Glyph .* missing from")
        yield


def new_figure(height_inches: float = 3.8) -> Figure:
    """An empty figure as wide as the page. It needs no display and no closing."""
    return Figure(figsize=(WIDTH_INCHES, height_inches))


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
    pages.filters.update(
        png=_png_base64,
        phone_png=_phone_png_base64,
        cell=_cell,
        digest=_digest,
        for_caller=for_caller,
    )
    with figure_style():
        html = pages.get_template("page.html").render(
            title=title,
            summary=summary,
            sections=sections,
            folds=folds,
            style=_template_text("page.css"),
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


def _phone_png_base64(figure: Figure) -> str:
    height_inches = figure.get_figheight()
    figure.set_figwidth(_PHONE_INCHES)
    if figure.axes[0].get_aspect() == 1:
        # A map keeps its shape, and its key its height.
        map_inches = height_inches - _KEY_INCHES
        figure.set_figheight(map_inches * _PHONE_INCHES / WIDTH_INCHES + _KEY_INCHES)
    image = _png_base64(figure, dpi=170)
    figure.set_size_inches(WIDTH_INCHES, height_inches)
    return image


def _png_base64(figure: Figure, dpi: int = 130) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return base64.b64encode(image.getvalue()).decode()


def _cell(value: object) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
