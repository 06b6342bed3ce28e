"""Opening, describing and converting whatever the user has."""

import json
from typing import Unpack

import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.record import label
from clinecast.core.track import is_track
from clinecast.read.grids.join import undated_error
from clinecast.read.opening import (
    Input,
    announced,
    check_has_values,
    input_paths,
    open_input,
    read_input,
    screened_track,
)
from clinecast.read.reading import Reading
from clinecast.write.atomic import check_output
from clinecast.write.names import DATASET, PAGE, Destination, output_path, output_paths
from clinecast.write.provenance import stamp

_MOST_LISTED_INPUTS = 20


def open_record(
    source: Input,
    *,
    dated: bool = True,
    chunked: bool = True,
    keeps_days: bool = False,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """Read fixed places through time: a model run, a reanalysis, a mooring or survey stations.

    `source` is a Dataset, DataFrames of casts, files, a folder, a glob, a Zarr store, an
    archive or a URL; `Reading` lists the options. A small Record comes back in memory and a large
    one in Dask blocks or, if not `chunked`, lazily indexed. `dated=False` admits undated input.
    `keeps_days` leaves a logger's values daily or finer, whatever the `step`.
    """
    record = open_input(source, chunked=chunked, keeps_days=keeps_days, **reading)
    if is_track(record):
        raise InputError(
            f"{label(record)}: expected fixed places, found casts that move from place to place. "
            "If they repeat stations, name that column with `names={'station': 'NAME'}`. "
            "The layers and eddies commands take a drifting platform."
        )
    if dated and "time" not in record.coords:
        raise undated_error(label(record))
    return record


def open_track(source: Input, *, screen: bool = True, **reading: Unpack[Reading]) -> xr.Dataset:
    """Read the casts of one moving platform: an ITP buoy, an Argo float or a table.

    `screen` drops repeated casts, stubs and spikes.
    """
    track = read_input(source, reading, moving=True)
    if "platform" in track.coords:
        names = list(dict.fromkeys(track.platform.values.tolist()))
        raise InputError(
            f"{label(track)}: expected one platform, found {len(names)} "
            f"({', '.join(names[:5])}). Give the casts of one at a time."
        )
    return announced(screened_track(track) if screen else track)


def inspect_input(source: Input, *, report: Destination = None, **reading: Unpack[Reading]) -> str:
    """Say what was understood, assumed and dropped; `report` is a page that shows it."""
    from clinecast.report.observed.input_text import describe

    page = output_path(report, PAGE)
    dataset = read_input(source, reading)
    check_has_values(dataset)
    if page:
        check_output(page, input_paths(dataset))
        from clinecast.report.observed.input_page import write_input_page

        write_input_page(page, dataset)
    return describe(dataset)


def convert_input(
    source: Input,
    *,
    output: Destination = None,
    report: Destination = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> xr.Dataset:
    """The Record or Track, written as CF netCDF or Zarr if `output` is given.

    Large input streams through in blocks, on the dask.distributed `scheduler` if there is one.
    """
    from clinecast.write.cluster import computing
    from clinecast.write.dataset import write_result

    path, page = output_paths(output, DATASET, report)
    dataset = open_input(source, **reading)
    paths = input_paths(dataset)
    result = stamp(dataset, dataset, "convert")
    # Lets a folder that holds both this file and its inputs be read without counting them twice.
    result.attrs["clinecast_inputs"] = json.dumps(
        [path.name for path in paths[:_MOST_LISTED_INPUTS]]
    )
    if page:
        check_output(page, paths)
    with computing(scheduler):
        if path:
            check_output(path, paths, result.nbytes)
            write_result(result, path)
        if page:
            from clinecast.report.observed.input_page import write_input_page

            write_input_page(page, dataset)
    return result
