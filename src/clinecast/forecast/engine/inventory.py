"""What must be known of all places before any is forecast: their wild values, and their order."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import find_wild_values

MOST_LISTED = 1000
WILD_VALUE = np.dtype(
    [("step", int), ("place", int), ("level", int), ("variable", int), ("value", "f4")]
)


class Inventory(NamedTuple):
    """Of some places, which are given by their numbers in the Record."""

    places: np.ndarray
    sort_keys: np.ndarray
    """On (key, place): by position, and where that is shared or unknown, by training values."""
    suspects: np.ndarray
    """The places that have wild values."""
    wild_count: int
    latest_wild: np.ndarray
    """At most `MOST_LISTED` records of `WILD_VALUE`, the latest first."""

    @classmethod
    def of(cls, panel: Panel, places: np.ndarray, last_training_step: int) -> Self:
        wild = find_wild_values(panel, last_training_step)
        step, place, level, variable = where = np.unravel_index(np.flatnonzero(wild), wild.shape)
        listed = np.rec.fromarrays(
            [step, places[place], level, variable, panel.values[where]], WILD_VALUE
        )
        degc = panel.until(last_training_step).pick("temperature")
        warmest, coldest = (end.reduce(end.reduce(degc), 1) for end in (np.fmax, np.fmin))
        keys = np.stack([panel.lat_deg, panel.lon_deg % 360, warmest, coldest])
        return cls(places, keys, places[np.unique(place)], len(listed), _latest(listed))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        places, keys, suspects, counts, listed = zip(*parts, strict=True)
        return cls(
            np.concatenate(places),
            np.concatenate(keys, 1),
            np.concatenate(suspects),
            sum(counts),
            _latest(np.concatenate(listed)),
        )

    def ranked_places(self) -> np.ndarray:
        """The places in an order that owes nothing to the order of the input."""
        return self.places[np.lexsort(self.sort_keys[::-1])]


def _latest(listed: np.ndarray) -> np.ndarray:
    return listed[np.argsort(-listed["step"], kind="stable")[:MOST_LISTED]]
