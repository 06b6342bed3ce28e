"""How steep or how large a change must be to count as a layer."""

import math
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from clinecast.core.errors import InputError
from clinecast.water.clines import Bounds, Cline, find_cline
from clinecast.water.profiles import Profiles
from clinecast.water.steps import find_steps

SHELF_DEPTH_M = 200.0


class Threshold(NamedTuple):
    shelf_per_m: float
    ocean_per_m: float
    least_change: float

    def critical(self, sea_floor_m: np.ndarray) -> np.ndarray:
        """The shelf's value only where the floor is known to lie within 200 m."""
        on_shelf = sea_floor_m <= SHELF_DEPTH_M
        return np.where(on_shelf, np.float32(self.shelf_per_m), np.float32(self.ocean_per_m))


TEMPERATURE = Threshold(0.2, 0.05, 0.2)
SALINITY = Threshold(0.1, 0.01, 0.04)
DENSITY = Threshold(0.1, 0.015, 0.03)


def checked_sea_floor(depths_m: list[float]) -> list[float]:
    """The user's depths of the sea floor, if they are possible."""
    if not depths_m or not all(1 <= depth_m <= 11_000 for depth_m in depths_m):
        raise InputError(
            f"Expected a sea floor from 1 to 11,000 m, found {depths_m}. Give it positive down."
        )
    return depths_m


@dataclass(frozen=True)
class Criteria:
    """The user's choices."""

    critical_gradient: float | None = None
    """degC/m. By default it follows the sea floor."""
    bounds: Bounds = "gradient"
    isotherm_degc: float = 20.0

    def __post_init__(self) -> None:
        if self.critical_gradient is not None and not 0 < self.critical_gradient < math.inf:
            raise InputError(
                f"Expected a critical gradient above 0 degC/m, found {self.critical_gradient}. "
                "Give the rate of cooling with depth, such as 0.2."
            )
        if self.bounds not in get_args(Bounds):
            raise InputError(f"Expected bounds 'gradient' or 'curvature', found {self.bounds!r}.")
        if not -3 <= self.isotherm_degc <= 45:
            raise InputError(
                f"Expected an isotherm from -3 to 45, found {self.isotherm_degc}. Give it in degC."
            )

    @property
    def temperature(self) -> Threshold:
        if self.critical_gradient is None:
            return TEMPERATURE
        return Threshold(self.critical_gradient, self.critical_gradient, TEMPERATURE.least_change)

    def cline(self, falling: Profiles, threshold: Threshold, sea_floor_m: np.ndarray) -> Cline:
        critical = threshold.critical(sea_floor_m)
        return find_cline(falling, critical, threshold.least_change, self.bounds)

    def thermocline_steps(self, degc: Profiles, sea_floor_m: np.ndarray) -> tuple[Cline, Cline]:
        """The thermocline, and its second step."""
        critical = self.temperature.critical(sea_floor_m)
        return find_steps(degc, critical, self.temperature.least_change, self.bounds)
