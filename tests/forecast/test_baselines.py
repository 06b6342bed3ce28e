import numpy as np
import pytest

from clinecast import run_hindcast
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.baselines import BASELINES, DampedPersistence
from clinecast.forecast.panel import Panel


def red_noise(steps, places, memory):
    noise = np.random.default_rng(0).normal(size=(steps, places, 1, 1)).astype("f4")
    for step in range(1, steps):
        noise[step] = memory * noise[step - 1] + (1 - memory**2) ** 0.5 * noise[step]
    return Panel(
        noise,
        MonthAxis(24_000, 1),
        ("temperature",),
        np.zeros(1),
        np.zeros(places),
        np.zeros(places),
    )


def predict(baseline, panel, starts, leads):
    return baseline.predict(panel, baseline.summarise(panel, starts), starts, leads)


@pytest.mark.parametrize("baseline", BASELINES)
@pytest.mark.parametrize("years", [3, 30])
def test_intervals_hold_about_80_percent(baseline, years):
    panel, starts = red_noise(12 * years + 24, 300, 0.5), 12 * years - 1 + np.arange(12)
    _, lower, upper = predict(baseline(), panel, starts, 12)
    observed = panel.values[panel.axis.targets(starts, 12)]
    assert np.mean((lower < observed) & (observed < upper)) == pytest.approx(0.8, abs=0.06)


def test_damped_persistence_finds_the_best_forecast_of_red_noise():
    panel, starts = red_noise(3000, 40, 0.7), np.arange(2400, 2990)
    mean = predict(DampedPersistence(), panel, starts, 3).mean
    errors = np.mean((mean - panel.values[panel.axis.targets(starts, 3)]) ** 2, (0, 2, 3, 4))
    np.testing.assert_allclose(errors, 1 - 0.7 ** np.array([2, 4, 6]), atol=0.03)


def nothing_wild(panel, last_training_step):
    return np.zeros(panel.values.shape, bool)


@pytest.mark.parametrize(
    ("record", "last_date", "damped", "recent"),
    [
        ("yellow_sea", "2011-12-15", [0.026, 0.102], [0.081, 0.140]),
        ("korea_strait", "2011-12-15", [0.004, -0.012], [0.022, -0.011]),
        ("equatorial_pacific", "2010-04-15", [0.196], [-0.081]),
        ("black_sea", "1994-04-15", [0.318, 0.946], [0.258, 0.937]),
    ],
)
def test_skill_matches_an_independent_calculation(
    real_data, record, last_date, damped, recent, monkeypatch
):
    # That calculation is of the files as they are, wild values included.
    for module in ("screening", "engine.inventory"):
        monkeypatch.setattr(f"clinecast.forecast.{module}.find_wild_values", nothing_wild)
    path = real_data / "records" / f"{record}.nc"
    result = run_hindcast(path, model="damped-persistence", scores_only=True)
    assert result.attrs["last_training_date"] == last_date
    result = result.swap_dims(model="model_name")
    skill = result[[n for n in ("temperature_skill", "salinity_skill") if n in result]].to_array()
    np.testing.assert_allclose(skill.sel(model_name="damped-persistence"), damped, atol=6e-4)
    np.testing.assert_allclose(skill.sel(model_name="recent-climatology"), recent, atol=6e-4)
    np.testing.assert_allclose(skill.sel(model_name="climatology"), 0, atol=1e-6)
