"""Fits the weights of the catalogue's `confidence`, and checks them on buoys left out.

Needs CLINECAST_DATA. Takes about two minutes. The weights go in eddies/catalogue/eddy_odds.py.
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from benchmarks.eddies.buoys import DEVELOPMENT_BUOYS, parser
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

SEEDS = range(70)
HOURS_APART = [(6, 18), 6, (6, 18), 6, 3, (6, 18), 24]
KINDS = ["lens", "underside"]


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
    scale = np.array([10 if name in KINDS else 1 for name in WEIGHTS] + [1] * len(KINDS))
    model = LogisticRegression(C=3, fit_intercept=False, solver="newton-cholesky")
    model.fit(inputs * scale, table.real)
    return dict(zip(WEIGHTS, (model.coef_[0] * scale).round(2).tolist(), strict=False))


def main():
    parser(__doc__).parse_args()
    simulated = []
    for seed in SEEDS:
        hours = HOURS_APART[seed % len(HOURS_APART)]
        track, truth = simulated_drift(seed, hours_apart=hours, unedited=seed % 2, lens_every_km=90)
        simulated.append(examples(sight_eddies(track)[1], truth))
    simulated = pd.concat(simulated)
    drifts = {itp: real_drift(itp) for itp in DEVELOPMENT_BUOYS}
    sighted = {itp: (sight_eddies(track)[1], labels) for itp, (track, labels) in drifts.items()}
    real = pd.concat({itp: examples(*pair) for itp, pair in sighted.items()})
    left_out = [
        (list_crossings(sightings, fit(real.drop(itp), simulated), least=0), labels)
        for itp, (sightings, labels) in sighted.items()
    ]
    print("Each buoy with weights fitted without it:")
    reliability(left_out)
    for least in (0.1, 0.15, 0.2, 0.25, 0.3):
        listed = [(rows[rows.confidence >= least], labels) for rows, labels in left_out]
        print(f"Listed from {least}:", scores(listed))
    weights = fit(real, simulated)
    print("Weights:", weights)
    print(f"Furthest from those shipped: {max(abs(weights[n] - WEIGHTS[n]) for n in WEIGHTS):.2f}")


if __name__ == "__main__":
    main()
