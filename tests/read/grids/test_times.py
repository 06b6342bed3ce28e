"""Time as netCDF files really store it. Day numbers are the published ones of each convention."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from clinecast import InputError, open_record
from clinecast.read.grids.stored import Stored
from clinecast.read.grids.times import read_times
from clinecast.read.reading import ReadOptions

JULIAN = "days since -4713-01-01T00:00:00Z"


def read(values, attrs, file_attrs=None, options=None, **others):
    variables = {"time": xr.Variable("time", np.array(values), attrs), **others}
    times = read_times(
        Stored("f.nc", variables, file_attrs or {}), "time", options or ReadOptions()
    )
    return None if times is None else times.values.astype("M8[m]").astype(str).tolist()


@pytest.mark.parametrize(
    ("number", "attrs", "expected"),
    [
        (2458850.25, {"units": JULIAN, "calendar": "julian"}, "2020-01-01T06:00"),
        (2458850.25, {"units": JULIAN}, "2020-01-01T06:00"),
        (2451545.0, {"units": "days since -4713-01-01 12:00:00"}, "2000-01-01T12:00"),
        (2451545.0, {"units": "days since -4712-01-01 12:00:00"}, "2000-01-01T12:00"),
        (2451545.0, {"units": "Julian days"}, "2000-01-01T12:00"),
        (2440000, {"units": "True Julian Day"}, "1968-05-23T00:00"),
        (51544.5, {"units": "days", "long_name": "Modified Julian Day"}, "2000-01-01T12:00"),
        (1.5, {"units": "Julian days (UTC) since 1950-01-01"}, "1950-01-02T12:00"),
        (730486.5, {"units": "days since 0000-01-01 00:00:00"}, "2000-01-01T12:00"),
        (730486, {"units": "days since 0000-00-00"}, "2000-01-01T00:00"),
        (730486, {"units": "days since 00-Jan-0000"}, "2000-01-01T00:00"),
        (730486, {"units": "days", "long_name": "MATLAB datenum"}, "2000-01-01T00:00"),
        (
            730485,
            {"units": "days since 0000-01-01", "calendar": "proleptic_gregorian"},
            "2000-01-01T00:00",
        ),
        (730000, {"units": "days since 0000-01-01", "calendar": "noleap"}, "2000-01-01T00:00"),
        (2001.2, {"units": "decimal year"}, "2001-03-15T00:00"),
        (2001.083, {"units": "years"}, "2001-02-01T00:00"),
        (2001.08, {"long_name": "Year"}, "2001-02-01T00:00"),
        (20010315.75, {"units": "day as %Y%m%d.%f"}, "2001-03-15T18:00"),
        (200103, {"units": "month as %Y%m.%f"}, "2001-03-01T00:00"),
        (20010315, {"units": "YYYYMMDD"}, "2001-03-15T00:00"),
        (2001031518, {}, "2001-03-15T18:00"),
        (20010315183000, {"units": "yyyymmddHHMMSS"}, "2001-03-15T18:30"),
        (946684800, {"units": "s", "long_name": "Unix time"}, "2000-01-01T00:00"),
        (36526, {"long_name": "Excel date"}, "2000-01-01T00:00"),
        (31, {"units": "days", "time_origin": "01-JAN-1900 00:00:00"}, "1900-02-01T00:00"),
        (1, {"units": "days_since_1900-01-01"}, "1900-01-02T00:00"),
        (2, {"units": "weeks since 2000-01-01"}, "2000-01-15T00:00"),
        ("2001-03-15T18:30:00Z", {}, "2001-03-15T18:30"),
        (b"2001-03-15_18:30:00", {}, "2001-03-15T18:30"),
    ],
)
def test_each_convention_gives_its_published_date(number, attrs, expected):
    assert read([number], attrs) == [expected]


@pytest.mark.parametrize(
    ("numbers", "attrs"),
    [
        ([20010315.0], {"units": "seconds"}),
        ([2419200.0, 2505600.0], {}),
        ([730800.0, 734400.0], {}),
        ([1900.0, 1901.0], {}),
        ([45.5], {"units": "Julian day"}),
        ([20011345], {}),
        ([6.0], {"units": "hours since analysis"}),
    ],
)
def test_numbers_that_only_look_like_dates_stay_undated(numbers, attrs):
    assert read(numbers, attrs) is None


def test_epic_adds_its_milliseconds():
    time2 = xr.Variable("time", [0, 45_000_000], {"units": "msec since 0:00 GMT"})
    times = read([2440000, 2440001], {"units": "True Julian Day"}, time2=time2)
    assert times == ["1968-05-23T00:00", "1968-05-24T12:30"]


def test_text_in_characters_is_joined():
    characters = np.array([list("2001-03-15"), list("2001-04-15")], "S1")
    stored = Stored("f.nc", {"Times": xr.Variable(("time", "length"), characters)}, {})
    times = read_times(stored, "Times", ReadOptions())
    assert times.dims == ("time",) and str(times.values[1]) == "2001-04-15T00:00:00"


def test_text_that_reads_two_ways_needs_its_order():
    with pytest.raises(InputError, match=r"f\.nc.*01/02/2001"):
        read(["01/02/2001"], {})
    assert read(["01/02/2001"], {}, options=ReadOptions(dates="mdy")) == ["2001-01-02T00:00"]


def test_a_calendar_that_the_times_contradict_is_set_aside():
    months = pd.date_range("2018-01-01", periods=6, freq="MS")
    seconds = (months - pd.Timestamp(0)).total_seconds()
    attrs = {"units": "seconds since 1970-01-01", "calendar": "360_day"}
    assert read(seconds, attrs)[-1] == "2018-06-01T00:00"
    claim = dict.fromkeys(["time_coverage_start", "time_coverage_end"], "2018-01-01T00:00:00Z")
    assert read(seconds[:1], attrs, claim) == ["2018-01-01T00:00"]
    assert read(np.arange(6) * 30 * 86400, attrs)[-1] == "1970-06-01T00:00"


def test_files_whose_calendars_differ_join(grid, tmp_path):
    old = {"units": "minutes since 2007-12-01 00:00", "calendar": "360_day"}
    grid("a.nc", time=("time", [0.0], old))
    grid("b.nc", time=("time", [56247.0], {"units": "days since 1854-01-15 00:00"}))
    assert open_record(tmp_path).time.dt.month.values.tolist() == [12, 1]


@pytest.mark.filterwarnings("ignore")
def test_julian_days_that_xarray_has_decoded_read_as_their_file_does(grid):
    path = grid(time=("time", [2458850.25], {"units": JULIAN, "calendar": "julian"}))
    assert str(open_record(xr.load_dataset(path)).time.values[0]).startswith("2020-01-01T06")


@given(st.dates(pd.Timestamp("1801").date(), pd.Timestamp("2199").date()))
def test_conventions_agree_with_pandas_and_python(day):
    expected = [f"{day}T00:00"]
    assert read([pd.Timestamp(day).to_julian_date()], {"units": "Julian days"}) == expected
    assert read([day.toordinal() + 366], {"units": "datenum"}) == expected
    assert read([int(f"{day:%Y%m%d}")], {"units": "yyyymmdd"}) == expected


def test_decoded_dates_keep_their_own_calendar():
    dates = xr.date_range("2001-06-15", periods=1, calendar="360_day", use_cftime=True)
    time = xr.Variable("time", np.array(dates), encoding={"units": "days since 1900-01-01"})
    times = read_times(Stored("f.nc", {"time": time}, {}), "time", ReadOptions())
    assert times.values[0] == np.datetime64("2001-06-15")
