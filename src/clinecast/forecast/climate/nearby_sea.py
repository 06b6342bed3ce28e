"""The boxes of a grid of sea surface temperature around a place, and a forecast of them.

A box has a longer and less noisy past than most records, so it shows better how that sea
follows the climate. The local sea level adds nothing, so it is not read.
"""

import numpy as np

from clinecast.core.months import MONTHS_IN_YEAR
from clinecast.core.predictor import FEWEST_YEARS, SEA_SURFACE_TEMPERATURE, Predictor
from clinecast.core.track import EARTH_RADIUS_KM, position_km
from clinecast.forecast.climate.climate_state import ClimateState
from clinecast.forecast.climate.components import clipped
from clinecast.forecast.climate.own_past import OwnPast
from clinecast.forecast.climate.regressors import Regressors, modes
from clinecast.forecast.climate.response import modal_slopes
from clinecast.forecast.climate.seasonal_anomalies import SeasonalAnomalies

_REACH_DEG = 6
"""A coastal place may lie in a box that the grid takes for land."""


def box_weights(grid: Predictor, lat_deg: np.ndarray, lon_deg: np.ndarray) -> np.ndarray:
    """On (box, place). They fall smoothly with distance, so that no box's edge shows on a map.

    All are zero for a place with no box in reach, and for a predictor that is not of SST.
    """
    if grid.kind != SEA_SURFACE_TEMPERATURE or grid.lat_deg is None or grid.lon_deg is None:
        return np.zeros((0, len(lat_deg)), np.float32)
    # No start reads a grid before these years are over.
    wet = ~np.isnan(grid.values[: FEWEST_YEARS * MONTHS_IN_YEAR]).all(0)
    places, own_place = np.unique(np.stack([lon_deg, lat_deg]), axis=1, return_inverse=True)
    boxes_km = position_km(grid.lon_deg.astype(float), grid.lat_deg.astype(float))
    cosines = boxes_km @ position_km(*places.astype(float)).T / EARTH_RADIUS_KM**2
    weights = np.fmax(cosines - np.cos(np.radians(_REACH_DEG)), 0) ** 2 * wet[:, None]
    weights /= weights.sum(0).clip(min=np.finfo(float).tiny)
    return np.asarray(weights.astype(np.float32)[:, own_place.ravel()])


def nearby_sea(
    grid: Predictor, weights: np.ndarray, state: ClimateState, starts: np.ndarray
) -> Regressors:
    """Each place's mean of the boxes' anomalies, and its forecasts from the months `starts`.

    Where the grid is silent, a box follows the state.
    """
    boxes = np.flatnonzero(weights.any(1))
    values = grid.between(state.months[0], state.months[-1], boxes)
    fitted, leads = len(values) - MONTHS_IN_YEAR + 1, state.forecasts.shape[1]
    anomalies = SeasonalAnomalies(values, state.months % MONTHS_IN_YEAR, fitted)
    anomalies.standardise()
    detrended, seen = clipped(anomalies.detrended()), anomalies.seen
    climate = modes(state, starts)
    slopes = modal_slopes(detrended[:fitted], seen[:fitted], climate.values[:fitted])
    followed = climate.values @ slopes
    rest = (detrended - followed) * seen
    of_rest = OwnPast(rest, seen, fitted, 1, leads).forecast(rest, starts - state.months[0])
    forecasts = climate.forecasts @ slopes + of_rest
    return Regressors((followed + rest) @ weights[boxes], forecasts @ weights[boxes])
