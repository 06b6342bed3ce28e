"""The way from a finished job to the user: room for its result, its stamp and its file."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.result import result_bytes
from clinecast.forecast.engine.rows import about_table, labelled_synthetic, result_rows
from clinecast.forecast.engine.run import Run
from clinecast.forecast.models.trained import TrainedModel
from clinecast.forecast.verify.score_table import score_table
from clinecast.write.atomic import check_output
from clinecast.write.cluster import dask_work
from clinecast.write.dataset import write_result
from clinecast.write.provenance import stamp
from clinecast.write.table import check_rows, is_table, write_table

MOST_BYTES_IN_MEMORY = 2_000_000_000
_IN_SECONDS = xr.coders.CFDatetimeCoder(time_unit="s")


def check_room(run: Run, forecasts: int) -> None:
    """Refuse before the work if so many forecast steps would not fit."""
    # The members, both ends of the range of days, and the predictors' part.
    further_fields = run.request.members + 2 * (run.days is not None) + bool(run.predictors)
    size = result_bytes(run.record, forecasts, further_fields, run.criteria)
    if run.output and is_table(run.output) and size > MOST_BYTES_IN_MEMORY:
        raise InputError(
            f"{run.output}: expected at most {MOST_BYTES_IN_MEMORY / 1e9:g} GB of numbers for a "
            f"table, found {size / 1e9:.1f} GB. Write a .nc, or cut the input with `region` or "
            "`depth`."
        )
    if run.output:
        check_output(run.output, run.inputs, size)
    elif size > MOST_BYTES_IN_MEMORY:
        raise InputError(
            f"{run.source}: expected a result that fits in memory, found one of "
            f"{size / 1e9:.1f} GB. Give an output, and it is written block by block."
        )


def check_table_rows(run: Run, last_training_step: int, forecasts: int) -> None:
    """Refuse too long a table before any forecast, once the reading has shown what is water."""
    if run.output and is_table(run.output):
        wet_levels = ~np.isnan(run.sample(last_training_step).values).all((0, 3))
        check_rows(run.output, int(forecasts * run.columns.wet.sum() * wet_levels.sum(1).mean()))


def write_scores(scores: xr.Dataset, path: Path) -> None:
    """The scores among a result's variables, as a table."""
    table = labelled_synthetic(score_table(scores), scores)
    write_table(table, path, {"About": about_table(scores)}, name="Scores")


def deliver(
    result: xr.Dataset, run: Run, model: TrainedModel, job: Job, **options: Any
) -> xr.Dataset:
    """Stamp `result` and write it. A large one comes back as a lazy view of its file."""
    criteria = asdict(job.criteria) if job.criteria else {"layers": False}
    if len(run.depth_m) == 1:
        criteria = {}
    layers = {
        "critical_gradient": criteria.get("critical_gradient"),
        "thermocline_bounds": criteria.get("bounds"),
    }
    command, result = "hindcast" if job.scored else "forecast", _with_facts(result, layers)
    result = stamped(result, run, model, command, horizon=job.leads, **criteria, **options)
    if not run.output or is_table(run.output):
        with dask_work("Forecasting") if result.chunks else nullcontext():
            result = result.compute()
        if run.output:
            _write_rows(result, run.output, job)
        return result
    write_result(result, run.output)
    if not result.chunks:
        return result
    written = xr.open_dataset(run.output, chunks={}, decode_times=_IN_SECONDS)
    views = {
        name: written[name].variable.transpose(*field.dims)
        for name, field in result.data_vars.items()
    }
    scores = {name: view.compute() for name, view in views.items() if _is_score(view)}
    return result.copy(data={name: view.data for name, view in (views | scores).items()})


def stamped(
    result: xr.Dataset, run: Run, model: TrainedModel, command: str, **options: Any
) -> xr.Dataset:
    """`result` with how it was made."""
    facts = {
        "source": run.record.attrs.get("source"),
        f"step_{run.axis.unit}s": run.axis.step_units,
        "last_training_date": model.training.last_date,
        "predictors": "\n".join(predictor.label for predictor in run.predictors) or None,
        "wild_values": "\n".join(run.wild_values) or None,
    }
    fitting = {"model": run.name, "seed": run.request.seed, "epochs": model.training.epochs}
    return stamp(_with_facts(result, facts), run.record, command, **fitting, **options)


def _with_facts(result: xr.Dataset, facts: dict[str, Any]) -> xr.Dataset:
    return result.assign_attrs({key: fact for key, fact in facts.items() if fact is not None})


def _write_rows(result: xr.Dataset, path: Path, job: Job) -> None:
    if not job.gives_fields:
        write_scores(result, path)
        return
    sheets = {"Scores": labelled_synthetic(score_table(result), result)} if job.scored else {}
    sheets["About"] = about_table(result)
    write_table(result_rows(result), path, sheets, name="Hindcast" if job.scored else "Forecast")


def _is_score(variable: xr.Variable) -> bool:
    return set(variable.dims) <= {"model", "lead", "depth"}
