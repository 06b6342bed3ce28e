"""Against the covariance matrix of the days written out, and simulated processes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from clinecast.forecast.days.red_noise import (
    E_FOLDING_DAYS,
    FITTED_DAYS,
    Means,
    change_variance,
    covariances,
    expected,
    fit_variances,
)

SPANS = st.tuples(st.integers(-60, 60), st.integers(1, 40)).map(np.cumsum)


@given(SPANS, SPANS)
def test_the_covariance_of_two_means_is_the_mean_of_their_days(one, other):
    apart = abs(np.arange(*one)[:, None] - np.arange(*other))
    plain = [np.exp(-apart / memory).mean() for memory in E_FOLDING_DAYS]
    np.testing.assert_allclose(covariances(one, other), plain, atol=1e-9)


def test_an_ar1_goes_by_its_last_known_day_alone():
    kept = np.exp(-1 / E_FOLDING_DAYS[2])
    spans, values = np.array([[-9, -2], [-2, -1], [-1, 0]]), np.array([[-5.0], [2.0], [np.nan]])
    variances = np.array([[0], [0], [3.0], [0]])
    found = expected(variances, Means(spans, values, np.zeros((3, 1))), np.array([[4, 5], [0, 30]]))
    assert found.values[:, 0] == pytest.approx([2 * kept**6, 2 * (kept ** np.arange(2, 32)).mean()])
    assert found.error_variance[0, 0] == pytest.approx(3 * (1 - kept**12))


@pytest.mark.parametrize("truth", [[1, 0.1, 0.1, 0.1], [0.01, 0.05, 4, 1], [0.2, 1, 0.5, 0.5]])
def test_the_fit_finds_how_a_series_changes_on_each_scale_despite_gaps(truth):
    rng = np.random.default_rng(0)
    anomalies = sum(
        lfilter([(variance * (1 - kept**2)) ** 0.5], [1, -kept], rng.normal(size=(40, FITTED_DAYS)))
        for variance, kept in zip(truth, np.exp(-1 / E_FOLDING_DAYS), strict=True)
    ).T.astype("f4")
    anomalies[500:800] = np.nan
    fitted = fit_variances(anomalies, np.ones(FITTED_DAYS, "f4")).mean(1)
    np.testing.assert_allclose(fitted @ change_variance(), truth @ change_variance(), rtol=0.2)
