"""The protocol: how far to forecast, from which steps, and which places to learn from."""

import calendar

import numpy as np

from clinecast.core.errors import InputError
from clinecast.forecast.interface import FIXED_DRAW, Panel
from clinecast.forecast.steps import Steps

TRAINING_SHARE = 0.7
SAMPLE_SERIES = 16_384
"""A model learns from, and summarises the region by, about this many series at most."""
TESTED_SERIES = 4096
"""A forecast's report is tested on about this many at most, each from many starts."""
_SAMPLE_PLACES_AT_LEAST = 64


def checked_leads(horizon: int | None, steps: Steps, source: str) -> int:
    """The number of steps to forecast: a year's, unless `horizon` asks for fewer."""
    if horizon is None:
        return steps.per_year
    if not 1 <= horizon <= steps.per_year:
        raise InputError(
            f"{source}: expected a horizon of 1 to {steps.per_year} steps, found {horizon}. The "
            f"horizon counts this record's {steps.step_months}-month steps, up to a year."
        )
    return horizon


def default_last_training_step(steps: Steps) -> int:
    """The last of the first 70% of the steps."""
    return int(TRAINING_SHARE * steps.count + 1e-9) - 1


def hindcast_starts(last_training_step: int, leads: int, steps: Steps, source: str) -> np.ndarray:
    """Every step from the last of training on, while all its leads fit in the record."""
    starts = np.arange(last_training_step, steps.count - leads)
    if not len(starts):
        found = max(0, steps.count - 1 - last_training_step)
        raise InputError(
            f"{source}: expected {leads} or more steps to score after "
            f"{steps.date(last_training_step)}, found {found}: the record ends on "
            f"{steps.date(steps.count - 1)}. Give an earlier --train-until or a shorter --horizon."
        )
    return starts


def sample_places(observed: np.ndarray, series_each: int, most_series: int) -> np.ndarray:
    """The places `observed`, or a fixed choice of them if they hold too many series."""
    most = max(_SAMPLE_PLACES_AT_LEAST, most_series // series_each)
    if len(observed) <= most:
        return observed
    # One from each run of places spreads the choice over the whole region.
    edges = np.linspace(0, len(observed), most + 1).astype(int)
    return observed[np.random.default_rng(FIXED_DRAW).integers(edges[:-1], edges[1:])]


def observed_years(panel: Panel) -> float:
    """The time from the first step with an observation to the last, both included."""
    observed = _observed_steps(panel)
    return (np.ptp(observed) + 1) / panel.steps_per_year if len(observed) else 0


def unseen_months(panel: Panel, leads: int) -> list[str]:
    """The months of those of the next steps whose season has no observation at all."""
    ahead = len(panel.values) + np.arange(leads)
    unseen = ahead[~np.isin(panel.season(ahead), panel.season(_observed_steps(panel)))]
    months = (panel.first_month + unseen * panel.step_months) % 12
    return [calendar.month_name[month + 1] for month in months]


def _observed_steps(panel: Panel) -> np.ndarray:
    return np.flatnonzero(~np.isnan(panel.values).all((1, 2, 3)))
