"""Features of long synthetic series, against what theory gives for the process behind them."""

import numpy as np
import pytest
from scipy.signal import lfilter

from clinecast.forecast.models.ocean_mixer.features import patterns
from clinecast.forecast.models.ocean_mixer.features.catalogue import BY_LEAD, BY_SERIES, RECIPES
from clinecast.forecast.models.ocean_mixer.features.recipe import AnchorQuantities
from clinecast.forecast.models.ocean_mixer.features.setting import Points
from clinecast.forecast.models.ocean_mixer.history import split_seasons
from clinecast.forecast.models.ocean_mixer.inputs import Given, network_inputs
from clinecast.forecast.models.ocean_mixer.released import RELEASED_FEATURES

LEADS = np.arange(1, 13)


def features_of(values, per_year=12, located=0.0, around=None):
    """Of temperatures on (time, series), which are their own anchors."""
    history = split_seasons(np.float32(values[:, None]), per_year)
    where = np.full((1, values.shape[1]), located, np.float32)
    points = Points(where, where, where, np.zeros_like(where))
    given = Given(history, points, np.zeros((1, 1), np.float32), len(LEADS), 1, around)
    return AnchorQuantities(RECIPES, given._asdict())


def red_noise(memory, series, steps=720):
    shocks = np.random.default_rng(0).normal(size=(steps, series))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)


def test_red_noise_has_its_autocorrelations():
    known = features_of(red_noise(0.8, 200))
    for name, lag in (("1_step", 1), ("2_step", 2), ("0.5y", 6), ("1y", 12)):
        assert 1 - np.exp(known[f"variogram_{name}"].mean()) == pytest.approx(0.8**lag, abs=0.03)
    for name in ("chained_autocorrelation", "start_autocorrelation"):
        np.testing.assert_allclose(known[name].mean((1, 2)) / 2, 0.8**LEADS, atol=0.07)


def test_what_a_current_brings_is_foreseen_from_the_cells_around():
    """White noise moves one cell a month along the first axis, so next month lies upstream."""
    rng = np.random.default_rng(0)
    stream, beside = rng.normal(size=(722, 300)), rng.normal(size=(2, 720, 300))
    upstream, own, downstream = stream[2:], stream[1:-1], stream[:-2]
    around = np.float32([upstream, downstream, *beside])[:, :, None]
    known = features_of(own, around=around)
    # The slope holds half of the upstream cell's variance, and the curvature a quarter.
    for name, share in (("advection", 1 / 2), ("diffusion", 1 / 4)):
        next_month, later = known[name][[0, 3], 0] / 2
        assert np.mean(next_month * upstream[-1]) == pytest.approx(share, abs=0.1)
        assert later.std() < 0.1
    mirrored = features_of(own, around=around[[3, 2, 1, 0]])
    np.testing.assert_allclose(mirrored["advection"], known["advection"], atol=1e-5)


def test_white_noise_has_gaussian_moments():
    known = features_of(red_noise(0.0, 200))
    assert np.exp(known["kurtosis"].mean()) - 0.1 == pytest.approx(1, abs=0.05)
    assert np.exp(known["volatility"].mean()) == pytest.approx(2 / np.sqrt(np.pi), abs=0.02)
    assert np.exp(known["annual_variance_share"].mean()) - 0.01 == pytest.approx(1 / 12, abs=0.005)
    assert abs(known["skewness"].mean()) < 0.02


def test_the_trend_of_a_line_is_half_its_rise():
    known = features_of(np.linspace(0, 6, 720)[:, None])
    assert known["trend"] * known["mean_spread"] == pytest.approx(3, abs=0.01)


def test_the_regression_sees_a_travelling_wave_arrive():
    wave = np.sin(np.arange(732)[:, None] * 2 * np.pi / 40 - np.linspace(0, 2 * np.pi, 20))
    known = features_of(wave[:720])
    forecast = (known["regression_all_seasons"] * known["history"].spread)[:, 0]
    np.testing.assert_allclose(forecast, wave[720:], atol=0.1)
    assert known["explained_variance"].min() / 3 > 0.9


def test_the_patterns_are_the_leading_eigenvectors():
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 30)))[0]
    matrix = vectors * [12, 4, 3, 2, 1.5, 1, *[0.05] * 24] @ vectors.T
    (found,) = patterns.leading_patterns(np.float32(matrix[:, None]))
    np.testing.assert_allclose(found @ found.T, vectors[:, :6] @ vectors[:, :6].T, atol=2e-3)
    assert abs(found[:, 0] @ vectors[:, 0]) > 0.99


@pytest.mark.parametrize("per_year", [4, 52])
def test_empty_constant_and_unlocated_series_have_finite_features(per_year):
    values = red_noise(0.5, 4, steps=6 * per_year)
    values[:, 0], values[:, 1], values[per_year * 2 :, 2] = np.nan, 3.0, np.nan
    known = features_of(values, per_year, located=np.nan)
    assert [name for name in BY_SERIES | BY_LEAD if not np.isfinite(known[name]).all()] == []
    assert not known["log_depth"].any() and not known["partner.trend"].any()


def test_a_season_never_seen_is_not_taken_for_noise_in_the_cycle():
    values = 15 + red_noise(0.0, 2)
    values[3::12, 0] = np.nan
    noise = features_of(values)["climatology_noise"]
    assert not noise[..., 0].any() and noise[..., 1].all()


def test_empty_and_constant_anchors_do_not_dilute_the_regional_mean():
    values = red_noise(0.9, 3)
    values[:, 1], values[:, 2] = np.nan, 3.0
    known = features_of(values)
    np.testing.assert_allclose(known["regional.trend"], known["trend"][0, 0], rtol=1e-5)


@pytest.mark.parametrize("step_months", [1, 2, 3])
def test_a_step_fills_each_of_its_months_in_the_networks_window(step_months):
    known = features_of(red_noise(0.0, 2, steps=60), per_year=12 // step_months)
    last_steps = known["history"].anomaly[-36 // step_months :, 0]
    window = network_inputs(known, RELEASED_FEATURES).window
    np.testing.assert_array_equal(window[:, 0], last_steps.repeat(step_months, axis=0))
