"""The report of `eddies replay`: the casts taken, and the gain against the budget."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from clinecast.core.record import notes
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.sampling.comparison import RESOLVING_CASTS, comparison_table, gain_sentence
from clinecast.eddies.sampling.mission_plan import budget_unit
from clinecast.eddies.sampling.mission_replay import MissionReplay
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.read.tracks.screen import screen_track
from clinecast.report.eddy_figures import draw_section, shade_crossings, track_facts
from clinecast.report.page import BLUE, GREY, RED, Section, figure_style, new_figure, render_page
from clinecast.simulate.label import is_synthetic


@figure_style()
def write_replay_page(path: Path, replay: MissionReplay, model: EddyModel) -> None:
    """The mission is flown a few times more, with other budgets and other `resolve`."""
    track, crossings, taken, plan = replay.track, replay.crossings, replay.taken, replay.plan
    comparison, on_offer = replay.comparison.to_dict("index"), track.sizes["profile"]
    trade_off = _trade_off(replay.by_resolve())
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
                "anticyclone is orange over purple, and green bands are crossings.",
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
                "From missing none to resolving most",
                "The same budget, with each setting of the resolve option. At 0 all of it goes on "
                "looking for eddies; at 1, up to two thirds go on bursts. The ring is the setting "
                "asked for.",
                _gain_and_misses(trade_off, plan.resolve),
                table=trade_off,
            ),
            Section(
                "Gain against budget",
                "The ring is the budget asked for.",
                _gains(replay.by_budget(), on_offer),
            ),
        ],
        facts=track_facts(track)
        | {
            "Budget": f"{plan.per_day:.3g} {budget_unit(plan)} a day, {plan.mission_days:.0f} days",
            "Intervals": f"{plan.shortest_hours:.3g} to {plan.longest_hours:.3g} h, with "
            f"orders {plan.delay_hours:g} h late",
            "Cruise": "by a timer" if replay.timer_only else "by the distance drifted",
            "Range": f"{plan.top_dbar:g} to {plan.bottom_dbar:g} dbar",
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


def _trade_off(comparisons: Mapping[float, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        {
            "resolve": resolve,
            "gain": table.gain["policy"],
            "crossings resolved": table.crossings_resolved["policy"],
            "crossings missed": table.crossings_missed["policy"],
            "missed by the fixed schedule": table.crossings_missed["fixed"],
        }
        for resolve, table in comparisons.items()
    ]
    return pd.DataFrame(rows).round(2)


def _gain_and_misses(trade_off: pd.DataFrame, asked: float) -> Figure:
    figure = new_figure(3)
    gain, missed = figure.subplots(1, 2)
    resolve = trade_off.resolve
    for axes, column, fixed in (
        (gain, "gain", np.ones(len(resolve))),
        (missed, "crossings missed", trade_off["missed by the fixed schedule"]),
    ):
        axes.plot(resolve, trade_off[column], ".-", color=RED, label="policy", clip_on=False)
        axes.plot(resolve, fixed, color=GREY, label="fixed")
        own = np.interp(asked, resolve, trade_off[column])
        axes.plot(asked, own, "o", mfc="none", mec="k", ms=11, clip_on=False)
        axes.set(xlabel="resolve", ylabel=column.capitalize(), ylim=(0, None))
    gain.legend()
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
