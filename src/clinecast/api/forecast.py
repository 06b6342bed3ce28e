"""`clinecast forecast`: the next steps of a Record."""

from dataclasses import replace
from typing import Unpack

import numpy as np
import xarray as xr

from clinecast.api.files import Input, Reading
from clinecast.api.forecasting import Model, Run, started
from clinecast.core.errors import InputError
from clinecast.forecast.engine.blocks import run_everywhere, scores_at
from clinecast.forecast.engine.plan import (
    TESTED_SERIES,
    checked_leads,
    default_last_training_step,
    hindcast_starts,
    sample_places,
    unseen_months,
)
from clinecast.forecast.engine.result import as_forecast, labelled_scores
from clinecast.nets.registry import DEFAULT_FORECASTER
from clinecast.water.clines import Bounds
from clinecast.water.criteria import Criteria
from clinecast.water.locate import Where
from clinecast.write.names import DATASET, Destination, output_paths

MOST_MEMBERS = 1000


def make_forecast(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    at: Where | None = None,
    horizon: int | None = None,
    model: Model = DEFAULT_FORECASTER,
    members: int = 0,
    critical_gradient: float | None = None,
    bounds: Bounds = "gradient",
    isotherm: float = 20.0,
    seed: int = 0,
    epochs: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Forecast temperature, salinity and their layers, with central 80% intervals.

    Args:
        source: A Dataset or DataFrame, or one or more files, a folder, a glob or a Zarr store.
        output: A .nc or .zarr to write. A result over 2 GB needs one, and comes back lazy.
        report: An HTML page to write. For its verdict, the last 30% of the record is hindcast.
        at: The station, or longitude and latitude, that the report shows.
        horizon: How many of the record's steps to forecast; by default, 12 months of them.
        model: A model's name, a model file, or the result of `train_forecaster`.
        members: How many whole profiles to draw from the forecast's uncertainty.
        critical_gradient, bounds, isotherm: As for `compute_layers`.
        seed: Fixes the training and the members.
        epochs: Of training; by default, the model's own number.
        scheduler: The address of a Dask scheduler; by default, the active client or this machine.
        **reading: As for `open_record`.
    """
    if not 0 <= members <= MOST_MEMBERS:
        raise InputError(f"--members: expected 0 to {MOST_MEMBERS}, found {members}.")
    criteria = Criteria(critical_gradient, bounds, isotherm)
    path, page = output_paths(output, DATASET, report)
    with started(source, reading, (path, page), model, seed, epochs, scheduler) as run:
        run.drop_empty_end()
        leads = checked_leads(horizon, run.axis, run.source)
        last = run.count - 1
        run.check_room(leads, members, path)
        run.check_layers(criteria, at)
        run.read(last, path)
        trained = run.given or run.train(last)
        if trained.training.last_step(run.axis) > last:
            run.note(
                f"The model was trained until {trained.training.last_date}, after this record "
                "ends, so it may have seen what it forecasts here."
            )
        sample = run.sample(last)
        run.note_weak_series(sample)
        if unseen := unseen_months(sample, leads):
            run.note(f"Nothing was ever observed in {', '.join(unseen)}: no forecast for then.")
        scores = _recent_scores(run, leads) if page else None
        job = replace(
            run.job(trained, np.array([last]), leads, criteria, scored=False), members=members
        )
        fields, _no_scores = run_everywhere(job, run.columns)
        result = as_forecast(fields, run.record, job)
        result = run.deliver(result, trained, job, path, members=members)
        if page:
            from clinecast.report.forecast_page import write_forecast_page

            write_forecast_page(page, result, run.record, scores, at)
    return result


def _recent_scores(run: Run, leads: int) -> xr.Dataset | None:
    """Scores from hindcasting the last 30% on the sample, or None for a record too short."""
    last = default_last_training_step(run.count)
    try:
        starts = hindcast_starts(last, leads, run.count, run.axis, run.source)
        run.training_panel(last)
    except InputError:
        run.note("The record is too short to test the forecast on its own last years.")
        return None
    unseen = run.given and run.given.training.last_step(run.axis) <= last
    trained = run.given if run.given and unseen else run.train(last)
    if run.given and not unseen:
        run.note(
            f"The model has seen the years that test it, so the report scores a new {run.name} "
            f"trained until {trained.training.last_date}."
        )
    job = run.job(trained, starts, leads, Criteria(), scored=True)
    job = replace(job, gives_fields=False, scores_layers=False)
    tested = sample_places(run.sampled, run.columns.places.series_each, TESTED_SERIES)
    scores = scores_at(job, run.columns, np.sort(tested))
    return labelled_scores(scores, run.record, job, len(tested))
