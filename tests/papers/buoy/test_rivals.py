import numpy as np
import pytest
import torch
from scipy.ndimage import uniform_filter1d
from scipy.signal import lfilter

import clinecast
from clinecast.core.errors import InputError
from clinecast.eddies.catalogue.crossings import Buoy
from clinecast.eddies.warning.classifier import fit_model, load_model
from clinecast.eddies.warning.cross_entropy import fit_network
from clinecast.nets.training import Schedule, seeded
from clinecast.papers.buoy.mamba import MambaBlock, selective_scan
from clinecast.papers.buoy.network_choice import NETWORKS, build_network, sizes_of
from clinecast.simulate.drift import synthetic_drift

RIVALS = [name for name in NETWORKS if name != "tsmixer"]


@pytest.fixture(autouse=True)
def _seed():
    with seeded(0):
        yield


def small(name):
    wanted = {"width": 8, "layers": 1, "feature_hidden": 8}
    return {size: wanted[size] for size in wanted if size in sizes_of(name)}


@pytest.mark.parametrize("name", RIVALS)
def test_each_learns_a_rule_that_needs_the_order_of_steps(name):
    x = torch.randn(500, 3, 2)
    rising = (x[:, 2, :1] > x[:, 0, :1]).numpy()
    net = build_network(name, 3, 2, 1, **small(name))
    schedule = Schedule(10, 50, learning_rate=0.02)
    fit_network(net, lambda rows: x[rows], rising[:400].astype("f4"), np.arange(400) < 50, schedule)
    assert ((net(x[400:]) > 0).numpy() == rising[400:]).mean() > 0.8


@pytest.mark.parametrize("name", RIVALS)
def test_each_is_a_causal_classifier_that_survives_its_file(name, tmp_path):
    track, truth = synthetic_drift(seed=1, days=10, lens_every_km=30)
    model = fit_model(name, [Buoy("a", track, truth)], epochs=1, steps=4, sizes=small(name))
    (tmp_path / "model").write_bytes(model.to_bytes())
    early = load_model(tmp_path / "model").classifier.predict(track.isel(profile=slice(9)))
    np.testing.assert_allclose(early, model.classifier.predict(track)[:9], atol=1e-5)
    assert early.std(0).min() > 0


@pytest.mark.parametrize("name", ["rnn", "tcn", "transformer", "itransformer"])
def test_odd_sizes_work(name):
    assert build_network(name, 2, 3, 1, width=7, layers=16)(torch.randn(5, 2, 3)).shape == (5, 1)


@pytest.mark.parametrize(("name", "expected"), [("gru", "width, layers"), ("dlinear", "none")])
def test_a_size_that_a_network_lacks_is_refused(name, expected):
    with pytest.raises(InputError, match=f"expected {expected}.*found time_hidden"):
        clinecast.train_eddy_model("never read", model=name, size={"time_hidden": 8})


def test_a_scan_with_fixed_dynamics_is_a_bank_of_linear_filters():
    x, a, b, c = torch.randn(1, 30, 1), -torch.rand(3, 1), torch.randn(3), torch.randn(3)
    y = selective_scan(x, torch.full_like(x, 0.4), a, b.expand(1, 30, 3), c.expand(1, 30, 3))
    expected = sum(
        lfilter([0.4 * gain], [1, -np.exp(0.4 * rate)], x.numpy().ravel())
        for rate, gain in zip(a.numpy().ravel(), (b * c).numpy(), strict=True)
    )
    np.testing.assert_allclose(y.ravel(), expected, atol=1e-5)


def test_a_scan_skips_at_no_interval_and_forgets_at_a_long_one():
    x, interval = torch.tensor([[3.0, 99, 99, 0.1], [1, 0, 0, 50]])[:, None, :, None]
    ones = torch.ones_like(x)
    y = selective_scan(x, interval, -torch.ones(1, 1), ones, ones)
    np.testing.assert_allclose(y.ravel(), [3, 3, 3, 5], atol=1e-6)


def steps_read(output, x):
    (gradient,) = torch.autograd.grad(output.sum(), x)
    return gradient.abs().sum((0, 2)).nonzero().ravel().tolist()


def test_a_mamba_block_reads_the_whole_past_and_no_future():
    x = torch.randn(2, 12, 8, requires_grad=True)
    assert steps_read(MambaBlock(8)(x)[:, 9], x) == list(range(10))


@pytest.mark.parametrize(
    ("steps", "layers", "reach"), [(20, 2, 13), (14, None, 14), (64, None, 64)]
)
def test_the_tcns_reach(steps, layers, reach):
    x = torch.randn(8, steps, 3, requires_grad=True)
    net = build_network("tcn", steps, 3, 1, width=16, layers=layers).eval()
    assert steps_read(net(x), x) == list(range(steps - reach, steps))


def test_dlinears_trend_is_a_moving_average_with_its_ends_repeated():
    series = torch.randn(40)
    trend = series @ build_network("dlinear", 40, 1, 1).smoothing
    np.testing.assert_allclose(trend, uniform_filter1d(series, 25, mode="nearest"), atol=1e-6)
