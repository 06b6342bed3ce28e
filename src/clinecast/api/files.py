"""Opening, describing and converting whatever the user has."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack, cast

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.averaging import average_steps, without_wild_readings
from clinecast.core.chunking import in_blocks, storage_chunks
from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.core.record import label, notes, variables, with_note
from clinecast.core.track import is_track
from clinecast.read.addresses import MOST_DOWNLOAD_BYTES, shown
from clinecast.read.cut import cut
from clinecast.read.grids.join import undated_error
from clinecast.read.grids.meanings import first_values
from clinecast.read.load import Loader
from clinecast.read.options import Options, Reading
from clinecast.read.sources import Paths, Source, as_texts, find_sources
from clinecast.write.atomic import check_output
from clinecast.write.names import DATASET, PAGE, Destination, output_path, output_paths
from clinecast.write.provenance import stamp

__all__ = [
    "Input",
    "Reading",
    "convert_input",
    "input_paths",
    "inspect_input",
    "open_input",
    "open_record",
    "open_track",
]

Input = xr.Dataset | pd.DataFrame | Sequence[pd.DataFrame] | Paths
_DATA_ENDINGS = (".nc", ".nc4", ".cdf", ".zarr")
_PROBED_VALUES = 2_000_000
IN_MEMORY_BYTES = 256e6
"""Records up to this size are read at once, and never touch Dask."""


def open_record(
    source: Input, *, dated: bool = True, chunked: bool = True, **reading: Unpack[Reading]
) -> xr.Dataset:
    """Read fixed places through time: a model run, a reanalysis, a mooring or survey stations.

    `source` is a Dataset, DataFrames of casts, files, a folder, a glob, a Zarr store, an
    archive or a URL; `Reading` lists the options. A small Record comes back in memory and a large
    one in Dask blocks or, if not `chunked`, lazily indexed. `dated=False` admits undated input.
    """
    record = open_input(source, chunked=chunked, **reading)
    if is_track(record):
        raise InputError(
            f"{label(record)}: expected fixed places, found casts that move from place to place. "
            "If they repeat stations, name that column with --name station=NAME. A drifting "
            "platform suits `layers` and `eddies`."
        )
    if dated and "time" not in record.coords:
        raise undated_error(label(record))
    return record


def open_track(source: Input, *, screen: bool = True, **reading: Unpack[Reading]) -> xr.Dataset:
    """Read the casts of one moving platform: an ITP buoy, an Argo float or a table.

    `screen` drops repeated casts, stubs and spikes.
    """
    track = _open(source, reading, moving=True)
    if "platform" in track.coords:
        names = list(dict.fromkeys(track.platform.values.tolist()))
        raise InputError(
            f"{label(track)}: expected one platform, found {len(names)} "
            f"({', '.join(names[:5])}). Give the casts of one at a time."
        )
    return _announced(_screened(track) if screen else track)


def open_input(source: Input, *, chunked: bool = True, **reading: Unpack[Reading]) -> xr.Dataset:
    """A Record or, for the casts of a moving platform, an unscreened Track."""
    dataset = _open(source, reading)
    # A few means of very many days are still a large read.
    size_bytes = dataset.encoding["read_bytes"] if chunked else dataset.nbytes
    if size_bytes <= IN_MEMORY_BYTES or is_track(dataset):
        dataset = dataset.load()
    elif chunked:
        dataset = in_blocks(dataset)
    _check_has_values(dataset)
    return _announced(dataset)


def input_paths(dataset: xr.Dataset) -> list[Path]:
    """The files behind what an `open_` function returned, which no result may replace."""
    return list(dataset.encoding.get("paths", ()))


def inspect_input(source: Input, *, report: Destination = None, **reading: Unpack[Reading]) -> str:
    """Say what was understood, assumed and dropped; `report` is a page that shows it."""
    from clinecast.api.describe import describe

    page = output_path(report, PAGE)
    dataset = _open(source, reading)
    _check_has_values(dataset)
    if page:
        check_output(page, input_paths(dataset))
        _write_page(page, dataset)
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
    result.attrs["clinecast_inputs"] = json.dumps([path.name for path in paths[:20]])
    if page:
        check_output(page, paths)
    with computing(scheduler):
        if path:
            check_output(path, paths, result.nbytes)
            write_result(result, path)
        if page:
            _write_page(page, dataset)
    return result


def _write_page(path: Path, dataset: xr.Dataset) -> None:
    from clinecast.report.layers_page import write_input_page

    write_input_page(path, dataset)


def _open(source: Input, reading: Reading, moving: bool = False) -> xr.Dataset:
    options = Options.checked(reading)
    if isinstance(source, xr.DataArray):
        source = source.to_dataset(name=source.name or "temperature")
    if isinstance(source, xr.Dataset):
        dataset = _from_dataset(source, options, moving)
    elif isinstance(source, pd.DataFrame):
        dataset = _from_frames([source], options, moving)
    elif isinstance(source, Sequence) and source and isinstance(source[0], pd.DataFrame):
        dataset = _from_frames(cast(Sequence[pd.DataFrame], source), options, moving)
    else:
        dataset = _from_files(cast(Paths, source), options, moving)
    origin, name = dataset.encoding, label(dataset)
    dataset = cut(dataset, options, name)
    if origin.get("remote") and dataset.nbytes > MOST_DOWNLOAD_BYTES:
        raise InputError(
            f"{name}: expected to download at most {MOST_DOWNLOAD_BYTES / 1e9:g} GB, found "
            f"{dataset.nbytes / 1e9:.1f} GB. Cut it with --region, --depth or --period."
        )
    origin = origin | {"read_bytes": dataset.nbytes}
    if options.step and not is_track(dataset) and not _is_on_steps(dataset, options.step):
        if "time" not in dataset.coords:
            raise undated_error(name)
        dataset = average_steps(without_wild_readings(dataset), options.step)
    given = {key: value for key, value in reading.items() if value is not None}
    dataset.encoding = origin | {"reading": origin.get("reading", {}) | given}
    return dataset


def _from_dataset(source: xr.Dataset, options: Options, moving: bool) -> xr.Dataset:
    encodings = [source.encoding, *(variable.encoding for variable in source.variables.values())]
    opened = sorted({Path(encoding["source"]) for encoding in encodings if encoding.get("source")})
    files = _listed(opened) or source.attrs.get("input_files")
    name = source.encoding.get("label") or files or "the dataset"
    dataset = Loader(name, options, moving).from_dataset(source)
    dataset.attrs |= {"input_files": files} if files else {}
    paths = input_paths(source) + opened
    dataset.encoding = source.encoding | {"label": name, "paths": paths, "told": notes(source)}
    return dataset


def _from_frames(frames: Sequence[pd.DataFrame], options: Options, moving: bool) -> xr.Dataset:
    tables = []
    for number, frame in enumerate(frames, start=1):
        name = f"table {number}" if len(frames) > 1 else "the table"
        tables.append(Source(name, Path("table"), content=b"", frame=frame))
    name = "the tables" if len(frames) > 1 else "the table"
    dataset = Loader(name, options, moving).from_sources(tables).dataset
    dataset.encoding = {"label": name}
    return dataset


def _from_files(source: Paths, options: Options, moving: bool) -> xr.Dataset:
    typed = as_texts(source)
    name = ", ".join(map(shown, typed[:3])) + (", ..." if typed[3:] else "")
    sources = find_sources(typed)
    dataset, used, own_results, told = Loader(name, options, moving).from_sources(sources)
    unread = str(dataset.attrs.get("unread", "")).splitlines()[:5]
    dataset = with_note(dataset, *(f"Could not read {line}." for line in unread))
    dataset.attrs["input_files"] = _listed([file.path for file in used])
    # Data that was skipped is still the user's; only an earlier result may be replaced.
    skipped = [file for file in sources if file.suffix in _DATA_ENDINGS and file not in own_results]
    paths = list(dict.fromkeys(file.path for file in used + skipped))
    remote = any(file.address for file in used)
    dataset.encoding = {"label": name, "paths": paths, "told": told, "remote": remote}
    return dataset


def _check_has_values(dataset: xr.Dataset) -> None:
    """A large Record is read whole only if it starts with nothing but gaps."""
    opening = first_values(dataset.temperature.variable, storage_chunks(dataset), _PROBED_VALUES)
    if np.isfinite(opening).any():
        return
    blocks = in_blocks(dataset, whole=())
    if any(blocks[name].notnull().any() for name in variables(dataset)):
        return
    dropped = " ".join(note for note in notes(dataset) if note.startswith("Dropped"))
    raise InputError(
        f"{label(dataset)}: expected temperatures, found only gaps. "
        + (dropped or "Check that the part asked for holds water, and the file's fill value.")
    )


def _is_on_steps(record: xr.Dataset, months: int) -> bool:
    if "time" not in record.coords:
        return False
    return bool((np.diff(month_numbers(record.time)) == months).all())


def _listed(paths: list[Path]) -> str:
    names = list(dict.fromkeys(path.name for path in paths))
    if len(names) <= 12:
        return ", ".join(names)
    return f"{', '.join(names[:3])}, ..., {names[-1]} ({len(names):,} files)"


def _screened(track: xr.Dataset) -> xr.Dataset:
    from clinecast.read.tracks.screen import screen_track

    screened = screen_track(track)
    screened.encoding = track.encoding
    return with_note(screened, *str(screened.attrs.get("dropped", "")).splitlines())


def _announced(dataset: xr.Dataset) -> xr.Dataset:
    """Tell the user what was assumed or dropped, unless an earlier call already has."""
    for note in notes(dataset):
        if note not in dataset.encoding.get("told", ()):
            logging.getLogger("clinecast").warning(note)
    return dataset
