"""The formats that clinecast reads, each known by how a file starts."""

import re
from collections.abc import Callable
from typing import NamedTuple

from clinecast.core.errors import InputError
from clinecast.core.zarr_store import is_zarr
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import (
    gotm,
    hydrolab,
    ios,
    itp,
    itp_mat,
    ndbc,
    odf,
    odv,
    pangaea,
    pmel,
    rdb,
    seabird,
    woce,
)
from clinecast.read.grids.netcdf_zarr import NETCDF_MAGIC
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.tables.cells import WORKBOOK_ENDINGS
from clinecast.read.tables.rows import find_runs


class InputFormat(NamedTuple):
    title: str
    recognises: Callable[[str], bool] | None = None
    """Given the start of a file's text."""
    read: Callable[[str, str, ReadOptions], Casts] | None = None
    """Given a file's name and text. None where all the files of an input are read together."""
    on_levels: bool = False
    """Whether its samples are series at fixed depths, to be kept as they are, like a grid."""


ARRAYS = InputFormat("netCDF, Zarr")
TABLE = InputFormat("CSV, Excel")
ITP_TEXT = InputFormat("ITP text", lambda head: itp.is_itp(head.encode()))
ITP_MAT = InputFormat("ITP .mat")
GOTM = InputFormat("GOTM profiles", gotm.recognises)
SEA_BIRD = InputFormat("Sea-Bird", seabird.recognises, seabird.read)
FORMATS = (
    ARRAYS,
    TABLE,
    SEA_BIRD,
    InputFormat("WOCE exchange", woce.recognises, woce.read),
    InputFormat("ODV", odv.recognises, odv.read),
    InputFormat("PANGAEA", pangaea.recognises, pangaea.read),
    InputFormat("PMEL", pmel.recognises, pmel.read, on_levels=True),
    InputFormat("NDBC", ndbc.recognises, ndbc.read),
    InputFormat("USGS RDB", rdb.recognises, rdb.read),
    InputFormat("DFO ODF", odf.recognises, odf.read),
    InputFormat("IOS Shell", ios.recognises, ios.read),
    InputFormat("Hydrolab", hydrolab.recognises, hydrolab.read),
    GOTM,
    ITP_TEXT,
    ITP_MAT,
)

_HEAD_BYTES = 8192
_NETCDF_ENDINGS = (".nc", ".nc4", ".cdf", ".netcdf")
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".wtr", *WORKBOOK_ENDINGS)
_UNREAD_ENDINGS = (".mat", ".hex", ".grib", ".grb", ".parquet", ".npz", ".pdf")
_NO_DATA_ENDINGS = (".bak", ".md", ".rst", ".html", ".xml", ".json", ".py", ".r", ".m", ".ipynb")
"""In a folder: backups, documents and programs, which may quote rows."""
_PREAMBLE_BYTES = 65_536
_WOD_NATIVE = re.compile(r"(?=.{80}\n.{80}\n)[ABCQ][1-9]\d{4,}[A-Z\d]{2}\d{5}[-\d ]{10}")
"""Lines of 80 characters, which start with a version, a length, a cast, a country and a cruise."""


def format_of(source: Source) -> InputFormat | None:
    """By content. A plain table has no mark of its own, and is known by its ending or its rows."""
    if source.frame is not None:
        return TABLE
    if source.address or is_zarr(source.path):
        return ARRAYS
    head = source.read(_HEAD_BYTES)
    if head.startswith(NETCDF_MAGIC):
        return ARRAYS
    if source.suffix in _NETCDF_ENDINGS:
        found = f"one that starts {head[:20]!r}" if head else "an empty one"
        raise InputError(
            f"{source.name}: expected a netCDF file, found {found}. Download it again."
        )
    if head.startswith(itp_mat.MAGIC):
        return ITP_MAT
    text = _as_ascii(head)
    if _WOD_NATIVE.match(text):
        raise InputError(
            f"{source.name}: expected a format that clinecast reads, found the World Ocean "
            "Database's native ASCII. Download the casts as netCDF, which WODselect offers."
        )
    for one in FORMATS:
        if one.recognises and one.recognises(text):
            return one
    if source.suffix == ".cnv":
        return SEA_BIRD  # A damaged cast is refused, and not skipped.
    if source.suffix in _UNREAD_ENDINGS:
        return None
    return TABLE if source.named or source.suffix in _TABLE_ENDINGS or _has_rows(source) else None


def _has_rows(source: Source) -> bool:
    if source.suffix in _NO_DATA_ENDINGS or source.name.endswith("~"):
        return False
    return any(find_runs(_as_ascii(source.read(_PREAMBLE_BYTES)).split("\n")))


def _as_ascii(head: bytes) -> str:
    """Marks and numbers are ASCII, which is all that is left of UTF-16 without its zeros."""
    text = head.replace(b"\0", b"").decode("ascii", "ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n")
