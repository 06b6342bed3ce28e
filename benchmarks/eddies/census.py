"""The census of real buoys beside published figures, and its links on synthetic drifts."""

from itertools import combinations

import numpy as np
import pandas as pd

import clinecast
from benchmarks.eddies.buoys import itp_folder, parser
from clinecast.eddies.catalogue.census import COLD_CORE_DEGC
from clinecast.eddies.catalogue.crossings import overlaps
from clinecast.report.eddies.census_text import shown_census
from clinecast.simulate.drift import synthetic_drift

BUOYS = [1, 6, 48, 49, 86, 91, 92, 110]
SHALLOW_M = 80
ZHAO, TIMMERMANS = "Zhao et al. 2014", "Timmermans et al. 2008"
LINK_SEEDS = range(500, 540)


def spread(values, unit, decimals):
    """The median, and the middle 80%."""
    if not values.count():
        return "none"
    low, median, high = values.quantile([0.1, 0.5, 0.9])
    return (
        f"{median:.{decimals}f} {unit} ({low:.{decimals}f} to {high:.{decimals}f}), "
        f"of {values.count()}"
    )


def share_between(values, least, most):
    return f"{values.dropna().between(least, most).mean():.0%} in that range"


def beside_the_published(found):
    """Each eddy counts once, by its surest clear crossing."""
    clear = found[found.grade == "clear"]
    eddies = clear.sort_values("confidence", kind="stable").drop_duplicates("eddy", keep="last")
    anticyclone = eddies.polarity == "anticyclone"
    cold = eddies.core_temperature_anomaly < COLD_CORE_DEGC
    shallow = eddies[anticyclone & cold & (eddies.core_depth < SHALLOW_M)]
    swirl, shallow_swirl = eddies.swirl_speed, shallow.swirl_speed
    rows = [
        ("Anticyclones", "95% of 127", ZHAO, f"{anticyclone.mean():.0%} of {len(eddies)}"),
        ("Cold cores among them", "most", ZHAO, f"{cold[anticyclone].mean():.0%}"),
        ("Radius", "a deformation radius of 13 km", ZHAO, spread(eddies.radius, "km", 1)),
        (
            "Swirl",
            "0.05 to 0.4 m/s",
            ZHAO,
            f"{spread(swirl, 'm/s', 2)}; {share_between(swirl, 0.05, 0.4)}",
        ),
        ("Shallow cold lenses: core", "42 to 69 m", TIMMERMANS, spread(shallow.core_depth, "m", 0)),
        (
            "Their thickness",
            "12 to 35 m",
            TIMMERMANS,
            f"{spread(shallow.thickness, 'm', 0)}; {share_between(shallow.thickness, 12, 35)}",
        ),
        (
            "Their swirl",
            "0.09 to 0.26 m/s",
            TIMMERMANS,
            f"{spread(shallow_swirl, 'm/s', 2)}; {share_between(shallow_swirl, 0.09, 0.26)}",
        ),
        ("Their diameter", "about 10 km or less", TIMMERMANS, spread(2 * shallow.radius, "km", 1)),
    ]
    return pd.DataFrame(rows, columns=["", "Published", "Source", "Median (middle 80%)"])


def synthetic_links(seeds):
    """Over pairs of clear crossings of known lenses: are they one lens, and are they linked?"""
    pairs = []
    for seed in seeds:
        track, truth = synthetic_drift(seed=seed, days=300, lens_every_km=60)
        clear = clinecast.find_eddies(track).query("grade == 'clear'")
        shared = overlaps(clear, truth)
        known = shared.sum(axis=1) == 1
        lenses = truth.lens.to_numpy()[shared[known].nonzero()[1]]
        crossings = zip(lenses, clear.eddy[known], strict=True)
        pairs += [np.equal(one, other) for one, other in combinations(crossings, 2)]
    same, linked = np.transpose(pairs)
    return (
        f"Synthetic drifts: of {same.sum()} pairs of crossings of one lens, "
        f"{(same & linked).sum()} are linked. Of {(~same).sum():,} pairs of different lenses, "
        f"{(~same & linked).sum()} are."
    )


def main():
    options = parser(__doc__)
    options.add_argument("--buoys", type=int, nargs="+", default=BUOYS, help="ITP numbers.")
    numbers = options.parse_args().buoys
    found = clinecast.find_eddies([itp_folder() / f"itp{number}.tar.xz" for number in numbers])
    print(shown_census(found.attrs["census"]).to_string(index=False), end="\n\n")
    print(beside_the_published(found).to_string(index=False), end="\n\n")
    print(synthetic_links(LINK_SEEDS))


if __name__ == "__main__":
    main()
