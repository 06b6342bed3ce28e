"""Print how well stale and short-lived series are forecast, by blanking series of the pool.

Stale series fall silent three years before the scored years. Short-lived ones begin a year before
them, and are scored over the first three years of starts. All are scored on the blanked values.
"""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.skill.protocol import POOL, TRAINING_SHARE, record_path
from clinecast import run_hindcast

SILENT_YEARS = 3
SHORT_LIVED_SCORED_YEARS = 3


def choices(record):
    """Masks of the series to blank, by variable."""
    every_sixth = xr.DataArray(np.arange(record.sizes["station"]) % 6 == 0, dims="station")
    if record.sizes["depth"] > 1:
        middle_m = record.depth.values[record.sizes["depth"] // 2]
        yield "one level", dict.fromkeys(record, record.depth == middle_m)
    if record.sizes["station"] > 1:
        yield "whole stations", dict.fromkeys(record, every_sixth)
    if "salinity" in record:
        yield "all salinity", {"salinity": xr.DataArray(True)}


def scores(record, masks, blank, last_training_step, starts):
    """For each variable blanked at the steps `blank`: coverage, and error beside climatology's."""
    blank = xr.DataArray(blank, dims="time")
    cut = record.assign({name: record[name].where(~(blank & masks[name])) for name in masks})
    until = record.time.values[last_training_step]
    ours, baseline = (
        run_hindcast(cut, train_until=until, model=model).isel(init=starts)
        for model in ("ocean-mixer", "climatology")
    )
    for name, mask in masks.items():
        truth = record[name].where(mask).sel(time=ours.valid_time)
        given = truth.notnull() & ours[name].notnull()
        held = (ours[f"{name}_lower"] <= truth) & (truth <= ours[f"{name}_upper"])
        error, baseline_error = (
            ((forecast[name] - truth) ** 2).where(given & baseline[name].notnull()).sum()
            for forecast in (ours, baseline)
        )
        figures = given.sum() / truth.count(), held.sum() / given.sum(), 1 - error / baseline_error
        yield name, *map(float, figures)


def main():
    logging.disable(logging.WARNING)
    rows = []
    for name in POOL:
        record = xr.load_dataset(record_path(name))
        steps = np.arange(record.sizes["time"])
        per_year = round(np.timedelta64(365, "D") / np.median(np.diff(record.time)))
        last = int(TRAINING_SHARE * len(steps)) - 1
        faults = {
            "stale": (steps > last - SILENT_YEARS * per_year, slice(None)),
            "short-lived": (steps <= last - per_year, slice(SHORT_LIVED_SCORED_YEARS * per_year)),
        }
        for who, masks in choices(record):
            for fault, (blank, starts) in faults.items():
                if (fault, who) != ("short-lived", "all salinity"):
                    found = scores(record, masks, blank, last, starts)
                    rows += [(fault, who, name, *figures) for figures in found]
    columns = ["fault", "blanked", "record", "variable", "forecast", "coverage", "skill"]
    table = pd.DataFrame(rows, columns=columns)
    print(table.round(2).to_string(index=False))
    summary = {"forecast": "mean", "coverage": ["size", "mean", "min", "max"], "skill": "median"}
    print(table.groupby(["fault", "blanked"]).agg(summary).round(2))


if __name__ == "__main__":
    main()
