"""Tells water that has a profile to show from a surface record or a small mooring."""

import numpy as np
import xarray as xr

FEW_LEVELS = 3
"""So few cannot place a thermocline or fill a section, so each is shown as a series in time."""


def has_few_levels(result: xr.Dataset) -> bool:
    return result.sizes["depth"] <= FEW_LEVELS


def has_one_level_a_place(result: xr.Dataset) -> bool:
    """As in a surface record, or among loggers that each hang at a depth of their own."""
    seen = result["temperature_last_observed"].isel(init=-1, missing_dims="ignore")
    return bool(seen.count("depth").max() <= 1)


def shows_layers(result: xr.Dataset) -> bool:
    """Whether a forecast or hindcast has layers that are worth a place on its page."""
    if "thermocline_depth" not in result:
        return False
    return not (has_few_levels(result) or has_one_level_a_place(result))


def levels_with_values(field: xr.DataArray) -> np.ndarray:
    """The positions of those of one place's levels that have a value at some time."""
    return np.flatnonzero(field.count("time").values)


def is_profile(column: xr.Dataset, name: str = "temperature") -> bool:
    """Whether a variable of one place is worth drawing against depth."""
    return not has_few_levels(column) and len(levels_with_values(column[name])) > 1
