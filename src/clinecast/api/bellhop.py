"""An acoustic environment for a place or a path, at one time."""

import logging
import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Unpack

import numpy as np
import xarray as xr

from clinecast.api.files import Input, Reading, input_paths, open_input
from clinecast.core.dates import date_span
from clinecast.core.errors import InputError
from clinecast.core.record import DAY, label, usual_spacing_days, with_note
from clinecast.simulate.label import is_synthetic
from clinecast.water.deep_water import DeepWater
from clinecast.water.layers import as_record
from clinecast.water.sites import Sites, Where
from clinecast.water.transect import cut_transect
from clinecast.write.atomic import check_output
from clinecast.write.bellhop import Link, Sediment, companions, write_environment
from clinecast.write.names import BELLHOP, output_path

_DEFAULT_RANGE_KM = 10.0


def write_bellhop(
    source: Input,
    *,
    output: str | os.PathLike[str],
    frequency: float,
    source_depth: float | Sequence[float],
    receiver_depth: float | Sequence[float],
    time: str | date | np.datetime64 | None = None,
    at: Where | None = None,
    to: Where | None = None,
    range_km: float | None = None,
    sea_floor: float | Sequence[float] | None = None,
    sediment: str = "sand",
    run: str = "incoherent",
    member: int | None = None,
    salinity: float | None = None,
    deep_water: Input | None = None,
    extend: bool = False,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Write Bellhop's .env, and for a path its .ssp and .bty; return the sound speed written.

    Args:
        source: A Record, a Track or a forecast: a Dataset or files.
        output: The .env to write.
        frequency: In Hz.
        source_depth: In metres, one or several; like `receiver_depth`.
        time: A month or a date, if the input holds several times.
        at: The source's place, a station's name or (longitude, latitude), if there are several.
        to: The receiver's place, which makes a path.
        range_km: To the receiver, when there is no path. By default 10.
        sea_floor: Its depth (m), in place of the input's. Several are spread evenly along a path.
        sediment: "clay", "silt", "sand", "gravel", or "m/s,g/cm3,dB/wavelength".
        run: "incoherent" transmission loss, or "arrivals".
        member: One of the profiles saved by `make_forecast(members=N)`, from 1, not the mean.
        salinity: Practical salinity to use where the input has none.
        deep_water: A deep cast or a climatology, in any format, to join below the profile.
        extend: Make up water that is far from any sample, rather than refuse.
        **reading: As for `open_record`. They apply to `source` alone.
    """
    path, bottom = output_path(output, BELLHOP), Sediment.parse(sediment)
    if path.suffix != ".env":
        raise InputError(f"{path}: expected a name ending in .env, which Bellhop looks for.")
    if to is not None and range_km is not None:
        raise InputError("Expected `to` or `range_km`, found both. A path sets its own range.")
    record = as_record(_open(source, member, reading))
    deep = None if deep_water is None else as_record(open_input(deep_water, chunked=False))
    inputs = [record] if deep is None else [record, deep]
    for name in (path, *(companions(path) if to is not None else ())):
        check_output(name, [file for water in inputs for file in input_paths(water)])

    now = record.isel(time=_step(record, time))
    now.encoding["label"] = label(record)
    sites = Sites(now)
    ends = [sites.find(where) for where in ((at,) if to is None else (at, to))]
    floors_m = None if sea_floor is None else _numbers(sea_floor)
    moment = now["time"].values if "time" in now.coords else None
    below = None if deep is None else DeepWater(deep, moment, salinity)
    transect, notes = cut_transect(now, sites, ends, floors_m, salinity, below, extend)
    if transect.is_path:
        range_km = transect.range_km[-1]
    depths_m = _numbers(source_depth), _numbers(receiver_depth)
    link = Link(frequency, *depths_m, _DEFAULT_RANGE_KM if range_km is None else range_km, run)
    link.check(transect)

    when = "" if moment is None else str(moment)[:10]
    places = " to ".join(sites.name(end.place) for end in ends)
    words = (
        "SYNTHETIC" * any(is_synthetic(water.attrs) for water in inputs),
        when,
        f"member {member}" * bool(member),
        places,
    )
    title = " ".join(filter(None, words))
    write_environment(path, title, transect, link, bottom)
    notes = [f"Water: {title}.", *notes, f"Sediment: {bottom}."]
    for text in notes:
        logging.getLogger("clinecast").warning(text)
    return with_note(transect.as_dataset().assign_attrs(title=title), *notes)


def _open(source: Input, member: int | None, reading: Reading) -> xr.Dataset:
    """The Record, or one member of a forecast in its place."""
    record = open_input(source, chunked=False, **reading)
    if member is None:
        return record
    paths, name = input_paths(record), label(record)
    saved = source if isinstance(source, xr.Dataset) else _open_members(paths)
    count = saved.sizes.get("member", 0) if "temperature_members" in saved else 0
    if not 1 <= member <= count:
        raise InputError(
            f"{name}: expected member {member}, found {count} members. "
            "Make the forecast with members, and count them from 1."
        )
    chosen = saved.isel(member=member - 1, drop=True)
    drawn = {
        name: chosen[name].copy(data=chosen[f"{name}_members"].transpose(*chosen[name].dims))
        for name in ("temperature", "salinity")
        if name in chosen
    }
    opened = open_input(chosen.assign(drawn), chunked=False, **reading)
    opened.encoding = record.encoding
    return opened


def _open_members(paths: list[Path]) -> xr.Dataset:
    """A forecast is one netCDF file or Zarr store; anything else has no members."""
    try:
        return xr.open_dataset(paths[0]) if len(paths) == 1 else xr.Dataset()
    except ValueError:
        return xr.Dataset()


def _step(record: xr.Dataset, time: str | date | np.datetime64 | None) -> int:
    """The one time in the month or day named, else the step that holds it."""
    times = record["time"].values
    if time is None and len(times) == 1:
        return 0
    if times.dtype.kind != "M":
        raise InputError(
            f"{label(record)}: expected dated times, found {len(times)} without dates. "
            "Give the date that they count from with `origin`."
        )
    found = "none"
    if time is not None:
        asked, last = date_span(time, "time")
        within = np.flatnonzero((times >= asked) & (times <= last))
        if len(within) == 1:
            return int(within[0])
        away_days = abs(times - asked) / np.timedelta64(1, "D")
        # A month between two surveys is not either of them.
        reach_days = min(usual_spacing_days(times) / 2 + 1, 16.5)
        if not len(within) and last - asked < DAY and away_days.min() <= reach_days:
            return int(away_days.argmin())
        near = ", ".join(map(str, np.sort(times[away_days.argsort()[:3]]).astype("M8[m]")))
        found = f"{len(within)} at {time}; the nearest are {near}"
    raise InputError(
        f"{label(record)}: expected `time` to pick one of the times from {str(times[0])[:10]} to "
        f"{str(times[-1])[:10]}; found {found}."
    )


def _numbers(given: float | Sequence[float]) -> list[float]:
    return np.atleast_1d(given).astype(float).tolist()
