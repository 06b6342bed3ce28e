"""The way from a finished job to the user: room for its result, its stamp and its file."""

from dataclasses import asdict
from typing import Any

import xarray as xr

from clinecast.core.errors import InputError
from clinecast.forecast.engine.job import Job
from clinecast.forecast.engine.result import result_bytes
from clinecast.forecast.engine.run import Run
from clinecast.forecast.models.trained import TrainedModel
from clinecast.write.atomic import check_output
from clinecast.write.cluster import dask_work
from clinecast.write.dataset import write_result
from clinecast.write.provenance import stamp

MOST_BYTES_IN_MEMORY = 2_000_000_000
_IN_SECONDS = xr.coders.CFDatetimeCoder(time_unit="s")


def check_room(run: Run, forecasts: int) -> None:
    """Refuse before the work if so many forecast steps would not fit."""
    # The members, both ends of the range of days, and the predictors' part.
    further_fields = run.request.members + 2 * (run.days is not None) + bool(run.predictors)
    size = result_bytes(run.record, forecasts, further_fields, run.criteria)
    if run.output:
        check_output(run.output, run.inputs, size)
    elif size > MOST_BYTES_IN_MEMORY:
        raise InputError(
            f"{run.source}: expected a result that fits in memory, found one of "
            f"{size / 1e9:.1f} GB. Give an output, and it is written block by block."
        )


def deliver(
    result: xr.Dataset, run: Run, model: TrainedModel, job: Job, **options: Any
) -> xr.Dataset:
    """Stamp `result` and write it. A large one comes back as a lazy view of its file."""
    criteria = asdict(job.criteria) if job.criteria else {"layers": False}
    if len(run.depth_m) == 1:
        criteria = {}
    facts = {
        "source": run.record.attrs.get("source"),
        f"step_{run.axis.unit}s": run.axis.step_units,
        "last_training_date": model.training.last_date,
        "critical_gradient": criteria.get("critical_gradient"),
        "thermocline_bounds": criteria.get("bounds"),
        "predictors": "\n".join(predictor.label for predictor in run.predictors) or None,
        "wild_values": "\n".join(run.wild_values) or None,
    }
    result = stamp(
        result.assign_attrs({key: fact for key, fact in facts.items() if fact is not None}),
        run.record,
        "hindcast" if job.scored else "forecast",
        model=run.name,
        horizon=job.leads,
        seed=run.request.seed,
        epochs=model.training.epochs,
        **criteria,
        **options,
    )
    if run.output:
        write_result(result, run.output)
    if not result.chunks:
        return result
    if not run.output:
        with dask_work("Forecasting"):
            return result.compute()
    written = xr.open_dataset(run.output, chunks={}, decode_times=_IN_SECONDS)
    views = {
        name: written[name].variable.transpose(*field.dims)
        for name, field in result.data_vars.items()
    }
    scores = {name: view.compute() for name, view in views.items() if _is_score(view)}
    return result.copy(data={name: view.data for name, view in (views | scores).items()})


def _is_score(variable: xr.Variable) -> bool:
    return set(variable.dims) <= {"model", "lead", "depth"}
