"""The report of `eddies find`: the drift, the whole section and a panel for each crossing."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
import xarray as xr
from matplotlib.dates import DateFormatter
from matplotlib.figure import Figure

from clinecast.core.record import notes
from clinecast.core.track import along_track_km, time_from_days
from clinecast.eddies.catalogue.crossings import crossing_days
from clinecast.eddies.catalogue.detection import LEAST_THICKENING_M, Catalogue
from clinecast.report.eddy_figures import draw_section, track_facts
from clinecast.report.maps import draw_land
from clinecast.report.page import (
    BLUE,
    GREEN,
    GREY,
    RED,
    Section,
    figure_style,
    new_figure,
    render_page,
)
from clinecast.simulate.label import is_synthetic
from clinecast.water.coast import land

_PANELS_ACROSS, _PANELS_A_FIGURE = 3, 12
_TITLES = {
    "core_depth": "core (m)",
    "thickness": "thickness (m)",
    "thickening": "thickening (m)",
    "core_temperature_anomaly": "core anomaly (°C)",
    "chord_length": "chord (km)",
}


@figure_style()
def write_catalogue_page(path: Path, track: xr.Dataset, catalogue: Catalogue) -> None:
    """Write the page."""
    found = catalogue.crossings
    cyclones, cold = (found.polarity == "cyclone").sum(), (found.core_temperature_anomaly < 0).sum()
    summary = [f"Crossings found in {along_track_km(track)[-1]:,.0f} km of drift: {len(found)}."]
    sections = [
        Section("The drift", "Numbers are those of the table below.", _map(track, found)),
        Section(
            "The section",
            "Lines are density surfaces. Red water lies above its usual depth and blue below, so "
            "an anticyclone is red over blue and a cyclone blue over red. Grey is the mixed layer, "
            "or was not sampled. Rings mark cores.",
            _whole_section(catalogue),
        ),
    ]
    if len(found):
        summary.append(
            f"Anticyclones: {len(found) - cyclones}. Cyclones: {cyclones}. Cold cores: {cold}. "
            f"Cores lie at {found.core_depth.min():.0f} to {found.core_depth.max():.0f} m."
        )
        table = found[["centre", "polarity", *_TITLES, "casts", "confidence"]].rename(
            columns=_TITLES
        )
        table.insert(0, "", np.arange(1, len(found) + 1))
        table["centre"] = found.centre.dt.strftime("%Y-%m-%d %H:%M")
        sections.append(Section("Crossings", "Times are UTC.", table=table))
    for first in range(0, len(found), _PANELS_A_FIGURE):
        part = found.iloc[first : first + _PANELS_A_FIGURE]
        text = (
            "The green cross spans start to end, and the layer's thickness. Colours are as above."
        )
        heading = f"Crossings {first + 1} to {first + len(part)}"
        sections.append(Section(heading, text, _panels(catalogue, part)))
    render_page(
        path,
        title=f"Eddies under {track.attrs['platform']}",
        summary=summary,
        sections=sections,
        facts=track_facts(track),
        notes=[
            f"A crossing thickens or thins a layer by {LEAST_THICKENING_M:.0f} m or more, over two "
            "casts or more. Its edges are where that has halved.",
            "A chord is no measure of the diameter: between few casts it may be too long or "
            "too short. A looping buoy may cross one eddy twice.",
            "Confidence ranks crossings and is no probability. Check those below 0.6 by eye.",
            *notes(track),
        ],
        synthetic=is_synthetic(track.attrs),
    )


def _map(track: xr.Dataset, found: pd.DataFrame) -> Figure:
    lon, lat = track.lon.dropna("profile").values, track.lat.dropna("profile").values
    middle = np.angle(np.exp(1j * np.radians(lon)).mean())
    pole = 1 if np.nanmean(lat) >= 0 else -1

    def plane(lon: Any, lat: Any) -> tuple[np.ndarray, np.ndarray]:
        """Km from the pole, with north up at the drift's middle."""
        radius, turn = 111.2 * (90 - pole * np.asarray(lat)), np.radians(np.asarray(lon)) - middle
        return radius * np.sin(turn), -pole * radius * np.cos(turn)

    figure = new_figure(5)
    axes = figure.subplots()
    x, y = plane(lon, lat)
    axes.plot(x, y, color=GREY, lw=1)
    axes.plot(x[:1], y[:1], "ks", label="first cast")
    for polarity, colour in (("anticyclone", RED), ("cyclone", BLUE)):
        own = found[found.polarity == polarity]
        axes.plot(*plane(own.longitude, own.latitude), "o", color=colour, label=polarity)
    for number, place in enumerate(zip(*plane(found.longitude, found.latitude), strict=True), 1):
        axes.annotate(str(number), place, xytext=(4, 4), textcoords="offset points", fontsize=8)
    half = max(np.ptp(x) / 1.8, np.ptp(y), 10) * 0.56
    centre = (x.max() + x.min()) / 2, (y.max() + y.min()) / 2
    east, north = np.meshgrid(
        *(c + w * np.linspace(-half, half, 60) for c, w in zip(centre, (1.8, 1), strict=True))
    )
    graticule = {
        lambda value: f"{value:g}°N": pole * (90 - np.hypot(east, north) / 111.2),
        lambda value: f"{(value + 180) % 360 - 180:g}°E": np.degrees(
            middle + np.arctan2(east, -pole * north)
        ),
    }
    for spell, degrees in graticule.items():
        lines = axes.contour(
            east, north, degrees, 5, colors="0.75", linewidths=0.5, linestyles="solid"
        )
        axes.clabel(lines, fmt=spell, fontsize=8, colors=GREY)
    lons, lats = reversed(graticule.values())
    # The box is a little wider than the figure, so that no cut edge shows as a coast.
    shore = land(lons.min() - 1, lons.max() + 1, lats.min() - 1, lats.max() + 1)
    bent = shapely.transform(shapely.segmentize(shore, 1), lambda at: np.transpose(plane(*at.T)))
    draw_land(axes, bent)
    axes.set(aspect="equal", xlabel="km", ylabel="km from the pole")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def _whole_section(catalogue: Catalogue) -> Figure:
    figure = new_figure(3.8)
    axes = figure.subplots()
    draw_section(axes, catalogue)
    found = catalogue.crossings
    axes.plot(found.centre, found.core_depth, "o", mfc="none", mec=GREEN, mew=2, ms=9)
    return figure


