"""The reports of `eddies warn` and `eddies evaluate`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinecast.core.record import notes
from clinecast.eddies.catalogue.detection import find_crossings
from clinecast.eddies.warning.classifier import EddyModel
from clinecast.eddies.warning.evaluation import Warned, summary_table
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import INSIDE, SOON, sure_labels
from clinecast.read.tracks.screen import screen_track
from clinecast.report.eddies.buoy_section import draw_section, shade_crossings, track_facts
from clinecast.report.shared.page import (
    BLUE,
    GREY,
    RED,
    Section,
    figure_style,
    new_figure,
    render_page,
)
from clinecast.simulate.label import is_synthetic


@figure_style()
def write_warning_page(
    path: Path, track: xr.Dataset, table: pd.DataFrame, model: EddyModel
) -> None:
    """The probabilities, under the section as it looks in hindsight."""
    catalogue = find_crossings(screen_track(track))
    figure = new_figure(7)
    section, inside, others = figure.subplots(3, sharex=True, height_ratios=[2, 1, 1])
    draw_section(section, catalogue)
    _draw_warning(inside, table.time, table.p_inside, table.alarm == 1, catalogue.clear)
    inside.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1))
    others.plot(table.time, table.p_near, color=GREY, lw=0.8, label="p_near")
    others.plot(table.time, table.p_soon, color=BLUE, lw=0.8, label="p_soon")
    others.set(ylim=(0, 1), ylabel="Probability")
    others.legend(ncols=2, loc="lower left", bbox_to_anchor=(0, 1))
    last = table.iloc[-1]
    seen = track.attrs["platform"] in model.trained_on
    render_page(
        path,
        title=f"Eddy warning for {track.attrs['platform']}",
        summary=[
            f"At the latest cast, {last.time:%Y-%m-%d %H:%M} UTC, the alarm is "
            f"{'on' if last.alarm else 'off'}: the chance of being inside an eddy is "
            f"{last.p_inside:.0%}, and otherwise of entering one within a day, {last.p_soon:.0%}.",
            f"The alarm was on at {table.alarm.sum():,} of {len(table):,} casts.",
        ],
        sections=[
            Section(
                "The warning, cast by cast",
                "Each probability uses that cast and earlier ones alone. The section and the clear "
                "crossings, in green, use later casts too. An anticyclone is orange over purple.",
                figure,
            )
        ],
        facts=track_facts(track) | {"Model": model.name, "Trained on": ", ".join(model.trained_on)},
        notes=["The model was trained on this buoy, which flatters it."] * seen + notes(track),
        synthetic=is_synthetic(track.attrs),
    )


@figure_style()
def write_scores_page(
    path: Path, scores: pd.DataFrame, warned: Mapping[str, Sequence[Warned]]
) -> None:
    """The scores, the curves behind them, and each buoy's warning."""
    value = scores[scores.buoy == "all"].set_index(["model", "output", "score"]).value
    summary = [
        f"{name}: average precision {value[name, 'p_inside', 'average_precision']:.2f} for being "
        f"inside an eddy, where guessing gives {value[name, 'p_inside', 'base_rate']:.2f}; "
        f"{value[name, 'alarm', 'alarmed_before_centre']:.0%} of crossings alarmed before their "
        f"centre, with {value[name, 'alarm', 'false_alarms_per_30_days']:.1f} false alarms "
        "in 30 days."
        for name in warned
    ]
    first = next(iter(warned.values()))
    figure = new_figure(0.5 + 1.3 * len(first))
    for axes, one in zip(figure.subplots(len(first), squeeze=False).flat, first, strict=True):
        time = one.buoy.track.time.values
        _draw_warning(axes, time, one.probabilities[:, INSIDE], one.alarm, one.buoy.crossings)
        axes.set_title(one.buoy.name, loc="left")
    each = scores[
        scores.score.isin(
            ["average_precision", "crossings", "alarmed_before_centre", "false_alarms_per_30_days"]
        )
    ]
    each = each.assign(score=each.output + " " + each.score.str.replace("_", " "))
    by_buoy = each.pivot_table("value", ["buoy", "model"], "score", sort=False).reset_index()
    render_page(
        path,
        title="Eddy warnings on unseen buoys",
        summary=summary,
        sections=[
            Section(
                "Scores",
                "In brackets: 95% intervals from resampling crossings.",
                table=summary_table(scores),
            ),
            Section("Precision and calibration", "", _curves(warned)),
            Section("By buoy", table=by_buoy),
            Section("The warnings", "Green bands are crossings, and red dots alarms.", figure),
        ],
        facts={"Method": scores.attrs["method"]},
        notes=[
            "Accuracy, precision, recall and F1 cut the probability at one half. With rare events "
            "accuracy says little: always answering no scores one minus the base rate.",
            "A false alarm is a UTC day with an alarm more than 24 h from any crossing.",
        ],
        synthetic=scores.attrs["synthetic"],
    )


def _draw_warning(
    axes: Axes, time: object, inside: object, alarm: object, crossings: pd.DataFrame
) -> None:
    times = np.asarray(time)
    shade_crossings(axes, crossings)
    axes.plot(times, np.asarray(inside), color="k", lw=0.7, label="p_inside")
    alarms = times[np.asarray(alarm)]
    axes.plot(alarms, np.full(len(alarms), 1.06), ".", color=RED, ms=4, label="alarm")
    axes.set(ylim=(0, 1.12), ylabel="p_inside")


def _curves(warned: Mapping[str, Sequence[Warned]]) -> Figure:
    figure = new_figure(3.2)
    inside, soon, calibration = figure.subplots(1, 3)
    for name, every in warned.items():
        casts = [ScreenedCasts.of(one.buoy.track) for one in every]
        pairs = list(zip(casts, every, strict=True))
        said = np.concatenate([one.probabilities[c.usable] for c, one in pairs])
        truth = np.concatenate([sure_labels(c.days[c.usable], one.buoy) for c, one in pairs])
        for axes, output in ((inside, INSIDE), (soon, SOON)):
            ranked = truth[np.argsort(-said[:, output]), output]
            hits = np.cumsum(ranked[np.isfinite(ranked)])
            axes.plot(hits / max(hits[-1], 1), hits / np.arange(1, len(hits) + 1), label=name)
        bins = pd.DataFrame({"said": said[:, INSIDE], "true": truth[:, INSIDE]}).dropna()
        bins = bins.groupby(np.minimum(bins.said // 0.2, 4)).mean()
        calibration.plot(bins.said, bins.true, "o-")
    calibration.plot([0, 1], [0, 1], ":", color=GREY)
    calibration.set(title="p_inside", xlabel="Probability given", ylabel="Share that came true")
    for axes, title in ((inside, "p_inside"), (soon, "p_soon")):
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    soon.legend()
    return figure
