import math

import pytest
import torch
from torch import nn

from clinecast.papers.ocean_mixer.networks import LSTMForecaster, PaperOceanMixer, SCINetForecaster
from clinecast.papers.ocean_mixer.rival import Shape
from clinecast.papers.ocean_mixer.scinet import SCINet, SCITree
from clinecast.papers.ocean_mixer.window_nets import PaperOceanMixerNet, WindowLSTM


def test_a_sci_block_scales_then_exchanges_its_halves():
    block = SCITree(channels=1, hidden=1, levels=1, dropout=0)
    block.phi = block.psi = block.rho = block.eta = nn.Identity()
    even, odd = 1 * math.exp(2), 2 * math.exp(1)
    assert block(torch.tensor([[[1.0, 2.0]]])).ravel().tolist() == pytest.approx(
        [even + odd, odd - even]
    )


def test_a_silent_tree_puts_every_step_back_in_its_place():
    tree = SCITree(channels=2, hidden=3, levels=3, dropout=0)
    for weight in tree.parameters():
        nn.init.zeros_(weight)
    series = torch.arange(32.0).view(1, 2, 16)
    assert torch.equal(tree(series), series)
    assert sum(isinstance(module, SCITree) for module in tree.modules()) == 7


@pytest.mark.parametrize("steps", [12, 18, 36])
@pytest.mark.parametrize(
    ("network", "settings"),
    [
        (WindowLSTM, {"hidden": 8}),
        (SCINet, {"hidden": 4, "levels": 2}),
        (PaperOceanMixerNet, {"subsequences": 3}),
    ],
)
def test_every_channel_of_its_own_window_reaches_a_forecast(network, settings, steps):
    torch.manual_seed(0)
    windows = torch.randn(2, steps, 9, requires_grad=True)
    forecast = network(steps, 9, steps // 3, 2, **settings).eval()(windows)
    assert forecast.shape == (2, steps // 3, 2)
    forecast[0].sum().backward()
    assert windows.grad[0].any(0).all()
    assert not windows.grad[1].any()


def test_the_published_mixer_has_embedding_4_and_a_narrower_channel_mlp():
    net = PaperOceanMixerNet(36, 9, 12, 2, subsequences=2)
    assert net.mixer.channel["0"].out_features < net.embed.out_channels == 4


@pytest.mark.parametrize("rival", [LSTMForecaster, SCINetForecaster, PaperOceanMixer])
def test_a_network_follows_its_forecasters_device_whenever_that_is_set(rival):
    forecaster, design = rival(), (Shape(12, 3, 4, 1), rival.candidates[0], 0)
    forecaster.learner = before = forecaster.new_learner(*design)
    forecaster.device = "meta"
    assert not any(weight.is_meta for weight in before.net.parameters())
    for learner in (forecaster.learner, forecaster.new_learner(*design)):
        assert all(weight.is_meta for weight in learner.net.parameters())
        assert learner.net(torch.empty(2, 12, 3, device=learner.device)).is_meta
