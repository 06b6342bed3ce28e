"""A file's content decides its reader, whatever its name."""

import pytest

from clinecast import InputError, convert_input
from clinecast.read.formats.known import FORMATS, TABLE, format_of
from clinecast.read.sources import find_sources

CNV = """* Sea-Bird SBE 9 Data File:
** Station: A
# name 0 = depSM: Depth [salt water, m]
# name 1 = t090C: Temperature [ITS-90, deg C]
# start_time = Jun 01 2020 10:00:00
*END*
5.0 11.0
20.0 10.0
"""
ODV = "Cruise\tStation\tType\tyyyy-mm-ddThh:mm:ss.sss\tDepth [m]\tTemp\n"
STARTS = {
    "Hydrolab": "Log File Name : pier\nSetup Date (MMDDYY) : 040105\n",
    "USGS RDB": "# USGS\nagency_cd\tsite_no\tdatetime\ttz_cd\n",
    "GOTM profiles": "1976/11/07 00:01:06 236 2\n -2. 7.64\n",
    "Sea-Bird": CNV,
    "DFO ODF": "ODF_HEADER,\n",
    "IOS Shell": "*2018/06/22 09:04:04.93\n*IOS HEADER VERSION 2.0\n",
    "WOCE exchange": "CTD,20190401XXX\nNUMBER_HEADERS = 2\n",
    "ODV": ODV,
    "PANGAEA": "/* DATA DESCRIPTION:\nCitation:\t",
    "PMEL": " Location:  0N 140W  16 Apr 1983\n YYYYMMDD HHMM  SST\n",
    "NDBC": "#YY  MM DD hh mm   DEPTH  OTMP\n",
    "ITP text": "%ITP 1, profile 1\n2005 228.25 -150.1 78.8 7\n%pressure(dbar) temperature(C)\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("title", [one.title for one in FORMATS if one.recognises])
def test_one_format_alone_knows_each_file(table, title, encoding):
    assert [f.title for f in FORMATS if f.recognises and f.recognises(STARTS[title])] == [title]
    path = table(STARTS[title].replace("\n", "\r\n"), "download.csv", encoding)
    assert format_of(find_sources(path)[0]).title == title


@pytest.mark.parametrize(
    "start",
    ["CTD,Depth,Temp", "BOTTLE,Depth,Temp", "Cruise,Station,Date,Temp", "// Mine\nDepth,Temp"],
)
def test_a_plain_table_is_not_taken_for_a_format(table, start):
    assert format_of(find_sources(table(start + "\n1,2,3\n"))[0]) is TABLE


def test_a_folder_may_mix_formats_and_counts_no_cast_twice(table):
    table(CNV, "one.cnv")
    table("DepSM,T090C\n5,11\n20,10\n", "one.asc")
    table("Station,Date,Depth,Temp\nA,2020-06-12,5,14\nA,2020-06-12,20,10\n", "zero.csv")
    table(ODV + "X\tA\tC\t2020-06-05T10:00\t5\t12\n\t\t\t\t20\t10\n", "two.txt")
    table("Notes of the cruise.\n", "notes.txt")
    path = table("Station,Date,Depth,Temp\nA,2020-06-09,5,13\nA,2020-06-09,20,10\n", "three.csv")
    record = convert_input(path.parent)
    assert record.temperature.sel(depth=5).values.ravel().tolist() == [11, 12, 13, 14]
    assert "repeat" not in record.attrs["notes"]
    assert "Skipped notes.txt, one.asc." in record.attrs["notes"]


def test_an_unknown_format_is_told_the_known_ones(table):
    with pytest.raises(InputError, match=r"WOCE exchange.*found cruise\.pdf"):
        convert_input(table("%PDF-1.4", "cruise.pdf"))


def test_a_log_with_no_depths_beside_casts_is_skipped(table):
    table(CNV, "one.cnv")
    record = convert_input(table("Date,Temp\n2020-06-01,25\n2020-06-02,26\n", "log.csv").parent)
    assert record.temperature.values.ravel().tolist() == [11, 10]
    assert "Skipped log.csv." in record.attrs["notes"]
