"""Fits the weights of the catalogue's `confidence`, and checks them on buoys left out.

Needs CLINECAST_DATA, and the --keep of `benchmarks.weights.core_finder`. Takes about a minute. The
weights go in eddies/catalogue/eddy_odds.py.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.eddies.buoys import FINDER_FOLDS, finder_file, parser
from benchmarks.eddies.labelled import (
    likely,
    matches,
    real_drift,
    reliability,
    scores,
    simulated_drift,
)
from clinecast.eddies.catalogue.detection import (
    crossing_row,
    likeliest,
    list_crossings,
    sight_eddies,
)
from clinecast.eddies.catalogue.eddy_odds import WEIGHTS
from clinecast.nets.model_file import load_model_file

SEEDS = range(70)
HOURS_APART = [(6, 18), 6, (6, 18), 6, 3, (6, 18), 24]
KINDS = ["lens", "lone_lobe"]
SIMULATED_WEIGHT = 0.2
"""Synthetic sightings outnumber real ones six to one."""


def examples(sightings, labels):
    """The evidence of each sighting that no likelier one displaces, and whether it is real.

    One that shares a labelled eddy's time, but not its depth or polarity, is left out. So is one
    of a faint synthetic lens.
    """
    kept = likeliest(sightings, WEIGHTS, 0)
    rows = pd.DataFrame([crossing_row(*pair) for pair in kept])
    eddies = likely(labels)
    same_polarity = rows.polarity.to_numpy()[:, None] == eddies.polarity.to_numpy()
    real = (matches(rows, eddies) & same_polarity).any(1)
    near = matches(rows, labels if "kind" in labels else eddies, 0, np.inf).any(1)
    evidence = pd.DataFrame([each.evidence for each, _ in kept], columns=list(WEIGHTS))
    return evidence.fillna(0).assign(real=real)[real | ~near]


def fit(real, simulated):
    """Simulations get intercepts of their own, so only real buoys set the level."""
    table = pd.concat([real.assign(simulated=0), simulated.assign(simulated=1)])
    inputs = np.hstack(
        [table[list(WEIGHTS)], table[KINDS].to_numpy() * table[["simulated"]].values]
    )
    # Larger inputs need smaller weights, which all but frees the intercepts from the penalty.
    scale = np.array([10 if name in KINDS else 1 for name in WEIGHTS] + [3] * len(KINDS))
    model = LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky")
    model.fit(inputs * scale, table.real, np.where(table.simulated, SIMULATED_WEIGHT, 1))
    return dict(zip(WEIGHTS, (model.coef_[0] * scale).round(2).tolist(), strict=False))


def main():
    options = parser(__doc__)
    keep = options.parse_args().keep or options.error("Give --keep, for the folds' finders.")
    files = (finder_file(keep, fold) for fold in range(len(FINDER_FOLDS)))
    finders = [load_model_file(file, "eddies").arrays for file in files]
    simulated = []
    for seed in SEEDS:
        track, truth = simulated_drift(
            seed,
            hours_apart=HOURS_APART[seed % len(HOURS_APART)],
            unedited=seed % 2,
            lens_every_km=90,
            rough=seed % 3 > 0,
        )
        simulated.append(examples(sight_eddies(track, finders[seed % len(finders)])[1], truth))
    simulated = pd.concat(simulated)
    sighted = {}
    # A finder is surer of the buoys that it was tuned on than it will be of the next.
    for left_out, finder in zip(FINDER_FOLDS, finders, strict=True):
        for itp in left_out:
            track, labels = real_drift(itp)
            sighted[itp] = sight_eddies(track, finder)[1], labels
    real = pd.concat({itp: examples(*pair) for itp, pair in sighted.items()})
    without = {itp: fit(real.drop(itp), simulated) for itp in sighted}

    def listed(least):
        return [
            (list_crossings(sightings, without[itp], least), labels)
            for itp, (sightings, labels) in sighted.items()
        ]

    print("Each buoy, by a finder and weights fitted without it:")
    reliability(listed(0))
    for least in (0.05, 0.08, 0.11, 0.15, 0.2):
        print(f"Listed from {least}:", scores(listed(least)))
    weights = fit(real, simulated)
    print("Weights:", weights)
    print(f"Furthest from those shipped: {max(abs(weights[n] - WEIGHTS[n]) for n in WEIGHTS):.2f}")


if __name__ == "__main__":
    main()
