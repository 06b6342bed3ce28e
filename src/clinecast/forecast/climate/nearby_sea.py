"""The box of a grid of sea surface temperature in which a place lies, and a forecast of it.

The box has a longer and less noisy past than most records, so it shows better how that sea
follows the climate. The local sea level was tried too, and added nothing.
"""

import numpy as np

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.predictor import FEWEST_YEARS, SEA_SURFACE_TEMPERATURE, Predictor
from clinecast.forecast.climate.anomalies import Departures
from clinecast.forecast.climate.own_past import OwnPast
from clinecast.forecast.climate.patterns import held_to_bounds
from clinecast.forecast.climate.regressors import Regressors, modes
from clinecast.forecast.climate.response import modal_slopes
from clinecast.forecast.climate.state import ClimateState

_REACH_DEG = 6
"""A coastal place may lie in a box that the grid takes for land."""


def nearest_boxes(grid: Predictor, lat_deg: np.ndarray, lon_deg: np.ndarray) -> np.ndarray:
    """For each place, the number of its box; -1 if none is within reach."""
    if grid.kind != SEA_SURFACE_TEMPERATURE or grid.lat_deg is None or grid.lon_deg is None:
        return np.full(len(lat_deg), -1)
    # No start reads a grid before these years are over.
    wet = ~np.isnan(grid.values[: FEWEST_YEARS * MONTHS_IN_YEAR]).all(0)
    cosines = _directions(lat_deg, lon_deg) @ _directions(grid.lat_deg[wet], grid.lon_deg[wet]).T
    # Rounded, so that a place midway between two boxes gets the same one in any block.
    nearest = cosines.round(9).argmax(1)
    within = cosines.max(1) > np.cos(np.radians(_REACH_DEG))
    return np.where(within, np.flatnonzero(wet)[nearest], -1)


def nearby_sea(
    grid: Predictor, boxes: np.ndarray, state: ClimateState, starts: np.ndarray
) -> Regressors:
    """The anomalies of `boxes`, and their forecasts from the numbered months `starts`.

    Where the grid is silent, a box follows the state. The box -1 is all zeros.
    """
    boxes, own_box = np.unique(boxes, return_inverse=True)
    values = grid.between(state.months[0], state.months[-1], boxes)
    values[:, boxes < 0] = np.nan
    fitted, leads = len(values) - MONTHS_IN_YEAR + 1, state.forecasts.shape[1]
    anomalies = Departures(values, state.months % MONTHS_IN_YEAR, fitted)
    anomalies.even_out()
    detrended, seen = held_to_bounds(anomalies.detrended()), anomalies.seen
    climate = modes(state, starts)
    slopes = modal_slopes(detrended[:fitted], seen[:fitted], climate.values[:fitted])
    followed = climate.values @ slopes
    rest = (detrended - followed) * seen
    of_rest = OwnPast(rest, seen, fitted, 1, leads).forecast(rest, starts - state.months[0])
    forecasts = climate.forecasts @ slopes + of_rest
    return Regressors((followed + rest)[:, own_box], forecasts[..., own_box])


def _directions(lat_deg: np.ndarray, lon_deg: np.ndarray) -> np.ndarray:
    """Unit vectors from the centre of the Earth."""
    lat, lon = np.radians(lat_deg, dtype=float), np.radians(lon_deg, dtype=float)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)
