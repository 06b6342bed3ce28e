"""Synthetic files in the layouts of WOCE exchange, ODV, PANGAEA, PMEL and NDBC."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clinecast import InputError, convert_input

NAN = np.nan
WOCE_CTD = """CTD,20190401XXX
# A comment = no fact
NUMBER_HEADERS = 9
EXPOCODE = X
STNNBR = 1
CASTNO = 1
DATE = 20190305
TIME = 930
LATITUDE = 40.0
LONGITUDE = -30.0
DEPTH = 2000
CTDPRS,CTDPRS_FLAG_W,CTDTMP,CTDTMP_FLAG_W,CTDSAL,CTDSAL_FLAG_W,
DBAR,,ITS-90,,PSS-78,,
 2.0,2,11.9,6,35.1,2
10.0,2,11.5,3,35.2,2
20.0,2,11.0,2,-999,9
END_DATA
"""
WOCE_BOTTLES = """BOTTLE,20190401XXX
STNNBR,CASTNO,BTLNBR_FLAG_W,DATE,TIME,LATITUDE,LONGITUDE,DEPTH,CTDPRS,CTDTMP,CTDSAL,SALNTY
,,,,,,,METERS,DBAR,ITS-90,PSS-78,PSS-78
1,1,2,20190305,0930,40,-30,2000,5,15,-999,36.0
1,1,4,20190305,0930,40,-30,2000,50,14,-999,35.9
END_DATA
"""
ODV = """//<MissingValueIndicators>-7</MissingValueIndicators>
//<subject>SDN:LOCAL:Var1</subject><object>SDN:P01::TEMPPR01</object>
Cruise|Station|Type|yyyy-mm-ddThh:mm:ss.sss|Longitude [degrees_east]|Latitude [degrees_north]|\
Bot. Depth [m]|Depth [m]|QF|Var1 [degC]|QF|Salinity|Oxygen|QV:SEADATANET|QV:ODV:SAMPLE
X|1|C|2020-06-01T10:00|5|55|0|0|0|12|1|34.0|200|4|0
|||||||10|0|11|4|34.1|200|1|0
|||||||20|0|-7|0|34.2|200|1|0
|||||||30|0|9|0|34.3|200|1|8
|||||||40|0|8|0|34.4
""".replace("|", "\t")
PANGAEA = """/* DATA DESCRIPTION:
Coverage:|SOUTH-BOUND LATITUDE: -46.0 * NORTH-BOUND LATITUDE: -45.0
|DATE/TIME START: 2016-12-20T13:22:00 * DATE/TIME END: 2016-12-20T13:22:00
Event(s):|P_1-1 (A) * LATITUDE: -45.5 * LONGITUDE: 6.25 * DATE/TIME: 2016-12-20T13:22:00 \
* ELEVATION: -4593.0 m
Size:|9 data points
*/
Depth water [m]|Sal (Bottle)|Temp [°C] (CTD, SEA-BIRD SBE 911plus, SN...)|Sal (CTD)
5|30|8.0|34.0
10|30|?7.5|*34.1
20|30|7.0|/34.2
""".replace("|", "\t")
PMEL = """ Location:  2S 110W  16 Apr 1983 to 18 Apr 1983 (  3 times, 3 depths, 2 blocks)
 Units: Depth (Meters), Temperature (C), -9.999 = missing
 Time: 1200 16 Apr 1983 to 1200 17 Apr 1983 (index 1 to 2,  2 lines,  2 depths)
 Index:              1      2
 Depth(M):           1     10 QUALITY SOURCE
 YYYYMMDD HHMM     SST   TEMP QQ SS
 19830416 1200  -9.999 29.263 02 04
 19830417 1200  29.000 28.996 4C 55
 Time: 1200 18 Apr 1983 to 1200 18 Apr 1983 (index 3 to 3,  1 lines,  2 depths)
 Index:              1      3
 Depth(M):           1     25 QUALITY SOURCE
 YYYYMMDD HHMM     SST   TEMP QQ SS
 19830418 1200  28.500 27.000 31 55
"""
NDBC_OLD = """YY MM DD hh WD   WSPD BAR    ATMP  WTMP  DEWP
98 12 31 22 110 03.1 1012.0  25.0  25.7 999.0
98 12 31 23 100 02.6 1012.5  25.1 999.0 999.0
"""
NDBC_NEW = """#YY  MM DD hh mm WDIR   PRES  ATMP  WTMP  TIDE
#yr  mo dy hr mn degT    hPa  degC  degC    ft
1999 01 01 01 50  110 1012.0  25.0   9.9    MM
1999 01 01 00 50  110 1012.0  25.0    MM    MM
"""


def values(dataset, name="temperature"):
    return dataset[name].values.ravel()


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_woce_cast_has_its_header_and_flags(table, separator):
    cast = convert_input(table(WOCE_CTD.replace(",", separator)))
    assert_allclose(values(cast), [11.9, NAN, 11.0], 1e-6)
    assert_allclose(values(cast, "salinity"), [35.1, 35.2, NAN], 1e-6)
    assert cast.time.values[0] == np.datetime64("2019-03-05T09:30")
    assert (cast.lat.item(), cast.lon.item(), cast.sea_floor_depth.item()) == (40, -30, 2000)


def test_a_bad_bottle_costs_its_water_and_not_the_ctd(table):
    cast = convert_input(table(WOCE_BOTTLES))
    assert_allclose(values(cast), [15, 14])
    assert_allclose(values(cast, "salinity"), [36, NAN])


def test_station_1_of_two_cruises_is_not_one_place(table):
    table(WOCE_CTD, "a_ct1.csv")
    other = WOCE_CTD.replace("= X", "= Y").replace("40.0", "45.0").replace("0305", "0320")
    assert set(values(convert_input(table(other, "b_ct1.csv").parent), "lat")) == {40, 45}


def test_odv_flags_belong_to_their_left_or_to_the_sample(table):
    cast = convert_input(table(ODV, "odv.txt")).reindex(depth=[0, 10, 20, 30, 40])
    assert_allclose(values(cast), [12, NAN, NAN, NAN, 8])
    assert_allclose(values(cast, "salinity"), [34, 34.1, 34.2, NAN, 34.4], 1e-6)
    assert "sea_floor_depth" not in cast.variables
    assert_allclose(values(convert_input(table(ODV, "odv.txt"), flags="none")), [12, 11, NAN, 9, 8])


def test_an_odv_time_series_has_the_times_of_its_samples(table):
    text = """\
