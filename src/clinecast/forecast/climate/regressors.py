"""What a series may follow: the climate's modes, or one of its components after a delay."""

from typing import NamedTuple

import numpy as np

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.forecast.climate.climate_state import ClimateState
from clinecast.forecast.climate.seasonal_anomalies import fading_mean
from clinecast.forecast.seasons import harmonics

_SEASONAL_SHARE = 0.3
"""The prior variance of a response that changes with the season, against that of a steady one."""
_MOST_DELAY_MONTHS = 12
_HALF_LIVES_MONTHS = 3, 9
"""Of water that stores up what the climate does to it."""


class Regressors(NamedTuple):
    values: np.ndarray
    """On (month, regressor), for the months of a ClimateState."""
    forecasts: np.ndarray
    """On (start, lead in months, regressor)."""


def modes(state: ClimateState, starts: np.ndarray) -> Regressors:
    """Each mode as it is, and times the cosine and the sine of the year. `starts` are months."""
    forecasts = state.forecasts_from(starts) @ state.modes
    targets = starts[:, None] + np.arange(1, forecasts.shape[1] + 1)
    values = _by_season(state.components @ state.modes, state.months)
    return Regressors(values, _by_season(forecasts, targets))


def delayed(state: ClimateState, starts: np.ndarray) -> Regressors:
    """Each component at each delay, and its fading means."""
    components, forecasts = state.components, state.forecasts_from(starts)
    rows, leads = starts - state.months[0], forecasts.shape[1]
    padded = np.pad(components, [(_MOST_DELAY_MONTHS, 0), (0, 0)])
    latest = padded[rows[:, None] + np.arange(1, _MOST_DELAY_MONTHS + 1)]
    paths = np.concatenate([latest, forecasts], 1)
    parts = [
        (padded[first : first + len(components)], paths[:, first : first + leads])
        for first in range(_MOST_DELAY_MONTHS + 1)
    ]
    for half_life in _HALF_LIVES_MONTHS:
        means = fading_mean(components, half_life)
        left = 0.5 ** (np.arange(1, leads + 1)[:, None] / half_life) * means[rows, None]
        added = fading_mean(forecasts.swapaxes(0, 1), half_life).swapaxes(0, 1)
        parts.append((means, left + added))
    return Regressors(*(np.concatenate(each, -1, dtype="f4") for each in zip(*parts, strict=True)))


def _by_season(values: np.ndarray, months: np.ndarray) -> np.ndarray:
    cycle = harmonics(2 * np.pi * (months % MONTHS_IN_YEAR) / MONTHS_IN_YEAR, 1)
    cycle *= np.sqrt([1, _SEASONAL_SHARE, _SEASONAL_SHARE])
    return (cycle[..., None] * values[..., None, :]).reshape(*months.shape, -1)
