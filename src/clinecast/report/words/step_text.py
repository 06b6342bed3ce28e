"""Names the steps and leads of a result, be they weeks or months."""

import numpy as np
import xarray as xr

from clinecast.core.months import MONTH_ABBREVIATIONS
from clinecast.core.runs import runs
from clinecast.core.wording import counted
from clinecast.report.words.phrases import span


def month_label(time: np.datetime64) -> str:
    """As in "Feb 2024"."""
    year, month = str(time.astype("datetime64[M]")).rsplit("-", 1)
    return f"{MONTH_ABBREVIATIONS[int(month) - 1]} {year}"


def day_label(time: np.datetime64) -> str:
    """As in "3 Feb 2024"."""
    return f"{int(str(time.astype('datetime64[D]'))[-2:])} {month_label(time)}"


def days_label(first: np.datetime64, last: np.datetime64) -> str:
    """As in "3 to 9 Feb 2024" or "26 Feb to 3 Mar 2024"."""
    start, end = day_label(first).split(), day_label(last).split()
    while len(start) > 1 and start[-1] == end[len(start) - 1]:
        start.pop()
    return f"{' '.join(start)} to {' '.join(end)}"


def unit_of(result: xr.Dataset) -> str:
    """Either "week" or "month"."""
    return "week" if {"first_day", "lead_weeks"} & set(result.coords) else "month"


def lead_lengths(scores: xr.Dataset) -> np.ndarray:
    """In the `unit_of` the scores."""
    return scores[f"lead_{unit_of(scores)}s"].values


def step_labels(forecast: xr.Dataset) -> list[str]:
    """One for each time."""
    if unit_of(forecast) == "week":
        return list(map(days_label, forecast["first_day"].values, forecast["last_day"].values))
    return list(map(month_label, forecast["time"].values))


def plot_titles(forecast: xr.Dataset) -> list[str]:
    """`step_labels` that fit a narrow plot."""
    if unit_of(forecast) == "week":
        return [f"From {day_label(day).rsplit(' ', 1)[0]}" for day in forecast["first_day"].values]
    return step_labels(forecast)


def span_label(forecast: xr.Dataset) -> str:
    """All of a forecast's steps."""
    if unit_of(forecast) == "week":
        return days_label(forecast["first_day"].values[0], forecast["last_day"].values[-1])
    return span(*map(month_label, forecast["time"].values[[0, -1]]))


def start_labels(hindcast: xr.Dataset) -> list[str]:
    """The last month, or for weeks the last day, that each forecast had seen."""
    if unit_of(hindcast) == "week":
        first_days = hindcast["first_day"].isel(lead=0).values
        return list(map(day_label, first_days - np.timedelta64(1, "D")))
    return list(map(month_label, hindcast["init"].values))


def leads_in_words(wins: np.ndarray, lengths: np.ndarray, unit: str) -> str:
    """Only an unbroken run from the first lead is a horizon, and gets "up to"."""
    parts = []
    for first, after in runs(wins):
        last = counted(lengths[after - 1], unit)
        since = f"{lengths[first]} to " * int(after - first > 1)
        parts.append(f"up to {last} ahead" if first == 0 else f"at {since}{last}")
    return " and ".join(parts)


def month_name(month_of_year: int) -> str:
    """As in "Feb", counting January as 0."""
    return MONTH_ABBREVIATIONS[month_of_year]
