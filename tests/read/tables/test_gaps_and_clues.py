"""Fills, stray words, units in cells, and what a file's name settles, on synthetic rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from clinecast import InputError, open_record
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import find_sources
from clinecast.read.tables.cast_table import read_cast_tables

LOG = "time,temp\n" + "".join(f"{day:%F},10.5\n" for day in pd.date_range("2020", periods=40))


@pytest.fixture
def read(table):
    def casts(text, name="casts.csv"):
        (found,) = read_cast_tables(
            find_sources(table(text, name)), ReadOptions.checked({})
        ).values()
        return found

    return casts


@pytest.mark.parametrize("fill", ["-9999999", "-99999.99", "1e35", "-32768"])
def test_one_fill_serves_every_role_and_an_empty_rival_loses(read, fill):
    rows = read(
        "Start Time,CTD time,lat,CTD lat,lon,CTD lon,depth,temp,Cast Flag\n"
        f"2020-01-01,{fill},45,{fill},-129,{fill},5,10,*00000100\n"
        f"2020-01-01,{fill},45,{fill},-129,{fill},9,8,*00000101\n"
        f"{fill},{fill},{fill},{fill},{fill},{fill},{fill},{fill},*00000100\n"
    ).rows
    assert_allclose(rows[["lat", "depth", "temperature"]][:2], [[45, 5, 10], [45, 9, 8]])
    assert rows[["time", "depth", "temperature"]].iloc[2].isna().all()


@pytest.mark.parametrize("row", ["9s after startup,3", "2020-03-01,ERR", "2020-03-01,<0.1"])
def test_a_few_stray_words_are_gaps_and_many_are_refused(read, row):
    casts = read(f"{LOG}{row}\n")
    assert len(casts.rows.dropna(subset=["time", "temperature"])) == 40
    assert any("Dropped 1 unreadable" in note and "line 42" in note for note in casts.notes)
    with pytest.raises(InputError, match="line 42"):
        read(LOG + f"{row}\n" * 10)


@pytest.mark.parametrize("row", ["3 Agust 2020,3", "2020-03-01,1O.5", "2020-03-01,lO"])
def test_a_slip_is_refused(read, row):
    with pytest.raises(InputError, match="line 42"):
        read(f"{LOG}{row}\n")


def test_cells_carry_their_units(read):
    rows = read("depth,temp\n1 Meters,10 °C\n10 Feet,41 F\n").rows
    assert_allclose(rows[["depth", "temperature"]], [[1, 10], [3.048, 5]], atol=1e-5)


def test_a_day_in_the_name_or_heading_settles_the_order(read):
    text = "date,depth,temp\n04/11/2014,1,10\n04/11/2014,2,9\n"
    assert read(text, "a_20141104_0610.csv").rows.time[0] == np.datetime64("2014-11-04")
    assert read(f"Saved 11 Apr 2014\n{text}").rows.time[0] == np.datetime64("2014-04-11")
    for name in ("a_20141105.csv", "a_20141104_20140411.csv"):
        with pytest.raises(InputError, match="which is the day"):
            read(text, name)


def test_values_dropped_from_two_columns_are_added_up(read):
    notes = read(
        "date,temp_1m,flag,temp_5m,flag\n2020-01-01,9,4,8,4\n2020-01-02,9,1,8,1\n2020-01-03,9,1,8,1"
    ).notes
    assert any(note.startswith("Dropped 2 values of temperature") for note in notes)


def test_bare_depths_need_a_name_that_says_water_temperature(read):
    text = "date,0,5,10.0\n2020-07-01,20,15,9\n"
    for found in (read(text, "lake_temp.csv"), read(f"Water temperature\n{text}")):
        assert_allclose(found.rows[["depth", "temperature"]], [[0, 20], [5, 15], [10, 9]])
    for name in ("lake.csv", "soil_temp.csv"):
        with pytest.raises(InputError, match="water temperature"):
            read(text, name)


def test_parameters_are_found_by_their_cells(read):
    rows = read(
        "Date,What,Result,Rpt Limit,Units,Depth,Result Rejected\n"
        "2020-01-01,Field Water Temperature,8,0.1,°C,1 Meters,N\n"
        "2020-01-01,Chloride,<1,1,mg/L,1 Meters,N\n"
        "2020-02-01,Field Water Temperature,30,0.1,°C,1 Meters,Y\n"
    ).rows
    assert_allclose(rows[["depth", "temperature"]], [[1, 8], [1, np.nan]])


def test_the_water_quality_portal_needs_no_option(read):
    rows = read(
        "ActivityStartDate,ActivityDepthHeightMeasure/MeasureValue,"
        "ActivityDepthHeightMeasure/MeasureUnitCode,MonitoringLocationIdentifier,"
        "CharacteristicName,ResultMeasureValue,ResultMeasure/MeasureUnitCode,ResultStatusIdentifier\n"
        '2020-01-01,1,m,A,"Temperature, water",8,deg C,Final\n'
        '2020-02-01,10,ft,A,"Temperature, water",9,deg C,Final\n'
        '2020-03-01,10,ft,A,"Temperature, water",30,deg C,Rejected\n'
    ).rows
    assert_allclose(rows[["depth", "temperature"]], [[1, 8], [3.048, 9], [3.048, np.nan]])


def test_rows_of_a_loggers_other_sensors_repeat_no_sample(read):
    rows = "".join(f"2020-01-0{d},{cells}\n" for d in (1, 2) for cells in ("9,,", ",90,", ",,3"))
    assert read(f"time,temp,oxygen,tilt\n{rows}").rows.temperature.count() == 2


def test_a_clock_on_one_row_leaves_the_others_their_own(read):
    rows = "".join(f"2020-01-01 {hour}:30,9,\n" for hour in range(5))
    times = read(f"Timestamp,temp,Time\n{rows}2020-01-01 6:30,,37\n").rows.time
    assert times.dt.hour.tolist() == [0, 1, 2, 3, 4, 6]


def test_only_an_unusual_bit_condemns(read):
    flags = ["*01000100"] * 3 + ["*00000100", "*01001000"]
    rows = "".join(f"{depth},9,{flag}\n" for depth, flag in enumerate(flags))
    assert_allclose(read(f"depth,temp,temp flag\n{rows}").rows.temperature, [9, 9, 9, 9, np.nan])


def test_a_labelled_cast_is_one_though_the_ship_wanders(table):
    rows = "".join(f"C1,2020-01-01 10:00,44.000{k % 3},-63,{10 * k},9\n" for k in range(9))
    record = open_record(table(f"cast,time,lat,lon,depth,temp\n{rows}"), step="cast")
    assert record.sizes["time"] == 1


def test_a_missing_position_comes_from_its_rival_and_never_from_another_station(read):
    rows = read(
        "station,CTD lat,start lat,lon,depth,temp\n"
        "A,44,44.01,-63,1,9\nA,44,44.01,-63,2,9\nB,-999,45,-63,3,9\nC,-999,-999,-63,4,9\n"
    ).rows
    assert_allclose(rows.lat, [44, 44, 45, np.nan])
