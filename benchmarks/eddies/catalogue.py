"""The eddy catalogue against known lenses and published figures; its speed.

Needs CLINECAST_DATA. Takes about a minute.
"""

import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import clinecast
from benchmarks.eddies.buoys import itp_folder, parser, real_buoys
from clinecast.eddies.catalogue.crossings import overlaps
from clinecast.simulate.drift import synthetic_drift

DRIFTS, DAYS = range(1000, 1060), 300


def clear_lenses(buoys):
    listed = pd.read_csv(itp_folder() / "clear_crossings.csv")
    errors = []
    for row in listed.itertuples():
        found, time = buoys[f"ITP {row.itp}"].crossings, row.time.removesuffix("Z")
        errors += list(
            found.core_depth[(found.start <= time) & (found.end >= time)] - row.core_depth
        )
    print(f"Plain lenses found: {len(errors)} of {len(listed)}; cores off by {np.round(errors)} m")


def simulated_lenses():
    for shape, hours, unedited in (
        ("gaussian", (6, 18), False),
        ("gaussian", 6, False),
        ("rankine", (6, 18), False),
        ("rankine", (6, 18), True),
    ):
        hits, false = [], 0
        for seed in DRIFTS:
            track, truth = synthetic_drift(
                seed=seed, days=DAYS, hours_apart=hours, shape=shape, unedited=unedited
            )
            shared = overlaps(clinecast.find_eddies(track), truth)
            plain = truth.lens[truth.thickening_over_three_casts >= 20].unique()
            hits += list(np.isin(plain, truth.lens[shared.any(0)]))
            false += (~shared.any(1)).sum()
        print(
            f"Synthetic, {shape}, {hours} h apart, {'unedited' if unedited else 'clean'}: found "
            f"{np.mean(hits):.1%} of {len(hits)} lenses, "
            f"{100 * false / len(DRIFTS) / DAYS:.2f} false in 100 days"
        )


def against_the_literature(buoys):
    every = pd.concat({name: buoy.crossings for name, buoy in buoys.items()})
    anticyclone, cold = every.polarity == "anticyclone", every.core_temperature_anomaly < 0
    print("Crossings:", {name: len(buoy.crossings) for name, buoy in buoys.items()})
    print(
        f"Of {len(every)}: anticyclones {anticyclone.mean():.0%}, "
        f"of those cold {cold[anticyclone].mean():.0%}"
    )
    shallow = every[anticyclone & cold & (every.core_depth < 80)]
    for name in ("ITP 1", "ITP 6"):
        sizes = shallow.loc[name, ["core_depth", "thickness", "chord_length"]]
        print(
            f"{name}, cold anticyclones above 80 m:\n{sizes.agg(['count', 'min', 'median', 'max'])}"
        )


def speed():
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(itp_folder() / "itp1.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        jobs = {
            "pandas": lambda: [pd.read_csv(f, skiprows=1) for f in Path(folder).rglob("*.csv")],
            "clinecast": lambda: clinecast.find_eddies(folder),
        }
        seconds = {name: [] for name in jobs}
        for name, job in [*jobs.items()] * 3:
            began = time.process_time()
            job()
            seconds[name].append(time.process_time() - began)
    peer, ours = map(min, seconds.values())
    print(
        f"ITP 1, read and catalogued {ours:.2f} s; read_csv loop {peer:.2f} s: {ours / peer:.2f}x"
    )


if __name__ == "__main__":
    parser(__doc__).parse_args()
    buoys = {buoy.name: buoy for buoy in real_buoys()}
    clear_lenses(buoys)
    against_the_literature(buoys)
    speed()
    simulated_lenses()
