"""A table of crossings, from the catalogue or from a user, and its place in time."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.track import days_since_1970

TIMES = ["start", "centre", "end"]
EDDY_KM_PER_DAY = 1.5
"""Eddies go with the halocline's flow, of one or two cm/s."""
_EVEN_ODDS = 0.5
_CANDIDATE_CHANCE_RANGE = (0.01, 0.99)


@dataclass(frozen=True)
class Buoy:
    """A Track, unscreened as the warning meets it, and the crossings taken as its truth."""

    name: str
    track: xr.Dataset
    crossings: pd.DataFrame
    """Has `start`, `centre` and `end`."""
    candidates: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=TIMES))
    """Likewise, of what may or may not be an eddy. No score counts these either way."""

    @classmethod
    def graded(cls, name: str, track: xr.Dataset, listed: pd.DataFrame) -> Self:
        """From one table of both kinds. Without a `grade`, a row is clear."""
        is_candidate = listed.reindex(columns=["grade"]).grade.eq("candidate")
        clear = listed[~is_candidate].reset_index(drop=True)
        return cls(name, track, clear, listed[is_candidate].reset_index(drop=True))

    def chances(self) -> pd.DataFrame:
        """The times of both kinds, with the `chance` that each is real."""
        confidence = self.candidates.reindex(columns=["confidence"]).confidence
        chance = confidence.fillna(_EVEN_ODDS).clip(*_CANDIDATE_CHANCE_RANGE)
        parts = [
            self.crossings[TIMES].assign(chance=1.0),
            self.candidates[TIMES].assign(chance=chance),
        ]
        return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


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
