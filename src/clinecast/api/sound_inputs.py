"""The water that sound is sent through: observed, a saved forecast, or one made now."""

import logging
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from clinecast.acoustics.network.node_sites import near_nodes
from clinecast.api.start import split_options, started
from clinecast.core.dates import Date, date_span
from clinecast.core.errors import InputError
from clinecast.core.months import DAY, month_numbers
from clinecast.core.node import Node
from clinecast.core.record import FORECAST_START, label, variables, with_note
from clinecast.core.saved_forecast import PARTS
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.distribution.interval_members import members_from_interval
from clinecast.forecast.engine import workflows
from clinecast.forecast.engine.request import Forecasting
from clinecast.forecast.saved import members_in_place_of_mean
from clinecast.read.opening import Input, input_paths, open_input
from clinecast.water.layers import as_record
from clinecast.write.atomic import check_output

USUAL_MEMBERS, MOST_MEMBERS_OF_LINKS = 50, 200
_HALF_MONTH = 16 * DAY


def open_deep_water(source: Input | None) -> xr.Dataset | None:
    return None if source is None else as_record(open_input(source, chunked=False))


def water_around(
    nodes: Sequence[Node],
    source: Input,
    time: Date | None,
    options: Mapping[str, Any],
    outputs: Sequence[Path],
) -> xr.Dataset:
    """A Record of the sea around the nodes. If it is a forecast, its variables have members.

    `options` are a forecast's and the reader's. `outputs` may not replace any input.
    """
    own, reading = split_options(options, Forecasting)
    count = own.pop("members", None)
    if count is not None and not 1 <= count <= MOST_MEMBERS_OF_LINKS:
        raise InputError(f"`members`: expected 1 to {MOST_MEMBERS_OF_LINKS}, found {count}.")
    whole = as_record(open_input(source, chunked=False, keeps_days=True, **reading))
    for path in outputs:
        check_output(path, input_paths(whole))
    record = near_nodes(whole, nodes)

    has_interval = all(name + part in record for name in variables(record) for part in PARTS)
    if has_interval or "temperature_members" in record:
        _refuse_unused(own.keys() - {"seed"}, record, "a forecast")
        water = _saved_members(record, count, own.get("seed", 0))
    elif _is_observed(record, time):
        _refuse_unused([*own, "members"] if count else own, record, "observed water")
        water = record
    else:
        own |= {"members": count or USUAL_MEMBERS, "layers": False, "step": reading.get("step")}
        water = _forecast_members(record, time, own, outputs)
    water.encoding = whole.encoding
    return water


def _is_observed(record: xr.Dataset, time: Date | None) -> bool:
    times = record["time"].values
    if time is None or times.dtype.kind != "M":
        return len(times) == 1
    return len(times) == 1 or bool(date_span(time, "time").first <= times[-1])


def _refuse_unused(keywords: Collection[str], record: xr.Dataset, found: str) -> None:
    if keywords:
        raise InputError(
            f"{label(record)}: expected a record to forecast with `{min(keywords)}`, "
            f"found {found}. Leave that option out."
        )


def _saved_members(saved: xr.Dataset, count: int | None, seed: int) -> xr.Dataset:
    if "temperature_members" not in saved:
        note = (
            "The forecast has no members, so rougher ones were drawn from its intervals. For truer "
            f"chances, give the record itself, or forecast with `members={USUAL_MEMBERS}`."
        )
        logging.getLogger("clinecast").warning(note)
        return with_note(members_from_interval(saved.compute(), count or USUAL_MEMBERS, seed), note)
    if (count or 0) > saved.sizes["member"]:
        raise InputError(
            f"`members`: expected at most the {saved.sizes['member']} in {label(saved)}, found "
            f"{count}. Forecast again with more, or give the record itself."
        )
    kept = saved.isel(member=slice(count or MOST_MEMBERS_OF_LINKS))
    return members_in_place_of_mean(kept).compute()


def _forecast_members(
    record: xr.Dataset, time: Date | None, options: dict[str, Any], outputs: Sequence[Path]
) -> xr.Dataset:
    with started(record, options, Forecasting, None, None) as run:
        for path in outputs:
            check_output(path, run.inputs)
        if time is not None and run.request.horizon is None and isinstance(run.axis, MonthAxis):
            last, wanted = month_numbers([record["time"].values[-1], date_span(time, "time").last])
            steps = math.ceil((wanted - last) / run.axis.step_months)
            run.request.horizon = int(np.clip(steps, run.axis.per_year, 2 * run.axis.per_year))
        forecast, _no_scores = workflows.forecast(run, tested=False)
    first, end = record["time"].values[0], forecast["time"].values[-1]
    if time is not None and date_span(time, "time").first > end + _HALF_MONTH:
        raise InputError(
            f"{label(record)}: expected `time` from {str(first)[:7]}, when the record starts, to "
            f"{str(end)[:7]}, when its forecast ends; found {time}."
        )
    start = {FORECAST_START: str(forecast["init"].values)}
    return members_in_place_of_mean(forecast).assign_attrs(start)
