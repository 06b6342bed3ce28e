import numpy as np
import pytest

from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_roughness import with_failing_profiler, with_fine_structure


@pytest.fixture
def smooth():
    return synthetic_drift(seed=3, days=200, hours_apart=6, lenses=[])[0]


def test_fine_structure_roughens_casts_and_leaves_their_mean(smooth):
    rough = with_fine_structure(smooth, np.random.default_rng(0))

    def curvature(track):
        salinity = track.salinity.sel(pressure=slice(70, 250, 3))
        return float(np.abs(salinity.diff("pressure", 2)).mean())

    assert curvature(rough) > 1.1 * curvature(smooth)
    assert np.abs((rough.salinity - smooth.salinity).mean("profile")).max() < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_a_failing_profiler_spoils_some_casts_and_leaves_the_rest(smooth, seed):
    before = smooth.copy(deep=True)
    failing = with_failing_profiler(smooth, np.random.default_rng(seed))
    same = np.isclose(failing.salinity, smooth.salinity, rtol=0, equal_nan=True).all(1)
    assert 0.6 < same.mean() < 1
    assert smooth.identical(before)
