"""Heights above the bed, against water that cools by 1 degC for each metre down."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

METRES, DEGC = {"units": "m"}, {"units": "degC"}
TIME = ("time", [0.0, 31.0], {"units": "days since 2004-01-15"})
HEIGHT_M = np.array([2.0, 7.0, 11.0])


@pytest.mark.parametrize("name", ["z", "H"])
def test_a_lake_model_stacks_layers_from_the_bed(netcdf, name):
    tops_m = np.array([[2, 4, 6, np.nan], [4, 10, 12, 14]])[..., None, None]
    depth_m = np.array([[5, 3, 1, np.nan], [12, 7, 3, 1]])[..., None, None]
    path = netcdf(
        "output.nc",
        time=TIME,
        lat=("lat", [43.0], {"units": "degrees_north"}),
        lon=("lon", [-89.0], {"units": "degrees_east"}),
        temp=("time z lat lon", 25 - depth_m, DEGC),
        **{name: ("time z lat lon", tops_m, METRES | {"long_name": "layer heights"})},
    )
    found = convert_input(path).temperature.squeeze().sel(depth=[0, 2, 5, 11])
    assert_allclose(found, [[24, 23, 20, np.nan], [24, 23, 20, 14]], atol=1e-4)


@pytest.fixture
def chain(netcdf):
    def write(attrs, name="z", datum_m=0, **others):
        axis = {name: (name, HEIGHT_M + datum_m, METRES | attrs)}
        temp = (f"time {name}", [13 + HEIGHT_M] * 2, DEGC)
        return netcdf("chain.nc", time=TIME, temp=temp, **axis, **others)

    return write


@pytest.mark.parametrize(
    ("height", "surface", "datum_m"),
    [("height above bed", "water depth", 0), ("elevation", "water level", 250)],
)
def test_heights_are_taken_from_the_surface(chain, height, surface, datum_m):
    level = ("time", np.array([11.9, 12.1]) + datum_m, METRES | {"long_name": surface})
    record = convert_input(chain({"long_name": height, "axis": "Z"}, datum_m=datum_m, wl=level))
    assert_allclose(record.depth, [1, 5, 10], atol=1e-3)
    assert_allclose(record.temperature.squeeze()[0], [24, 20, 15])


@pytest.mark.parametrize("attrs", [{"positive": "up"}, {"standard_name": "altitude"}])
@pytest.mark.parametrize("levels_m", [[np.nan, np.nan], [12.0, 20.0], [0.1, 0.2]])
def test_heights_with_no_steady_surface_above_them_are_refused(chain, attrs, levels_m):
    level = ("time", levels_m, METRES | {"long_name": "water level"})
    with pytest.raises(InputError, match="heights above the bed or a datum"):
        convert_input(chain(attrs, wl=level))


def test_a_depth_that_says_up_takes_the_users_word(chain):
    path = chain({"positive": "up"}, "depth")
    with pytest.raises(InputError, match="is wrong") as refusal:
        convert_input(path)
    assert_allclose(convert_input(path, **refusal.value.remedy).depth, HEIGHT_M)


def test_an_assumed_depth_that_is_upside_down_is_refused(chain):
    with pytest.raises(InputError, match=r"9\.0 degC warmer at the bottom"):
        convert_input(chain({}))
    with pytest.raises(InputError, match="lighter at the bottom"):
        convert_input(chain({}, salinity=("time z", [[35.0] * 3] * 2)))
    assert convert_input(chain({}), names={"depth": "z"}).temperature.count() == 6


def test_salt_may_hold_warm_water_down(chain):
    path = chain({}, salinity=("time z", [[20.0, 30.0, 35.0]] * 2))
    assert_allclose(convert_input(path).depth, HEIGHT_M)


def test_a_table_that_is_upside_down_is_refused(table):
    rows = [f"2016-07-12,{z},{10 + z}" for z in range(1, 12)]
    with pytest.raises(InputError, match="warmer at the bottom"):
        convert_input(table("\n".join(["Date,z (m),Temperature", *rows])))


def test_a_logger_above_the_bed_is_not_at_the_surface(netcdf):
    logger = {
        "time": TIME,
        "temp": ("time", [10.0, 11.0], DEGC),
        "hab": ("", 1.0, METRES | {"long_name": "sensor height above bed"}),
    }
    with pytest.raises(InputError, match="heights above the bed"):
        convert_input(netcdf("a.nc", **logger))
    floor = ("", 30.0, METRES | {"standard_name": "sea_floor_depth_below_sea_surface"})
    assert convert_input(netcdf("b.nc", **logger, floor=floor)).depth.values.tolist() == [29]


def test_depths_are_preferred_to_the_numbers_of_their_levels(grid):
    z = ("k", [-5.0, -50.0], METRES | {"standard_name": "depth", "positive": "up"})
    path = grid(
        depth=None,
        k=("k", [0, 1], {"axis": "Z"}),
        Z=z,
        temp=("time k lat lon", np.full((1, 2, 2, 3), 10.0), DEGC),
    )
    assert convert_input(path).depth.values.tolist() == [5, 50]
