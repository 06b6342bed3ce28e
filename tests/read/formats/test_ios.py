import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

SYNTHETIC_CAST = """*2018/06/22 09:04:04.93
*IOS HEADER VERSION 2.0      2016/04/28
*FILE
    START TIME          : PST 2017/02/06 08:00:00.000
    NUMBER OF RECORDS   : 3
    $TABLE: CHANNELS
    ! No Name                 Units            Minimum  Maximum
       1 Depth                metres           1        3
       2 Temperature:Primary  'deg C (ITS90)'  7.5      9.5
       3 Salinity:T0:C0       PSS-78           30       32
       4 Temperature:Draw     'deg C'          20       20
    $END
*LOCATION
    STATION             : P4
    LATITUDE            :  48  30.00000 N  ! (deg min)
    LONGITUDE           : 126  15.00000 W  ! (deg min)
*END OF HEADER
  1.0  9.5   30.0  20
  2.0  8.5  -99.0  20
  3.0  7.5   32.0  20"""


def test_a_cast(table):
    record = convert_input(table(SYNTHETIC_CAST, "a.ctd"))
    assert_allclose(record.temperature.squeeze(), [9.5, 8.5, 7.5])
    assert_allclose(record.salinity.squeeze(), [30, np.nan, 32])
    assert (record.lat.item(), record.lon.item()) == (48.5, -126.25)
    assert record.time.values.ravel()[0] == np.datetime64("2017-02-06T16")


def test_a_mooring_is_timed_by_its_increment(table):
    text = SYNTHETIC_CAST.replace("*FILE", "*FILE\n    TIME INCREMENT : 0 1 0 0 0  ! (day hr)")
    record = convert_input(table(text.replace("  2.0", "  1.0").replace("  3.0", "  1.0")))
    assert (record.time == np.arange("2017-02-06T16", "2017-02-06T19", dtype="M8[h]")).all()


def test_missing_rows_are_refused(table):
    with pytest.raises(InputError, match="expected 3 rows, found 2"):
        convert_input(table(SYNTHETIC_CAST.rpartition("\n")[0]))


def test_the_first_of_two_channels_with_one_name_is_read(table):
    text = SYNTHETIC_CAST.replace("Temperature:Draw     'deg C'", "Depth metres")
    assert_allclose(convert_input(table(text)).depth, [1, 2, 3])
