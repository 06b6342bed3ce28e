"""Tells the user what a forecast dropped from the Record, and which series had to borrow."""

import numpy as np
import xarray as xr

from clinecast.core.record import variables
from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.forecast.panel import Panel
from clinecast.forecast.standing import STALE_AFTER_YEARS, Standing
from clinecast.water.locate import Sites

_MOST_NAMED = 3
_SILENT_WEEKS = 2
_MOST_DEPTHS_NAMED = 12


def list_wild_values(listed: np.ndarray, record: xr.Dataset, axis: TimeAxis) -> list[str]:
    """A line for each record of `inventory.WILD_VALUE`."""
    names, depth_m, sites = variables(record), record["depth"].values, Sites(record)
    return [
        f"{names[variable]} {value:.4g} at {depth_m[level]:.4g} m on {axis.date(step)}"
        + f" at {sites.name(place)}" * (sites.count > 1)
        for step, place, level, variable, value in listed.tolist()
    ]


def wild_values_note(count: int, lines: list[str]) -> str:
    """`lines` list the latest of `count` values."""
    unnamed = count - _MOST_NAMED
    more = f"; and {unnamed:,} more, listed as wild_values in netCDF or Excel" * (unnamed > 0)
    named = "; ".join(lines[:_MOST_NAMED])
    return f"Dropped {count:,} wild value{'s' * (count > 1)}: {named}{more}."


def weak_series_notes(sample: Panel, *, whole: bool) -> list[str]:
    """Of the series that are stale or short-lived at the end of `sample`, `whole` or not."""
    standing = Standing.of(sample, np.array([len(sample.values) - 1]))
    weak = standing.weak(standing.longest_years)
    notes = []
    for name in sample.variables:
        years, last_step, stale = (
            sample.pick(name, part[0])
            for part in (standing.years, standing.last_step, standing.stale)
        )
        out_of = f"of {np.count_nonzero(years):,} {name} series{'' if whole else ' sampled'}"
        see_dates = f"The result of clinecast forecast dates each, as {name}_last_observed."
        if stale.any():
            notes.append(
                f"Silent for over {STALE_AFTER_YEARS} years: {stale.sum():,} {out_of}, at "
                f"{_depths(sample.depth_m[stale.any(0)])}; one of them since "
                f"{sample.axis.date(last_step[stale].min())}. {see_dates}"
            )
        silent = (years > 0) & ~stale & (last_step < len(sample.values) - _SILENT_WEEKS)
        if isinstance(sample.axis, WeekAxis) and silent.any():
            notes.append(
                f"Too few days for a mean in the last {_SILENT_WEEKS} weeks, so less sure: "
                f"{silent.sum():,} {out_of}, at {_depths(sample.depth_m[silent.any(0)])}. "
                f"{see_dates}"
            )
        if short_lived := np.count_nonzero(sample.pick(name, weak[0]) & ~stale):
            notes.append(
                f"Too short-lived to have a normal of their own: {short_lived:,} {out_of}."
            )
        if years.max() == 1:
            notes.append(f"No season has {name} in two years, so it cannot be forecast.")
    if weak.any():
        notes.append(
            "Such series follow their live neighbours or their own drift, with wider intervals, "
            "and are NaN where neither is known."
        )
    return notes


def _depths(depth_m: np.ndarray) -> str:
    if len(depth_m) > _MOST_DEPTHS_NAMED:
        return f"{depth_m[0]:.4g} to {depth_m[-1]:.4g} m"
    return f"{', '.join(f'{one:.4g}' for one in depth_m)} m"
