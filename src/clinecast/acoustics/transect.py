"""Sound speed from the surface to the sea floor, at one place or along a path."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from clinecast.core.record import ATTRS


@dataclass(frozen=True)
class Transect:
    range_km: np.ndarray
    """Of each profile, from 0."""
    depth_m: np.ndarray
    """From 0 to the deepest point of the floor, in whole centimetres."""
    speed_m_s: np.ndarray
    """On (depth, range, member), with no gaps. Water that has no members counts as one."""
    extended: np.ndarray
    """On (depth, range): where the speed is not backed by data above and below."""
    floor_km: np.ndarray
    floor_m: np.ndarray
    mean_degc: np.ndarray
    """Of each member, like `mean_salinity`."""
    mean_salinity: np.ndarray

    @property
    def is_path(self) -> bool:
        return len(self.range_km) > 1

    def as_dataset(self) -> xr.Dataset:
        """Of the first member."""
        floor_m = np.interp(self.range_km, self.floor_km, self.floor_m)
        return xr.Dataset(
            {
                "sound_speed": (("depth", "range"), self.speed_m_s[..., 0], {"units": "m s-1"}),
                "extended": (("depth", "range"), self.extended),
                "sea_floor_depth": ("range", floor_m, ATTRS["sea_floor_depth"]),
            },
            {
                "depth": ("depth", self.depth_m, ATTRS["depth"]),
                "range": ("range", self.range_km, {"units": "km"}),
            },
        )
