import numpy as np
import pytest
import torch

from clinecast.core.errors import InputError
from clinecast.eddies.warning.cross_entropy import weights_of
from clinecast.eddies.warning.small_mixer import mixer_logits
from clinecast.nets.training import seeded
from clinecast.nets.tsmixer import FastDropout, TSMixer, checked_sizes


def test_the_defaults_have_the_published_sizes():
    with torch.device("meta"):
        net = TSMixer(16, 492, 1)
    time_mlp, feature_mlp = 2 * 16 * 256 + 256 + 16, 2 * 492 * 2048 + 2048 + 492
    expected = 492 * 493 + 2 * (time_mlp + feature_mlp + 4 * 492) + 493
    assert sum(weight.numel() for weight in net.parameters()) == expected


def test_numpy_gives_the_same_answer_as_torch():
    with seeded(0):
        net = TSMixer(5, 7, 3, width=6, layers=3, time_hidden=4, feature_hidden=9, pooled=False)
        x = torch.randn(11, 5, 7)
    expected = net.eval()(x).detach()
    np.testing.assert_allclose(mixer_logits(weights_of(net), x.numpy()), expected, atol=1e-5)


def test_dropout_drops_its_share_and_keeps_the_mean():
    with seeded(0):
        kept = FastDropout(0.1)(torch.ones(100_001))
    assert (kept == 0).float().mean().item() == pytest.approx(0.1, abs=0.005)
    assert kept.mean().item() == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("sizes", [{"width": 0}, {"depth": 3}, {"layers": 1.5}, {"dropout": 1}])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(InputError, match="--size"):
        checked_sizes(sizes)
