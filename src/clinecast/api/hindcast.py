"""`clinecast hindcast`: forecasts of a Record's own later years, scored beside the baselines."""

from dataclasses import replace
from datetime import date
from typing import Unpack

import numpy as np
import xarray as xr

from clinecast.api.files import Input, Reading
from clinecast.api.forecasting import Model, Run, started
from clinecast.core.errors import InputError
from clinecast.forecast.engine.blocks import run_everywhere
from clinecast.forecast.engine.plan import (
    checked_leads,
    default_last_training_step,
    hindcast_starts,
    step_until,
)
from clinecast.forecast.engine.result import as_hindcast, labelled_scores
from clinecast.nets.registry import DEFAULT_FORECASTER
from clinecast.water.clines import Bounds
from clinecast.water.criteria import Criteria
from clinecast.water.locate import Where
from clinecast.write.names import DATASET, Destination, output_paths


def run_hindcast(
    source: Input,
    *,
    train_until: str | date | np.datetime64 | None = None,
    output: Destination = None,
    report: Destination = None,
    at: Where | None = None,
    horizon: int | None = None,
    model: Model = DEFAULT_FORECASTER,
    scores_only: bool = False,
    critical_gradient: float | None = None,
    bounds: Bounds = "gradient",
    isotherm: float = 20.0,
    seed: int = 0,
    epochs: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Forecast from every step after training, on (init, lead, ...), and score the forecasts.

    Training ends with the step that holds `train_until`: by default after 70% of the steps, or
    where a trained `model`'s own training ended if that is later. Each forecast reads the record
    up to its `init`. `scores_only` leaves the forecasts themselves out of the result, which on
    a grid is far larger than the input. The other arguments are those of `make_forecast`.
    """
    criteria = Criteria(critical_gradient, bounds, isotherm)
    path, page = output_paths(output, DATASET, report)
    if page and scores_only:
        raise InputError("A report draws the forecasts, so it cannot go with `scores_only`.")
    with started(source, reading, (path, page), model, seed, epochs, scheduler) as run:
        if train_until is None:
            # Empty years would use up the steps that are kept for scoring.
            run.drop_empty_end(fewest_steps=run.axis.per_year)
        leads = checked_leads(horizon, run.axis, run.source)
        last = _last_training_step(run, train_until)
        left = run.count - 1 - last
        if horizon is None and 0 < left < leads:
            leads = left
            run.note(f"Only {left} steps follow training, so the horizon is {left} steps.")
        starts = hindcast_starts(last, leads, run.count, run.axis, run.source)
        run.check_room(0 if scores_only else len(starts) * leads, 0, path)
        run.check_layers(criteria, at)
        run.read(last, path)
        trained = run.given or run.train(last)
        job = run.job(trained, starts, leads, criteria, scored=True)
        job = replace(job, gives_fields=not scores_only)
        fields, scores = run_everywhere(job, run.columns)
        places = int(run.columns.in_training.sum())
        labelled = labelled_scores(xr.Dataset(scores), run.record, job, places)
        result = as_hindcast(fields, run.record, job).assign(labelled).assign_attrs(labelled.attrs)
        result = run.deliver(result, trained, job, path, train_until=run.axis.date(last))
        if page:
            from clinecast.report.hindcast_page import write_hindcast_page

            write_hindcast_page(page, result, run.record, at)
    return result


def _last_training_step(run: Run, train_until: str | date | np.datetime64 | None) -> int:
    seen = run.given.training.last_step(run.axis) if run.given else 0
    if train_until is None:
        last = max(default_last_training_step(run.count), seen)
    else:
        last = step_until(train_until, run.axis, run.source)
    if run.given and (last < seen or seen >= run.count - 1):
        raise InputError(
            f"{run.source}: expected to score the model after its last training date, "
            f"{run.given.training.last_date}, found "
            + (f"--train-until {train_until}" if last < seen else "no later steps")
            + ". Score later steps, or make a model with `clinecast train --train-until`."
        )
    return last
