import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input


def odf(parameters, rows, depth=-99):
    """A synthetic file."""
    blocks = "".join(
        f"PARAMETER_HEADER,\n  UNITS= '{unit}',\n  CODE= '{code}',\n  NULL_VALUE= -.99D+02,\n"
        for code, unit in parameters.items()
    )
    return (
        "ODF_HEADER,\nEVENT_HEADER,\n  START_DATE_TIME= '28-JUN-2006 01:00:00.06',\n"
        f"  INITIAL_LATITUDE= 47.5,\n  INITIAL_LONGITUDE= -60.5,\n  MIN_DEPTH= {depth},\n"
        f"  MAX_DEPTH= {depth},\n{blocks}RECORD_HEADER,\n  NUM_CYCLE= {len(rows)},\n -- DATA -- \n"
    ) + "\n".join(rows)


CAST = odf(
    {"DEPH_01": "metres", "TE90_01": "degrees C", "QQQQ_01": "none", "PSAL_01": "psu"},
    ["1 9.5 1 30", "2 8.5 4 31", "3 7.5 1 -99.0", "4 6.5 0 33"],
)


def test_a_cast_with_a_flag_and_a_null(table):
    record = convert_input(table(CAST, "a.ODF"))
    assert_allclose(record.temperature.squeeze(), [9.5, np.nan, 7.5, 6.5])
    assert_allclose(record.salinity.squeeze(), [30, 31, np.nan, 33])
    assert (record.lat.item(), record.lon.item()) == (47.5, -60.5)


def test_a_moored_thermometer_has_its_depth_in_the_header(table):
    rows = [f" '28-JUN-2006 0{k}:00:00.00'  {k}.5" for k in range(1, 4)]
    record = convert_input(table(odf({"SYTM_01": "GMT", "TEMP_01": "degrees C"}, rows, 12)))
    assert_allclose(record.temperature.sel(depth=12).squeeze(), [1.5, 2.5, 3.5])


def test_missing_rows_are_refused(table):
    with pytest.raises(InputError, match="expected 4 rows, found 3"):
        convert_input(table(CAST.rpartition("\n")[0]))
