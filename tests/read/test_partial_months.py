import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from clinecast import open_record
from clinecast.core.averaging import average_steps


def mooring(first="2001-01-01", last="2003-12-31 23:00", freq="D"):
    time = pd.date_range(first, last, freq=freq)
    noise = np.random.default_rng(0).normal(0, 0.3, (len(time), 3))
    degc = 12 + 5 * np.sin(time.day_of_year.values / 58)[:, None] + noise
    coords = {"time": time, "depth": ("depth", [1.0, 3.0, 20.0], {"units": "m"})}
    return xr.Dataset({"temperature": (("time", "depth"), degc, {"units": "degC"})}, coords)


def blank(water, first, last, depth=slice(None)):
    water.temperature.loc[first:last, depth] = np.nan
    return water


def monthly(water, step=1):
    """The means by date and depth, which a table and an array of these values must share."""
    table = open_record(water.to_dataframe().reset_index(), step=None if step == 1 else step)
    array = open_record(water, step=step)
    assert list(table.data_vars) == list(array.data_vars)
    xr.testing.assert_allclose(table.temperature.squeeze("station", drop=True), array.temperature)
    return array.temperature.to_pandas()


def gaps(means):
    return [(f"{time:%Y-%m}", depth) for (time, depth), gap in means.isna().stack().items() if gap]


@pytest.mark.parametrize("step", [1, 3])
@pytest.mark.parametrize("freq", ["6h", "D", "7D", "10D"])
def test_whole_steps_are_plain_means(freq, step):
    water = mooring(freq=freq)
    expected = water.temperature.to_pandas().resample(f"{step}MS").mean()
    assert_allclose(monthly(water, step), expected, rtol=1e-6)


@pytest.mark.parametrize("blanked", [False, True])
@pytest.mark.parametrize("days", [1, 12, 25])
def test_a_partial_first_or_last_month_is_dropped(days, blanked):
    first, last = f"2001-01-{32 - days:02}", f"2003-12-{days:02}"
    water = mooring(first, last)
    means = monthly(water.reindex_like(mooring("2000-11-01", "2004-02-29")) if blanked else water)
    assert means.index[[0, -1]].strftime("%Y-%m").tolist() == ["2001-02", "2003-11"]
    assert gaps(means) == []


@pytest.mark.parametrize("day", [1, 4, 18])
def test_one_sensor_that_starts_late_and_stops_early(day):
    water = blank(mooring(), f"2003-12-{day + 1:02}", None, 3)
    means = monthly(blank(water, None, f"2002-08-{31 - day:02}", 3))
    assert means[3].dropna().index[[0, -1]].strftime("%Y-%m").tolist() == ["2002-09", "2003-11"]
    assert gaps(means[[1, 20]]) == []


@pytest.mark.parametrize(
    ("days", "stands"),
    [
        ([15], False),
        ([5, 15, 26], False),
        (range(1, 15), False),
        (range(1, 26), True),
        (range(1, 31, 3), True),
        ([*range(1, 8), *range(17, 31)], True),
    ],
)
def test_a_thin_month_in_the_middle(days, stands):
    water = mooring()
    lost = (water.time.dt.strftime("%Y-%m") == "2002-06") & ~water.time.dt.day.isin(list(days))
    expected = [] if stands else [("2002-06", depth) for depth in (1, 3, 20)]
    assert gaps(monthly(water.sel(time=~lost))) == expected


@pytest.mark.parametrize("days", [[2], [25, 26, 27, 28], [1, 14]])
def test_a_survey_beside_a_logger_counts_in_every_month(days):
    water = mooring()
    water.temperature.loc[~water.time.dt.day.isin(days), 20] = np.nan
    assert gaps(monthly(water)) == []


@pytest.mark.parametrize("days", [[2], [25, 26, 27, 28]])
def test_a_survey_keeps_its_first_and_last_cruise(days):
    water = mooring()
    casts = water.sel(time=water.time.dt.day.isin(days)).to_dataframe().reset_index()
    assert open_record(casts).temperature.count() == 36 * 3


def test_a_survey_that_is_weekly_in_summer_keeps_its_winter_casts():
    water = mooring()
    in_summer = water.time.dt.month.isin(range(3, 12))
    visited = (water.time.dt.day == 2) | (in_summer & water.time.dt.day.isin([10, 19, 26]))
    record = open_record(water.sel(time=visited).to_dataframe().reset_index())
    assert record.temperature.count() == 36 * 3 and "observed_time" in record


def test_a_survey_that_follows_a_logger_soon_counts():
    water = mooring()
    means = monthly(water.sel(time=(water.time.dt.year == 2001) | (water.time.dt.day == 3)))
    assert len(means) == 36 and gaps(means["2002-08":]) == []


@settings(max_examples=15, deadline=None)
@given(st.lists(st.tuples(st.integers(40, 1000), st.integers(1, 70), st.integers(0, 2))))
def test_neither_later_data_nor_blocks_change_a_step(outages):
    water = mooring()
    for start, days, level in outages[:6]:
        water.temperature[start : start + days, level] = np.nan
    whole, early = average_steps(water), average_steps(water.sel(time=slice("2002-09")))
    xr.testing.assert_equal(whole.sel(time=early.time), early)
    lazy = average_steps(water.chunk(time=100))
    xr.testing.assert_equal(lazy.compute(), whole)


def test_batches_that_split_a_step_change_nothing(monkeypatch):
    water = blank(mooring(), "2002-06-02", "2002-07-31", 3)
    at_once = average_steps(water)
    monkeypatch.setattr("clinecast.core.step_means.BATCH_BYTES", 7 * 3 * 4)
    xr.testing.assert_allclose(average_steps(water), at_once)


def test_a_step_read_alone_is_judged_by_the_steps_before_it(tmp_path):
    blank(mooring(), "2002-06-02", "2002-06-30", 3).to_netcdf(tmp_path / "daily.nc")
    with xr.open_dataset(tmp_path / "daily.nc") as stored:
        june = average_steps(stored).temperature.sel(time="2002-06-15")
        assert june.isnull().values.tolist() == [False, True, False]


def test_a_sensor_replaced_at_nearly_the_same_depth_continues_its_level():
    rows = mooring().to_dataframe().reset_index()
    rows.loc[(rows.depth == 20) & (rows.time >= "2003"), "depth"] = 20.6
    record = open_record(rows)
    assert record.depth.values.tolist() == [1, 3, 20] and record.temperature.notnull().all()