Cruise|Station|Type|yyyy-mm-ddThh:mm:ss.sss|Longitude|Latitude|time_ISO8601|Depth [m]|Temp
X|Pier|*|2020-06-01T00:00|5|55|2020-06-01T10:00|1|12
||||||2020-06-08T10:00|1|13
"""
    record = convert_input(table(text.replace("|", "\t"), "odv.txt"))
    assert_allclose(values(record), [12, 13])
    assert record.time.values[1] == np.datetime64("2020-06-08T10:00")


def test_pangaea_takes_time_and_place_from_its_event(table):
    cast = convert_input(table(PANGAEA, "cast.tab"))
    assert_allclose(values(cast), [8, NAN, 7])
    assert_allclose(values(cast, "salinity"), [34, 34.1, NAN], 1e-6)
    assert cast.time.values[0] == np.datetime64("2016-12-20T13:22")
    assert (cast.lat.item(), cast.lon.item(), cast.sea_floor_depth.item()) == (-45.5, 6.25, 4593)


def test_pmel_blocks_keep_their_own_depths_and_join_salinity(table):
    salinity = PMEL.replace("SST   TEMP", "SSS    SAL").replace(" 28.", " 35.")
    table(salinity.replace(" 29.", " 34.").replace(" 27.", " 36."), "s2s110w_dy.ascii")
    record = convert_input(table(PMEL, "t2s110w_dy.ascii").parent).squeeze()
    assert record.depth.values.tolist() == [1, 10, 25]
    right = [[NAN, 29.263, NAN], [NAN, 28.996, NAN], [28.5, NAN, 27]]
    assert_allclose(record.temperature, right, 1e-6)
    assert_allclose(record.salinity[2], [35.5, NAN, 36])
    assert (record.lat.item(), record.lon.item()) == (-2, -110)


def test_ndbc_years_of_two_layouts_make_one_station(table):
    table(NDBC_OLD, "41001h1998.txt")
    record = convert_input(table(NDBC_NEW, "41001h1999.txt").parent).dropna("time", how="all")
    assert_allclose(values(record), [25.7, 9.9], 1e-6)
    assert list(record.time.values) == list(
        np.array(["1998-12-31T22", "1999-01-01T01:50"], "M8[s]")
    )
    assert record.depth.item() == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (WOCE_CTD[:-14], "END_DATA"),
        (WOCE_CTD.replace("DATE = 20190305\n", ""), "9 lines of header"),
        (WOCE_CTD.replace("20190305", "20191305"), "20191305"),
        (PANGAEA[: PANGAEA.index("20\t30")], "9 data points"),
        (PANGAEA.replace("* LATITUDE: -45.5", "* LATITUDE: 45.5"), "coverage"),
        (PANGAEA.replace("TIME: 2016", "TIME: 2018"), "coverage"),
        (PMEL[: PMEL.rindex(" Time:")], "2 blocks"),
        (PMEL.replace("2 lines", "3 lines"), "3 lines"),
        (PMEL.replace("SST   TEMP", "AIRT  AIRT"), "AIRT"),
        (NDBC_OLD[:-14], "values in a row"),
        (NDBC_OLD.replace("WTMP", "WVHT"), "OTMP or WTMP"),
    ],
    ids=lambda text: text[:12],
)
def test_a_file_that_contradicts_its_header_is_refused(table, text, cause):
    with pytest.raises(InputError, match=cause):
        convert_input(table(text, "file.txt"))


@settings(max_examples=150)
@given(
    st.sampled_from([WOCE_CTD, WOCE_BOTTLES, ODV, PANGAEA, PMEL, NDBC_OLD, NDBC_NEW]),
    st.integers(0, 500),
    st.integers(0, 40),
    st.sampled_from([*'\n\t,=:*" -.9', ""]),
)
def test_a_damaged_file_is_read_or_refused_clearly(tmp_path_factory, text, start, length, scrap):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text[:start] + scrap + text[start + length :], encoding="utf-8")
    with contextlib.suppress(InputError):
        assert not (convert_input(path).temperature > 50).any()
