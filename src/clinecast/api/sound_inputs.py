"""The water that `bellhop` and `links` send sound through: observed, saved or forecast now."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import xarray as xr

from clinecast.api.start import started
from clinecast.core.dates import Date, date_span
from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.core.node import Node
from clinecast.core.record import label, variables, with_note
from clinecast.core.time_axis import MonthAxis
from clinecast.forecast.distribution.interval_members import members_from_interval
from clinecast.forecast.engine import workflows
from clinecast.forecast.engine.request import Forecasting
from clinecast.forecast.saved import in_place_of_mean, one_member, open_saved_forecast
from clinecast.read.opening import Input, announced, input_paths, open_input
from clinecast.read.reading import Reading
from clinecast.water.layers import as_record
from clinecast.water.locate import Sites
from clinecast.write.atomic import check_output

USUAL_MEMBERS, MOST_MEMBERS_OF_LINKS = 50, 200
_FEW_PLACES = 500
"""So many are forecast whole, as `forecast` would. Of more, only those near the nodes are."""
_SPARE_CELLS = 4
"""Around the nodes on a grid: the forecast reads a cell's neighbours."""


def open_deep_water(source: Input | None) -> xr.Dataset | None:
    return None if source is None else as_record(open_input(source, chunked=False))


def open_water(source: Input, member: int | None, reading: Reading) -> xr.Dataset:
    """As a Record; of a forecast, the mean or one member."""
    record = open_input(source, chunked=False, **reading)
    saved = _as_saved(source, record)
    if member is not None:
        record = _read_as(record, one_member(saved, member, label(record)), reading)
    return _with_start(as_record(record), saved)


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
    own = {key: value for key, value in options.items() if key in Forecasting.__annotations__}
    reading = cast(Reading, {key: value for key, value in options.items() if key not in own})
    count = own.pop("members", None)
    if count is not None and not 1 <= count <= MOST_MEMBERS_OF_LINKS:
        raise InputError(f"`members`: expected 1 to {MOST_MEMBERS_OF_LINKS}, found {count}.")
    whole = as_record(open_input(source, chunked=False, keeps_days=True, **reading))
    for path in outputs:
        check_output(path, input_paths(whole))
    lon_lat = np.array([(node.lon, node.lat) for node in nodes])
    sites = Sites(whole)
    near = sites.around(*lon_lat.T, _SPARE_CELLS) if sites.count > _FEW_PLACES else {}
    record = whole.isel(near)

    saved = _as_saved(source, whole)
    if "temperature_upper" in saved or "temperature_members" in saved:
        _refuse_unused(own.keys() - {"seed"}, record, "a forecast")
        water = _saved_members(saved, whole, near, reading, count, own.get("seed", 0))
        water = _with_start(water, saved).assign_attrs(model=saved.attrs.get("model", "unknown"))
    elif _is_observed(record, time):
        _refuse_unused([*own, *["members"] * bool(count)], record, "observed water")
        water = record
    else:
        own |= {"members": count or USUAL_MEMBERS, "layers": False, "step": reading.get("step")}
        water = _forecast_members(record, time, own, outputs)
    water.encoding = whole.encoding
    return water


def _as_saved(source: Input, record: xr.Dataset) -> xr.Dataset:
    """With the variables that the reader leaves out."""
    if isinstance(source, xr.Dataset):
        return source
    is_ours = re.search(r"clinecast \S+ forecast", str(record.attrs.get("history")))
    return open_saved_forecast(input_paths(record)) if is_ours else xr.Dataset()


def _with_start(record: xr.Dataset, saved: xr.Dataset) -> xr.Dataset:
    """A forecast also answers for the months between its start and its first step."""
    if "init" not in saved.coords or saved["init"].ndim or saved["init"].dtype.kind != "M":
        return record
    return record.assign_coords(init=saved["init"].values)


def _read_as(record: xr.Dataset, saved: xr.Dataset, reading: Reading) -> xr.Dataset:
    other = open_input(saved, chunked=False, **reading)
    other.encoding = record.encoding
    return other


def _is_observed(record: xr.Dataset, time: Date | None) -> bool:
    times = record["time"].values
    if time is None or times.dtype.kind != "M":
        return len(times) == 1
    return len(times) == 1 or bool(date_span(time, "time").first <= times[-1])


def _refuse_unused(keywords: Iterable[str], record: xr.Dataset, found: str) -> None:
    for keyword in sorted(keywords):
        raise InputError(
            f"{label(record)}: expected a record to forecast with `{keyword}`, found {found}. "
            "Leave that option out."
        )


def _saved_members(
    saved: xr.Dataset, whole: xr.Dataset, near: dict, reading: Reading, count: int | None, seed: int
) -> xr.Dataset:
    def part(fields: xr.Dataset) -> xr.Dataset:
        return _read_as(whole, fields, reading).isel(near).compute()

    mean = whole.isel(near).compute()
    if "temperature_members" not in saved:
        ends = (part(in_place_of_mean(saved, end)) for end in ("_lower", "_upper"))
        note = (
            "The forecast has no members, so rougher ones were drawn from its intervals. For truer "
            f"chances, give the record itself, or forecast with `members={USUAL_MEMBERS}`."
        )
        drawn = members_from_interval(mean, *ends, count or USUAL_MEMBERS, seed)
        drawn.encoding = {"told": mean.attrs.get("notes", "").splitlines()}
        return announced(with_note(drawn, note))
    if (count or 0) > saved.sizes["member"]:
        raise InputError(
            f"`members`: expected at most the {saved.sizes['member']} in {label(whole)}, found "
            f"{count}. Forecast again with more, or give the record itself."
        )
    numbers = range(count or min(saved.sizes["member"], MOST_MEMBERS_OF_LINKS))
    members = [part(one_member(saved, number + 1, label(whole))) for number in numbers]
    return mean.assign(
        {
            name: xr.Variable.concat([each[name].variable for each in members], "member")
            for name in variables(mean)
        }
    )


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
    members = {
        name: forecast[f"{name}_members"].assign_attrs(forecast[name].attrs)
        for name in variables(forecast)
    }
    return forecast.assign(members).drop_vars("member")
