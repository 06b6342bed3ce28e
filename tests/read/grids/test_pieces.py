"""Look-alikes of what each ocean model writes."""

import gsw
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, open_record
from clinecast.core.record import temperature_kind

TZYX = "time depth lat lon"


def full(value, dtype="f4", times=1):
    return np.full((times, 2, 2, 3), value, dtype)


def days(record):
    return record.time.values.astype("datetime64[D]").astype(str).tolist()


def test_hycom_is_unpacked_and_its_forecast_hour_is_not_taken_for_time(grid):
    packing = {"scale_factor": 0.001, "add_offset": 20.0, "_FillValue": np.int16(-30000)}
    stored = full(-5000, "i2")
    stored[0, 1, 0, 0] = -30000
    path = grid(
        temp=None,
        time=("time", [24.0], {"units": "hours since 2000-01-01 00:00:00", "axis": "T"}),
        tau=("time", [0.0], {"units": "hours since analysis"}),
        water_temp=(
            TZYX,
            stored,
            packing | {"units": "degC", "standard_name": "sea_water_temperature"},
        ),
        water_temp_bottom=(
            "time lat lon",
            stored[:, 0],
            {"standard_name": "sea_water_temperature"},
        ),
        salinity=(TZYX, full(15000, "i2"), packing | {"units": "psu"}),
    )
    record = open_record(path)
    assert days(record) == ["2000-01-02"]
    assert_allclose(record.temperature[0, :, 0, 0], [15, np.nan])
    assert_allclose(record.salinity, 35)
    assert temperature_kind(record) == "in_situ"


@pytest.mark.parametrize("with_bounds", [True, False])
def test_pop_means_are_stamped_at_their_end_in_centimetres(netcdf, with_bounds):
    dims, degrees = "time z_t nlat nlon", np.arange(6.0).reshape(2, 3)
    time = {"units": "days since 0000-01-01 00:00:00", "calendar": "noleap", "bounds": "time_bound"}
    start = 365.0 * 1990
    bounds = {"time_bound": ("time d2", start + np.array([[0, 31], [31, 59]]))}
    temperature = full(12, times=2)
    temperature[:, 1, 0, 0] = 9.96921e36
    path = netcdf(
        "pop.h.nc",
        time=("time", start + np.array([31, 59]), time),
        z_t=("z_t", [500.0, 1500.0], {"units": "centimeters", "positive": "down"}),
        ULAT=("nlat nlon", degrees + 0.5, {"units": "degrees_north"}),
        TLAT=("nlat nlon", degrees, {"units": "degrees_north"}),
        TLONG=("nlat nlon", degrees + 300, {"units": "degrees_east"}),
        TEMP=(dims, temperature, {"long_name": "Potential Temperature", "units": "degC"}),
        SALT=(dims, full(35, times=2), {"units": "gram/kilogram", "scale_factor": 0.001}),
        **(bounds if with_bounds else {}),
    )
    record = open_record(path)
    assert [day[:7] for day in days(record)] == ["1990-01", "1990-02"]
    assert_array_equal(record.depth, [5, 15])
    assert_array_equal(record.lat, degrees)
    assert_allclose(record.salinity, 35)
    assert record.temperature.isnull().sum() == 2
    assert temperature_kind(record) == "potential"


def test_godas_has_a_file_a_variable_in_kelvin_and_kilograms(grid, tmp_path):
    level = {"depth": None, "level": ("level", [5.0, 15.0], {"units": "m", "axis": "Z"})}
    dims = "time level lat lon"
    grid("pottmp.nc", temp=None, pottmp=(dims, full(288.15), {"units": "K"}), **level)
    grid("salt.nc", temp=None, salt=(dims, full(0.035), {"units": "kg/kg"}), **level)
    grid("sshg.nc", temp=None, sshg=("time lat lon", full(0)[0, :1], {"units": "m"}))
    record = open_record(tmp_path)
    assert_allclose(record.temperature, 15, atol=1e-4)
    assert_allclose(record.salinity, 35, atol=1e-4)
    assert "Skipped sshg.nc" in record.notes


