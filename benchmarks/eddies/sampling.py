"""The sampling policy on unseen real buoys and on synthetic drifts.

Needs CLINECAST_DATA. Takes four minutes on a core, or one with the models kept.
"""

import pandas as pd

import clinecast
from benchmarks.eddies.buoys import LEAST_THICKENING_M, parser, real_buoys, unseen
from clinecast.simulate.drift import synthetic_drift


def show(title, replays):
    tables = pd.concat({t.attrs["buoy"]: pd.DataFrame(t.attrs["comparison"]).T for t in replays})
    total = tables.groupby(level=1, sort=False).sum()
    for error in ("chord_error_km", "core_error_m"):
        weighted = (tables[error] * tables.crossings_recovered).groupby(level=1).sum()
        total[error] = weighted / total.crossings_recovered
    total["gain"] = total.casts_inside / total.casts_inside["fixed"]
    offered, crossings = (
        sum(t.attrs[key] for t in replays) for key in ("casts_on_offer", "crossings")
    )
    print(f"\n{title}: {total.casts['policy'] / offered:.1%} of casts, {crossings} crossings")
    print(total.round(2).to_string())
    print(
        "Gain by buoy:",
        *(f"{gain:.1f}" for gain in tables.gain.xs("policy", level=1)),
        "for",
        *tables.index.unique(0),
    )


def hourly(model, seed, **mission):
    track, truth = synthetic_drift(
        seed=seed, days=240, hours_apart=1, shape="rankine", bottom_dbar=300
    )
    labels = truth[truth.thickening >= LEAST_THICKENING_M]
    return clinecast.replay_schedule(track, model=model, labels=labels, **mission)


if __name__ == "__main__":
    keep, buoys = parser(__doc__).parse_args().keep, real_buoys()
    for name in ("tsmixer", "threshold"):
        pairs = list(unseen(name, buoys, keep))
        replays = [clinecast.replay_schedule(buoy.track, model=model) for model, buoy in pairs]
        show(f"Real buoys left out, {name}", replays)
        # Two casts a day, all over 8 to 300 dbar, so that bursts are no cheaper than other casts.
        for delay in (1, 6) if name == "tsmixer" else (1,):
            mission = {"metres_per_day": 584, "delay_hours": delay}
            replays = [hourly(pairs[n % len(pairs)][0], 3000 + n, **mission) for n in range(16)]
            show(f"Synthetic, hourly bursts, orders {delay} h late, {name}", replays)
