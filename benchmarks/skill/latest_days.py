"""Print what the latest days add to the first month's forecast, on the two daily records.

The baseline is the same model on the same monthly means, without their days. With --training, each
record is cut to its training years first: designs are chosen on those.
"""

import argparse
import logging
import os
from pathlib import Path

import numpy as np
import xarray as xr

from benchmarks.skill.protocol import TRAINING_SHARE
from clinecast import make_forecast, open_record, run_hindcast

DAILY_RECORDS = ("bc_lighthouses", "vancouver_shelf")
NAMES = ("temperature", "salinity")
MID_MONTH = np.timedelta64(14, "D")


def daily_records(description):
    """Each record by name: whole, or its training years if the command line asks for those."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--training", action="store_true")
    share = TRAINING_SHARE if parser.parse_args().training else 1
    logging.disable(logging.WARNING)
    for name in DAILY_RECORDS:
        record = xr.load_dataset(Path(os.environ["CLINECAST_DATA"], "daily", f"{name}.nc"))
        yield name, record.isel(time=slice(int(share * record.sizes["time"])))


def from_mid_month(days, inits):
    """Forecasts on (init, lead) from the 15th of the month after each of `inits`."""
    ends = (inits.astype("datetime64[M]") + 1).astype("datetime64[D]") + MID_MONTH
    forecasts = [make_forecast(days.sel(time=slice(end)), horizon=2, layers=False) for end in ends]
    # A mooring that was out of the water ends its record earlier.
    timely = [each for each, init in zip(forecasts, inits, strict=True) if each.init == init]
    by_lead = [each.rename(time="lead").assign_coords(lead=[1, 2]) for each in timely]
    joined = xr.concat(by_lead, "init")
    return joined.assign_coords(init=joined.init.values.astype("M8[M]").astype("M8[s]"))


def print_rows(label, without, with_days, months):
    for name in NAMES:
        truth = months[name].sel(time=without.valid_time)
        truth = truth.where(without[name].notnull() & with_days[name].notnull())
        before, after = (((each[name] - truth) ** 2).mean().item() for each in (without, with_days))
        held = [
            (((each[f"{name}_lower"] <= truth) & (truth <= each[f"{name}_upper"])).sum())
            / truth.count()
            for each in (without, with_days)
        ]
        print(
            f"| {label} | {name} | {before**0.5:.3f}, {after**0.5:.3f} "
            f"| {(after / before) ** 0.5 - 1:+.1%} | {after / before - 1:+.1%} "
            f"| {held[0]:.2f}, {held[1]:.2f} |",
            flush=True,
        )


def main():
    print("| Record | Start | Month | Variable | RMSE without, with | RMSE | MSE | Coverage |")
    print("|---" * 8 + "|")
    for record, days in daily_records(__doc__):
        months = open_record(days, step=1)
        without, with_days = (
            run_hindcast(each, horizon=2, layers=False) for each in (months, days)
        )
        first = (each.sel(lead=1) for each in (without, with_days))
        print_rows(f"{record} | month's end | next", *first, months)
        midway = from_mid_month(days, without.init_time.values)
        for lead, month in (1, "this"), (2, "next"):
            pair = (each.sel(init=midway.init, lead=lead) for each in (without, midway))
            print_rows(f"{record} | the 15th | {month}", *pair, months)


if __name__ == "__main__":
    main()
