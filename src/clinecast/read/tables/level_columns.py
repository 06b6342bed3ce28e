"""Where a table's samples lie: by a column of depths, by a column for each depth, or on top."""

from dataclasses import dataclass, field, replace

import numpy as np

from clinecast.core.errors import InputError
from clinecast.core.record import MEASURED
from clinecast.read.depths import DEEPEST_M
from clinecast.read.tables.column_roles import Columns
from clinecast.read.tables.preamble import BOTTOM_DEPTH, SURFACE_DEPTH
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary.words import WORDS, words_of

VERTICAL = ("depth", "pressure")
_DEEPEST_SURFACE_M = 3


@dataclass
class Level:
    """The columns of one sample of each row. A tidy table has one Level, and a wide one many."""

    columns: Columns = field(default_factory=dict)
    depth_m: float | None = None


def find_levels(
    table: Table, columns: Columns, numbers_are_depths: bool, notes: list[str]
) -> list[Level]:
    measured = [column for role in MEASURED for column in columns.get(role, [])]
    has_surface = any(column.meaning.depth_m == 0 for column in measured)
    bottom = [column for column in measured if _is_at_bottom(column, has_surface)]
    upper = {role: found for role, found in columns.items() if role not in MEASURED}
    upper |= _by_role([column for column in measured if column not in bottom])
    lead = measured[0].meaning.role
    levels = _levels(table, upper, upper[lead], numbers_are_depths) if lead in upper else []
    for level in levels:
        if level.depth_m == 0 and SURFACE_DEPTH in columns:
            level.depth_m, level.columns["depth"] = None, columns[SURFACE_DEPTH]
    if not bottom:
        return levels
    # A column of depths that no other value needs is the bottom's.
    taken = [column for level in levels for column in level.columns.get("depth", [])]
    spare = [column for column in columns.get("depth", []) if column not in taken]
    depths = columns.get(BOTTOM_DEPTH) or columns.get("floor") or spare
    is_profile = any(not column.stated for column in taken) and not has_surface
    if depths and not is_profile and all(one.depth_m is not None or taken for one in levels):
        depth = depths[0]._replace(meaning=replace(depths[0].meaning, role="depth", kind=""))
        return [*levels, Level(_by_role([*bottom, depth]))]
    titles = ", ".join(repr(column.title) for column in bottom)
    advice = "Give the depth in the title, as in temp_5m"
    if not levels:
        raise InputError(f"{table.name}: expected a depth for {titles}, found none. {advice}.")
    notes.append(f"Left out the bottom's {titles}, with no depth of its own. {advice}.")
    return levels


def _is_at_bottom(column: TitledColumn, has_surface: bool) -> bool:
    short = set(words_of(column.title)).intersection(WORDS["places"]["bottom_or_bottle"])
    return column.meaning.depth_m is None and (column.meaning.bottom or bool(short and has_surface))


def _by_role(columns: list[TitledColumn]) -> Columns:
    found: Columns = {}
    for column in columns:
        found.setdefault(column.meaning.role, []).append(column)
    return found


def _levels(
    table: Table, columns: Columns, temperatures: list[TitledColumn], numbers_are_depths: bool
) -> list[Level]:
    """In a table of salinity alone, its columns stand for the `temperatures`."""
    vertical = [column for role in VERTICAL for column in columns.get(role, [])]
    titled = {column.meaning.depth_m for column in temperatures} - {None}
    sure = [column for column in temperatures if column.meaning.sure] or temperatures
    numbers = {column.meaning.number for column in sure if column.meaning.depth_m is None} - {None}
    if len(numbers) > 1 and numbers <= {column.meaning.number for column in vertical}:
        return [_numbered(columns, number) for number in sorted(numbers)]  # type: ignore[type-var]
    placed = any(not column.stated and column.meaning.kind != "water" for column in vertical)
    numbered = len(numbers) > (0 if titled else 1) and len(titled) < 2
    if numbered and not placed:
        _check_numbers_are_depths(table, sure, numbers_are_depths)
        return _by_depth(columns, use_numbers=True)
    untitled = any(column.meaning.depth_m is None for column in sure)
    if not titled or (untitled and vertical):
        return [_tidy(columns)]
    # Beside a surface temperature, a greater depth is the sea floor's or a net's.
    if titled == {0} and "depth" in columns:
        depths_m = np.abs(table.some_numbers(columns["depth"][0].position))
        if not (depths_m > _DEEPEST_SURFACE_M).mean() > 0.5:
            return [_tidy(columns)]
    return _by_depth(columns, use_numbers=False)


def _tidy(columns: Columns) -> Level:
    return Level({role: columns[role] for role in (*MEASURED, *VERTICAL) if role in columns})


def _numbered(columns: Columns, number: float | None) -> Level:
    """Of "depth1, temp1, depth2, temp2"."""
    found = {
        role: [column for column in rivals if column.meaning.number == number]
        for role, rivals in _tidy(columns).columns.items()
    }
    return Level({role: rivals for role, rivals in found.items() if rivals})


def _check_numbers_are_depths(table: Table, columns: list[TitledColumn], known: bool) -> None:
    numbers = sorted({c.meaning.number for c in columns if c.meaning.number is not None})
    counting = numbers[0] <= 1 and (np.diff(numbers) == 1).all()
    if numbers[-1] > DEEPEST_M or (counting and not known):
        raise InputError(
            f"{table.name}: expected a depth for each temperature, found "
            f"{', '.join(column.title for column in columns)[:200]}, whose numbers may be "
            "sensors'. Give each title its depth, as in temp_5m."
        )


def _by_depth(columns: Columns, use_numbers: bool) -> list[Level]:
    levels: dict[float, Level] = {}
    for role in MEASURED:
        for column in columns.get(role, []):
            depth_m = column.meaning.depth_m
            if depth_m is None and (use_numbers or column.meaning.number in levels):
                depth_m = column.meaning.number
            # Beside one temperature, a salinity with no depth of its own is from the same water.
            if depth_m is None and role == "salinity" and len(levels) == 1:
                (depth_m,) = levels
            if depth_m is not None:
                column = column._replace(meaning=replace(column.meaning, number=None))
                level = levels.setdefault(depth_m, Level(depth_m=depth_m))
                level.columns.setdefault(role, []).append(column)
    return [levels[depth_m] for depth_m in sorted(levels)]
