"""The eddy warning on unseen real buoys, and on synthetic lenses of a shape it never saw.

Needs CLINECAST_DATA. Takes four minutes on a core, and the paper's recipe up to forty more.
"""

import numpy as np
import pandas as pd

from benchmarks.eddies.buoys import LEAST_THICKENING_M, is_held_out, parser, real_buoys, unseen
from clinecast.eddies.catalogue.crossings import Buoy, crossing_days, within
from clinecast.eddies.warning.evaluation import score_table, summary_table, warn_buoy
from clinecast.eddies.warning.screened_casts import ScreenedCasts
from clinecast.eddies.warning.targets import INSIDE
from clinecast.simulate.drift import synthetic_drift


def rankine_buoy(seed):
    """Labelled by the simulator's truth, and not by the catalogue."""
    hours = ((6, 18), 6)[seed % 2]
    track, truth = synthetic_drift(
        seed=seed, days=300, hours_apart=hours, shape="rankine", unedited=seed % 3 == 0
    )
    return Buoy(track.platform, track, truth[truth.thickening >= LEAST_THICKENING_M])


def show(title, warned, change=lambda buoy: buoy, only=lambda buoy: True):
    chosen = {
        name: [one._replace(buoy=change(one.buoy)) for one in own if only(one.buoy)]
        for name, own in warned.items()
    }
    print(
        title, summary_table(score_table(chosen, each_buoy=False)).to_string(index=False), sep="\n"
    )


def without_candidates(buoy):
    return Buoy(buoy.name, buoy.track, buoy.crossings)


def by_duration(warned):
    """Where the first model loses: its mean p_inside, by how long the crossing lasts."""
    parts = []
    for buoy, said, _ in warned:
        casts, (start, _, end) = ScreenedCasts.of(buoy.track), crossing_days(buoy.crossings)
        cast, crossing = np.nonzero(within(casts.days, start, end) & casts.usable[:, None])
        parts.append(pd.DataFrame({"days": (end - start)[crossing], "p": said[cast, INSIDE]}))
    inside = pd.concat(parts)
    print(inside.p.groupby(pd.cut(inside.days, [0, 2, 5, 99])).agg(["count", "mean"]).round(2))


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("models", nargs="*", default=["tsmixer", "threshold", "tsmixer-paper"])
    asked, buoys = options.parse_args(), real_buoys()
    pairs = {name: list(unseen(name, buoys, asked.keep)) for name in asked.models}
    warned = {name: [warn_buoy(*pair) for pair in own] for name, own in pairs.items()}
    scores = score_table(warned)
    show("The three buoys that shaped no design", warned, only=is_held_out)
    show("The same, with candidates taken as no eddy", warned, without_candidates, is_held_out)
    show("All real buoys, each left out of training", warned)
    headline = ["average_precision", "alarmed_before_centre", "false_alarms_per_30_days"]
    each = scores[scores.score.isin(headline)]
    print(each.pivot_table("value", ["buoy", "model"], ["output", "score"]).round(2).to_string())
    by_duration(next(iter(warned.values())))

    synthetic = [rankine_buoy(seed) for seed in range(2000, 2024)]
    warned = {
        name: [warn_buoy(own[n % len(own)][0], buoy) for n, buoy in enumerate(synthetic)]
        for name, own in pairs.items()
    }
    show("Synthetic Rankine lenses, by the same models", warned)
