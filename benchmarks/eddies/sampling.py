"""The sampling policy on unseen real buoys and on synthetic drifts.

Needs CLINECAST_DATA. Takes about twenty minutes on a core.
"""

import pandas as pd

import clinecast
from benchmarks.eddies.buoys import LEAST_THICKENING_M, is_held_out, parser, real_buoys, unseen
from clinecast.simulate.drift import synthetic_drift

SYNTHETIC_DRIFTS = 32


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
    trials = {
        "tsmixer": [{}, *({"resolve": each} for each in (0, 0.3, 0.75, 1)), {"timer_only": True}],
        "threshold": [{}],
    }
    for name, all_options in trials.items():
        pairs = list(unseen(name, buoys, keep))
        for options in all_options:
            replays = [
                clinecast.replay_schedule(buoy.track, model=model, **options)
                for model, buoy in pairs
            ]
            held_out = [r for r, (_, buoy) in zip(replays, pairs, strict=True) if is_held_out(buoy)]
            show(f"The three buoys that shaped no design, {name} {options}", held_out)
            show(f"All real buoys, each left out of training, {name} {options}", replays)
            # Two casts a day, all over 8 to 300 dbar, so that bursts are no cheaper than the rest.
            replays = [
                hourly(pairs[n % len(pairs)][0], 3000 + n, casts_per_day=2, **options)
                for n in range(SYNTHETIC_DRIFTS)
            ]
            show(f"Synthetic, hourly bursts, {name} {options}", replays)
