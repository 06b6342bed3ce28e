import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

TITLES = "  Time   Temp     pH  Salin     DO  Depth\nHHMMSS  deg C  units    ppt  % Sat meters\n\n"
LOG = f"""Log File Name : pier
Setup Date (MMDDYY) : 040105

{TITLES}Date (MMDDYY) : 040205
223000  22.91   7.27*   1.0  104.8    2.0
Power loss from 040205 225958 to 040205 225959
\f
{TITLES}233000  23.14   7.32*   1.2? 108.5    2.0
Date (MMDDYY) : 040305
003000  23.22   7.34*   1.3  #####*   2.0
013000$ERROR: data could not be acquired
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_rows_take_the_date_above_them(table, line_end):
    record = convert_input(table(LOG.replace("\n", line_end), "log.txt")).squeeze()
    assert_allclose(record.temperature, [22.91, 23.14, 23.22], rtol=1e-6)
    assert_allclose(record.salinity, [1.0, np.nan, 1.3], rtol=1e-6)
    assert record.time.values[-1] == np.datetime64("2005-04-03T00:30")


def test_a_short_row_is_named(table):
    with pytest.raises(InputError, match="line 8"):
        convert_input(table(LOG.replace("104.8", ""), "log.txt"))
