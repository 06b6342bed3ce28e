"""The exported C: its match with Python, its size and speed on a Cortex-M4, and faulty missions.

Needs CLINECAST_DATA, gcc, gcc-arm-none-eabi and qemu-system-arm. Takes up to ten minutes.
"""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

import clinecast
from benchmarks.eddies.buoys import (
    DEVELOPMENT_BUOYS,
    HELD_OUT_BUOYS,
    LEAST_THICKENING_M,
    itp_folder,
)
from benchmarks.eddies.onboard import missions
from benchmarks.eddies.onboard.buoys import (
    CBuoy,
    built_library,
    probabilities,
    raw_casts,
    run_in_numpy,
    same_orders,
)
from benchmarks.eddies.onboard.cortex_m4 import built_image, run_on_board
from clinecast.core.track import days_since_1970
from clinecast.eddies.onboard.c_export import EXAMPLE_MISSION, STATE
from clinecast.eddies.onboard.cast_history import SLOTS
from clinecast.eddies.onboard.ledger import Health
from clinecast.eddies.sampling.orders import Mode
from clinecast.eddies.warning.classifier import load_model
from clinecast.eddies.warning.targets import OUTPUTS, label_casts
from clinecast.simulate.drift import synthetic_drift

MISSIONS, SEAS = 1000, 20
MISSION_DAYS = (30, 200)
CROWDED_DRIFTS, CROWDED_DAYS = 12, 90


def plan_that_pays_for(track):
    """A little over the buoy's own spending, so that its casts meet every kind of order."""
    days = np.ptp(track.time.values) / np.timedelta64(1, "D")
    per_day = 1.2 * track.sizes["profile"] / days * EXAMPLE_MISSION.full_cast
    plan = EXAMPLE_MISSION._replace(per_day=per_day, mission_days=days)
    return plan._replace(longest_hours=3 * plan.fixed_hours)


def real_casts(folder, library):
    model, image, rows, instructions = load_model(), built_image(folder), {}, []
    for number in sorted(DEVELOPMENT_BUOYS + HELD_OUT_BUOYS):
        track = clinecast.open_track(itp_folder() / f"itp{number}.tar.xz", screen=False)
        plan, casts = plan_that_pays_for(track), raw_casts(track)
        warned = clinecast.warn_eddies(track)
        in_numpy, board = run_in_numpy(model, plan, track), run_on_board(image, plan, casts)
        modes = in_numpy["order"]["mode"]
        row = {"casts": len(casts)} | {mode.name.lower(): (modes == mode).sum() for mode in Mode}
        for name, replies in {"PC": CBuoy(library, plan).run(casts), "M4": board.replies}.items():
            row[f"{name} error"] = np.abs(
                probabilities(replies) - warned[list(OUTPUTS)].values
            ).max()
            row[f"{name} other alarms"] = (replies["alarm"] != warned.alarm).sum()
            row[f"{name} other orders"] = (~same_orders(replies, in_numpy)).sum()
        rows[f"ITP {number}"] = row | {"stack": board.stack_bytes}
        instructions.append(board.instructions)
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.to_string(float_format="{:.1e}".format))
    print(f"Flash: {board.flash_bytes:,} bytes")
    print(f"Static RAM: {board.static_bytes:,} bytes, of which the state {STATE.itemsize:,}")
    # The sine of a huge angle takes libm's deepest path.
    wild = run_on_board(image, plan, [casts[0]._replace(lon_deg=1e300)])
    print(f"Stack: {table['stack'].max():,} bytes; {wild.stack_bytes:,} for a wild position")
    millions = np.percentile(np.concatenate(instructions), [0, 50, 100]) / 1e6
    print("Million instructions a cast: least {:.1f}, median {:.1f}, most {:.1f}".format(*millions))


def crowded_history(_folder, library):
    """Once the slots are full, against the library, which forgets nothing."""
    model, said, labels = load_model(), {"library": [], "C": []}, []
    for seed in range(CROWDED_DRIFTS):
        track, truth = synthetic_drift(seed=seed, days=CROWDED_DAYS, hours_apart=1, unedited=True)
        replies = CBuoy(library, EXAMPLE_MISSION).run(raw_casts(track))
        said["library"].append(model.classifier.predict(track)[SLOTS:])
        said["C"].append(probabilities(replies)[SLOTS:])
        lenses = truth[truth.thickening >= LEAST_THICKENING_M]
        labels.append(label_casts(days_since_1970(track.time), lenses)[SLOTS:])
    whole, thinned, labels = map(np.concatenate, (*said.values(), labels))
    alarms = model.alarm(whole), model.alarm(thinned)
    rows = {
        "median difference": np.median(np.abs(thinned - whole), axis=0),
        "99th percentile": np.percentile(np.abs(thinned - whole), 99, axis=0),
        "Brier score of the C": np.nanmean((thinned - labels) ** 2, axis=0),
        "of the library": np.nanmean((whole - labels) ** 2, axis=0),
        "of the base rate": np.nanvar(labels, axis=0),
    }
    print(f"Synthetic hourly casts: {len(labels):,}")
    print(pd.DataFrame(rows, OUTPUTS).T.round(4).to_string())
    print("Alarms: library {}, C {}, both {}".format(*np.sum([*alarms, np.all(alarms, 0)], 1)))


def faulty_missions(_folder, library):
    rows, met = [], Counter()
    for seed in range(MISSIONS):
        if seed % (MISSIONS // SEAS) == 0:
            sea = missions.Sea.of(seed, MISSION_DAYS[1])
        rng = np.random.default_rng(seed)
        plan = missions.random_plan(rng, rng.uniform(*MISSION_DAYS))
        flight = missions.fly(library, plan, sea, rng)
        met.update(flight.faults)
        order = flight.replies["order"]
        waits = order["latest_hours"][order["mode"] != Mode.STOP]
        rows.append(
            {
                "ledger lost": (flight.replies["health"] == Health.LEDGER_LOST).any(),
                "casts": len(flight.days),
                "spent": missions.share_spent(flight, plan),
                "short": missions.intervals_short(flight, plan),
                "late": flight.days[-1] / plan.mission_days - 1,
                "wait": waits.max() / plan.longest_hours,
            }
        )
    table = pd.DataFrame(rows)
    summary = table.groupby("ledger lost").agg(
        missions=("casts", "size"),
        casts=("casts", "sum"),
        overspent=("spent", lambda share: (share > 1 + 1e-9).sum()),
        stopped_early=("short", lambda intervals: (intervals > 1).sum()),
        median_spent=("spent", "median"),
        most_spent=("spent", "max"),
        most_intervals_short=("short", "max"),
        median_share_late=("late", "median"),
        most_share_late=("late", "max"),
        longest_wait=("wait", "max"),
    )
    print(f"Synthetic missions that met each fault: {dict(met)}")
    print(summary.T.round(3).to_string())


PARTS = {"real": real_casts, "crowded": crowded_history, "missions": faulty_missions}

if __name__ == "__main__":
    logging.getLogger("clinecast").setLevel(logging.ERROR)
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--only", choices=PARTS)
    only = options.parse_args().only
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "buoy.c")
        clinecast.export_eddy_model(output=source)
        for part in [PARTS[only]] if only else PARTS.values():
            part(source.parent, built_library(source))