def test_mom_prefers_true_positions_to_nominal_axes(netcdf):
    dims, true_lat = "time st_ocean yt_ocean xt_ocean", [[70.0, 71, 72], [73, 74, 75]]
    path = netcdf(
        "ocean_month.nc",
        time=("time", [45.0], {"units": "days since 1980-01-01", "calendar_type": "JULIAN"}),
        st_ocean=("st_ocean", [5.0, 15.0], {"units": "meters", "cartesian_axis": "Z"}),
        yt_ocean=("yt_ocean", [70.0, 71.0], {"units": "degrees_N"}),
        xt_ocean=("xt_ocean", [-279.0, -278, -277], {"units": "degrees_E"}),
        geolat_t=("yt_ocean xt_ocean", true_lat, {"units": "degrees_N"}),
        geolon_t=("yt_ocean xt_ocean", np.full((2, 3), -279.0), {"units": "degrees_E"}),
        temp=(dims, full(275.15), {"units": "degrees K", "long_name": "Conservative temperature"}),
    )
    record = open_record(path)
    assert days(record) == ["1980-02-15"]
    assert_array_equal(record.lat, true_lat)
    assert_allclose(record.temperature, 2, atol=1e-4)
    assert temperature_kind(record) == "conservative"


def test_en4_is_not_confused_by_its_uncertainties(grid):
    about = {"units": "K", "standard_name": "sea_water_potential_temperature"}
    path = grid(
        temp=None,
        temperature=(TZYX, full(280.15), about),
        temperature_uncertainty=(TZYX, full(0.5), about),
    )
    assert_allclose(open_record(path).temperature, 7, atol=1e-4)


def test_absolute_salinity_becomes_practical(grid):
    absolute = gsw.SA_from_SP(35.0, 5.0, 175.0, 40.0)
    about = {"units": "g/kg", "standard_name": "sea_water_absolute_salinity"}
    record = open_record(grid(so=(TZYX, full(absolute), about)))
    assert record.salinity[0, 0, 0, 0] == pytest.approx(35, abs=1e-4)


def test_zeros_are_land_only_where_the_water_would_be_fresh_too(grid):
    temperature, salinity = full(3), full(34)
    temperature[0, 0, 0, :2] = salinity[0, 0, 0, 0] = 0
    path = grid(temp=(TZYX, temperature, {"units": "degC"}), salt=(TZYX, salinity))
    record = open_record(path)
    assert_array_equal(record.temperature[0, 0, 0], [np.nan, 0, 3])
    assert_array_equal(record.salinity[0, 0, 0], [np.nan, 34, 34])


def test_without_salinity_land_is_zero_to_the_bottom_and_from_the_start(grid):
    temperature = full(3, times=2)
    temperature[:, :, 0, 0] = temperature[:, 0, 0, 1] = temperature[1, :, 0, 2] = 0
    record = open_record(grid(days=(14, 45), temp=(TZYX, temperature, {"units": "degC"})))
    assert_array_equal(record.temperature[1, 0, 0], [np.nan, 0, 0])


@pytest.mark.parametrize("fill", [9.96921e36, -999.0, 1e20, 99.99, -9.99])
def test_undeclared_fill_values_are_gaps(grid, fill):
    temperature = full(3)
    temperature[0, 0, 0, 0] = fill
    record = open_record(grid(temp=(TZYX, temperature, {"units": "degC"})))
    assert record.temperature.isnull().sum() == 1


def test_upward_axes_and_swapped_dimensions_are_put_right(grid):
    values = np.arange(12, dtype="f4").reshape(3, 2, 2, 1) + 1
    path = grid(
        depth=("depth", [-50.0, -5.0], {"units": "m", "positive": "up"}),
        temp=("lon lat depth time", values, {"units": "degC"}),
    )
    record = open_record(path)
    assert record.temperature.dims == ("time", "depth", "lat", "lon")
    assert_array_equal(record.depth, [5, 50])
    assert_array_equal(record.temperature, values.T[:, ::-1])


def test_pressure_levels_become_depths(grid):
    levels = {"depth": None, "pres": ("depth", [10.0, 1000.0], {"units": "decibar"})}
    assert_allclose(open_record(grid(**levels)).depth, [9.92, 989.9], atol=0.05)


