"""The thermocline, mixed layer and sound channel of every profile."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

import numpy as np
import xarray as xr

from clinecast.api.files import Input, Reading, input_paths, open_input
from clinecast.core.errors import InputError
from clinecast.core.record import ATTRS, label, notes, with_note
from clinecast.core.track import is_track
from clinecast.forecast.block_layers import LIKELY
from clinecast.water.clines import Bounds
from clinecast.water.criteria import Criteria, checked_sea_floor
from clinecast.water.layers import layers, limits
from clinecast.water.sites import Sites, Where
from clinecast.water.variables import ON_LEVELS
from clinecast.write.atomic import check_output
from clinecast.write.cluster import computing, write_result
from clinecast.write.names import DATASET, Destination, output_paths
from clinecast.write.provenance import stamp


def compute_layers(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    at: Where | None = None,
    critical_gradient: float | None = None,
    bounds: Bounds = "gradient",
    isotherm: float = 20.0,
    sea_floor: float | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Find the layers of a Record, a Track or a single cast. A large result comes back lazy.

    Args:
        source: A Dataset, or one or more files, a folder, a glob, a Zarr store or an archive.
        output: A .nc or .zarr to write.
        report: An HTML page to write.
        at: The station, or (longitude, latitude), that the report shows.
        critical_gradient: The least cooling (degC/m) of a thermocline. By default 0.2 where the
            sea floor is known to lie within 200 m, else 0.05.
        bounds: End layers where the "gradient" fades, or at the points of greatest "curvature".
        isotherm: The temperature (degC) whose depth is wanted.
        sea_floor: Its depth (m) at all places, in place of the input's.
        scheduler: The address of a Dask scheduler; by default, the active client or this machine.
        **reading: As for `open_record`.
    """
    criteria = Criteria(critical_gradient, bounds, isotherm)
    path, page = output_paths(output, DATASET, report)
    with computing(scheduler):
        water = open_input(source, **reading)
        inputs = input_paths(water)
        if sea_floor is not None:
            floor_m = np.float32(checked_sea_floor([sea_floor])[0])
            water["sea_floor_depth"] = ((), floor_m, ATTRS["sea_floor_depth"])
        if page:
            check_output(page, inputs)
            if at is not None and is_track(water):
                raise InputError(
                    f"{label(water)}: expected fixed places for `at`, found a track. Leave it out."
                )
            if at is not None:
                Sites(water).find(at)

        result = layers(water, criteria)
        if "temperature_lower" in water and not isinstance(source, xr.Dataset):
            result = _with_layers_of_members(result, inputs[0], criteria, sea_floor)
        result.attrs = {key: water.attrs[key] for key in ("source",) if key in water.attrs}
        for text in limits(water, criteria):
            if text not in notes(water):
                logging.getLogger("clinecast").warning(text)
            result = with_note(result, text)
        result = stamp(result, water, "layers", **asdict(criteria), sea_floor=sea_floor)
        if path:
            check_output(path, inputs, result.nbytes)
            write_result(result, path)
        if path and result.chunks:
            written = xr.open_dataset(path, chunks={})
            result = result.copy(data={name: written[name].data for name in result.data_vars})
        if page:
            from clinecast.report.layers_page import write_layers_page

            write_layers_page(page, result, water, at)
    return result


def _with_layers_of_members(
    of_mean: xr.Dataset, forecast: Path, criteria: Criteria, sea_floor: float | None
) -> xr.Dataset:
    """A saved forecast holds the layers of its members; those of its mean would be biased."""
    with xr.open_dataset(forecast, chunks={} if of_mean.chunks else None) as saved:
        options = json.loads(saved.attrs.get("clinecast_options", "{}"))
        if saved.attrs.get("clinecast_command") != "forecast":
            return of_mean
        same_rule = all(options.get(name) == value for name, value in asdict(criteria).items())
        whole = all(saved.sizes.get(dim, 1) == size for dim, size in of_mean.sizes.items())
        if not (same_rule and whole and sea_floor is None):
            raise InputError(
                f"{forecast.name}: expected water, found a forecast, whose layers come from its "
                "members and are in the file already. For other criteria or a part of it, make "
                "the forecast again with those options."
            )
        present = saved["thermocline_probability"]
        own = saved.assign(thermocline_present=(present >= LIKELY).where(present.notnull()))
        for name in set(of_mean.data_vars) & set(own.data_vars) - set(ON_LEVELS):
            values = own[name].variable.set_dims(dict(of_mean[name].sizes))
            of_mean[name] = of_mean[name].copy(data=values.data.astype(np.float32))
    return of_mean
