"""Monthly forecasts from synthetic days, whose best possible forecast is known."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from clinecast import make_forecast, open_record, run_hindcast
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.days import flat_days
from clinecast.forecast.days.day_range import day_range
from clinecast.forecast.days.latest import with_latest_days
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.panel import DAILY_YEARS, Days, Panel

PARTS = ["temperature", "temperature_lower", "temperature_upper"]


def until(record, date, **options):
    return make_forecast(record.sel(time=slice(date)), horizon=2, **options)


def width(forecast):
    return forecast.temperature_upper - forecast.temperature_lower


@pytest.mark.parametrize("step", [1, 3])
def test_the_first_step_nears_the_least_error_of_an_ar1(logger, step):
    record = logger(places=60)
    hindcast = run_hindcast(record, horizon=1, step=step)
    truth = open_record(record, step=step).temperature.sel(time=hindcast.valid_time)
    ahead = np.arange(1, round(30.44 * step) + 1)
    of_mean = np.exp(-abs(ahead[:, None] - ahead) / 20).mean()
    least = of_mean - np.exp(-ahead / 20).mean() ** 2
    assert ((hindcast.temperature - truth) ** 2).mean() == pytest.approx(least, rel=0.15)
    held = (hindcast.temperature_lower < truth) & (truth < hindcast.temperature_upper)
    assert 0.75 < held.mean() < 0.85


def test_days_that_say_nothing_change_little(logger):
    record = logger(memory_days=0.01).sel(time=slice("2015-03-31"))
    with_days, without = (make_forecast(each) for each in (record, open_record(record, step=1)))
    assert abs(with_days.temperature - without.temperature).mean() < 0.1 * width(without).mean()


def test_a_filling_month_closes_in_on_its_mean(logger):
    record = logger(places=10)
    truth = record.temperature.sel(time="2015-04").mean("time")
    aprils = [until(record, f"2015-04-{day:02}").isel(time=0) for day in (1, 10, 20, 26)]
    errors = [abs(april.temperature - truth).mean() for april in aprils]
    widths = [width(april).mean() for april in aprils]
    assert (np.diff(widths) < 0).all()
    assert widths[-1] < 0.15 * widths[0]
    assert errors[-1] < 0.06
    assert "ends on 2015-04-26, partway" in aprils[-1].attrs["notes"]
    assert "Dropped a first" not in aprils[-1].attrs["notes"]


@pytest.mark.parametrize(
    ("days", "change", "least", "most"), [(1, -7, 0, 0.8), (1, -999, 0, 0.3), (16, -4, 1.2, 4)]
)
def test_a_lasting_change_comes_through_and_a_wild_reading_does_not(
    logger, days, change, least, most
):
    record = logger(places=5).sel(time=slice("2015-06-25"))
    changed = record.copy(deep=True)
    changed.temperature[-days:] += change
    plain, moved = (until(each, None).temperature.sel(time="2015-07") for each in (record, changed))
    assert least <= abs(plain - moved).mean() < most


def test_a_forecast_is_the_hindcasts_from_the_same_start(logger):
    record = logger(places=3)
    hindcast = run_hindcast(record, horizon=2, train_until="2013-08")
    forecast = until(record, "2013-08-31")
    for name in [*PARTS, "temperature_day_lower", "temperature_day_upper"]:
        np.testing.assert_allclose(forecast[name], hindcast[name].isel(init=0), atol=1e-3)


def test_a_later_logger_leaves_the_forecasts_of_a_survey_alone(logger):
    record = logger(places=2)
    record = record.sel(time=(record.time.dt.day == 15) | (record.time.dt.year == 2015))
    hindcast = run_hindcast(record, horizon=2, train_until="2013-08").isel(init=0)
    np.testing.assert_allclose(until(record, "2013-08-31").temperature, hindcast.temperature, 1e-5)
    assert hindcast.temperature_day_lower.isnull().all()


def test_baselines_keep_their_definitions(logger):
    record = logger(places=2).sel(time=slice("2015-06-25"))
    both = record, open_record(record, step=1)
    xr.testing.assert_equal(*(make_forecast(each, model="persistence")[PARTS] for each in both))


@pytest.mark.parametrize("method", [with_latest_days, day_range])
def test_a_start_reads_only_its_own_series_and_its_last_years(logger, method, monkeypatch):
    days = logger(places=4).temperature
    days = days.where(np.random.default_rng(1).random(days.shape) > 0.2)
    days[:, :, 1], days[:, :, 2] = 4.0, np.nan
    steps, days = (
        each.values.swapaxes(1, 2)[..., None] for each in (days.resample(time="MS").mean(), days)
    )
    first, axis, starts = np.datetime64("2000-01-01"), MonthAxis(24000, 1), np.array([130, 150])
    panel = Panel(
        steps, axis, ("temperature",), np.zeros(1), *np.zeros((2, 4)), None, Days(days, first)
    )
    forecast = Distribution.around(steps[axis.targets(starts - 24, 24)], np.float32(1))
    whole = np.stack(method(forecast, panel, starts))
    assert np.isfinite(whole[:, :, :, [0, 1, 3]]).all()

    monkeypatch.setattr(flat_days, "_SERIES_AT_ONCE", 1)
    cut = panel.until(150)
    oldest = axis.first_days(150 - 12 * DAILY_YEARS)
    cut = replace(cut, days=Days(cut.days.values[cut.days.rows(oldest) :], oldest))
    own = Distribution(*(part[1:, :3, ::-1] for part in forecast))
    alone = method(own, cut.at(np.arange(4)[::-1]), starts[1:])
    np.testing.assert_allclose(alone, whole[:, 1:, :3, ::-1], atol=1e-3)
