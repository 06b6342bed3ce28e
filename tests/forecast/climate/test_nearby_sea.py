import numpy as np

from clinecast.core.predictor import SEA_SURFACE_TEMPERATURE, Predictor
from clinecast.forecast.climate.nearby_sea import box_weights


def test_no_edge_of_a_box_shows_and_far_places_have_none():
    boxes = np.zeros(3), np.array([3.0, 9.0, 15.0])
    grid = Predictor("synthetic", SEA_SURFACE_TEMPERATURE, np.ones((120, 3)), 0, *boxes)
    lon = np.linspace(3, 15, 121)
    weights = box_weights(grid, 0 * lon, lon)
    np.testing.assert_allclose(weights.sum(0), 1, atol=1e-6)
    np.testing.assert_allclose(weights[:, 30], [0.5, 0.5, 0], atol=1e-6)
    assert abs(np.diff(weights)).max() < 0.03
    assert not box_weights(grid, np.array([20.0, np.nan]), np.array([9.0, np.nan])).any()
