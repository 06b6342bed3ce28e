"""Short lists that are not casts, such as a user's labels, whose titles the caller knows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.sources import Source
from clinecast.read.tables.cells import SheetReader
from clinecast.read.tables.date_columns import shown_order
from clinecast.read.tables.table_times import written_times
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.vocabulary.titles import Meaning
from clinecast.read.vocabulary.units import is_unit
from clinecast.read.vocabulary.words import plain


@dataclass
class Listing:
    """A table whose columns are asked for by role."""

    table: Table
    columns: dict[str, list[TitledColumn]]
    dates: str | None

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __len__(self) -> int:
        return len(self.table)

    def text(self, role: str) -> np.ndarray:
        return self.table.text(self._position(role))

    def numbers(self, role: str) -> np.ndarray:
        return self.table.numbers(self._position(role))

    def times(self, role: str = "time") -> np.ndarray:
        """UTC datetime64[s]; NaT where missing. Joins a column of dates to one of clock times."""
        # A short list may show the order of day and month in just one of its columns.
        texts = [text for k in range(len(self.table.titles)) for text in self.table.sample(k)]
        return written_times(self.table, self.columns[role], self.dates or shown_order(texts))

    def _position(self, role: str) -> int:
        first, *others = self.columns[role]
        if others:
            titles = " and ".join(repr(column.title) for column in self.columns[role])
            raise InputError(
                f"{self.table.name}: expected one column for {role}, found {titles}. Rename one."
            )
        return first.position


def read_list(
    source: Source, usual: Mapping[str, Sequence[str]], dates: str | None = None
) -> Listing:
    """`usual` lists the titles for each role; case, punctuation and units do not count."""
    roles = {plain(name): role for role, names in usual.items() for name in names}

    def role_of(title: str) -> str | None:
        name, *unit = re.split(r"[ _](?=[^ _]*$)", title)
        short = name if unit and is_unit(unit[0]) else re.sub(r"[(\[].*", "", title)
        return roles.get(plain(title)) or roles.get(plain(short))

    sheets = SheetReader(role_of).sheets(source)
    best = max((sheet.header for sheet in sheets), key=lambda one: len(set(one.roles) - {None}))
    if not any(best.roles):
        nothing = np.empty(0, int)
        return Listing(Table([*best.titles], [], [], [source.name], nothing, nothing), {}, dates)
    alike = [sheet for sheet in sheets if {*sheet.header.roles, None} == {*best.roles, None}]
    if any(sheet.header.titles != best.titles for sheet in alike):
        raise InputError(
            f"{source.name}: expected the same columns on every sheet, found them to differ among "
            f"{', '.join(sheet.name for sheet in alike)}. Make them alike, or save each as CSV."
        )
    table = Table.of_sheets(alike)
    columns: dict[str, list[TitledColumn]] = {}
    for position, (title, role) in enumerate(zip(best.titles, best.roles, strict=True)):
        if role:
            found = Meaning(role, table.units[position])
            columns.setdefault(role, []).append(TitledColumn(position, title, found))
    return Listing(table, columns, dates)
