"""Synthetic files of archives' formats, as a spreadsheet or an editor saves them again."""

import pytest
import xarray as xr

from clinecast import convert_input

WOCE = """BOTTLE,20190401XXX
STNNBR,CASTNO,DATE,TIME,LATITUDE,LONGITUDE,CTDPRS,CTDTMP
,,,,,,DBAR,ITS-90
1,1,20190305,0930,40,-30,5.0,15.0
1,1,20190305,0930,40,-30,50.0,14.0
END_DATA
"""
ODV = """Cruise,Station,Type,yyyy-mm-ddThh:mm,Longitude,Latitude,Depth [m],Temp [degC],QV:ODV:Temp
C1,1,B,1995-07-16T09:00,4.6,56,0,12,0
C1,1,B,1995-07-16T09:00,4.6,56,10,11,0
C1,1,B,1995-07-16T09:00,4.6,56,20,16.5,8
"""
ITP = """%ITP 1, profile 1: year day longitude(E+) latitude(N+) ndepths
2005  228.25  -150.1  78.8  2
%pressure(dbar) temperature(C) salinity
10.0 -1.46 28.9
11.0 -1.45 29.0
%endofdat
"""


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (WOCE, "END_DATA", '"END_DATA"'),
        (WOCE, "END_DATA", ",,,END_DATA"),
        (WOCE, "CTDPRS,CTDTMP", "ctdprs,ctdtmp"),
        (ODV, "QV:ODV", "Qv:Odv"),
        (ODV, "4.6,56,0,", "4.60,56.0,0,"),
        (ITP, "\n", "\r"),
    ],
    ids=lambda text: text[:14],
)
def test_the_result_is_the_same(table, text, old, new):
    again = convert_input(table(text.replace(old, new), "again.txt"))
    xr.testing.assert_equal(again, convert_input(table(text, "first.txt")))