def _panels(catalogue: Catalogue, part: pd.DataFrame) -> Figure:
    rows = -(-len(part) // _PANELS_ACROSS)
    figure = new_figure(2.3 * rows)
    grid = figure.subplots(rows, _PANELS_ACROSS, sharey=True, squeeze=False)
    starts, _, ends = crossing_days(part)
    for number, (start, end) in enumerate(zip(starts, ends, strict=True)):
        axes, row = grid.flat[number], part.iloc[number]
        margin = max(3, end - start)
        casts = slice(*np.searchsorted(catalogue.section.days, [start - margin, end + margin]))
        draw_section(axes, catalogue, casts, key=False)
        axes.hlines(row.core_depth, row.start, row.end, GREEN, lw=2)
        axes.vlines(
            row.centre, *(row.core_depth + row.thickness * np.array([-0.5, 0.5])), GREEN, lw=2
        )
        title = f"{part.index[number] + 1}: {row.polarity}, confidence {row.confidence:.2f}"
        axes.set_title(title, fontsize=9)
        axes.set_xticks(time_from_days(np.ceil([start - margin + 0.5, end + margin - 1.5])))
        axes.xaxis.set_major_formatter(DateFormatter("%d %b %y"))
    for axes in grid.flat[len(part) :]:
        axes.set_visible(False)
    figure.supylabel("Depth (m)", fontsize=10)
    return figure
