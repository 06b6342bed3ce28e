"""What the eddy reports share: the section, with crossings marked on it."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import cmocean
import matplotlib as mpl
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from clinecast.core.track import days_since_1970, time_from_days
from clinecast.eddies.catalogue.detection import Catalogue
from clinecast.eddies.catalogue.isopycnals import LEVEL_M
from clinecast.report.shared.page import GREEN, new_figure

_WIDEST_CAST_DAYS = 1.0
_SURFACE_EVERY_LEVELS = 6
_USUAL_BOTTOM_M, _LEAST_BOTTOM_M = 300.0, 150.0
_DEEP_CORE_M = 220.0
"""A lens with a deeper core reaches below the usual bottom."""
_LEAST_MARGIN_DAYS = 3
_PANEL_INCHES = 2.5


class SectionField(NamedTuple):
    name: str
    title: str
    reach: float
    """Colours run from minus this to this."""
    colours: Colormap


SECTION_FIELDS = WARMTH, DISPLACEMENT = (
    SectionField("temperature_anomaly", "Temperature anomaly (°C)", 0.4, cmocean.cm.balance),
    SectionField("displacement_m", "Displacement (m, down)", 30, mpl.colormaps["PuOr"]),
)


@dataclass(frozen=True)
class ShownSection:
    """A buoy's fields on (cast, level)."""

    days: np.ndarray
    depth_m: np.ndarray
    density: np.ndarray
    displacement_m: np.ndarray
    temperature_anomaly: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        section = catalogue.section
        fields = section.density, catalogue.displacement_m, catalogue.temperature_anomaly
        upper = cls(section.days, LEVEL_M.astype(float), *fields)
        if catalogue.deep is None or not _has_deep_core(catalogue.crossings):
            return upper
        deep, *deep_fields = catalogue.deep
        below = deep.level_m > LEVEL_M[-1]

        def with_deep(values: np.ndarray, deep_values: np.ndarray) -> np.ndarray:
            by_cast = pd.DataFrame(deep_values[:, below], deep.cast).reindex(section.cast)
            return np.hstack([values, by_cast.to_numpy()])

        depth_m = np.append(upper.depth_m, deep.level_m[below])
        return cls(section.days, depth_m, *map(with_deep, fields, [deep.density, *deep_fields]))

    def only(self, casts: Any) -> Self:
        fields = self.density, self.displacement_m, self.temperature_anomaly
        return type(self)(self.days[casts], self.depth_m, *(field[casts] for field in fields))

    def cast_spans(self, thinning: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The days from and to which each cast is drawn. Long gaps stay blank."""
        gaps = np.diff(self.days, prepend=self.days[0] - 0.25, append=self.days[-1] + 0.25)
        halves = np.minimum(gaps / 2, _WIDEST_CAST_DAYS * thinning)
        return self.days - halves[:-1], self.days + halves[1:]

    def depth_edges_m(self) -> np.ndarray:
        beyond = np.pad(self.depth_m, 1, mode="reflect", reflect_type="odd")
        return (beyond[1:] + beyond[:-1]) / 2

    def surface_depths_m(self) -> np.ndarray:
        """On (cast, surface), for densities that usually lie a few levels apart."""
        levels = slice(_SURFACE_EVERY_LEVELS - 1, None, _SURFACE_EVERY_LEVELS)
        surfaces = np.unique(pd.DataFrame(self.density[:, levels]).median().dropna())
        depths = np.full((len(self.days), len(surfaces)), np.nan)
        for cast, density in enumerate(self.density):
            if (seen := np.isfinite(density)).any():
                rising = np.maximum.accumulate(density[seen])
                depths[cast] = np.interp(surfaces, rising, self.depth_m[seen], np.nan, np.nan)
        return depths

    def bottom_m(self, crossings: pd.DataFrame) -> float:
        """The halocline, or all the water if a crossing's core lies below it."""
        return float(self.depth_edges_m()[-1]) if _has_deep_core(crossings) else _USUAL_BOTTOM_M


def _has_deep_core(crossings: pd.DataFrame | pd.Series) -> bool:
    return bool(np.any(crossings.core_depth > _DEEP_CORE_M))


def draw_section(axes: Axes, catalogue: Catalogue) -> None:
    """Displacement in colour under density surfaces, with its key."""
    mesh = _draw_field(axes, ShownSection.of(catalogue), DISPLACEMENT)
    axes.set(ylim=(_USUAL_BOTTOM_M, 0), ylabel="Depth (m)")
    axes.figure.colorbar(mesh, ax=axes, label=DISPLACEMENT.title, pad=0.01)


def _draw_field(axes: Axes, section: ShownSection, field: SectionField) -> QuadMesh:
    edges = np.stack(section.cast_spans(), axis=1).ravel()
    cells = np.full((len(edges) - 1, len(section.depth_m)), np.nan)
    cells[::2] = getattr(section, field.name)
    axes.set_facecolor("0.85")
    mesh = axes.pcolormesh(time_from_days(edges), section.depth_edges_m(), cells.T)
    mesh.set(cmap=field.colours, clim=(-field.reach, field.reach))
    width = 0.5 if len(section.days) < 200 else 0.25
    axes.plot(time_from_days(section.days), section.surface_depths_m(), "k", lw=width)
    return mesh


def crossing_window(section: ShownSection, row: pd.Series) -> tuple[float, float, float]:
    """The first day, the last day and the depth to which to show a crossing."""
    start, end = days_since_1970([row.start, row.end])
    margin = max(_LEAST_MARGIN_DAYS, end - start)
    wanted_m = max(2 * row.core_depth + np.nan_to_num(row.thickness), _LEAST_BOTTOM_M)
    deep = _has_deep_core(row)
    bottom_m = section.depth_edges_m()[-1] if deep else min(wanted_m, _USUAL_BOTTOM_M)
    return start - margin, end + margin, round(float(bottom_m))


def crossing_caption(row: pd.Series) -> tuple[str, str]:
    """A sentence on what a crossing is, and one on its physics."""
    what = (
        f"Eddy {row.eddy}, {row.grade} {row.polarity}, core at {row.core_depth:.0f} m, "
        f"confidence {row.confidence:.2f}."
    )
    if pd.isna(row.radius):
        return what, f"No vortex was fitted: {row.vortex_fit}."
    return what, (
        f"Radius {row.radius:.1f} km ({row.radius_lower:.1f} to {row.radius_upper:.1f}), swirl "
        f"{row.swirl_speed:.2f} m/s ({row.swirl_speed_lower:.2f} to {row.swirl_speed_upper:.2f}), "
        f"Rossby number {row.rossby_number:.2f}."
    )


def crossing_panels(sections: dict[str, ShownSection], crossings: pd.DataFrame) -> Figure:
    """A row for each crossing: temperature beside displacement, under its physics."""
    figure = new_figure(_PANEL_INCHES * len(crossings) + 0.7)
    grid = figure.subplots(len(crossings), len(SECTION_FIELDS), sharey="row", squeeze=False)
    for pair, (number, row) in zip(grid, crossings.iterrows(), strict=True):
        section = sections[row.buoy]
        first, last, bottom_m = crossing_window(section, row)
        near = section.only(slice(*np.searchsorted(section.days, [first - 1, last + 1])))
        for axes, field in zip(pair, SECTION_FIELDS, strict=True):
            _draw_field(axes, near, field)
            corner = row.start, row.core_depth - row.thickness / 2
            box = Rectangle(corner, row.end - row.start, row.thickness, fill=False, zorder=3)
            box.set(color=GREEN, lw=2, ls="-" if row.grade == "clear" else "--")
            axes.add_patch(box)
            axes.set(xlim=time_from_days([first, last]), ylim=(bottom_m, 0))
            axes.set_xticks(time_from_days(np.linspace(first + 0.5, last - 1.5, 3).round()))
            axes.xaxis.set_major_formatter(DateFormatter("%d %b %y"))
        what, physics = crossing_caption(row)
        pair[0].set_ylabel("Depth (m)")
        # The title runs on over both panels; the blank one beside it makes the room.
        title = pair[0].set_title(
            f"Crossing {number}, {row.buoy[:24]}. {what}\n{physics}", loc="left"
        )
        title.set(size=10, in_layout=False)
        pair[1].set_title(" \n ", size=10)
    for column, field in zip(grid.T, SECTION_FIELDS, strict=True):
        mesh = column[0].collections[0]
        figure.colorbar(mesh, ax=column[-1], location="bottom", label=field.title, aspect=30)
    return figure


def shade_crossings(axes: Axes, crossings: pd.DataFrame) -> None:
    """A green band for each crossing."""
    for number, (start, end) in enumerate(zip(crossings.start, crossings.end, strict=True)):
        axes.axvspan(start, end, color=GREEN, alpha=0.3, lw=0, label=None if number else "crossing")


def track_facts(track: xr.Dataset) -> dict[str, object]:
    """Where a report's casts came from."""
    first, last = track.time.values[[0, -1]].astype("datetime64[D]")
    facts = {
        "Buoy": track.attrs["platform"],
        "Casts": f"{track.sizes['profile']:,}, {first} to {last}",
    }
    return facts | {"Input": track.attrs.get("input_files", "a dataset in memory")}
