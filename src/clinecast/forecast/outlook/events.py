"""The events that an outlook gives odds of."""

from typing import NamedTuple


class Event(NamedTuple):
    """A value that passes a threshold."""

    name: str
    side: int
    """1 if it passes upwards, and -1 if downwards."""
    quantile: float | None = None
    """Of the baseline, that is the threshold. None for the user's own limit."""

    @property
    def fixed_odds(self) -> float | None:
        """Its share of the baseline, by definition."""
        if self.quantile is None:
            return None
        return 1 - self.quantile if self.side > 0 else self.quantile


TERCILES = Event("below_normal", -1, 1 / 3), Event("above_normal", 1, 2 / 3)
SPELLS = Event("heatwave", 1, 0.9), Event("cold_spell", -1, 0.1)
"""Jacox et al. (2022) for months, and Hobday et al. (2016) for days."""
LIMITS = Event("above", 1), Event("below", -1)
DAY_LIMITS = Event("any_day_above", 1), Event("any_day_below", -1)
EVENTS = (*TERCILES, *SPELLS, *LIMITS, *DAY_LIMITS)
