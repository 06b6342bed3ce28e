import numpy as np
import pytest
from scipy import stats

from clinecast.core.student import student_quantile
from clinecast.forecast.distribution import Distribution
from clinecast.forecast.engine.job import add_sums
from clinecast.forecast.verify.scores import resampled_interval, score_sums, scores_from_sums


def scored(means, observed, area=None, batch=None):
    """Scores of (start, place) arrays about a seasonal mean of 0; each start is its own year."""
    observed, *means = (np.float32(each)[:, None, :, None, None] for each in (observed, *means))
    starts, _, places = observed.shape[:3]
    area, batch = np.ones(places) if area is None else np.array(area), batch or places
    sums = []
    for first in range(0, places, batch):
        part = np.s_[:, :, first : first + batch]
        predictions = [Distribution(mean[part], mean[part] - 1, mean[part] + 1) for mean in means]
        normal, years = np.zeros_like(observed[part]), np.arange(starts)[:, None]
        sums.append(score_sums(predictions, observed[part], normal, area[part[2]], years))
    return scores_from_sums(add_sums(*sums), {"t": "K"})


@pytest.mark.parametrize("batch", [1, 4, 64])
def test_scores_do_not_depend_on_batch_size(batch):
    observed = np.array([[1.0] * 8 + [6.0] * 2])
    scores = scored([0 * observed, observed], observed, batch=batch)
    assert scores.t_mae[0] == 2.0
    assert scores.t_rmse[0] == pytest.approx(8**0.5)
    assert scores.t_coverage.values.tolist() == [0.8, 1.0]
    assert scores.t_skill.values.tolist() == [0.0, 1.0]


def test_half_the_true_anomaly_has_three_quarters_skill_and_full_correlation():
    observed = np.random.default_rng(0).normal(size=(8, 5))
    scores = scored([observed / 2, -observed, observed / 4], observed)
    np.testing.assert_allclose(scores.t_skill, [0.75, -3, 7 / 16], rtol=1e-5)
    np.testing.assert_allclose(scores.t_acc, [1, -1, 1], rtol=1e-5)
    assert scores.t_best_baseline == 2
    np.testing.assert_allclose([scores.t_gain_low, scores.t_gain_high], 5 / 16, rtol=1e-5)


def test_places_count_by_area():
    assert scored([[[0, 0]], [[0, 0]]], [[1, 5]], area=[3, 1]).t_mae[0] == 2


def test_a_missing_forecast_counts_as_the_seasonal_mean():
    scores = scored([[[1, np.nan, 0]], [[0, 0, 0]]], [[1, 100, np.nan]])
    assert scores.t_mae.values.tolist() == [50, 50.5]
    assert scores.t_count == 2


def test_too_few_years_give_no_interval():
    observed = np.ones((4, 3))
    assert np.isnan(scored([observed, 0 * observed], observed).t_skill_low).all()


@pytest.mark.parametrize("years", [6, 12])
def test_an_interval_rarely_claims_a_gain_that_is_not_there(years):
    gains = np.random.default_rng(1).normal(size=(500, years, 1))
    low, high = resampled_interval(gains, np.ones((years, 1)))
    assert 0.9 <= np.mean((low < 0) & (high > 0)) <= 0.98


@pytest.mark.parametrize(("share", "fewest"), [(0.9, 2), (0.975, 4)])
def test_student_quantile_matches_scipy(share, fewest):
    freedom = np.arange(fewest, 60)
    expected = stats.t.ppf(share, freedom)
    np.testing.assert_allclose(student_quantile(share, freedom), expected, rtol=0.01)
