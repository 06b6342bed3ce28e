"""The one self-contained HTML page that every report is poured into."""

import base64
import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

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
    """A heading, then any of: a paragraph, a figure, a table (shown without its index)."""

    heading: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    from_right: bool = False
    """Whether a screen too narrow for the figure opens on its right-hand end."""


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
    facts: Mapping[str, object] | None = None,
    notes: Sequence[str] = (),
    synthetic: bool = False,
) -> None:
    """Write the page, whole or not at all. All text is escaped.

    `summary` holds the findings, `notes` the caveats and `facts` how the result was made.
    """
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("clinecast.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(png=_png_base64, cell=_cell, for_caller=for_caller)
    with figure_style():
        html = pages.get_template("page.html").render(
            title=title,
            summary=summary,
            sections=sections,
            facts=facts or {},
            notes=notes,
            synthetic=synthetic,
            version=__version__,
        )
    with atomic_output(Path(path)) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def _png_base64(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, pil_kwargs={"compress_level": 3})
    return base64.b64encode(image.getvalue()).decode()


def _cell(value: object) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return str(value)
