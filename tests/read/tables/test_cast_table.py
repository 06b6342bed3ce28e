import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import InputError, convert_input, open_record, open_track
from clinecast.core.record import temperature_kind

ERDDAP = """station,time,latitude,longitude,depth,temperature,temperature_qc,salinity
,UTC,degrees_north,degrees_east,m,degree_C,,PSU
A,2020-01-05T10:00:00Z,44.5,-63.25,0,5.5,1,31.0
A,2020-01-05T10:00:00Z,44.5,-63.25,10,25.0,4,31.5
B,2020-01-06T10:00:00Z,44.0,-63.0,0,6.5,1,NaN
B,2020-01-06T10:00:00Z,44.0,-63.0,10,6.0,1,-999
"""


def test_erddap_rows_with_flags_and_fills(table):
    record = open_record(table(ERDDAP))
    assert_array_equal(record.temperature.max("time"), [[5.5, 6.5], [np.nan, 6.0]])
    assert_array_equal(record.salinity.max("time"), [[31, np.nan], [31.5, np.nan]])
    assert_array_equal(record.lon, [-63.25, -63])


@pytest.mark.parametrize(
    "text",
    [
        "Depth (ft),Temp (°F)\n0,50\n100,41",
        "depth_m,temp_K\n0,283.15\n30.48,278.15",
        "z\tTemperature [ITS-90, deg C]\n0\t10\n-30.48\t5",
        "depth,temperature\ncm,Celsius\n0,10\n3048,5",
        "Depth m;Water Temp. °C;Air temp\n30,48;5;1\n0;10;1",
    ],
)
def test_one_undated_cast_in_any_units(table, text):
    record = open_record(table(text), dated=False)
    assert_allclose(record.depth, [0, 30.48])
    assert_allclose(record.temperature.squeeze(), [10, 5], atol=1e-5)


def test_a_cast_described_on_its_first_row_only(table):
    text = (
        "Stn. No.,Year,Month,Day,Lat,Lon (°W),Bottom depth,Depth,Theta\n"
        "A,2020,1,5,44 30 N,63,80,Surface,5\n,,,,,,,10,4"
    )
    record = open_record(table(text))
    assert_array_equal(record.temperature.squeeze(), [5, 4])
    assert (record.lat.item(), record.lon.item(), record.sea_floor_depth.item()) == (44.5, -63, 80)
    assert record.time[0] == np.datetime64("2020-01-05")
    assert temperature_kind(record) == "potential"


def test_a_station_named_once_holds_the_casts_below_it(table):
    text = (
        "site,date,depth,temp\nA,2020-01-05,0,5\n,2020-01-06,0,6\nB,2020-01-05,0,7\n,2020-01-06,0,8"
    )
    assert_array_equal(open_record(table(text)).temperature.squeeze(), [[5, 7], [6, 8]])


def test_stations_within_a_site_stay_apart(table):
    record = open_record(table("site,station,depth,temp\nBay,A,0,5\nBay,B,0,6"), dated=False)
    assert record.station.values.tolist() == ["A", "B"]


def test_a_drifting_buoy_whose_samples_have_their_own_times(table):
    rows = [
        f"2021-03-{day + 10}T00:{minute:02}Z,{75 + day / 10},-150,{10 + minute},-1.5,30"
        for day in range(8)
        for minute in range(5)
    ]
    path = table("\n".join(["time,lat,lon,pressure,temp,sal", *rows]))
    assert dict(convert_input(path).sizes) == {"profile": 8, "pressure": 5}
    assert_array_equal(open_track(path, screen=False).pressure, [10, 11, 12, 13, 14])


def test_a_folder_of_tables_skips_its_notes(table, tmp_path):
    table(ERDDAP, "2020.csv")
    table(ERDDAP.replace("01-0", "01-1"), "2020b.csv")
    table("Cruise notes\nCalm, 5 degrees.", "README.txt")
    table("station,lat,lon,depth\nA,44.5,-63.25,150", "stations.csv")
    assert open_record(tmp_path).sizes["time"] == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("oxygen,temperature\n7,5", "column of depth"),
        ("depth,temp,temperature\n0,5,6", "'temp' and 'temperature'"),
        ("depth,temp\n0,55\n10,50", "degF"),
        ("depth,temp (mV)\n0,5", "'mV'"),
        ("depth,temp,lat\n0,5,125", "swapped"),
        ("depth,pressure,temp\n80,5,5\n60,10,4", "'depth' and 'pressure' to agree"),
        ("depth,temp\n", "no such rows"),
        ("", "no table"),
    ],
)
def test_refusals(table, text, words):
    with pytest.raises(InputError, match=rf"casts\.csv.*{words}"):
        open_record(table(text), dated=False)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


SCRAPS = [*',;\t\n"#-.:/ 09eT\x00é(', "", "1e999", "9" * 30, "NaN", "time", "depth", "0001"]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 320), st.integers(0, 9), st.sampled_from(SCRAPS)), max_size=4)
)
def test_a_damaged_table_is_read_or_refused_clearly(scratch, edits):
    text = ERDDAP
    for start, length, scrap in edits:
        text = text[:start] + scrap + text[start + length :]
    (scratch / "a.csv").write_text(text)
    with contextlib.suppress(InputError):
        assert np.nanmax(convert_input(scratch / "a.csv").temperature) <= 40


