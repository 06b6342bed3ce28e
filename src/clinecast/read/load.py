"""Tells what each file is, hands it to its reader, and joins the results."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import xarray as xr

from clinecast.errors import InputError
from clinecast.progress import watched
from clinecast.read.casts.platforms import shape_casts
from clinecast.read.casts.samples import Casts
from clinecast.read.formats import itp, seabird
from clinecast.read.formats.cf import ArrayReader
from clinecast.read.grids.groups import read_by_group
from clinecast.read.grids.stored import NETCDF_MAGIC, Stored, open_netcdf, open_zarr
from clinecast.read.options import Options
from clinecast.read.sources import Source
from clinecast.read.tables import cast_table
from clinecast.record import with_note
from clinecast.zarr_store import is_zarr

_NETCDF_ENDINGS = (".nc", ".nc4", ".cdf", ".netcdf")
_UNREAD_ENDINGS = (".xls", ".ods", ".mat", ".hex", ".grib", ".grb", ".parquet", ".npz", ".pdf")
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".tab", ".dat", ".xlsx", ".xlsm", ".asc")


class Loaded(NamedTuple):
    dataset: xr.Dataset
    used: list[Source]
    own_results: set[Source]
    """Skipped, as clinecast wrote them."""
    told: list[str]
    """Notes that came in the files, and were shown when those were made."""


@dataclass(frozen=True)
class Loader:
    """Gives a Record or a Track, not yet cut."""

    name: str
    """What the user gave, for messages."""
    options: Options
    moving: bool = False
    """Whether any casts are to be taken as those of one moving platform."""

    def from_dataset(self, dataset: xr.Dataset) -> xr.Dataset:
        return self._arrays({Source(self.name, Path()): Stored.of(dataset, self.name)})[0]

    def from_sources(self, sources: Sequence[Source]) -> Loaded:
        heads = {source: b"" if is_zarr(source.path) else source.read(4096) for source in sources}
        files = _open_arrays(heads)
        texts = {source: head for source, head in heads.items() if source not in files}
        own = _own_results(files, sources)
        files = {source: stored for source, stored in files.items() if source not in own}
        if files and (named := next((text for text in texts if text.named), None)):
            raise InputError(
                f"{next(iter(files)).name} and {named.name}: expected files of one kind, found "
                "netCDF and text. Give one kind at a time."
            )
        if not files and not texts:
            raise InputError(
                f"{self.name}: expected data, found only clinecast's results. To read one of "
                "them, give its name alone."
            )
        dataset, used = self._arrays(files) if files else self._texts(texts)
        if skipped := sorted(Path(source.name).name for source in set(sources) - set(used)):
            more = f" and {len(skipped) - 6:,} more" if len(skipped) > 6 else ""
            dataset = with_note(dataset, f"Skipped {', '.join(skipped[:6])}{more}.")
        results = [file.attrs for file in files.values() if "clinecast_version" in file.attrs]
        told = [note for attrs in results for note in str(attrs.get("notes", "")).splitlines()]
        return Loaded(dataset, used, own, told)

    def _arrays(self, files: dict[Source, Stored]) -> tuple[xr.Dataset, list[Source]]:
        return read_by_group(ArrayReader(self.name, self.options, self.moving).read, files)

    def _texts(self, heads: dict[Source, bytes]) -> tuple[xr.Dataset, list[Source]]:
        if any(map(itp.is_itp, heads.values())):
            used = [s for s in heads if s.suffix in (".dat", ".csv") or itp.is_itp(heads[s])]
            return itp.read_itp((source.name, source.read()) for source in used), used
        casts, faults = {}, []
        # Sea-Bird's software leaves text files of the same casts beside each .cnv.
        has_cnv = any(source.suffix == ".cnv" for source in heads)
        for source, head in watched(heads.items(), "Reading casts"):
            if source.suffix == ".cnv" or (source.named and head.startswith(b"* Sea-Bird")):
                casts[source] = seabird.read_cnv(source, self.options)
            elif source.named and source.suffix in _UNREAD_ENDINGS:
                raise self._unknown_format([source])
            elif source.named or (source.suffix in _TABLE_ENDINGS and not has_cnv):
                try:
                    casts[source] = cast_table.read_cast_table(source, self.options)
                except cast_table.NotCasts as fault:
                    if source.named:
                        raise
                    faults.append(fault)
        if casts:
            return self._shaped(list(casts.values())), list(casts)
        raise faults[0] if faults else self._unknown_format(list(heads))

    def _unknown_format(self, sources: list[Source]) -> InputError:
        return InputError(
            f"{self.name}: expected netCDF, Zarr, CSV, .xlsx, Sea-Bird .cnv or ITP files, found "
            f"{', '.join(Path(source.name).name for source in sources[:5])}. "
            "Save it as one of these."
        )

    def _shaped(self, casts: list[Casts]) -> xr.Dataset:
        return shape_casts(Casts.joined(casts), self.options, self.name, self.moving)


def _open_arrays(heads: dict[Source, bytes]) -> dict[Source, Stored]:
    files = {}
    for source, head in watched(heads.items(), "Opening files"):
        if head.startswith(NETCDF_MAGIC):
            files[source] = open_netcdf(source)
        elif source.path.is_dir():
            files[source] = open_zarr(source)
        elif source.suffix in _NETCDF_ENDINGS:
            found = f"one that starts {head[:20]!r}" if head else "an empty one"
            raise InputError(
                f"{source.name}: expected a netCDF file, found {found}. Download it again."
            )
    return files


def _own_results(files: dict[Source, Stored], sources: Sequence[Source]) -> set[Source]:
    """Results left in a folder: all but converted files whose inputs are not there too."""
    present = {source.path.name for source in sources}
    # A shell expands an unquoted glob into names, which must not smuggle a forecast into the past.
    own = set()
    for source, stored in files.items():
        command = stored.attrs.get("clinecast_command")
        if command and not (source.named and len(files) == 1):
            inputs = json.loads(stored.attrs.get("clinecast_inputs", "[]"))
            if command != "convert" or present & (set(inputs) - {source.path.name}):
                own.add(source)
    return own
