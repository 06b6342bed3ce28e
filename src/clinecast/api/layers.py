"""The thermocline, mixed layer and sound channel of every profile."""

import logging
from dataclasses import asdict
from typing import Unpack

import numpy as np
import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import ATTRS, label, notes, with_note
from clinecast.core.track import is_track
from clinecast.forecast.saved import with_layers_of_members
from clinecast.read.opening import Input, input_paths, open_input
from clinecast.read.reading import Reading
from clinecast.water.clines import Bounds
from clinecast.water.criteria import Criteria, checked_sea_floor
from clinecast.water.layers import layers, limits
from clinecast.water.locate import Sites, Where
from clinecast.write.atomic import check_output
from clinecast.write.cluster import computing
from clinecast.write.dataset import write_result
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
            result = with_layers_of_members(result, inputs[0], criteria, sea_floor)
        result.attrs = {"source": water.attrs["source"]} if "source" in water.attrs else {}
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
            from clinecast.report.observed.layers_page import write_layers_page

            write_layers_page(page, result, water, at)
    return result
