"""`clinecast train`: a model to keep, and to use on later forecasts."""

from datetime import date
from typing import Unpack

import numpy as np

from clinecast.api.files import Input, Reading
from clinecast.api.forecasting import started
from clinecast.core.errors import InputError
from clinecast.forecast.engine.plan import step_until
from clinecast.forecast.models.trained import TrainedModel
from clinecast.nets.registry import DEFAULT_FORECASTER, FORECASTERS
from clinecast.write.atomic import atomic_output
from clinecast.write.names import MODEL, Destination, output_path


def train_forecaster(
    source: Input,
    *,
    output: Destination = None,
    train_until: str | date | np.datetime64 | None = None,
    model: str = DEFAULT_FORECASTER,
    seed: int = 0,
    epochs: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> TrainedModel:
    """Fit the model named `model` on a Record, up to `train_until` or to its end.

    The result, or the file `output`, serves as `model` in `make_forecast` and `run_hindcast`.
    Ocean-Mixer is fine-tuned for up to 10 `epochs`, and keeps its pretrained weights unless that
    helps on the last training years. The other arguments are those of `make_forecast`.
    """
    if str(model).lower() not in FORECASTERS:
        raise InputError(f"--model: expected one of {', '.join(FORECASTERS)}, found {model}.")
    if epochs is None:
        epochs = FORECASTERS[model.lower()].saved_epochs
    path = output_path(output, MODEL)
    with started(source, reading, (path,), model, seed, epochs, scheduler) as run:
        run.drop_empty_end()
        last = run.count - 1
        if train_until is not None:
            last = min(last, step_until(train_until, run.axis, run.source))
        run.read(last, path)
        trained = run.train(last)
    if path:
        with atomic_output(path) as draft:
            draft.write_bytes(trained.to_bytes())
    return trained
