"""Lays what the blocks gave out on the Record's own places, as a forecast or a hindcast."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from clinecast.core.months import month_numbers, month_start
from clinecast.core.record import variables
from clinecast.core.time_axis import TimeAxis, WeekAxis
from clinecast.forecast.engine.fields import DAY_NUMBERS
from clinecast.forecast.engine.job import Job
from clinecast.forecast.layers.member_layers import forecast_attributes
from clinecast.water.criteria import Criteria
from clinecast.water.layer_attrs import ON_LEVELS

MONTHS_IN_SEASON = 3
_MONTH_SEEN = "month of the last step seen, named by its first day"
_INIT = {"standard_name": "forecast_reference_time", "long_name": "last step seen"}


def on_mask(field: xr.Variable, wet: np.ndarray) -> np.ndarray:
    """`field`, whose places are those true in the mask `wet`, with that mask's dimensions last."""
    values = np.moveaxis(field.values, field.get_axis_num("place"), -1)
    if wet.all():
        return np.ascontiguousarray(values, np.float32).reshape(*values.shape[:-1], *wet.shape)
    full = np.full((*values.shape[:-1], wet.size), np.nan, np.float32)
    full[..., np.flatnonzero(wet)] = values
    return full.reshape(*values.shape[:-1], *wet.shape)


def other_sizes(field: xr.Variable) -> dict[str, int]:
    """The dimensions that `on_mask` puts before the places."""
    return {str(dim): size for dim, size in field.sizes.items() if dim != "place"}


def result_bytes(
    record: xr.Dataset, forecasts: int, further_fields: int, criteria: Criteria | None
) -> int:
    """The size of so many forecast steps of `record`, with their intervals and any layers.

    Each variable has `further_fields` beside its mean, its interval and its anomaly.
    """
    steps, levels = record.sizes["time"], record.sizes["depth"]
    layers = {}
    if criteria:
        layers = forecast_attributes(criteria, levels=levels, has_salinity="salinity" in record)
    each_variable = 4 + further_fields
    on_levels = each_variable * len(variables(record)) + sum(name in ON_LEVELS for name in layers)
    each_place = on_levels * levels + sum(name not in ON_LEVELS for name in layers)
    return 4 * forecasts * each_place * record["temperature"].size // (steps * levels)


def as_hindcast(fields: Mapping[str, xr.Variable], record: xr.Dataset, job: Job) -> xr.Dataset:
    """The fields on (init, lead, ...), with what the Record says of its places."""
    times = record["time"].values
    valid, seen = times[job.targets], times[job.starts]
    # climpred can add months only to the first of a month.
    init = "init", month_start(month_numbers(seen)), _INIT | {"long_name": _MONTH_SEEN}
    if isinstance(job.axis, WeekAxis):
        init = "init", seen, _INIT
    return _on_places(fields, record, job).assign_coords(
        init=init,
        init_time=("init", seen, {"long_name": "last step seen, as the record stamps it"}),
        valid_time=(("init", "lead"), valid, {"standard_name": "time"}),
        **lead_coords(job),
        **_days_of_weeks(job.axis, job.targets, ("init", "lead")),
    )


def as_forecast(fields: Mapping[str, xr.Variable], record: xr.Dataset, job: Job) -> xr.Dataset:
    """The fields of the only start, as a Record of the steps after it."""
    ahead = job.axis.stamps(job.targets[0])
    return (
        _on_places(fields, record, job)
        .isel(init=0)
        .rename_dims(lead="time")
        .assign_coords(
            time=("time", ahead, record["time"].attrs), init=((), record["time"].values[-1], _INIT)
        )
        .assign_coords(_days_of_weeks(job.axis, job.targets[0], "time"))
    )


def labelled_scores(scores: xr.Dataset, record: xr.Dataset, job: Job, places: int) -> xr.Dataset:
    """`scores` with the names of their models, leads and depths, and what they rest on."""
    names = np.array(job.names)
    return scores.assign_coords(
        model_name=("model", names, {"long_name": "forecaster"}),
        depth=record["depth"].variable,
        **lead_coords(job),
    ).assign_attrs(
        scored_years=len(np.unique(job.axis.year(job.targets))),
        scored_places=places,
        baseline=baseline_years(job),
        last_training_date=job.axis.end_date(job.starts[0]),
    )


def baseline_years(job: Job) -> str:
    """The years of the seasonal mean that anomalies and skill are from, as in "1984-2023"."""
    observed = ~np.isnan(job.sample.values[: job.starts[0] + 1]).all((1, 2, 3))
    first, last = job.axis.year(np.flatnonzero(observed)[[0, -1]])
    return f"{first}-{last}"


def _on_places(fields: Mapping[str, xr.Variable], record: xr.Dataset, job: Job) -> xr.Dataset:
    static = record.drop_dims("time").compute().drop_attrs(deep=False)
    if job.members and fields:
        members = np.arange(1, job.members + 1, dtype=np.int32)
        described = {"standard_name": "realization", "units": "1"}
        static = static.assign_coords(member=("member", members, described))
    fields = {name: _dated(field) for name, field in fields.items()}
    for name in job.attrs if fields else ():
        years, anomaly = baseline_years(job), fields[f"{name}_anomaly"]
        anomaly.attrs |= {"baseline": years}
        anomaly.attrs["long_name"] += f" of {years}"
    return xr.Dataset({**fields, **static.data_vars.variables}, static.coords)


def _dated(field: xr.Variable) -> xr.Variable:
    if field.attrs.get("units") != DAY_NUMBERS:
        return field
    dates = field.data.astype("timedelta64[D]") + np.datetime64(0, "s")
    return xr.Variable(field.dims, dates, {"long_name": field.attrs["long_name"]})


def _days_of_weeks(axis: TimeAxis, steps: np.ndarray, dims: Any) -> dict[str, Any]:
    """A month's stamp says which days it covers, but a week's does not."""
    if not isinstance(axis, WeekAxis):
        return {}
    ends = {"first": axis.first_days(steps), "last": axis.last_days(steps)}
    return {
        f"{end}_day": (dims, days.astype("datetime64[s]"), {"long_name": f"{end} day of the week"})
        for end, days in ends.items()
    }


def lead_coords(job: Job) -> dict[str, Any]:
    leads = np.arange(1, job.leads + 1, dtype=np.int32)
    units = f"{job.axis.unit}s"
    in_units = {"long_name": f"{units} after the last step seen", "units": units}
    # climpred reads the length of a step from this unit. It has none for two months.
    step = {1: units, MONTHS_IN_SEASON: "seasons"}.get(job.axis.step_units, "1")
    in_steps = {"long_name": "steps ahead", "units": step}
    return {
        "lead": xr.Variable("lead", leads, in_steps),
        f"lead_{units}": xr.Variable("lead", leads * np.int32(job.axis.step_units), in_units),
    }
