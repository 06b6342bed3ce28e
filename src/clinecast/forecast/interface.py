"""What every forecaster takes, gives and does."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

Arrays = dict[str, np.ndarray]

COVERAGE = 0.8
"""The share of outcomes that a forecast's central interval should hold."""
FIXED_DRAW = 0
"""Seeds the draws that the user's seed must not move: samples, anchors and resampled years."""
_SIGMAS_IN_INTERVAL = 2 * NormalDist().inv_cdf((1 + COVERAGE) / 2)


@dataclass(frozen=True)
class Panel:
    """Some places of a Record, on regular steps, as plain arrays."""

    values: np.ndarray
    """float32 on (time, place, depth, variable); temperature first; NaN where not observed."""
    first_month: int
    """Month of the first step, counted from January of year 0."""
    step_months: int
    depth_m: np.ndarray
    lat_deg: np.ndarray
    """One for each place, like `lon_deg`; NaN where the Record gives none."""
    lon_deg: np.ndarray
    late_years: np.ndarray | None = None
    """On (time, place): how long after its step's stamp a binned cast was really taken."""

    @property
    def steps_per_year(self) -> int:
        return 12 // self.step_months

    def season(self, steps: np.ndarray) -> np.ndarray:
        """Position in the year, from 0 to `steps_per_year` - 1, of steps past or future."""
        return (self.first_month + steps * self.step_months) % 12 // self.step_months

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


class Prediction(NamedTuple):
    """float32 on (start, lead, place, depth, variable); NaN for series not yet observed."""

    mean: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


def spread(prediction: Prediction) -> np.ndarray:
    """The standard deviation that a prediction's interval implies."""
    return (prediction.upper - prediction.lower) / _SIGMAS_IN_INTERVAL


class Forecaster(Protocol):
    """Fits on a sample, summarises the region, then predicts any block of places by itself.

    `starts` are the numbers of the last steps seen. Whatever is given for a start depends on no
    later step, although `sample` and `block` may hold later ones.
    """

    name: ClassVar[str]

    def fit(self, training: Panel, seed: int) -> None:
        """Learn from the training steps of a bounded sample of places, for leads up to a year."""

    def summarise(self, sample: Panel, starts: np.ndarray) -> Arrays:
        """Describe the region at each start, in arrays whose size does not grow with the grid."""

    def predict(self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int) -> Prediction:
        """Forecast `leads` steps from each start. Safe to call from several threads."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """All that `fit` learnt: a JSON-ready description and finite arrays."""

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        """The forecaster whose `state` this is."""
