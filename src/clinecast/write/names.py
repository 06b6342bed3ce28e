"""The names that results may take: none may promise a format that the file is not."""

import os
import re
from pathlib import Path
from typing import NamedTuple, overload

from clinecast.core.errors import InputError
from clinecast.core.paths import real_path, user_path

Destination = str | os.PathLike[str] | None


class FileKind(NamedTuple):
    """What a command writes, and the endings that say so."""

    name: str
    suffixes: tuple[str, ...]
    rarer_suffixes: tuple[str, ...] = ()


DATASET = FileKind("netCDF or Zarr", (".nc", ".zarr"), (".nc4", ".cdf"))
TABLE = FileKind("a CSV table", (".csv",))
TABLES = FileKind("a CSV or Excel table", (".csv", ".xlsx"))
FORECAST = FileKind(
    "netCDF, Zarr, CSV or Excel", DATASET.suffixes + TABLES.suffixes, DATASET.rarer_suffixes
)
PAGE = FileKind("an HTML page", (".html",), (".htm",))
MODEL = FileKind("a model file", (".model", ".safetensors"))
ORDER = FileKind("JSON", (".json",))
EXPORT = FileKind("ONNX or C", (".onnx", ".c"))
BELLHOP = FileKind("Bellhop's input", (".env",))

# As in "sea.2019-06" or "sea.v2": a date or a version, which names no format.
_NUMBERING = re.compile(r"\.v?[\d_-]+")


@overload
def output_path(name: None, written: FileKind) -> None: ...
@overload
def output_path(name: str | os.PathLike[str], written: FileKind) -> Path: ...
def output_path(name: Destination, written: FileKind) -> Path | None:
    """Where to write a result in the format `written`, or None if none is wanted."""
    if name is None:
        return None
    path = user_path(name)
    suffix = path.suffix.lower()
    promises_a_format = bool(suffix) and not _NUMBERING.fullmatch(suffix)
    if promises_a_format and suffix not in written.suffixes + written.rarer_suffixes:
        raise InputError(
            f"{path}: expected a name that ends in {' or '.join(written.suffixes)}, found "
            f"{path.suffix}. This is written as {written.name}: change the ending."
        )
    return path


def output_paths(
    output: Destination, written: FileKind, report: Destination
) -> tuple[Path | None, Path | None]:
    """Where to write a result in the format `written`, and where its report."""
    path, page = output_path(output, written), output_path(report, PAGE)
    if path and page and real_path(page).is_relative_to(real_path(path)):
        raise InputError(
            f"{page}: expected the report to have a name of its own, found it at or inside {path}. "
            "Choose another name."
        )
    return path, page
