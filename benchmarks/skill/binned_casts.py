"""Is a hindcast straight from the Yellow Sea casts as good as one from the ready-made record?

    CLINECAST_DATA=... python -m benchmarks.skill.binned_casts [--model NAME]

Both are scored on the same observations: those of the ready-made record that both forecast.
Skill is against that record's seasonal mean of the training years. The interval on the
difference comes from resampling whole years. The third row takes the casts' true dates away.
"""

import argparse
import logging
import os
from pathlib import Path

import numpy as np
import xarray as xr

from clinecast import open_record, run_hindcast
from clinecast.core.resampling import ratio_interval

TRAIN_UNTIL = "2011-12-15"
READY_MADE = "ready-made record"


def squared_errors(name, forecasts, record):
    """Summed by year of the target, over the values that every forecast gives."""
    valid = forecasts[READY_MADE].valid_time
    truth = record[name].sel(time=valid)
    errors = {label: result[name].astype(float) - truth for label, result in forecasts.items()}
    errors = dict(zip(errors, xr.align(*errors.values()), strict=True))
    shared = sum(errors.values()).notnull()
    sums = {
        label: (error**2).where(shared).sum(["station", "depth"]).groupby(valid.dt.year).sum()
        for label, error in errors.items()
    }
    return {label: total.values for label, total in sums.items()}, int(shared.sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ocean-mixer")
    model = parser.parse_args().model
    logging.disable(logging.WARNING)
    data = Path(os.environ["CLINECAST_DATA"])
    record = open_record(data / "records/yellow_sea.nc")
    casts = open_record(data / "casts/yellow_sea_casts.csv.gz")
    inputs = {
        READY_MADE: record,
        "casts": casts,
        "casts without true dates": casts.drop_vars("observed_time"),
    }
    forecasts = {
        label: run_hindcast(source, train_until=TRAIN_UNTIL, model=model)
        for label, source in inputs.items()
    }
    forecasts["seasonal mean"] = run_hindcast(record, train_until=TRAIN_UNTIL, model="climatology")
    print("| variable | input | pairs | RMSE | skill | gain | 95% interval |\n" + "|---" * 7 + "|")
    for name in ("temperature", "salinity"):
        sums, pairs = squared_errors(name, forecasts, record)
        reference = sums["seasonal mean"]
        for label, total in sums.items():
            saved = sums[READY_MADE] - total
            low, high = ratio_interval(saved, reference)
            print(
                f"| {name} | {label} | {pairs:,} | {np.sqrt(total.sum() / pairs):.4f} "
                f"| {1 - total.sum() / reference.sum():.3f} | {saved.sum() / reference.sum():+.3f} "
                f"| {low:+.3f} to {high:+.3f} |"
            )


if __name__ == "__main__":
    main()
