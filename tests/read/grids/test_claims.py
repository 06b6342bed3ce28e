"""Dates and places against what a file says of itself."""

import numpy as np
import pytest

from clinecast import InputError, open_record

YEAR = {"time_coverage_start": "2001-01-01T00:00:00Z", "time_coverage_end": "2001-12-31T00:00:00Z"}
ONE_DAY = {"time_coverage_start": "19990101T000000Z", "time_coverage_end": "19990102T000000Z"}


@pytest.mark.parametrize(
    ("days", "attrs"),
    [
        (range(365), YEAR),
        (range(100, 130), YEAR),
        ([200], YEAR),
        (range(900), YEAR),
        (range(380), YEAR),
        (range(300, 500), YEAR),
        (range(30), ONE_DAY),
        (range(400, 500), YEAR | {"history": "ncks -d time,400,499\nncrcat a.nc b.nc"}),
        (range(30), {"time_coverage_start": "unknown", "time_coverage_end": "present"}),
    ],
)
def test_cut_and_joined_files_keep_old_attributes_honestly(grid, days, attrs):
    assert open_record(grid(days=days, attrs=attrs)).sizes["time"] == len(days)


@pytest.mark.parametrize("days", [range(-13, 352), range(3000, 3100), [-500]])
def test_dates_that_the_coverage_contradicts_are_refused(grid, days):
    path = grid(days=days, attrs=YEAR)
    with pytest.raises(InputError, match="2001-01-01 to 2001-12-31, as its time_coverage"):
        open_record(path)
    assert open_record(path, units={"time": "days since 2001-01-14"}).sizes["time"] == len(days)


def test_a_time_series_that_crosses_an_ocean_is_refused(netcdf):
    path = netcdf(
        "a.nc",
        {"featureType": "timeSeriesProfile"},
        time=("time", np.arange(30.0), {"units": "days since 2000-01-01"}),
        depth=("depth", [5.0, 50], {"units": "m"}),
        lat=("time", np.linspace(10, 15, 30), {"units": "degrees_north"}),
        lon=("time", np.linspace(10, 15, 30), {"units": "degrees_east"}),
        temp=("time depth", np.full((30, 2), 9.0), {"units": "degC"}),
    )
    with pytest.raises(InputError, match="featureType timeSeriesProfile"):
        open_record(path)
