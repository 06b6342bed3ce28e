"""What a warning should say at each cast, given a buoy's crossings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970

OUTPUTS = ("p_near", "p_inside", "p_soon")
NEAR, INSIDE, SOON = range(3)
NEAR_DAYS = 5.0
SOON_DAYS = 1.0


@dataclass(frozen=True)
class Buoy:
    """A Track, unscreened as the warning meets it, and the crossings taken as its truth."""

    name: str
    track: xr.Dataset
    crossings: pd.DataFrame
    """Has `start`, `centre` and `end`."""


def crossing_days(crossings: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Start, centre and end as days."""
    start, centre, end = (days_since_1970(crossings[name]) for name in ("start", "centre", "end"))
    return start, centre, end


def within(days: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """On (cast, period): whether the cast falls in the period, ends included."""
    return (days[:, None] >= first) & (days[:, None] <= last)


def label_casts(days: np.ndarray, crossings: pd.DataFrame) -> np.ndarray:
    """0 or 1 on (cast, `OUTPUTS`). "Soon" is asked only outside an eddy, and is NaN inside."""
    start, centre, end = crossing_days(crossings)
    inside = within(days, start, end).any(1)
    near = within(days, centre - NEAR_DAYS, centre + NEAR_DAYS).any(1)
    soon = np.where(inside, np.nan, within(days, start - SOON_DAYS, start).any(1))
    return np.stack([near, inside, soon], axis=1).astype(np.float32)


def overlaps(crossings: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """On (crossing, other): whether the two share any time."""
    (start, _, end), (other_start, _, other_end) = crossing_days(crossings), crossing_days(others)
    return (start[:, None] <= other_end) & (end[:, None] >= other_start)
