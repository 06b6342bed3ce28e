import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.engine.places import Places, boxes, place_numbers


def grid(shape, **coords):
    values = np.zeros((1, 1, *shape), "f4")
    return xr.Dataset({"temperature": (("time", "depth", "y", "x"), values)}, coords)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(1, 100))
def test_boxes_hold_every_place_once_and_in_order(rows, columns, most):
    places = Places(grid((rows, columns)), MonthAxis(0, 1))
    parts = [place_numbers(places.sizes, box) for box in boxes(places.cuts(most)).values()]
    assert np.concatenate(parts).tolist() == list(range(rows * columns))
    assert max(map(len, parts)) <= most


@pytest.mark.parametrize("lon", [[10, 11, 12], [179, -180, -179], [5]])
def test_a_cell_at_60_degrees_has_half_the_area_of_one_at_the_equator(lon):
    places = Places(grid((3, len(lon)), lat=("y", [0, 30, 60]), lon=("x", lon)), MonthAxis(0, 1))
    area = places.block(np.arange(places.count)).area.reshape(3, -1)
    np.testing.assert_allclose(area / area[0, 0], np.cos(np.radians([[0], [30], [60]])) + 0 * area)


def test_a_turned_and_stretched_grid_is_weighed_by_its_cells():
    along, across = np.meshgrid([0.0, 0.01, 0.02, 0.05, 0.08], [0.0, 0.01])
    lat, lon = (("y", "x"), along + across), (("y", "x"), along - across)
    area = Places(grid((2, 5), lat=lat, lon=lon), MonthAxis(0, 1)).block(np.arange(5)).area
    np.testing.assert_allclose(area / area[0], [1, 1, 2, 3, 3], rtol=1e-4)
