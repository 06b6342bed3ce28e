"""The report of `eddies replay`: the casts taken, and the gain against the budget."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from clinecast.core.record import notes
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.sampling.policy import Budget
from clinecast.eddies.sampling.replay import RESOLVING_CASTS, comparison_table, gain_sentence
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.read.tracks.screen import screen_track
from clinecast.report.eddy_figures import draw_section, shade_crossings, track_facts
from clinecast.report.page import BLUE, GREY, RED, Section, figure_style, new_figure, render_page
from clinecast.simulate.label import is_synthetic


@figure_style()
def write_replay_page(
    path: Path,
    track: xr.Dataset,
    crossings: pd.DataFrame,
    taken: pd.DataFrame,
    curve: Sequence[pd.DataFrame],
    budget: Budget,
    model: EddyModel,
) -> None:
    """`curve` holds a comparison of schedules for each budget, that of `taken` first."""
    comparison, on_offer = curve[0].to_dict("index"), track.sizes["profile"]
    seen = track.attrs["platform"] in model.trained_on
    render_page(
        path,
        title=f"Sampling replay for {track.attrs['platform']}",
        summary=[
            f"The policy took {len(taken):,} of {on_offer:,} casts.",
            gain_sentence(comparison),
        ],
        sections=[
            Section(
                "The casts taken",
                "The section shows every cast; the policy saw only those ticked above it. An "
                "anticyclone is red over blue, and green bands are crossings.",
                _casts_taken(track, crossings, taken),
            ),
            Section(
                "Against a fixed schedule and an oracle",
                f"A crossing is resolved by {RESOLVING_CASTS} or more casts, missed with none, and "
                "recovered if the catalogue still finds it in the casts taken. Errors are means "
                "over those recovered. The fixed schedule is the mean of several phases.",
                table=comparison_table(comparison),
            ),
            Section(
                "Gain against budget", "The ring is the budget asked for.", _gains(curve, on_offer)
            ),
        ],
        facts=track_facts(track)
        | {
            "Budget": f"{budget.per_day:.3g} {budget.unit} a day, {budget.mission_days:.0f} days",
            "Intervals": f"{budget.shortest_hours:.3g} to {budget.longest_hours:.3g} h, with "
            f"orders {budget.delay_hours:g} h late",
            "Range": f"{budget.top_dbar:g} to {budget.bottom_dbar:g} dbar",
            "Model": f"{model.name}, trained on {', '.join(model.trained_on)}",
        },
        notes=[
            "A replay can only skip casts, so its gain is at most the inverse of the share taken.",
            *["The model was trained on this buoy, which flatters it."] * seen,
            *notes(track),
        ],
        synthetic=is_synthetic(track.attrs),
    )


def _casts_taken(track: xr.Dataset, crossings: pd.DataFrame, taken: pd.DataFrame) -> Figure:
    figure = new_figure(5.5)
    ticks, section, chance = figure.subplots(3, sharex=True, height_ratios=[0.5, 3, 1.2])
    burst = taken["mode"] == "burst"
    ticks.vlines(taken.time[~burst], 0, 0.6, GREY, lw=0.5, label="cast")
    ticks.vlines(taken.time[burst], 0, 1, RED, lw=0.5, label="cast in a burst")
    ticks.set_axis_off()
    ticks.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    draw_section(section, find_crossings(screen_track(track)))
    shade_crossings(chance, crossings)
    chance.plot(taken.time, taken.p_inside, color="k", lw=0.7)
    chance.set(ylim=(0, 1), ylabel="p_inside")
    return figure


def _gains(curve: Sequence[pd.DataFrame], on_offer: int) -> Figure:
    figure = new_figure(3.2)
    axes = figure.subplots()
    shares = np.array([100 * table.casts["policy"] / on_offer for table in curve])
    order = np.argsort(shares)
    for name, colour in (("oracle", BLUE), ("policy", RED), ("fixed", GREY)):
        gains = np.array([table.gain[name] for table in curve])
        axes.plot(shares[order], gains[order], ".-", color=colour, label=name)
    axes.plot(shares[0], curve[0].gain["policy"], "o", mfc="none", mec="k", ms=11)
    axes.set(xlabel="Casts taken (% of those on offer)", ylabel="Gain", ylim=(0, None))
    axes.legend()
    return figure
