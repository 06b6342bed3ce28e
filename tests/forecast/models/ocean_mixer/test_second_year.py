"""Months 13 to 24, against processes whose best possible forecast is known."""

import numpy as np
import pytest
from scipy.signal import lfilter

from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.panel import Panel

YEARS, PLACES = 30, 24


def noise(step_months=1):
    return np.random.default_rng(0).normal(size=(YEARS * 12 // step_months, PLACES, 1, 1))


def hindcast(values, step_months=1, leads=None, device="cpu"):
    axis, model = MonthAxis(0, step_months), OceanMixer()
    model.device = device
    panel = Panel(values.astype("f4"), axis, ("temperature",), np.zeros(1), *np.zeros((2, PLACES)))
    starts = np.arange(20 * axis.per_year, len(values) - 2 * axis.per_year, 5)
    leads = leads or 2 * axis.per_year
    forecast = model.predict(panel, model.summarise(panel, starts), starts, leads)
    return forecast, values[axis.targets(starts, leads)]


@pytest.mark.parametrize("step_months", [1, 2, 3])
def test_forgotten_weather_leaves_the_climate_and_its_interval(step_months):
    values = lfilter([0.6], [1, -0.8], noise(step_months), axis=0)
    forecast, truth = hindcast(values, step_months)
    later = np.s_[:, 12 // step_months :]
    assert ((forecast.mean - truth) ** 2)[later].mean() < 1.15 * (truth**2)[later].mean()
    assert 0.75 < ((forecast.lower < truth) & (truth < forecast.upper))[later].mean() < 0.85


def test_a_random_walk_keeps_its_level_and_its_error_grows_with_the_lead():
    forecast, truth = hindcast(noise().cumsum(0))
    squared_error = ((forecast.mean - truth) ** 2).mean((0, 2, 3, 4))
    assert (squared_error[12:] < 1.6 * np.arange(13, 25)).all()
    assert forecast.deviation[:, -1].mean() == pytest.approx(24**0.5, rel=0.2)


def test_a_steady_drift_goes_on():
    forecast, truth = hindcast(noise() + np.arange(YEARS * 12)[:, None, None, None] / 12)
    error = ((forecast.mean - truth) ** 2).mean((0, 2, 3, 4)) ** 0.5
    # The seasonal mean is by now some thirteen too low.
    assert error[12:].max() < 1.3 * error[:12].mean()
    assert 1 < forecast.deviation[:, 12].mean() / forecast.deviation[:, 11].mean() < 1.15


@pytest.mark.parametrize("leads", [12, 13])
def test_a_longer_horizon_changes_no_earlier_lead(leads):
    (longer, _), (shorter, _) = hindcast(noise()), hindcast(noise(), leads=leads)
    np.testing.assert_array_equal(np.stack(longer)[:, :, :leads], shorter)


def test_pytorch_gives_the_same_second_year():
    (plain, _), (on_torch, _) = (hindcast(noise(3), 3, device=name) for name in ("cpu", "cpu:0"))
    np.testing.assert_allclose(on_torch, plain, atol=1e-3)
