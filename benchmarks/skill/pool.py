"""Print the skill of `run_hindcast` on the pool of ten records, beside damped persistence.

Truth and the seasonal mean are those of the file as it is, so that screening cannot flatter a
score, and a missing forecast counts as the seasonal mean.
"""

import logging

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import POOL, TRAINING_SHARE, record_path
from clinecast import run_hindcast


def skill_and_coverage(hindcast, observed):
    """Of one variable, against all that was `observed` of it."""
    name = observed.name
    training = observed.isel(time=slice(int(TRAINING_SHARE * observed.sizes["time"])))
    normal = training.groupby("time.month").mean().sel(month=hindcast.valid_time.dt.month)
    truth = observed.sel(time=hindcast.valid_time).where(normal.notnull())
    error = hindcast[name].fillna(normal) - truth
    held = (hindcast[f"{name}_lower"] <= truth) & (truth <= hindcast[f"{name}_upper"])
    skill = 1 - (error**2).sum() / ((normal - truth) ** 2).sum()
    return skill.item(), (held.sum() / truth.count()).item()


def main():
    logging.disable(logging.WARNING)
    print("| Record | Damped persistence | clinecast | Coverage |\n|---|---|---|---|")
    rows = []
    for record, names in POOL.items():
        observed = xr.load_dataset(record_path(record))
        baseline, ours = (
            run_hindcast(record_path(record), model=model)
            for model in ("damped-persistence", "ocean-mixer")
        )
        for name in names:
            rival, _coverage = skill_and_coverage(baseline, observed[name])
            rows.append((rival, *skill_and_coverage(ours, observed[name])))
            print_row(f"{record}, {name}", rows[-1])
    print_row("**Pool**", np.mean(rows, axis=0))


def print_row(label, figures):
    print(f"| {label} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
