"""Short lists that are not casts, such as a user's labels, whose titles the caller knows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from clinecast.core.errors import InputError
from clinecast.read.dates.date_texts import shown_order
from clinecast.read.sources import Source
from clinecast.read.tables.cells import SheetReader
from clinecast.read.tables.position_columns import read_position
from clinecast.read.tables.typed_cells import Table, TitledColumn
from clinecast.read.tables.written_dates import written_times
from clinecast.read.vocabulary.title_words import Meaning
from clinecast.read.vocabulary.units import conversion, is_unit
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
        return self.table.text(self.position(role))

    def numbers(self, role: str) -> np.ndarray:
        return self.table.numbers(self.position(role))

    def metres(self, role: str) -> np.ndarray:
        """From the unit that the column's title or the row below it gives."""
        position, unit = self.position(role), self.columns[role][0].unit
        title = self.table.titles[position]
        if unit and not is_unit(unit, "depth"):
            raise InputError(
                f"{self.table.name}: expected {title!r} in metres, feet or fathoms, found "
                f"{unit!r}. Correct the title."
            )
        return self.table.numbers(position) * conversion("depth", unit, self.table.name).scale

    def degrees(self, role: str) -> np.ndarray:
        """North for "lat", or east for "lon", however a cast's table may spell them."""
        self.position(role)
        return read_position(self.table, self.columns, role, "", [])[0]

    def require(self, role: str, is_right: np.ndarray, expected: str, advice: str) -> None:
        """Refuse the first cell that is not."""
        if not is_right.all():
            raise self.table.refuse(int(is_right.argmin()), self.position(role), expected, advice)

    def times(self, role: str) -> np.ndarray:
        """UTC datetime64[s]; NaT where missing. Joins a column of dates to one of clock times."""
        # A short list may show the order of day and month in just one of its columns.
        texts = [text for k in range(len(self.table.titles)) for text in self.table.sample(k)]
        return written_times(self.table, self.columns[role], self.dates or shown_order(texts))

    def position(self, role: str) -> int:
        """Of the role's column, which must be its only one."""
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
        return roles.get(plain(title)) or roles.get(plain(_name_and_unit(title)[0]))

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
            found = Meaning(role, table.units[position] or _name_and_unit(title)[1])
            columns.setdefault(role, []).append(TitledColumn(position, title, found))
    return Listing(table, columns, dates)


def _name_and_unit(title: str) -> tuple[str, str]:
    """Of "depth_ft" or "Depth (ft)". Other words in brackets are a remark."""
    name, *last = re.split(r"[ _](?=[^ _]*$)", title)
    if last and is_unit(last[0]):
        return name, last[0].strip("()[]")
    name, *bracketed = re.split(r"[(\[]", title, maxsplit=1)
    return name, next(filter(is_unit, re.findall(r"\w+", "".join(bracketed))), "")
