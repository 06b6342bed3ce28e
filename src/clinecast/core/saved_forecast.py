"""Forecasts that were made earlier, as the reader hands them to the scorer."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.core.time_axis import Step

PARTS = ("", "_lower", "_upper")
"""The endings of the variables that hold a mean and its interval."""


@dataclass(frozen=True)
class SavedForecast:
    """The forecasts in one file."""

    label: str
    """What to call the file in a message."""
    model: str
    is_ours: bool
    """If so, its fields are the `PARTS`. Another model's are its members, which may be one."""
    fields: xr.Dataset
    """A Record whose `time` only counts through (field, init, lead)."""
    init: np.ndarray
    """A time in the month of each start, or the middle of its week."""
    valid: np.ndarray
    """On (init, lead): the same for the step that is forecast. NaT where there is none."""
    step: Step
    """None for months whose steps are those of the observations."""
