"""A table of crossings, from the catalogue or from a user, and its place in time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970

TIMES = ["start", "centre", "end"]


@dataclass(frozen=True)
class Buoy:
    """A Track, unscreened as the warning meets it, and the crossings taken as its truth."""

    name: str
    track: xr.Dataset
    crossings: pd.DataFrame
    """Has `start`, `centre` and `end`."""


def crossing_days(crossings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start, centre and end as days."""
    start, centre, end = (days_since_1970(crossings[name]) for name in TIMES)
    return start, centre, end


def within(days: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """On (cast, period): whether the cast falls in the period, ends included."""
    return (days[:, None] >= first) & (days[:, None] <= last)


def overlaps(crossings: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """On (crossing, other): whether the two share any time."""
    (start, _, end), (other_start, _, other_end) = crossing_days(crossings), crossing_days(others)
    return (start[:, None] <= other_end) & (end[:, None] >= other_start)
