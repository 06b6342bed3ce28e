"""Each feature on a made-up water column whose answer can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from clinecast.eddies.warning import cast_features as features
from clinecast.eddies.warning.cast_choice import Choice
from clinecast.eddies.warning.cast_screen import DEPTH_M
from clinecast.eddies.warning.cast_window import CastWindow

GRADIENT = 0.0197
"""kg/m4. With the 0.0003 that is added to all water, 0.02."""
STILL = 0 * DEPTH_M


def between(top_m, bottom_m):
    return ((top_m <= DEPTH_M) & (bottom_m >= DEPTH_M)).astype(np.float32)


def lens(raised_m, lowered_m):
    """In the bands on either side of the third split, at 56 m."""
    return lowered_m * between(58, 71) - raised_m * between(42, 55)


def window(*displacements_m, scatter_m=0.0):
    """A cast for each displacement, newest first, against an evenly stratified background."""
    displacement_m = np.float32([displacements_m])
    background = np.float32(GRADIENT * DEPTH_M)[None, None]
    by_step = np.ones(displacement_m.shape[:2], np.float32)
    return CastWindow(
        displacement_m=displacement_m,
        warming_degc=0 * displacement_m,
        background_density=background,
        past_density=background + np.float32([[-0.02], [0.02]]) * np.float32(scatter_m),
        found=by_step > 0,
        age_days=by_step,
        away_km=by_step,
    )


def assert_by_step(feature, casts, expected):
    assert_allclose(feature(casts), [[expected]], atol=1e-4)


@pytest.mark.parametrize(
    ("displacement_m", "expected_m"),
    [
        (lens(12, 18), 30),
        (lens(2, 30), 12),  # the upper lobe must be a sixth of the whole
        (lens(30, 2), 6),  # and the lower one a third
        (STILL + 25, 0),  # heave
        (STILL - 25, 0),
        (lens(-12, -18), 0),
        (20 * between(150, 200) - 20 * between(70, 100), 40),
        (20 * between(235, 300) - 20 * between(0, 40), 0),  # too far apart to be one lens
        (40 * between(62, 64) - 40 * between(46, 48), 40),  # single levels are smoothed to half
    ],
)
def test_thickening_and_thinning(displacement_m, expected_m):
    assert_by_step(features.thickening, window(displacement_m), [expected_m / 20])
    assert_by_step(features.thinning, window(-displacement_m), [expected_m / 20])


def test_a_held_change_is_the_lesser_of_a_step_and_the_one_before():
    casts = [share * lens(20, 20) for share in (1, 0.5, 0.75, 0, 1)]
    assert_by_step(features.held_thickening, window(*casts), [1, 1, 0, 0, 0])
    assert_by_step(features.held_thinning, window(*casts), [0] * 5)
    assert_by_step(features.held_thinning, window(*np.negative(casts)), [1, 1, 0, 0, 0])


@pytest.mark.parametrize(
    ("scatter_m", "noise_m"), [(0, 6), (2, 30), (2 + 2 * between(58, 300), 42)]
)
def test_signal_to_noise(scatter_m, noise_m):
    alone = lens(30, 30)
    casts = window(alone, -alone, scatter_m=scatter_m)
    assert_by_step(features.thickening_signal_to_noise, casts, [60 / noise_m, 0])
    assert_by_step(features.thinning_signal_to_noise, casts, [0, 60 / noise_m])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_tracked_layer_is_the_one_that_has_changed_most_now(sign):
    deeper = 40 * between(240, 270) - 40 * between(200, 230)
    casts = window(
        *(sign * m for m in (lens(15, 15), lens(6, 6) + deeper, lens(3, 3), lens(-9, -9)))
    )
    assert_by_step(features.tracked_change, casts, [1.5, 0.6, 0.3, 0])
    assert_by_step(features.tracked_held_change, casts, [0.6, 0.3, 0, 0])
    assert_by_step(features.tracked_signal_to_noise, casts, [5, 2, 1, 0])


def test_lobe_sums_say_where_the_lens_is():
    as_lens, as_pinch = 20 * features.lobe_sums(window(lens(12, 18))).reshape(11, 2).T
    # A split sees bands up to 70 m above its own, and up to 100 m below.
    # Smoothing spills a quarter of each lobe into the band on its outer side.
    assert_allclose(as_lens, [18, 21, 30, 16.5, 12, 12, 0, 0, 0, 0, 0], atol=1e-4)
    assert_allclose(as_pinch, [12, 12, 0, 18, 18, 18, 18, 0, 0, 0, 0], atol=1e-4)


def test_sampled_share():
    cut_short = np.where(np.arange(48) < 9, 0, np.nan)
    assert_allclose(features.sampled_share(window(cut_short)).ravel(), [1, 1, 0.25] + [0] * 9)


def test_temperature_anomaly():
    warming_degc = np.float32([[[np.nan] * 2 + [1] * 2 + [-0.5] * 4 + [0] * 40]])
    casts = replace(window(STILL), warming_degc=warming_degc)
    assert_allclose(features.temperature_anomaly(casts).ravel(), [2, -2] + [0] * 10)


def test_background_scatter():
    casts = window(STILL, STILL, scatter_m=10 * between(0, 40))
    assert_allclose(features.background_scatter(casts)[:, 0].T, [[1.5] * 2 + [0] * 10] * 2, 1e-3)


@pytest.mark.parametrize(
    ("kg_m4", "counted"), [(GRADIENT, 0.02), (0, 3e-4), (-0.01, 3e-4), (np.nan, 3e-4), (1, 0.2003)]
)
def test_background_stratification(kg_m4, counted):
    casts = replace(window(STILL), background_density=np.float32([[kg_m4 * DEPTH_M]]))
    expected = np.full((12, 1, 1), 1.5 + 0.3 * np.log(counted))
    assert_allclose(features.background_stratification(casts), expected, atol=1e-4)


def test_cast_age_and_distance():
    casts = window(STILL, STILL)
    casts = replace(casts, age_days=np.float32([[0, 4]]), away_km=np.float32([[0, 45]]))
    assert_by_step(features.cast_age, casts, [0, 2])
    assert_by_step(features.cast_distance, casts, [0, 3])


def test_the_network_reads_the_named_features_in_order_and_softly_limited():
    casts = window(lens(10, 10), lens(150, 150), lens(10, 10))
    casts = replace(casts, age_days=np.float32([[0, 9, 9]]), found=np.array([[True, True, False]]))
    inputs = features.network_inputs(casts, ["cast_age", "thickening"])
    assert_allclose(inputs, 3 * np.tanh([[[0, 1 / 3], [1, 5], [0, 0]]]), atol=1e-5)


@pytest.mark.parametrize(("sign", "weight"), [(1, 1), (-1, 0.7)])
def test_the_lens_signal_is_the_newest_casts_and_trusts_a_pinch_less(sign, weight):
    signal = features.thickness_signal(window(sign * lens(30, 30), lens(90, 90)))
    assert_allclose(signal, [[weight * 3 * np.tanh(1)]], atol=1e-5)


@pytest.mark.parametrize(("levels", "enough"), [(6, False), (10, True)])
def test_a_signal_needs_two_bands_of_the_newest_cast(levels, enough):
    newest = np.where(np.arange(48) < levels, 0, np.nan)
    assert features.has_signal(window(newest, STILL)).tolist() == [enough]


def test_a_window_sets_recent_casts_against_the_median_of_those_found():
    def cast(lowered_m, warmer_degc=0):
        origin_m = DEPTH_M - lowered_m
        return GRADIENT * origin_m, origin_m / 100 + warmer_degc

    recent = [cast(10, 0.5), cast(-10)] + [cast(0)] * 6
    past = [cast(0), cast(-4), cast(50)] + [cast(99)] * 8
    levels = np.float32(recent + past).swapaxes(0, 1)[:, None]
    found = np.arange(19)[None] < 11
    casts = CastWindow.of(
        levels, Choice(None, found, age_days=np.array([4]), away_km=np.array([45]))
    )
    assert (features.cast_age(casts), features.cast_distance(casts)) == (2, 3)
    inner = (DEPTH_M > 40) & (DEPTH_M < 270)
    # The stratification that is added to all water takes 1.5% off a displacement.
    assert_allclose(casts.displacement_m[0, :3, inner] - [9.85, -9.85, 0], 0, atol=0.01)
    assert_allclose(casts.warming_degc[0, :3, inner] - [0.5, 0, 0], 0, atol=0.01)
    assert_allclose(casts.scatter_m, (4 + 50) * 0.985 / 11, rtol=1e-3)
