"""From a table's columns to samples."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.read.casts.numbering import numbered
from clinecast.read.casts.samples import LABELS, Casts, NotCasts, merged_notes
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.cast_metadata import check_told_apart, fill_down
from clinecast.read.tables.column_roles import TIME_ROLES, find_columns
from clinecast.read.tables.flag_columns import Flags
from clinecast.read.tables.gaps import garbled_rows
from clinecast.read.tables.label_columns import other_labels, read_labels
from clinecast.read.tables.level_columns import VERTICAL, Level, find_levels
from clinecast.read.tables.position_columns import read_position
from clinecast.read.tables.preamble import BOTTOM_DEPTH, SURFACE_DEPTH
from clinecast.read.tables.quantities import QuantityColumns
from clinecast.read.tables.table_times import row_times
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.tables.vertical import Vertical
from clinecast.read.vocabulary import units
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.titles import column_meaning

AT_SURFACE = "Found no depth, so put the values at 0 m."
_PARAMETER = re.compile(r"(?i)param|variable|characteristic|determinand|analyte")
_DEPTH_IN_NAME = re.compile(r"(?<![\d.])(\d+(?:[.p]\d+)?) ?m(?![A-Za-z\d])")


class TableSamples:
    """Reads one Table. `names` are the `table_name` of each of its files or sheets."""

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        options: ReadOptions,
        stated: Mapping[str, Sequence[Any]],
        needed: str = "temperature",
    ) -> None:
        """`stated` gives, for each key above the table, its value on each sheet."""
        self.table, self.names, self.options = table, list(names), options
        self.notes: list[str] = []
        self.columns = find_columns(table, options)
        self.width = len(table.titles)
        if needed not in self.columns:
            raise no_temperature(table.name, table.titles)
        for key, values in stated.items():
            self._add_stated(key, values)

    def _add_stated(self, key: str, values: Sequence[Any]) -> None:
        if key in (SURFACE_DEPTH, BOTTOM_DEPTH):
            self.columns[key] = [
                TitledColumn(self.table.add(key, values), key, Meaning("depth"), True)
            ]
            return
        if not (found := column_meaning(key)):
            return
        has_depth = any(role in self.columns for role in VERTICAL)
        if found.role == "depth" and (found.kind == "water" or has_depth):
            if found.kind != "water":
                return
            found = replace(found, role="floor")
        rivals = self.columns.setdefault(found.role, [])
        rivals.append(TitledColumn(self.table.add(key, values), key, found, stated=True))
        rivals.sort(key=lambda column: -column.meaning.rank if column.stated else -np.inf)

    def casts(self, scheme: str | None, clues: str = "", lake_chain: bool = False) -> Casts:
        """`lake_chain` says that bare numbers in titles are depths, as in a .wtr file."""
        table, columns = self.table, self.columns
        levels = find_levels(table, columns, lake_chain, self.notes)
        if "data_mode" in columns:
            clues = f"Argo\n{clues}"
        flags = Flags(table, columns, self.options.flags or scheme, clues)
        metadata, metadata_columns = self._metadata(clues)
        casts = _day_numbers(table, metadata)
        modes = table.text(columns["data_mode"][0].position) if "data_mode" in columns else None
        quantities = QuantityColumns(table, self.options, flags, self.notes, casts, modes)
        depths = Vertical(quantities, columns, metadata.get("lat", np.nan))
        samples = [_measured(level, quantities) | depths.read(level) for level in levels]
        vertical = samples[0].get("depth", samples[0].get("pressure"))
        self._complete(metadata, metadata_columns, vertical)
        measured = np.any([np.isfinite(samples[0][r]) for r in MEASURED if r in samples[0]], axis=0)
        if vertical is None:
            samples[0]["depth"] = self._depth_of_logger(metadata)
        if levels[0].depth_m is None:
            check_told_apart(table, metadata, vertical, measured)
        self._flag_metadata(metadata, metadata_columns, flags)
        # The sea floor is a courtesy, and no reason to refuse the casts.
        with contextlib.suppress(InputError):
            for floor in columns.get("floor", [])[:1]:
                as_floor = floor._replace(meaning=replace(floor.meaning, role="floor"))
                metadata["floor"] = quantities.converted(as_floor)
                metadata_columns.append(as_floor)
        quantities.note_assumed_units()
        metadata["table"] = np.array(self.names, object)[table.sheet]
        return self._joined(metadata, samples, quantities.used, metadata_columns, flags)

    def _metadata(self, above: str) -> tuple[dict[str, Any], list[TitledColumn]]:
        """What each row says of its cast, and the columns that say it."""
        metadata: dict[str, Any] = {}
        of_time = {role: self.columns[role] for role in TIME_ROLES if role in self.columns}
        times, used = row_times(self.table, of_time, self.options, self.notes, above)
        if times is not None:
            metadata["time"] = times
        for role in ("lat", "lon"):
            if role in self.columns:
                metadata[role], more = read_position(
                    self.table, self.columns, role, above, self.notes
                )
                used += more
        return metadata, used + read_labels(self.table, self.columns, metadata)

    def _complete(
        self, metadata: dict[str, Any], used: list[TitledColumn], vertical: np.ndarray | None
    ) -> None:
        """Add the labels of unknown titles, and repeat what was written once for a cast."""
        table = self.table
        known = [c for role, found in self.columns.items() if role not in LABELS for c in found]
        metadata |= other_labels(table, {column.position for column in (*known, *used)})
        deeper = np.diff(np.zeros(len(table)) if vertical is None else vertical, prepend=np.inf) > 0
        undated = np.zeros(len(table), bool)
        if used and "time" in metadata and (blank := np.isnat(metadata["time"])).any():
            undated = blank & (table.text(used[0].position) != "")
        if fill_down(metadata, deeper, table.sheet, undated):
            self.notes.append("Filled empty stations, dates and positions from the row above.")

    def _flag_metadata(
        self, metadata: dict[str, Any], used: list[TitledColumn], flags: Flags
    ) -> None:
        for column in used:
            role = "time" if column.meaning.role in TIME_ROLES else column.meaning.role
            # A doubtful clock time leaves the day, whose column comes first.
            if role in ("lat", "lon") or (role == "time" and column is used[0]):
                self.notes += flags.apply(column, metadata[role])
        # With every date condemned, the rows must not pass for one undated cast.
        if "time" in metadata and len(self.table) and np.isnat(metadata["time"]).all():
            is_flagged = bool(used) and used[0].position in flags.by_position
            raise InputError(
                f"{self.table.name}: expected dates, found all empty or flagged bad.",
                remedy={"flags": "none"} if is_flagged and self.options.flags != "none" else None,
            )

    def _depth_of_logger(self, metadata: dict[str, Any]) -> np.ndarray:
        """From names such as "north_10m.csv", or else the surface."""
        if "time" not in metadata:
            raise InputError(
                f"{self.table.name}: expected a column of depths or of dates, found "
                f"{', '.join(self.table.titles)[:300]}. Name one with `names={{'depth': 'NAME'}}`."
            )
        paths = [name.rpartition("/") for name in self.names]
        found = [_DEPTH_IN_NAME.findall(stem) for _, _, stem in paths]
        if any(len(depths) != 1 for depths in found):
            self.notes.append(AT_SURFACE)
            return np.zeros(len(self.table))
        self.notes.append("Took the depths from the names of the files or sheets.")
        self.names = [
            folder + slash + _DEPTH_IN_NAME.sub("", stem).strip("_- ")
            for folder, slash, stem in paths
        ]
        return np.array([float(depths[0].replace("p", ".")) for depths in found])[self.table.sheet]

    def _joined(
        self,
        metadata: dict[str, Any],
        samples: list[dict[str, Any]],
        used: list[TitledColumn],
        metadata_columns: list[TitledColumn],
        flags: Flags,
    ) -> Casts:
        """A row for each level of each of the table's rows."""
        blank = np.full(len(self.table), np.nan)
        roles = {role for sample in samples for role in sample} | {"temperature"}
        rows = {role: np.repeat(values, len(samples)) for role, values in metadata.items()}
        for role in sorted(roles):
            rows[role] = np.column_stack([sample.get(role, blank) for sample in samples]).ravel()
        kinds = {r: {self._kind(c) for c in used if c.meaning.role == r} for r in MEASURED}
        if mixed := next((role for role in MEASURED if len(kinds[role]) > 1), None):
            raise InputError(
                f"{self.table.name}: expected one kind of {mixed}, found "
                f"{' and '.join(sorted(kind or 'the usual' for kind in kinds[mixed]))}."
            )
        return Casts.of(
            self.table.name,
            rows,
            kinds["salinity"] == {"absolute"},
            kind=next(iter(kinds["temperature"]), "") or "in_situ",
            notes=merged_notes(self.notes),
            attrs={"read_as": self._read_as(used, metadata_columns, flags)},
        )

    def _kind(self, column: TitledColumn) -> str:
        unit = self.options.units.get("salinity") or column.unit
        by_mass = column.meaning.role == "salinity" and units.is_grams_per_kilogram(unit)
        return "absolute" if by_mass else column.meaning.kind

    def _read_as(
        self, used: list[TitledColumn], metadata_columns: list[TitledColumn], flags: Flags
    ) -> str:
        def listed(columns: Sequence[TitledColumn]) -> str:
            return ", ".join(dict.fromkeys(repr(column.title) for column in columns))[:300]

        read = {column.position for column in (*used, *metadata_columns)}
        chosen = []
        for role in (*MEASURED, *VERTICAL, "floor", "time", "lat", "lon", *LABELS):
            of_role = TIME_ROLES if role == "time" else (role,)
            if taken := [c for c in (*used, *metadata_columns) if c.meaning.role in of_role]:
                passed = [c for c in self.columns.get(role, []) if c.position not in read]
                over = f" (over {listed(passed)})" if passed else ""
                chosen.append(f"{role} from {listed(taken)}{over}")
                read |= {column.position for column in passed}
        read |= {flag.position for k in read for flag in flags.by_position.get(k, [])}
        titles = self.table.titles[: self.width]
        unread = ", ".join(repr(t) for k, t in enumerate(titles) if t and k not in read)[:300]
        return ", ".join(chosen) + f"; not read: {unread}" * bool(unread)


