import numpy as np
import pytest
import xarray as xr

from clinecast import make_forecast, open_record, run_hindcast
from clinecast.core.months import month_numbers
from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.core.wild_readings import find_wild_readings
from clinecast.forecast.panel import Panel
from clinecast.forecast.screening import find_wild_values

DEPTH_M = np.array([0.0, 10, 25, 50, 90, 150])
AUGUST = 7


def shelf(years=20, levels=slice(None)):
    """Monthly, with a summer thermocline, and anomalies of 0.5 degC that all levels share."""
    rng = np.random.default_rng(0)
    summer = (1 - np.cos((np.arange(12 * years) - 1) * np.pi / 6))[:, None, None] / 2
    anomaly = rng.normal(0, 0.5, (12 * years, 2, 1)) + rng.normal(0, 0.1, (12 * years, 2, 6))
    degc = 8 + 14 * summer * np.exp(-DEPTH_M / 30) + anomaly
    values = np.stack([degc, 33 + DEPTH_M / 200 + anomaly / 5], -1).astype("f4")[:, :, levels]
    return Panel(values, MonthAxis(24_000, 1), MEASURED, DEPTH_M[levels], np.zeros(2), np.zeros(2))


def wild(panel, last_training_step=None):
    return np.argwhere(find_wild_values(panel, last_training_step or len(panel.values) - 1))


@pytest.mark.parametrize("years", [2, 4, 20])
@pytest.mark.parametrize("step", [0, 13, -1])
@pytest.mark.parametrize(
    ("level", "variable", "value"), [(4, 0, 35), (0, 0, 40), (5, 0, 99), (3, 1, 0), (2, 1, -999)]
)
def test_one_wild_value_is_found_and_nothing_else(years, step, level, variable, value):
    panel = shelf(years)
    assert not len(wild(panel))
    panel.values[step, 1, level, variable] = value
    assert wild(panel).tolist() == [[step % (12 * years), 1, level, variable]]


def test_a_small_lone_spike_a_whole_cast_and_a_stuck_sensor_are_found():
    panel = shelf()
    panel.values[100, 0, 4, 0] += 5
    panel.values[150, 0, :, 0] = 30
    panel.values[-4:, 1, 3, 0] = 30
    assert wild(panel)[:, 0].tolist() == [100, *[150] * 6, 236, 237, 238, 239]


def test_a_lone_series_is_screened_too():
    panel = shelf(levels=slice(1))
    panel.values[-1, 0, 0, 0] = 35
    assert len(wild(panel)) == 1


def test_real_extremes_survive():
    panel = shelf()
    degc, salinity = panel.values[:, 0, :, 0], panel.values[:, 0, :, 1]
    degc[-12:] += np.array([1, 2, 4, 6, 8, 9, 9, 8, 6, 4, 2, 1])[:, None]  # An El Nino.
    degc[AUGUST, :5] = degc[AUGUST, 0]  # A typhoon mixes the column.
    salinity[30, :2] -= [8, 5]  # A river in flood.
    degc[50] += 4  # A sudden heatwave.
    assert not len(wild(panel))


def test_a_lasting_shift_is_believed_after_a_year():
    panel = shelf()
    panel.values[200:, 0, :, 1] += 5
    assert set(wild(panel)[:, 0]) == set(range(200, 212))


@pytest.mark.parametrize("levels", [slice(None), slice(3, 4)])
@pytest.mark.parametrize("degc", [0, 35])
def test_a_stuck_sensor_is_never_believed(levels, degc):
    panel = shelf(levels=levels)
    panel.values[-30:, 0, panel.depth_m == 50, 0] = degc
    assert set(wild(panel)[:, 0]) >= set(range(211, 240))


def test_a_blank_cast_a_quiet_bottom_and_a_spike_of_modest_size():
    panel = shelf()
    panel.values[..., 0] -= 4
    panel.values[..., -1, 0] = 4 + (panel.values[..., -1, 0] - 4) / 5
    panel.values[12, 0, :, 0] = 0
    panel.values[40, 0, -1, 0] -= 3
    panel.values[61, 0, :, 0] += [2, -2.5, 2, 2, 2, 0]
    assert wild(panel)[:, 0].tolist() == [*[12] * 6, 40, 61]


def test_later_values_change_no_earlier_verdict():
    panel = shelf()
    rng = np.random.default_rng(1)
    panel.values[..., 0] += rng.standard_t(1, panel.values.shape[:3]) / 4
    whole = find_wild_values(panel, 100)
    assert whole[101:].any()
    for end in (100, 101, 130, 173):
        np.testing.assert_array_equal(find_wild_values(panel.until(end), 100), whole[: end + 1])


def test_the_black_sea_s_forecast_ignores_one_wild_value(real_data):
    record = xr.load_dataset(real_data / "records/black_sea.nc")
    last = {"time": record.time[-1], "depth": record.depth.sel(depth=87, method="nearest")}
    clean = make_forecast(record)
    record.temperature.loc[last] = 35
    spoilt = make_forecast(record)
    record.temperature.loc[last] = np.nan
    xr.testing.assert_equal(spoilt, make_forecast(record))
    assert abs(spoilt.temperature - clean.temperature).max() < 0.5
    assert "Dropped 1 wild value: temperature 35 at 87" in spoilt.attrs["notes"]


def test_the_el_nino_of_1997_is_kept_as_it_unfolds(real_data):
    path = real_data / "records/equatorial_pacific.nc"
    hindcast = run_hindcast(path, train_until="1995", model="climatology", scores_only=True)
    assert "wild_values" not in hindcast.attrs
    for end in ("1997-06", "1997-12", "1998-06"):
        assert "wild_values" not in make_forecast(path, period=("1988", end), horizon=1).attrs


def test_a_wild_day_does_not_hide_in_its_month_but_upwelling_stays():
    days = np.arange("2001-01-01", "2003-01-01", dtype="datetime64[D]")
    degc = 14 - 8 * np.cos(np.arange(len(days)) * 2 * np.pi / 365)
    degc[560:564] = 8
    logger = xr.Dataset(
        {"temperature": (("time", "depth"), degc[:, None].copy(), {"units": "degC"})},
        {"time": days.astype("datetime64[s]"), "depth": ("depth", [5.0], {"units": "m"})},
    )
    expected = logger.temperature.resample(time="MS").mean().values
    logger.temperature[-15] = 35
    means = open_record(logger, step=1)
    np.testing.assert_allclose(means.temperature, expected, atol=0.02)
    assert "Dropped 1 wild temperature reading" in means.attrs["notes"]


@pytest.mark.parametrize(("per_day", "days_of_july"), [(1, 1), (1, 5), (24, 1)])
def test_a_month_that_has_just_begun_is_judged_with_the_one_before(per_day, days_of_july):
    days = np.arange((365 + 181 + days_of_july) * per_day) / per_day
    degc = 14 - 8 * np.cos(days * 2 * np.pi / 365)
    times = np.datetime64("2001-01-01", "s") + (days * 86400).round().astype("m8[s]")
    degc = np.stack([degc] * 3, 1)
    degc[-per_day:, 1:] = 35, 8
    wild = find_wild_readings("temperature", degc, month_numbers(times))
    assert wild[-per_day:, 1].all() and wild.sum() == per_day