def survey(years, degc, **columns):
    dates = [f"{year}-{month:02}-12" for year in years for month in (2, 5, 8, 11)]
    rows = [(date, depth_m, degc) for date in dates for depth_m in (0, 10)]
    return pd.DataFrame(rows, columns=["Date", "Depth m", "Temp C"]).assign(**columns)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, sheet in sheets.items():
            sheet.to_excel(book, sheet_name=name, index=False, startrow=len(name) % 3)
    return path


def test_a_sheet_or_file_for_each_station_is_not_averaged_into_one(tmp_path):
    sheets = {"Inner": survey([2020, 2021], 8.0), "Offshore": survey([2020, 2021], 12.0)}
    for name, sheet in sheets.items():
        sheet.to_csv(tmp_path / f"{name}.csv", index=False)
    for source in (workbook(tmp_path / "a.xlsx", **sheets), tmp_path / "*.csv"):
        record = open_record(source)
        assert_array_equal(record.station, ["Inner", "Offshore"])
        assert (record.temperature == [8, 12]).all()


def test_a_table_for_each_year_is_one_station():
    record = open_record([survey([2020], 8.0), survey([2021], 12.0)])
    assert_array_equal(record.temperature.isel(depth=0).squeeze("station"), [8] * 4 + [12] * 4)
    assert "Assumed m" not in record.notes


def test_a_bad_cell_is_named_by_its_sheet_and_row(tmp_path):
    later = survey([2021], "9")
    later.loc[3, "Temp C"] = "warm"
    with pytest.raises(InputError, match="sheet late, line 6:"):
        open_record(workbook(tmp_path / "a.xlsx", early=survey([2020], 8.0), late=later))


def test_a_station_keeps_one_name_however_it_is_typed():
    spellings = ["HL2", "hl 2", "HL-02", "HL20"]
    years = [survey([2020 + k], 8.0, Station=name) for k, name in enumerate(spellings)]
    assert_array_equal(open_record(years).station, ["HL2", "HL20"])


def test_station_numbers_in_a_frame_with_empty_cells_stay_whole():
    frame = survey([2020], 8.0, Station=[12, np.nan] * 4)
    assert_array_equal(open_record(frame).station, ["12"])


@pytest.mark.parametrize(
    ("titles", "cells", "utc"),
    [
        ("Date,Time (UTC+9)", "2020-05-02,06:30", "2020-05-01T21:30"),
        ("Date (GMT-3:30)", "2020-05-02 06:30", "2020-05-02T10:00"),
        ("Date (UTC+9)", "2020-05-02 06:30+09:00", "2020-05-01T21:30"),
        ("Date (UTC+9)", "2020-05-02", "2020-05-02T00:00"),
    ],
)
def test_an_offset_in_the_title_is_applied_once(table, titles, cells, utc):
    record = open_record(table(f"{titles},depth,temp\n{cells},0,9\n{cells},10,8\n"))
    assert record.time.values[0] == np.datetime64(utc)


def two_stations():
    return pd.concat([survey([2020], 8.0, Station="A"), survey([2020], 12.0, Station="B")])


def test_stations_under_an_unknown_title_are_not_averaged():
    record = open_record(two_stations().rename(columns={"Station": "Odd"}))
    assert (record.temperature == [8, 12]).all()


def test_dates_under_an_unknown_title_are_not_averaged():
    frame = two_stations().rename(columns={"Date": "Odd"})
    with pytest.raises(InputError, match=r"expected a time to tell.*Odd") as refusal:
        convert_input(frame)
    assert (open_record(frame, **refusal.value.remedy).temperature == [8, 12]).all()


def test_a_cast_down_and_up_is_one_cast(table):
    rows = "".join(f"{depth},{20 - depth},7\n" for depth in [*range(10), *range(10, -1, -1)])
    found = convert_input(table(f"depth,temp,oxygen\n{rows}"))
    assert found.temperature.size == 11 and "not read: 'oxygen'" in found.read_as


def test_titles_as_surveys_have_them():
    frame = two_stations().rename(columns={"Station": "Location", "Date": "Survey date"})
    record = open_record(frame.assign(**{"Water depth (m)": 60}))
    assert_array_equal(record.station, ["A", "B"])
    assert record.sizes["time"] == 4 and (record.sea_floor_depth == 60).all()


@pytest.mark.parametrize(("title", "day"), [("dd/mm/yyyy", "02-01"), ("M/D/Y", "01-02")])
def test_a_title_settles_the_order_of_day_and_month(table, title, day):
    record = open_record(table(f"Date ({title}),depth,temp\n01/02/2020,0,5\n01/02/2020,10,4\n"))
    assert record.time.values[0] == np.datetime64(f"2020-{day}")


@pytest.mark.filterwarnings("error")
def test_an_impossible_salinity_does_not_spoil_a_potential_temperature(table):
    rows = "".join(f"2020-01-01,5,5,{p},10,{s}\n" for p, s in enumerate([35, -5, 3000, 35, 35]))
    track = open_track(table(f"date,lat,lon,pres,theta,sal\n{rows}"), screen=False)
    assert_allclose(track.temperature, 10, atol=0.01)


def test_a_dict_of_sheets_is_refused_as_such():
    with pytest.raises(TypeError, match="a list of them; found dict"):
        open_record({"Inner": survey([2020], 8.0)})


def test_a_location_in_the_water_column_is_no_station():
    record = open_record(survey([2020], 8.0, Location=["surface", "bottom"] * 4))
    assert record.temperature.shape == (4, 2, 1)
