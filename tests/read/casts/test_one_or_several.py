"""Synthetic casts that look like several and are one, and the reverse."""

import numpy as np
import pandas as pd
import pytest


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
