"""The fouling screen, on synthetic faults and lenses laid into real level 3 casts.

Beside it stands a running median: a cast is dropped if its deep salinity is 0.1 off that of the
past 15 casts, while its temperature holds within 0.3 degC.
"""

import numpy as np
import pandas as pd

from benchmarks.eddies.buoys import itp_folder, parser
from clinecast import open_track
from clinecast.core.track import days_since_1970
from clinecast.read.tracks.fouling import find_fouled
from clinecast.simulate.drift_lenses import Lens, lay_lenses

BAD_SALINITY, GOOD_SALINITY = 0.05, 0.01
"""Errors over and under these. A cast between them may be kept or dropped."""
DAYS_A_FAULT, DAYS_A_LENS = 60, 25


def running_median(track):
    layer = track.pressure.values // 50

    def change(values):
        means = pd.DataFrame(values.values.T).groupby(layer).mean().loc[6:].T
        return (means - means.rolling(15, min_periods=3).median().shift()).abs().median(axis=1)

    return ((change(track.salinity) > 0.1) & (change(track.temperature) < 0.3)).to_numpy()


def with_deep_lenses(track, rng):
    """Lenses strong and deep enough to change the water in which fouling is judged."""
    span = np.ptp(days_since_1970(track.time))
    lenses = [
        Lens(
            day=day,
            core_depth_m=rng.uniform(150, 450),
            thickness_m=rng.uniform(150, 350),
            thickening_m=rng.uniform(50, 160),
            temperature_anomaly_degc=rng.normal(0, 0.3),
            tail=rng.uniform(1, 3),
        )
        for day in np.arange(DAYS_A_LENS / 2, span, DAYS_A_LENS)
    ]
    return lay_lenses(track, lenses)[0]


def errors(days, rng):
    """Each fault holds for up to 12 days and then fades. One in ten reads salty."""
    error = np.zeros(len(days))
    for first in rng.choice(days, round(np.ptp(days) / DAYS_A_FAULT)):
        held, fading = rng.uniform(0, 12) * rng.integers(2), np.exp(rng.uniform(-2, 1.5))
        size = np.exp(rng.uniform(np.log(0.06), np.log(2))) * rng.choice([-1, 1], p=[0.9, 0.1])
        error += (days >= first) * size * np.exp(-np.maximum(days - first - held, 0) / fading)
    return error


def score(track, seed):
    rng = np.random.default_rng(seed)
    track = with_deep_lenses(track, rng)
    error = errors(days_since_1970(track.time), rng)
    track["salinity"] = track.salinity + error[:, None].astype(np.float32)
    salted = track.salinity.notnull().any("pressure").values
    good, bad = salted & (np.abs(error) < GOOD_SALINITY), salted & (np.abs(error) > BAD_SALINITY)
    for name, screen in (("running median", running_median), ("clinecast", find_fouled)):
        dropped = screen(track)
        yield {
            "screen": name,
            "good": good.sum(),
            "good dropped": (good & dropped).sum(),
            "bad": bad.sum(),
            "bad kept": (bad & ~dropped).sum(),
        }


def main():
    options = parser(__doc__)
    options.add_argument("--buoys", type=int, nargs="+", default=[1, 48, 92])
    options.add_argument("--seeds", type=int, nargs="+", default=range(100, 105))
    given = options.parse_args()
    rows = []
    for number in given.buoys:
        track = open_track(itp_folder() / f"itp{number}.tar.xz")
        rows += [row | {"ITP": number} for seed in given.seeds for row in score(track, seed)]
    print(pd.DataFrame(rows).groupby(["ITP", "screen"]).sum().to_string())


if __name__ == "__main__":
    main()
