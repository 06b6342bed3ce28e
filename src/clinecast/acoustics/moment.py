"""Picks from a Record the one time whose water the sound crosses."""

from datetime import date

import numpy as np
import xarray as xr

from clinecast.core.dates import date_span
from clinecast.core.errors import InputError
from clinecast.core.record import DAY, label, usual_spacing_days

When = str | date | np.datetime64


def at_time(record: xr.Dataset, time: When | None) -> xr.Dataset:
    """`record` at the one time in the month or day named, else at the step that holds it."""
    now = record.isel(time=_time_index(record, time))
    now.encoding["label"] = label(record)
    return now


def _time_index(record: xr.Dataset, time: When | None) -> int:
    times = record["time"].values
    if time is None and len(times) == 1:
        return 0
    if times.dtype.kind != "M":
        raise InputError(
            f"{label(record)}: expected dated times, found {len(times)} without dates. "
            "Give the date that they count from with `origin`."
        )
    found = "none"
    if time is not None:
        asked, last = date_span(time, "time")
        within = np.flatnonzero((times >= asked) & (times <= last))
        if len(within) == 1:
            return int(within[0])
        away_days = abs(times - asked) / np.timedelta64(1, "D")
        # A month between two surveys is not either of them.
        reach_days = min(usual_spacing_days(times) / 2 + 1, 16.5)
        if not len(within) and last - asked < DAY and away_days.min() <= reach_days:
            return int(away_days.argmin())
        near = ", ".join(map(str, np.sort(times[away_days.argsort()[:3]]).astype("M8[m]")))
        found = f"{len(within)} at {time}; the nearest are {near}"
    raise InputError(
        f"{label(record)}: expected `time` to pick one of the times from {str(times[0])[:10]} to "
        f"{str(times[-1])[:10]}; found {found}."
    )
