"""Spreadsheets' copies of WOCE exchange files, with neither units nor END_DATA."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

STAMP = "BOTTLE,20160715XXX\n"
ROWS = """STNNBR,CASTNO,DATE,TIME,LATITUDE,LONGITUDE,CTDPRS,CTDTMP,CTDSAL,CTDSAL_FLAG_W
1,1,5/14/2007,8:14:04,50.7,-132.8,5,9.5,32.5,2
1,1,5/14/2007,8:14:04,50.7,-132.8,50,8.5,33.0,2
1,1,5/14/2007,8:14:04,50.7,-132.8,90,7.5,39.0,4
"""


@pytest.mark.parametrize("stamp", ["", STAMP])
def test_all_rows_are_read_with_woces_flags(table, stamp):
    record = convert_input(table(stamp + ROWS))
    assert_allclose(record.temperature.squeeze(), [9.5, 8.5, 7.5])
    assert_allclose(record.salinity.squeeze(), [32.5, 33, np.nan])
    assert record.time.values[0] == np.datetime64("2007-05-14T08:14:04")


def test_a_copy_that_ends_within_a_row_is_refused(table):
    with pytest.raises(InputError, match="cut short"):
        convert_input(table(STAMP + ROWS[:-10]))
