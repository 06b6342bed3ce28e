"""The one form in which forecasters, screens and scorers see a Record."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clinecast.core.months import DAY
from clinecast.core.time_axis import TimeAxis

DAILY_YEARS = 6
"""A Panel's days reach back so far before its first start. Nothing may depend on earlier ones."""
NO_CELL = -1


@dataclass(frozen=True)
class Days:
    """The daily means behind a Panel's later steps, and any that follow its last."""

    values: np.ndarray
    """float32 on (day, place, depth, variable), with a row for every day; NaN in gaps."""
    first: np.datetime64

    @property
    def dates(self) -> np.ndarray:
        return self.first + np.arange(len(self.values)) * DAY

    def rows(self, dates: np.ndarray) -> np.ndarray:
        """Of `dates`, which may lie outside the values."""
        return (dates - self.first) // DAY


@dataclass(frozen=True)
class Halo:
    """The cells around a Panel's places on a grid, whichever block they belong to."""

    cells: "Panel"
    sides: np.ndarray
    """On (side, place): numbers in `cells`, back and forth along each axis. NO_CELL if dry."""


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
    days: Days | None = None
    """Of a Record with daily or finer values."""
    halo: Halo | None = None

    def __post_init__(self) -> None:
        if len(self.variables) != self.values.shape[-1]:
            raise ValueError(f"{self.variables} cannot name {self.values.shape[-1]} variables")

    @property
    def has_salinity(self) -> bool:
        return "salinity" in self.variables

    def pick(self, name: str, array: np.ndarray | None = None) -> np.ndarray:
        """One variable of the values, or of another `array` whose last axis is theirs."""
        return (self.values if array is None else array)[..., self.variables.index(name)]

    def last_known_days(self, starts: np.ndarray) -> np.ndarray:
        """The dates up to which forecasts may read `days`.

        That is the end of a start's step. From the last step, it is the last day held.
        """
        ends = self.axis.last_days(starts)
        if self.days is None:
            return ends
        latest = np.maximum(self.days.first + (len(self.days.values) - 1) * DAY, ends)
        return np.where(starts == len(self.values) - 1, latest, ends)

    def until(self, last_step: int) -> Self:
        """What was known at the end of `last_step`."""
        known, days = slice(last_step + 1), self.days
        late_years = None if self.late_years is None else self.late_years[known]
        if days is not None:
            count = max(days.rows(self.axis.first_days(last_step + 1)).item(), 0)
            days = replace(days, values=days.values[:count])
        halo = self.halo and replace(self.halo, cells=self.halo.cells.until(last_step))
        return replace(self, values=self.values[known], late_years=late_years, days=days, halo=halo)

    def at(self, places: np.ndarray) -> Self:
        """Some of the places, in the order given."""
        return replace(
            self,
            values=self.values.take(places, 1),
            lat_deg=self.lat_deg[places],
            lon_deg=self.lon_deg[places],
            late_years=None if self.late_years is None else self.late_years[:, places],
            days=self.days and replace(self.days, values=self.days.values.take(places, 1)),
            halo=self.halo and replace(self.halo, sides=self.halo.sides[:, places]),
        )

    def followed_by(self, other: Self) -> Self:
        """These places, then `other`'s. It keeps only what both have, and no halo."""
        late_years = days = None
        if self.late_years is not None and other.late_years is not None:
            late_years = np.concatenate([self.late_years, other.late_years], 1)
        if self.days and other.days:
            days = Days(np.concatenate([self.days.values, other.days.values], 1), self.days.first)
        return replace(
            self,
            values=np.concatenate([self.values, other.values], 1),
            lat_deg=np.concatenate([self.lat_deg, other.lat_deg]),
            lon_deg=np.concatenate([self.lon_deg, other.lon_deg]),
            late_years=late_years,
            days=days,
            halo=None,
        )
