import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

from clinecast import make_forecast, open_record


def survey(months=1, years=10, depths=(0, 10, 20, 50), seed=0):
    """Two stations, visited within ten days of the middle of every `months`-th month."""
    random = np.random.default_rng(seed)
    rows = []
    for middle in pd.date_range("2000-02", periods=12 * years // months, freq=f"{months}MS"):
        for station, lat in (("B", 35.0), ("A", 36.0)):
            time = middle + pd.Timedelta(days=14 + int(random.integers(-10, 11)))
            for depth in depths:
                degc = 15 - depth / 10 + 3 * np.sin(time.day_of_year / 58) + random.normal(0, 0.2)
                rows.append((station, time, lat + random.normal(0, 0.002), 125.0, depth, degc))
    return pd.DataFrame(rows, columns=["station", "time", "lat", "lon", "depth", "temperature"])


@pytest.mark.parametrize("months", [1, 2, 3])
def test_steps_follow_the_survey_and_keep_each_true_time(months):
    rows = survey(months)
    record = open_record(rows)
    assert record.station.values.tolist() == ["B", "A"]
    assert record.time[1] == np.datetime64(f"2000-{2 + months:02}-15")
    assert_allclose(
        record.temperature.transpose(..., "depth").values.ravel(), rows.temperature, 1e-6
    )
    assert_array_equal(record.observed_time.values.ravel(), rows.time[::4])


def test_a_late_cast_joins_the_nearest_step():
    rows = survey(2)
    rows.loc[8:11, "time"], rows.loc[12:15, "time"] = pd.to_datetime(["2000-05-10", "2000-05-25"])
    assert open_record(rows).temperature[1, 0].notnull().values.tolist() == [True, False]


def test_later_casts_change_no_earlier_step():
    rows = survey(2, years=16)
    rows.loc[401, "temperature"] -= 6
    early = rows[rows.time < "2010-01-15"]
    later = survey(1, 20, depths=(0, 2, 5, 10, 20, 35, 50, 100), seed=1).query(
        "time > '2010-01-17'"
    )
    later = later.assign(temperature=later.temperature + 9, lat=later.lat + 0.1)
    before, after = open_record(early), open_record(pd.concat([later, early]))
    xr.testing.assert_equal(after.sel(time=before.time, depth=before.depth), before)
    assert after.temperature.sel(time=before.time).count() == before.temperature.count()
    assert after.temperature.sel(depth=100).count() > 50


def test_spikes_go_but_a_warm_year_and_a_missed_month_stay():
    rows = survey(years=12)
    rows.loc[1, "temperature"] = 0.1
    rows.loc[8 * 100 + 3, "temperature"] -= 5
    rows.loc[rows.time.dt.year == 2010, "temperature"] += 6
    record = open_record(rows.drop(range(8 * 50, 8 * 51)))
    gaps = np.argwhere(record.temperature.isnull().values).tolist()
    assert [gap for gap in gaps if gap[0] != 50] == [[0, 1, 0], [100, 3, 0]]
    assert record.temperature[50].isnull().all() and record.observed_time[50].isnull().all()


def test_two_spikes_do_not_take_the_good_sample_between_them():
    rows = pd.DataFrame({"depth": range(5), "temperature": [18, 0.1, 17, 0.1, 16]})
    assert_array_equal(
        open_record(rows, dated=False).temperature.squeeze(), [18, np.nan, 17, np.nan, 16]
    )


def test_profiles_at_odd_depths_go_onto_standard_levels():
    rows = survey(years=1, depths=range(1, 90, 2))
    rows["depth"] += np.random.default_rng(0).uniform(-0.9, 0.9, len(rows))
    record = open_record(rows.assign(temperature=20 - rows.depth / 10))
    assert_array_equal(record.depth, np.arange(0, 95, 5))
    assert_allclose(record.temperature[:, 1:-1] + record.depth / 10, 20, atol=1e-4)


def test_bottles_that_miss_their_depths_a_little_share_levels():
    rows = survey(years=3, depths=(5, 25, 50, 100, 200))
    miss_m = np.random.default_rng(0).uniform(-1, 1, len(rows)) * np.maximum(2, rows.depth / 25)
    rows = rows.assign(depth=(rows.depth + miss_m).round(2), temperature=rows.temperature + 10)
    record = open_record(rows)
    assert_allclose(record.depth, [5, 25, 50, 100, 200], atol=1)
    assert record.temperature.notnull().mean() > 0.95
    assert_array_equal(open_record(rows, step="cast").depth, np.unique(rows.depth))


@pytest.mark.parametrize("names", [None, "running"])
def test_stations_are_found_by_position_when_names_say_nothing(names):
    rows = survey(years=3)
    rows = rows.assign(station=rows.index // 4) if names else rows.drop(columns="station")
    assert_allclose(open_record(rows).lat, [35, 36], atol=0.01)


def test_every_cast_can_be_kept():
    rows = survey(years=1)
    assert_array_equal(open_record(rows, step="cast").time, np.unique(rows.time))


def test_stations_with_no_position_can_be_forecast():
    record = open_record(survey().drop(columns=["lat", "lon"]))
    assert "lat" not in record.coords
    assert make_forecast(record, model="damped-persistence").temperature.notnull().all()
