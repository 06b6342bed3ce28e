"""The one form in which forecasters, screens and scorers see a Record."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clinecast.core.time_axis import TimeAxis


@dataclass(frozen=True)
class Panel:
    """Some places of a Record, on regular steps, as plain arrays."""

    values: np.ndarray
    """float32 on (time, place, depth, variable); NaN where not observed."""
    axis: TimeAxis
    variables: tuple[str, ...]
    """The names along the last axis: temperature, and then salinity if there is any."""
    depth_m: np.ndarray
    lat_deg: np.ndarray
    """One for each place, like `lon_deg`; NaN where the Record gives none."""
    lon_deg: np.ndarray
    late_years: np.ndarray | None = None
    """On (time, place): how long after its step's stamp a binned cast was really taken."""

    def __post_init__(self) -> None:
        if len(self.variables) != self.values.shape[-1]:
            raise ValueError(f"{self.variables} cannot name {self.values.shape[-1]} variables")

    @property
    def has_salinity(self) -> bool:
        return "salinity" in self.variables

    def pick(self, name: str, array: np.ndarray | None = None) -> np.ndarray:
        """One variable of the values, or of another `array` whose last axis is theirs."""
        return (self.values if array is None else array)[..., self.variables.index(name)]

    def until(self, last_step: int) -> Self:
        """What was known at `last_step`."""
        known = slice(last_step + 1)
        late_years = None if self.late_years is None else self.late_years[known]
        return replace(self, values=self.values[known], late_years=late_years)

    def at(self, places: np.ndarray) -> Self:
        """Some of the places, in the order given."""
        return replace(
            self,
            values=self.values.take(places, 1),
            lat_deg=self.lat_deg[places],
            lon_deg=self.lon_deg[places],
            late_years=None if self.late_years is None else self.late_years[:, places],
        )
