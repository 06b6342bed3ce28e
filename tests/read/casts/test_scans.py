"""Synthetic raw scans, of water whose true profile is known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

START = np.datetime64("2021-07-10T12:00:00")


def path(*turns):
    """Depths at 4 Hz through (second, depth) points."""
    seconds, depth_m = np.transpose(turns)
    return np.interp(np.arange(0, seconds[-1], 0.25), seconds, depth_m)


def true_degc(depth_m):
    return 20 - depth_m / 10


def clock(count, step_s=0.25):
    return START + (np.arange(count) * step_s).astype("timedelta64[s]")


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize(("soak_m", "heave_m"), [(10, 0), (10, 0.8), (1, 0.1), (5, 0.3)])
def test_only_the_descent_after_the_soak_is_kept(shaped, timed, soak_m, heave_m):
    depth_m = path(
        (0, 0), (60, 0), (80, soak_m), (200, soak_m), (220, 1), (230, 1), (330, 60), (430, 0)
    )
    second = np.arange(len(depth_m)) / 4
    depth_m += heave_m * np.sin(second) * np.minimum(depth_m / 10, 1)
    degc = true_degc(depth_m) + 3 * ((second < 150) | (second > 335))
    salinity = np.where(second < 61, 0.1, np.where(second < 150, 25, 33))
    depth_m[1100] = 900
    time = clock(len(degc)) if timed else START
    record = shaped({"depth": depth_m, "temperature": degc, "salinity": salinity, "time": time})
    assert record.sizes["time"] == 1 and record.depth[0] == 1 and 59 <= record.depth[-1] <= 61
    assert_allclose(record.temperature.squeeze(), true_degc(record.depth), atol=0.06)
    assert (record.salinity == 33).all()


@pytest.mark.parametrize("time", [{}, {"time": START}])
def test_each_descent_is_a_cast(shaped, time):
    depth_m = path((0, 1), (60, 30), (120, 1), (200, 40), (280, 1))
    degc = np.where(np.arange(len(depth_m)) <= 480, 15.0, 10.0)
    record = shaped({"depth": depth_m, "temperature": degc} | time)
    assert_array_equal(record.temperature.min("depth").squeeze(), [15, 10])
    assert_array_equal(record.temperature.max("depth").squeeze(), [15, 10])


def test_a_cast_logged_only_on_the_way_up_is_kept(shaped):
    depth_m = path((0, 50), (30, 50), (130, 1))
    depth_m += 0.3 * np.sin(np.arange(len(depth_m)) / 4)
    record = shaped({"depth": depth_m, "temperature": true_degc(depth_m)})
    assert_array_equal(record.depth, np.arange(1, 51))


@pytest.mark.parametrize("step_m", [0.1, 0.3, 1, -0.5])
def test_bins_lose_nothing(shaped, step_m):
    depth_m = np.arange(1, 30, abs(step_m))[:: int(np.sign(step_m))]
    record = shaped({"depth": depth_m, "temperature": true_degc(depth_m), "time": START})
    assert_allclose(record.temperature.squeeze(), true_degc(np.sort(depth_m)), 1e-6)


@settings(max_examples=40, deadline=None)
@given(st.integers(3, 36).flatmap(lambda n: st.permutations(range(n))), st.booleans())
def test_bottles_in_any_order_lose_nothing(shaped, order, timed):
    depth_m = 5.0 * np.array(order)
    time = clock(len(order), 60) if timed else START
    record = shaped({"depth": depth_m, "temperature": true_degc(depth_m), "time": time})
    assert record.sizes["time"] == 1
    assert_allclose(record.temperature.squeeze(), true_degc(np.sort(depth_m)), 1e-6)


def test_bottles_fired_in_bursts_on_the_way_up_lose_nothing(shaped):
    depth_m = np.repeat(np.linspace(200, 5, 12), 3) + np.random.default_rng(0).normal(0, 0.3, 36)
    record = shaped({"depth": depth_m, "temperature": 9.0, "time": clock(36, 30)})
    assert record.temperature.shape == (1, 36, 1)


@pytest.mark.parametrize("count", [3, 40])
def test_two_casts_of_one_day_stay_two(shaped, count):
    depth_m = np.tile(np.arange(count, dtype=float), 2)
    record = shaped({"depth": depth_m, "temperature": np.repeat([8.0, 9], count), "time": START})
    assert_array_equal(record.temperature.squeeze(), [[8] * count, [9] * count])


def test_undated_casts_in_separate_files_are_separate(shaped):
    record = shaped({"table": list("aabb"), "depth": [0.0, 9, 0, 9], "temperature": [8.0, 7, 8, 5]})
    assert record.station.values.tolist() == ["a", "b"]
    assert_array_equal(record.temperature.T, [[8, 7], [8, 5]])


@pytest.mark.parametrize("step_s", [4, 60])
def test_a_glider_is_a_track_of_dives_and_climbs_placed_between_fixes(shaped, step_s):
    second = np.arange(0, 86401, step_s)
    depth_m = 200 - np.abs(second % 7200 - 3600) / 18
    lon_deg = (179.9 + 0.2 * second / 86400 + 180) % 360 - 180
    fix = np.where(depth_m == 0, 1, np.nan)
    rows = {"time": clock(len(second), step_s), "lat": 38 * fix, "lon": lon_deg * fix}
    track = shaped(rows | {"depth": depth_m, "temperature": true_degc(depth_m)})
    assert track.sizes["profile"] == 24
    assert_allclose(track.lon % 360, 179.9 + np.arange(24) / 120, atol=0.001)


@pytest.mark.parametrize(("resting_m", "turning_m"), [(0.05, 6), (0.05, 40), (50, 2)])
def test_an_instrument_that_mostly_rests_is_no_mooring(shaped, resting_m, turning_m):
    second = np.arange(0, 5 * 3600, 2)
    depth_m = np.interp(second % 6000, [3000, 3100, 3200], [resting_m, turning_m, resting_m])
    depth_m += np.random.default_rng(0).normal(0, 0.005, len(second))
    rows = {"time": clock(len(second), 2), "depth": depth_m, "temperature": true_degc(depth_m)}
    casts = shaped(rows).temperature.squeeze()
    assert casts.sizes["time"] >= 3
    assert (casts.max("depth") - casts.min("depth") > 0.08 * abs(turning_m - resting_m)).all()


def moored(depth_m, days, step_s, start=START, seed=0):
    second = np.arange(0, days * 86400, step_s)
    wobble_m = 1.5 * np.sin(second / 7114) + np.random.default_rng(seed).normal(
        0, 0.05, len(second)
    )
    time = start + second.astype("timedelta64[s]")
    return pd.DataFrame(
        {"time": time, "depth": depth_m + wobble_m, "temperature": true_degc(depth_m)}
    )


@pytest.mark.parametrize("step_s", [300, 3600, 43200])
def test_a_moored_sensor_keeps_one_depth_and_its_times(shaped, step_s):
    rows = moored(30, 120, step_s)
    rows.loc[:2, ["depth", "temperature"]] = 0.02, 25
    record = shaped(rows)
    assert record.depth.item() == pytest.approx(30, abs=0.2)
    assert_array_equal(record.time, rows.time[3:])


def test_sensors_a_metre_apart_stay_apart_under_a_larger_tide(shaped):
    rows = pd.concat([moored(depth_m, 500, 7200, seed=depth_m) for depth_m in (14, 15, 92)])
    for table in (
        rows,
        rows.sort_values("time").drop(7),
        rows.assign(table=rows.temperature.astype(str), lat=50.0, lon=0.0),
    ):
        record = shaped(table)
        assert_array_equal(record.depth, [14, 15, 92])
        assert_allclose(record.temperature - true_degc(record.depth), 0, atol=1e-3)


def test_a_new_deployment_at_another_depth_is_another_level(shaped):
    later = START + np.timedelta64(300, "D")
    record = shaped(pd.concat([moored(20, 300, 7200), moored(35, 300, 7200, later)]))
    assert_array_equal(record.depth, [20, 35])
    assert_allclose((record.temperature - true_degc(record.depth)).fillna(0), 0, atol=1e-3)
