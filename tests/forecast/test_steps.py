import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from clinecast import InputError
from clinecast.forecast.engine.plan import step_until
from clinecast.forecast.engine.regular_steps import on_regular_steps


def record_at(times):
    times = np.array(times, "datetime64[s]")
    values = np.arange(len(times), dtype="f4")[:, None]
    return xr.Dataset({"temperature": (("time", "depth"), values)}, {"time": times, "depth": [0.0]})


def every(months, count, first="2000-02", day=15):
    return (np.datetime64(first) + months * np.arange(count)).astype("M8[D]") + (day - 1)


@given(
    st.integers(1, 3),
    st.integers(1, 12),
    st.integers(1, 28),
    st.sets(st.integers(1, 28), max_size=6),
)
def test_missing_steps_become_gaps_and_the_rest_keep_their_values(months, month, day, missing):
    times = every(months, 30, f"1990-{month:02}", day)
    record = record_at(times)
    regular, steps, _days = on_regular_steps(record.drop_isel(time=np.array([*missing], int)))
    assert (steps.step_months, steps.first_month) == (months, 1990 * 12 + month - 1)
    np.testing.assert_array_equal(regular.time, times)
    expected = record.temperature.where(~record.temperature.isin(list(missing)))
    np.testing.assert_array_equal(regular.temperature, expected)


def test_month_ends_go_on_as_month_ends():
    _, steps, _days = on_regular_steps(record_at(pd.date_range("2000-01", periods=48, freq="ME")))
    assert [steps.date(step) for step in (48, 49, 51)] == ["2004-01-31", "2004-02-29", "2004-04-30"]


def test_surveys_a_few_weeks_off_keep_their_step_and_their_true_time():
    times = every(3, 40) + np.random.default_rng(0).integers(-25, 25, 40)
    regular, steps, _days = on_regular_steps(record_at(times))
    assert (steps.step_months, regular.sizes["time"], steps.first_month % 12) == (3, 40, 1)
    np.testing.assert_array_equal(regular.observed_time, times)


def test_output_every_30_days_is_monthly_however_it_drifts():
    times = np.datetime64("2000-01-15") + 30 * np.arange(140)
    regular, steps, _days = on_regular_steps(record_at(times))
    assert steps.step_months == 1
    means = record_at(times).resample(time="MS").mean()
    np.testing.assert_array_equal(regular.temperature, means.temperature)


def test_daily_values_are_averaged_to_whole_months():
    regular, steps, _days = on_regular_steps(record_at(pd.date_range("2001-01-01", "2001-03-05")))
    assert regular.temperature.values.ravel().tolist() == [15, 44.5]
    assert steps.date(2) == "2001-03-15"


@pytest.mark.parametrize("times", [["2000-01-15"], every(6, 20), every(12, 20)])
def test_sparse_times_are_refused(times):
    with pytest.raises(InputError, match="at most three months apart"):
        on_regular_steps(record_at(times))


@pytest.mark.parametrize(
    ("months", "day", "date", "expected"),
    [
        (1, 15, "2001-03-01", "2001-03-15"),
        (1, 1, "2001-03-31", "2001-03-01"),
        (1, 15, "2001", "2001-12-15"),
        (1, 15, "2001/3", "2001-03-15"),
        (1, 15, "20010302", "2001-03-15"),
        (1, 15, np.datetime64("2001-03-02T10:00"), "2001-03-15"),
        (1, 15, pd.Timestamp("2001-03-02"), "2001-03-15"),
        (2, 15, "2001-12-31", "2001-12-15"),
        (2, 15, "2001-12-01", "2001-12-15"),
        (3, 15, "2001-04-05", "2001-05-15"),
        (3, 1, "2001-04-30", "2001-02-01"),
    ],
)
def test_the_step_that_holds_a_date(months, day, date, expected):
    _, steps, _days = on_regular_steps(record_at(every(months, 40, day=day)))
    assert steps.date(step_until(date, steps, "sea.nc")) == expected


@pytest.mark.parametrize("date", ["01/02/2003", "2003-13-01", "2003-02-32", "soon", "1990"])
def test_bad_dates_are_refused(date):
    _, steps, _days = on_regular_steps(record_at(every(1, 60)))
    with pytest.raises(InputError, match="train_until"):
        step_until(date, steps, "sea.nc")
