"""One place's past, as a report shows it before the forecast."""

from collections.abc import Callable
from typing import NamedTuple

from clinecast.forecast.panel import Panel


class History(NamedTuple):
    panel: Panel
    """Of one place, screened as the forecasts saw it."""
    last_training_step: int
    """The seasonal mean is that of the steps up to this one."""


Histories = Callable[[int], History]
"""Gives the History of a numbered place."""
