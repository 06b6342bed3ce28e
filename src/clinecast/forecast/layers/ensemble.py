"""One layer's values in the members of many forecasts, and their median and central band."""

from typing import NamedTuple, Self

import numpy as np

from clinecast.forecast.distribution import COVERAGE

_TAIL = (1 - COVERAGE) / 2


class Ensemble(NamedTuple):
    """Members lie along the last axis, in order, with NaN last for those that lack the layer."""

    members: np.ndarray
    having: np.ndarray
    """How many members have the layer."""

    @classmethod
    def of(cls, members: np.ndarray) -> Self:
        return cls(np.sort(members), _count(~np.isnan(members)))

    @property
    def share(self) -> np.ndarray:
        """Of the members, that have the layer."""
        return self.having / self.members.shape[-1]

    def median(self) -> np.ndarray:
        return self._ranked((self.having - 1) // 2)

    def band(self, *, stepped: bool) -> tuple[np.ndarray, np.ndarray]:
        """The members that bound the central interval, ends included.

        `stepped` values, as the depths between levels are, take only a few different values.
        """
        outside = np.rint(_TAIL * (self.having + 1)) - 1
        lower, upper = self._ranked(outside), self._ranked(self.having - 1 - outside)
        if not stepped:
            return lower, upper

        # Many members share one depth between two levels. Keeping every end that reaches into
        # the band would cover 95%, so an end stays only if most of its members lie inside.
        def inward(beyond: np.ndarray, as_far: np.ndarray) -> np.ndarray:
            before, through = _count(beyond), _count(as_far)
            return np.where(before + through < 2 * _TAIL * self.having - 1, through, before)

        low, high = lower[..., None], upper[..., None]
        first = inward(self.members < low, self.members <= low)
        from_last = inward(self.members > high, self.members >= high)
        return self._ranked(first), self._ranked(self.having - 1 - from_last)

    def _ranked(self, rank: np.ndarray) -> np.ndarray:
        rank = np.minimum(rank, self.having - 1).clip(min=0).astype(np.intp)
        firsts = self.members.shape[-1] * np.arange(rank.size).reshape(rank.shape)
        return self.members.take(firsts + rank)


def _count(members: np.ndarray) -> np.ndarray:
    """A product is several times faster than a sum along so short an axis."""
    return members @ np.ones(members.shape[-1], "f4")
