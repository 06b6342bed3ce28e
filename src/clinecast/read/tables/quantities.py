"""Columns of temperature, salinity, depth and pressure, in clinecast's units."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.read.depths import ATMOSPHERE_DBAR, downward
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.column_roles import best_of
from clinecast.read.tables.flag_columns import Flags
from clinecast.read.tables.gaps import is_no_number, strays
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary import units

_SURFACE = dict.fromkeys(("surface", "surf", "sfc"), "0")
_SMALL_VERTICAL_FILLS = (-9, -99, -99.9, -99.99)
_WITH_UNIT = re.compile(r"([-+]?\d*(?:\.|,(?!\d{3}\b))?\d+) ?((?:°|[^\W\d])\D*)")
_AIR_DBAR = (9.5, 10.7)
"""What an absolute gauge reads out of the water."""


@dataclass
class QuantityColumns:
    table: Table
    options: ReadOptions
    flags: Flags
    notes: list[str]
    casts: np.ndarray
    """A number that the rows of one station's day share."""
    modes: np.ndarray | None = None
    """Argo's data mode of each row."""
    used: list[TitledColumn] = field(default_factory=list)
    assumed: dict[str, list[str]] = field(default_factory=dict)
    """The titles with no unit, by the unit that was taken."""

    def read(self, rivals: list[TitledColumn]) -> np.ndarray:
        """The best of `rivals`. Where a cast lacks it, a raw or a bottle's value stands in."""
        first = rivals[0]
        namesakes = [column for column in rivals[1:] if column.title == first.title]
        # An instrument lists its primary sensor first. Three are as likely depths or places.
        if first.meaning.role in MEASURED and len(namesakes) == 1:
            self.notes.append(f"Read the first of two columns titled {first.title!r}.")
            rivals = [column for column in rivals if column not in namesakes]
        best = best_of(self.table, rivals)
        same = (best.meaning.kind, best.meaning.number, True)
        stand_ins = [
            column
            for column in rivals[1:]
            if (column.meaning.kind, column.meaning.number, column.meaning.sure) == same
            and best.meaning.rank - column.meaning.rank >= 4
            and units.spelling(column.unit) in ("", units.spelling(best.unit))
        ]
        if self.modes is not None and not best.meaning.adjusted:
            stand_ins = []
        result, left = np.full(len(self.table), np.nan), np.ones(len(self.table), bool)
        for column in (best, *stand_ins):
            values = self.converted(column)
            rows = left & np.isin(self.casts, self.casts[np.isfinite(values)])
            if column.meaning.adjusted and self.modes is not None and stand_ins:
                rows = np.isin(self.modes, ("A", "D")) | (rows & (self.modes != "R"))
            self.notes += self.flags.apply(column, values, rows)
            result[rows], left = values[rows], left & ~rows
            if column is best or rows.any():
                self.used.append(column)
            if not left.any():
                break
        return result

    def note_assumed_units(self) -> None:
        for unit, titles in self.assumed.items():
            more = " and its like" * (len(set(titles)) > 1)
            self.notes.append(f"Assumed {unit} for {titles[0]!r}{more}.")

    def converted(self, column: TitledColumn) -> np.ndarray:
        role = column.meaning.role.replace("floor", "depth")
        where = f"{self.table.name}, column {column.title!r}"
        unit = self.options.units.get(role) or column.unit
        with_units = _cells_with_units(self.table, column, role)
        unit = unit or next((own for _, own in with_units.values()), "")
        if role == "depth" and units.is_unit(unit, "pressure"):
            raise InputError(
                f"{where}: expected metres, found {unit}.",
                remedy={"names": {"pressure": column.title}},
            )
        way = units.conversion(role, unit, where)
        if not unit and role != "salinity" and column.meaning.role != "floor":
            self.assumed.setdefault(units.USUAL[role], []).append(column.title)
        words = {} if role in MEASURED else dict(_SURFACE)
        for text, (number, own) in with_units.items():
            scale, offset = units.conversion(role, own, where)
            words[text.lower()] = f"{(number * scale + offset - way.offset) / way.scale:.6f}"
        notes = [] if column.meaning.role == "floor" else self.notes
        words |= {text.lower(): "" for text in strays(self.table, column, is_no_number, notes)}
        numbers = self.table.numbers(column.position, words)
        if role in MEASURED:
            values = units.measured(numbers, way)
            self._check_each_sheet(column, values, unit)
            return values
        values = _without_fills(numbers) * way.scale
        if role == "pressure" and _is_absolute(column, unit, values):
            self.notes.append(f"Took one atmosphere from the absolute pressure {column.title!r}.")
            return values - ATMOSPHERE_DBAR
        # One file may give heights and the next depths.
        has_heights = np.bincount(self.table.sheet, np.sign(np.nan_to_num(values))) < 0
        return downward(np.where(has_heights[self.table.sheet], 0.0 - values, values), where)

    def _check_each_sheet(self, column: TitledColumn, values: np.ndarray, unit: str) -> None:
        """One file in Fahrenheit must not hide among many in Celsius."""
        role, sheet = column.meaning.role, self.table.sheet
        values = values.copy()
        self.flags.apply(column, values)
        middles = pd.Series(values).groupby(sheet).median().dropna()
        for odd in middles.sort_values().index[[0, -1]].unique() if len(middles) else ():
            where = f"{self.table.places[odd]}, column {column.title!r}"
            units.check_plausible(role, values[sheet == odd], unit, where)


def _cells_with_units(
    table: Table, column: TitledColumn, role: str
) -> dict[str, tuple[float, str]]:
    """The number and the unit of each text such as "12 ft"."""
    if table.is_numeric(column.position):
        return {}
    return {
        found[0]: (float(found[1].replace(",", ".")), found[2])
        for found in map(_WITH_UNIT.fullmatch, table.spellings(column.position)[1])
        if found and units.is_unit(found[2], role)
    }


def _without_fills(values: np.ndarray) -> np.ndarray:
    """-99 is a height among other heights, and 999 a depth among others as deep."""
    suspect = units.are_fills(values) | np.isin(values, _SMALL_VERTICAL_FILLS)
    others = values[~suspect & np.isfinite(values)]
    upward = (others < 0).sum() > (others > 0).sum()
    reach = 2 * np.abs(others).max(initial=0)
    real = ((values < 0) == upward) & (np.abs(values) <= min(reach, 9000))
    return np.where(suspect & ~real, np.nan, values)


def _is_absolute(column: TitledColumn, unit: str, dbar: np.ndarray) -> bool:
    spelling = units.spelling(unit)
    if column.meaning.kind or spelling in ("psia", "psig"):
        return column.meaning.kind == "absolute" or spelling == "psia"
    known = dbar[np.isfinite(dbar)]
    if not known.size or not _AIR_DBAR[0] < known.min() < _AIR_DBAR[1]:
        return False
    # Oceanographers write sea pressure in dbar, and the makers of gauges use the other units.
    return units.conversion("pressure", unit, "").scale != 1
