"""Weeks, two-year horizons and daily input, through the public functions."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from clinecast import InputError, make_forecast, open_record, run_hindcast, train_forecaster
from clinecast.forecast.engine.job import Job
from clinecast.nets.registry import FORECASTERS

ENDS = ["temperature", "temperature_lower", "temperature_upper"]
FOR_ANY_STEP = [name for name, entry in FORECASTERS.items() if entry.portable]


def cycle_degc(times):
    angle = 2 * np.pi * (times - np.datetime64("2000-01-01")) / np.timedelta64(1, "D") / 365.2425
    return 12 - 5 * np.cos(angle) + np.sin(2 * angle)


def loggers(first="2001-01-01", last="2009-10-20", noise_degc=1.0, stations=2):
    """Synthetic daily values at three depths, with weather that lasts about three weeks."""
    rng = np.random.default_rng(0)
    days = pd.date_range(first, last).values
    kicks = rng.normal(size=(len(days), 3, stations)) + rng.normal(size=(len(days), 1, 1))
    weather = np.apply_along_axis(np.convolve, 0, kicks, 0.95 ** np.arange(150) / 4.5)[: len(days)]
    degc = cycle_degc(days)[:, None, None] - [[0], [3], [6]] + noise_degc * weather
    dims = ("time", "depth", "station")
    return xr.Dataset(
        {
            "temperature": (dims, degc.astype("f4"), {"units": "degC"}),
            "salinity": (dims, (33 - degc / 20).astype("f4"), {"units": "1"}),
        },
        {
            "time": days,
            "depth": ("depth", [1.0, 10, 20], {"units": "m"}),
            "lat": ("station", 50 + np.arange(stations) / 10),
            "lon": ("station", np.full(stations, -128.0)),
        },
    )


def days_of(times):
    return np.asarray(times).astype("datetime64[D]").astype(str).tolist()


def test_weeks_are_counted_back_from_the_last_day_with_values():
    record = loggers(last="2003-02-10")
    record.temperature[-5:] = record.salinity[-5:] = np.nan
    result = make_forecast(record, step="week", horizon=2, model="climatology")
    assert days_of(result.first_day) == ["2003-02-06", "2003-02-13"]
    assert days_of(result.time) == ["2003-02-09", "2003-02-16"]
    assert days_of(result.last_day) == ["2003-02-12", "2003-02-19"]


def test_a_hindcast_starts_every_week_from_the_end_of_training():
    result = run_hindcast(loggers(), step="week", train_until="2008-02-29", model="persistence")
    assert days_of(result.first_day[:2, 0]) == ["2008-03-01", "2008-03-08"]
    assert result.last_day.max() <= np.datetime64("2009-10-20")
    assert result.sizes["lead"] == 8 and result.attrs["last_training_date"] == "2008-02-29"


def test_a_week_is_the_mean_of_four_days_or_more():
    record = loggers(last="2001-01-21")
    record.temperature[7:10] = record.temperature[14:18] = np.nan
    weeks = open_record(record, step="week").temperature
    expected = [record.temperature[:7].mean("time"), record.temperature[10:14].mean("time")]
    np.testing.assert_allclose(weeks[:2], expected, rtol=1e-6)
    assert weeks[2].isnull().all()


def test_the_cycle_of_weeks_is_smooth_and_keeps_time_over_decades():
    record = loggers("1950-01-01", noise_degc=0, stations=1)
    result = make_forecast(record, step="week", horizon=26, model="climatology", layers=False)
    np.testing.assert_allclose(result.temperature[:, 0, 0], cycle_degc(result.time), atol=0.01)


@pytest.mark.parametrize("model", FOR_ANY_STEP)
def test_two_years_of_a_logger_are_enough(model):
    result = make_forecast(loggers(last="2002-12-31"), step="week", horizon=26, model=model)
    assert result[ENDS].notnull().to_dataarray().all()
    assert abs(result.temperature[:, 0] - cycle_degc(result.time)).max() < 3.5


@pytest.mark.parametrize("model", FOR_ANY_STEP)
@pytest.mark.parametrize(
    ("step", "horizon", "origin"),
    [
        ("week", 8, "2006-02-08"),
        ("week", 26, "2006-02-08"),
        (1, 12, "2006-02-28"),
        (1, 24, "2006-02-28"),
        (2, 12, "2006-02-28"),
        (3, 8, "2006-03-31"),
    ],
)
def test_the_future_leaks_at_no_step_or_horizon(model, step, horizon, origin):
    record = loggers(last="2006-12-31" if step == "week" else "2008-06-30")
    # Screening would drop much more than this, and so hide a leak.
    spoilt = record + np.float32(0.5) * (record.time > np.datetime64(origin))
    options = {"step": step, "horizon": horizon, "model": model, "members": 4}
    clean, changed = (
        run_hindcast(each, train_until="2005-11-30", **options).drop_dims("model")
        for each in (record, spoilt)
    )
    names = [name for name in clean.data_vars if "init" in clean[name].dims]
    assert {*ENDS, "salinity_members", "thermocline_depth"} < set(names)
    known, later = {"init": slice(origin)}, {"init": slice(origin, None)}
    assert clean.temperature.sel(known).sizes["init"] > 1
    xr.testing.assert_allclose(clean[names].sel(known), changed[names].sel(known), atol=1e-5)
    if model != "climatology":
        assert not clean.temperature.sel(later).equals(changed.temperature.sel(later))


@pytest.mark.parametrize(("step", "horizon"), [("week", 26), (1, 24)])
def test_a_forecast_is_the_first_forecast_of_the_hindcast(step, horizon):
    record, options = loggers(last="2010-12-31"), {"step": step, "horizon": horizon, "members": 3}
    hindcast = run_hindcast(record, train_until="2008-10-31", **options).isel(init=0)
    forecast = make_forecast(record.sel(time=slice("2008-10-31")), **options)
    np.testing.assert_array_equal(forecast.time, hindcast.valid_time)
    for name in (*ENDS, "temperature_members"):
        np.testing.assert_allclose(forecast[name], hindcast[name], atol=1e-3)


@pytest.mark.parametrize("step", ["week", None])
def test_days_stream_in_blocks_to_the_same_result(step, monkeypatch, tmp_path):
    record = loggers(stations=5)
    expected = make_forecast(record, step=step)
    monkeypatch.setattr(Job, "places_per_block", 2)
    monkeypatch.setattr("clinecast.forecast.engine.columns.BLOCK_BYTES", 5000)
    found = make_forecast(record.chunk(time=400), step=step, output=tmp_path / "out.nc")
    xr.testing.assert_allclose(found[ENDS], expected[ENDS], atol=1e-3)


@pytest.mark.parametrize("step", ["week", None, 2])
def test_an_hourly_table_gives_what_its_daily_means_do(step):
    record = loggers(last="2004-06-20", stations=1)[["temperature"]]
    rows = record.to_dataframe().reset_index().drop(columns="station")
    readings = pd.concat(
        rows.assign(time=rows.time + pd.Timedelta(hours=hour), temperature=rows.temperature + sun)
        for hour, sun in {0: -0.5, 8: 0, 16: 0.5}.items()
    )
    # A last day that has only its night would be cold.
    night = rows[rows.time == rows.time.max()].assign(time=pd.Timestamp("2004-06-21"))
    table = pd.concat([readings, night]).sort_values("time")
    found, expected = (make_forecast(each, step=step, layers=False) for each in (table, record))
    np.testing.assert_array_equal(found.time, expected.time)
    np.testing.assert_allclose(found.temperature.squeeze(), expected.temperature[..., 0], atol=1e-3)


@pytest.mark.parametrize(("step", "first"), [("week", "2005-07-24"), (1, "2005-07-15")])
def test_a_logger_back_from_an_outage_is_forecast_from_its_last_day(step, first):
    record = loggers(last="2005-07-20")
    record = record.where(
        (record.time < np.datetime64("2005-06-05")) | (record.time > np.datetime64("2005-07-17"))
    )
    result = make_forecast(record, step=step)
    assert days_of(result.time[0]) == first and result.temperature.notnull().all()
    assert set(days_of(result.temperature_last_observed.values.ravel())) == {"2005-07-20"}


def test_a_silent_sensor_is_named(caplog):
    record = loggers()
    record.temperature[-23:, 1, 0] = np.nan
    result = make_forecast(record, step="week")
    assert "less sure: 1 of 6 temperature series, at 10 m" in caplog.text
    assert days_of(result.temperature_last_observed[1]) == ["2009-09-27", "2009-10-20"]


def test_a_logger_that_followed_a_survey_keeps_its_days():
    record = loggers(stations=1)[["temperature"]]
    rows = record.to_dataframe().reset_index().drop(columns="station")
    table = rows[(rows.time.dt.day == 15) | (rows.time.dt.year >= 2008)]
    result = make_forecast(table)
    assert set(days_of(result.temperature_last_observed.values.ravel())) == {"2009-10-20"}
    width = result.temperature_upper - result.temperature_lower
    assert (width[0] < width[2] / 2).all()


@pytest.mark.parametrize("step", ["week", 1, 3])
def test_two_years_of_days_are_enough_whenever_they_begin(step):
    result = make_forecast(loggers("2001-05-16", "2003-05-15"), step=step)
    assert result[ENDS].notnull().to_dataarray().all()
    with pytest.raises(InputError, match=r"at least 2 years .* found 1\.[5-9]"):
        make_forecast(loggers("2001-05-16", "2003-03-15"), step=step)


def test_a_model_of_weeks_forecasts_weeks():
    record = loggers()
    model = train_forecaster(record, step="week", model="persistence")
    assert "first_day" in make_forecast(record, model=model).coords


def test_converted_weeks_are_forecast_as_they_are():
    record, options = loggers(), {"step": "week", "model": "damped-persistence"}
    weeks = open_record(record, step="week")
    xr.testing.assert_allclose(
        make_forecast(weeks, **options)[ENDS], make_forecast(record, **options)[ENDS]
    )


def test_daily_input_is_told_of_weeks(caplog):
    make_forecast(loggers(), step=1, model="climatology")
    assert "`step='week'`" not in caplog.text
    make_forecast(loggers(), model="climatology")
    assert "`step='week'`" in caplog.text


@pytest.mark.parametrize(("trained_on", "scored_on"), [("week", "week"), ("week", 1), (1, "week")])
def test_a_model_is_not_scored_on_days_that_it_has_seen(trained_on, scored_on, tmp_path):
    record, file = loggers(), tmp_path / "sea.model"
    train_forecaster(
        record, step=trained_on, train_until="2008-05-31", model="climatology", output=file
    )
    with pytest.raises(InputError, match="after its last training date"):
        run_hindcast(record, step=scored_on, train_until="2008-04-30", model=file)
    first_target = run_hindcast(record, step=scored_on, model=file).valid_time[0, 0]
    assert np.datetime64("2008-06-04") <= first_target <= np.datetime64("2008-06-15")


@pytest.mark.parametrize(
    ("every", "options", "message"),
    [
        (5, {"step": "week"}, "daily or finer values to make weeks of, found times 5 days apart"),
        (1, {"step": "week", "horizon": 27}, "1 to 26 steps"),
        (1, {"horizon": 25}, "1 to 24 steps"),
        (1, {"step": 3, "horizon": 9}, "1 to 8 steps"),
        (1, {"horizon": 13, "model": "ridge"}, "ridge reaches 12 months"),
        (1, {"step": "week", "model": "ridge"}, "expected steps of months for ridge"),
    ],
)
def test_refusals(every, options, message):
    with pytest.raises(InputError, match=message):
        make_forecast(loggers().isel(time=slice(None, None, every)), **options)
