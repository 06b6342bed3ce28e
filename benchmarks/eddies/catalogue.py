"""The eddy catalogue against labelled sections and synthetic lenses; its speed.

Needs CLINECAST_DATA. Takes about two minutes.
"""

import tarfile
import tempfile
import time
from pathlib import Path

import pandas as pd

import clinecast
from benchmarks.eddies.buoys import DEVELOPMENT_BUOYS, HELD_OUT_BUOYS, itp_folder, parser
from benchmarks.eddies.labelled import (
    SIMULATED_DAYS,
    likely,
    matches,
    real_drift,
    reliability,
    scores,
    simulated_drift,
    with_times,
)

SEEDS = range(1000, 1080)
"""None of these had a part in the design."""


def real_lenses(name, buoys, other):
    drifts = {itp: real_drift(itp) for itp in buoys}
    pairs = {itp: (clinecast.find_eddies(track), labels) for itp, (track, labels) in drifts.items()}
    table = {f"ITP {itp}": scores([pair]) for itp, pair in pairs.items()}
    table["all"] = scores(pairs.values())
    if other:
        listed = (with_times(pd.read_csv(other / f"itp{itp}.csv")) for itp in buoys)
        graded = (rows.assign(grade=rows.get("grade", "clear")) for rows in listed)
        table[other.name] = scores(list(zip(graded, (d[1] for d in drifts.values()), strict=True)))
    print(f"\n{name}\n{pd.DataFrame(table).T.to_string()}")
    reliability(pairs.values())


def simulated_lenses():
    pairs, false = [], 0
    for seed in SEEDS:
        track, truth = simulated_drift(
            seed,
            hours_apart=[(6, 18), 6][seed % 2],
            shape=["gaussian", "rankine"][seed // 2 % 2],
            unedited=seed // 4 % 2,
        )
        rows = clinecast.find_eddies(track)
        # No method can find a lens that lay between two casts.
        pairs.append((rows, truth[truth.casts > 0]))
        false += (~matches(rows[rows.grade == "clear"], truth).any(1)).sum()
    print(f"\nSynthetic, half with sensor faults: {scores(pairs)}")
    print(f"False clear rows in {SIMULATED_DAYS} days: {false / len(SEEDS):.2f}")
    lenses = pd.concat(truth.assign(found=matches(rows, truth).any(0)) for rows, truth in pairs)
    by_kind = likely(lenses).groupby(["certainty", "kind"])
    print(by_kind.agg(crossings=("found", "size"), found=("found", "mean")).round(2))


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
    options = parser(__doc__)
    options.add_argument("--other", type=Path, help="Another catalogue's itpN.csv, to score too.")
    other = options.parse_args().other
    real_lenses("Held out", HELD_OUT_BUOYS, other)
    real_lenses("Developed on", DEVELOPMENT_BUOYS, other)
    speed()
    simulated_lenses()
