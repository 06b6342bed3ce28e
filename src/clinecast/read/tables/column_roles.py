"""What each column of a cast table means, and which of several rivals is read."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from clinecast.core.dates import DATE_PARTS
from clinecast.core.errors import InputError, one_for_role
from clinecast.core.record import MEASURED
from clinecast.read.reading import ReadOptions
from clinecast.read.tables.gaps import has_values
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary import units
from clinecast.read.vocabulary.flag_titles import yes_or_no_flag
from clinecast.read.vocabulary.title_words import UNSURE_RANK, Meaning
from clinecast.read.vocabulary.titles import column_meaning
from clinecast.read.vocabulary.words import WORDS, plain, words_of

Columns = dict[str, list[TitledColumn]]
"""The columns that could fill each role, the best first."""
TIME_ROLES = ("time", "day_of_year", *DATE_PARTS)


def role_of(title: str, names: Mapping[str, str]) -> str | None:
    """The role that the user gave to a title or, failing that, the one that its words name."""
    if chosen := next((role for role, name in names.items() if _is_called(title, name)), None):
        return chosen
    found = column_meaning(title)
    return found.role if found else None


def _is_called(title: str, name: str) -> bool:
    """With or without its unit."""
    start, *unit = re.split(r"[ _,](?=[^ _,]*$)", title)
    short = start if unit and units.is_unit(unit[0]) else title
    return plain(name) in (plain(title), plain(short), plain(re.sub(r"[(\[].*", "", title)))


def find_columns(table: Table, options: ReadOptions) -> Columns:
    names = options.names
    chosen = {_position(table, role, name): role for role, name in names.items()}
    columns: Columns = {}
    by_column = _units_in_columns(table)
    for position, title in enumerate(table.titles):
        unit = table.units[position] or by_column.get(position, "")
        values = partial(table.some_numbers, position)
        found = yes_or_no_flag(title, partial(table.sample, position))
        found = found or column_meaning(title, unit, values)
        if not found and plain(unit) in WORDS["heads"]["time"]:
            found = _as_time(table, position)
        if found and found.role == "pressure" and "pressure" in options.units:
            found = column_meaning(title, options.units["pressure"], values)
        if role := chosen.get(position):
            found = _as_chosen(role, found, title, unit)
        elif found and (role := found.role) in names:
            # The user's column of dates may still need its clock times.
            is_clock = role == "time" and any(":" in t[:3] for t in table.sample(position)[:1])
            found = found if is_clock else None
        if found and found.role == "month" and "hour" in columns and "month" in columns:
            found = replace(found, role="minute")  # The second "MM" of "YY MM DD hh mm".
        if found and (position in chosen or _could_be(table, position, found)):
            columns.setdefault(found.role, []).append(TitledColumn(position, title, found))
    for role, found_columns in columns.items():
        # Beside numbers, words such as those under "Temperature site" are no rival.
        numeric = [c for c in found_columns if role in MEASURED and _has_numbers(table, c.position)]
        if numeric:
            found_columns[:] = [
                c for c in found_columns if c in numeric or not has_values(table, c)
            ]
        found_columns.sort(key=lambda c: (has_values(table, c), c.meaning.rank), reverse=True)
    return columns


def _as_time(table: Table, position: int) -> Meaning | None:
    """For a coded title whose unit is "Time", if its cells are dates or clocks and no counts."""
    is_spelt = all(re.match(r"\d+[-/.:]\w+[-/.:]\d", text) for text in table.sample(position))
    return Meaning("time", sure=False, rank=UNSURE_RANK) if is_spelt else None


def _units_in_columns(table: Table) -> dict[int, str]:
    """By the position of "depth", what a column such as "depth_unit" holds."""
    found = {}
    for position, title in enumerate(table.titles):
        name, count = re.subn(r"(?i)[ _.]?units?([ _.]?code)?$", "", title)
        if count:
            owners = [k for k, other in enumerate(table.titles) if plain(other) == plain(name)]
            # Mixed units make no known one, and so are refused.
            spellings = {units.spelling(text): text for text in table.sample(position)}
            found[owners[0] if name and owners else position - 1] = " and ".join(spellings.values())
    return found


def _could_be(table: Table, position: int, found: Meaning) -> bool:
    """A doubtful title over words, as "Temp sensor make" is, names no quantity."""
    doubtful = not found.sure or len(table.titles[position]) < 3
    if doubtful and found.role in (*units.USUAL, "lat", "lon"):
        return _has_numbers(table, position)
    return True


def _has_numbers(table: Table, position: int) -> bool:
    return any(re.match(r"\W{0,2}\d", text) for text in table.sample(position))


def _position(table: Table, role: str, name: str) -> int:
    exact = [k for k, title in enumerate(table.titles) if title == name]
    alike = [k for k, title in enumerate(table.titles) if _is_called(title, name)]
    if not alike:
        raise InputError(
            f"{table.name}: expected a column named {name!r} for {role}, found "
            f"{', '.join(filter(None, table.titles))[:300] or 'no table'}."
        )
    return (exact or alike)[0]


def _as_chosen(role: str, found: Meaning | None, title: str, unit: str) -> Meaning:
    if found and found.role == role:
        return replace(found, rank=np.inf, sure=True, kind=found.kind.replace("water", ""))
    bracketed = re.search(r"[(\[](.*)[)\]]", title)
    ending = re.split(r"[ _,]", title)[-1]
    is_unit = role in units.USUAL and ending != title and units.is_unit(ending, role)
    return Meaning(role, bracketed[1] if bracketed else ending if is_unit else unit, rank=np.inf)


def _is_as_good(rival: TitledColumn, first: TitledColumn) -> bool:
    """An unknown word loses to a plain title, but not to the name of another place or sensor."""
    rank = rival.meaning.rank
    if first.meaning.role in MEASURED and first.meaning.sure and not rival.meaning.sure:
        own = set(words_of(first.title)) - set(words_of(rival.title))
        rank -= UNSURE_RANK * bool(own.intersection(WORDS["places"]["sites"]))
    return math.isclose(rank, first.meaning.rank)


def best_of(table: Table, rivals: list[TitledColumn]) -> TitledColumn:
    """The first of `rivals`, unless another is as good and says otherwise."""
    first = rivals[0]
    equals = [c for c in rivals if _is_as_good(c, first) and has_values(table, c)]
    differing = [
        column
        for column in equals[1:]
        # The same quantity in another unit is no rival.
        if units.spelling(column.unit) == units.spelling(first.unit)
        or not (column.unit and first.unit)
        if not np.array_equal(table.text(column.position), table.text(first.position))
    ]
    role = first.meaning.role
    if differing:
        titles = " and ".join(repr(column.title) for column in (first, *differing))
        alike = any(column.title == first.title for column in differing)
        advice = "Give each a title of its own" if alike else "Choose one"
        raise InputError(
            f"{table.name}: expected one column for {role}, found {titles}. {advice}.",
            choices=None if alike else one_for_role(role, [c.title for c in (first, *differing)]),
        )
    return first
