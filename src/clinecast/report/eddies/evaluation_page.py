"""The report of `eddies evaluate`."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from clinecast.eddies.warning.evaluation import Warned, summary_table
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import INSIDE, SOON, sure_labels
from clinecast.report.charts.chart import Chart, ChartAxis, Plot
from clinecast.report.charts.colours import PALETTE
from clinecast.report.charts.marks import LineMark, Mark, diagonal
from clinecast.report.eddies.drift_plots import drift_axis, warning_plot
from clinecast.report.shared.page import Section, render_page

_CALIBRATION_BINS = 5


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
    each = scores[
        scores.score.isin(
            ["average_precision", "crossings", "alarmed_before_centre", "false_alarms_per_30_days"]
        )
    ]
    titles = (each.output + " " + each.score.str.replace("_", " ")).str.removeprefix("alarm ")
    each = each.assign(score=titles)
    by_buoy = each.pivot_table("value", ["buoy", "model"], "score", sort=False).reset_index()
    render_page(
        path,
        title="Eddy warnings on unseen buoys",
        summary=summary,
        sections=[
            Section(
                "Scores",
                "p_inside is the chance of being inside an eddy, p_soon of entering one within a "
                "day, and p_near of being within five days of a centre. In brackets: 95% intervals "
                "from resampling crossings.",
                table=summary_table(scores),
            ),
            Section("Precision and calibration", "", _curves(warned)),
            Section("By buoy", table=by_buoy),
            Section(
                "The warnings",
                "Green bands are crossings, and red dots alarms.",
                _warnings(next(iter(warned.values()))),
            ),
        ],
        facts={"Method": scores.attrs["method"]},
        notes=[
            "Accuracy, precision, recall and F1 cut the probability at one half. With rare events "
            "accuracy says little: always answering no scores one minus the base rate.",
            "A false alarm is a UTC day with an alarm more than 24 h from any crossing.",
        ],
        synthetic=scores.attrs["synthetic"],
    )


def _warnings(buoys: Sequence[Warned]) -> Chart:
    plots = []
    for one in buoys:
        track, p_inside = one.buoy.track, one.probabilities[:, INSIDE]
        warning = track.time, p_inside, one.alarm, one.buoy.crossings
        plots.append(warning_plot(drift_axis(track), *warning, title=one.buoy.name))
    return Chart(plots)


def _curves(warned: Mapping[str, Sequence[Warned]]) -> Chart:
    ranking: dict[int, list[Mark]] = {INSIDE: [], SOON: []}
    calibration: list[Mark] = [diagonal(1)]
    for (name, every), colour in zip(warned.items(), cycle(PALETTE)):
        casts = [ScreenedCasts.of(one.buoy.track) for one in every]
        pairs = list(zip(casts, every, strict=True))
        said = np.concatenate([one.probabilities[c.usable] for c, one in pairs])
        truth = np.concatenate([sure_labels(c.days[c.usable], one.buoy) for c, one in pairs])
        for output, lines in ranking.items():
            ranked = truth[np.argsort(-said[:, output]), output]
            hits = np.cumsum(ranked[np.isfinite(ranked)])
            recall, precision = hits / max(hits[-1], 1), hits / np.arange(1, len(hits) + 1)
            lines.append(LineMark(recall, precision, colour, name))
        cases = pd.DataFrame({"said": said[:, INSIDE], "true": truth[:, INSIDE]}).dropna()
        numbers = np.minimum(np.floor(cases.said * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
        bins = cases.groupby(numbers).mean()
        calibration.append(LineMark(bins.said, bins.true, colour, dots=7))
    of_ranking = ChartAxis("Recall", 0, 1), ChartAxis("Precision", 0, 1.02)
    of_calibration = ChartAxis("Probability given", 0, 1), ChartAxis("Share that came true", 0, 1)
    plots = [
        Plot(*of_ranking, ranking[INSIDE], "p_inside", height_px=230),
        Plot(*of_ranking, ranking[SOON], "p_soon", height_px=230),
        Plot(*of_calibration, calibration, "p_inside", height_px=230),
    ]
    return Chart(plots, len(plots))
