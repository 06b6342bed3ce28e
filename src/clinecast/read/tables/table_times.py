"""The time of each row of a cast table: from dates, clock times, counts, or year, month and day."""

import re

import numpy as np
import pandas as pd

from clinecast.errors import InputError
from clinecast.read.grids.times import counted_times
from clinecast.read.options import Options
from clinecast.read.tables.dates import parse_dates
from clinecast.read.tables.table import Table


def row_times(table: Table, options: Options, notes: list[str]) -> np.ndarray | None:
    """UTC datetime64[s] for each row; None if the table has no dates."""
    times = _as_written(table, options)
    return None if times is None else times - _zone_offset(table, notes)


def _as_written(table: Table, options: Options) -> np.ndarray | None:
    columns = table.header.columns.get("time", [])
    unit = options.units.get("time") or next((c.unit for c in columns if "since" in c.unit), "")
    if columns and unit:
        return counted_times(table.numbers("time"), unit, table.name)
    clocks = [column for column in columns if table.holds_clock_times(column)]
    if len(clocks) < len(columns) or (columns and not ("year" in table and "month" in table)):
        return table.times("time")
    if not ("year" in table and "month" in table):
        return None if options.origin is None else np.full(len(table), options.origin)
    days = table.text("day") if "day" in table else "15"
    year, month = table.text("year"), table.text("month")
    spelt = np.where(
        (year == "") | (month == "") | (days == ""), "", year + "-" + month + "-" + days
    )
    codes, texts = pd.factorize(spelt)
    try:
        times = parse_dates([re.sub(r"[.,]0+\b", "", text) for text in texts])[codes]
        if any(text and not re.match(r"\d{4}\D", text) for text in texts):
            raise ValueError
    except ValueError:
        raise InputError(
            f"{table.name}: expected a four-digit year, a month and a day that make a date on "
            "every row, found otherwise. Correct them, or add a column of dates."
        ) from None
    for role, seconds in (("hour", 3600), ("minute", 60)):
        if role in table and not clocks:
            times = times + (np.nan_to_num(table.numbers(role)) * seconds).astype("timedelta64[s]")
    return times + table.time_of_day(clocks[0]) if clocks else times


def _zone_offset(table: Table, notes: list[str]) -> np.timedelta64:
    """What a title such as "Time (UTC+9)" states. A zone's name or "local" settles no offset."""
    columns = table.header.columns.get("time", [])
    for column, texts in zip(columns, table.texts("time") if columns else [], strict=True):
        zone = re.fullmatch(r"(?i)(?:utc|gmt) ?([-+]) ?(\d\d?):?(\d\d)?", column.unit)
        # Bare dates stay on their day, and a time with an offset of its own is in UTC already.
        if zone and any(re.fullmatch(r"(?i).*\d[:h]\d\d[ apm.]*|\d{3,4}", t) for t in texts[:100]):
            if not any(re.search(r":\d\d ?[-+]\d", text) for text in texts[:100]):
                return np.timedelta64(int(f"{zone[1]}{60 * int(zone[2]) + int(zone[3] or 0)}"), "m")
        elif re.fullmatch(r"(?i)local.*|lt|[a-z]{1,2}[sd]t|[a-z]et", column.unit):
            notes.append(
                f"Took the times under {column.title!r} as UTC. To shift them, give the offset in "
                "that title, as in 'Time (UTC-5)'."
            )
    return np.timedelta64(0, "m")
