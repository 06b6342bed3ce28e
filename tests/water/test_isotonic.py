import numpy as np
import pytest
from scipy.optimize import isotonic_regression

from clinecast.water.isotonic import never_falling


@pytest.mark.parametrize("seed", range(5))
def test_each_series_matches_scipy(seed):
    random = np.random.default_rng(seed)
    series = np.repeat(np.arange(50), random.integers(1, 30, 50))
    values = random.normal(size=len(series)).round(1)
    weights = 10 ** random.uniform(-3, 8, len(series))
    expected = [
        isotonic_regression(values[series == one], weights=weights[series == one]).x
        for one in range(50)
    ]
    found = never_falling(values, weights, series)
    np.testing.assert_allclose(found, np.concatenate(expected), atol=1e-9)
