"""Scoring forecasts that were saved earlier, ours or another model's, against what came."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any, Unpack, get_args

import numpy as np
import xarray as xr

from clinecast.api.files import open_record
from clinecast.core.dates import Date
from clinecast.core.errors import InputError
from clinecast.core.record import label
from clinecast.core.saved_forecast import SavedForecast
from clinecast.core.time_axis import DAYS_IN_WEEK, MID_WEEK, Step
from clinecast.forecast.engine.delivery import write_scores
from clinecast.forecast.engine.entrants import PairedFile, entrants_of
from clinecast.forecast.engine.regular_steps import Stepped, on_regular_steps
from clinecast.forecast.engine.request import Model, Request
from clinecast.forecast.engine.run import Run
from clinecast.forecast.engine.verification import Verification
from clinecast.forecast.models.baselines import Climatology
from clinecast.nets.registry import DEFAULT_FORECASTER
from clinecast.read.forecasts.forecast_arrays import HindcastReader
from clinecast.read.forecasts.gathering import Forecasts, read_forecasts
from clinecast.read.forecasts.leads import FirstLead
from clinecast.read.opening import Input, input_paths
from clinecast.read.reading import Reading, ReadOptions
from clinecast.write.atomic import check_output
from clinecast.write.dataset import write_dataset
from clinecast.write.names import FORECAST, TABLES, Destination, output_path
from clinecast.write.provenance import stamp
from clinecast.write.table import is_table


def verify_forecasts(
    forecasts: Forecasts,
    *,
    against: Input,
    output: Destination = None,
    scores: Destination = None,
    model: Model | None = None,
    train_until: Date | None = None,
    variable: str | None = None,
    first_lead: FirstLead | None = None,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Score saved forecasts beside the baselines, all on the same cases, as a hindcast does.

    Args:
        forecasts: What `make_forecast` or `run_hindcast` gave or wrote, or another model's
            hindcast on (init, lead): Datasets, files, folders or globs.
        against: The observations, with two or more years before the first forecast.
        output: A .csv, .xlsx, .nc or .zarr to write the scores to.
        scores: A .csv or .xlsx for them, as in `run_hindcast`.
        model: A model of ours to run from the same starts. By default Ocean-Mixer, if all the
            forecasts are another model's.
        train_until: Ends the years of the seasonal mean, and leaves out earlier starts. By
            default those years end at the first start.
        variable: The temperature's name in another model's file.
        first_lead: "same" if another model's first lead is for the month or week that holds its
            init, and "next" if it is for the one after. By default lead 0 is the init's own step.
        **reading: As for `open_record`, of the observations.
    """
    paths = [p for p in (output_path(output, FORECAST), output_path(scores, TABLES)) if p]
    if first_lead not in (None, *get_args(FirstLead)):
        raise InputError(f"`first_lead`: expected same or next, found {first_lead}.")
    options = ReadOptions.checked(reading)
    reader = HindcastReader(variable, first_lead, options.step)
    saved, inputs = read_forecasts(forecasts, reader, options)
    saved, step = _of_one_step(saved, options.step)
    if model is None:
        model = Climatology.name if any(each.is_ours for each in saved) else DEFAULT_FORECASTER
    request = Request({"model": model, "layers": False})
    record = open_record(against, chunked=False, keeps_days=True, **reading)
    inputs += [*input_paths(record), *request.files]
    for path in paths:
        check_output(path, inputs)

    beside = paths[0] if paths else None
    with ExitStack() as exits:
        files = [PairedFile(each, record, beside, exits) for each in saved]
        verification = Verification(entrants_of(files), train_until)
        for stepped in _on_their_steps(record, saved, step, against, reading):
            with closing(Run(stepped, inputs, beside, request)) as run:
                verification.add(run)
        result = verification.scores(record, label(record))
    if "source" in record.attrs:
        result.attrs["source"] = record.attrs["source"]
    given = {"train_until": train_until, "variable": variable, "first_lead": first_lead}
    result = stamp(result, run.record, "verify", **given)
    for path in paths:
        if is_table(path):
            write_scores(result, path)
        else:
            write_dataset(result, path)
    return result


def _of_one_step(saved: list[SavedForecast], asked: Step) -> tuple[list[SavedForecast], Step]:
    """A folder may hold forecasts of weeks and of months, which are scored apart."""
    if asked:
        kept = [each for each in saved if each.step == asked or (not each.step and asked != "week")]
        if not kept:
            raise InputError(
                f"{saved[0].label}: expected forecasts at `step={asked!r}`, found none. "
                "Leave it out."
            )
        if len(kept) < len(saved):
            others = len(saved) - len(kept)
            logging.getLogger("clinecast").warning(f"Skipped {others:,} files of another step.")
        return kept, asked
    steps = list(dict.fromkeys(each.step for each in saved if each.step))
    # A forecast that does not say its step is of months.
    if steps == ["week"] and not all(each.step for each in saved):
        steps.append(1)
    if len(steps) > 1:
        names = {step: "weeks" if step == "week" else f"{step}-month steps" for step in steps}
        raise InputError(
            f"expected forecasts of one kind of step, found {' and '.join(names.values())}.",
            choices={f"you want {name}": {"step": step} for step, name in names.items()},
        )
    return saved, steps[0] if steps else None


def _on_their_steps(
    record: xr.Dataset, saved: list[SavedForecast], step: Step, source: Input, reading: Reading
) -> Iterator[Stepped]:
    """The observations on the forecasts' steps: for weeks, once for each day that they end on."""
    if step == "week":
        middles = np.concatenate([each.valid.ravel() for each in saved]).astype("datetime64[D]")
        last_days = middles[~np.isnat(middles)] + MID_WEEK
        _weekdays, rows = np.unique(last_days.astype(int) % DAYS_IN_WEEK, return_index=True)
        axes = set()
        for last_day in last_days[rows]:
            stepped = on_regular_steps(record, step, last_day)
            # A record of weekly means has only its own weeks.
            if stepped.axis not in axes:
                axes.add(stepped.axis)
                yield stepped
        return
    stepped = on_regular_steps(record, step or 1)
    if step and stepped.axis.step_units < step:
        longer: Any = {**reading, "step": step}
        stepped = on_regular_steps(open_record(source, chunked=False, **longer), step)
    if step and stepped.axis.step_units != step:
        raise InputError(
            f"{label(record)}: expected observations every {step} months or finer, as in "
            f"{saved[0].label}, found them {stepped.axis.step_name} apart. Give the record that "
            "the forecasts were made from."
        )
    yield stepped
