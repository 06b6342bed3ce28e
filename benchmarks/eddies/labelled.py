"""Real and synthetic drifts with their labelled eddies, and how a catalogue is matched to them."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.eddies.buoys import itp_folder
from clinecast import open_track
from clinecast.eddies.catalogue.crossings import TIMES, crossing_days
from clinecast.eddies.catalogue.detection import LEAST_CONFIDENCE
from clinecast.read.tracks.screen import screen_track
from clinecast.simulate.drift_clutter import cluttered_drift

LABELS = Path(__file__).with_name("labels")
BINS = [0, 0.105, 0.25, 0.645, 0.85, 1]
SLACK_DAYS, CORE_SLACK_M = 0.5, 50
SIMULATED_DAYS = 200


def with_times(table):
    return table.assign(
        **{name: pd.to_datetime(table[name]).dt.tz_localize(None) for name in TIMES}
    )


def real_drift(itp):
    """A screened Track, and its labels but for those of sensor faults."""
    labels = with_times(pd.read_csv(LABELS / f"itp{itp}.csv").query("certainty != 'fault'"))
    return open_track(itp_folder() / f"itp{itp}.tar.xz"), labels


def simulated_drift(seed, **settings):
    """A screened Track, and its true crossings as labels."""
    track, truth, _ = cluttered_drift(seed=seed, days=SIMULATED_DAYS, **settings)
    return screen_track(track), as_labels(truth)


def as_labels(truth):
    """Synthetic crossings with a `certainty`.

    `sure` ones have two casts inside, which both show a layer changed by a quarter and by 8 m.
    `doubtful` ones change it by under a fifth, or under 8 m, even between the casts.
    """
    seen_m = np.minimum(truth.thickening, truth.thickening_over_two_casts)
    sure = (truth.casts >= 2) & (seen_m >= np.maximum(8, truth.thickness / 4))
    probable = truth.thickening >= np.maximum(8, truth.thickness / 5)
    return truth.assign(certainty=np.select([sure, probable], ["sure", "probable"], "doubtful"))


def likely(labels):
    return labels[labels.certainty != "doubtful"]


def matches(rows, labels, slack_days=SLACK_DAYS, core_slack_m=CORE_SLACK_M):
    """On (row, label): whether the two overlap, give or take 12 h, at about one depth.

    Cores may be 50 m apart, or a third of the labelled depth if that is more.
    """
    (start, _, end), (first, _, last) = crossing_days(rows), crossing_days(labels)
    core_m = labels.core_depth.to_numpy(float)
    apart_m = np.abs(rows.core_depth.to_numpy(float)[:, None] - core_m)
    at_once = (start[:, None] <= last + slack_days) & (end[:, None] >= first - slack_days)
    return at_once & (apart_m <= np.maximum(core_slack_m, core_m / 3))


def reliability(pairs):
    rows = pd.concat(
        [rows.assign(real=matches(rows, likely(labels)).any(1)) for rows, labels in pairs]
    )
    table = rows.groupby(pd.cut(rows.confidence, BINS, include_lowest=True), observed=True)
    print(table.agg(rows=("real", "size"), said=("confidence", "mean"), real=("real", "mean")))
    listed = rows[rows.confidence >= LEAST_CONFIDENCE]
    brier = ((listed.confidence - listed.real) ** 2).mean()
    print(
        f"Brier score of listed rows {brier:.3f}; of their base rate {listed.real.var(ddof=0):.3f}"
    )


def scores(pairs):
    """Shares and counts over (rows, labels) pairs, a pair a drift."""

    def share(hits):
        hits = np.concatenate(hits)
        return f"{hits.sum()}/{len(hits)} ({hits.sum() / max(len(hits), 1):.0%})"

    clear = [(rows[rows.grade == "clear"], labels) for rows, labels in pairs]
    clear_rows = sum(len(rows) for rows, _ in clear)
    candidates = sum(len(rows) for rows, _ in pairs) - clear_rows
    return {
        "found": share([matches(r, likely(e)).any(0) for r, e in pairs]),
        "found as clear": share([matches(r, likely(e)).any(0) for r, e in clear]),
        "sure found": share([matches(r, e[e.certainty == "sure"]).any(0) for r, e in pairs]),
        "clear real": share([matches(r, likely(e)).any(1) for r, e in clear]),
        "with doubtful": share([matches(r, e).any(1) for r, e in clear]),
        "candidates / clear": f"{candidates}/{clear_rows} ({candidates / max(clear_rows, 1):.1f})",
    }
