import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clinecast import InputError, open_record


@pytest.mark.parametrize("east", [-170, 190])
def test_a_box_may_cross_the_date_line(grid, east):
    assert_array_equal(open_record(grid(), region=(170, east, -90, 90)).lon, [175, -175])


def test_a_box_over_the_seam_of_a_global_grid_is_one_piece(grid):
    path = grid(degc=[1, 2, 3], lon=("lon", [5.0, 180.0, 355.0], {"units": "degrees_east"}))
    record = open_record(path, region=(-10, 10, 40, 40))
    assert_array_equal(record.lon, [-5, 5])
    assert_array_equal(record.temperature[0, 0], [[3, 1]])


def test_a_curvilinear_grid_keeps_only_the_cells_in_the_box(grid):
    path = grid(
        lat=None,
        lon=None,
        nav_lat=("lat lon", [[0.0, 1, 2], [1, 2, 3]]),
        nav_lon=("lat lon", [[0.0, 1, 2], [0, 1, 2]]),
    )
    record = open_record(path, region=(0, 2, 0, 1))
    assert_array_equal(record.temperature[0, 0], [[10, 10], [10, np.nan]])


def test_a_period_takes_its_last_month_whole(grid):
    record = open_record(grid(days=[0, 31, 58.9, 59]), period=("2001-02", "2001-02"), depth=(0, 5))
    assert dict(record.sizes) == {"time": 2, "depth": 1, "lat": 2, "lon": 3}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"region": (40, 41, 0, 10)}, "lat 40 to 41"),
        ({"region": (0, 10, 50, 40)}, "south below north"),
        ({"period": (1990, 1991)}, "2001-01-15"),
        ({"period": ("soon", "later")}, "`period`"),
        ({"depth": (60, 70)}, "depth 5 to 50"),
        ({"step": 4}, "1, 2 or 3"),
        ({"names": {"colour": "x"}}, "temperature, salinity"),
    ],
)
def test_an_empty_or_senseless_cut_says_why(grid, options, words):
    with pytest.raises(InputError, match=words):
        open_record(grid(), **options)
