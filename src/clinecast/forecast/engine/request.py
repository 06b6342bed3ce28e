"""The keywords that forecasts, hindcasts and training share, checked before any reading."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import pandas as pd
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.paths import user_path
from clinecast.forecast.models.trained import TrainedModel, new_forecaster
from clinecast.nets.arrays import CPU, check_device
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS, model_class
from clinecast.water.clines import Bounds
from clinecast.water.criteria import Criteria
from clinecast.water.locate import Where

Model = str | os.PathLike[str] | TrainedModel
"""A model's name, its file, or what `train_forecaster` gave."""

PredictorSource = str | os.PathLike[str] | xr.Dataset | xr.DataArray | pd.DataFrame | pd.Series

MOST_MEMBERS = 1000
_OF_LAYERS = ("critical_gradient", "bounds", "isotherm")


class Fitting(TypedDict, total=False):
    """Of all that fit a model. `make_forecast` says what each does."""

    model: Model
    seed: int
    epochs: int | None
    device: str
    scheduler: str | None


class Predicting(Fitting, total=False):
    """Of all that forecast."""

    horizon: int | None
    predictors: PredictorSource | Sequence[PredictorSource] | None
    at: Where | None
    critical_gradient: float | None


class ModelChoice(TypedDict, total=False):
    """Of a job that makes a forecast only on its way to something else."""

    model: Model
    seed: int
    horizon: int | None
    predictors: PredictorSource | Sequence[PredictorSource] | None


class Forecasting(Predicting, total=False):
    """Of forecasts and hindcasts, which give every field."""

    members: int
    layers: bool
    bounds: Bounds
    isotherm: float


class Request:
    """Those keywords, with their defaults. `saves` is for a model that is trained to be kept."""

    def __init__(self, options: Forecasting, *, saves: bool = False) -> None:
        self.seed, self.device = options.get("seed", 0), options.get("device", CPU)
        self.horizon, self.members = options.get("horizon"), options.get("members", 0)
        self.at, self.scheduler = options.get("at"), options.get("scheduler")
        self.criteria = _criteria(options)
        if self.seed < 0:
            raise InputError(f"`seed`: expected 0 or more, found {self.seed}.")
        if not 0 <= self.members <= MOST_MEMBERS:
            raise InputError(f"`members`: expected 0 to {MOST_MEMBERS}, found {self.members}.")
        check_device(self.device)

        model, self.epochs = options.get("model", DEFAULT_FORECASTER), options.get("epochs")
        self.name = str(model).lower()
        self.given: TrainedModel | None = None
        self.files: list[Path] = []
        if saves or (isinstance(model, str) and self.name in FORECASTERS):
            self._check_trainable(saves)
        else:
            self._take(model)

    def _check_trainable(self, saves: bool) -> None:
        model_class(FORECASTERS, self.name)
        if saves and self.epochs is None:
            self.epochs = FORECASTERS[self.name].saved_epochs
        if self.epochs is not None:
            new_forecaster(self.name, self.epochs)

    def _take(self, model: Model) -> None:
        if self.epochs is not None:
            raise InputError("`epochs`: expected a model's name, found a trained one. Give one.")
        if not isinstance(model, TrainedModel):
            path = user_path(model)
            if not path.is_file():
                names = ", ".join(FORECASTERS)
                raise InputError(
                    f"{model}: expected a model file or one of {names}, found neither."
                )
            model, self.files = TrainedModel.from_file(path), [path]
        self.given, self.name, self.epochs = model, model.forecaster.name, model.training.epochs


def _criteria(options: Forecasting) -> Criteria | None:
    if options.get("layers", True):
        return Criteria(
            options.get("critical_gradient"),
            options.get("bounds", Criteria.bounds),
            options.get("isotherm", Criteria.isotherm_degc),
        )
    if unused := [keyword for keyword in _OF_LAYERS if options.get(keyword) is not None]:
        raise InputError(f"`{unused[0]}` defines a layer, but layers are left out. Drop either.")
    return None
