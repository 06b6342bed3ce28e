"""When to raise the alarm, and what counts as a false one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clinecast.core.track import days_since_1970
from clinecast.eddies.catalogue.crossings import Buoy, crossing_days, within
from clinecast.eddies.warning.targets import INSIDE, SOON, SOON_DAYS
from clinecast.nets.arrays import Array

FALSE_ALARMS_PER_30_DAYS = 0.8
"""Aimed at on the training buoys. It leaves room for a new buoy to stay within one."""


def alarm_score(probabilities: Array) -> Array:
    """The chance of being inside an eddy now or within a day."""
    inside = probabilities[..., INSIDE]
    return inside + (1 - inside) * probabilities[..., SOON]


def worst_by_quiet_day(days: np.ndarray, score: np.ndarray, buoy: Buoy) -> np.ndarray:
    """For each UTC day with a cast, the highest score more than a day from any crossing.

    That includes candidates: an alarm in one is not known to be false.
    """
    start, _, end = crossing_days(buoy.chances())
    away = ~within(days, start - SOON_DAYS, end + SOON_DAYS).any(1)
    return pd.Series(np.where(away, score, 0.0)).groupby(np.floor(days)).max().to_numpy()


def choose_alarm_level(buoys: Sequence[Buoy], probabilities: Sequence[np.ndarray]) -> float:
    """The lowest level that keeps these buoys' false alarms within the aim."""
    worst = np.concatenate(
        [
            worst_by_quiet_day(days_since_1970(buoy.track.time), alarm_score(p), buoy)
            for buoy, p in zip(buoys, probabilities, strict=True)
        ]
    )
    return float(np.quantile(worst, 1 - FALSE_ALARMS_PER_30_DAYS / 30, method="higher")) + 1e-6
