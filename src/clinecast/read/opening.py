"""From whatever a caller gives to a Record or a Track, cut and averaged as asked."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Unpack, cast

import numpy as np
import pandas as pd
import xarray as xr

from clinecast.core.averaging import average_steps, without_wild_readings
from clinecast.core.chunking import in_blocks, storage_chunks
from clinecast.core.days import are_daily, average_days, average_weeks
from clinecast.core.errors import InputError
from clinecast.core.months import month_numbers
from clinecast.core.record import label, notes, variables, with_note
from clinecast.core.track import is_track
from clinecast.read.addresses import MOST_DOWNLOAD_BYTES, shown
from clinecast.read.cut import cut
from clinecast.read.grids.join import undated_error
from clinecast.read.grids.stored import first_values
from clinecast.read.load import Loader
from clinecast.read.reading import HEMISPHERE_SIGNS, Reading, ReadOptions
from clinecast.read.sources import Paths, Source, as_texts, find_sources

Input = xr.Dataset | pd.DataFrame | Sequence[pd.DataFrame] | Paths
_DATA_ENDINGS = (".nc", ".nc4", ".cdf", ".zarr")
IN_MEMORY_BYTES = 256e6
"""Records up to this size are read at once, and never touch Dask."""
_PROBED_VALUES = 2_000_000


def input_paths(dataset: xr.Dataset) -> list[Path]:
    """The files behind what an `open_` function returned, which no result may replace."""
    return list(dataset.encoding.get("paths", ()))


def open_input(
    source: Input, *, chunked: bool = True, keeps_days: bool = False, **reading: Unpack[Reading]
) -> xr.Dataset:
    """A Record or, for the casts of a moving platform, an unscreened Track."""
    dataset = read_input(source, reading, keeps_days=keeps_days)
    # A few means of very many days are still a large read.
    size_bytes = dataset.encoding["read_bytes"] if chunked else dataset.nbytes
    if size_bytes <= IN_MEMORY_BYTES or is_track(dataset):
        dataset = dataset.load()
    elif chunked:
        dataset = in_blocks(dataset)
    check_has_values(dataset)
    return announced(dataset)


def read_input(
    source: Input, reading: Reading, *, moving: bool = False, keeps_days: bool = False
) -> xr.Dataset:
    """With no values loaded yet. `moving` takes any casts for those of one moving platform."""
    options = replace(ReadOptions.checked(reading), keeps_days=keeps_days)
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
    _check_hemispheres(dataset, options, name)
    if moving and (options.depth or options.period or options.region):
        from clinecast.read.tracks.screen import with_fouling_judged

        dataset = with_fouling_judged(dataset)
    dataset = cut(dataset, options, name)
    if origin.get("remote") and dataset.nbytes > MOST_DOWNLOAD_BYTES:
        raise InputError(
            f"{name}: expected to download at most {MOST_DOWNLOAD_BYTES / 1e9:g} GB, found "
            f"{dataset.nbytes / 1e9:.1f} GB. Cut it with `region`, `depth` or `period`."
        )
    origin = origin | {"read_bytes": dataset.nbytes}
    if options.step and not is_track(dataset):
        if "time" not in dataset.coords:
            raise undated_error(name)
        dataset.encoding = origin
        dataset = _on_steps(dataset, options.step, keeps_days)
    given = {key: value for key, value in reading.items() if value is not None}
    dataset.encoding = origin | {"reading": origin.get("reading", {}) | given}
    return dataset


def _check_hemispheres(dataset: xr.Dataset, options: ReadOptions, name: str) -> None:
    """Only casts take the sign that is asked for, and other input must not pass without it."""
    for role in set(HEMISPHERE_SIGNS) & set(options.units) & set(dataset.coords):
        letter = options.units[role]
        if (dataset[role] * HEMISPHERE_SIGNS[role][letter] < 0).any():
            raise InputError(
                f"{name}: expected casts, whose {role} `units` can put in the hemisphere {letter}, "
                "found a grid or a track with signs of its own. Correct them in the file."
            )


def opened_from(source: xr.Dataset) -> list[Path]:
    """The files that xarray read a Dataset from."""
    encodings = [source.encoding, *(variable.encoding for variable in source.variables.values())]
    return sorted({Path(encoding["source"]) for encoding in encodings if encoding.get("source")})


def _from_dataset(source: xr.Dataset, options: ReadOptions, moving: bool) -> xr.Dataset:
    opened = opened_from(source)
    files = _listed(opened) or source.attrs.get("input_files")
    name = source.encoding.get("label") or files or "the dataset"
    dataset = Loader(name, options, moving).from_dataset(source)
    dataset.attrs |= {"input_files": files} if files else {}
    paths = input_paths(source) + opened
    dataset.encoding = source.encoding | {"label": name, "paths": paths, "told": notes(source)}
    return dataset


def _from_frames(frames: Sequence[pd.DataFrame], options: ReadOptions, moving: bool) -> xr.Dataset:
    tables = []
    for number, frame in enumerate(frames, start=1):
        name = f"table {number}" if len(frames) > 1 else "the table"
        tables.append(Source(name, Path("table"), content=b"", frame=frame))
    name = "the tables" if len(frames) > 1 else "the table"
    dataset = Loader(name, options, moving).from_sources(tables).dataset
    dataset.encoding = {"label": name}
    return dataset


def _from_files(source: Paths, options: ReadOptions, moving: bool) -> xr.Dataset:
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


def check_has_values(dataset: xr.Dataset) -> None:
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


def _on_steps(record: xr.Dataset, step: int | Literal["week"], keeps_days: bool) -> xr.Dataset:
    is_daily = are_daily(record["time"].values)
    if keeps_days and (is_daily or step == "week"):
        return record
    if step == "week":
        record = without_wild_readings(record)
        return average_weeks(average_days(record) if is_daily else record)[0]
    if (np.diff(month_numbers(record["time"])) == step).all():
        return record
    return average_steps(without_wild_readings(record), step)


def _listed(paths: list[Path]) -> str:
    names = list(dict.fromkeys(path.name for path in paths))
    if len(names) <= 12:
        return ", ".join(names)
    return f"{', '.join(names[:3])}, ..., {names[-1]} ({len(names):,} files)"


def screened_track(track: xr.Dataset) -> xr.Dataset:
    from clinecast.read.tracks.screen import screen_track

    screened = screen_track(track)
    screened.encoding = track.encoding
    return with_note(screened, *str(screened.attrs.get("dropped", "")).splitlines())


def announced(dataset: xr.Dataset) -> xr.Dataset:
    """Tell the user what was assumed or dropped, unless an earlier call already has."""
    for note in notes(dataset):
        if note not in dataset.encoding.get("told", ()):
            logging.getLogger("clinecast").warning(note)
    return dataset
