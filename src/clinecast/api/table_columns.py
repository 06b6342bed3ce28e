"""Lets a table be stamped and described as a Dataset is."""

from collections.abc import Mapping
from typing import Any

import xarray as xr


def described_columns(meanings: Mapping[str, str], attrs: Mapping[str, Any]) -> xr.Dataset:
    """A Dataset with no data, whose variables say what a table's columns mean."""
    columns = {name: ((), 0, {"long_name": meaning}) for name, meaning in meanings.items()}
    return xr.Dataset(columns, attrs=attrs)
