"""One place's past, as a report shows it before the forecast."""

from collections.abc import Callable
from typing import NamedTuple

from clinecast.forecast.panel import Panel


class PlacePast(NamedTuple):
    panel: Panel
    """Of one place, screened as the forecasts saw it."""
    last_training_step: int
    """The seasonal mean is that of the steps up to this one."""


PlacePasts = Callable[[int], PlacePast]
"""Gives the PlacePast of a numbered place."""
