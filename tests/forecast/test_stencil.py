import numpy as np
import pytest

from clinecast.forecast.engine.stencil import Stencil
from clinecast.forecast.panel import NO_CELL


def stencil_of(lat, lon):
    return Stencil(*np.meshgrid(lat, lon, indexing="ij"))


@pytest.mark.parametrize(
    ("spacing_deg", "size", "cells"), [(2, 40, 3), (1 / 12, 40, 5), (0.01, 40, 10), (2, 5, 1)]
)
def test_cells_lie_50_km_or_three_cells_apart_if_the_grid_has_room(spacing_deg, size, cells):
    line = spacing_deg * (np.arange(size) - size / 2)
    assert stencil_of(line, line).cells_apart == [cells, cells]


def test_a_corner_has_two_sides():
    sides = stencil_of(np.arange(12.0), np.arange(20.0)).sides(np.array([0]))
    assert sides.ravel().tolist() == [NO_CELL, 3 * 20, NO_CELL, 3]


@pytest.mark.parametrize("first_deg", [0, -180, 100])
def test_a_global_grid_has_no_seam(first_deg):
    lon = (first_deg + np.arange(0, 360, 10.0)) % 360
    assert stencil_of([0.0], lon).sides(np.array([0])).ravel().tolist() == [NO_CELL, NO_CELL, 33, 3]
    assert not any(stencil_of([0.0], lon[:-1]).wraps)


def test_cells_without_positions_have_sides_too():
    assert Stencil(*np.full((2, 16, 16), np.nan)).cells_apart == [3, 3]


def test_the_same_cells_stand_around_however_a_grid_is_stored():
    lat, lon = np.arange(-10.0, 14, 2), np.arange(160.0, 200, 2)
    rng = np.random.default_rng(0)
    rows, columns = rng.permutation(len(lat)), rng.permutation(len(lon))
    original = (rows[:, None] * len(lon) + columns).ravel()
    shuffled = stencil_of(lat[rows], (lon[columns] + 180) % 360 - 180).sides(np.arange(240))
    found = np.where(shuffled == NO_CELL, NO_CELL, original[shuffled])
    np.testing.assert_array_equal(found, stencil_of(lat, lon).sides(original))


def test_a_column_repeated_at_360_degrees_counts_once():
    sides = stencil_of([0.0], np.arange(0, 361, 10.0)).sides(np.array([0, 36, 35]))
    assert sides[2:].T.tolist() == [[33, 3], [33, 3], [32, 2]]
