"""Ocean-Mixer against processes whose best possible forecast is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter

from clinecast.core.record import MEASURED
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.panel import Panel
from clinecast.simulate.anomalies import synthetic_records


def panel_of(values, step_months=1):
    _, places, depths, _ = values.shape
    where = np.arange(depths) * 10.0, np.full(places, 35.0), np.full(places, 124.0)
    return Panel(
        values.astype("f4"), MonthAxis(2000 * 12, step_months), MEASURED[: values.shape[-1]], *where
    )


def red_noise(steps, places, memory, seed=0):
    shocks = np.random.default_rng(seed).normal(size=(steps, places, 1, 1))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)


def cycle(steps, step_months=1):
    return 15 + 6 * np.cos(np.arange(steps) * step_months * np.pi / 6)[:, None, None, None]


def hindcast(panel, first, model=None, seed=0):
    model, leads = model or OceanMixer(), panel.axis.per_year
    starts = np.arange(first, len(panel.values) - leads)
    model.fit(panel.until(first), seed)
    prediction = model.predict(panel, model.summarise(panel, starts), starts, leads)
    return prediction, panel.values[starts[:, None] + np.arange(1, leads + 1)]


def error_by_lead(prediction, truth):
    return np.nanmean((prediction.mean - truth) ** 2, (0, 2, 3, 4))


@pytest.mark.parametrize("step_months", [1, 2, 3])
@pytest.mark.parametrize("memory", [0.0, 0.8])
def test_nears_the_theoretical_error_and_coverage_of_red_noise(memory, step_months):
    steps = 40 * 12 // step_months
    values = cycle(steps, step_months) + red_noise(steps, 60, memory)
    prediction, truth = hindcast(panel_of(values, step_months), steps * 3 // 4)
    least = 1 - memory ** (2 * np.arange(1, 12 // step_months + 1))
    np.testing.assert_allclose(error_by_lead(prediction, truth), least, rtol=0.17)
    assert 0.76 < ((prediction.lower < truth) & (truth < prediction.upper)).mean() < 0.84


def test_neighbours_see_through_noise_that_hides_a_shared_signal():
    values = red_noise(360, 1, 0.95, seed=1) + 1.5 * red_noise(360, 40, 0.0)
    together, truth = hindcast(panel_of(values), 270)
    alone = [error_by_lead(*hindcast(panel_of(values[:, [at]]), 270))[0] for at in range(8)]
    with_neighbours = ((together.mean - truth)[:, 0, :8] ** 2).mean()
    assert with_neighbours < 0.95 * np.mean(alone)


def test_follows_a_steady_drift():
    values = cycle(360) + np.arange(360)[:, None, None, None] / 120 + 0.05 * red_noise(360, 8, 0.5)
    assert error_by_lead(*hindcast(panel_of(values), 300)).max() < 0.12**2


def test_offsets_do_not_matter_and_nor_does_the_scale_of_quiet_water():
    """Above a spread of 0.3 degC the scale does matter, as warming is expected in degrees."""
    values = 0.1 * red_noise(200, 10, 0.7)
    plain, _ = hindcast(panel_of(values), 170)
    scaled, _ = hindcast(panel_of(35 + 0.1 * values), 170)
    np.testing.assert_allclose(scaled.upper, 35 + 0.1 * plain.upper, atol=5e-4)


@pytest.fixture(scope="module")
def gappy():
    values = synthetic_records(np.random.default_rng(5), 1, 16, 2, (30, 4, 2))[0][0]
    values[:3, 0] = values[:, 1, 2:] = values[:-10, 2] = np.nan
    values[:, 3, 3] = 8.0
    return panel_of(values, 2)


def test_a_block_needs_only_itself_and_the_summary(gappy):
    model, starts = OceanMixer(), np.array([70, 95])
    summary = model.summarise(gappy, starts)
    whole = model.predict(gappy, summary, starts, 6)
    part = replace(
        gappy, values=gappy.values[:, 5:9], lat_deg=gappy.lat_deg[5:9], lon_deg=gappy.lon_deg[5:9]
    )
    block = model.predict(part, summary, starts, 4)
    np.testing.assert_allclose(block.upper, whole.upper[:, :4, 5:9], atol=1e-4)


def test_unobserved_new_and_constant_series(gappy):
    model, starts = OceanMixer(), np.array([70, 95])
    mean, lower, upper = model.predict(gappy, model.summarise(gappy, starts), starts, 6)
    assert np.isnan(mean[:, :, 1, 2:]).all() and np.isnan(mean[0, :, 2]).all()
    assert np.nanmin((upper - lower)[1, :, 2]) > 0.2 * np.nanmedian(upper - lower)
    np.testing.assert_allclose(mean[:, :, 3, 3], 8.0, atol=1e-3)


def test_fine_tuning_goes_through_gaps_repeats_for_a_seed_and_survives_saving(gappy):
    models = [OceanMixer(epochs=2) for _ in range(2)]
    first, again = (hindcast(gappy, 80, model, seed=4)[0] for model in models)
    np.testing.assert_array_equal(first, again)
    description, arrays = models[0].state()
    assert all(np.isfinite(array).all() for array in arrays.values())
    loaded, starts = OceanMixer.from_state(description, arrays), np.arange(80, 90)
    np.testing.assert_array_equal(
        loaded.predict(gappy, loaded.summarise(gappy, starts), starts, 6), first
    )


def test_fine_tuning_learns_a_rule_that_the_simulations_lack():
    panel = panel_of(red_noise(360, 30, -0.8))
    pretrained, tuned = (
        error_by_lead(*hindcast(panel, 300, OceanMixer(epochs))).mean() for epochs in (0, 6)
    )
    assert tuned < 0.97 * pretrained


def test_a_variable_seen_for_one_year_has_no_interval_rather_than_an_empty_one(gappy):
    values = gappy.values.copy()
    values[:-6, ..., 1] = np.nan
    panel, model, starts = replace(gappy, values=values), OceanMixer(), np.array([95])
    mean, lower, _ = model.predict(panel, model.summarise(panel, starts), starts, 6)
    assert np.isfinite(mean[..., 1]).any() and np.isfinite(lower[..., 0]).any()
    assert np.isnan(lower[..., 1]).all()
