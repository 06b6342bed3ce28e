import pandas as pd
from numpy.testing import assert_array_equal

from clinecast import convert_input, inspect_input, open_record


def test_a_period_keeps_casts_by_their_own_dates():
    dates = pd.date_range("2001-01", periods=24, freq="MS") + pd.Timedelta(days=3)
    rows = pd.DataFrame({"time": dates, "depth": 0, "temperature": 9.0})
    record = open_record(rows, period=("2001-03-10", "2002-06-10"))
    assert_array_equal(record.observed_time.squeeze(), dates[3:18])


def test_inspect_counts_the_casts_that_convert_writes(real_data):
    for name in ("wod_osd.nc", "sp028_20230202T1637_R.nc"):
        path = real_data / "formats/downloads" / name
        assert f" {convert_input(path).sizes['profile']} casts," in inspect_input(path)
