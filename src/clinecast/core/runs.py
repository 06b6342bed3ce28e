"""Unbroken stretches of a series."""

import numpy as np


def runs(holds: np.ndarray) -> np.ndarray:
    """On (run, the first position and the one after the last), for each stretch of True."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
