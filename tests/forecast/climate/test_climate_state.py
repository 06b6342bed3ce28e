"""The parts of the climate's forecast, against processes whose answers are known."""

import numpy as np

from clinecast.forecast.climate.gap_filling import filled
from clinecast.forecast.climate.inverse_model import InverseModel, Trajectory
from clinecast.forecast.climate.response import modal_slopes


def test_the_inverse_model_finds_a_growth_that_changes_with_the_season():
    random, months = np.random.default_rng(0), np.arange(24_000)
    growth = 0.7 + 0.25 * np.cos(2 * np.pi * months / 12)
    state = random.normal(size=(len(months), 1))
    for month in months[1:]:
        state[month] += growth[month - 1] * state[month - 1]
    model = InverseModel.fit(Trajectory.of(months, state), np.ones(state.shape, bool), np.ones(1))
    starts = Trajectory(months[:12], np.ones((12, 1)), np.zeros((12, 1)))
    expected = np.stack([growth[:12], growth[:12] * growth[1:13]], 1)
    np.testing.assert_allclose(model.forecast(starts, 2)[..., 0], expected, atol=0.03)


def test_a_silent_component_decays_and_its_error_grows_to_its_variance():
    random, months = np.random.default_rng(1), np.arange(12_000)
    state = 0.6 * random.normal(size=(len(months), 1))
    for month in months[1:]:
        state[month] += 0.8 * state[month - 1]
    operator = np.array([[0.8], [0], [0], [0], [0], [0]])
    states, errors = InverseModel(operator).continued(
        Trajectory.of(months, state), np.full((20, 1), np.nan)
    )
    np.testing.assert_allclose(states[:, 0], state[-1] * 0.8 ** np.arange(1, 21))
    np.testing.assert_allclose(errors[:, 0, 0], 1 - 0.64 ** np.arange(1, 21), rtol=0.05)


def test_gaps_get_their_conditional_mean():
    values = np.random.default_rng(2).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 4000)
    values[:1000, 1] = np.nan
    np.testing.assert_allclose(filled(values)[:1000, 1], 0.8 * values[:1000, 0], atol=0.25)


def test_slopes_are_found_through_gaps_and_not_made_up():
    random = np.random.default_rng(3)
    modes, true = random.normal(size=(600, 4)) / 2, np.array([1.0, -1, 0.5, 0])
    values = random.normal(size=(600, 2)) * 0.3 + np.outer(modes @ true, [1, 0])
    seen = random.random(values.shape) > 0.2
    slopes = modal_slopes(values * seen, seen, modes)
    np.testing.assert_allclose(slopes[:, 0], true, atol=0.1)
    assert abs(slopes[:, 1]).max() < 0.02
