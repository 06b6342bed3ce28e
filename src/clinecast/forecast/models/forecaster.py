"""What every forecaster takes, gives and does."""

from typing import Any, ClassVar, Protocol, Self

import numpy as np

from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import Panel

Arrays = dict[str, np.ndarray]

FIXED_DRAW = 0
"""Seeds the draws that the user's seed must not move: samples and anchors."""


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

    def predict(
        self, block: Panel, summary: Arrays, starts: np.ndarray, leads: int
    ) -> Distribution:
        """Forecast `leads` steps from each start. Safe to call from several threads."""

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """All that `fit` learnt: a JSON-ready description and finite arrays."""

    @classmethod
    def from_state(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        """The forecaster whose `state` this is."""
