"""A model file's list of features, and the files from before there was one."""

from pathlib import Path

import numpy as np
import pytest

from clinecast.core.errors import InputError
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.models.ocean_mixer import OceanMixer
from clinecast.forecast.models.ocean_mixer.features.catalogue import RECIPES
from clinecast.forecast.models.ocean_mixer.features.recipe import Recipe
from clinecast.forecast.models.trained import TrainedModel
from clinecast.forecast.panel import Panel
from clinecast.nets.model_file import ModelFile, load_model_file

FORMAT_1 = Path(__file__).parents[2] / "stored" / "ocean-mixer.model"


def forecast(model):
    values = np.random.default_rng(0).normal(size=(40, 3, 2, 1)).astype("f4")
    where = np.array([0.0, 20]), np.zeros(3), np.arange(3.0)
    panel, starts = Panel(values, MonthAxis(24000, 3), ("temperature",), *where), np.array([39])
    return np.stack(model.predict(panel, model.summarise(panel, starts), starts, 4))


def opened(folder, state, arrays):
    description = load_model_file(FORMAT_1, "forecast").description | {"state": state}
    path = folder / "sea.model"
    path.write_bytes(ModelFile("forecast", description, arrays).to_bytes())
    return TrainedModel.from_file(path).forecaster


def with_features(state, **groups):
    return state | {"features": state["features"] | groups}


def test_a_released_file_of_either_format_gets_the_list_and_keeps_its_numbers(tmp_path):
    old = load_model_file(FORMAT_1, "forecast")
    assert "features" not in old.description["state"]
    format_1 = TrainedModel.from_file(FORMAT_1).forecaster
    format_2 = opened(tmp_path, old.description["state"], old.arrays)
    state, weights = format_1.state()
    sizes = old.description["state"]["sizes"]
    for group in ("predictors", "lead_predictors"):
        assert len(state["features"][group]) == sizes[group]
    np.testing.assert_array_equal(weights["read_statistics.bias"], old.arrays["read_habits.bias"])
    for model in (format_2, opened(tmp_path, state, weights)):
        np.testing.assert_array_equal(forecast(model), forecast(format_1))


def test_features_are_read_in_the_order_listed(tmp_path):
    state, weights = OceanMixer().state()
    state = with_features(state, lead_predictors=state["features"]["lead_predictors"][::-1])
    weights = weights | {"lead_weights": weights["lead_weights"][:, ::-1]}
    found = forecast(opened(tmp_path, state, weights))
    np.testing.assert_allclose(found, forecast(OceanMixer()), atol=1e-5)


def test_a_feature_that_is_not_listed_is_not_computed(tmp_path, monkeypatch):
    monkeypatch.setitem(RECIPES, "advection", Recipe(lambda: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        forecast(OceanMixer())
    state, weights = OceanMixer().state()
    names = np.array(state["features"]["lead_predictors"])
    kept = ~np.char.endswith(names, "advection")
    state = with_features(state, lead_predictors=names[kept].tolist())
    weights = weights | {"lead_weights": weights["lead_weights"][:, kept]}
    assert np.isfinite(forecast(opened(tmp_path, state, weights))).all()


@pytest.mark.parametrize("name", ["moon_phase", "lead_cosine"])
def test_a_feature_that_is_unknown_in_its_input_is_refused(tmp_path, name):
    state, weights = OceanMixer().state()
    state = with_features(state, setting=[name, *state["features"]["setting"][1:]])
    with pytest.raises(InputError, match=rf"sea.model: .* found {name} \(in setting\). Upgrade"):
        opened(tmp_path, state, weights)


def test_a_list_that_the_weights_do_not_fit_is_refused(tmp_path):
    state, weights = OceanMixer().state()
    with pytest.raises(InputError, match="cannot use"):
        opened(tmp_path, with_features(state, setting=["globe_x"]), weights)
