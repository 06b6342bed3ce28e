"""What the eddy reports share: the section, with crossings marked on it."""

import cmocean
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from clinecast.core.track import time_from_days
from clinecast.eddies.catalogue.detection import Catalogue
from clinecast.eddies.catalogue.isopycnals import LEVEL_M
from clinecast.report.page import GREEN

_WIDEST_CAST_DAYS = 1.0


def draw_section(
    axes: Axes, catalogue: Catalogue, casts: slice = slice(None), *, key: bool = True
) -> None:
    """Displacement in colour under density surfaces. Gaps in time stay blank."""
    days, density = catalogue.section.days[casts], catalogue.section.density[casts]
    halves = np.minimum(
        np.diff(days, prepend=days[0] - 0.25, append=days[-1] + 0.25) / 2, _WIDEST_CAST_DAYS
    )
    edges = np.stack([days - halves[:-1], days + halves[1:]], axis=1).ravel()
    cells = np.full((len(edges) - 1, len(LEVEL_M)), np.nan)
    cells[::2] = catalogue.displacement_m[casts]
    depths = np.append(LEVEL_M - 2, LEVEL_M[-1] + 2)
    colours = cmocean.cm.balance_r.with_extremes(bad="0.85")
    mesh = axes.pcolormesh(time_from_days(edges), depths, cells.T, cmap=colours, vmin=-30, vmax=30)
    surfaces = np.unique(pd.DataFrame(density[:, 5::6]).median().dropna())
    if len(days) > 1 and len(surfaces):
        width = 0.5 if len(days) < 200 else 0.25
        axes.contour(
            time_from_days(days), LEVEL_M, density.T, surfaces, colors="k", linewidths=width
        )
    axes.set_ylim(depths[-1], 0)
    if key:
        axes.set_ylabel("Depth (m)")
        axes.figure.colorbar(mesh, ax=axes, label="Displacement (m, down)", pad=0.01)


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
