import numpy as np
import pytest

from clinecast.core.track import along_track_km
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens
from clinecast.simulate.drift_rarities import perhaps_rare, perhaps_slow, with_strong_fronts


@pytest.fixture(scope="module")
def plain():
    return synthetic_drift(days=120, lenses=[])[0]


def test_only_shallow_lenses_are_made_rare():
    rng = np.random.default_rng(0)
    warm = [perhaps_rare(Lens(0, kind="warm"), rng) for _ in range(50)]
    assert any(lens.thickening_m < 0 for lens in warm)
    assert any(lens.temperature_anomaly_degc > 2.5 for lens in warm)
    assert {perhaps_rare(Lens(0, kind="deep"), rng) for _ in range(50)} == {Lens(0, kind="deep")}


def test_some_drifts_go_at_most_half_as_far(plain):
    rng = np.random.default_rng(0)
    shares = [along_track_km(perhaps_slow(plain, rng))[-1] for _ in range(30)]
    shares = np.array(shares) / along_track_km(plain)[-1]
    assert 0 < (shares < 1).mean() < 0.5
    assert ((shares == 1) | ((shares > 0.24) & (shares < 0.51))).all()


def test_a_strong_front_leaves_the_water_stable_and_the_deep_unchanged(plain):
    steps = []
    for seed in range(5):
        salinity = with_strong_fronts(plain, np.random.default_rng(seed)).salinity
        assert salinity.diff("pressure").quantile(1e-4) > -0.02
        assert abs(salinity - plain.salinity).sel(pressure=400).max() < 0.05
        steps.append(abs((salinity - plain.salinity).sel(pressure=60).diff("profile")).max())
    assert max(steps) > 0.3
