"""Trains a network on a store of examples, and saves it as a model file."""

import numpy as np

from clinecast.forecast.models.ocean_mixer.fitting import fit_network
from clinecast.forecast.models.ocean_mixer.inputs import feature_counts
from clinecast.forecast.models.ocean_mixer.model import Network, OceanMixer
from clinecast.nets.model_file import ModelFile
from clinecast.nets.ocean_mixer import weigh_predictors
from clinecast.nets.ocean_mixer_modules import OceanMixerNet
from clinecast.nets.training import Schedule, seeded, weights_of

BATCH = 1024
WEIGHT_DECAY = 0.05


class LinearPath(OceanMixerNet):
    """The ablation: weights and width depend on the lead and the step alone."""

    def forward(self, inputs):
        leads, _, examples = inputs.lead_code.shape
        no_findings = inputs.lead_code.new_zeros(leads, self.sizes.head_hidden, examples)
        return weigh_predictors(dict(self.named_parameters()), inputs, no_findings)


def untrained(sizes, features, network=OceanMixerNet):
    with seeded(0):
        return network(sizes, feature_counts(features))


def train(net, training, validation, epochs, rate, penalty=None):
    schedule = Schedule(epochs, BATCH, rate, WEIGHT_DECAY, anneal=True, max_gradient_norm=1.0)
    losses = fit_network(net, training, validation, schedule, penalty)
    print(type(net).__name__, "validation loss by epoch:", np.round(losses, 4), flush=True)


def save(net, path, features, unit):
    """Gives the forecaster that the file holds."""
    model = OceanMixer(network=Network(features, net.sizes, weights_of(net), unit))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ModelFile("forecast", *model.state()).to_bytes())
    return model
