"""The range of single days, on synthetic days whose scatter is known."""

import numpy as np
import pytest

from clinecast import make_forecast, open_record, run_hindcast
from clinecast.forecast.engine.result import result_bytes


def day_width(forecast):
    return forecast.temperature_day_upper - forecast.temperature_day_lower


@pytest.mark.parametrize("step", ["week", 1, 3])
@pytest.mark.parametrize("model", ["ocean-mixer", "climatology"])
def test_white_noise_gets_its_own_quantiles(logger, step, model):
    record = logger(memory_days=0.01, amplitude=0, places=8)
    forecast = make_forecast(record, step=step, model=model)
    assert day_width(forecast).mean() == pytest.approx(2 * 1.2816, rel=0.05)
    assert (forecast.temperature_day_lower < forecast.temperature_lower).all()


def test_the_range_holds_the_seasons_change_within_a_month(logger):
    record = logger(deviation=0.01, places=1)
    widths = day_width(make_forecast(record, horizon=24)).squeeze()
    # In January and July the sine of amplitude five changes by 2.5 degrees.
    assert widths[[0, 6, 12, 18]].values == pytest.approx(0.8 * 2.55, rel=0.05)
    assert widths[[3, 9]].max() < 0.7


def test_four_days_in_five_of_red_noise_are_held(logger):
    record = logger(places=10)
    hindcast = run_hindcast(record, horizon=2)
    days = [hindcast.valid_time + np.timedelta64(shift, "D") for shift in range(-13, 14, 2)]
    truth = np.stack([record.temperature.sel(time=day, method="nearest") for day in days])
    lower, upper = hindcast.temperature_day_lower.values, hindcast.temperature_day_upper.values
    assert 0.76 < ((lower < truth) & (truth < upper)).mean() < 0.84


def test_a_month_nearly_full_shows_its_own_scatter(logger):
    record = logger(memory_days=0.01, amplitude=0, deviation=0.2, places=4)
    record = record.sel(time=slice("2015-06-26")).copy(deep=True)
    record.temperature[-26:] = 15 + 5 * (record.temperature[-26:] - 15)
    june, july = day_width(make_forecast(record, horizon=2)).mean(["station", "depth"])
    assert june > 3 * july


def test_days_do_not_freeze(logger):
    record = logger(memory_days=0.01, amplitude=0, level=-1.7, places=2).clip(min=-1.9)
    assert make_forecast(record).temperature_day_lower.min() >= -1.93


def test_results_say_what_each_range_is_for_and_their_size_is_foreseen(logger):
    record = logger(places=2)
    for source, has_days in (record, True), (open_record(record, step=1), False):
        forecast = make_forecast(source, model="climatology", layers=False)
        assert ("temperature_day_lower" in forecast) == has_days
        assert forecast.temperature_upper.attrs["cell_methods"] == "time: mean"
        assert "step's mean" in forecast.temperature_upper.attrs["long_name"]
        size = sum(field.nbytes for field in forecast.values() if "time" in field.dims)
        assert result_bytes(source, 12, 2 * has_days, None) == size
