"""The report of `eddies warn`."""

from pathlib import Path

import pandas as pd
import xarray as xr

from clinecast.core.record import notes
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.read.tracks.screen import screen_track
from clinecast.report.charts.chart import Chart, Plot
from clinecast.report.charts.colours import BLUE, ORANGE
from clinecast.report.eddies.buoy_section import DISPLACEMENT, SECTION_FIELDS, BuoySection
from clinecast.report.eddies.buoy_text import track_facts, unusable_cast_sentences
from clinecast.report.eddies.drift_plots import (
    chance_axis,
    chance_line,
    displacement_plot,
    drift_axis,
    warning_plot,
)
from clinecast.report.shared.page import Section, render_page
from clinecast.simulate.label import is_synthetic


def write_warning_page(
    path: Path, track: xr.Dataset, table: pd.DataFrame, model: EddyModel
) -> None:
    """The probabilities, under the section as it looks in hindsight."""
    last = table.iloc[-1]
    screened = screen_track(track)
    seen = track.attrs["platform"] in model.trained_on
    render_page(
        path,
        title=f"Eddy warning for {track.attrs['platform']}",
        summary=[
            f"At the latest cast, {last.time:%Y-%m-%d %H:%M} UTC, the alarm is "
            f"{'on' if last.alarm else 'off'}: the chance of being inside an eddy is "
            f"{last.p_inside:.0%}, and otherwise of entering one within a day, {last.p_soon:.0%}.",
            *unusable_cast_sentences(table),
            f"The alarm was on at {table.alarm.sum():,} of {len(table):,} casts.",
        ],
        sections=[
            Section(
                "The warning, cast by cast",
                "Each probability uses that cast and earlier ones alone. The section and the clear "
                "crossings, in green, use later casts too. An anticyclone is orange over purple.",
                _warning_chart(screened, table),
            )
        ],
        facts=track_facts(track) | {"Model": model.name, "Trained on": ", ".join(model.trained_on)},
        notes=["The model was trained on this buoy, which flatters it."] * seen + notes(screened),
        synthetic=is_synthetic(track.attrs),
    )


def _warning_chart(screened: xr.Dataset, table: pd.DataFrame) -> Chart:
    catalogue, across = find_crossings(screened), drift_axis(screened)
    others = [
        chance_line(table.time, table.p_near, ORANGE, "p_near"),
        chance_line(table.time, table.p_soon, BLUE, "p_soon"),
    ]
    plots = [
        displacement_plot(across, BuoySection.of(catalogue)),
        warning_plot(across, table.time, table.p_inside, table.alarm == 1, catalogue.clear),
        Plot(across, chance_axis("Probability"), others, height_px=120),
    ]
    return Chart(plots, colour_scales=[SECTION_FIELDS[DISPLACEMENT]])
