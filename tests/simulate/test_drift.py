import gsw
import numpy as np
import pytest

from clinecast.core.track import make_track
from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_lenses import Lens, lay_lenses
from clinecast.simulate.label import is_synthetic


def test_a_seed_gives_one_sea_at_any_spacing():
    sparse, dense = (synthetic_drift(days=20, hours_apart=h, lenses=[])[0] for h in (12, 3))
    assert is_synthetic(sparse.attrs)
    np.testing.assert_allclose(sparse.salinity, dense.salinity[::4], atol=0.02)
    assert sparse.equals(synthetic_drift(days=20, hours_apart=12, lenses=[])[0])
    assert not sparse.equals(synthetic_drift(days=20, hours_apart=12, lenses=[], seed=1)[0])


def test_the_water_is_liquid_and_stable():
    track, _ = synthetic_drift(days=100, lens_every_km=40)
    salinity = gsw.SR_from_SP(track.salinity.values)
    density = gsw.sigma0(salinity, track.temperature.values)
    assert (track.temperature.values > gsw.t_freezing(salinity, 0, 0) - 0.1).all()
    assert np.diff(density).min() > -0.03


@pytest.mark.parametrize("shape", ["gaussian", "rankine"])
def test_a_lens_has_the_size_it_is_given(shape):
    """Ten km a day due north, through water whose salinity tells the depth it came from."""
    hours, dbar = np.arange(241), np.arange(301.0)
    cells = np.ones((len(hours), 1))
    track = make_track(
        time=np.datetime64("2020-01-01", "h") + hours,
        lon_deg=0 * hours,
        lat_deg=80 + hours / 2.4 / 111.195,
        pressure_dbar=dbar,
        values={"temperature": cells * 0 * dbar, "salinity": cells * (30 + dbar / 100)},
    )
    lens = Lens(day=5, radius_km=6, thickening_m=30, temperature_anomaly_degc=0, shape=shape)
    laid, truth = lay_lenses(track, [lens])
    shift_m = dbar - (laid.salinity.values[120] - 30) * 100
    assert (shift_m.argmin(), shift_m.argmax()) == (60, 140)
    assert np.ptp(shift_m) == pytest.approx(30, abs=0.01)
    assert truth.chord_length.item() == pytest.approx(12, abs=0.5)
    assert truth.centre.item().isoformat() == "2020-01-06T00:00:00"
    assert is_synthetic(laid.attrs)
