import numpy as np
import pytest
import torch
from torch import nn

from clinecast.core.errors import InputError
from clinecast.nets.dropout import FastDropout
from clinecast.nets.training import seeded, weights_of
from clinecast.nets.tsmixer import checked_sizes, tsmixer_logits
from clinecast.nets.tsmixer_parameters import TSMixer


def test_the_defaults_have_the_published_sizes():
    with torch.device("meta"):
        net = TSMixer(16, 492, 1)
    time_mlp, feature_mlp = 2 * 16 * 256 + 256 + 16, 2 * 492 * 2048 + 2048 + 492
    expected = 492 * 493 + 2 * (time_mlp + feature_mlp + 4 * 492) + 493
    assert sum(weight.numel() for weight in net.parameters()) == expected


def with_torchs_own_layers(net, x):
    for layer in net.layers:
        time, feature = (
            nn.Sequential(mlp["0"], nn.ReLU(), mlp["3"]) for mlp in (layer.time, layer.feature)
        )
        x = layer.time_norm(x + time(x.mT).mT)
        x = layer.feature_norm(x + feature(x))
    return x


@pytest.mark.parametrize("pooled", [False, True])
def test_numpy_and_torch_give_what_torchs_own_layers_do(pooled):
    with seeded(0):
        net = TSMixer(5, 7, 3, width=6, layers=3, time_hidden=4, feature_hidden=9, pooled=pooled)
        x = torch.randn(11, 5, 7)
    with torch.no_grad():
        mixed = with_torchs_own_layers(net, net.input(x))
        expected = net.head(mixed.mean(1) if pooled else mixed[:, 0])
        np.testing.assert_allclose(net.eval()(x), expected, atol=1e-5)
        assert not torch.allclose(net.train()(x), expected, atol=1e-3), "dropout is for training"
    in_numpy = tsmixer_logits(weights_of(net), x.numpy(), pooled=pooled)
    np.testing.assert_allclose(in_numpy, expected, atol=1e-5)


def test_dropout_drops_its_share_and_keeps_the_mean():
    with seeded(0):
        kept = FastDropout(0.1)(torch.ones(100_001))
    assert (kept == 0).float().mean().item() == pytest.approx(0.1, abs=0.005)
    assert kept.mean().item() == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("sizes", [{"width": 0}, {"depth": 3}, {"layers": 1.5}, {"dropout": 1}])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(InputError, match="`size`"):
        checked_sizes(sizes)
