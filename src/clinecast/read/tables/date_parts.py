"""Times from columns of years, months, days, hours, minutes and seconds."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from clinecast.core.dates import DAY_S
from clinecast.core.errors import InputError
from clinecast.core.months import MONTH_NAMES
from clinecast.read.dates.date_texts import POSSIBLE_YEARS
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.tables.written_dates import are_years, at_clock_times, day_counts, decimal_years


def as_seconds(count: np.ndarray) -> np.ndarray:
    return np.asarray(pd.to_timedelta(np.round(count), "s").to_numpy("timedelta64[s]"))


def _year_starts(years: np.ndarray) -> np.ndarray:
    starts = (np.nan_to_num(years) - 1970).astype(int).astype("datetime64[Y]")
    return np.where(are_years(years), starts.astype("datetime64[s]"), np.datetime64("NaT"))


def from_parts(
    table: Table, parts: Mapping[str, TitledColumn], notes: list[str]
) -> tuple[np.ndarray, list[TitledColumn]]:
    day = parts.get("day_of_year") or parts.get("day")
    if day and (times := day_counts(table, day, notes)) is not None:
        return times, [day]
    if "year" not in parts:
        raise InputError(
            f"{table.name}: expected a year beside {parts['day_of_year'].title!r}, found none. "
            "Add a column of years or of dates."
        )
    year = parts["year"]
    years = table.numbers(year.position)
    if (years % 1 > 0).any() and not ("month" in parts and "day" in parts):
        return decimal_years(years), [year]
    if "month" in parts and ("day" in parts or not day):
        used = [year, parts["month"], *([parts["day"]] if "day" in parts else [])]
        return _calendar_dates(table, used), used
    if not day:
        raise InputError(
            f"{table.name}: expected a month or a day of the year beside {year.title!r}, found "
            "none. Add one, or a column of dates."
        )
    days = table.numbers(day.position)
    for column, wrong in ((year, years < POSSIBLE_YEARS[0]), (day, (days < 0) | (days >= 367))):
        if wrong.any():
            expected = "a four-digit year and a day of that year"
            raise table.refuse(int(wrong.argmax()), column.position, expected, "Correct it")
    first_day = 0 if (days < 1).any() else 1
    return _year_starts(years) + as_seconds((days - first_day) * DAY_S), [year, day]


def _calendar_dates(table: Table, columns: Sequence[TitledColumn]) -> np.ndarray:
    """From year, month and perhaps day. A month alone stands at its 15th."""
    names = [name.lower() for name in MONTH_NAMES]
    months = {name[:end]: str(k + 1) for k, name in enumerate(names) for end in (3, 4, None)}
    year, month, *day = (table.numbers(column.position, months) for column in columns)
    year = np.floor(year)
    fields = pd.DataFrame({"year": year, "month": month, "day": day[0] if day else 15.0})
    known = fields.notna().all(axis=1).to_numpy()
    possible = (fields >= [POSSIBLE_YEARS[0], 1, 1]) & (fields < [POSSIBLE_YEARS[1], 13, 32])
    dates = pd.to_datetime(np.floor(fields.where(possible)), errors="coerce").to_numpy("M8[s]")
    if (wrong := known & np.isnat(dates)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.place_of(row)}: expected a four-digit year, a month and a day that make a "
            f"date, found {', '.join(f'{part:g}' for part in fields.iloc[row])}. Correct them."
        )
    return np.asarray(dates + as_seconds(fields["day"].to_numpy() % 1 * DAY_S))


def at_hours(table: Table, days: np.ndarray, parts: Mapping[str, TitledColumn]) -> np.ndarray:
    times = at_clock_times(table, days, parts["hour"]._replace(title="hours"))
    for role, seconds in (("minute", 60), ("second", 1)):
        if role in parts:
            count = table.numbers(parts[role].position)
            times = times + as_seconds(np.where((count >= 0) & (count <= 60), count, 0) * seconds)
    return times
