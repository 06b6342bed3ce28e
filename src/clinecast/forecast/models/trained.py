"""A fitted forecaster with the facts of its training, and its model file."""

import copy
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.months import DAY, month_numbers, month_start
from clinecast.core.time_axis import MonthAxis, TimeAxis
from clinecast.forecast.models.forecaster import Forecaster
from clinecast.nets.registry import FORECASTERS, model_class

_STATE_FIELDS = {"seed": int, "shape": list[int], "settings": dict, "sizes": dict}


def new_forecaster(name: str, epochs: int | None = None) -> Forecaster:
    """The forecaster called `name`, not yet fitted; with its own number of epochs by default."""
    forecaster = model_class(FORECASTERS, name)
    if epochs is None:
        return forecaster()
    if not FORECASTERS[name].takes_epochs:
        raise InputError(f"`epochs`: expected a model that trains, found {name}. Leave it out.")
    if epochs < 0:
        raise InputError(f"`epochs`: expected 0 or more, found {epochs}.")
    return forecaster(epochs=epochs)


def placed_on(device: str, forecaster: Forecaster) -> Forecaster:
    """A copy of `forecaster` whose network, if it has one, runs on `device`."""
    placed: Any = copy.copy(forecaster)
    if FORECASTERS[forecaster.name].takes_epochs:
        placed.device = device
    return placed


@dataclass(frozen=True)
class Training:
    """What a model was trained on, and how."""

    source: str
    last_date: str
    last_month: int
    """Of the last step, counted from January of year 0."""
    step_months: int
    """0 for weeks, whose `last_date` is the last day of the last one."""
    variables: list[str]
    depth_m: list[float]
    seed: int
    epochs: int | None

    @staticmethod
    def of_steps(axis: TimeAxis, last_step: int) -> dict[str, Any]:
        """The fields that say on which steps a model was trained."""
        last_date = axis.end_date(last_step)
        return {
            "last_date": last_date,
            "last_month": int(month_numbers(np.datetime64(last_date))),
            "step_months": axis.step_units if isinstance(axis, MonthAxis) else 0,
        }

    @property
    def by_weeks(self) -> bool:
        return not self.step_months

    def last_step(self, axis: TimeAxis) -> int:
        """The first step of `axis` after which the model has seen nothing."""
        if self.by_weeks:
            return axis.holding(np.datetime64(self.last_date))
        latest_month = self.last_month + self.step_months - 1
        if not isinstance(axis, MonthAxis):
            return axis.holding(month_start(latest_month + 1) - DAY)
        same_steps = axis.step_months == self.step_months
        return axis.first_from(self.last_month if same_steps else latest_month)


@dataclass(frozen=True)
class TrainedModel:
    """What `train_forecaster` gives. Pass it, or its file, as `model`."""

    forecaster: Forecaster
    training: Training

    def to_bytes(self) -> bytes:
        """The model file's contents."""
        from clinecast.nets.model_file import ModelFile

        state, arrays = self.forecaster.state()
        description = {"model": self.forecaster.name, "training": asdict(self.training)}
        return ModelFile("forecast", description | {"state": state}, arrays).to_bytes()

    @classmethod
    def from_file(cls, path: Path) -> Self:
        """Open a file written by `clinecast train`."""
        from clinecast.nets.model_file import building_model, check_types, load_model_file

        file = load_model_file(path, "forecast")
        with building_model(path):
            state, training = file.description["state"], file.description["training"]
            check_types(file.description, {"state": dict, "training": dict})
            check_types(state, _STATE_FIELDS)
            check_types(training, Training.__annotations__)
            if training["step_months"] < 0:
                raise ValueError(f"its step_months is {training['step_months']}")
            forecaster = model_class(FORECASTERS, file.description["model"])
            return cls(forecaster.from_state(state, file.arrays), Training(**training))

    def check_suits(
        self, axis: TimeAxis, variables: list[str], depth_m: np.ndarray, source: str
    ) -> None:
        """Refuse a record for which what was learnt does not hold."""
        if FORECASTERS[self.forecaster.name].portable:
            return
        trained = self.training
        for what, expected, found in (
            ("months a step", trained.step_months, axis.step_units),
            ("variables", trained.variables, variables),
            (
                "depths",
                np.round(trained.depth_m, 1).tolist(),
                depth_m.astype(float).round(1).tolist(),
            ),
        ):
            if expected != found:
                raise InputError(
                    f"{source}: expected the {what} that this {self.forecaster.name} model was "
                    f"trained on, {expected}, found {found}. Train a model on this record."
                )
