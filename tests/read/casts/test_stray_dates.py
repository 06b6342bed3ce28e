import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, open_record
from clinecast.read.casts import stray_dates


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(stray_dates, "_today", lambda: np.datetime64("2026-06-01"))


def dates(first, last, freq="2MS"):
    return pd.date_range(first, last, freq=freq) + pd.Timedelta(days=9 * ("MS" in freq))


def casts(times, stations="ABCDEF"):
    rows = [
        (station, time, depth, 15 - depth / 10 + np.sin(time.month))
        for time in times
        for station in stations
        for depth in (0, 10, 20)
    ]
    return pd.DataFrame(rows, columns=["station", "time", "depth", "temperature"])


def retyped(rows, which, year):
    rows = rows.copy()
    chosen = rows.index[which]
    rows.loc[chosen, "time"] = [time.replace(year=year) for time in rows.time[chosen]]
    return rows, rows.drop(chosen)


def column(times):
    degc = (("time", "depth"), 10 + np.sin(np.arange(len(times)))[:, None], {"units": "degC"})
    return xr.Dataset({"temperature": degc}, {"time": times, "depth": [5.0]})


SURVEY = casts(dates("2004-02", "2013-12"))
ROW, CAST, CRUISE = slice(-1, None), slice(-3, None), slice(-18, None)
EARLIER_CRUISE, FIRST_CRUISE = slice(-54, -36), slice(18)


@pytest.mark.parametrize(
    ("which", "year"),
    [
        *((which, 2031) for which in (ROW, CAST, CRUISE, [-1, -40, -80])),
        *((which, 2023) for which in (ROW, CAST, EARLIER_CRUISE)),
        *((which, 1904) for which in ([0], FIRST_CRUISE, EARLIER_CRUISE)),
        (CAST, 2014),
        (EARLIER_CRUISE, 2001),
    ],
)
def test_strays_in_a_survey_are_dropped_and_named(which, year):
    mistyped, without = retyped(SURVEY, which, year)
    record = open_record(mistyped)
    xr.testing.assert_equal(record, open_record(without))
    assert re.search(f"Dropped the data dated {year}-", record.notes)


def test_several_strays_at_both_ends():
    rows = SURVEY
    for row, year in ((100, 1913), (200, 2031), (300, 2103), (400, 2023), (500, 1980)):
        rows, _ = retyped(rows, [row], year)
    xr.testing.assert_equal(open_record(rows), open_record(SURVEY.drop([100, 200, 300, 400, 500])))


@pytest.mark.parametrize(
    ("which", "year"), [(CRUISE, 2023), (CRUISE, 2014), (slice(-108, None), 2031)]
)
def test_what_may_be_real_is_refused_and_both_ways_out_work(which, year):
    mistyped, without = retyped(SURVEY, which, year)
    with pytest.raises(InputError, match=f"found {year}-") as refusal:
        open_record(mistyped)
    leave_out, keep = (choice["period"] for choice in refusal.value.choices.values())
    xr.testing.assert_equal(open_record(mistyped, period=leave_out), open_record(without))
    assert open_record(mistyped, period=keep).time[-1].dt.year == year


def test_a_period_left_wide_open_vouches_for_nothing():
    record = open_record(retyped(SURVEY, CAST, 2031)[0], period=(2005, 2100))
    assert record.time[-1].dt.year == 2013


@pytest.mark.parametrize(
    "more",
    [
        casts(dates("2023-02", "2023-04")),
        casts(dates("2023-02", "2023-06"), "A"),
        casts(dates("2021-02", "2024-12"), "A"),
        casts(dates("2015-06", "2015-06")),
        casts(dates("1990-02", "1990-12")),
        casts(dates("2001-08", "2001-08")),
    ],
)
def test_a_programme_that_paused_is_kept(more):
    rows = pd.concat([SURVEY, more]).sort_values(["station", "time"], kind="stable")
    assert open_record(rows).temperature.count() == len(rows)


@pytest.mark.parametrize(
    "times",
    [
        dates("2030", "2060", "MS"),
        dates("1990", "2014-12", "MS").append(dates("2081", "2083-12", "MS")),
        dates("2000", "2026-12", "MS"),
        dates("1990", "2020", "12MS"),
        pd.to_datetime(["1965-03-01", "1992-08-01", "2010-05-01"]),
        pd.DatetimeIndex([t for t in dates("2005", "2015-07-01", "D") if t.month == 7]),
    ],
)
def test_projections_and_sparse_or_seasonal_records_are_kept(times):
    assert open_record(column(times)).sizes["time"] == len(times)


@pytest.mark.parametrize("freq", ["D", "MS"])
@pytest.mark.parametrize(
    ("first", "row", "year"),
    [(2004, -1, 2031), (2004, -5, 2023), (2004, 0, 1904), (2040, -5, 2094)],
)
def test_a_stray_on_a_time_axis_or_in_a_logger_table(tmp_path, freq, first, row, year):
    times = list(dates(str(first), f"{first + 9}-12-31", freq))
    times[row] = times[row].replace(year=year)
    water = column(times)
    water.to_netcdf(tmp_path / "axis.nc")
    water.to_dataframe().to_csv(tmp_path / "table.csv")
    for name in ("axis.nc", "table.csv"):
        record = open_record(tmp_path / name)
        assert record.time.dt.year[[0, -1]].values.tolist() == [first, first + 9]
        assert f"Dropped the data dated {year}-" in record.notes


def test_dates_once_vouched_for_stay():
    water = column(dates("2004", "2013-12", "MS").append(dates("2023-05", "2023-05", "MS")))
    assert open_record(open_record(water, period=(2004, 2023))).sizes["time"] == 121
