"""Tables of casts or of loggers' values: text files, workbooks and DataFrames."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.progress import watched
from clinecast.core.record import MEASURED
from clinecast.read.casts.samples import Casts, NotCasts, table_name
from clinecast.read.casts.variable_files import join_variables
from clinecast.read.reading import ReadOptions
from clinecast.read.sources import Source
from clinecast.read.tables.cells import Sheet, SheetReader
from clinecast.read.tables.column_roles import role_of
from clinecast.read.tables.parameter_rows import has_parameter_rows, read_parameter_rows
from clinecast.read.tables.place_columns import rows_by_place
from clinecast.read.tables.preamble import stated_above
from clinecast.read.tables.table_samples import AT_SURFACE, TableSamples, no_temperature
from clinecast.read.tables.typed_cells import Table

Block = tuple[Sheet, dict[str, str]]
"""A table, and what the lines above it state."""
_CORE = dict.fromkeys(MEASURED, "value") | {"depth": "depth", "pressure": "depth", "time": "time"}


def casts_from_frame(
    name: str,
    frame: pd.DataFrame,
    options: ReadOptions,
    *,
    units: Mapping[str, str] | None = None,
    stated: Mapping[str, Any] | None = None,
    flag_scheme: str | None = None,
) -> Casts:
    """The samples of a frame of text or typed columns, whose names are titles and may repeat.

    `units` maps a title to its unit. `stated` maps time, lat, lon, depth, floor, station, cast or
    platform to the value that a header gives for all rows; a column for that role overrules it.
    """
    table = Table.of_frame(name, frame, units or {}, partial(role_of, names=options.names))
    given = {role: [value] for role, value in (stated or {}).items() if not pd.isna(value)}
    return TableSamples(table, [table_name(name)], options, given).casts(flag_scheme)


def read_cast_tables(sources: Sequence[Source], options: ReadOptions) -> dict[Source, Casts]:
    """Every source that holds casts, mapped to the one Casts that holds them all.

    Files that share a header are parsed together, since a parse costs the same for one small file
    as for hundreds. Raises NotCasts for a named source that holds none, or if none does.
    """
    reader = SheetReader(cache(partial(role_of, names=options.names)), options.encoding)
    alike: dict[object, list[Block]] = {}
    parts, used, faults = [], [], {}
    for source in watched(sources, "Reading tables"):
        if source.frame is not None:
            parts.append(casts_from_frame(source.name, source.frame, options))
            used.append(source)
            continue
        try:
            sheets = reader.sheets(source)
            if reshaped := _reshaped(sheets, options):
                parts += reshaped
                used.append(source)
                continue
            for sheet, stated in _blocks(reader, source, sheets):
                layout = sheet.header.titles, sheet.header.separator, sheet.units, tuple(stated)
                alike.setdefault((layout, source.suffix), []).append((sheet, stated))
        except NotCasts as fault:
            if source.named:
                raise
            faults[source] = fault
    held = [set(MEASURED).intersection(blocks[0][0].header.roles) for blocks in alike.values()]
    for blocks, roles in zip(alike.values(), held, strict=True):
        try:
            # Salinity alone is read to join a table of temperature alone.
            if "temperature" not in roles and {"temperature"} not in held:
                if set(MEASURED) in held and blocks[0][0].name:
                    reader.notes.append(f"Skipped {blocks[0][0].place}, which has no temperature.")
                    continue
                raise no_temperature(blocks[0][0].source.name, blocks[0][0].header.titles)
            parts += _read_alike(blocks, options)
            used += [sheet.source for sheet, _ in blocks]
        except NotCasts as fault:
            if any(sheet.source.named for sheet, _ in blocks):
                raise
            faults |= {sheet.source: fault for sheet, _ in blocks}
    if not parts:
        raise next(iter(faults.values()), no_temperature("The input", []))
    _check_series_is_whole(used, faults)
    _check_all_have_depths(parts)
    casts = join_variables(Casts.joined(parts))
    casts.notes[:0] = dict.fromkeys(reader.notes)
    return dict.fromkeys(used, casts)


def _reshaped(sheets: Sequence[Sheet], options: ReadOptions) -> list[Casts]:
    """Of tables in which no title names temperature, but their cells or their heading do."""
    if any("temperature" in sheet.header.roles for sheet in sheets):
        return []
    return _by_parameter(sheets, options) or _by_place(sheets, options)


def _by_parameter(sheets: Sequence[Sheet], options: ReadOptions) -> list[Casts]:
    return [
        casts
        for sheet in sheets
        if has_parameter_rows(sheet.header.titles) and any(sheet.header.roles)
        for casts in read_parameter_rows(
            Table.of_sheets([sheet]), partial(casts_from_frame, sheet.place, options=options)
        )
    ]


def _by_place(sheets: Sequence[Sheet], options: ReadOptions) -> list[Casts]:
    frames = {sheet.place: rows_by_place(sheet) for sheet in sheets}
    return [casts_from_frame(name, f, options) for name, f in frames.items() if f is not None]


def _blocks(reader: SheetReader, source: Source, sheets: Sequence[Sheet]) -> Iterator[Block]:
    cores = [{_CORE[role] for role in sheet.header.roles if role in _CORE} for sheet in sheets]
    main = [c for c, one in zip(cores, sheets, strict=True) if "temperature" in one.header.roles]
    best = max(main or cores, key=lambda core: ("value" in core, len(core)), default=set())
    if "value" not in best:
        raise no_temperature(source.name, sheets[cores.index(best)].header.titles if sheets else [])
    for sheet, core in zip(sheets, cores, strict=True):
        if core == best:
            yield from _with_stated(reader, sheet)
        elif "value" in core:
            reader.notes.append(f"Skipped {sheet.place}, which lacks the others' depths or dates.")


def _with_stated(reader: SheetReader, sheet: Sheet) -> Iterator[Block]:
    """A sheet may hold one cast after another, each under a header of its own."""
    header = sheet.header
    stated = stated_above(sheet.above, header.separator, header.roles)
    keys = [key for key in stated if key not in header.titles]
    start = rf"(?m)^(?=[#%*/! \t]*{re.escape(keys[0])}\s*[:=,;|\t])" if keys else ""
    body, *later = re.split(start, sheet.body) if keys and keys[0] in sheet.body else [sheet.body]
    yield sheet._replace(body=body), stated
    lines_before = sheet.first_line - 1 + body.count("\n")
    for text in later:
        block = reader.sheet(sheet.source, text, sheet.name, lines_before)
        if not set(MEASURED).intersection(block.header.roles):
            raise InputError(
                f"{sheet.place}, line {lines_before + 1}: expected a row of titles under this "
                f"second {keys[0]!r}, found none. Repeat the titles, or make it a column."
            )
        yield block, stated_above(block.above, block.header.separator, block.header.roles)
        lines_before += text.count("\n")


def _read_alike(blocks: Sequence[Block], options: ReadOptions) -> list[Casts]:
    sheets = [sheet for sheet, _ in blocks]
    stated = {key: [found[key] for _, found in blocks] for key in blocks[0][1]}
    names = [table_name(sheet.source.name, sheet.name) for sheet in sheets]
    try:
        needed = "temperature" if "temperature" in sheets[0].header.roles else "salinity"
        samples = TableSamples(Table.of_sheets(sheets), names, options, stated, needed)
        return [samples.casts(None, "\n".join(sheets[0].above), sheets[0].source.suffix == ".wtr")]
    except InputError as fault:
        if len(blocks) == 1 or isinstance(fault, NotCasts):
            raise
    # The files may each be sound, and differ in their spelling of dates or numbers.
    middle = len(blocks) // 2
    return _read_alike(blocks[:middle], options) + _read_alike(blocks[middle:], options)


def _check_series_is_whole(used: Sequence[Source], faults: Mapping[Source, NotCasts]) -> None:
    """A file that has rows, and is named like those read but for its numbers, is one of them."""
    series = {re.sub(r"\d+", "0", source.name) for source in used} if faults else set()
    for source, fault in faults.items():
        if re.sub(r"\d+", "0", source.name) in series and re.search(rb"\d\.\d", source.read()):
            raise InputError(f"{fault} Or move it out of the folder, whose other casts are sound.")


def _check_all_have_depths(parts: Sequence[Casts]) -> None:
    """Beside casts, a table with no depth is as likely the weather's as the surface's."""
    without = [part.name for part in parts if AT_SURFACE in part.notes]
    deep = [part.name for part in parts if (part.rows["depth"] > 0).any()] if without else []
    if deep:
        raise InputError(
            f"{without[0]}: expected a column of depth, as in {deep[0]}, found none. Add one, or "
            "leave this file out."
        )
