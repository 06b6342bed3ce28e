"""What a warning should say at each cast, given a buoy's crossings."""

import numpy as np
import pandas as pd

from clinecast.eddies.catalogue.crossings import crossing_days, within

OUTPUTS = ("p_near", "p_inside", "p_soon")
NEAR, INSIDE, SOON = range(3)
NEAR_DAYS = 5.0
SOON_DAYS = 1.0


def label_casts(days: np.ndarray, crossings: pd.DataFrame) -> np.ndarray:
    """0 or 1 on (cast, `OUTPUTS`). "Soon" is asked only outside an eddy, and is NaN inside."""
    start, centre, end = crossing_days(crossings)
    inside = within(days, start, end).any(1)
    near = within(days, centre - NEAR_DAYS, centre + NEAR_DAYS).any(1)
    soon = np.where(inside, np.nan, within(days, start - SOON_DAYS, start).any(1))
    return np.stack([near, inside, soon], axis=1).astype(np.float32)
