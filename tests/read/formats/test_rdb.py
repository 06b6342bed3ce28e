import numpy as np
import pytest
from numpy.testing import assert_array_equal

from clinecast import InputError, open_record

RDB = """# Data provided for site 01646500
agency_cd site_no datetime tz_cd 7_00010 7_00010_cd 8_{} 8_cd
5s 15s 20d 6s 14n 10s 14n 10s
USGS 01646500 2020-03-08_01:00 EST 5.5 A 20 A
USGS 01646500 2020-03-08_03:00 EDT Eqp P 21 A
USGS 01646500 2020-03-08_04:00 EDT 6.5 P 22 A
""".replace(" ", "\t").replace("8_0", "8 0")


def test_single_values_across_a_change_of_zone(table):
    record = open_record(table(RDB.format("00480"), "uv.rdb"))
    assert_array_equal(record.time, np.arange("2020-03-08T06", "2020-03-08T09", dtype="M8[h]"))
    assert_array_equal(record.temperature.squeeze(), [5.5, np.nan, 6.5])
    assert_array_equal(record.salinity.squeeze(), [20, 21, 22])
    assert_array_equal(record.station, ["01646500"])


def test_one_of_two_sensors_must_be_chosen(table):
    path = table(RDB.format("00010"))
    with pytest.raises(InputError, match="7_00010, 8_00010"):
        open_record(path)
    record = open_record(path, names={"temperature": "8_00010"})
    assert_array_equal(record.temperature.squeeze(), [20, 21, 22])
