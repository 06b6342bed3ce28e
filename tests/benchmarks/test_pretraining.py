import numpy as np
import torch

from benchmarks.weights import ocean_mixer as pretraining
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.nets.model_file import load_model_file


def test_simulations_repeat_and_give_a_network_of_the_shipped_shape(tmp_path):
    examples, again = (pretraining.simulated_examples(2000, seeds=(0,)) for _ in range(2))
    assert all(map(torch.equal, examples.inputs, again.inputs))
    assert all(part.isfinite().all() for part in examples.inputs)
    pretraining.save(pretraining.pretrain(examples, examples, epochs=3), tmp_path / "weights")
    stored = load_model_file(tmp_path / "weights", "forecast")
    rebuilt = OceanMixer.from_state(stored.description, stored.arrays)
    assert rebuilt.state()[0] == OceanMixer().state()[0]
    assert np.abs(stored.arrays["lead_weights"]).max() > 0
