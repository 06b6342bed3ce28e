import gsw
import numpy as np
import pandas as pd

from clinecast.simulate.drift import synthetic_drift
from clinecast.simulate.drift_clutter import add_long_fouling, cluttered_drift
from clinecast.simulate.drift_lenses import Lens
from clinecast.simulate.label import is_synthetic


def test_every_kind_of_lens_and_decoy_is_met():
    drifts = [cluttered_drift(seed=seed, lens_every_km=40, unedited=True) for seed in range(4)]
    lenses = pd.concat([drift.crossings for drift in drifts])
    decoys = pd.concat([drift.decoys for drift in drifts])
    assert set(lenses.kind) == {"halocline", "thin", "warm", "deep", "stalling"}
    assert set(decoys.kind) == {"front", "interleaving", "patch", "fouling"}
    assert lenses[lenses.kind == "thin"].thickness.between(12, 35).all()
    assert (lenses[lenses.kind == "deep"].core_depth > 270).all()
    assert is_synthetic(drifts[0].track.attrs)
    assert drifts[0].track.equals(cluttered_drift(lens_every_km=40, unedited=True).track)


def test_cluttered_water_is_liquid_and_nearly_stable():
    track = cluttered_drift(seed=1, lens_every_km=40).track
    salinity = gsw.SR_from_SP(track.salinity.values)
    assert np.nanmin(track.temperature.values - gsw.t_freezing(salinity, 0, 0)) > -0.1
    assert np.nanquantile(np.diff(gsw.sigma0(salinity, track.temperature.values)), 0.001) > -0.02


def test_a_stalling_lens_hides_its_top_and_nothing_else():
    track, truth = synthetic_drift(days=40, lenses=[Lens(20, 150, stalls_at_m=140)])
    missed = track.temperature.isnull()
    inside = (track.time >= truth.start[0]) & (track.time <= truth.end[0])
    assert missed.sel(pressure=slice(0, 138))[inside].all()
    assert not missed.sel(pressure=slice(140, None)).any()
    assert missed.any("pressure").mean() < 0.3


def test_fouling_freshens_the_listed_casts_and_leaves_temperature():
    clean, _ = synthetic_drift(days=400, hours_apart=24, lenses=[])
    track, spells = add_long_fouling(clean, np.random.default_rng(0))
    fresher = (clean.salinity - track.salinity).sel(pressure=400)
    assert len(spells)
    for start in spells.start:
        assert fresher[track.time >= start][0] > 0.03
    assert not fresher[track.time < spells.start[0]].any()
    assert track.temperature.equals(clean.temperature)
