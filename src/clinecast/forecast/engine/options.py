"""The keywords that `forecast`, `hindcast` and `train` share."""

import os
from typing import TypedDict

from clinecast.forecast.models.trained import TrainedModel
from clinecast.water.clines import Bounds
from clinecast.water.locate import Where

Model = str | os.PathLike[str] | TrainedModel
"""A model's name, its file, or what `train_forecaster` gave."""


class Fitting(TypedDict, total=False):
    """Of all three. `make_forecast` says what each does."""

    model: Model
    seed: int
    epochs: int | None
    device: str
    scheduler: str | None


class Forecasting(Fitting, total=False):
    """Of the two that forecast."""

    horizon: int | None
    members: int
    at: Where | None
    layers: bool
    critical_gradient: float | None
    bounds: Bounds
    isotherm: float
