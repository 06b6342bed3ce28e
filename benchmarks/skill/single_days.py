"""Print the share of days that the range of single days holds, beside the mean's interval.

All leads of the default hindcasts are pooled. With --training, each record is cut to its training
years first.
"""

import numpy as np
import xarray as xr

from benchmarks.skill.latest_days import NAMES, daily_records
from clinecast import run_hindcast

SEASONS = ("DJF", "MAM", "JJA", "SON")
STATION = "Chrome Island"
"""Its summer days scatter widely."""


def days_of_steps(days, hindcast):
    """The observed days on (init, lead, day of the step, ...); NaN past a step's end."""
    if "first_day" in hindcast.coords:
        first, end = hindcast.first_day.values, hindcast.last_day.values + np.timedelta64(1, "D")
    else:
        first = hindcast.valid_time.values.astype("datetime64[M]")
        end = first + 1
    first, end = (each.astype("datetime64[D]")[..., None] for each in (first, end))
    dates = first + np.arange((end - first).max().astype(int))
    dims = ("init", "lead", "day")
    observed = days.sel(time=xr.DataArray(dates, dims=dims), method="nearest")
    return observed.where(xr.DataArray(dates < end, dims=dims))


def print_row(label, hindcast, observed):
    name, season = observed.name, observed.time.dt.season
    observed = observed.where(hindcast[name].notnull())

    def share(kind, when):
        lower, upper = (hindcast[f"{name}{kind}_{end}"] for end in ("lower", "upper"))
        counted = observed.where(when)
        return (((lower <= counted) & (counted <= upper)).sum() / counted.count()).item()

    periods = [True, *(season == each for each in SEASONS)]
    cells = [f"{share('', when):.2f}, {share('_day', when):.2f}" for when in periods]
    print(f"| {label} | {name} | {' | '.join(cells)} |", flush=True)


def main():
    print(f"| Record | Step | Variable | All | {' | '.join(SEASONS)} |\n" + "|---" * 8 + "|")
    for record, days in daily_records(__doc__):
        for step, unit in (1, "month"), ("week", "week"):
            hindcast = run_hindcast(days, step=step, layers=False)
            observed = days_of_steps(days, hindcast)
            for name in NAMES:
                print_row(f"{record} | {unit}", hindcast, observed[name])
            if STATION in days.station:
                there = (each.sel(station=STATION) for each in (hindcast, observed["temperature"]))
                print_row(f"{STATION} | {unit}", *there)


if __name__ == "__main__":
    main()
