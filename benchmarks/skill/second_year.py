"""Print the skill of months 13 to 24 on the pool, beside recent climatology.

With --training, each record is cut to its training years first: designs are chosen on those.
"""

import argparse
import logging

import numpy as np
import xarray as xr

from benchmarks.skill.pool import print_row, skill_and_coverage
from benchmarks.skill.protocol import POOL, TRAINING_SHARE, record_path
from clinecast import run_hindcast

MODELS = ("recent-climatology", "ocean-mixer")


def second_year(observed, model):
    per_year = round(np.timedelta64(365, "D") / observed.time.diff("time").mean().values)
    hindcast = run_hindcast(observed, model=model, horizon=2 * per_year, layers=False)
    return hindcast.isel(lead=slice(per_year, None))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", action="store_true")
    share = TRAINING_SHARE if parser.parse_args().training else 1
    logging.disable(logging.WARNING)
    print(
        "| Record | Recent climatology | Coverage | clinecast | Coverage |\n|---|---|---|---|---|"
    )
    rows = []
    for record, names in POOL.items():
        observed = xr.load_dataset(record_path(record))
        observed = observed.isel(time=slice(int(share * observed.sizes["time"])))
        hindcasts = [second_year(observed, model) for model in MODELS]
        for name in names:
            rows.append(np.ravel([skill_and_coverage(each, observed[name]) for each in hindcasts]))
            print_row(f"{record}, {name}", rows[-1])
    print_row("**Pool**", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
