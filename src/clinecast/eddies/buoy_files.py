"""Which files make up each buoy, and which of them a result may not replace."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from clinecast.core.paths import user_path
from clinecast.core.zarr_store import is_zarr
from clinecast.read.opening import Input, input_paths
from clinecast.read.sources import Source
from clinecast.read.tables.own_tables import is_own_table
from clinecast.write.atomic import check_output

_RESULT_HEADERS = (b"time,p_inside,p_soon,", b"time,mode,from_dbar")
# ITPs and Argo floats come as a file a cast, with the platform's number in its name.
_CAST_FILE = re.compile(r"itp\d+(?=grd\d)|(?<=^[RD])\d{5,7}(?=_\d)", re.IGNORECASE)


@dataclass(frozen=True)
class InputPart:
    """What may be a whole buoy, or some of its casts."""

    source: Any
    """A Dataset, or a list of paths, URLs or DataFrames."""
    named: bool = True
    """Whether the user gave it, and not a folder that holds it."""
    suffix: str = ""
    """Of a lone file."""


def input_parts(sources: Input | Sequence[Input]) -> list[InputPart]:
    """Each input, or entry of a folder. Files that are named for one platform stay together."""
    one = isinstance(sources, xr.Dataset | xr.DataArray | pd.DataFrame | str | os.PathLike)
    given: list[Any] = [sources] if one or not isinstance(sources, Iterable) else list(sources)
    parts, typed = [], set()
    groups: dict[object, list[Path]] = {}
    for source in given:
        if not isinstance(source, str | os.PathLike) or "://" in str(source):
            parts.append(InputPart(source if isinstance(source, xr.Dataset) else [source]))
            continue
        typed.add(user_path(source))
        for match in _matches(source) or [user_path(source)]:
            entries = sorted(match.glob("[!.]*")) if match.is_dir() and not is_zarr(match) else []
            for path in entries or [match]:
                number = _CAST_FILE.search(path.name)
                groups.setdefault(number[0].lower() if number else path, []).append(path)
    for paths in groups.values():
        if len(paths) > 1:
            parts.append(InputPart(paths))
        elif not _is_result(paths[0]):
            parts.append(InputPart(paths, paths[0] in typed, paths[0].suffix.lower()))
    return parts


def check_outputs(
    outputs: Sequence[Path | None], tracks: Iterable[xr.Dataset], *read: object
) -> None:
    """Refuse outputs that would replace the tracks' files, or any other that is `read`."""
    given_files = (path for track in tracks for path in input_paths(track))
    names = {output.name for output in outputs if output}
    taken = [path for path in given_files if not (path.name in names and _is_result(path))]
    for given in read:
        for one in given if isinstance(given, list | tuple) else [given]:
            taken += _matches(one) if isinstance(one, str | os.PathLike) else []
    for output in filter(None, outputs):
        check_output(output, [path for path in taken if not path.is_dir() or is_zarr(path)])


def _is_result(path: Path) -> bool:
    """An earlier table of ours among a folder's casts, which a second run may replace."""
    file = Source(path.name, path)
    return path.is_file() and (is_own_table(file) or file.read(40).startswith(_RESULT_HEADERS))


def _matches(typed: str | os.PathLike[str]) -> list[Path]:
    path = user_path(typed)
    matches = glob.iglob(str(path), recursive=True)  # noqa: PTH207
    return [path] if path.exists() else sorted(map(Path, matches))
