"""The report of `eddies replay`: the casts taken, and the gain against the budget."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.record import notes
from clinecast.core.track import days_since_1970
from clinecast.core.wording import counted
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.sampling.comparison import RESOLVING_CASTS, comparison_table, gain_sentence
from clinecast.eddies.sampling.mission_plan import budget_unit
from clinecast.eddies.sampling.mission_replay import MissionReplay
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.read.tracks.screen import screen_track
from clinecast.report.charts.chart import Chart, ChartAxis, Plot
from clinecast.report.charts.colours import BLUE, GREY, INK, RED
from clinecast.report.charts.marks import LineMark, Mark, PointMark, uprights
from clinecast.report.eddies.buoy_section import DISPLACEMENT, SECTION_FIELDS, BuoySection
from clinecast.report.eddies.buoy_text import track_facts
from clinecast.report.eddies.drift_plots import (
    chance_axis,
    displacement_plot,
    drift_axis,
    inside_marks,
)
from clinecast.report.shared.page import Section, render_page
from clinecast.simulate.label import is_synthetic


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
            f"The policy took {len(taken):,} of {on_offer:,} casts, on a drift with "
            f"{counted(len(crossings), 'crossing')}.",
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
                "over those recovered, which differ from one schedule to the next. The fixed "
                "schedule is the mean of several phases.",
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


def _casts_taken(track: xr.Dataset, crossings: pd.DataFrame, taken: pd.DataFrame) -> Chart:
    across, days = drift_axis(track), days_since_1970(taken.time)
    burst = taken["mode"] == "burst"
    casts = [
        LineMark(*uprights(days[~burst], 0, 0.6), GREY, "cast", width=0.7),
        LineMark(*uprights(days[burst], 0, 1), RED, "cast in a burst", width=0.7),
    ]
    inside = inside_marks(taken.time, taken.p_inside, crossings)
    plots = [
        Plot(across, ChartAxis("", 0, 1, ticks={}), casts, height_px=40),
        displacement_plot(across, BuoySection.of(find_crossings(screen_track(track)))),
        Plot(across, chance_axis("p_inside"), inside, height_px=120),
    ]
    return Chart(plots, colour_scales=[SECTION_FIELDS[DISPLACEMENT]])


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


def _gain_and_misses(trade_off: pd.DataFrame, asked: float) -> Chart:
    resolve, plots = trade_off.resolve, []
    for column, fixed in (
        ("gain", 1),
        ("crossings missed", trade_off["missed by the fixed schedule"]),
    ):
        marks = [
            LineMark(resolve, trade_off[column], RED, "policy", dots=5),
            LineMark(resolve, fixed, GREY, "fixed"),
            _ring(asked, np.interp(asked, resolve, trade_off[column])),
        ]
        plots.append(Plot(ChartAxis("resolve"), ChartAxis(column.capitalize(), 0), marks))
    return Chart(plots, len(plots))


def _gains(curve: Sequence[pd.DataFrame], on_offer: int) -> Chart:
    shares = np.array([100 * table.casts["policy"] / on_offer for table in curve])
    order = np.argsort(shares)
    marks: list[Mark] = [_ring(shares[0], curve[0].gain["policy"])]
    for name, colour in (("oracle", BLUE), ("policy", RED), ("fixed", GREY)):
        gains = np.array([table.gain[name] for table in curve])
        marks.append(LineMark(shares[order], gains[order], colour, name, dots=5))
    across = ChartAxis("Casts taken (% of those on offer)")
    return Chart([Plot(across, ChartAxis("Gain", 0), marks)])


def _ring(x: float, y: float) -> PointMark:
    return PointMark(x, y, "none", size=16, edge=INK)
