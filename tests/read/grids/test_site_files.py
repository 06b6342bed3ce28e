"""Loggers, a file or a variable each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, open_record

DEGC = {"units": "degC"}


@pytest.fixture
def logger(netcdf):
    def write(name, degc=8.0, depth=None, days=range(20), lat=57.0, attrs=None, **changes):
        variables = {
            "time": ("time", np.array(days, float), {"units": "days since 2000-01-01"}),
            "lat": lat and ("", lat, {"units": "degrees_north"}),
            "lon": lat and ("", 164.0, {"units": "degree_west"}),
            "depth": depth and ("", depth, {"units": "m"}),
            "temp": ("time", np.full(len(days), degc), DEGC),
        }
        return netcdf(name, attrs, **{k: v for k, v in (variables | changes).items() if v})

    return write


def test_instruments_and_deployments_are_joined_at_their_own_depths(logger, tmp_path):
    logger("a.nc", 8, 14.0)
    logger("b.nc", 7, 15.0, np.arange(0, 20, 0.5), lat=57.001)
    logger("c.nc", 6, 14.0, range(20, 40), lat=57.01)
    record = open_record(tmp_path)
    assert_array_equal(record.depth, [14, 15])
    assert_array_equal(record.temperature[[0, 1, -1]], [[8, 7], [np.nan, 7], [6, np.nan]])
    assert record.lon == -164


@pytest.mark.parametrize(
    ("first", "second", "stations"),
    [
        ({}, {"lat": 57.1}, 2),
        ({"attrs": {"site_code": "M2"}}, {"attrs": {"site_code": "M-2"}, "lat": 57.1}, 1),
        ({"attrs": {"site_code": "M2"}}, {"attrs": {"site_code": "M2"}, "lat": 58.0}, 2),
        ({"attrs": {"site_code": "M2"}}, {"attrs": {"site_code": "M4"}}, 2),
        ({"lat": None}, {"lat": None}, 2),
        ({"lat": None}, {"lat": None, "days": range(20, 40)}, 1),
    ],
)
def test_files_are_one_station_only_if_they_show_it(logger, first, second, stations):
    record = open_record([logger("a.nc", 8, 5.0, **first), logger("b.nc", 7, 9.0, **second)])
    assert record.sizes.get("station", 1) == stations
    assert record.temperature.count() == 40


@pytest.mark.parametrize(("degc", "days"), [(8.05, range(20)), (12, range(19, 60))])
def test_a_twin_sensor_or_a_handover_is_not_averaged(logger, degc, days):
    record = open_record([logger("a.nc", 8, 5.0), logger("b.nc", degc, 5.0, days)])
    assert_array_equal(record.temperature[:20], 8)
    assert "Kept the temperature of a.nc" in record.notes


def test_sensors_that_disagree_at_one_depth_are_refused(logger):
    with pytest.raises(InputError, match=r"a\.nc and .*b\.nc"):
        open_record([logger("a.nc", 8, 5.0), logger("b.nc", 12, 5.0)])


@pytest.mark.parametrize(
    ("changes", "depth_m"),
    [
        ({}, 0),
        ({"attrs": {"instrument_nominal_depth": 35.0}}, 35),
        ({"attrs": {"geospatial_vertical_min": 7.5, "geospatial_vertical_max": 7.5}}, 7.5),
        ({"temp": ("time", np.full(20, 8.0), DEGC | {"sensor_depth": "2.5 m"})}, 2.5),
        ({"depth": 30.0, "PRES": ("time", np.linspace(30, 33, 20), {"units": "dbar"})}, 30),
        ({"height": ("", 10.0, {"units": "m", "standard_name": "height"})}, 0),
        ({"water_depth": ("", 70.0, {"units": "m"})}, 0),
    ],
)
def test_a_logger_lies_at_the_depth_that_its_file_states(logger, changes, depth_m):
    record = open_record(logger("a.nc", **changes))
    assert record.temperature.shape == (20, 1)
    assert record.depth == depth_m


def test_a_logger_whose_file_spans_depths_is_not_put_at_the_surface(logger):
    attrs = {"geospatial_vertical_min": 20.0, "geospatial_vertical_max": 80.0}
    with pytest.raises(InputError, match="20 to 80 m"):
        open_record(logger("a.nc", attrs=attrs))


def test_a_series_with_frost_and_no_word_of_water_is_not_the_sea(logger):
    with pytest.raises(InputError, match="nor any sign that it is of the sea"):
        open_record(logger("a.nc", temp=("time", np.linspace(-8, 25, 20), DEGC)))


def test_salinity_may_have_depths_of_its_own(netcdf):
    down = {"units": "m", "positive": "down"}
    path = netcdf(
        "OS.nc",
        TIME=("TIME", [0.0, 1.0], {"units": "days since 2000-01-01"}),
        DEPTH=("DEPTH", [1.0, 20, 40], down),
        DEPPSAL=("DEPPSAL", [1.0, 30], down),
        TEMP=("TIME DEPTH", [[9.0, 8, 7]] * 2, DEGC),
        PSAL=("TIME DEPPSAL", [[33.0, 34]] * 2),
    )
    record = open_record(path)
    assert_array_equal(record.temperature[0], [9, 8, np.nan, 7])
    assert_array_equal(record.salinity[0], [33, np.nan, 34, np.nan])


def test_a_variable_for_each_depth_gives_a_level_each(logger):
    chain = {f"temp_{m}m": ("time", np.full(20, 20.0 - m), DEGC) for m in (10, 2)}
    record = open_record(logger("a.nc", temp=None, sal_10m=("time", np.full(20, 35.0)), **chain))
    assert_array_equal(record.depth, [2, 10])
    assert_allclose(record.temperature[0], [18, 10])
    assert_allclose(record.salinity[0], [np.nan, 35])