@pytest.mark.parametrize(
    ("numbers", "units", "calendar", "expected"),
    [
        ([0, 1, 13], "months since 2001-01-01", None, ["2001-01-01", "2001-02-01", "2002-02-01"]),
        ([0.5, 13.5], "months since 1960-01", "360_day", ["1960-01-16", "1961-02-15"]),
        ([57, 58, 59, 60], "days since 2001-1-1", "360_day", ["2001-02-28"] * 3 + ["2001-03-01"]),
        ([59], "days since 2000-01-01", "365_day", ["2000-03-01"]),
        ([17067072], "hours since 1-1-1 00:00:0.0", "standard", ["1948-01-01"]),
        ([1], "days since 2000-01-01 00:00:00 +09:00", None, ["2000-01-01"]),
        ([86400], "seconds since 2500-01-01", "360.0 days in every year", ["2500-01-02"]),
    ],
)
def test_times_of_any_calendar_become_real_dates(grid, numbers, units, calendar, expected):
    attrs = {"units": units} | ({"calendar": calendar} if calendar else {})
    record = open_record(grid(days=numbers, time=("time", np.array(numbers, float), attrs)))
    assert days(record) == expected


def test_times_with_no_date_need_an_origin(grid):
    path = grid(time=("time", [86400.0], {"units": "second"}))
    with pytest.raises(InputError, match="`origin="):
        open_record(path)
    assert "time" not in open_record(path, dated=False).coords
    assert days(open_record(path, origin="1990-01-01")) == ["1990-01-02"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"temp": (TZYX, full(10), {"units": "W m-2"})}, "temp.*'W m-2'"),
        ({"temp": (TZYX, full(283))}, "temp.*near 283"),
        ({"temp": (TZYX, full(283), {"units": "degC"})}, "near 283"),
        ({"temp": (TZYX, full(10), {"units": "K"})}, "near -263"),
        ({"salt": (TZYX, full(0.035), {"units": "psu"})}, "salt.*kg/kg"),
        ({"depth": ("depth", [1.0, 2.0], {"units": "layer"})}, "'layer'"),
        ({"depth": None, "lev": ("depth", [1.0, 2.0])}, "lev.*unit"),
        ({"depth": None}, "depth or pressure for temp, found none along depth"),
        ({"temp": ("member " + TZYX, [full(10)] * 2, {"units": "degC"})}, r"member \(2\)"),
        ({"temp": None, "v7": (TZYX, full(10), {"units": "degC"})}, "names=.*'v7'"),
    ],
)
def test_what_would_need_a_guess_is_refused_by_name(grid, changes, words):
    with pytest.raises(InputError, match=rf"grid\.nc.*{words}"):
        open_record(grid(**changes))


def test_the_user_can_name_a_variable_and_state_its_unit(grid):
    path = grid(T2=(TZYX, full(50)))
    record = open_record(path, names={"temperature": "T2"}, units={"temperature": "degF"})
    assert_allclose(record.temperature, 10, atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"decode_cf": False}, {"chunks": {}}])
def test_a_dataset_reads_as_its_file_does(grid, options):
    time = ("time", [14.0, 44.0], {"units": "days since 2001-01-01", "calendar": "360_day"})
    path = grid(days=(0, 1), time=time, temp=(TZYX, full(7, "i2", 2), {"scale_factor": 0.5}))
    with xr.open_dataset(path, **options) as dataset:
        xr.testing.assert_equal(open_record(dataset), open_record(path))


def test_soda_counts_from_a_date_with_a_named_month(grid):
    time = ("time", [3240.0], {"units": "days since 1-Jan-2000 00:00:0.0"})
    temp, salt = (TZYX, full(12), {"units": "deg. C"}), (TZYX, full(35), {"units": "ppt"})
    record = open_record(grid(time=time, temp=temp, salt=salt))
    assert days(record) == ["2008-11-14"]
    assert (record.temperature == 12).all() and (record.salinity == 35).all()


def test_a_scale_that_turns_a_mass_fraction_into_grams_is_applied(grid):
    salt = (TZYX, full(0.035), {"units": "gram/kilogram", "scale_factor": 1000.0})
    assert_allclose(open_record(grid(SALT=salt)).salinity, 35, atol=1e-4)
