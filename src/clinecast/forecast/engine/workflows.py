"""What `forecast`, `hindcast` and `train` each do with a Run."""

from dataclasses import replace

import numpy as np
import xarray as xr

from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.time_axis import WeekAxis
from clinecast.forecast.engine.blocks import run_everywhere, scores_at
from clinecast.forecast.engine.delivery import check_room, check_table_rows, deliver
from clinecast.forecast.engine.plan import (
    checked_leads,
    default_last_training_step,
    hindcast_starts,
    step_until,
    tested_places,
    unseen_months,
)
from clinecast.forecast.engine.result import as_forecast, as_hindcast, labelled_scores
from clinecast.forecast.engine.run import Run
from clinecast.forecast.models.trained import TrainedModel


def forecast(run: Run, *, tested: bool) -> tuple[xr.Dataset, xr.Dataset | None]:
    """The steps after the Record's last, and if `tested`, the scores of its last years."""
    run.drop_empty_end()
    leads = checked_leads(run.request.horizon, run.axis, run.name, run.source)
    last = run.count - 1
    check_room(run, leads)
    run.note_layer_limits()
    run.read(last, first_start=default_last_training_step(run.count) if tested else last)
    check_table_rows(run, last, leads)
    trained = model_for_today(run, leads)
    scores = _recent_scores(run, leads) if tested else None
    job = run.job(trained, np.array([last]), leads, scored=False)
    run.note_predictors(job)
    fields, _no_scores = run_everywhere(job, run.columns)
    result = as_forecast(fields, run.record, job)
    return deliver(result, run, trained, job, members=run.request.members), scores


def hindcast(run: Run, train_until: Date | None, *, scores_only: bool) -> xr.Dataset:
    """Forecasts from every step after training, with their scores beside the baselines'."""
    if train_until is None:
        # Empty years would use up the steps that are kept for scoring.
        run.drop_empty_end(fewest_steps=run.axis.per_year)
    leads = checked_leads(run.request.horizon, run.axis, run.name, run.source)
    last = last_training_step(run, train_until)
    left = run.count - 1 - last
    if run.request.horizon is None and 0 < left < leads:
        leads = left
        run.note(f"Only {left} steps follow training, so the horizon is {left} steps.")
    starts = hindcast_starts(last, leads, run.count, run.axis, run.source)
    forecasts = 0 if scores_only else len(starts) * leads
    check_room(run, forecasts)
    run.note_layer_limits()
    run.read(last, first_start=last)
    check_table_rows(run, last, forecasts)
    trained = run.given or run.train(last)
    job = replace(run.job(trained, starts, leads, scored=True), gives_fields=not scores_only)
    run.note_predictors(job)
    fields, scores = run_everywhere(job, run.columns)
    places = int(run.columns.in_training.sum())
    labelled = labelled_scores(xr.Dataset(scores), run.record, job, places)
    result = as_hindcast(fields, run.record, job).assign(labelled).assign_attrs(labelled.attrs)
    return deliver(result, run, trained, job, train_until=run.axis.end_date(last))


def train(run: Run, train_until: Date | None) -> TrainedModel:
    """A model fitted up to `train_until`, or to the Record's end."""
    run.drop_empty_end()
    last = run.count - 1
    if train_until is not None:
        last = min(last, step_until(train_until, run.axis, run.source))
    run.read(last, first_start=last)
    return run.train(last)


def model_for_today(run: Run, leads: int) -> TrainedModel:
    """For a forecast from the Record's last step, with notes on what that will lack."""
    last = run.count - 1
    trained = run.given or run.train(last)
    if trained.training.last_step(run.axis) > last:
        run.note(
            f"The model was trained until {trained.training.last_date}, after this record "
            "ends, so it may have seen what it forecasts here."
        )
    run.note_weak_series(last)
    if unseen := unseen_months(run.sample(last), leads):
        part = "all or part of " * isinstance(run.axis, WeekAxis)
        run.note(f"Nothing was ever observed in {part}{', '.join(unseen)}: no forecast for then.")
    return trained


def model_to_test(run: Run, leads: int) -> tuple[TrainedModel, np.ndarray] | None:
    """One that has not seen the last 30%, and the starts in those; None for a record too short."""
    last = default_last_training_step(run.count)
    try:
        starts = hindcast_starts(last, leads, run.count, run.axis, run.source)
        run.check_training_years(last)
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
    return trained, starts


def _recent_scores(run: Run, leads: int) -> xr.Dataset | None:
    """Scores from hindcasting the last 30% on the sample."""
    if not (test := model_to_test(run, leads)):
        return None
    trained, starts = test
    job = replace(run.job(trained, starts, leads, scored=True), gives_fields=False, criteria=None)
    tested = tested_places(run.sampled, run.columns.places.series_each, len(starts))
    scores = scores_at(job, run.columns, np.sort(tested))
    return labelled_scores(scores, run.record, job, len(tested))


def last_training_step(run: Run, train_until: Date | None) -> int:
    """Of a hindcast. A trained model may not have seen later ones."""
    seen = run.given.training.last_step(run.axis) if run.given else 0
    if train_until is None:
        last = max(default_last_training_step(run.count), seen)
    else:
        last = step_until(train_until, run.axis, run.source)
    if run.given and (last < seen or seen >= run.count - 1):
        raise InputError(
            f"{run.source}: expected to score the model after its last training date, "
            f"{run.given.training.last_date}, found "
            + (f"`train_until={str(train_until)!r}`" if last < seen else "no later steps")
            + ". Score later steps, or train the model with an earlier `train_until`."
        )
    return last
