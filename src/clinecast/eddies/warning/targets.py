"""What a warning should say at each cast, given a buoy's crossings."""

import numpy as np
import pandas as pd

from clinecast.eddies.catalogue.crossings import Buoy, crossing_days, within

OUTPUTS = ("p_near", "p_inside", "p_soon")
NEAR, INSIDE, SOON = range(3)
NEAR_DAYS = 5.0
SOON_DAYS = 1.0


def label_casts(days: np.ndarray, crossings: pd.DataFrame) -> np.ndarray:
    """On (cast, `OUTPUTS`): 0, 1, or the `chance` of a crossing that has one.

    "Soon" is asked only outside an eddy, and is NaN inside.
    """
    start, centre, end = crossing_days(crossings)
    chance = np.asarray(crossings.get("chance", 1.0), float)

    def likeliest(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return (within(days, first, last) * chance).max(1, initial=0)

    inside = likeliest(start, end)
    near = likeliest(centre - NEAR_DAYS, centre + NEAR_DAYS)
    soon = np.where(inside > 0, np.nan, likeliest(start - SOON_DAYS, start))
    return np.stack([near, inside, soon], axis=1).astype(np.float32)


def sure_labels(days: np.ndarray, buoy: Buoy) -> np.ndarray:
    """For scoring: 0 or 1, and NaN where the answer hangs on a candidate."""
    labels = label_casts(days, buoy.chances())
    return np.where((labels > 0) & (labels < 1), np.nan, labels)