def _measured(level: Level, quantities: QuantityColumns) -> dict[str, np.ndarray]:
    found = {
        role: quantities.read(level.columns[role]) for role in MEASURED if role in level.columns
    }
    for temperature in level.columns.get("temperature", [])[:1]:
        garbled = garbled_rows(quantities.table, temperature, quantities.notes)
        for values in found.values():
            values[garbled] = np.nan
    return found


def no_temperature(name: str, titles: Sequence[str]) -> NotCasts:
    found = ", ".join(filter(None, titles))[:300] or "no table with a header row"
    advice = "Name it with `names={'temperature': 'NAME'}`"
    if not any(titles):
        advice = "Put a row of titles above the values, such as date, depth, temperature"
    elif any(_PARAMETER.match(title) for title in titles):
        advice = "If it has a row for each parameter, title the column of numbers value, "
        advice += "and call the parameter water temperature"
    elif sum(bool(re.fullmatch(r"(?i)x?-?[\d.]+ ?m?", title)) for title in titles) > 1:
        advice = "Its titles give depths, but not what was measured; write them as temp_5m"
    return NotCasts(f"{name}: expected a column of water temperature, found {found}. {advice}.")


def _day_numbers(table: Table, metadata: Mapping[str, Any]) -> np.ndarray:
    keys = {role: metadata[role] for role in LABELS if role in metadata} | {"sheet": table.sheet}
    if "time" in metadata:
        keys["day"] = metadata["time"].astype("datetime64[D]")
    return numbered(pd.DataFrame(keys), *keys)
