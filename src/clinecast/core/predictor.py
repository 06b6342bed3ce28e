"""A predictor: monthly values from outside the Record, on boxes of the globe or as indices."""

from dataclasses import dataclass

import numpy as np

from clinecast.core.months import month_text

SEA_SURFACE_TEMPERATURE, SEA_LEVEL, INDICES = "sea surface temperature", "sea level", "indices"
FEWEST_YEARS = 8
"""A predictor says nothing until it holds so many: El Nino must have come and gone twice."""
_ALL = slice(None)


@dataclass(frozen=True)
class Predictor:
    """In any unit, and with or without its seasonal cycle."""

    name: str
    """Of its file."""
    kind: str
    values: np.ndarray
    """float32 on (month, box or index), with a row for every month; NaN in gaps."""
    first_month: int
    """Counted from January of year 0."""
    lat_deg: np.ndarray | None = None
    """Of each box, like `lon_deg`. Indices have none."""
    lon_deg: np.ndarray | None = None

    @property
    def last_month(self) -> int:
        return self.first_month + len(self.values) - 1

    @property
    def label(self) -> str:
        """Its name, what it holds, and when."""
        count = self.values.shape[1]
        held = self.kind if self.kind != INDICES else f"{count} {INDICES if count > 1 else 'index'}"
        first, last = (month_text(month) for month in (self.first_month, self.last_month))
        return f"{self.name} ({held}, {first} to {last})"

    def between(
        self, first_month: int, last_month: int, columns: np.ndarray | slice = _ALL
    ) -> np.ndarray:
        """The values of those months and all between, with NaN for any that it lacks."""
        rows = np.arange(first_month, last_month + 1) - self.first_month
        held = (rows >= 0) & (rows < len(self.values))
        chosen = self.values[:, columns]
        values = np.full((len(rows), chosen.shape[1]), np.nan, np.float32)
        values[held] = chosen[rows[held]]
        return values
