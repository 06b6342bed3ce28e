"""Print how like real water a forecast's members are: their stability and their mixed layers.

Each record with salinity at several levels is forecast from its last training step.
"""

import logging

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import POOL, TRAINING_SHARE, record_path
from clinecast import compute_layers, make_forecast, run_hindcast

INVERSION_KG_M3 = 0.05
MEMBERS = 32


def unstable_profiles(water):
    """How many profiles hold an inversion, and how many there are."""
    sigma = compute_layers(water).sigma_theta.transpose(..., "depth").values
    inverted = (np.fmax.accumulate(sigma, -1) - sigma > INVERSION_KG_M3).any(-1)
    return inverted.sum(), (np.isfinite(sigma).sum(-1) > 1).sum()


def member(forecast, number):
    drawn = forecast.isel(member=number, drop=True)
    names = ("temperature", "salinity")
    return xr.Dataset(
        {name: drawn[name].copy(data=drawn[f"{name}_members"].values) for name in names}
    )


def main():
    logging.disable(logging.WARNING)
    print(
        "| Record | Unstable: observed | members | Deepest month's mixed layer, m: observed | "
        "forecast | Mixed layer MAE, m: forecast | usual depth |\n" + "|---" * 7 + "|"
    )
    for name in POOL:
        record = xr.load_dataset(record_path(name))
        if "salinity" not in record or record.sizes["depth"] < 3:
            continue
        training = slice(int(TRAINING_SHARE * record.sizes["time"]))
        forecast = make_forecast(record.isel(time=training), members=MEMBERS)
        of_members = np.sum([unstable_profiles(member(forecast, k)) for k in range(MEMBERS)], 0)
        shares = [np.divide(*counts) for counts in (unstable_profiles(record), of_members)]

        ours, observed = run_hindcast(record).mixed_layer_depth, compute_layers(record)
        month = ours.valid_time.dt.month
        usual = observed.mixed_layer_depth[training].groupby("time.month").median()
        truth = observed.mixed_layer_depth.sel(time=ours.valid_time).where(ours.notnull())
        deepest = truth.notnull() & (month == usual.median("station").idxmax())
        depths_m = [field.where(deepest).median() for field in (truth, ours)]
        errors_m = [abs(field - truth).mean() for field in (ours, usual.sel(month=month))]
        cells = [f"{share:.1%}" for share in shares] + [f"{x:.1f}" for x in depths_m + errors_m]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
