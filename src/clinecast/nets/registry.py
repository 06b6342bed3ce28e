"""Every model that can be asked for by name. To add one, add a line to its job's table."""

# `--help` lists these names, so nothing here may wait for NumPy.
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from clinecast.core.errors import InputError
from clinecast.core.extras import require_extra

DEFAULT_FORECASTER = "ocean-mixer"
DEFAULT_CLASSIFIER = "tsmixer"


@dataclass(frozen=True)
class Entry:
    """Where a model lives, so that it is imported only when named, and what it needs."""

    path: str
    """Of its class, below `clinecast`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What sets it apart from other models of that class."""
    network: str | None = None
    """The path of the network that the buoy paper's recipe trains."""
    needs: str | None = None
    """The module that it cannot run without, if that comes only with the `torch` extra."""
    takes_epochs: bool = False
    portable: bool = False
    """Whether what a forecaster learns holds for other steps, levels and variables."""
    min_years: int = 2
    saved_epochs: int | None = None
    """The default for `train`, where the model's own would leave nothing new to save."""


def _paper_forecaster(class_name: str, *, network: bool) -> Entry:
    path = f"papers.ocean_mixer.{'networks' if network else 'classical'}.{class_name}"
    needs = "torch" if network else "sklearn"
    return Entry(path, needs=needs, takes_epochs=network, min_years=6)


def _paper_classifier(name: str, network: str) -> Entry:
    return Entry("papers.buoy.paper_recipe.PaperRecipe", {"network": name}, network, needs="torch")


FORECASTERS = {
    "ocean-mixer": Entry(
        "forecast.models.ocean_mixer.OceanMixer", takes_epochs=True, portable=True, saved_epochs=10
    ),
    "climatology": Entry("forecast.models.baselines.Climatology", portable=True),
    "recent-climatology": Entry("forecast.models.baselines.RecentClimatology", portable=True),
    "persistence": Entry("forecast.models.baselines.Persistence", portable=True),
    "damped-persistence": Entry("forecast.models.baselines.DampedPersistence", portable=True),
    "ridge": _paper_forecaster("RidgeRegression", network=False),
    "knn": _paper_forecaster("Neighbours", network=False),
    "lstm": _paper_forecaster("LSTMForecaster", network=True),
    "scinet": _paper_forecaster("SCINetForecaster", network=True),
    "ocean-mixer-paper": _paper_forecaster("PaperOceanMixer", network=True),
}

CLASSIFIERS = {
    "tsmixer": Entry("eddies.warning.small_mixer.SmallMixer"),
    "threshold": Entry("eddies.warning.threshold.LensThreshold"),
    "tsmixer-paper": _paper_classifier("tsmixer", "nets.tsmixer_parameters.TSMixer"),
    "rnn": _paper_classifier("rnn", "papers.buoy.recurrent.RNN"),
    "lstm": _paper_classifier("lstm", "papers.buoy.recurrent.LSTM"),
    "gru": _paper_classifier("gru", "papers.buoy.recurrent.GRU"),
    "tcn": _paper_classifier("tcn", "papers.buoy.tcn.TCN"),
    "transformer": _paper_classifier("transformer", "papers.buoy.transformers.Transformer"),
    "dlinear": _paper_classifier("dlinear", "papers.buoy.dlinear.DLinear"),
    "itransformer": _paper_classifier(
        "itransformer", "papers.buoy.transformers.InvertedTransformer"
    ),
    "mamba": _paper_classifier("mamba", "papers.buoy.mamba.Mamba"),
}


def model_class(models: Mapping[str, Entry], name: str) -> Any:
    """The class of the model called `name` in one of the tables."""
    if name not in models:
        raise InputError(f"`model`: expected one of {', '.join(models)}, found {name!r}.")
    if needed := models[name].needs:
        require_extra("torch", f"The model {name}", needed)
    return imported(models[name].path)


def imported(path: str) -> Any:
    """The class at one of an entry's paths."""
    module, _, class_name = path.rpartition(".")
    return getattr(import_module(f"clinecast.{module}"), class_name)
