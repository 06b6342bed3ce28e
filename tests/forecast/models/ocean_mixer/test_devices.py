"""The same lines on NumPy and on PyTorch. "cpu:0" is PyTorch's CPU; "meta" stands in for a GPU."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from clinecast.core import extras
from clinecast.core.errors import InputError
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer import OceanMixer, model
from clinecast.forecast.panel import Panel
from clinecast.simulate.anomalies import synthetic_records

STARTS = np.array([50, 59])


@pytest.fixture(scope="module")
def casts():
    rng = np.random.default_rng(5)
    values = synthetic_records(rng, 1, 10, 2, (5, 3, 2))[0][0]
    where = np.array([0.0, 10, 50]), np.full(5, 35.0), np.arange(5.0)
    late_years = rng.uniform(-0.03, 0.03, values.shape[:2])
    return Panel(values, MonthAxis(24000, 2), ("temperature", "salinity"), *where, late_years)


def run_on(device, panel, epochs=0):
    mixer = OceanMixer(epochs)
    mixer.device = device
    mixer.fit(panel, seed=0)
    summary = mixer.summarise(panel, STARTS)
    return summary, np.stack(mixer.predict(panel, summary, STARTS, 6))


@pytest.mark.parametrize("epochs", [0, 1])
def test_numpy_and_pytorch_agree_in_single_precision(casts, epochs):
    (summary, plain), (_, on_torch) = (run_on(device, casts, epochs) for device in ("cpu", "cpu:0"))
    np.testing.assert_allclose(on_torch, plain, atol=5e-4)
    assert {array.dtype.name for array in (plain, *summary.values())} == {"float32"}


def test_the_network_answers_in_single_precision(casts, monkeypatch):
    kinds = set()
    monkeypatch.setattr(model, "to_numpy", lambda array: kinds.add(array.dtype.name) or array)
    run_on("cpu", casts)
    assert kinds == {"float32"}


def test_every_tensor_is_on_the_device_asked_for(casts, monkeypatch):
    devices = set()

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            tensors = filter(torch.is_tensor, tree_leaves([args, kwargs, result]))
            devices.update(tensor.device.type for tensor in tensors)
            return result

    monkeypatch.setattr(model, "to_numpy", lambda tensor: np.ones(tensor.shape, np.float32))
    with Watch():
        run_on("meta", casts)
    assert devices == {"meta"}


def test_fine_tuning_without_pytorch_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"Fine-tuning needs torch.*\[torch\]"):
        OceanMixer(epochs=1)


def test_a_saved_model_forecasts_with_numpy_alone(request):
    stored = request.path.parents[2] / "stored" / "ocean-mixer.model"
    program = f"""
import sys, pathlib, numpy as np
from clinecast.core.time_axis import MonthAxis, TimeAxis
from clinecast.forecast.models.trained import TrainedModel
from clinecast.forecast.panel import Panel
model = TrainedModel.from_file(pathlib.Path({str(stored)!r})).forecaster
values, starts = np.sin(np.arange(40, dtype="f4")).reshape(-1, 1, 1, 1), np.array([39])
panel = Panel(values, MonthAxis(0, 3), ("temperature",), *np.zeros((3, 1)))
assert np.isfinite(model.predict(panel, model.summarise(panel, starts), starts, 4)).all()
print(*{{"torch", "array_api_compat", "scipy"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
