"""Tells what each file is, hands it to its reader, and joins the results."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import xarray as xr

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import with_note
from clinecast.core.wording import first_few
from clinecast.read.casts.hemispheres import check_at_sea
from clinecast.read.casts.platforms import shape_casts
from clinecast.read.casts.samples import Casts, NotCasts, merged_notes
from clinecast.read.formats import gotm, layout, seabird
from clinecast.read.formats.array_files import ArrayReader
from clinecast.read.formats.itp import read_itp
from clinecast.read.formats.itp_mat import read_itp_mat
from clinecast.read.formats.known import (
    ARRAYS,
    FORMATS,
    GOTM,
    ITP_MAT,
    ITP_TEXT,
    TABLE,
    InputFormat,
    format_of,
)
from clinecast.read.grids.groups import read_by_group
from clinecast.read.grids.netcdf_zarr import open_arrays
from clinecast.read.grids.stored import Stored
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.tables.cast_table import read_cast_tables
from clinecast.read.tables.own_tables import is_own_table
from clinecast.read.tables.table_samples import AT_SURFACE
from clinecast.read.upright import SAYS_DOWN, check_upright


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
    options: ReadOptions
    moving: bool = False
    """Whether any casts are to be taken as those of one moving platform."""

    def from_dataset(self, dataset: xr.Dataset) -> xr.Dataset:
        return self._arrays({Source(self.name, Path()): Stored.of(dataset, self.name)})[0]

    def from_sources(self, sources: Sequence[Source]) -> Loaded:
        formats = {source: format_of(source) for source in watched(sources, "Opening files")}
        files = {source: open_arrays(source) for source in sources if formats[source] is ARRAYS}
        others = {source: found for source, found in formats.items() if source not in files}
        own = _own_results(files, sources)
        if len(sources) > 1 or not sources[0].named:
            own |= set(filter(is_own_table, others))
        others = {source: found for source, found in others.items() if source not in own}
        files = {source: stored for source, stored in files.items() if source not in own}
        if files and (named := next((other for other in others if other.named), None)):
            raise InputError(
                f"{next(iter(files)).name} and {named.name}: expected files of one kind, found "
                "netCDF and text. Give one kind at a time."
            )
        if not files and not others:
            raise InputError(
                f"{self.name}: expected data, found only clinecast's results. To read one of "
                "them, give its name alone."
            )
        dataset, used = self._arrays(files) if files else self._others(others)
        depth = re.search(r"\bdepth from '([^']+)'", dataset.attrs.get("read_as", ""))
        if depth and not files and not SAYS_DOWN.search(depth[1]):
            check_upright(dataset, self.name, depth[1], self.options)
        if skipped := sorted(Path(source.name).name for source in set(sources) - set(used)):
            dataset = with_note(dataset, f"Skipped {first_few(skipped)}.")
        results = [file.attrs for file in files.values() if file.is_ours]
        told = [note for attrs in results for note in str(attrs.get("notes", "")).splitlines()]
        return Loaded(dataset, used, own, told)

    def _arrays(self, files: dict[Source, Stored]) -> tuple[xr.Dataset, list[Source]]:
        return read_by_group(ArrayReader(self.name, self.options, self.moving).read, files)

    def _others(self, formats: dict[Source, InputFormat | None]) -> tuple[xr.Dataset, list[Source]]:
        if ITP_TEXT in formats.values():
            used = [s for s in formats if formats[s] is ITP_TEXT or s.suffix in (".dat", ".csv")]
            return read_itp((source.name, source.read()) for source in used), used
        if unknown := [source for source in formats if source.named and not formats[source]]:
            raise self._unknown_format(unknown)
        matlab = [source for source in formats if formats[source] is ITP_MAT]
        casts, faults = ({}, []) if any(s.named for s in matlab) else self._casts(formats)
        if casts and all(found.on_levels for source in casts if (found := formats[source])):
            return self._on_levels(casts), list(casts)
        if casts:
            # Tables that were read together share one Casts.
            joined = Casts.joined(list({id(one): one for one in casts.values()}.values()))
            check_at_sea(joined, self.options, self.name)
            return shape_casts(joined, self.options, self.name, self.moving), list(casts)
        if matlab:
            return read_itp_mat((source.name, source.read()) for source in matlab), matlab
        raise faults[0] if faults else self._unknown_format(list(formats))

    def _on_levels(self, casts: dict[Source, Casts]) -> xr.Dataset:
        grids = {
            Source(source.name, Path(str(station))): Stored.of(layout.as_grid(rows), source.name)
            for source, one in casts.items()
            for station, rows in one.rows.groupby("station", sort=False)
        }
        notes = merged_notes(note for one in casts.values() for note in one.notes)
        return with_note(self._arrays(grids)[0], *notes)

    def _casts(
        self, formats: dict[Source, InputFormat | None]
    ) -> tuple[dict[Source, Casts], list[NotCasts]]:
        """The casts of each file that has some, and why others have none."""
        copies = seabird.copies(formats)
        formats = {source: found for source, found in formats.items() if source not in copies}
        tables = [source for source, found in formats.items() if found is TABLE]
        readers = {s: found.read for s, found in formats.items() if found and found.read}
        casts, faults = {}, []
        for source, read in watched(readers.items(), "Reading casts"):
            text = source.text(self.options.encoding)
            try:
                casts[source] = read(source.name, text.content, self.options)
            except NotCasts as fault:
                if source.named:
                    raise
                faults.append(fault)
                continue
            if text.note and not _has_ascii_names(casts[source]):
                casts[source].notes.append(text.note)
        if profiles := [source for source, found in formats.items() if found is GOTM]:
            site = gotm.read({s.name: s.text().content for s in profiles}, self.options)
            casts |= {source: site for source in profiles if gotm.title_of(source.name)}
            # A case's other files are its forcing, which has no titles.
            tables = [source for source in tables if source.named or source.suffix != ".dat"]
        try:
            in_tables = read_cast_tables(tables, self.options) if tables else {}
            # Beside an instrument's files, a table with no depth is as likely the ship's log.
            casts |= {
                source: one
                for source, one in in_tables.items()
                if source.named or not casts or AT_SURFACE not in one.notes
            }
        except NotCasts as fault:
            if any(source.named for source in tables):
                raise
            faults.append(fault)
        return {source: casts[source] for source in formats if source in casts}, faults

    def _unknown_format(self, sources: list[Source]) -> InputError:
        return InputError(
            f"{self.name}: expected files of a known format "
            f"({', '.join(one.title for one in FORMATS)}), found "
            f"{', '.join(Path(source.name).name for source in sources[:5])}. "
            "Save it as one of these."
        )


def _has_ascii_names(casts: Casts) -> bool:
    """If so, a guessed encoding changes nothing."""
    return all(name.isascii() for name in casts.rows["station"].unique())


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
