import numpy as np
import pytest
import torch
import xarray as xr

from benchmarks.weights import ocean_mixer as pretraining
from benchmarks.weights import real_seas
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.nets.model_file import load_model_file


def test_simulations_repeat():
    examples, again = (pretraining.drawn(pretraining.SIMULATED, 5e-4, seed=0)[0] for _ in range(2))
    assert all(map(torch.equal, examples.inputs, again.inputs))
    assert all(part.isfinite().all() for part in examples.inputs)


@pytest.mark.usefixtures("real_data")
def test_the_command_gives_a_network_of_the_shipped_shape(tmp_path):
    output = tmp_path / "weights"
    pretraining.main(["--share=0.002", f"--output={output}", f"--ablations={tmp_path}"])
    stored = load_model_file(output, "forecast")
    rebuilt = OceanMixer.from_state(stored.description, stored.arrays)
    assert rebuilt.state()[0] == OceanMixer().state()[0]
    assert np.abs(stored.arrays["lead_weights"]).max() > 0


def test_nothing_after_2000_is_learnt(real_data):
    field, cell = real_seas.sst(), np.array([44, 100]).reshape(2, 1, 1)
    with xr.open_dataset(real_data / "climate" / "ersst5.nc") as ersst:
        learnt = ersst.sst[:, 44, 100].sel(time=slice("2000")).load()
    expected = learnt.groupby("time.month") - learnt.groupby("time.month").mean()
    held = field.anomaly(cell, np.arange(-12 * field.years, 0)[None])
    np.testing.assert_allclose(held.ravel(), expected, atol=1e-4)
