"""Synthetic casts that look like several and are one, and the reverse."""

import numpy as np
import pandas as pd
import pytest

from clinecast import InputError


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("garbled", [False, True])
def test_a_numbered_cast_is_one_though_its_fixes_wander(shaped, dated, garbled):
    depth_m = np.arange(1.0, 41)
    lat = 40 + depth_m * (1e-5 if garbled else 4e-3)
    lat[-5:] += garbled * np.array([0.3, 0.1, 0.4, 0.2, 0.5])
    rows = pd.DataFrame({"cast": "7", "depth": depth_m, "lat": lat, "lon": -70.0})
    rows["temperature"] = 20 - depth_m / 10
    if dated:
        rows["time"] = pd.date_range("2018-02-01", periods=40, freq="10s")
    found = shaped(rows).temperature
    assert found.size == found.count() == 40


def test_places_that_share_a_cast_number_stay_apart(shaped):
    rows = {"cast": "1", "depth": [0.0, 5, 10, 20], "lat": [40.0, 40, 41, 41], "lon": -70.0}
    assert shaped(rows | {"temperature": [9.0, 8, 7, 6]}).sizes["station"] == 2


@pytest.mark.parametrize(("marks", "stations"), [("00001111", 1), ("01010101", 2)])
def test_close_marks_are_two_stations_only_in_the_same_period(shaped, marks, stations):
    rows = [
        (pd.Timestamp(2010 + year, 1, 5), 44.688 + 0.0054 * int(mark), -63.64, depth_m, 5.0)
        for year, mark in enumerate(marks)
        for depth_m in (1.0, 5.0, 10.0)
    ]
    rows = pd.DataFrame(rows, columns=["time", "lat", "lon", "depth", "temperature"])
    assert shaped(rows).sizes["station"] == stations


def twice_a_day(freq, hours, warmer_degc, depths_m):
    rows = [
        (day + pd.Timedelta(hours=hour), depth_m, 12 - depth_m / 5 + turn * warmer_degc, str(turn))
        for day in pd.date_range("2001-01-01", "2003-12-31", freq=freq)
        for turn, hour in enumerate(hours)
        for depth_m in depths_m
    ]
    return pd.DataFrame(rows, columns=["time", "depth", "temperature", "cast"])


@pytest.mark.parametrize(("freq", "hours"), [("MS", (9, 14)), ("D", (9, 10))])
def test_unlabelled_places_of_the_same_days_are_refused(shaped, freq, hours):
    rows = twice_a_day(freq, hours, 6, (0.0, 5.0, 10.0))
    with pytest.raises(InputError, match=r"same days and depths.* 6\.0 degC apart"):
        shaped(rows.drop(columns="cast"))
    assert shaped(rows.rename(columns={"cast": "station"})).sizes["station"] == 2
    assert shaped(rows, names={"cast": "visit"}).sizes["station"] == 1


@pytest.mark.parametrize(("freq", "warmer_degc"), [("D", 8), ("MS", 3)])
def test_a_daily_cycle_is_averaged(shaped, freq, warmer_degc):
    rows = twice_a_day(freq, (6, 15), warmer_degc, (0.0,)).drop(columns="cast")
    assert shaped(rows).temperature.mean() == pytest.approx(12 + warmer_degc / 2)


def test_a_gauge_that_flickers_between_whole_metres_is_one_level(shaped):
    depth_m = np.where(np.arange(1200) % 60 < 20, 10.0, 11.0)
    times = pd.date_range("2019-06-01", periods=1200, freq="2h")
    assert shaped({"time": times, "depth": depth_m, "temperature": 5.0}).depth.values == [11]


@pytest.mark.parametrize("date", ["2007-05-17", "2007-05-18"])
def test_a_cast_that_passes_midnight_under_one_date(shaped, date):
    clocks = [
        ["2007-05-17 18:00", "2007-05-17 18:10", "2007-05-17 18:20"],
        [f"{date} 23:45", f"{date} 23:55", f"{date} 00:05"],
        ["2007-05-18 05:00", "2007-05-18 05:10", "2007-05-18 05:20"],
    ]
    rows = [
        (str(cast), pd.Timestamp(time), 40.0 + cast, -125.0, depth_m, 8.0)
        for cast, times in enumerate(clocks)
        for time, depth_m in zip(times, (200.0, 100.0, 5.0), strict=True)
    ]
    track = shaped(
        pd.DataFrame(rows, columns=["cast", "time", "lat", "lon", "depth", "temperature"])
    )
    assert track.sizes["profile"] == 3
    assert track.time.values[1] == np.datetime64("2007-05-17T23:45")


def test_visits_that_differ_steadily_below_the_suns_reach_are_refused(shaped):
    rows = twice_a_day("MS", (9, 14), 1.5, (0.0, 5.0, 10.0)).drop(columns="cast")
    with pytest.raises(InputError, match="same days and depths"):
        shaped(rows)
    sunlit = rows.assign(temperature=rows["temperature"].where(rows["depth"] == 0, 9.0))
    assert shaped(sunlit).sizes["station"] == 1


@pytest.mark.parametrize(
    ("labels", "stations"), [(("Ost", "Vest"), 2), (("1", "2"), 2), (("day", "night"), 1)]
)
def test_places_that_are_logged_in_turn_stay_apart(shaped, labels, stations):
    rows = twice_a_day("D", (6, 18), 1.0, (0.0,))
    rows["other:Gruppe"] = rows.pop("cast").map(dict(zip("01", labels, strict=True)))
    assert shaped(rows).sizes["station"] == stations


def test_a_ferry_is_a_track_and_stations_served_in_turn_are_not(shaped):
    times = pd.date_range("2019-01-01", periods=2000, freq="3min")
    along = np.abs(np.arange(2000) % 100 - 50) / 50
    rows = pd.DataFrame({"time": times, "lon": -76.0, "depth": 0.0, "temperature": 10 + along})
    wander_deg = np.random.default_rng(0).normal(0, 0.001, 2000)
    assert shaped(rows.assign(lat=35 + 0.3 * along + wander_deg)).sizes["profile"] == 2000
    assert shaped(rows.assign(lat=35 + 0.1 * (np.arange(2000) % 6))).sizes["station"] == 6


@pytest.mark.parametrize(("salinity", "deepest_m"), [((35.5, 34.8, 34.1), 40), ((36.2,) * 3, 4117)])
def test_stragglers_below_even_bins_go_if_they_would_float(shaped, salinity, deepest_m):
    rows = {"depth": [*np.arange(1.0, 41), 309, 1274, 4117], "salinity": [36.2] * 40 + [*salinity]}
    assert shaped(rows | {"temperature": 12.2}).depth.max() == deepest_m


def test_unlabelled_places_on_following_days_are_refused(shaped):
    with pytest.raises(InputError, match="or a day apart"):
        shaped(twice_a_day("MS", (0, 24), 10, (0.0, 2.0)).drop(columns="cast"))


def test_a_vehicle_that_hovers_between_its_dives_gives_casts(shaped):
    hover_m = 60 + np.tile([0.0, 0.01, 0.02, 0.03, 0.04], 400)
    depth_m = np.concatenate([np.linspace(0, 60, 200), hover_m, np.linspace(60, 0, 200)])
    times = pd.date_range("2020-06-03", periods=len(depth_m), freq="s")
    record = shaped({"time": times, "depth": depth_m, "temperature": 12 - depth_m / 20})
    assert record.sizes["time"] == 1
    assert record.temperature.sel(depth=40, method="nearest").item() == pytest.approx(10, abs=0.05)
