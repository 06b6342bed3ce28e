"""Each shape of table, on synthetic rows."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import find_sources
from clinecast.read.tables.cast_table import casts_from_frame, read_cast_tables

NAN = np.nan


@pytest.fixture
def read(table):
    def casts(text, name="casts.csv", **reading):
        (found,) = read_cast_tables(
            find_sources(table(text, name)), ReadOptions.checked(reading)
        ).values()
        return found

    return casts


@pytest.mark.parametrize(
    "text",
    [
        "date,Temperature_2m,Temperature_10m\n2020-07-01,20,12",
        "date\twtr_10\twtr_2.0\n2020-07-01\t12\t20",
        "date,temp2,temp10,air temp\n2020-07-01,20,12,30",
        "date,T (200 cm),T (1000 cm),Water depth\n2020-07-01,20,12,40",
        "date,depth1,temp1,depth2,temp2\n2020-07-01,2,20,10,12",
        "SampleDepth_m,T,T_sd,Bottom depth,Secchi depth\n2,20,1,40,3\n10,12,1,40,3",
        "Depth water [m],Temp [°C],Tpot [°C]\n2,20,19\n10,12,11",
        "Water depth,Sample depth,theta,temp\n40,2,19,20\n40,10,11,12",
        "depth,temp,depth_unit,temp_units\n200,68,cm,F\n1000,53.6,cm,F",
        "depth,temp1,temp2,sst\n2,20,21,22\n10,12,13,22",
    ],
)
def test_the_samples_are_found(read, text):
    assert_allclose(read(text).rows[["depth", "temperature"]], [[2, 20], [10, 12]])


@pytest.mark.parametrize(
    ("text", "name", "depth_m"),
    [
        ("date,temperature\n2020-07-01,20", "pier.csv", 0),
        ("date,temperature\n2020-07-01,20", "pier_12m.csv", 12),
        ("Depth: 10 ft\ndate,temperature\n2020-07-01,20", "pier.csv", 3.048),
        ("Water depth: 30 m\ndate,temperature\n2020-07-01,20", "pier.csv", 0),
        ("date,depth,sst\n2020-07-01,300,20", "trawl.csv", 0),
        ("date,temp,Pressure (hPa)\n2020-07-01,20,1013", "buoy.csv", 0),
    ],
)
def test_a_logger_has_one_depth(read, text, name, depth_m):
    assert_allclose(read(text, name).rows[["depth", "temperature"]], [[depth_m, 20]])


def test_a_loggers_own_export(read):
    rows = read(
        '"Plot Title: 123"\n"#","Date Time, GMT-07:00","Temp, °F (LGR S/N: 123, SEN S/N: 123)",'
        '"Stopped (LGR S/N: 123)"\n1,07/25/20 01:00:00 PM,68.0,\n2,07/25/20 02:00:00 PM,,Logged'
    ).rows
    assert (rows.time[0], rows.temperature[0]) == (
        pd.Timestamp("2020-07-25 20:00"),
        pytest.approx(20),
    )


@pytest.mark.parametrize(
    ("titles", "cells", "expected"),
    [
        ("Decimal year", "2020.501366", "2020-07-02T12:00"),
        ("date (mmddyy),time (hhmmss)", "12093,12624", "1993-01-20T01:26"),
        ("date,time", "19930120,930", "1993-01-20T09:30"),
        ("date (yy/mm/dd)", "21/03/25", "2021-03-25"),
        ("DATE (YYYY-MM-DD)", "3/25/21", "2021-03-25"),
        ("year,doy", "2020,61.5", "2020-03-01T12:00"),
        ("year,month,day,hour", "2020,Mar,1,6", "2020-03-01T06:00"),
        ("YYYY,MM,DD,hh,mm", "2020,3,1,6,30", "2020-03-01T06:30"),
        ("Julian day", "2451545.0", "2000-01-01T12:00"),
        ("MJD", "51544.5", "2000-01-01T12:00"),
        ("time (days since 1950-01-01)", "18262.5", "2000-01-01T12:00"),
        ("date,Time (UTC),Time (local)", "2020-03-01,06:00,16:00", "2020-03-01T06:00"),
    ],
)
def test_times(read, titles, cells, expected):
    time = read(f"{titles},depth,temp\n{cells},5,10").rows.time[0]
    assert time.round("10s").floor("min") == pd.Timestamp(expected)


def test_twelfths_of_a_year_are_months(read):
    rows = read("date,sst\n1990.000,5\n1990.083,6\n1990.167,7").rows
    assert rows.time.dt.month.tolist() == [1, 2, 3]


def test_a_fill_for_a_date_is_not_the_date_above(read):
    rows = read("date (mmddyy),depth,temp\n012093,5,10\n-00009,50,9").rows
    assert rows.time.isna().tolist() == [False, True]


def test_casts_under_their_own_headers(read):
    block = "Station: {}\nDate: 2020-03-{}\nLat: 44 30 N  Lon: 63 15 W\ndepth,temp\n0,5\n10,4\n"
    rows = read(block.format("A", 15) + block.format("B", 16)).rows
    assert rows.station.tolist() == list("AABB") and rows.time.dt.day.tolist() == [15, 15, 16, 16]
    assert_array_equal(rows[["lat", "lon"]], [[44.5, -63.25]] * 4)


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("Lat deg,Lat min,Lon deg,Lon min", "-0,30,-63,15"),
        ("lat_deg,lat_min,N/S,lon_deg,lon_min,E/W", "0,30,S,63,15,W"),
        ("Lat,Lat_Hem,Lon (°W)", "0.5,S,63.25"),
    ],
)
def test_positions_in_parts(read, titles, cells):
    rows = read(f"{titles},depth,temp\n{cells},5,10").rows
    assert_array_equal(rows[["lat", "lon"]], [[-0.5, -63.25]])


@pytest.mark.parametrize(
    ("titles", "flagged", "expected"),
    [
        ("temp,temp_qc,sal,sal_qc", "10,4,35,1", [NAN, 35]),
        ("temp,QF,sal,QF", "10,1,35,4", [10, NAN]),
        ("temp,sal,oxygen,oxygen_flag", "10,35,1,4", [10, 35]),
        ("temp,sal,oxygen,flag", "10,35,1,4", [NAN, NAN]),
        ("profile_qc,temp,sal,oxygen", "4,10,35,1", [NAN, NAN]),
        ("temp,CTDSAL,SALNTY,SALNTY_FLAG_W", "10,35,34,4", [10, 35]),
        ("sal,oxygen,pier_temp,pier_flag", "35,1,10,4", [NAN, 35]),
        ("temp,sal,air_temp,air_temp_qc", "10,35,1,4", [10, 35]),
    ],
)
def test_a_flag_condemns_its_own_value_only(read, titles, flagged, expected):
    rows = read(f"depth,{titles}\n0,1,1,1,1\n10,{flagged}").rows
    assert_array_equal(rows[["temperature", "salinity"]].iloc[1], expected)


def test_argos_modes_choose_raw_or_adjusted(read):
    rows = read(
        "cycle_number,data_mode,lat,lon,position_qc,pres,temp,psal,psal_adjusted\n"
        "1,D,44,-63,1,5,10,35,34.9\n2,R,44,-63,4,5,10,35.1,\n3,D,44,-63,1,5,10,35.2,"
    ).rows
    assert_array_equal(rows.salinity, [34.9, 35.1, NAN])
    assert_array_equal(rows.lat, [44, NAN, 44])


def test_bottles_stand_in_only_for_casts_with_no_ctd(read):
    casts = read("cast,depth,temp,sal_bottle,sal_ctd\n1,0,9,34,35\n1,9,9,34,\n2,0,9,33,")
    assert_array_equal(casts.rows.salinity, [35, NAN, 33])


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("Pressure,Sea pressure", "10.6325,0.5"),
        ("Absolute pressure (dbar)", "10.6325"),
        ("Pressure (kPa)", "106.325"),
        ("Pressure,Depth", "10.6325,0.5"),
    ],
)
def test_the_atmosphere_is_no_water(read, titles, cells):
    casts = read(f"{titles},temp\n{cells},9")
    assert_allclose(casts.rows[["pressure", "depth"]], [[0.5, 0.5]], atol=0.01)


def test_what_was_chosen_is_said(read):
    assert "'temp' (over 'theta')" in read("depth,theta,temp\n0,9,9.1").attrs["read_as"]


def test_a_fill_is_told_from_a_height(read):
    assert_array_equal(read("z,temp\n-98,8\n-99,8\n-999,8").rows.depth, [98, 99, NAN])
    assert_array_equal(read("depth,temp\n98,8\n-99,8\n100,8").rows.depth, [98, NAN, 100])


def test_full_width_digits_are_digits(read):
    rows = read("station,depth,temp\n59,0,5\n\uff15\uff19,\uff15,6").rows
    assert rows[["station", "depth"]].values.tolist() == [["59", 0], ["59", 5]]


def test_a_station_named_na(read):
    rows = read("station,date,depth,temp\nNB,2020-01-15,0,5\nNA,2020-01-15,5,6").rows
    assert rows.station.tolist() == ["NB", "NA"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,temp1,temp2\n2020-07-01,20,12", "may be sensors"),
        ("date,temp,pres\n2020-07-01,20,1013", "air's hPa or the sea's dbar"),
        ("date,parameter,value\n2020-07-01,P17,20", "a row for each parameter"),
        ("date,0,5\n2020-07-01,20,12", "write them as temp_5m"),
        ("depth,unit,temp\n1,m,20\n9,ft,12", "found 'm and ft'"),
        ("date,ATemp\n2020-07-01,20", "water temperature"),
        ("date,air temp\n2020-07-01,20", "water temperature"),
        ("date,horizon,temp\n2020-07-01,0,20\n2020-07-01,10,12", "expected a depth"),
        ("date,Trawl depth,temp\n2020-07-01,80,20", "something else's"),
        ("date,depth,temp\n010203,0,5", "order of year, month and day"),
    ],
)
def test_doubts_are_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


def test_files_read_together_keep_their_own_ways(table, tmp_path):
    for name, rows in {
        "a": "25/03/2020,0,5\n25/03/2020,10,4",
        "b": "04/26/2020,-1,6\n04/26/2020,-10,5",
    }.items():
        table(f"date,z,temp\n{rows}", f"{name}.csv")
    casts, _ = read_cast_tables(find_sources(tmp_path), ReadOptions()).values()
    assert casts.rows.time.dt.month.tolist() == [3, 3, 4, 4]
    assert casts.rows.depth.tolist() == [0, 10, 1, 10]
    table("date,z,temp\n25/05/2020,0,5\n25/05/2020,10,warm", "c.csv")
    with pytest.raises(InputError, match=r"c\.csv, line 3"):
        read_cast_tables(find_sources(tmp_path), ReadOptions())


def test_an_open_document_workbook(tmp_path):
    def row(*cells):
        cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"

    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        rows = row("depth", "temp") + row(2, 20)
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    (casts,) = read_cast_tables(find_sources(tmp_path / "a.ods"), ReadOptions()).values()
    assert_array_equal(casts.rows[["depth", "temperature"]], [[2, 20]])


def test_a_frame_keeps_its_types():
    index = pd.DatetimeIndex(["2020-05-02 06:30"], tz="Asia/Seoul")
    frame = pd.DataFrame({"p": [10], "T": [283.15], "Odd": ["x"]}, index)
    rows = casts_from_frame("f", frame, ReadOptions(), units={"T": "K"}, stated={"lat": 35.5}).rows
    assert rows.time[0] == pd.Timestamp("2020-05-01 21:30")
    assert rows[["pressure", "temperature", "lat", "other:Odd"]].values.tolist() == [
        [10, 10, 35.5, "x"]
    ]
