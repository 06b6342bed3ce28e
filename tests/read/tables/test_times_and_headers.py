import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from clinecast import InputError, open_record
from clinecast.read.dates.date_texts import BadText, parse_dates


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y", "%m/%d/%y", "%y.%m.%d"])
@pytest.mark.parametrize(("start", "hours"), [("2018-05-24", 2800), ("2011-05-02", 100)])
def test_the_run_of_the_rows_settles_the_order(spelling, start, hours):
    times = pd.date_range(start, periods=hours, freq="h")
    assert_array_equal(parse_dates(list(times.strftime(f"{spelling} %H:%M"))), times)


@pytest.mark.parametrize("spelling", ["%y/%m/%d", "%d/%m/%y"])
def test_a_season_is_not_scattered_over_decades(spelling):
    days = pd.to_datetime(["2019-03-25", "2019-06-14", "2019-04-02", "2019-11-20"])
    assert_array_equal(parse_dates(list(days.strftime(spelling))), days)


@pytest.mark.parametrize("texts", [["18/05/24"], [f"01/{k:02}/2020" for k in range(1, 13)]])
def test_an_open_order_is_refused(texts):
    with pytest.raises(BadText):
        parse_dates(texts)


def test_one_slip_does_not_turn_days_into_years():
    with pytest.raises(BadText) as bad:
        parse_dates(["14/01/19", "31/02/19", "20/03/19"])
    assert bad.value.position == 1


def test_the_year_may_be_said_to_come_first(table):
    record = open_record(table("date,depth,temp\n18/05/24,0,5\n18/05/24,9,4"), dates="ymd")
    assert record.time[0] == np.datetime64("2018-05-24")


@pytest.mark.parametrize(
    ("titles", "cells", "utc"),
    [
        ("Date-Time (PDT)", "2020-03-25 06:00", "2020-03-25T13:00"),
        ('"Date Time, GMT-04:00"', "2020-03-25 06:00", "2020-03-25T10:00"),
        ("Time (CST)", "2020-03-25 06:00", "2020-03-25T06:00"),
        ("time", "2020-03-25 06:00 KST", "2020-03-24T21:00"),
        ("datetime,tz_cd", "2020-03-25 06:00,EST", "2020-03-25T11:00"),
        ("Time (UTC),Time zone", "2020-03-25 06:00,EST", "2020-03-25T06:00"),
        ("Date (NZST)", "2020-03-25", "2020-03-25T00:00"),
        ("SampleDate,SampleTime", "3/25/2020 0:00:00,12/30/1899 13:03:00", "2020-03-25T13:03"),
        ("yymmdd_in,yymmdd_out,hhmm_in", "20200325,20200326,643", "2020-03-25T06:43"),
        ("Date,Time", "2020-03-25,1899-12-31T13:03:00Z", "2020-03-25T13:03"),
    ],
)
def test_zones_and_dummy_dates(table, titles, cells, utc):
    record = open_record(table(f"{titles},depth,temp\n{cells},0,5\n{cells},9,4"), step="cast")
    assert record.time[0] == np.datetime64(utc)


@pytest.mark.parametrize(
    "text",
    [
        "depth , temp ,\n 0\t 5.5\n 9\t 4.5",
        "depth temp\n0,5.5\n9,4.5",
        "depth\ttemp\n0 5.5\n9 4.5",
        "//META;sensor 1\n" * 800 + "depth,temp\n0,5.5\n9,4.5",
    ],
    ids=["commas over tabs", "spaces over commas", "tabs over spaces", "long remarks"],
)
def test_headers(table, text):
    assert_array_equal(
        open_record(table(text), origin="2020-01-01").temperature.squeeze(), [5.5, 4.5]
    )


def test_one_of_a_series_of_casts_is_not_skipped(table):
    table("date,depth,temp\n2020-01-01,0,5.5\n2020-01-01,9,4.5", "cast1.csv")
    folder = table("2020-01-02,0,5.5\n2020-01-02,9,4.5", "cast2.csv").parent
    with pytest.raises(InputError, match=r"cast2.*row of titles"):
        open_record(folder)
