"""Values from the READMEs of the real files."""

import numpy as np
import pytest

from clinecast.read.grids.groups import whole_groups
from clinecast.read.grids.netcdf_zarr import open_netcdf
from clinecast.read.grids.times import read_times
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source


@pytest.mark.parametrize(
    ("name", "variable", "index", "expected"),
    [
        ("faults/julian_day.nc", "time", 0, "2020-01-01T06:00"),
        ("formats/downloads/sdn_ctd.nc", "TIME", 0, "2006-05-24T14:28"),
        ("formats/downloads/fig1.sst.nc", "time", -1, "2019-04-01T00:00"),
        ("formats/downloads/ersst/ersst.v5.200712.nc", "time", 0, "2007-12-01T00:00"),
        ("formats/downloads/ersst/ersst.v5.200802.nc", "time", 0, "2008-02-15T00:00"),
        ("formats/downloads/nc810300_pan.nc", "Date_Time", 0, "2010-01-15T12:00"),
    ],
)
def test_real_files_give_their_dates(real_data, name, variable, index, expected):
    (group,) = whole_groups(open_netcdf(Source(name, real_data / name)))
    assert read_times(group, variable, ReadOptions()).values[index] == np.datetime64(expected)
