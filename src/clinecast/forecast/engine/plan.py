"""The protocol: how far to forecast, from which steps, and which places to learn from."""

import numpy as np

from clinecast.core.dates import Date, date_span
from clinecast.core.errors import InputError
from clinecast.core.months import MONTH_NAMES, month_of_year
from clinecast.core.time_axis import TimeAxis
from clinecast.forecast.models.forecaster import FIXED_DRAW
from clinecast.forecast.panel import Panel
from clinecast.forecast.seasons import seasonal_sums
from clinecast.nets.registry import FORECASTERS

TRAINING_SHARE = 0.7
SAMPLE_SERIES = 16_384
"""A model learns from, and summarises the region by, about this many series at most."""
SAMPLE_SERIES_OF_WEEKS = 1024
"""Fewer, as each comes with four times the steps, and with its days."""
TESTED_SERIES = 4096
"""A forecast's report is tested on about this many at most, each from many starts."""
TESTED_FORECASTS = 50_000
"""And on at most so many series times starts, which take about as long as a small forecast."""
_SAMPLE_PLACES_AT_LEAST = 64
_TESTED_PLACES_AT_LEAST = 12
"""Neighbouring places err together, so a score's doubt comes far more from its few years."""


def checked_leads(horizon: int | None, axis: TimeAxis, model: str, source: str) -> int:
    """The number of steps to forecast."""
    if horizon is None:
        return axis.usual_leads
    most = axis.most_leads if FORECASTERS[model].portable else axis.per_year
    if not 1 <= horizon <= most:
        raise InputError(
            f"{source}: expected a horizon of 1 to {most} steps, found {horizon}. Each step is "
            f"{'a ' * (axis.step_units == 1)}{axis.step_name}, and {model} reaches "
            f"{most * axis.step_units} {axis.unit}s."
        )
    return horizon


def default_last_training_step(count: int) -> int:
    """The last of the first 70% of `count` steps."""
    return int(TRAINING_SHARE * count + 1e-9) - 1


def step_until(date: Date, axis: TimeAxis, source: str) -> int:
    """The step that holds `date`. A bare year or month stands for its last step."""
    step = axis.ending(date_span(date, "train_until"))
    if step < 0:
        raise InputError(
            f"{source}: expected `train_until` after the record starts on {axis.date(0)}, "
            f"found {date}. Give a later date."
        )
    return step


def hindcast_starts(
    last_training_step: int, leads: int, count: int, axis: TimeAxis, source: str
) -> np.ndarray:
    """Every step from the last of training on, while all its leads fit in the record."""
    starts = np.arange(last_training_step, count - leads)
    if not len(starts):
        found = max(0, count - 1 - last_training_step)
        raise InputError(
            f"{source}: expected {leads} or more steps to score after "
            f"{axis.date(last_training_step)}, found {found}: the record ends on "
            f"{axis.date(count - 1)}. Give an earlier `train_until` or a shorter `horizon`."
        )
    return starts


def sample_places(observed: np.ndarray, series_each: int, most_series: int) -> np.ndarray:
    """The places `observed`, or a fixed choice of them if they hold too many series."""
    return _spread_choice(observed, max(_SAMPLE_PLACES_AT_LEAST, most_series // series_each))


def _spread_choice(observed: np.ndarray, most: int) -> np.ndarray:
    if len(observed) <= most:
        return observed
    # One from each run of places spreads the choice over the whole region.
    edges = np.linspace(0, len(observed), most + 1).astype(int)
    return observed[np.random.default_rng(FIXED_DRAW).integers(edges[:-1], edges[1:])]


def tested_places(observed: np.ndarray, series_each: int, starts: int) -> np.ndarray:
    """As many of the places `observed` as can be tested quickly from so many `starts`."""
    most_series = min(TESTED_SERIES, TESTED_FORECASTS // starts)
    return _spread_choice(observed, max(_TESTED_PLACES_AT_LEAST, most_series // series_each))


def observed_years(panel: Panel) -> float:
    """The time from the first step with an observation to the last, both included."""
    observed = observed_steps(panel)
    return (np.ptp(observed) + 1) / panel.axis.per_year if len(observed) else 0


def unseen_months(panel: Panel, leads: int) -> list[str]:
    """The months of those of the next steps whose season has no observation at all."""
    ahead = len(panel.values) + np.arange(leads)
    _sums, counts = seasonal_sums(panel.axis, np.fmax.reduce(panel.values, (1, 2, 3)))
    months = month_of_year(panel.axis.stamps(ahead[counts[panel.axis.season(ahead)] == 0]))
    return [MONTH_NAMES[month] for month in dict.fromkeys(months)]


def observed_steps(panel: Panel) -> np.ndarray:
    """Those with an observation at any place."""
    return np.flatnonzero(~np.isnan(panel.values).all((1, 2, 3)))
