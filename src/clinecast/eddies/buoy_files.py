"""Which files make up each buoy, and which of them a result may not replace."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import xarray as xr

from clinecast.core.paths import user_path
from clinecast.core.zarr_store import is_zarr
from clinecast.read.opening import Input, input_paths
from clinecast.read.sources import Source
from clinecast.write.atomic import check_output

_RESULT_HEADERS = (
    b"start,centre,end,core_depth,",
    b"time,p_inside,p_soon,",
    b"time,mode,from_dbar",
)
# ITPs and Argo floats come as a file a cast, with the platform's number in its name.
_CAST_FILE = re.compile(r"itp\d+(?=grd\d)|(?<=^[RD])\d{5,7}(?=_\d)", re.IGNORECASE)


def one_by_one(sources: Input | Sequence[Input]) -> list[tuple[xr.Dataset | list[Path], bool]]:
    """Each buoy's input, and whether the user named it."""
    one = isinstance(sources, xr.Dataset | str | os.PathLike)
    given: list[Any] = [sources] if one else list(sources)  # type: ignore[arg-type]
    datasets = [source for source in given if isinstance(source, xr.Dataset)]
    groups: dict[object, list[Path]] = {}
    typed = set()
    for source in (source for source in given if not isinstance(source, xr.Dataset)):
        for match in _matches(source) or [Path(source)]:
            typed.add(match)
            entries = sorted(match.glob("[!.]*")) if match.is_dir() and not is_zarr(match) else []
            for path in entries or [match]:
                number = _CAST_FILE.search(path.name)
                groups.setdefault(number[0].lower() if number else path, []).append(path)
    named = [(paths, len(paths) > 1 or paths[0] in typed) for paths in groups.values()]
    return [*((dataset, True) for dataset in datasets), *named]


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
    return path.is_file() and Source(path.name, path).read(40).startswith(_RESULT_HEADERS)


def _matches(typed: str | os.PathLike[str]) -> list[Path]:
    path = user_path(typed)
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
